//! The changes between two templates, with their consequences followed through references.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use eksynth_core::{Json, pointer};
use rustc_hash::{FxHashMap, FxHashSet};

use super::neighbours::Neighbours;
use super::resolve::{SECTIONS, Side};
use super::uses::{Use, uses};
use super::{Action, Change, PropertyChange, effect};

pub(super) type Tags = BTreeMap<String, String>;

/// What a change set says will happen, whatever the templates show.
pub(super) type Announced<'a> = FxHashMap<&'a str, Action>;

pub(super) struct Comparison<'a> {
    pub stack: &'a str,
    pub old: &'a Side<'a>,
    pub new: &'a Side<'a>,
    pub neighbours: &'a Neighbours,
    /// The resources that change, by logical ID.
    pub resources: BTreeMap<&'a str, Change>,
    changed_conditions: FxHashSet<&'a str>,
}

impl<'a> Comparison<'a> {
    pub fn new(
        stack: &'a str,
        old: &'a Side<'a>,
        new: &'a Side<'a>,
        neighbours: &'a Neighbours,
    ) -> Self {
        Self::with_announced(stack, old, new, neighbours, &Announced::default())
    }

    pub fn with_announced(
        stack: &'a str,
        old: &'a Side<'a>,
        new: &'a Side<'a>,
        neighbours: &'a Neighbours,
        announced: &Announced<'_>,
    ) -> Self {
        let mut this = Self {
            stack,
            old,
            new,
            neighbours,
            resources: BTreeMap::new(),
            changed_conditions: FxHashSet::default(),
        };
        this.compare_conditions();
        this.compare_resources(announced);
        this
    }

    pub fn action(&self, id: &str) -> Option<Action> {
        self.resources.get(id).map(|change| change.action)
    }

    /// The changes that edit a resource of this type in place.
    pub fn edits_of(&self, type_name: &'a str) -> impl Iterator<Item = &Change> {
        let changes = self.resources.values();
        changes
            .filter(move |change| change.action == Action::Modify && change.type_name == type_name)
    }

    /// Whether the same physical resource is there before and after.
    pub fn stays(&self, id: &str) -> bool {
        !self.old.resource(id).is_null() && matches!(self.action(id), None | Some(Action::Modify))
    }

    pub fn path(&self, id: &str) -> String {
        let recorded = self.new.resolved.path_of(id).or(self.old.resolved.path_of(id));
        recorded.map_or_else(|| format!("{}/{id}", self.stack), str::to_owned)
    }

    /// Whether the same words stand for another value after the update.
    pub fn moves(&self, used: Use<'_>) -> bool {
        let differs = |section: &str, name: &str| {
            !same(
                &self.old.resolved.json()[section][name],
                &self.new.resolved.json()[section][name],
            )
        };
        match used {
            Use::Reference(id, attribute) => match self.resources.get(id) {
                Some(change) => effect::moves(change, attribute),
                None => self.old.parameter_value(id) != self.new.parameter_value(id),
            },
            Use::Condition(name) => self.changed_conditions.contains(name),
            Use::Mapping(name) => differs("Mappings", name),
            Use::Import(_) | Use::StackOutput(..) => self.neighbours.moves(used),
        }
    }

    /// Whether a value reads the same on both sides and also means the same.
    pub fn is_steady(&self, old: &Json, new: &Json) -> bool {
        same(old, new) && !self.resolves_differently(new)
    }

    /// Whether a value uses something that the update changes.
    pub fn resolves_differently(&self, value: &Json) -> bool {
        uses(value).into_iter().any(|used| self.moves(used))
    }

    /// Whether a group stays while its nodes are exchanged.
    pub fn rolls(&self, id: &str) -> bool {
        self.resources.get(id).is_some_and(|change| change.rolls_nodes)
    }

    /// Every change: resources by path, then the other sections, then the stack's own settings.
    pub fn changes(&self, old_tags: &Tags, new_tags: &Tags) -> Vec<Change> {
        let mut changes: Vec<_> = self.resources.values().cloned().collect();
        changes.sort_by(|a, b| a.path.cmp(&b.path));
        let old = self.old.resolved.json();
        let new = self.new.resolved.json();
        for (section, type_name) in SECTIONS {
            for id in keys(&old[section], &new[section]) {
                let path = || format!("{}/{id}", self.stack);
                let before = self.old.entry(type_name, id);
                let after = self.new.entry(type_name, id);
                changes.extend(self.entry(id, path, type_name, &before, &after));
            }
        }
        let is_setting = |key: &&str| *key != "Resources" && SECTIONS.iter().all(|it| it.0 != *key);
        let settings = |template: &Json, tags: &Tags| {
            let entries = template.entries().filter(|(key, _)| is_setting(key));
            let tags = Json::Object(tags.iter().collect());
            Json::Object(
                entries.map(|(key, it)| (key, it.clone())).chain([("Tags", tags)]).collect(),
            )
        };
        if !old.is_null() && !new.is_null() {
            let old = settings(old, old_tags);
            let new = settings(new, new_tags);
            changes.extend(self.entry(
                self.stack,
                || self.stack.to_owned(),
                Change::STACK,
                &old,
                &new,
            ));
        }
        changes
    }

    fn compare_conditions(&mut self) {
        let old = &self.old.resolved.json()["Conditions"];
        let new = &self.new.resolved.json()["Conditions"];
        self.visit_until_settled(new, keys(old, new), |this, name| {
            !this.is_steady(&old[name], &new[name]) && this.changed_conditions.insert(name)
        });
    }

    fn compare_resources(&mut self, announced: &Announced<'_>) {
        let old = &self.old.resolved.json()["Resources"];
        let new = &self.new.resolved.json()["Resources"];
        self.visit_until_settled(new, keys(old, new), |this, id| {
            let Some(change) = this.resource(id, announced.get(id).copied()) else { return false };
            let is_news = this.resources.get(id) != Some(&change);
            this.resources.insert(id, change);
            is_news
        });
    }

    /// Visits each entry of a section, and again each user of one for which `visit` has news.
    /// Changes only ever grow, so this ends even where references run in a circle.
    fn visit_until_settled(
        &mut self,
        section: &'a Json,
        ids: BTreeSet<&'a str>,
        mut visit: impl FnMut(&mut Self, &'a str) -> bool,
    ) {
        let mut users: Option<FxHashMap<&str, Vec<&str>>> = None;
        let mut queued: FxHashSet<_> = ids.iter().copied().collect();
        let mut queue: VecDeque<_> = ids.into_iter().collect();
        while let Some(id) = queue.pop_front() {
            queued.remove(id);
            if visit(self, id) {
                let users = users.get_or_insert_with(|| users_within(section)).get(id);
                queue.extend(users.into_iter().flatten().filter(|user| queued.insert(user)));
            }
        }
    }

    fn resource(&self, id: &str, announced: Option<Action>) -> Option<Change> {
        let old = self.old.resource(id);
        let mut new = self.new.resource(id);
        let is_unlisted = announced == Some(Action::Replace) && new.is_null();
        if announced == Some(Action::Remove) || is_unlisted {
            new = &Json::Null;
        }
        let type_name = new["Type"].as_str().or(old["Type"].as_str()).unwrap_or_default();
        let mut change = self.entry(id, || self.path(id), type_name, old, new);
        if announced == Some(Action::Replace) && !old.is_null() && !new.is_null() {
            let replacement = || Change::new(id, self.path(id), type_name, Action::Replace);
            change.get_or_insert_with(replacement).action = Action::Replace;
        }
        let mut change = change?;
        effect::judge(self, &mut change, old, new);
        Some(change)
    }

    fn entry(
        &self,
        id: &str,
        path: impl FnOnce() -> String,
        type_name: &str,
        old: &Json,
        new: &Json,
    ) -> Option<Change> {
        let mut properties = Vec::new();
        let action = match (old.is_null(), new.is_null()) {
            (true, true) => return None,
            (true, false) => Action::Add,
            (false, true) => Action::Remove,
            (false, false) if self.is_steady(old, new) => return None,
            (false, false) => {
                self.descend("", old, new, &mut properties);
                Action::Modify
            }
        };
        Some(Change { properties, ..Change::new(id, path(), type_name, action) })
    }

    /// Lists the smallest values that differ. A function call counts as one value.
    fn descend(&self, at: &str, old: &Json, new: &Json, found: &mut Vec<PropertyChange>) {
        let opens = |json: &Json| json.as_object().is_some() && json.intrinsic().is_none();
        let fills = |a: &Json, b: &Json| a.is_null() && opens(b) && b.entries().next().is_some();
        // Missing properties are opened too, so that user data is always a value of its own.
        if (opens(old) && opens(new)) || fills(old, new) || fills(new, old) {
            for key in keys(old, new) {
                self.descend(&pointer::child(at, key), &old[key], &new[key], found);
            }
        } else if let Some((old, new)) = in_step(old, new) {
            for (index, (old, new)) in old.iter().zip(new).enumerate() {
                self.descend(&format!("{at}/{index}"), old, new, found);
            }
        } else if !self.is_steady(old, new) {
            let cause = uses(new).into_iter().find(|it| same(old, new) && self.moves(*it));
            found.push(PropertyChange {
                pointer: at.to_owned(),
                before: old.clone(),
                after: new.clone(),
                cause: cause.map(|used| match used {
                    Use::Reference(id, _) => self.path(id),
                    other => other.name().to_owned(),
                }),
                replaces: false,
            });
        }
    }
}

/// Two lists that are best compared item by item. Tags go by their keys, not their places.
fn in_step<'j>(old: &'j Json, new: &'j Json) -> Option<(&'j [Json], &'j [Json])> {
    let old = old.as_array()?;
    let new = new.as_array()?;
    let are_tags =
        old.iter().chain(new).all(|item| !item["Key"].is_null() && item["Effect"].is_null());
    (old.len() == new.len() && !are_tags).then_some((old, new))
}

fn users_within(section: &Json) -> FxHashMap<&str, Vec<&str>> {
    let mut users: FxHashMap<_, Vec<_>> = FxHashMap::default();
    for (id, entry) in section.entries() {
        uses(entry).into_iter().for_each(|used| users.entry(used.name()).or_default().push(id));
    }
    users
}

pub(super) fn keys<'j>(old: &'j Json, new: &'j Json) -> BTreeSet<&'j str> {
    old.entries().chain(new.entries()).map(|(key, _)| key).collect()
}

/// Equality as CloudFormation sees it, which passes numbers and booleans as text.
pub(super) fn same(old: &Json, new: &Json) -> bool {
    match (old, new) {
        (Json::Array(old), Json::Array(new)) => {
            old.len() == new.len() && old.iter().zip(new).all(|(old, new)| same(old, new))
        }
        (Json::Object(old), Json::Object(new)) => {
            let mut entries = old.iter().zip(new.iter());
            old.len() == new.len() && entries.all(|(old, new)| old.0 == new.0 && same(old.1, new.1))
        }
        (Json::Null, Json::Null) => true,
        _ => old.as_text().is_some() && old.as_text() == new.as_text(),
    }
}
