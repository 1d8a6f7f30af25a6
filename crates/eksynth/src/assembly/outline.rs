//! The shape of a stack's construct tree, and its form in `tree.json`.

use std::collections::BTreeMap;

use eksynth_core::{Json, StackArtifact, TreeNode};
use serde::ser::{Serialize, SerializeMap, Serializer};

use super::{Assembly, Constructs};

const TYPE: &str = "aws:cdk:cloudformation:type";
const LOGICAL_ID: &str = "aws:cdk:cloudformation:logicalId";

/// No real path is this deep, and the outline is walked by recursion.
const MAX_DEPTH: usize = 64;

/// A construct and all below it.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Outline<'a> {
    /// Its CloudFormation type, if it is a resource.
    pub resource_type: Option<&'a str>,
    /// Its logical ID, if it is an element of the template.
    pub logical_id: Option<&'a str>,
    /// The constructs below it, by ID.
    pub children: BTreeMap<&'a str, Outline<'a>>,
}

/// The outline of one of an assembly's stacks.
pub fn outline<'a>(assembly: &'a Assembly, stack: &'a StackArtifact) -> Outline<'a> {
    let recorded = match &assembly.constructs {
        Constructs::Rendered(tree, _) => tree.stack(&stack.name).map(Outline::of_node),
        Constructs::Read(file) => file["tree"]["children"].get(&stack.name).map(Outline::of_json),
    };
    recorded.unwrap_or_else(|| Outline::of_template(stack))
}

impl<'a> Outline<'a> {
    fn of_node(node: TreeNode<'a>) -> Self {
        let children = node.children().into_iter().map(|child| (child.id(), Self::of_node(child)));
        Self {
            resource_type: node.resource_type(),
            logical_id: node.logical_id(),
            children: children.collect(),
        }
    }

    fn of_json(node: &'a Json) -> Self {
        let children = node["children"].entries().map(|(id, child)| (id, Self::of_json(child)));
        Self {
            resource_type: node["attributes"][TYPE].as_str(),
            logical_id: node["attributes"][LOGICAL_ID].as_str(),
            children: children.collect(),
        }
    }

    /// The resources alone, arranged by the construct paths that they record.
    pub fn of_template(stack: &'a StackArtifact) -> Self {
        let mut root = Self::default();
        for (logical_id, resource) in stack.template.resources().iter() {
            let path = stack.template.path_of(logical_id).and_then(|path| path.split_once('/'));
            let ids = path.map_or(logical_id, |(_, below)| below).splitn(MAX_DEPTH, '/');
            let mut node = ids.fold(&mut root, |node, id| node.children.entry(id).or_default());
            if node.logical_id.is_some() {
                node = node.children.entry(logical_id).or_default();
            }
            node.resource_type = resource["Type"].as_str();
            node.logical_id = Some(logical_id);
        }
        root
    }

    /// A stack's entry among the `children` of the app in `tree.json`.
    pub(super) fn to_entry(&self, stack: &str) -> Vec<u8> {
        let mut entry = format!("\"{stack}\":").into_bytes();
        let node = Placed { id: stack, path: stack.to_owned(), outline: self };
        serde_json::to_writer(&mut entry, &node).expect("plain data always serializes");
        entry
    }
}

/// `tree.json`, from the entry of each stack. It is compact, since only programs read it.
pub(super) fn tree_file(entries: &[Vec<u8>]) -> Vec<u8> {
    let start = br#"{"version":"tree-0.1","tree":{"id":"App","path":"","children":{"#;
    let mut parts: Vec<&[u8]> = vec![start];
    for (index, entry) in entries.iter().enumerate() {
        parts.extend([&b","[..usize::from(index > 0)], entry]);
    }
    parts.push(b"}}}\n");
    parts.concat()
}

struct Placed<'a> {
    id: &'a str,
    path: String,
    outline: &'a Outline<'a>,
}

struct Children<'a>(&'a Placed<'a>);
struct Attributes<'a>(&'a Outline<'a>);

impl Serialize for Placed<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("id", self.id)?;
        map.serialize_entry("path", &self.path)?;
        if !self.outline.children.is_empty() {
            map.serialize_entry("children", &Children(self))?;
        }
        if self.outline.logical_id.or(self.outline.resource_type).is_some() {
            map.serialize_entry("attributes", &Attributes(self.outline))?;
        }
        map.end()
    }
}

impl Serialize for Children<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.outline.children.iter().map(|(id, outline)| {
            (id, Placed { id, path: [&self.0.path, "/", id].concat(), outline })
        }))
    }
}

impl Serialize for Attributes<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let attributes = [(TYPE, self.0.resource_type), (LOGICAL_ID, self.0.logical_id)];
        serializer.collect_map(attributes.into_iter().filter_map(|(key, it)| Some((key, it?))))
    }
}
