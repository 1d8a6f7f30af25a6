//! A template as CloudFormation will read it.

use std::borrow::Cow;
use std::collections::BTreeMap;

use eksynth_aws::contract::metadata::live_size_parameter;
use eksynth_core::{DYNAMIC_REFERENCE, Json, Map, StackArtifact, Template};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Change;
use super::uses::{Use, uses};
use crate::eval::{Assembly, Cx, Val, World};
use crate::model::types::NODEGROUP;

const INPUTS: [&str; 3] = ["Parameters", "Mappings", "Conditions"];

/// The sections besides `Resources` whose entries are changes of their own, and an entry's type.
pub(super) const SECTIONS: [(&str, &str); 4] = [
    ("Parameters", "Parameter"),
    ("Mappings", "Mapping"),
    ("Conditions", "Condition"),
    ("Outputs", Change::OUTPUT),
];

const SSM_REFERENCE: &str = "{{resolve:ssm:";
const SSM_PARAMETER_TYPE: &str = "AWS::SSM::Parameter::Value<";

/// One side of a comparison.
pub(super) struct Side<'a> {
    /// The template as it is written.
    pub written: &'a Template,
    /// The template with parameters, mappings and conditions applied, as far as they are known.
    pub resolved: Cow<'a, Template>,
    /// The parameters that `deploy` fills with a group's live size, so that their values say nothing.
    pub live_sizes: FxHashSet<&'a str>,
    given: BTreeMap<String, String>,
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
            given: given.clone(),
            values: FxHashMap::default(),
        };
        if INPUTS.iter().all(|section| written.section(section).is_empty()) {
            return side;
        }
        let sections = INPUTS.map(|name| (name, written.section(name).clone()));
        let mut inputs = Template::new(Json::Object(sections.into_iter().collect()));
        set_defaults(&mut inputs, given, &side.live_sizes);
        let inputs = [super::with_template(place, inputs)];
        let assembly = Assembly::new(&inputs);
        let world = World::new(&assembly);
        let stack = world.stack(0);
        let parameters = written.section("Parameters").keys();
        side.values =
            parameters.filter_map(|name| Some((name, parameter_value(stack, name)?))).collect();
        side.resolved = Cow::Owned(Resolver { stack, values: &side.values }.template(written));
        side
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

    /// The entry that a change of this type is about. A parameter also has the `Value` that it is
    /// given, where that is not its default.
    pub fn entry(&self, type_name: &str, id: &str) -> Json {
        let section = SECTIONS.iter().find(|(_, of_entry)| *of_entry == type_name);
        let section = section.map_or("Resources", |(section, _)| section);
        let mut entry = self.resolved.json()[section][id].clone();
        if type_name == "Parameter"
            && self.values.contains_key(id)
            && let Some(given) = self.given.get(id)
            && entry["Default"].as_text() != Some(given)
            && let Some(declaration) = entry.as_object_mut()
        {
            declaration.insert("Value", given.as_str());
        }
        entry
    }

    /// Whether a written value can change while every template stays as it is.
    pub fn has_hidden_input(&self, value: &Json) -> bool {
        let is_hidden = |used: Use<'_>| match used {
            Use::StackOutput(..) => true,
            Use::Reference(name, _) => {
                let parameter = &self.written.json()["Parameters"][name];
                let kind = parameter["Type"].as_str().unwrap_or_default();
                kind.starts_with(SSM_PARAMETER_TYPE) || is_true(&parameter["NoEcho"])
            }
            _ => false,
        };
        let floats = |json: &Json| json.as_str().is_some_and(has_floating_reference);
        uses(value).into_iter().any(is_hidden) || value.find(&floats).is_some()
    }
}

/// The template with each parameter's value as its default, which is what the evaluator reads.
pub(crate) fn with_values(mut template: Template, values: &BTreeMap<String, String>) -> Template {
    let live: Vec<_> = live_sizes(&template).into_iter().map(str::to_owned).collect();
    set_defaults(&mut template, values, &live.iter().map(String::as_str).collect());
    template
}

/// Secrets and live sizes are left without a value.
fn set_defaults(
    template: &mut Template,
    values: &BTreeMap<String, String>,
    live_sizes: &FxHashSet<&str>,
) {
    let parameters = template.json_mut().get_mut("Parameters").and_then(Json::as_object_mut);
    for (name, parameter) in parameters.into_iter().flat_map(Map::iter_mut) {
        let is_hidden = live_sizes.contains(name) || is_true(&parameter["NoEcho"]);
        let Some(declaration) = parameter.as_object_mut() else { continue };
        if is_hidden {
            declaration.remove("Default");
        } else if let Some(value) = values.get(name) {
            declaration.insert("Default", value);
        }
    }
}

/// Whether the name of an SSM parameter ends in a version.
pub(super) fn is_pinned_parameter(name: &str) -> bool {
    name.rsplit_once(':').is_some_and(|(_, version)| version.parse::<u64>().is_ok())
}

/// Whether text holds a dynamic reference, other than to one version of an SSM parameter.
pub(super) fn has_floating_reference(text: &str) -> bool {
    text.match_indices(DYNAMIC_REFERENCE).any(|(start, _)| {
        let reference = text[start..].split("}}").next().unwrap_or_default();
        !(reference.starts_with(SSM_REFERENCE) && is_pinned_parameter(reference))
    })
}

pub(super) fn live_sizes(template: &Template) -> FxHashSet<&str> {
    template.resources_of(NODEGROUP).filter_map(|(_, group)| live_size_parameter(group)).collect()
}

pub(super) fn is_true(json: &Json) -> bool {
    json.as_text().is_some_and(|text| text.eq_ignore_ascii_case("true"))
}

/// An SSM parameter becomes the dynamic reference that means the same.
fn parameter_value(stack: Cx<'_>, name: &str) -> Option<Json> {
    let parameter = stack.parameter(name)?;
    let default = parameter["Default"].as_text()?;
    if parameter["Type"].as_str()?.starts_with(SSM_PARAMETER_TYPE) {
        return Some([SSM_REFERENCE, default, "}}"].concat().into());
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

/// Writes what the evaluator knows back into a template, and leaves the rest as it is.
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
            (Some(("Ref", _)), _) if self.stack.value(json).is_absent() => None,
            (Some(("Ref", name)), _) => {
                Some(name.as_str().and_then(|it| self.values.get(it)).unwrap_or(json).clone())
            }
            (Some(("Fn::If", arguments)), _) => match self.stack.branch(arguments) {
                Some(branch) => self.value(branch),
                None => Some(json.clone()),
            },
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
