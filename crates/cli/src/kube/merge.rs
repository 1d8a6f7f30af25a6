//! Puts an entry into a kubeconfig and leaves all else as it is.

use anyhow::{Result, anyhow, bail, ensure};
use eksynth_core::{Json, Map};
use eksynth_document::{Document, to_yaml};

use super::edit::Lines;
use super::entry::Entry;

/// kubectl refuses these beside `certificate-authority-data`.
const OTHER_TRUST: [&str; 2] = ["certificate-authority", "insecure-skip-tls-verify"];

fn parse(text: &str) -> Result<Map> {
    // Not all JSON is YAML 1.1, such as the escapes of an emoji.
    let parsed = serde_json::from_str(text).or_else(|_| serde_yaml::from_str(text));
    match parsed.map_err(|error| anyhow!("it is not valid YAML: {}", cause(text, &error)))? {
        Json::Null => Ok(Map::new()),
        Json::Object(config) if config.get("kind").is_none_or(|kind| *kind == "Config") => {
            Ok(config)
        }
        _ => bail!("it is not a kubeconfig, which is a map with `kind: Config`"),
    }
}

/// Our own reader is stricter than kubectl, but better at saying what is wrong.
fn cause(text: &str, error: &serde_yaml::Error) -> String {
    let errors = Document::read("kubeconfig", text.as_bytes()).err().unwrap_or_default();
    let first = errors.first().and_then(|first| Some((&first.message, first.location.as_ref()?)));
    first.map_or_else(|| error.to_string(), |(message, at)| format!("line {}: {message}", at.line))
}

/// `text` with the entries added or brought up to date. A lone one becomes the current context.
pub fn merge_all(text: String, entries: &[Entry]) -> Result<String> {
    entries.iter().try_fold(text, |text, entry| merge(&text, entry, entries.len() == 1))
}

fn merge(text: &str, entry: &Entry, make_current: bool) -> Result<String> {
    let text = text.trim_start_matches('\u{feff}');
    let mut config = parse(text)?;
    let mut lines = Lines::new(text);

    for (key, value) in [("apiVersion", "v1"), ("kind", "Config")] {
        if !config.contains_key(key) {
            set(&mut config, &mut lines, key, value);
        }
    }
    for (list, field, name, settings) in [
        ("clusters", "cluster", &entry.cluster_arn, &entry.cluster),
        ("contexts", "context", &entry.name, &entry.context),
        ("users", "user", &entry.name, &entry.user),
    ] {
        let mut items = match std::mem::take(config.slot(list)) {
            Json::Null => Vec::new(),
            Json::Array(items) => items,
            _ => bail!("its `{list}` is not a list"),
        };
        let index = items.iter().position(|item| item["name"] == name.as_str());
        let index = index.unwrap_or_else(|| {
            items.push(Json::single("name", name));
            items.len() - 1
        });
        let item = updated(&items[index], field, settings);
        if item != items[index] {
            lines.set_item(list, index, &to_yaml(&Json::Array(vec![item.clone()])));
            items[index] = item;
        }
        config.insert(list, items);
    }
    if make_current {
        set(&mut config, &mut lines, "current-context", &entry.name);
    }

    if text.trim_start().starts_with('{') && serde_json::from_str::<Json>(text).is_ok() {
        return Ok(Json::Object(config).to_pretty() + "\n");
    }
    let edited = lines.into_text();
    ensure!(
        parse(&edited).is_ok_and(|result| result == config),
        "its YAML cannot be edited without rewriting other entries; \
         `kubectl config use-context NAME` rewrites it in the usual style"
    );
    Ok(edited)
}

fn set(config: &mut Map, lines: &mut Lines, key: &str, value: &str) {
    if config.get(key).is_none_or(|old| *old != value) {
        config.insert(key, value);
        lines.set(key, &to_yaml(&Json::single(key, value)));
    }
}

/// What the user added to an item stays, such as a context's namespace or a cluster's proxy.
fn updated(item: &Json, field: &str, settings: &Json) -> Json {
    let kept = item[field].entries().filter(|(key, _)| !OTHER_TRUST.contains(key));
    let merged: Map = kept.chain(settings.entries()).map(|(k, v)| (k, v.clone())).collect();
    let mut item = item.as_object().cloned().unwrap_or_default();
    item.insert(field, merged);
    item.into()
}

#[cfg(test)]
mod tests {
    use super::super::entry::{Access, example};
    use super::*;

    const OTHERS: &str = "\
# mine
apiVersion: v1
clusters:
  - cluster: {server: 'https://kind', disable-compression: yes} # local
    name: kind

# who I am
users:
- name: kind
  user:
    token: \"012\"
contexts: []
preferences: {x: 1.30}
";

    fn merged(text: &str) -> Result<String> {
        merge_all(
            text.into(),
            &[example(&Access { alias: Some("demo".into()), ..Access::default() })],
        )
    }

    #[test]
    fn several_clusters_leave_the_current_context_alone() {
        let entries = ["a", "b"]
            .map(|name| example(&Access { alias: Some(name.into()), ..Access::default() }));
        let config = Json::Object(
            parse(&merge_all("current-context: kind".into(), &entries).unwrap()).unwrap(),
        );
        assert_eq!(config["current-context"], "kind");
        assert_eq!(config["contexts"].items().len(), 2);
    }

    #[test]
    fn every_line_of_other_entries_stays_as_typed_with_either_line_ending() {
        for ending in ["\n", "\r\n"] {
            let text = merged(&OTHERS.replace('\n', ending)).unwrap();
            let mut lines = text.split(ending);
            for line in OTHERS.lines().filter(|line| *line != "contexts: []") {
                assert!(lines.any(|kept| kept == line), "{line} is lost from:\n{text}");
            }
            let config = Json::Object(parse(&text).unwrap());
            assert_eq!(config["clusters"][1]["cluster"]["server"], "https://example.com");
            assert_eq!(config["current-context"], "demo");
            assert_eq!(merged(&text).unwrap(), text);
        }
    }

    #[test]
    fn an_earlier_entry_is_updated_in_place_and_keeps_its_namespace() {
        let old = "contexts:\n- name: demo\n  # why\n  context: {cluster: old, namespace: shop}\n- name: z";
        let text = merged(old).unwrap();
        let contexts = &Json::Object(parse(&text).unwrap())["contexts"];
        assert_eq!(contexts.items().len(), 2);
        assert_eq!(contexts[0]["context"]["namespace"], "shop");
        assert_ne!(contexts[0]["context"]["cluster"], "old");
        assert!(text.contains("# why"));
    }

    #[test]
    fn empty_files_and_json_are_taken() {
        for text in ["", "# nothing\n", "clusters: null\nusers:\n", "\u{feff}---\nkind: Config\n"] {
            assert!(merged(text).unwrap().contains("current-context: demo"), "{text}");
        }
        let json = merged(r#"{"users": [{"name": "kind"}]}"#).unwrap();
        assert_eq!(serde_json::from_str::<Json>(&json).unwrap()["users"][0]["name"], "kind");
    }

    #[test]
    fn a_file_that_would_lose_something_is_refused() {
        for text in
            ["users: [{name: kind}]", "kind: Pod", "- a", "users: 3", "a: [", "a: 1\n---\nb: 2"]
        {
            assert!(merged(text).is_err(), "{text}");
        }
    }

    #[test]
    fn a_tab_is_named_and_json_may_escape_an_emoji() {
        let error = parse("users:\n\t- name: a\n").unwrap_err().to_string();
        assert!(error.contains("line 2: found a tab"), "{error}");
        assert_eq!(parse(r#"{"a": "\ud83d\ude00"}"#).unwrap().get("a").unwrap(), "\u{1f600}");
    }
}
