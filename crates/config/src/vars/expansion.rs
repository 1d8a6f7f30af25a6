//! Puts the values of one stack's variables where they are used.

use std::collections::BTreeMap;

use eksynth_core::{
    DYNAMIC_REFERENCE, Diagnostic, SubPart, nearest, short_hash, sub_parts, sub_variables,
};
use eksynth_document::codes::FILE_LIMIT;
use eksynth_document::limits::MAX_DEPTH;
use eksynth_document::{Document, Entry, Node, quote};
use rustc_hash::FxHashMap;

use super::uses::Use;
use super::{PREFIX, SUB, VAR, Variables, argument, definitions, sub_text};
use crate::codes::{INVALID_VARIABLE, UNKNOWN_VARIABLE};
use crate::keys::VARS;
use crate::misspelling::suggest;

/// How deep a stack's own keys are: below the file, its section and its key.
const STACK_DEPTH: usize = 3;

/// What is being expanded, by its key.
#[derive(Clone, Copy)]
pub(crate) enum Owner<'s> {
    Stack(&'s str),
    /// A base on its own, which may leave a variable for its clusters to set.
    Base(&'s str),
}

/// A value that cannot be expanded is reported, and left out of its map or list.
pub(crate) struct Expansion<'s, 'a> {
    variables: &'s mut Variables<'a>,
    owner: Owner<'s>,
    /// The definitions of the stack and its bases.
    own: FxHashMap<&'s str, &'s Entry>,
    /// `${var.Arn}` is also how `!Sub` names an attribute of a resource called `var`.
    has_resource_called_var: bool,
    /// The variables whose values are being expanded, outermost first.
    open: Vec<String>,
}

/// A call of `!Var` or `!Sub`, and where it stands.
#[derive(Clone, Copy)]
struct Call<'n> {
    node: &'n Node,
    key: Option<&'n Node>,
    depth: usize,
}

impl<'s, 'a> Expansion<'s, 'a> {
    /// `layers` are the settings of the furthest base first, and of the stack itself last.
    pub fn new(variables: &'s mut Variables<'a>, owner: Owner<'s>, layers: &[&'s Node]) -> Self {
        let own = layers.iter().flat_map(|layer| definitions(layer));
        Self {
            variables,
            owner,
            own: own.map(|entry| (entry.key(), entry)).collect(),
            has_resource_called_var: layers.iter().any(|it| it.pointer("/resources/var").is_some()),
            open: Vec::new(),
        }
    }

    /// One of the layers, without its `vars`. `None` if the file has grown past a limit.
    pub fn layer(&mut self, layer: &Node) -> Option<Node> {
        if !layer.is_map() || layer.is_function() {
            return Some(layer.clone());
        }
        self.count(layer, layer)?;
        Some(layer.map_children(|value, key| match key.and_then(Node::as_str) {
            Some(VARS) => None,
            _ => self.expand(value, key, STACK_DEPTH),
        }))
    }

    /// Gives a stack those of the top level's settings that use variables, with its own values.
    pub fn with_defaults(&mut self, stack: Node) -> Node {
        let takes_keys = stack.is_null() || (stack.is_map() && !stack.is_function());
        if !takes_keys || self.variables.varying_defaults.is_empty() {
            return stack;
        }
        let mut entries = stack.entries().to_vec();
        for default in self.variables.varying_defaults.clone() {
            let own = entries.iter_mut().find(|own| own.key() == default.key());
            let is_replaced = own.as_ref().is_some_and(|own| own.value().as_str().is_some());
            if is_replaced || self.count(default.value(), default.key_node()).is_none() {
                continue;
            }
            let Some(value) = self.expand(default.value(), Some(default.key_node()), 1) else {
                continue;
            };
            match own {
                Some(own) => *own = own.with_value(over_default(own.value(), value)),
                None => entries.push(default.with_value(value)),
            }
        }
        stack.with_entries(entries)
    }

    fn expand(&mut self, node: &Node, key: Option<&Node>, depth: usize) -> Option<Node> {
        if depth > MAX_DEPTH {
            let message = format!("with its variables, this nests more than {MAX_DEPTH} deep");
            let error = Diagnostic::new(&FILE_LIMIT, message).help("flatten it");
            self.variables.report(node, || error);
            return None;
        }
        if let Some(name) = argument(node, VAR) {
            let call = Call { node, key, depth };
            let Some(name) = name.as_str() else {
                let error = Diagnostic::new(&INVALID_VARIABLE, "`!Var` takes one name");
                return self.refuse(call, error.help("write `!Var NAME`"));
            };
            return self.value_of(name, call);
        }
        let expanded = node.map_children(|child, key| self.expand(child, key, depth + 1));
        match argument(&expanded, SUB) {
            Some(argument) => self.substitute(argument, Call { node: &expanded, key, depth }),
            None => Some(expanded),
        }
    }

    fn definition(&self, name: &str) -> Option<&'s Entry> {
        self.own.get(name).or_else(|| self.variables.top_level.get(name)).copied()
    }

    /// A variable's value, at the place of its use.
    fn value_of(&mut self, name: &str, call: Call<'_>) -> Option<Node> {
        let definition = self.definition(name);
        let given = self.variables.given.get(name);
        let value = match (given, definition) {
            (Some(text), _) => match read_given(name, text, definition, call.node) {
                Ok(value) => value,
                Err(error) => return self.refuse(call, *error),
            },
            (None, Some(definition)) => definition.value().clone(),
            (None, None) => return self.refuse_unknown(name, call),
        };
        let is_placeholder = value.is_null() || value.as_str() == Some("");
        if is_placeholder && matches!(self.owner, Owner::Base(_)) {
            return None;
        }
        if let Some(first) = self.open.iter().position(|open| open == name) {
            let circle = self.open[first..].join(" -> ");
            let message = format!("variables use each other in a circle: {circle} -> {name}");
            let error = Diagnostic::new(&INVALID_VARIABLE, message)
                .help("give one another name: a value cannot build on the one that it replaces");
            return self.refuse(call, error);
        }
        self.count(&value, call.node)?;
        let (Owner::Stack(owner) | Owner::Base(owner)) = self.owner;
        let key = definition.filter(|_| given.is_none()).map(|entry| entry.key_node().clone());
        let used = Use { owner: owner.into(), name: name.into(), definition: key };
        self.variables.uses.record(call.node, call.key, &used);

        self.open.push(name.into());
        let value = self.expand(&value.moved_to(call.node), call.key, call.depth + 1);
        self.open.pop();
        value
    }

    /// Fills in the `${var.NAME}` of a `!Sub`. If that leaves no reference, it is plain text.
    fn substitute(&mut self, argument: &Node, call: Call<'_>) -> Option<Node> {
        let template = sub_text(argument).unwrap_or_default();
        let named = argument.items().get(1).map_or(&[][..], Node::entries);
        if !sub_variables(template).any(|name| self.variable_in_sub(name, named).is_some()) {
            return Some(call.node.clone());
        }
        let mut sub = Sub { named: named.to_vec(), ..Sub::default() };
        for part in sub_parts(template) {
            match part {
                SubPart::Text(text) => sub.text.push_str(text),
                SubPart::Variable(reference) => match self.variable_in_sub(reference, named) {
                    Some(name) => self.insert(name, call, &mut sub)?,
                    None => sub.push_reference(reference),
                },
            }
        }
        if sub.template.is_empty() && !template.contains(DYNAMIC_REFERENCE) {
            return Some(call.node.with_text(&sub.text).moved_to(call.node));
        }
        sub.end_text();
        let mut argument = call.node.with_text(&sub.template);
        if !sub.named.is_empty() {
            argument = argument.with_items([argument.clone(), argument.with_entries(sub.named)]);
        }
        Some(call.node.map_children(|_, _| Some(argument.clone())))
    }

    /// The variable that `${reference}` stands for, unless it is CloudFormation's to fill in.
    fn variable_in_sub<'t>(&self, reference: &'t str, named: &[Entry]) -> Option<&'t str> {
        let name = reference.strip_prefix(PREFIX)?;
        let is_set = self.definition(name).is_some() || self.variables.given.contains_key(name);
        let is_attribute = self.has_resource_called_var && !is_set;
        if is_attribute || named.iter().any(|entry| entry.key() == reference) {
            return None;
        }
        Some(name)
    }

    fn insert(&mut self, name: &str, call: Call<'_>, sub: &mut Sub) -> Option<()> {
        let value = self.value_of(name, call)?;
        if let Some(text) = value.as_str() {
            sub.text.push_str(text);
        } else if value.is_function() {
            let reference = format!("Var{}", short_hash(name));
            sub.push_reference(&reference);
            if !sub.named.iter().any(|entry| entry.key() == reference) {
                sub.named.push(Entry::new(&reference, value));
            }
        } else {
            let what = if value.is_null() { "no value" } else { "a list or a map" };
            let message =
                format!("`!Sub` needs text, and the variable {} holds {what}", quote(name));
            let error = Diagnostic::new(&INVALID_VARIABLE, message)
                .help("give it text or a number, or use all of it with `!Var`");
            self.refuse(call, error)?;
        }
        Some(())
    }

    /// Counts `value` towards the file's limits. `None` once they are passed.
    fn count(&mut self, value: &Node, at: &Node) -> Option<()> {
        if let Err(refusal) = self.variables.size.as_mut()?.grow(value.size()) {
            self.variables.size = None;
            self.variables.report(at, || *refusal);
            return None;
        }
        Some(())
    }

    fn refuse_unknown(&mut self, name: &str, call: Call<'_>) -> Option<Node> {
        let Owner::Stack(stack) = self.owner else { return None };
        let known = self.own.keys().chain(self.variables.top_level.keys());
        let known: Vec<&str> = known.copied().collect();
        self.variables.report(call.node, || {
            let error =
                Diagnostic::new(&UNKNOWN_VARIABLE, format!("there is no variable {}", quote(name)))
                    .note(format!("it is needed for the stack {}", quote(stack)))
                    .help("set it under `vars`, or pass `--var NAME=VALUE`");
            suggest(error, name, nearest(name, known))
        });
        None
    }

    /// A base leaves the error to the clusters that extend it.
    fn refuse(&mut self, call: Call<'_>, error: Diagnostic) -> Option<Node> {
        if let Owner::Stack(_) = self.owner {
            self.variables.report(call.node, || error);
        }
        None
    }
}

/// A `!Sub` that is being put together again.
#[derive(Default)]
struct Sub {
    /// All up to the last reference.
    template: String,
    /// What follows that, not yet escaped.
    text: String,
    named: Vec<Entry>,
}

impl Sub {
    fn end_text(&mut self) {
        self.template += &std::mem::take(&mut self.text).replace("${", "${!");
    }

    fn push_reference(&mut self, reference: &str) {
        self.end_text();
        self.template.extend(["${", reference, "}"]);
    }
}

/// The value of `--var`: the text as it is, or a list or map where the file has no scalar for it.
fn read_given(
    name: &str,
    text: &str,
    definition: Option<&Entry>,
    at: &Node,
) -> Result<Node, Box<Diagnostic>> {
    let declared = definition.map(Entry::value);
    if text.is_empty() || declared.is_some_and(Node::is_quoted) {
        return Ok(at.with_text(text));
    }
    if !text.starts_with(['[', '{']) || declared.and_then(Node::as_str).is_some() {
        return Ok(at.with_unquoted(text));
    }
    match Document::read("--var", text.as_bytes()) {
        Ok(document) => Ok(document.root().clone()),
        Err(errors) => {
            let message = format!("`--var` gives {} a list or map that is not YAML", quote(name));
            let error = Diagnostic::new(&INVALID_VARIABLE, message)
                .note(errors[0].message.clone())
                .help("write it as `[a, b]` or `{key: value}`; for text, give it a default under `vars`");
            Err(Box::new(error))
        }
    }
}

/// A stack's own setting over the top level's: `tags` and `allow` add to it, and others replace it.
fn over_default(own: &Node, default: Node) -> Node {
    let is_plain_map = |node: &Node| node.is_map() && !node.is_function();
    if own.is_null() {
        default
    } else if own.is_list() && default.is_list() {
        own.with_items(own.items().iter().chain(default.items()).cloned())
    } else if is_plain_map(own) && is_plain_map(&default) {
        let both = default.entries().iter().chain(own.entries());
        let by_key: BTreeMap<_, _> = both.map(|it| (it.key(), it)).collect();
        own.with_entries(by_key.into_values().cloned())
    } else {
        own.clone()
    }
}
