use serde::ser::{Serialize, Serializer};

use crate::json::Printer;
use crate::{Json, Map};

const SECTION_ORDER: &[&str] = &[
    "AWSTemplateFormatVersion",
    "Description",
    "Transform",
    "Metadata",
    "Parameters",
    "Rules",
    "Mappings",
    "Conditions",
    "Resources",
    "Outputs",
];

/// A little more than the average, so that the text seldom has to move as it grows.
const PRETTY_BYTES_PER_RESOURCE: usize = 1000;

static EMPTY: Map = Map::new();

/// A CloudFormation template, ours or anyone's. Reading a malformed one never panics.
///
/// It serializes with its sections in the customary order and each resource's `Type` first.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Template(Json);

impl Template {
    /// The key in a resource's `Metadata` that holds its construct path, as CDK spells it.
    #[doc(hidden)]
    pub const PATH_METADATA: &'static str = "aws:cdk:path";

    /// Wraps a template's JSON.
    pub fn new(json: Json) -> Self {
        Self(json)
    }

    /// The whole document.
    pub fn json(&self) -> &Json {
        &self.0
    }

    /// The whole document, for editing.
    pub fn json_mut(&mut self) -> &mut Json {
        &mut self.0
    }

    /// Unwraps the document.
    pub fn into_json(self) -> Json {
        self.0
    }

    /// A section such as `Outputs`; empty if it is missing or no object.
    pub fn section(&self, name: &str) -> &Map {
        self.0[name].as_object().unwrap_or(&EMPTY)
    }

    /// The resources by logical ID.
    pub fn resources(&self) -> &Map {
        self.section("Resources")
    }

    /// The logical ID and definition of each resource of one type.
    pub fn resources_of<'a>(
        &'a self,
        resource_type: &'a str,
    ) -> impl Iterator<Item = (&'a str, &'a Json)> {
        self.resources().iter().filter(move |(_, resource)| resource["Type"] == resource_type)
    }

    /// The construct path that a resource records.
    pub fn path_of(&self, logical_id: &str) -> Option<&str> {
        self.resources().get(logical_id)?["Metadata"][Self::PATH_METADATA].as_str()
    }

    /// Indented JSON with a final newline, as written to disk.
    pub fn to_pretty(&self) -> String {
        let mut printer = Printer::default();
        printer.text.reserve(self.resources().len() * PRETTY_BYTES_PER_RESOURCE);
        Ordered(Level::Template, &self.0).print(&mut printer);
        printer.text + "\n"
    }

    /// JSON without white space.
    pub fn to_compact(&self) -> String {
        serde_json::to_string(self).expect("string keys always serialize")
    }
}

impl Serialize for Template {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Ordered(Level::Template, &self.0).serialize(serializer)
    }
}

#[derive(Clone, Copy)]
enum Level {
    Template,
    Resources,
    Resource,
    Other,
}

struct Ordered<'a>(Level, &'a Json);

impl<'a> Ordered<'a> {
    /// The entries in the order for this level; `None` where that is the order of keys.
    fn entries(&self) -> Option<impl Iterator<Item = (&'a str, Self)>> {
        let first: &[&str] = match self.0 {
            Level::Template => SECTION_ORDER,
            Level::Resources => &[],
            Level::Resource => &["Type", "Properties"],
            Level::Other => return None,
        };
        let map = self.1.as_object()?;
        let leading = first.iter().filter_map(|key| Some((*key, map.get(key)?)));
        let rest = map.iter().filter(|(key, _)| !first.contains(key));
        Some(leading.chain(rest).map(|(key, value)| {
            let level = match (self.0, key) {
                (Level::Template, "Resources") => Level::Resources,
                (Level::Resources, _) => Level::Resource,
                _ => Level::Other,
            };
            (key, Ordered(level, value))
        }))
    }

    fn print(&self, printer: &mut Printer) {
        match self.entries() {
            Some(entries) => printer.object(entries, |printer, value| value.print(printer)),
            None => printer.value(self.1),
        }
    }
}

impl Serialize for Ordered<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.entries() {
            Some(entries) => serializer.collect_map(entries),
            None => self.1.serialize(serializer),
        }
    }
}

/// A use of a resource, parameter or pseudo parameter by `Ref`, `Fn::GetAtt` or `Fn::Sub`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Reference<'a> {
    /// The logical ID, or a name such as `AWS::Region`.
    pub target: &'a str,
    /// The attribute, where one is named in plain text.
    pub attribute: Option<&'a str>,
    /// The function call that holds the reference.
    pub site: &'a Json,
}

/// Calls `visit` for each reference within `json`.
pub fn for_each_reference<'a>(json: &'a Json, visit: &mut impl FnMut(Reference<'a>)) {
    let dotted = |text: &'a str| match text.split_once('.') {
        Some((target, attribute)) => Reference { target, attribute: Some(attribute), site: json },
        None => Reference { target: text, attribute: None, site: json },
    };
    match json.intrinsic() {
        Some(("Ref", Json::String(target))) => {
            return visit(Reference { target, attribute: None, site: json });
        }
        Some(("Fn::GetAtt", Json::String(text))) => return visit(dotted(text)),
        Some(("Fn::GetAtt", arguments)) => {
            if let Some(target) = arguments[0].as_str() {
                visit(Reference { target, attribute: arguments[1].as_str(), site: json });
            }
        }
        Some(("Fn::Sub", arguments)) => {
            let text = arguments.as_str().or(arguments[0].as_str()).unwrap_or_default();
            let names = sub_variables(text).filter(|name| arguments[1].get(name).is_none());
            names.map(dotted).for_each(&mut *visit);
        }
        _ => {}
    }
    match json {
        Json::Array(items) => items.iter().for_each(|item| for_each_reference(item, visit)),
        Json::Object(map) => map.values().for_each(|value| for_each_reference(value, visit)),
        _ => {}
    }
}

/// The names between `${` and `}`, without the escaped `${!Literal}`.
pub(crate) fn sub_variables(text: &str) -> impl Iterator<Item = &str> {
    let names = text.split("${").skip(1).filter_map(|rest| Some(rest.split_once('}')?.0.trim()));
    names.filter(|name| !name.starts_with('!'))
}
