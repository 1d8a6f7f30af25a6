//! A template as CloudFormation will read it.

use std::borrow::Cow;
use std::collections::BTreeMap;

use eksynth_core::{Json, Template};
use rustc_hash::{FxHashMap, FxHashSet};

use super::MANAGED_GROUP;
use super::uses::referent;

pub(super) const LIVE_SIZE_MARK: &str = "eksynth:liveDesiredSize";

/// One side of a comparison.
pub(super) struct Side<'a> {
    /// The template as it is written.
    pub written: &'a Template,
    /// The template with what its parameters stand for filled in.
    pub resolved: Cow<'a, Template>,
    /// The parameters that `deploy` fills with a group's live size, so that their values say nothing.
    pub live_sizes: FxHashSet<&'a str>,
    values: FxHashMap<&'a str, Json>,
}

impl<'a> Side<'a> {
    pub fn new(written: &'a Template, given: &BTreeMap<String, String>) -> Self {
        let live_sizes = live_sizes(written);
        let parameters = written.section("Parameters").iter();
        let values: FxHashMap<_, _> = parameters
            .filter(|(name, _)| !live_sizes.contains(name))
            .filter_map(|(name, parameter)| Some((name, value(parameter, given.get(name))?)))
            .collect();
        let resolved = match values.is_empty() {
            true => Cow::Borrowed(written),
            false => Cow::Owned(Template::new(fill(written.json(), &values))),
        };
        Self { written, resolved, live_sizes, values }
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

fn value(parameter: &Json, given: Option<&String>) -> Option<Json> {
    let text = given.map(String::as_str).or(parameter["Default"].as_text())?;
    let kind = parameter["Type"].as_str().filter(|_| !is_true(&parameter["NoEcho"]))?;
    Some(if kind.starts_with("AWS::SSM::Parameter::Value<") {
        format!("{{{{resolve:ssm:{text}}}}}").into()
    } else if kind == "CommaDelimitedList" || kind.starts_with("List<") {
        text.split(',').map(str::trim).collect::<Vec<_>>().into()
    } else {
        text.into()
    })
}

fn fill(json: &Json, values: &FxHashMap<&str, Json>) -> Json {
    if let Some(value) = json["Ref"].as_str().and_then(|name| values.get(name)) {
        return value.clone();
    }
    match json {
        Json::Array(items) => Json::Array(items.iter().map(|item| fill(item, values)).collect()),
        Json::Object(map) => {
            Json::Object(map.iter().map(|(key, it)| (key, fill(it, values))).collect())
        }
        other => other.clone(),
    }
}
