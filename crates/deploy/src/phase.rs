//! The points at which work joins a deploy or a deletion.

use std::fmt;

use eksynth_analysis::diff::{Addendum, StackDiff};
use eksynth_core::Template;
use futures_util::{StreamExt, TryStreamExt, stream};

use crate::target::until_interrupted;
use crate::{DeployedStack, Pending, ResourceChange, Result, Target};

/// CloudFormation throttles larger bursts.
const STACKS_READ_AT_ONCE: usize = 10;

/// A target, and what stood in its place when the run began.
#[derive(Debug)]
#[non_exhaustive]
pub struct Survey<'a> {
    /// The stack as it should be.
    pub target: &'a Target<'a>,
    /// The deployed stack of its name.
    pub stack: Option<DeployedStack>,
    /// That stack's template, unless the stack holds nothing.
    pub template: Option<Template>,
    /// The same with the running resources that the deploy adopts, if there are any.
    pub(crate) after_adoption: Option<Template>,
}

impl<'a> Survey<'a> {
    pub(crate) async fn all(targets: &'a [Target<'a>]) -> Result<Vec<Self>> {
        let Some(first) = targets.first() else { return Ok(Vec::new()) };
        let surveys = stream::iter(targets).map(Self::of).buffered(STACKS_READ_AT_ONCE);
        until_interrupted(first.observer, surveys.try_collect()).await?
    }

    async fn of(target: &'a Target<'a>) -> Result<Self> {
        let stack = target.read().await?;
        let template = match &stack {
            Some(stack) => target.aws.template(stack).await?,
            None => None,
        };
        Ok(Self { target, stack, template, after_adoption: None })
    }
}

/// Work that sees every stack of a run before the first write, and only reads.
pub trait Check {
    /// What it is called.
    fn name(&self) -> &'static str;

    /// An error stops the whole run.
    fn run<'a>(&'a self, surveys: &'a [Survey<'a>]) -> Pending<'a, Result<()>>;
}

/// Work on one deployed stack.
pub trait Phase {
    /// What it is called.
    fn name(&self) -> &'static str;

    /// An error fails this stack, and stops those that wait for it.
    fn run<'a>(
        &'a self,
        target: &'a Target<'a>,
        stack: &'a DeployedStack,
    ) -> Pending<'a, Result<()>>;
}

/// Work of a later [`Phase`] whose changes are reviewed with a stack's, under the same approval.
pub trait Companion {
    /// What it would change besides `diff`. It only reads. If it is asked again, the earlier answer
    /// was not approved.
    fn preview<'a>(
        &'a self,
        target: &'a Target<'a>,
        stack: Option<&'a DeployedStack>,
        diff: &'a StackDiff,
    ) -> Pending<'a, Result<Addendum>>;

    /// Does that part of its approved changes which still needs the stack as it is. It is asked
    /// before each stage, once nothing is left that could refuse the stage's `change_set`.
    fn before_change_set<'a>(
        &'a self,
        target: &'a Target<'a>,
        stack: &'a DeployedStack,
        change_set: &'a [ResourceChange],
    ) -> Pending<'a, Result<()>>;

    /// Whether it has done its work for the stack of this name, and not left it to the user.
    fn has_applied(&self, stack: &str) -> bool;
}

/// Something that is in no stack, and that a stack's deletion bears on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outsider {
    /// A [`Phase`] deletes what has this name before the stack.
    DeletedFirst(String),
    /// What has this name outlives the stack.
    LeftBehind(String),
}

/// Finds what the user must see beside a stack's own resources, before approving its deletion.
pub trait Outsiders {
    /// `deleted` are the logical IDs of the resources that go. `None` means that it cannot tell.
    fn list<'a>(
        &'a self,
        survey: &'a Survey<'a>,
        deleted: &'a [&'a str],
    ) -> Pending<'a, Result<Option<Vec<Outsider>>>>;
}

/// The caller's own work. Each list runs in order, after what this crate does at that point.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Phases<'a> {
    /// Before the first write of the run.
    pub checks: Vec<&'a dyn Check>,
    /// Adds to each stack's plan, before its approval.
    pub companion: Option<&'a dyn Companion>,
    /// Adds to each stack's removal, before the approval.
    pub outsiders: Option<&'a dyn Outsiders>,
    /// Once a stack is as it should be, also if nothing changed, and before its dependents begin.
    pub after_change_sets: Vec<&'a dyn Phase>,
    /// Once a stack's deletion is approved and its dependents are gone.
    pub before_deletion: Vec<&'a dyn Phase>,
}

pub(crate) async fn run_checks(checks: &[&dyn Check], surveys: &[Survey<'_>]) -> Result<()> {
    let Some(first) = surveys.first() else { return Ok(()) };
    for check in checks {
        until_interrupted(first.target.observer, check.run(surveys)).await??;
    }
    Ok(())
}

pub(crate) async fn run_phases(
    phases: &[&dyn Phase],
    target: &Target<'_>,
    stack: &DeployedStack,
) -> Result<()> {
    for phase in phases {
        phase.run(target, stack).await?;
    }
    Ok(())
}

impl fmt::Debug for dyn Check + '_ {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl fmt::Debug for dyn Phase + '_ {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl fmt::Debug for dyn Companion + '_ {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Companion")
    }
}

impl fmt::Debug for dyn Outsiders + '_ {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Outsiders")
    }
}
