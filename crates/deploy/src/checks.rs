//! What a deploy checks across all its stacks before the first write.

use std::collections::HashSet;

use eksynth_analysis::diff;
use eksynth_aws::contract::{self, outputs};

use crate::baseline::described;
use crate::ownership::held_clusters;
use crate::{
    Check, DeployOptions, DeployedStack, Error, Event, Pending, Remedy, Result, Survey, Target,
};

/// Refuses a template that holds images of another region.
pub(crate) struct Templates;

impl Check for Templates {
    fn name(&self) -> &'static str {
        "templates"
    }

    fn run<'a>(&'a self, surveys: &'a [Survey<'a>]) -> Pending<'a, Result<()>> {
        Box::pin(async move {
            for Survey { target, .. } in surveys {
                contract::check_pin_region(target.artifact, target.aws.region()).map_err(
                    |stale| {
                        Error::refused(stale.to_string())
                            .with_remedy(Remedy::RenewPin(Box::new(stale)))
                    },
                )?;
            }
            Ok(())
        })
    }
}

/// Refuses a path of an accepted loss that could mean more than one construct.
pub(crate) struct LossPaths<'a>(pub &'a DeployOptions);

impl Check for LossPaths<'_> {
    fn name(&self) -> &'static str {
        "paths of losses"
    }

    fn run<'a>(&'a self, surveys: &'a [Survey<'a>]) -> Pending<'a, Result<()>> {
        Box::pin(async move {
            let Some(first) = surveys.first().filter(|_| !self.0.allow_destroy.is_empty()) else {
                return Ok(());
            };
            let baseline = |survey: &Survey<'_>| {
                Some(described(survey.stack.as_ref()?, survey.template.clone()?))
            };
            let baselines: Vec<_> = surveys.iter().map(baseline).collect();
            let wanted = surveys.iter().map(|survey| survey.target.artifact);
            let options = self.0.for_diff();
            let diffs = diff::stacks(baselines.iter().map(Option::as_ref).zip(wanted), &options);
            let findings = diff::ambiguous_paths(&diffs, &options);
            if findings.is_empty() {
                return Ok(());
            }
            first.target.notify(Event::Findings(&findings));
            Err(Error::because_of(&findings))
        })
    }
}

/// Looks for the earlier stack of a cluster whose stack has been renamed.
///
/// A new name makes a new stack, and leaves the old one running. That is an error if the old one
/// holds the very cluster. Otherwise it may as well be another project's, so it is only named.
pub(crate) struct Renames<'a>(pub &'a DeployOptions);

impl Check for Renames<'_> {
    fn name(&self) -> &'static str {
        "renamed stacks"
    }

    fn run<'a>(&'a self, surveys: &'a [Survey<'a>]) -> Pending<'a, Result<()>> {
        Box::pin(async move {
            let mut named = HashSet::new();
            for Survey { target, template, .. } in surveys {
                let wanted = held_clusters(&target.artifact.template);
                if template.is_some() || wanted.is_empty() {
                    continue;
                }
                // Listing takes a permission that no deploy needs.
                let mut others = target.aws.stacks().await.unwrap_or_default();
                others.retain(|other| {
                    !other.status.is_empty()
                        && other.output(outputs::CERTIFICATE_AUTHORITY_DATA).is_some()
                        && !self.0.defined_stacks.contains(&other.name)
                });
                for other in &others {
                    refuse_same_cluster(target, other).await?;
                }
                others.retain(|other| named.insert(other.id.clone()));
                if !others.is_empty() {
                    target.notify(Event::OtherClusters(&others));
                }
            }
            Ok(())
        })
    }
}

async fn refuse_same_cluster(target: &Target<'_>, other: &DeployedStack) -> Result<()> {
    let wanted = held_clusters(&target.artifact.template);
    let Some(name) = other.output(outputs::CLUSTER_NAME).filter(|name| wanted.contains(name))
    else {
        return Ok(());
    };
    let template = target.aws.submitted_template(other).await?;
    if !held_clusters(&template).contains(name) {
        return Ok(());
    }
    let message = format!("the cluster {name} is already in {}", target.place_of(&other.name));
    let remedy = Remedy::RestoreStackName { stack_name: other.name.clone() };
    Err(Error::refused(message).with_remedy(remedy))
}
