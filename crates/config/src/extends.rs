//! `extends` and `bases`, worked out on the file's tree so that every value keeps its line.

use eksynth_core::{Diagnostic, nearest};
use eksynth_document::limits::{MAX_ERRORS, Size};
use eksynth_document::{Document, Entry, Node, quote};
use rustc_hash::FxHashMap;

use crate::codes::{INVALID_EXTENDS, NOT_INHERITED};
use crate::keys::{BASES, CLUSTERS};
use crate::limits;
use crate::misspelling::suggest;
use crate::schema::Place;
use crate::vars::{Expansion, Owner, Variables};

const OWN_ONLY: [&str; 3] = ["name", "stackName", "id"];

/// The root with each base and cluster merged with what it extends. One for which that fails is
/// left out.
pub(crate) fn resolve(
    document: &Document,
    variables: &mut Variables<'_>,
    found: &mut Vec<Diagnostic>,
) -> Node {
    let root = document.root();
    let section =
        |key| root.get(key).filter(|map| !map.is_function()).map_or(&[][..], Node::entries);
    let bases = section(BASES);
    let clusters = section(CLUSTERS);
    if limits::refusal(document).is_some() || (bases.is_empty() && clusters.is_empty()) {
        return root.clone();
    }
    let mut family = Family {
        document,
        members: bases.iter().chain(clusters).collect(),
        bases: index(bases),
        clusters: index(clusters),
        found,
    };
    bases.iter().for_each(|base| family.check_base(base));
    let mut merged = family.merge_all(variables).into_iter();
    let mut rebuilt = |members: &[Entry]| -> Vec<Entry> {
        members.iter().filter_map(|member| Some(member.with_value(merged.next()??))).collect()
    };
    let bases = rebuilt(bases);
    let clusters = rebuilt(clusters);
    root.with_entries(root.entries().iter().map(|entry| match entry.key() {
        _ if !is_settings(entry.value()) => entry.clone(),
        BASES => entry.with_value(entry.value().with_entries(bases.iter().cloned())),
        CLUSTERS => entry.with_value(entry.value().with_entries(clusters.iter().cloned())),
        _ => entry.clone(),
    }))
}

fn index(entries: &[Entry]) -> FxHashMap<&str, usize> {
    entries.iter().enumerate().map(|(position, entry)| (entry.key(), position)).collect()
}

fn is_settings(node: &Node) -> bool {
    node.is_map() && !node.is_function()
}

struct Family<'a> {
    document: &'a Document,
    /// The bases, then the clusters.
    members: Vec<&'a Entry>,
    bases: FxHashMap<&'a str, usize>,
    clusters: FxHashMap<&'a str, usize>,
    found: &'a mut Vec<Diagnostic>,
}

#[derive(Clone)]
enum State {
    Untouched,
    Waiting,
    Merged(Node),
    Failed,
}

enum Parent {
    None,
    Member(usize),
    Unknown,
}

impl Family<'_> {
    fn report(&mut self, node: &Node, diagnostic: impl FnOnce(&Self) -> Diagnostic) {
        if self.found.len() < MAX_ERRORS || !self.found.iter().any(Diagnostic::is_error) {
            let diagnostic = diagnostic(self).at(self.document.location(node));
            self.found.push(diagnostic);
        }
    }

    fn warn(&mut self, node: &Node, diagnostic: impl FnOnce() -> Diagnostic) {
        if self.found.len() < MAX_ERRORS {
            self.report(node, |_| diagnostic());
        }
    }

    fn check_base(&mut self, base: &Entry) {
        for entry in base.value().entries().iter().filter(|entry| OWN_ONLY.contains(&entry.key())) {
            self.warn(entry.key_node(), || {
                Diagnostic::new(
                    &NOT_INHERITED,
                    format!("`{}` is not inherited from a base", entry.key()),
                )
                .help("set it on each cluster")
            });
        }
    }

    /// Follows each chain with a list rather than by recursion, since a chain may be long.
    fn merge_all(&mut self, variables: &mut Variables<'_>) -> Vec<Option<Node>> {
        let mut states = vec![State::Untouched; self.members.len()];
        let mut parents = vec![None; states.len()];
        let mut size = Size::default();
        for start in 0..states.len() {
            let mut chain = Vec::new();
            let mut next = Parent::Member(start);
            let mut inherited = loop {
                let member = match next {
                    Parent::None => break State::Untouched,
                    Parent::Unknown => break State::Failed,
                    Parent::Member(member) => member,
                };
                match &states[member] {
                    State::Untouched => {}
                    State::Waiting => {
                        self.report_cycle(&chain, member);
                        break State::Failed;
                    }
                    done => break done.clone(),
                }
                states[member] = State::Waiting;
                chain.push(member);
                next = self.parent(member);
                if let Parent::Member(parent) = next {
                    parents[member] = Some(parent);
                }
            };
            for member in chain.into_iter().rev() {
                let entry = self.members[member];
                inherited = match &inherited {
                    State::Untouched | State::Merged(_) if variables.is_in_use() => {
                        let merged = self.merge_expanded(member, &parents, variables);
                        merged.map_or(State::Failed, State::Merged)
                    }
                    State::Untouched => State::Merged(without_false_entries(entry.value())),
                    State::Merged(base) => {
                        State::Merged(self.merge(base, entry.value(), &mut Vec::new()))
                    }
                    _ => State::Failed,
                };
                if let State::Merged(merged) = &inherited
                    && let Err(refusal) = size.grow(merged.size())
                {
                    self.report(entry.key_node(), |_| *refusal);
                    return Vec::new();
                }
                states[member] = inherited.clone();
            }
        }
        let merged = |state| if let State::Merged(node) = state { Some(node) } else { None };
        states.into_iter().map(merged).collect()
    }

    /// Merges a whole chain anew, since its bases take the variables of the member at its end.
    fn merge_expanded(
        &mut self,
        member: usize,
        parents: &[Option<usize>],
        variables: &mut Variables<'_>,
    ) -> Option<Node> {
        let chain = std::iter::successors(Some(member), |member| parents[*member]);
        let mut layers: Vec<&Node> = chain.map(|member| self.members[member].value()).collect();
        layers.reverse();
        let key = self.members[member].key();
        let is_base = member < self.bases.len();
        let owner = if is_base { Owner::Base(key) } else { Owner::Stack(key) };
        let mut expansion = Expansion::new(variables, owner, &layers);
        let found_before = self.found.len();
        let mut merged = without_false_entries(&expansion.layer(layers[0])?);
        for layer in &layers[1..] {
            merged = self.merge(&merged, &expansion.layer(layer)?, &mut Vec::new());
        }
        if is_base {
            // What a base removes may come from a variable that only its clusters set.
            self.found.truncate(found_before);
            return Some(merged);
        }
        Some(expansion.with_defaults(merged))
    }

    fn parent(&mut self, member: usize) -> Parent {
        let Some(extends) = self.members[member].value().get("extends").filter(|it| !it.is_null())
        else {
            return Parent::None;
        };
        let refuse =
            |message: String, help: &str| Diagnostic::new(&INVALID_EXTENDS, message).help(help);
        let Some(name) = extends.as_str() else {
            self.report(extends, |_| {
                refuse(
                    "`extends` takes one name".into(),
                    "to combine two bases, let one extend the other",
                )
            });
            return Parent::Unknown;
        };
        let base = self.bases.get(name).copied();
        let cluster = self.clusters.get(name).map(|position| self.bases.len() + position);
        match (base, cluster) {
            (Some(base), Some(cluster)) if cluster == member => return Parent::Member(base),
            (Some(only), None) | (None, Some(only)) => return Parent::Member(only),
            (Some(_), Some(_)) => {
                self.report(extends, |_| {
                    refuse(
                        format!("{} is both a base and a cluster", quote(name)),
                        "rename the base",
                    )
                });
            }
            (None, None) => self.report(extends, |family| {
                let others = family.members.iter().map(|other| other.key());
                let near =
                    nearest(name, others.filter(|other| *other != family.members[member].key()));
                let message = format!("there is no base or cluster called {}", quote(name));
                suggest(refuse(message, "declare it under `bases`"), name, near)
            }),
        }
        Parent::Unknown
    }

    fn report_cycle(&mut self, chain: &[usize], again: usize) {
        const MAX_SHOWN: usize = 8;
        let circle = chain.iter().skip_while(|member| **member != again).chain([&again]);
        let mut names: Vec<_> =
            circle.take(MAX_SHOWN + 1).map(|member| quote(self.members[*member].key())).collect();
        if let Some(beyond) = names.get_mut(MAX_SHOWN) {
            *beyond = "...".into();
        }
        let entry = self.members[again];
        self.report(entry.value().get("extends").unwrap_or(entry.key_node()), |_| {
            Diagnostic::new(
                &INVALID_EXTENDS,
                format!("`extends` leads in a circle: {}", names.join(" -> ")),
            )
            .help("move what they share to a base that extends none of them")
        });
    }

    /// Lays one map over another. `path` holds the keys from the cluster down to them.
    fn merge<'n>(&mut self, base: &Node, own: &'n Node, path: &mut Vec<&'n str>) -> Node {
        let is_inherited = |entry: &&Entry| !path.is_empty() || !OWN_ONLY.contains(&entry.key());
        let inherited: Vec<&Entry> = base.entries().iter().filter(is_inherited).collect();
        let mut untouched: FxHashMap<&str, &Node> =
            inherited.iter().map(|entry| (entry.key(), entry.value())).collect();
        let mut entries = Vec::with_capacity(own.entries().len() + inherited.len());
        for entry in own.entries() {
            let value = entry.value();
            let below = untouched.remove(entry.key());
            let is_false = is_false(entry);
            path.push(entry.key());
            let merged = match (below.filter(|below| is_settings(below)), &path[..]) {
                (Some(_), _) if is_false && !false_removes(path) => Some(value.clone()),
                // An override writes `false` into the template, and removes a property with `null`.
                (_, ["overrides", _, _]) if !is_settings(value) => Some(value.clone()),
                (Some(_), _) if is_false => None,
                (Some(below), _) if value.is_null() => Some(below.clone()),
                (Some(below), _) if is_settings(value) => Some(self.merge(below, value, path)),
                (None, [map, _]) if is_false && holds_removable_entries(map) => {
                    if below.is_none() {
                        self.warn(entry.key_node(), || nothing_to_remove(entry.key(), base));
                    }
                    None
                }
                (None, [map]) if has_false_entry(value) && holds_removable_entries(map) => {
                    Some(self.merge(&value.with_entries([]), value, path))
                }
                (None, _) if value.is_null() && below.is_some() => None,
                _ => Some(value.clone()),
            };
            path.pop();
            entries.extend(merged.map(|merged| entry.with_value(merged)));
        }
        entries.extend(
            inherited.into_iter().filter(|entry| untouched.contains_key(entry.key())).cloned(),
        );
        own.with_entries(entries)
    }
}

fn nothing_to_remove(name: &str, inherited: &Node) -> Diagnostic {
    let near = nearest(name, inherited.entries().iter().map(Entry::key));
    let message = format!("there is no inherited {} to remove", quote(name));
    suggest(Diagnostic::new(&NOT_INHERITED, message).help("delete the line"), name, near)
}

fn is_false(entry: &Entry) -> bool {
    entry.value().as_bool() == Some(false)
}

fn has_false_entry(map: &Node) -> bool {
    is_settings(map) && map.entries().iter().any(is_false)
}

fn holds_removable_entries(key: &str) -> bool {
    Place::in_cluster(&[key]).holds_removable_entries()
}

/// Whether `false` takes out an inherited map at `path`, for want of a meaning of its own there.
fn false_removes(path: &[&str]) -> bool {
    // `vpcCni: false` would read as leaving the CNI out, so it stays an error.
    path != ["vpcCni"] && !Place::in_cluster(path).takes_boolean()
}

/// Without `extends`, `false` still takes out an entry, such as one that `<<` brought in.
fn without_false_entries(cluster: &Node) -> Node {
    let has_removals =
        |map: &Entry| has_false_entry(map.value()) && holds_removable_entries(map.key());
    if !cluster.entries().iter().any(has_removals) {
        return cluster.clone();
    }
    cluster.with_entries(cluster.entries().iter().map(|map| {
        if !has_removals(map) {
            return map.clone();
        }
        let kept = map.value().entries().iter().filter(|entry| !is_false(entry)).cloned();
        map.with_value(map.value().with_entries(kept))
    }))
}
