//! A template as CloudFormation will read it.

use std::borrow::Cow;
use std::collections::BTreeMap;

use eksynth_core::{Json, Map, StackArtifact, Template};
use rustc_hash::{FxHashMap, FxHashSet};

use super::MANAGED_GROUP;
use super::uses::{Use, referent, uses};
use crate::eval::{Assembly, Cx, Val, World};

const INPUTS: [&str; 3] = ["Parameters", "Mappings", "Conditions"];

pub(super) const LIVE_SIZE_MARK: &str = "eksynth:liveDesiredSize";

/// One side of a comparison.
pub(super) struct Side<'a> {
    /// The template as it is written.
    pub written: &'a Template,
    /// The template with parameters, mappings and conditions applied, as far as they are known.
    pub resolved: Cow<'a, Template>,
    /// The parameters that `deploy` fills with a group's live size, so that their values say nothing.
    pub live_sizes: FxHashSet<&'a str>,
    values: FxHashMap<&'a str, Json>,
}

impl<'a> Side<'a> {
    /// `given` holds the parameters that do not take their defaults. `place` says where the stack is.
    pub fn new(
        written: &'a Template,
        given: &BTreeMap<String, String>,
        place: &StackArtifact,
    ) -> Self {
        let live_sizes = live_sizes(written);
        let mut side = Self {
            written,
            resolved: Cow::Borrowed(written),
            live_sizes,
            values: FxHashMap::default(),
        };
        if INPUTS.iter().all(|section| written.section(section).is_empty()) {
            return side;
        }
        let inputs = [side.inputs(given, place)];
        let assembly = Assembly::new(&inputs);
        let world = World::new(&assembly);
        let stack = world.stack(0);
        let parameters = written.section("Parameters").keys();
        side.values =
            parameters.filter_map(|name| Some((name, parameter_value(stack, name)?))).collect();
        side.resolved = Cow::Owned(Resolver { stack, values: &side.values }.template(written));
        side
    }

    /// What the evaluator needs of the template, with each parameter's value as its default.
    fn inputs(&self, given: &BTreeMap<String, String>, place: &StackArtifact) -> StackArtifact {
        let mut sections =
            Json::Object(INPUTS.iter().map(|it| (*it, self.written.section(it).clone())).collect());
        let parameters = sections.get_mut("Parameters").and_then(Json::as_object_mut);
        for (name, parameter) in parameters.into_iter().flat_map(Map::iter_mut) {
            let is_hidden = self.live_sizes.contains(name) || is_true(&parameter["NoEcho"]);
            match (parameter.as_object_mut(), given.get(name)) {
                (Some(parameter), _) if is_hidden => drop(parameter.remove("Default")),
                (Some(parameter), Some(value)) => parameter.insert("Default", value),
                _ => {}
            }
        }
        let mut inputs = StackArtifact::new(&place.name, Template::new(sections));
        inputs.settings = place.settings.clone();
        inputs
    }

    /// A resource's definition; `null` if there is none.
    pub fn resource(&self, id: &str) -> &Json {
        &self.resolved.json()["Resources"][id]
    }

    pub fn properties(&self, id: &str) -> &Json {
        &self.resource(id)["Properties"]
    }

    pub fn parameter_value(&self, name: &str) -> Option<&Json> {
        self.values.get(name)
    }
}

pub(super) fn live_sizes(template: &Template) -> FxHashSet<&str> {
    let groups = template.resources_of(MANAGED_GROUP).map(|(_, group)| group);
    let marked = groups.filter(|group| is_true(&group["Metadata"][LIVE_SIZE_MARK]));
    marked
        .filter_map(|group| referent(&group["Properties"]["ScalingConfig"]["DesiredSize"]))
        .collect()
}

pub(super) fn is_true(json: &Json) -> bool {
    json.as_text().is_some_and(|text| text.eq_ignore_ascii_case("true"))
}

/// An SSM parameter becomes the dynamic reference that means the same.
fn parameter_value(stack: Cx<'_>, name: &str) -> Option<Json> {
    let parameter = stack.parameter(name)?;
    let default = parameter["Default"].as_text()?;
    if parameter["Type"].as_str()?.starts_with("AWS::SSM::Parameter::Value<") {
        return Some(format!("{{{{resolve:ssm:{default}}}}}").into());
    }
    // The evaluator takes an empty default for a gap, but here it is the value.
    Some(
        stack
            .computed(Json::single("Ref", name))
            .known()
            .cloned()
            .unwrap_or_else(|| default.into()),
    )
}

struct Resolver<'a, 'v> {
    stack: Cx<'a>,
    values: &'v FxHashMap<&'v str, Json>,
}

impl<'a> Resolver<'a, '_> {
    fn template(&self, written: &'a Template) -> Template {
        let sections = written.json().entries().map(|(name, section)| {
            let exists = |entry: &'a Json| {
                entry["Condition"].as_str().and_then(|name| self.stack.condition(name))
                    != Some(false)
            };
            let entries = section.entries().filter(|(_, entry)| exists(entry));
            match name {
                "Resources" | "Outputs" | "Conditions" => (name, self.object(entries)),
                _ => (name, section.clone()),
            }
        });
        Template::new(Json::Object(sections.collect()))
    }

    fn object(&self, entries: impl Iterator<Item = (&'a str, &'a Json)>) -> Json {
        Json::Object(entries.filter_map(|(key, value)| Some((key, self.value(value)?))).collect())
    }

    /// `None` for `AWS::NoValue`.
    fn value(&self, json: &'a Json) -> Option<Json> {
        match (json.intrinsic(), json) {
            (Some(("Ref", name)), _) if *name == "AWS::NoValue" => None,
            (Some(("Ref", name)), _) => {
                Some(name.as_str().and_then(|it| self.values.get(it)).unwrap_or(json).clone())
            }
            (Some(("Fn::If", arguments)), _) => {
                match arguments[0].as_str().and_then(|it| self.stack.condition(it)) {
                    Some(holds) => self.value(&arguments[if holds { 1 } else { 2 }]),
                    None => Some(json.clone()),
                }
            }
            (Some(_), _) => {
                Some(self.evaluated(json).unwrap_or_else(|| self.object(json.entries())))
            }
            (None, Json::Object(map)) => Some(self.object(map.iter())),
            (None, Json::Array(items)) => {
                Some(Json::Array(items.iter().filter_map(|it| self.value(it)).collect()))
            }
            (None, scalar) => Some(scalar.clone()),
        }
    }

    /// Calls that use no input stay as they are, as they do in a template that has no inputs.
    fn evaluated(&self, call: &'a Json) -> Option<Json> {
        let is_input = |used| match used {
            Use::Reference(name, _) => self.values.contains_key(name),
            _ => matches!(used, Use::Mapping(_) | Use::Condition(_)),
        };
        let value = uses(call).into_iter().any(is_input).then(|| self.stack.value(call))?;
        let plain = |item: Val<'a>| item.text().map(Json::from);
        match value.count() {
            Some(_) if value.is_list() => {
                value.items().map(plain).collect::<Option<_>>().map(Json::Array)
            }
            _ => plain(value),
        }
    }
}
