//! Kubernetes versions: how far a cluster moves, and what fails to move with it.

use std::collections::BTreeSet;

use eksynth_aws::catalog::KubernetesVersion;
use eksynth_core::{Diagnostic, Json};

use super::has_auto_mode;
use super::nodes::{groups, image};
use crate::diff::compare::Comparison;
use crate::diff::resolve::Side;
use crate::diff::uses::referent;
use crate::diff::{ADDON, CLUSTER, FARGATE_PROFILE, MANAGED_GROUP, codes, one_line};

const VERSION: &str = "/Properties/Version";
const MAX_SKEW: u16 = 3;

/// More steps than this are a slip of the keyboard, not a plan to print.
const MAX_LISTED_STEPS: u16 = 12;

/// A cluster's or managed group's version before and after, if both are known.
pub(in crate::diff) fn version_step(
    comparison: &Comparison<'_>,
    id: &str,
) -> Option<(KubernetesVersion, KubernetesVersion)> {
    version(comparison.old, id).zip(version(comparison.new, id))
}

fn version(side: &Side<'_>, id: &str) -> Option<KubernetesVersion> {
    side.properties(id)["Version"].as_text()?.parse().ok()
}

/// A group's version, or the one in the name of the SSM parameter that holds its image.
fn node_version(side: &Side<'_>, id: &str) -> Option<KubernetesVersion> {
    version(side, id).or_else(|| {
        let name = image(side, id)?.as_str()?.split_once("resolve:ssm:/aws/service/")?.1;
        name.split(['/', '-']).find_map(|word| word.parse().ok())
    })
}

pub(super) fn check(comparison: &Comparison<'_>, findings: &mut Vec<Diagnostic>) {
    let clusters: Vec<_> =
        comparison.new.resolved.resources_of(CLUSTER).map(|(id, _)| id).collect();
    for cluster in clusters.iter().copied().filter(|id| comparison.stays(id)) {
        let Some((old, new)) = version_step(comparison, cluster) else { continue };
        findings.extend(distance(comparison, cluster, old, new));
        let is_member = |side: &Side<'_>, id: &str| match &side.properties(id)["ClusterName"] {
            // Nothing but user data ties an Auto Scaling group to its cluster.
            Json::Null => clusters.len() == 1,
            name => referent(name) == Some(cluster) || *name == side.properties(cluster)["Name"],
        };
        // A group that is on its way out still meets the upgraded control plane.
        let members = [comparison.old, comparison.new]
            .map(|side| groups(side).filter(move |id| is_member(side, id)));
        for group in members.into_iter().flatten().collect::<BTreeSet<_>>() {
            findings.extend(skew(comparison, group, old, new));
        }
        if old != new
            && has_auto_mode(comparison.old, cluster)
            && has_auto_mode(comparison.new, cluster)
        {
            findings.push(auto_mode_roll(comparison, cluster));
        }
        if old < new {
            let profiles = comparison.new.resolved.resources_of(FARGATE_PROFILE).map(|(id, _)| id);
            let profiles =
                profiles.filter(|id| comparison.stays(id) && is_member(comparison.new, id));
            findings.extend(profiles.map(|id| pods_left_behind(comparison, id, new)));
            let addons = comparison.new.resolved.resources_of(ADDON).map(|(id, _)| id);
            findings.extend(addons_left_behind(
                comparison,
                cluster,
                addons.filter(|id| is_member(comparison.new, id)),
                new,
            ));
        }
    }
    for group in comparison.edits_of(MANAGED_GROUP).map(|group| &group.logical_id) {
        if let Some((old, new)) = version_step(comparison, group).filter(|(old, new)| new < old) {
            let message = format!(
                "the node group `{}` goes back from {old} to {new}",
                comparison.name(group)
            );
            let finding = comparison.finding(&codes::DOWNGRADE, group, VERSION, message);
            findings
                .push(finding.help(
                    "EKS may refuse that outside a cluster rollback; if so, add a new group",
                ));
        }
    }
}

fn distance(
    comparison: &Comparison<'_>,
    id: &str,
    old: KubernetesVersion,
    new: KubernetesVersion,
) -> Option<Diagnostic> {
    let name = comparison.name(id);
    let minors =
        if old.major() == new.major() { old.minor().abs_diff(new.minor()) } else { u16::MAX };
    if new < old {
        let message = format!("`{name}` goes back from {old} to {new}");
        let mut finding = comparison.finding(&codes::DOWNGRADE, id, VERSION, message);
        if minors > 1 {
            finding.severity = eksynth_core::Severity::Error;
        }
        let finding = finding.note("EKS rolls back by one minor, within seven days of the upgrade");
        return Some(finding.help(format!("keep {old}, unless you are undoing such an upgrade")));
    }
    if minors <= 1 {
        return None;
    }
    let after =
        |count| KubernetesVersion::new(old.major(), old.minor().saturating_add(count)).to_string();
    let help = match minors {
        ..=MAX_LISTED_STEPS => {
            format!("deploy {}", (1..=minors).map(after).collect::<Vec<_>>().join(", then "))
        }
        _ => format!("deploy {} next", after(1)),
    };
    let message = format!("`{name}` cannot go from {old} straight to {new}");
    let finding = comparison.finding(&codes::SKIPPED_VERSION, id, VERSION, message);
    Some(finding.note("EKS upgrades one minor version at a time").help(help))
}

fn skew(
    comparison: &Comparison<'_>,
    id: &str,
    old: KubernetesVersion,
    new: KubernetesVersion,
) -> Option<Diagnostic> {
    let (before, after) = (node_version(comparison.old, id), node_version(comparison.new, id));
    if old == new && before == after {
        return None;
    }
    let name = comparison.name(id);
    let finding = |code, message| comparison.finding(code, id, VERSION, message);
    let too_old = |nodes: &KubernetesVersion| new.minor().saturating_sub(nodes.minor()) > MAX_SKEW;
    let is_one_step = new.minor().abs_diff(old.minor()) <= 1;
    if let Some(nodes) = after.filter(|nodes| *nodes > new) {
        let message = format!(
            "the nodes of `{name}` would run {nodes}, newer than the control plane's {new}"
        );
        return Some(finding(&codes::NODE_SKEW, message).help(format!("give the group {new}")));
    }
    // Deployed nodes meet the new control plane before their own turn comes.
    let waiting = before.filter(|_| old < new && is_one_step);
    if let Some(nodes) = after.into_iter().chain(waiting).find(too_old) {
        let message = format!(
            "the nodes of `{name}` would run {nodes}, more than {MAX_SKEW} minors behind the control plane's {new}"
        );
        let help = format!("upgrade the group to {} in a deploy of its own first", old.min(new));
        return Some(finding(&codes::NODE_SKEW, message).help(help));
    }
    let same_image = image(comparison.old, id) == image(comparison.new, id);
    (old < new && comparison.stays(id) && before == after && same_image && after != Some(new)).then(
        || {
            let on = after.map_or_else(|| "its version".to_owned(), |nodes| nodes.to_string());
            let message =
                format!("the node group `{name}` stays on {on} while the cluster moves to {new}");
            finding(&codes::NODES_LEFT_BEHIND, message)
                .help(format!("give it a version or an image for {new}"))
        },
    )
}

fn auto_mode_roll(comparison: &Comparison<'_>, cluster: &str) -> Diagnostic {
    let name = comparison.name(cluster);
    let message =
        format!("every Auto Mode node of `{name}` will be replaced, for a change to Version");
    let finding = comparison.finding(&codes::NODES_ROLL, cluster, VERSION, message);
    finding.help("EKS drains them in its own time; make sure that disruption budgets let pods move")
}

fn pods_left_behind(
    comparison: &Comparison<'_>,
    profile: &str,
    version: KubernetesVersion,
) -> Diagnostic {
    let name = comparison.name(profile);
    let message = format!(
        "the running pods of `{name}` keep their kubelet while the cluster moves to {version}"
    );
    let finding = comparison.finding(&codes::NODES_LEFT_BEHIND, profile, "", message);
    finding.help("restart them after the upgrade, for example with `kubectl rollout restart`")
}

fn addons_left_behind<'a>(
    comparison: &Comparison<'_>,
    cluster: &str,
    addons: impl Iterator<Item = &'a str>,
    version: KubernetesVersion,
) -> Option<Diagnostic> {
    let is_updated = |id: &str| {
        let (old, new) = (comparison.old.properties(id), comparison.new.properties(id));
        !new["AddonVersion"].is_null()
            && !comparison.is_steady(&old["AddonVersion"], &new["AddonVersion"])
    };
    let behind = addons.filter(|id| comparison.stays(id) && !is_updated(id));
    let mut names: Vec<_> =
        behind.map(|id| one_line(&comparison.new.properties(id)["AddonName"])).collect();
    names.sort();
    let message = format!(
        "`{}` moves to {version}, but these add-ons keep their versions: {}",
        comparison.name(cluster),
        names.join(", ")
    );
    let finding = comparison.finding(&codes::ADDONS_LEFT_BEHIND, cluster, VERSION, message);
    (!names.is_empty())
        .then(|| finding.help("run `eksynth lock --update`, or set each `addonVersion`"))
}
