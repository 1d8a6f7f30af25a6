//! One stack's update, from its inputs to its [`StackDiff`].

use std::borrow::Cow;
use std::collections::BTreeMap;

use eksynth_core::{Diagnostic, StackArtifact, Template};
use rustc_hash::FxHashSet;

use super::compare::{Announced, Comparison};
use super::findings::Review;
use super::neighbours::Neighbours;
use super::resolve::Side;
use super::{Action, Deployed, Options, StackDiff, mangled, security, stages};

pub(super) struct Update<'a> {
    /// A stack that does not exist has a template of `null`.
    deployed: Cow<'a, Deployed>,
    target: &'a StackArtifact,
}

impl<'a> Update<'a> {
    pub fn new(deployed: Option<&'a Deployed>, target: &'a StackArtifact) -> Self {
        let mut deployed = deployed.map_or_else(Cow::default, Cow::Borrowed);
        let restored =
            deployed.ascii_only.then(|| mangled::restore(&deployed.template, &target.template));
        if let Some(template) = restored.flatten() {
            deployed.to_mut().template = template;
        }
        Self { deployed, target }
    }

    fn sides(&self) -> (Side<'_>, Side<'_>) {
        let Deployed { template, parameters, .. } = &*self.deployed;
        let target = &self.target.template;
        let kept = without_defaults(parameters, target);
        (Side::new(template, parameters, self.target), Side::new(target, &kept, self.target))
    }

    /// Also adds to `neighbours` what this stack passes on.
    pub fn diff(&self, options: &Options, neighbours: &mut Neighbours) -> StackDiff {
        let (deployed, target) = (&*self.deployed, self.target);
        let (old, new) = self.sides();
        let comparison = Comparison::new(&target.name, &old, &new, neighbours);
        let changes = comparison.changes(&deployed.tags, &target.tags);
        let action = match (deployed.template.json().is_null(), target.template.json().is_null()) {
            _ if changes.is_empty() => None,
            (true, _) => Some(Action::Add),
            (_, true) => Some(Action::Remove),
            _ => Some(Action::Modify),
        };
        let mut review = Review::run(&comparison, deployed, options);
        let stages = match action {
            Some(action) => {
                stages::plan(&comparison, deployed, target, action, &mut review.findings)
            }
            None => Vec::new(),
        };
        let (findings, losses) = review.finish(target, options);
        let security = security::changes(&comparison);
        let passed_on = Neighbours::of(&comparison, &target.stack_name);
        neighbours.extend(passed_on);
        StackDiff { name: target.name.clone(), action, changes, findings, losses, security, stages }
    }

    pub fn revealed(&self, options: &Options, announced: Announced<'_>) -> Vec<Diagnostic> {
        let (old, new) = self.sides();
        let alone = Neighbours::default();
        let findings = |announced: &Announced<'_>| {
            let comparison =
                Comparison::with_announced(&self.target.name, &old, &new, &alone, announced);
            Review::run(&comparison, &self.deployed, options).finish(self.target, options).0
        };
        let known = findings(&Announced::default());
        let known: FxHashSet<_> = known.iter().map(|it| (it.code.name(), &it.path)).collect();
        let mut found = findings(&announced);
        found.retain(|it| !known.contains(&(it.code.name(), &it.path)));
        let note = "CloudFormation's change set says so, though the templates do not show it";
        found.into_iter().map(|finding| finding.note(note)).collect()
    }
}

/// The deployed values that carry over, since the template has no default to return to.
fn without_defaults(
    values: &BTreeMap<String, String>,
    template: &Template,
) -> BTreeMap<String, String> {
    let mut values = values.clone();
    values.retain(|name, _| template.json()["Parameters"][name.as_str()]["Default"].is_null());
    values
}

/// The diff of a stack that the new assembly lacks.
pub(super) fn removal(deployed: &Deployed, stack: &StackArtifact, options: &Options) -> StackDiff {
    let mut gone = StackArtifact::new(&stack.name, Template::default());
    gone.settings = stack.settings.clone();
    // Its importers are either gone as well, or have stopped importing by then.
    let deployed = Deployed::new(deployed.template.clone());
    super::stack(Some(&deployed), &gone, options)
}
