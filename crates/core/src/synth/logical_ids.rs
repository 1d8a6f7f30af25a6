//! Logical IDs, derived from paths as CDK derives them.

use md5::{Digest, Md5};
use rustc_hash::FxHashMap;

use crate::codes::{INVALID_ID, LOGICAL_ID_COLLISION};
use crate::tree::{Element, StackData};
use crate::{Diagnostic, Section, Text, any_word};

const MAX_LENGTH: usize = 255;
const MAX_READABLE_LENGTH: usize = 240;

/// The logical ID of the element at these IDs below a stack; `None` if they give none.
pub fn logical_id(path: &[&str]) -> Option<String> {
    if path.iter().any(|id| any_word(id, |word| word.has(b'/') || word.has(b'\n'))) {
        let cleaned: Vec<_> = path.iter().map(|id| id.replace(['/', '\n'], "--")).collect();
        return logical_id(&cleaned.iter().map(String::as_str).collect::<Vec<_>>());
    }
    let ids: Vec<&str> = path.iter().copied().filter(|id| *id != "Default").collect();
    let mut result = String::with_capacity(64);
    if let [only] = ids[..] {
        push_alphanumeric(&mut result, only);
        if result.len() <= MAX_LENGTH {
            return (!result.is_empty()).then_some(result);
        }
        result.clear();
    }
    let mut last_kept: Option<&str> = None;
    for id in &ids {
        if last_kept.is_none_or(|last| !last.ends_with(id)) {
            last_kept = Some(id);
            if *id != "Resource" {
                push_alphanumeric(&mut result, id);
            }
        }
    }
    result.truncate(MAX_READABLE_LENGTH);
    last_kept.map(|_| result + &short_hash(&ids.join("/")))
}

fn push_alphanumeric(result: &mut String, id: &str) {
    if id.bytes().any(|byte| !byte.is_ascii_alphanumeric()) {
        result.extend(id.chars().filter(char::is_ascii_alphanumeric))
    } else {
        result.push_str(id)
    }
}

/// Eight upper-case hex digits that stand for `text` in IDs and names. They never change.
pub fn short_hash(text: &str) -> String {
    let digest = Md5::digest(text);
    format!("{:08X}", u32::from_be_bytes([digest[0], digest[1], digest[2], digest[3]]))
}

/// One stack's logical IDs.
pub(crate) struct LogicalIds {
    by_node: Vec<Option<Text>>,
    by_id: FxHashMap<(Section, Text), u32>,
}

impl LogicalIds {
    pub fn assign(stack: &StackData) -> (Self, Vec<Diagnostic>) {
        let mut ids = Self { by_node: vec![None; stack.nodes.len()], by_id: FxHashMap::default() };
        ids.by_id.reserve(stack.nodes.len());
        let mut diagnostics = Vec::new();
        let mut report = |index, mut diagnostic| {
            stack.place(index, &mut diagnostic);
            diagnostics.push(diagnostic);
        };
        let mut chosen = FxHashMap::default();
        // Parents come first, so an ID set on the resource itself wins.
        let nodes = stack.subtree(0);
        for index in &nodes {
            let id =
                stack.node(*index).extras.as_ref().and_then(|extras| extras.logical_id.as_ref());
            match (id, id.and_then(|_| stack.element_at(*index))) {
                (Some(id), Some(element)) => drop(chosen.insert(element, id)),
                (Some(id), None) => report(*index, nothing_to_name(id)),
                _ => {}
            }
        }
        let mut path = Vec::new();
        for index in nodes {
            let section = match stack.node(index).element {
                Element::None => continue,
                Element::Resource(_) => Section::Resources,
                Element::Entry(section, _) => section,
            };
            path.clear();
            path.extend(stack.ancestry(index).map(|node| node.id.as_str()));
            path.pop();
            path.reverse();
            let id = match chosen.get(&index) {
                Some(id) => Some((*id).clone()).filter(|id| is_valid(id, section)),
                None => logical_id(&path).map(Text::from),
            };
            let Some(id) = id else {
                let shown = chosen.get(&index).map_or(path.join("/"), |id| id.to_string());
                report(index, invalid(&shown));
                continue;
            };
            match ids.by_id.insert((namespace(section), id.clone()), index) {
                Some(other) => {
                    report(index, collision(&id, &stack.path(other), &stack.path(index)))
                }
                None => ids.by_node[index as usize] = Some(id),
            }
        }
        (ids, diagnostics)
    }

    /// `None` for a node that is no element, or that an error keeps out of the template.
    pub fn of(&self, index: u32) -> Option<&Text> {
        self.by_node.get(index as usize)?.as_ref()
    }

    pub fn node(&self, section: Section, id: &str) -> Option<u32> {
        self.by_id.get(&(namespace(section), id.into())).copied()
    }
}

/// `Ref` takes both parameters and resources, so they share their names.
fn namespace(section: Section) -> Section {
    match section {
        Section::Parameters => Section::Resources,
        section => section,
    }
}

fn is_valid(id: &str, section: Section) -> bool {
    let is_strict = matches!(section, Section::Resources | Section::Parameters | Section::Outputs);
    (1..=MAX_LENGTH).contains(&id.len())
        && (!is_strict || id.bytes().all(|byte| byte.is_ascii_alphanumeric()))
}

fn invalid(id: &str) -> Diagnostic {
    Diagnostic::new(&INVALID_ID, format!("`{id}` cannot be a logical ID"))
        .help("use 1 to 255 ASCII letters and digits")
}

fn nothing_to_name(id: &str) -> Diagnostic {
    Diagnostic::new(&INVALID_ID, format!("the logical ID `{id}` is set on no single resource"))
        .help("set it on one of the resources below this construct")
}

fn collision(id: &str, a: &str, b: &str) -> Diagnostic {
    let message = format!("`{}` and `{}` both get the logical ID `{id}`", a.min(b), a.max(b));
    Diagnostic::new(&LOGICAL_ID_COLLISION, message).help("rename the one that is not deployed yet")
}
