//! cfn-lint's resource schemas, with every `$ref` resolved.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::read_json;
use super::types::{TYPES, Type};
use crate::workspace::read;

pub struct Resource {
    pub spec: &'static Type,
    pub root: Shape,
    /// The type of each attribute that `Fn::GetAtt` accepts, by name.
    pub attributes: BTreeMap<String, Kind>,
}

/// One node of a resource's property tree.
pub struct Shape {
    /// The name of its definition, or else of its property.
    pub name: String,
    /// Where it is below `Properties`, with `*` for a list's items.
    pub pointer: String,
    pub keywords: Value,
    /// Sorted by name.
    pub properties: Vec<Property>,
    pub items: Option<Box<Shape>>,
    /// The values of an object that is a map.
    pub values: Option<Box<Shape>>,
}

pub struct Property {
    pub name: String,
    pub shape: Shape,
    pub required: bool,
    pub read_only: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    String,
    Integer,
    Number,
    Boolean,
    StringList,
    Other,
}

impl Shape {
    pub fn types(&self) -> Vec<&str> {
        strings(&self.keywords["type"])
    }

    pub fn kind(&self) -> Kind {
        match self.types()[..] {
            ["string"] => Kind::String,
            ["integer"] => Kind::Integer,
            ["number"] => Kind::Number,
            ["boolean"] => Kind::Boolean,
            ["array"] if self.items.as_ref().is_some_and(|item| item.kind() == Kind::String) => {
                Kind::StringList
            }
            _ => Kind::Other,
        }
    }

    pub fn allowed_values(&self) -> Vec<String> {
        let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), String::from);
        self.keywords["enum"].as_array().into_iter().flatten().map(text).collect()
    }

    pub fn property(&self, name: &str) -> Option<&Shape> {
        let property = self.properties.iter().find(|property| property.name == name)?;
        Some(&property.shape)
    }

    fn at(&self, pointer: &str) -> Option<&Shape> {
        pointer.split('/').skip(1).try_fold(self, Shape::property)
    }
}

impl Resource {
    /// A list such as `createOnlyProperties`, as sorted pointers below `Properties`.
    pub fn pointers(&self, list: &str) -> Vec<&str> {
        pointers(&self.root.keywords, list)
    }

    /// How its `Tags` property is written: `list`, `map` or `auto_scaling`.
    pub fn tag_style(&self) -> Option<&'static str> {
        if self.root.keywords["tagging"]["taggable"] == false {
            return None;
        }
        Some(match &self.root.property("Tags")?.items {
            Some(tag) if tag.property("PropagateAtLaunch").is_some() => "auto_scaling",
            Some(_) => "list",
            None => "map",
        })
    }
}

/// Every type of [`TYPES`], sorted by name.
pub fn load(data: &Path) -> Result<Vec<Resource>> {
    let schemas = data.join("cfnlint/data/schemas");
    let index: BTreeMap<String, String> = read_json(&schemas.join("providers/us-east-1.json"))?;
    let get_atts = read(&data.join("cfnlint/schema/_getatts.py"))?;
    let load = |spec: &'static Type| -> Result<Resource> {
        let hash = index.get(spec.name).context("cfn-lint has no such type")?;
        let document: Value = read_json(&schemas.join(format!("resources/{hash}.json")))?;
        let root = resolve(&document, &document, "", String::new())?;
        let attributes = attributes(spec.name, &root, &get_atts)?;
        for name in spec.readable {
            ensure!(attributes.contains_key(*name), "{name} is not an attribute");
        }
        if let Some(name) = spec.name_property {
            ensure!(root.property(name).is_some(), "{name} is not a property");
        }
        Ok(Resource { spec, root, attributes })
    };
    let mut resources =
        TYPES.iter().map(|spec| load(spec).context(spec.name)).collect::<Result<Vec<_>>>()?;
    resources.sort_by_key(|resource| resource.spec.name);
    Ok(resources)
}

/// A string or a list of strings, as a list.
pub fn strings(value: &Value) -> Vec<&str> {
    match value {
        Value::Array(items) => items.iter().filter_map(Value::as_str).collect(),
        other => other.as_str().into_iter().collect(),
    }
}

/// An object's entries, sorted whichever features serde_json was built with.
pub fn entries(value: &Value) -> BTreeMap<&String, &Value> {
    value.as_object().into_iter().flatten().collect()
}

fn pointers<'a>(document: &'a Value, list: &str) -> Vec<&'a str> {
    let mut pointers: Vec<_> = strings(&document[list])
        .into_iter()
        .filter_map(|pointer| pointer.strip_prefix("/properties"))
        .collect();
    pointers.sort_unstable();
    pointers
}

fn resolve(document: &Value, node: &Value, name: &str, pointer: String) -> Result<Shape> {
    ensure!(pointer.matches('/').count() < 32, "{pointer} is recursive");
    let mut keywords = json!({});
    let mut name = name;
    let mut node = node;
    loop {
        for (keyword, value) in entries(node) {
            if keywords[keyword].is_null() {
                keywords[keyword] = value.clone();
            }
        }
        let Some(target) = node["$ref"].as_str() else {
            break;
        };
        name = target.rsplit('/').next().unwrap_or(target);
        node = document
            .pointer(target.trim_start_matches('#'))
            .with_context(|| format!("{target} is not defined"))?;
    }

    let read_only = pointers(document, "readOnlyProperties");
    let mut properties = Vec::new();
    for (name, node) in entries(&keywords["properties"]) {
        let shape = resolve(document, node, name, format!("{pointer}/{name}"))?;
        let all_read_only =
            !shape.properties.is_empty() && shape.properties.iter().all(|child| child.read_only);
        properties.push(Property {
            name: name.clone(),
            required: strings(&keywords["required"]).contains(&name.as_str()),
            read_only: all_read_only || read_only.contains(&shape.pointer.as_str()),
            shape,
        });
    }
    let child = |node| resolve(document, node, name, format!("{pointer}/*")).map(Box::new);
    let items = keywords.get("items").map(child).transpose()?;
    let values = entries(&keywords["patternProperties"])
        .into_values()
        .chain(keywords.get("additionalProperties").filter(|node| node.is_object()))
        .next()
        .map(child)
        .transpose()?;
    Ok(Shape { name: name.into(), pointer, keywords, properties, items, values })
}

/// The attributes that cfn-lint accepts: the read-only properties, and for the types that its
/// source lists, some or all of the others.
fn attributes(type_name: &str, root: &Shape, source: &str) -> Result<BTreeMap<String, Kind>> {
    let quoted_after = |start: &str| -> Option<Vec<&str>> {
        let (list, _) = source.split_once(start)?.1.split_once(']')?;
        Some(list.split('"').skip(1).step_by(2).collect())
    };
    let mut shapes = Vec::new();
    let all_readable =
        quoted_after("_all_property_types = [").context("cfn-lint's source has changed")?;
    if all_readable.contains(&type_name) {
        leaves(root, &mut shapes);
    } else {
        let extra = quoted_after(&format!("\"{type_name}\": [")).unwrap_or_default();
        shapes.extend(extra.into_iter().filter_map(|name| root.property(name)));
        for pointer in pointers(&root.keywords, "readOnlyProperties") {
            shapes.push(root.at(pointer).with_context(|| format!("{pointer} is not a property"))?);
        }
    }
    Ok(shapes
        .into_iter()
        .map(|shape| (shape.pointer[1..].replace('/', "."), shape.kind()))
        .collect())
}

fn leaves<'a>(shape: &'a Shape, found: &mut Vec<&'a Shape>) {
    for Property { shape, .. } in &shape.properties {
        if shape.types().contains(&"object") {
            leaves(shape, found);
        } else if shape.items.is_none() || shape.kind() == Kind::StringList {
            found.push(shape);
        }
    }
}
