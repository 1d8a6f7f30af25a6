//! The Kubernetes part of a diff between two assemblies.

use eksynth_analysis::diff::{Action, Addendum, Options, StackDiff};
use eksynth_aws::contract::UNKNOWN_VALUE;
use eksynth_core::StackArtifact;
use eksynth_deploy::Result;
use eksynth_kube::Wanted;

use super::site::{Site, changes_output, expression, literal_output};

/// Adds to each diff what changes between the plans of its stack in `old` and in `new`.
pub fn add_offline_changes(
    diffs: &mut [StackDiff],
    old: &[StackArtifact],
    new: &[StackArtifact],
    options: &Options,
) -> Result<()> {
    // A stack that is no longer defined is not deployed, and nothing leaves its clusters.
    for (diff, target) in diffs.iter_mut().zip(new) {
        let mut namesakes: Vec<_> =
            old.iter().filter(|it| it.stack_name == target.stack_name).collect();
        namesakes.sort_by_key(|it| it.name != target.name);
        let earlier = namesakes.first().filter(|_| diff.action != Some(Action::Add));
        let old_sites = earlier.map(|it| sites_of(it, old)).transpose()?.unwrap_or_default();

        let is_same = |was: &Site, site: &Site| {
            let is_same_handle = was.cluster.output_prefix == site.cluster.output_prefix
                && (was.cluster.stack == site.cluster.stack || site.cluster.stack == target.name);
            is_same_handle
                || was.literal_name(old).is_some_and(|it| site.literal_name(new) == Some(it))
        };
        let mut sites = sites_of(target, new)?;
        for was in &old_sites {
            let is_elsewhere = earlier.is_some_and(|it| it.name != was.cluster.stack);
            let stays = is_elsewhere || was.resource(old).is_none();
            if stays && !sites.iter().any(|site| is_same(was, site)) {
                sites.push(Site::empty(was.cluster.clone()));
            }
        }

        let mut changes = Vec::new();
        for site in sites {
            let old_site = old_sites
                .iter()
                .find(|was| is_same(was, &site))
                .filter(|_| !site.is_made_by(target, diff))
                .filter(|was| {
                    was.literal_name(old).zip(site.literal_name(new)).is_none_or(|(a, b)| a == b)
                });
            let before = earlier
                .zip(old_site)
                .map(|(stack, site)| Wanted::all(&site.plan, |name| expression(stack, name)));
            let after = Wanted::all(&site.plan, |name| {
                if changes_output(diff, name) && literal_output(target, name).is_none() {
                    format!("{UNKNOWN_VALUE}: {})", expression(target, name))
                } else {
                    expression(target, name)
                }
            });
            changes.extend(eksynth_kube::compare(&before.unwrap_or_default(), &after));
        }
        Addendum::of_kubernetes(changes).add_to(diff, target, options);
    }
    Ok(())
}

fn sites_of(stack: &StackArtifact, all: &[StackArtifact]) -> Result<Vec<Site>> {
    let named = |site: Site| (site.literal_name(all).map(Into::into), site);
    Ok(Site::joined(Site::all(stack)?.into_iter().map(named).collect(), all))
}
