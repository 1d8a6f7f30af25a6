//! Every key of the config format, with values to try, and the way to set one in a config.

use std::sync::LazyLock;

use fastrand::Rng;
use serde_json::{Value, json};

use super::parse;

/// In a path, any name of a map or any item of a list.
const ANY: &str = "*";

static VALUES: LazyLock<Value> = LazyLock::new(|| parse(include_str!("values.yaml")));

pub static KEYS: LazyLock<Vec<Key>> = LazyLock::new(|| {
    let schema = serde_json::from_str(&eksynth_config::json_schema()).expect("the schema is JSON");
    let mut keys = Vec::new();
    Schema { root: &schema, node: &schema }.collect("", &mut keys);
    keys
});

pub struct Key {
    /// Such as `clusters.*.addons.*.namespace`.
    pub path: String,
    pub values: Vec<Value>,
    /// Whether there are keys below it.
    pub is_section: bool,
}

impl Key {
    pub fn name(&self) -> &str {
        self.path.rsplit('.').next().unwrap_or_default()
    }

    /// The map that takes this key, made if need be. With no `rng`, each choice is the first.
    pub fn home<'a>(&self, config: &'a mut Value, mut rng: Option<&mut Rng>) -> &'a mut Value {
        let steps: Vec<_> = self.path.split('.').collect();
        let mut place = config;
        for (depth, pair) in steps.windows(2).enumerate() {
            let mut choose = |count| rng.as_mut().map_or(0, |rng| rng.usize(..count));
            place = match (pair[0], place) {
                (ANY, Value::Array(items)) => {
                    let index = choose(items.len());
                    &mut items[index]
                }
                (ANY, Value::Object(entries)) => {
                    let index = choose(entries.len());
                    entries.values_mut().nth(index).expect("the index is in range")
                }
                (key, map) => &mut map[key],
            };
            let has_entries = match &*place {
                Value::Object(map) if map.keys().any(|key| key.starts_with("Fn::")) => false,
                Value::Object(map) => pair[1] != ANY || !map.is_empty(),
                Value::Array(items) => !items.is_empty(),
                _ => false,
            };
            if !has_entries {
                let first = listed(&steps[..=depth].join(".")).first();
                *place = first.cloned().unwrap_or(json!({}));
            }
        }
        place
    }
}

/// The values that `values.yaml` has for a path.
fn listed(path: &str) -> &'static [Value] {
    let starts = [0].into_iter().chain(path.match_indices('.').map(|(dot, _)| dot + 1));
    let mut entries = starts.filter_map(|start| VALUES[&path[start..]].as_array());
    entries.next().map_or(&[], Vec::as_slice)
}

#[derive(Clone, Copy)]
struct Schema<'a> {
    root: &'a Value,
    node: &'a Value,
}

impl<'a> Schema<'a> {
    fn at(self, node: &'a Value) -> Self {
        Self { node, ..self }
    }

    /// This schema and all that it refers to or branches into.
    fn forms(self) -> Vec<&'a Value> {
        let referent = self.node["$ref"].as_str().and_then(|to| self.root.pointer(&to[1..]));
        let lists = ["allOf", "anyOf", "oneOf"].map(|keyword| self.node[keyword].as_array());
        let others = lists.into_iter().flatten().flatten().chain(referent);
        [self.node].into_iter().chain(others.flat_map(|node| self.at(node).forms())).collect()
    }

    fn collect(self, prefix: &str, keys: &mut Vec<Key>) {
        for form in self.forms() {
            for (name, node) in form["properties"].as_object().into_iter().flatten() {
                let (path, before) = (format!("{prefix}{name}"), keys.len());
                // A base takes the keys of a cluster.
                if path != "bases" {
                    self.at(node).collect(&format!("{path}."), keys);
                }
                let is_section = keys.len() > before || path == "bases";
                let mut values = listed(&path).to_vec();
                if values.is_empty() {
                    values = self.at(node).choices();
                }
                if values.is_empty() {
                    assert!(is_section, "values.yaml has no values for `{path}`");
                    values.push(json!({}));
                }
                keys.push(Key { path, values, is_section });
            }
            for each in [&form["items"], &form["additionalProperties"]] {
                if each.is_object() {
                    self.at(each).collect(&format!("{prefix}{ANY}."), keys);
                }
            }
        }
    }

    /// The values of a boolean, a keyword or a list of keywords.
    fn choices(self) -> Vec<Value> {
        let mut choices = Vec::new();
        for form in self.forms() {
            let words = form["enum"].as_array().into_iter().flatten().chain([&form["const"]]);
            choices.extend(words.filter(|word| word.is_string()).cloned());
            // Text takes booleans too, but only a boolean has a pattern for their quoted form.
            if form["pattern"].as_str().is_some_and(|it| it.starts_with("^([tT][rR][uU][eE]|")) {
                choices.extend([json!(true), json!(false)]);
            }
            if form["items"].is_object() {
                let items = self.at(&form["items"]).choices();
                choices.extend(items.into_iter().map(|item| json!([item])));
            }
        }
        choices
    }
}
