//! `vars`, `!Var` and `${var.NAME}`, worked out on the file's tree before anything reads it.
//!
//! A variable acts as if its value were typed where it is used. [`Variables`] holds what the whole
//! file shares, and opens an [`Expansion`] for each stack. That records its [`Uses`], which later
//! lead from an error to the definition.

mod expansion;
mod uses;

use std::collections::BTreeMap;

use eksynth_core::{Diagnostic, nearest, sub_variables};
use eksynth_document::limits::{MAX_ERRORS, Size};
use eksynth_document::{Document, Entry, Node, quote};
use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) use self::expansion::{Expansion, Owner};
pub(crate) use self::uses::Uses;
use crate::codes::{INVALID_VARIABLE, UNKNOWN_VARIABLE, UNUSED_VARIABLE};
use crate::keys::{BASES, STACK_SECTIONS, STACKS, Settings, VARS, VPCS};
use crate::misspelling::suggest;

/// The long form of `!Var`.
const VAR: &str = "Fn::Var";
const SUB: &str = "Fn::Sub";
/// What a variable's name follows in `!Sub`.
const PREFIX: &str = "var.";

/// The variables of a file and of the command line.
pub(crate) struct Variables<'a> {
    document: &'a Document,
    given: &'a BTreeMap<String, String>,
    top_level: FxHashMap<&'a str, &'a Entry>,
    /// The top level's settings that use a variable, and so may differ between stacks.
    varying_defaults: Vec<&'a Entry>,
    is_in_use: bool,
    /// How much has been expanded so far. `None` once that is past the limit.
    size: Option<Size>,
    uses: Uses,
    found: Vec<Diagnostic>,
}

impl<'a> Variables<'a> {
    /// `given` are the values of `--var`, by name.
    pub fn new(document: &'a Document, given: &'a BTreeMap<String, String>) -> Self {
        let root = document.root();
        let is_varying = |entry: &&Entry| {
            let is_setting = entry.key() != VARS && Settings::KEYS.contains(&entry.key());
            is_setting && !names(entry.value()).is_empty()
        };
        let mut variables = Self {
            document,
            given,
            top_level: definitions(root).iter().map(|entry| (entry.key(), entry)).collect(),
            varying_defaults: root.entries().iter().filter(is_varying).collect(),
            is_in_use: false,
            size: Some(Size::default()),
            uses: Uses::default(),
            found: Vec::new(),
        };
        variables.check_definitions();
        variables
    }

    /// Whether the file defines or uses any. If not, there is nothing to expand.
    pub fn is_in_use(&self) -> bool {
        self.is_in_use
    }

    /// Expands the rest of a root whose bases and clusters are done, and hands over what was found.
    pub fn finish(mut self, root: Node, found: &mut Vec<Diagnostic>) -> (Node, Uses) {
        let is_expanded = self.is_in_use && root.is_map();
        let root = if is_expanded { self.expand_top_level(&root) } else { root };
        found.append(&mut self.found);
        (root, self.uses)
    }

    fn expand_top_level(&mut self, root: &Node) -> Node {
        let mut entries = Vec::new();
        for entry in root.entries() {
            let is_varying = self.varying_defaults.iter().any(|it| it.key() == entry.key());
            if [VPCS, STACKS].contains(&entry.key()) && !entry.value().is_function() {
                entries.push(entry.with_value(self.expand_section(entry.value())));
            } else if entry.key() != VARS && !is_varying {
                entries.push(entry.clone());
            }
        }
        root.with_entries(entries)
    }

    fn expand_section(&mut self, section: &Node) -> Node {
        section.map_children(|stack, key| {
            let key = key.and_then(Node::as_str).unwrap_or_default();
            let mut expansion = Expansion::new(self, Owner::Stack(key), &[stack]);
            let own = expansion.layer(stack)?;
            Some(expansion.with_defaults(own))
        })
    }

    fn check_definitions(&mut self) {
        let root = self.document.root();
        let used = names(root);
        self.is_in_use = !used.is_empty();
        for owner in owners(root) {
            let Some(vars) = owner.entry(VARS) else { continue };
            self.is_in_use = true;
            if definitions(owner).is_empty() && !is_empty_map(vars.value()) {
                let error = Diagnostic::new(&INVALID_VARIABLE, "`vars` must hold a map");
                self.report(vars.key_node(), || error.help("write `name: value` entries"));
            }
            for definition in definitions(owner) {
                self.check_name(definition, &used);
            }
        }
        if self.given.is_empty() {
            return;
        }
        let known = known_names(root);
        for name in self.given.keys().filter(|name| !known.contains(name.as_str())) {
            let file = self.document.source().name();
            let message = format!("`--var` sets {}, which {file} does not have", quote(name));
            let error = Diagnostic::new(&UNKNOWN_VARIABLE, message)
                .help("remove the flag, or use it with `!Var`");
            self.found.push(suggest(error, name, nearest(name, known.iter().copied())));
        }
    }

    fn check_name(&mut self, definition: &Entry, used: &FxHashSet<&str>) {
        let name = definition.key();
        let is_allowed = |c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '-');
        if name.is_empty() || !name.chars().all(is_allowed) {
            self.report(definition.key_node(), || {
                Diagnostic::new(
                    &INVALID_VARIABLE,
                    format!("{} cannot name a variable", quote(name)),
                )
                .help("use letters, digits, `_` and `-`, and put a space after the colon")
            });
        } else if !used.contains(name) && self.found.len() < MAX_ERRORS {
            self.report(definition.key_node(), || {
                let help = format!(
                    "remove it, or use it: `!Var {name}`, or `${{{PREFIX}{name}}}` in `!Sub`"
                );
                let message = format!("nothing uses the variable {}", quote(name));
                let near = nearest(name, used.iter().copied());
                suggest(Diagnostic::new(&UNUSED_VARIABLE, message).help(help), name, near)
            });
        }
    }

    fn report(&mut self, node: &Node, diagnostic: impl FnOnce() -> Diagnostic) {
        if self.found.len() >= MAX_ERRORS && self.found.iter().any(Diagnostic::is_error) {
            return;
        }
        let diagnostic = diagnostic().at(self.document.location(node));
        // A line of a base comes by once for each cluster.
        let is_repeat = |earlier: &Diagnostic| {
            earlier.location == diagnostic.location && earlier.message == diagnostic.message
        };
        if !self.found.iter().any(is_repeat) {
            self.found.push(diagnostic);
        }
    }
}

/// The names of the variables that a file defines or uses, which are those that `--var` can set.
pub(crate) fn known_names(root: &Node) -> FxHashSet<&str> {
    let mut known = names(root);
    known.extend(owners(root).flat_map(definitions).map(Entry::key));
    known
}

/// The maps that may have `vars`.
fn owners(root: &Node) -> impl Iterator<Item = &Node> {
    let sections = STACK_SECTIONS.into_iter().chain([BASES]).filter_map(|key| root.get(key));
    sections.flat_map(Node::entries).map(Entry::value).chain([root])
}

/// The entries under the `vars` of the top level, a base or a stack.
fn definitions(owner: &Node) -> &[Entry] {
    owner.get(VARS).filter(|vars| !vars.is_function()).map_or(&[], Node::entries)
}

fn is_empty_map(node: &Node) -> bool {
    node.is_null() || (node.is_map() && node.entries().is_empty())
}

/// The argument, if `node` is a call of this function.
pub(crate) fn argument<'n>(node: &'n Node, function: &str) -> Option<&'n Node> {
    match node.entries() {
        [only] if only.key() == function => Some(only.value()),
        _ => None,
    }
}

/// The text of a `!Sub`, from either form of its argument.
fn sub_text(argument: &Node) -> Option<&str> {
    argument.items().first().unwrap_or(argument).as_str()
}

/// The names of the variables that are used at or below `node`.
fn names(node: &Node) -> FxHashSet<&str> {
    let mut names = FxHashSet::default();
    node.walk(&mut |node, _, _| {
        names.extend(argument(node, VAR).map(|name| name.as_str().unwrap_or_default()));
        let text = argument(node, SUB).and_then(sub_text).unwrap_or_default();
        names.extend(sub_variables(text).filter_map(|name| name.strip_prefix(PREFIX)));
    });
    names
}
