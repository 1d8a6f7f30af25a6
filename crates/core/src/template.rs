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
        self.0[name].object_or_empty()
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
        self.ordered().print(&mut printer);
        printer.text + "\n"
    }

    /// The whole document, for writers of other formats than JSON.
    #[doc(hidden)]
    pub fn ordered(&self) -> Ordered<'_> {
        Ordered(Level::Template, &self.0)
    }

    /// JSON without white space.
    pub fn to_compact(&self) -> String {
        serde_json::to_string(self).expect("string keys always serialize")
    }
}

impl Serialize for Template {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.ordered().serialize(serializer)
    }
}

#[derive(Clone, Copy, Debug)]
enum Level {
    Template,
    Resources,
    Resource,
    Other,
}

/// A part of a template, which knows the customary order of its keys.
#[doc(hidden)]
#[derive(Clone, Copy, Debug)]
pub struct Ordered<'a>(Level, &'a Json);

impl<'a> Ordered<'a> {
    /// The part itself.
    pub fn json(&self) -> &'a Json {
        self.1
    }

    /// The entries in the order for this level; `None` where that is the order of keys.
    pub fn entries(&self) -> Option<impl Iterator<Item = (&'a str, Self)>> {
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
