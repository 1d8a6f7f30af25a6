//! What an update will do, what is wrong with it, and the stages in which it can succeed.
//!
//! Everything here is a pure function of templates. The result is a value; printing it is the
//! caller's business.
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

pub mod codes;
mod compare;
mod effect;
mod findings;
mod graft;
mod mangled;
mod model;
mod neighbours;
mod readable;
mod resolve;
mod security;
mod stages;
#[cfg(test)]
mod tests;
mod update;
mod uses;

use eksynth_core::{Diagnostic, StackArtifact};

pub use model::{
    Action, Change, Deployed, Loss, Options, PropertyChange, SecurityChange, SecurityKind,
    StackDiff, Stage,
};
use neighbours::Neighbours;
pub use readable::one_line;
use update::Update;

const CLUSTER: &str = "AWS::EKS::Cluster";
const MANAGED_GROUP: &str = "AWS::EKS::Nodegroup";
const SCALING_GROUP: &str = "AWS::AutoScaling::AutoScalingGroup";
const LAUNCH_TEMPLATE: &str = "AWS::EC2::LaunchTemplate";
const ADDON: &str = "AWS::EKS::Addon";
const ACCESS_ENTRY: &str = "AWS::EKS::AccessEntry";
const FARGATE_PROFILE: &str = "AWS::EKS::FargateProfile";
const SUBNET: &str = "AWS::EC2::Subnet";
const VPC: &str = "AWS::EC2::VPC";

/// Compares one stack with what is deployed; `None` if nothing is.
pub fn stack(deployed: Option<&Deployed>, target: &StackArtifact, options: &Options) -> StackDiff {
    Update::new(deployed, target).diff(options, &mut Neighbours::default())
}

/// Compares several stacks, given in deploy order, and follows consequences from one to the next.
pub fn stacks<'a>(
    stacks: impl IntoIterator<Item = (Option<&'a Deployed>, &'a StackArtifact)>,
    options: &Options,
) -> Vec<StackDiff> {
    // Exports are visible only within one account and region.
    let mut places: Vec<(&StackArtifact, Neighbours)> = Vec::new();
    let diff = |(deployed, target)| {
        let place = places.iter().position(|(first, _)| neighbours::are_near(first, target));
        let place = place.unwrap_or_else(|| {
            places.push((target, Neighbours::default()));
            places.len() - 1
        });
        Update::new(deployed, target).diff(options, &mut places[place].1)
    };
    stacks.into_iter().map(diff).collect()
}

/// Compares an assembly's stacks, in deploy order, with an earlier assembly's.
///
/// Stacks that only the earlier one has come last, as removals.
pub fn assemblies(
    old: &[StackArtifact],
    new: &[StackArtifact],
    options: &Options,
) -> Vec<StackDiff> {
    let deployed = neighbours::as_deployed(old);
    let (partners, dropped) = neighbours::pair(old, new);
    let pairs = partners.into_iter().map(|partner| partner.map(|index| &deployed[index]));
    let mut diffs = stacks(pairs.zip(new), options);
    let removals =
        dropped.into_iter().map(|index| update::removal(&deployed[index], &old[index], options));
    diffs.extend(removals);
    diffs
}

/// The findings for replacements and removals that a change set announces and the templates hide.
///
/// `announced` holds each resource whose action is `Remove`, or whose `Replacement` is `True`.
/// Leave out `Conditional`: CloudFormation says that of every user of an edited resource's
/// attribute, and what follows from a certain replacement is worked out here. `deployed` and
/// `target` are those of the whole update, whichever stage the change set is for.
pub fn revealed<'a>(
    deployed: &Deployed,
    target: &StackArtifact,
    options: &Options,
    announced: impl IntoIterator<Item = (&'a str, Action)>,
) -> Vec<Diagnostic> {
    Update::new(Some(deployed), target).revealed(options, announced.into_iter().collect())
}

/// A warning for each of [`Options::allow_destroy`] that names no loss in any of these stacks.
pub fn unmatched_paths(diffs: &[StackDiff], options: &Options) -> Vec<Diagnostic> {
    findings::unmatched_paths(diffs, options)
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
