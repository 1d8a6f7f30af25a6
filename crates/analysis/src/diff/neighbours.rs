//! What stacks mean to each other.

use std::collections::BTreeMap;

use eksynth_core::{Json, StackArtifact};
use rustc_hash::{FxHashMap, FxHashSet};

use super::compare::Comparison;
use super::resolve::Side;
use super::uses::{Use, uses};
use super::{Deployed, SUBNET, one_line};

/// What the stacks compared so far pass on to later ones.
#[derive(Default)]
pub(super) struct Neighbours {
    changed_exports: FxHashSet<String>,
    changed_outputs: FxHashSet<(String, String)>,
    /// The definition of each exported subnet, by export name.
    pub old_subnets: FxHashMap<String, Json>,
    pub new_subnets: FxHashMap<String, Json>,
}

impl Neighbours {
    pub fn moves(&self, used: Use<'_>) -> bool {
        match used {
            Use::Import(name) => self.changed_exports.contains(name),
            Use::StackOutput(stack, output) => {
                self.changed_outputs.contains(&(stack.into(), output.into()))
            }
            _ => false,
        }
    }

    /// What one stack passes on.
    pub fn of(comparison: &Comparison<'_>, stack_name: &str) -> Self {
        let (old, new) = (comparison.old, comparison.new);
        let before = &old.resolved.json()["Outputs"];
        let outputs = new.resolved.section("Outputs").iter();
        let changed =
            outputs.filter(|(id, it)| !comparison.is_steady(&before[*id]["Value"], &it["Value"]));
        let (old_exports, new_exports) = (exports(old, stack_name), exports(new, stack_name));
        let changed_exports = new_exports.iter().filter(|(name, (_, value))| {
            old_exports.get(*name).is_some_and(|(_, old)| !comparison.is_steady(old, value))
        });
        Self {
            changed_exports: changed_exports.map(|(name, _)| (*name).to_owned()).collect(),
            changed_outputs: changed
                .map(|(id, _)| (stack_name.to_owned(), id.to_owned()))
                .collect(),
            old_subnets: exported_subnets(old, stack_name),
            new_subnets: exported_subnets(new, stack_name),
        }
    }

    pub fn extend(&mut self, other: Self) {
        self.changed_exports.extend(other.changed_exports);
        self.changed_outputs.extend(other.changed_outputs);
        self.old_subnets.extend(other.old_subnets);
        self.new_subnets.extend(other.new_subnets);
    }
}

/// Each export's output ID and value, by export name.
fn exports<'a>(side: &'a Side<'_>, stack_name: &str) -> FxHashMap<String, (&'a str, &'a Json)> {
    let name = |output: &Json| {
        Some(one_line(output["Export"].get("Name")?).replace("${AWS::StackName}", stack_name))
    };
    let outputs = side.resolved.section("Outputs").iter();
    outputs.filter_map(|(id, output)| Some((name(output)?, (id, &output["Value"])))).collect()
}

fn exported_subnets(side: &Side<'_>, stack_name: &str) -> FxHashMap<String, Json> {
    let subnets = exports(side, stack_name).into_iter().filter_map(|(name, (_, value))| {
        let resource = side.resource(value["Ref"].as_str()?);
        (resource["Type"] == SUBNET).then(|| (name, resource.clone()))
    });
    subnets.collect()
}

/// Whether two stacks may be in one account and region.
pub(super) fn are_near(a: &StackArtifact, b: &StackArtifact) -> bool {
    let agree = |a: &Option<String>, b: &Option<String>| a.is_none() || b.is_none() || a == b;
    agree(&a.settings.region, &b.settings.region) && agree(&a.settings.account, &b.settings.account)
}

/// An assembly's stacks as they would stand once deployed.
pub(super) fn as_deployed(stacks: &[StackArtifact]) -> Vec<Deployed> {
    let defaults = BTreeMap::new();
    let sides: Vec<_> =
        stacks.iter().map(|it| (it, Side::new(&it.template, &defaults, it))).collect();
    let mut importers: FxHashMap<&str, Vec<&StackArtifact>> = FxHashMap::default();
    for (stack, side) in &sides {
        let imports =
            uses(side.resolved.json()).into_iter().filter(|it| matches!(it, Use::Import(_)));
        for name in imports.map(Use::name).collect::<FxHashSet<_>>() {
            importers.entry(name).or_default().push(stack);
        }
    }
    let deployed = |(stack, side): &(&StackArtifact, Side<'_>)| {
        let mut deployed = Deployed::new(stack.template.clone());
        deployed.tags = stack.tags.clone();
        for (name, (output, _)) in exports(side, &stack.stack_name) {
            let near =
                importers.get(name.as_str()).into_iter().flatten().filter(|it| are_near(stack, it));
            deployed.importers.insert(output.to_owned(), near.map(|it| it.name.clone()).collect());
        }
        deployed
    };
    sides.iter().map(deployed).collect()
}

/// For each new stack the old one that it updates, and the old ones that are left over.
///
/// CloudFormation knows a stack by its name, account and region, so its key may change.
pub(super) fn pair(
    old: &[StackArtifact],
    new: &[StackArtifact],
) -> (Vec<Option<usize>>, Vec<usize>) {
    let mut unpaired: FxHashMap<&str, Vec<usize>> = FxHashMap::default();
    for (index, stack) in old.iter().enumerate() {
        unpaired.entry(&stack.stack_name).or_default().push(index);
    }
    let mut partners = vec![None; new.len()];
    for needs_same_key in [true, false] {
        for (stack, partner) in new.iter().zip(&mut partners).filter(|(_, it)| it.is_none()) {
            let Some(candidates) = unpaired.get_mut(stack.stack_name.as_str()) else { continue };
            let fits = |old: &StackArtifact| {
                are_near(old, stack) && (!needs_same_key || old.name == stack.name)
            };
            let position = candidates.iter().position(|index| fits(&old[*index]));
            *partner = position.map(|position| candidates.remove(position));
        }
    }
    let mut dropped: Vec<_> = unpaired.into_values().flatten().collect();
    dropped.sort_unstable_by(|a, b| b.cmp(a));
    (partners, dropped)
}
