//! What an update will do, what is wrong with it, and the stages in which it can succeed.
//!
//! Everything here is a pure function of templates, and of the few live facts that [`Deployed`]
//! holds. The result is a value; printing it is the caller's business.
//!
//! A stack's [`StackDiff`] is made in four steps:
//!
//! 1. `resolve` applies parameters, mappings and conditions to the old and the new template.
//! 2. `compare` lists the [`Change`]s between the two, and follows each through references.
//!    `effect` says which of them replace a resource or roll its nodes.
//! 3. `findings` judges those changes. It reads clusters and node groups from the same evaluated
//!    model as the rules do, one for each side. `contents` says what a resource holds, and so
//!    whether its end is a [`Loss`].
//! 4. `stages` splits an update that would fail as a whole into [`Stage`]s that succeed.
//!
//! ```
//! use eksynth_analysis::diff::{self, Deployed, Options};
//! use eksynth_core::{StackArtifact, Template, json};
//!
//! let cluster = |version| {
//!     let cluster = json!({"Type": "AWS::EKS::Cluster", "Properties": {"Version": version}});
//!     Template::new(json!({"Resources": {"Cluster": cluster}}))
//! };
//! let deployed = Deployed::new(cluster("1.34"));
//! let target = StackArtifact::new("demo", cluster("1.36"));
//!
//! let diff = diff::stack(Some(&deployed), &target, &Options::default());
//! assert_eq!(diff.findings[0].code.name(), "upgrade-skips-version");
//! ```

mod change_set;
pub mod codes;
mod compare;
mod contents;
mod deployer;
mod effect;
mod findings;
mod images;
mod kubernetes;
pub(crate) mod mangled;
mod mask;
mod model;
mod names;
mod neighbours;
mod pairing;
mod readable;
mod resolve;
mod security;
mod stages;
#[cfg(test)]
mod tests;
mod update;
mod uses;

use eksynth_core::{StackArtifact, Template};

pub use change_set::{Announcement, Fate, revealed};
pub use contents::{Disposal, Holding, holdings};
pub use deployer::{ClusterAge, unadmitted};
pub use findings::{ambiguous_paths, unmatched_paths};
pub use images::{FloatingGroup, floating_groups};
pub use kubernetes::{Addendum, allows_takeover};
pub(crate) use mask::without_secrets;
pub use model::{
    Action, Change, Deployed, Loss, Options, PropertyChange, SecurityChange, SecurityKind,
    StackDiff, Stage,
};
pub use names::Names;
pub use readable::one_line;
pub(crate) use resolve::with_values;
use update::Update;

/// Compares one stack with what is deployed; `None` if nothing is.
pub fn stack(deployed: Option<&Deployed>, target: &StackArtifact, options: &Options) -> StackDiff {
    stacks([(deployed, target)], options).swap_remove(0)
}

/// Compares several stacks, given in deploy order, and follows consequences from one to the next.
pub fn stacks<'a>(
    stacks: impl IntoIterator<Item = (Option<&'a Deployed>, &'a StackArtifact)>,
    options: &Options,
) -> Vec<StackDiff> {
    let updates =
        stacks.into_iter().map(|(deployed, target)| Update::new(deployed, target, options));
    update::diff_in_turn(&updates.collect::<Vec<_>>())
}

/// Compares an assembly's stacks, in deploy order, with an earlier assembly's.
///
/// Stacks that only the earlier one has come last, as removals.
pub fn assemblies(
    old: &[StackArtifact],
    new: &[StackArtifact],
    options: &Options,
) -> Vec<StackDiff> {
    let mut deployed = pairing::as_deployed(old);
    let (partners, dropped) = pairing::pair(old, new);
    let mut gone = Vec::new();
    for &index in &dropped {
        // Its importers are either gone as well, or have stopped importing by then.
        deployed[index].importers.clear();
        gone.push(with_template(&old[index], Template::default()));
    }
    let kept = partners.iter().map(|partner| partner.map(|index| &deployed[index])).zip(new);
    let removed = dropped.iter().map(|&index| Some(&deployed[index])).zip(&gone);
    stacks(kept.chain(removed), options)
}

/// Another template in the same place as `stack`.
fn with_template(stack: &StackArtifact, template: Template) -> StackArtifact {
    let mut other = StackArtifact::new(&stack.name, template);
    other.stack_name = stack.stack_name.clone();
    other.settings = stack.settings.clone();
    other.dependencies = stack.dependencies.clone();
    other
}
