//! Fills the holes in an expression, giving the JSON for one stack's template.

use std::collections::BTreeSet;

use super::LogicalIds;
use super::exports::Export;
use crate::codes::{CROSS_STACK_REFERENCE, DYNAMIC_REFERENCE_IN_TEXT, UNRENDERABLE_VALUE};
use crate::tree::{Arenas, Element, LateSlot, foreign_handle};
use crate::value::Expr;
use crate::{
    DYNAMIC_REFERENCE, Diagnostic, Json, Map, Node, Section, Text, any_word, for_each_reference,
    sub_variables,
};

/// A chain of late values this long can only be a circle.
const MAX_LATE_DEPTH: usize = 64;

pub(super) struct Resolver<'a> {
    pub tree: &'a Arenas,
    /// `None` while the tree is being built, when paths stand in for logical IDs.
    ids: Option<&'a [LogicalIds]>,
    root: Node,
    late_depth: usize,
    /// Whether references within the stack are exported too.
    pub export_all: bool,
    pub exports: Vec<Export>,
    pub imported_stacks: BTreeSet<u32>,
    /// The constructs that an outline has met a reference to.
    referred: Vec<Node>,
    /// Faults in the value being resolved, each with the text at fault if there is one.
    pub faults: Vec<(Diagnostic, Option<Text>)>,
}

/// See [`Scope::describe`](crate::Scope::describe).
pub(crate) fn describe(tree: &Arenas, expr: Expr) -> String {
    match outline(tree, expr) {
        Json::String(text) => text.into(),
        other => other.to_string(),
    }
}

/// See [`Scope::outline`](crate::Scope::outline).
pub(crate) fn outline(tree: &Arenas, expr: Expr) -> Json {
    Resolver::new(tree, None, 0).resolve(expr).unwrap_or_default()
}

/// See [`Scope::uses_hidden_parameter`](crate::Scope::uses_hidden_parameter).
pub(crate) fn uses_hidden_parameter(tree: &Arenas, stack: Node, expr: Expr) -> bool {
    let mut resolver = Resolver::new(tree, None, stack.stack);
    let json = resolver.resolve(expr).unwrap_or_default();
    let mut used = resolver.referred;
    for_each_reference(&json, &mut |reference| used.extend(tree.find(stack, reference.target)));
    used.into_iter().any(|node| match &tree.node(node).element {
        Element::Entry(Section::Parameters, declaration) => {
            let declaration = outline(tree, declaration.clone());
            declaration["NoEcho"].as_text().is_some_and(|it| it.eq_ignore_ascii_case("true"))
        }
        _ => false,
    })
}

/// See [`Scope::refers_to_list`](crate::Scope::refers_to_list).
pub(crate) fn refers_to_list(tree: &Arenas, stack: u32, expr: &Expr) -> bool {
    Resolver::new(tree, None, stack).refers_to_list(expr)
}

impl<'a> Resolver<'a> {
    pub fn new(tree: &'a Arenas, ids: Option<&'a [LogicalIds]>, stack: u32) -> Self {
        Self {
            tree,
            ids,
            root: tree.root(stack),
            late_depth: 0,
            export_all: false,
            exports: Vec::new(),
            imported_stacks: BTreeSet::new(),
            referred: Vec::new(),
            faults: Vec::new(),
        }
    }

    /// `None` if the value is absent.
    pub fn resolve(&mut self, expr: Expr) -> Option<Json> {
        Some(match expr {
            Expr::Absent => return None,
            Expr::Null => Json::Null,
            Expr::Bool(value) => Json::Bool(value),
            // CloudFormation takes numbers as text, and `1.30` must not become `1.3`.
            Expr::Number(number) if !number.keeps_spelling() => number.as_str().into(),
            Expr::Number(number) => Json::Number(number),
            Expr::Unavailable(reason) => self.unavailable(*reason),
            Expr::NotFinite => return self.unrenderable("a number is infinite or not a number"),
            Expr::String(text) => Json::String(self.plain(text)),
            Expr::Dynamic(text) => Json::String(text),
            Expr::Array(items) => Json::Array(self.resolve_all(items)),
            Expr::Set(items) => {
                let mut items = self.resolve_all(items);
                items.sort();
                items.dedup();
                Json::Array(items)
            }
            Expr::Object(entries) => self.object(entries, false),
            Expr::ComputedObject(entries) => return self.computed_object(entries),
            Expr::Concat(parts) => concatenate(self.resolve_all(parts)),
            Expr::LogicalId(node) => Json::String(self.local_name(node)),
            Expr::ListValued(reference) => match *reference {
                Expr::Object(entries) => self.object(entries, true),
                other => return self.resolve(other),
            },
            Expr::JsonString(document) => return self.json_string(*document),
            Expr::Late(slot) => return self.with_late(slot, Self::resolve)?,
        })
    }

    pub fn with_late<R>(
        &mut self,
        slot: LateSlot,
        then: impl FnOnce(&mut Self, Expr) -> R,
    ) -> Option<R> {
        if slot.stack.app != self.tree.id {
            return Some(then(self, Expr::Unavailable(Box::new(foreign_handle()))));
        }
        self.nested(self.tree.stack(slot.stack).lates[slot.index as usize].clone(), then)
    }

    /// Follows a value that stands for another.
    fn nested<R>(&mut self, value: Expr, then: impl FnOnce(&mut Self, Expr) -> R) -> Option<R> {
        if self.late_depth == MAX_LATE_DEPTH {
            self.unrenderable("a late value is settled to itself");
            return None;
        }
        self.late_depth += 1;
        let result = then(self, value);
        self.late_depth -= 1;
        Some(result)
    }

    fn resolve_all(&mut self, items: Vec<Expr>) -> Vec<Json> {
        items.into_iter().filter_map(|item| self.resolve(item)).collect()
    }

    #[inline]
    pub fn plain(&mut self, text: Text) -> Text {
        if any_word(&text, |word| word.has(b'{')) && text.contains(DYNAMIC_REFERENCE) {
            let diagnostic =
                Diagnostic::new(&DYNAMIC_REFERENCE_IN_TEXT, "plain text holds `{{resolve:`")
                    .note("CloudFormation would put a parameter or secret in its place, and has no escape for it")
                    .help("reword the text");
            self.faults.push((diagnostic, Some(text.clone())));
        }
        text
    }

    fn unavailable(&mut self, reason: Diagnostic) -> Json {
        self.faults.push((reason, None));
        // The checks take an import as unknown, so they add no findings of their own.
        Json::single("Fn::ImportValue", "unavailable")
    }

    fn unrenderable(&mut self, message: &str) -> Option<Json> {
        let diagnostic = Diagnostic::new(&UNRENDERABLE_VALUE, message);
        self.faults.push((diagnostic.help("give a value that a template can hold"), None));
        None
    }

    fn computed_object(&mut self, entries: Vec<(Expr, Expr)>) -> Option<Json> {
        let mut resolved = Vec::new();
        for (key, value) in entries {
            match self.resolve(key)? {
                Json::String(key) => resolved.extend(self.resolve(value).map(|value| (key, value))),
                _ => return self.unrenderable("a key is known only at deploy time"),
            }
        }
        Some(Json::Object(resolved.into_iter().collect()))
    }

    fn object(&mut self, mut entries: Vec<(Text, Expr)>, is_list: bool) -> Json {
        if let [(name, argument)] = &mut entries[..] {
            if let Some((node, attribute)) = self.reference_to_node(name, argument) {
                return self.reference(node, attribute, is_list);
            }
            if *name == "Ref"
                && let Some(value) = self.value_at_path(argument)
            {
                return self.nested(value, Self::resolve).flatten().unwrap_or_default();
            }
            if *name == "Fn::Sub" {
                self.expand_paths_in_sub(argument);
            }
        }
        let entries = entries.into_iter();
        let entries =
            entries.filter_map(|(key, value)| Some((self.plain(key), self.resolve(value)?)));
        Json::Object(Map::from_sorted(entries.collect()))
    }

    /// The target and attribute of a `Ref` or `Fn::GetAtt` that names a node or a construct path.
    fn reference_to_node(&self, name: &str, argument: &Expr) -> Option<(Node, Option<Expr>)> {
        let target = |expr: &Expr| match expr {
            Expr::LogicalId(node) => Some(*node),
            Expr::String(path) => self.element_at_path(path),
            _ => None,
        };
        match (name, argument) {
            ("Ref", _) => Some((target(argument)?, None)),
            ("Fn::GetAtt", Expr::Array(parts)) if parts.len() == 2 => {
                Some((target(&parts[0])?, Some(parts[1].clone())))
            }
            ("Fn::GetAtt", Expr::String(text)) => self.dotted_path(text),
            _ => None,
        }
    }

    /// Whether it is a reference to a list, as its Rust type or its resource says.
    pub fn refers_to_list(&self, expr: &Expr) -> bool {
        let argument = match expr {
            Expr::ListValued(_) => return true,
            Expr::Object(call) => match &call[..] {
                [(name, argument)] if *name == "Fn::GetAtt" => argument,
                _ => return false,
            },
            _ => return false,
        };
        let is_list_at = |path: &str, attribute: &str| {
            let node = self.element_at_path(path).or_else(|| self.tree.find(self.root, path));
            node.is_some_and(|node| self.is_list_attribute(node, attribute))
        };
        match argument {
            Expr::String(text) => {
                text.match_indices('.').any(|(dot, _)| is_list_at(&text[..dot], &text[dot + 1..]))
            }
            Expr::Array(parts) => match &parts[..] {
                [Expr::String(path), Expr::String(attribute)] => is_list_at(path, attribute),
                _ => false,
            },
            _ => false,
        }
    }

    fn is_list_attribute(&self, node: Node, name: &str) -> bool {
        let stack = self.tree.stack(node);
        let resource = stack.element_at(node.index).and_then(|index| stack.node(index).resource());
        resource.is_some_and(|it| it.is_list_attribute(name))
    }

    /// What the construct at a path [stands for](crate::Scope::stand_for).
    fn value_at_path(&self, path: &Expr) -> Option<Expr> {
        let (Expr::String(path), Some(_)) = (path, self.ids) else { return None };
        let node = self.tree.find(self.root, path)?;
        self.tree.node(node).extras.as_ref()?.stands_for.clone()
    }

    /// `path` or `path.Attribute`. Both halves may hold dots of their own.
    fn dotted_path(&self, text: &str) -> Option<(Node, Option<Expr>)> {
        let with_attribute = text.match_indices('.').find_map(|(dot, _)| {
            Some((self.element_at_path(&text[..dot])?, Some(Expr::String(text[dot + 1..].into()))))
        });
        with_attribute.or_else(|| Some((self.element_at_path(text)?, None)))
    }

    /// The resource or parameter at a construct path. A logical ID of the same spelling wins.
    pub fn element_at_path(&self, path: &str) -> Option<Node> {
        if path.starts_with("AWS::") {
            return None;
        }
        let own_ids = &self.ids?[self.root.stack as usize];
        if let Some(index) = own_ids.node(Section::Resources, path) {
            return Some(self.root.sibling(index));
        }
        let node = self.tree.find(self.root, path)?;
        let node = node.sibling(self.tree.stack(node).element_at(node.index)?);
        let element = &self.tree.node(node).element;
        match element {
            Element::Resource(_) | Element::Entry(Section::Parameters, _) => Some(node),
            _ => None,
        }
    }

    /// Turns each `${construct/path.Attribute}` into a variable that holds the reference.
    fn expand_paths_in_sub(&self, argument: &mut Expr) {
        let (template, mut variables) = match &*argument {
            Expr::Array(parts) => match &parts[..] {
                [template, Expr::Object(variables)] => (template, variables.clone()),
                _ => return,
            },
            template => (template, Vec::new()),
        };
        let (Expr::String(original) | Expr::Dynamic(original)) = template else { return };
        let own_ids = self.ids.map(|ids| &ids[self.root.stack as usize]);
        let mut text = original.to_string();
        for name in sub_variables(original) {
            let head = name.split('.').next().unwrap_or(name);
            let is_plain = variables.iter().any(|(key, _)| key == name)
                || own_ids.is_some_and(|ids| ids.node(Section::Resources, head).is_some());
            if is_plain {
                continue;
            }
            let Some((node, attribute)) = self.dotted_path(name) else { continue };
            let variable = format!("Path{}", super::short_hash(name));
            text = text.replace(&format!("${{{name}}}"), &format!("${{{variable}}}"));
            let reference = match attribute {
                Some(attribute) => {
                    Expr::call("Fn::GetAtt", Expr::Array(vec![Expr::LogicalId(node), attribute]))
                }
                None => Expr::call("Ref", Expr::LogicalId(node)),
            };
            variables.push((variable.into(), reference));
        }
        if *original != text.as_str() {
            crate::json::sort_entries(&mut variables);
            let template = match template {
                Expr::Dynamic(_) => Expr::Dynamic(text.into()),
                _ => Expr::String(text.into()),
            };
            *argument = Expr::Array(vec![template, Expr::Object(variables)]);
        }
    }

    fn reference(&mut self, node: Node, attribute: Option<Expr>, is_list: bool) -> Json {
        if let Some(reason) = self.tree.refusal_of(node) {
            return self.unavailable(reason);
        }
        let id = Json::String(self.name(node));
        let reference = match attribute.and_then(|attribute| self.resolve(attribute)) {
            Some(attribute) => Json::single("Fn::GetAtt", Json::Array(vec![id, attribute])),
            None => Json::single("Ref", id),
        };
        if self.ids.is_none() {
            self.referred.push(node);
        }
        let is_in_other_stack = node.stack != self.root.stack;
        if self.ids.is_none() || !(is_in_other_stack || self.export_all) {
            return reference;
        }
        let attribute = reference["Fn::GetAtt"][1].as_str();
        let is_list = is_list || attribute.is_some_and(|name| self.is_list_attribute(node, name));
        let export = Export::new(self.tree, node, reference, is_list);
        let import = export.import();
        self.exports.push(export);
        if is_in_other_stack {
            self.imported_stacks.insert(node.stack);
        }
        import
    }

    fn name(&self, node: Node) -> Text {
        let stack = self.tree.stack(node);
        let index = stack.element_at(node.index).unwrap_or(node.index);
        match self.ids.and_then(|ids| ids[node.stack as usize].of(index)) {
            Some(id) => id.clone(),
            None => stack.path(index)[stack.name().len()..].trim_start_matches('/').into(),
        }
    }

    fn local_name(&mut self, node: Node) -> Text {
        if let Some(reason) = self.tree.refusal_of(node) {
            self.faults.push((reason, None));
            return "Unavailable".into();
        }
        if node.stack != self.root.stack {
            let message = format!("`{}` can be used only in its own stack", self.tree.path(node));
            let diagnostic = Diagnostic::new(&CROSS_STACK_REFERENCE, message);
            self.faults.push((diagnostic.help("declare one in each stack that uses it"), None));
        }
        self.name(node)
    }
}

/// The items of an `Fn::Join` with no separator.
pub(super) fn concatenated_parts(json: &Json) -> Option<&[Json]> {
    let arguments = json.get("Fn::Join").filter(|arguments| arguments[0] == "")?;
    arguments[1].as_array()
}

/// The parts as one string or, where some are not literal, as one flat `Fn::Join`.
pub(super) fn concatenate(parts: Vec<Json>) -> Json {
    fn push(folded: &mut Vec<Json>, part: Json) {
        if let Some(inner) = concatenated_parts(&part) {
            return inner.iter().for_each(|part| push(folded, part.clone()));
        }
        match (folded.last_mut(), part.as_text()) {
            (_, Some("")) => {}
            (Some(Json::String(last)), Some(more)) => last.push_str(more),
            (_, Some(text)) if part.as_str().is_none() => folded.push(text.into()),
            _ => folded.push(part),
        }
    }
    let mut folded = Vec::with_capacity(parts.len());
    parts.into_iter().for_each(|part| push(&mut folded, part));
    match folded.len() {
        0 => "".into(),
        1 => folded.remove(0),
        _ => Json::single("Fn::Join", Json::Array(vec!["".into(), Json::Array(folded)])),
    }
}
