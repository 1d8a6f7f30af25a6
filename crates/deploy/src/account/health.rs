//! How EKS says a stack's clusters, node groups and add-ons are doing.
//!
//! CloudFormation calls a stack complete even if an add-on is degraded, so a deploy reads their
//! health before and after.

use std::time::{Duration, Instant};

use eksynth_aws::account::{Health, Inquiry};
use eksynth_aws::contract::KubernetesPlan;
use eksynth_aws::eks::{CfnAddon, CfnFargateProfile};
use eksynth_client::operations;
use eksynth_core::{Json, Template};

use super::ask::{self, Unchecked};
use crate::baseline::cluster_of;
use crate::pace::Pace;
use crate::stack::{CLUSTER, NODE_GROUP, PhysicalIds, SCALING_GROUP};
use crate::{Cause, DeployedStack, Error, Event, Outcome, Result, Survey, Target};

/// What EKS says of an add-on whose pods are not all running.
const TOO_FEW_PODS: &str = "InsufficientNumberOfReplicas";
/// How long such pods get to start, as they must after nodes have rolled.
const GRACE: Duration = Duration::from_secs(20);
/// The same where their nodes may have yet to start and join.
const GRACE_WITH_NODES: Duration = Duration::from_secs(5 * 60);

/// The health of a stack's resources before a deploy.
pub(crate) struct Checkup<'a> {
    survey: &'a Survey<'a>,
    before: Vec<Reading>,
}

struct Reading {
    logical_id: String,
    health: Health,
}

impl Reading {
    fn is_degraded(&self) -> bool {
        let status = &self.health.status;
        !self.health.issues.is_empty() || status == "DEGRADED" || status.ends_with("FAILED")
    }

    fn only_lacks_pods(&self) -> bool {
        let issues = &self.health.issues;
        !issues.is_empty() && issues.iter().all(|issue| issue.code == TOO_FEW_PODS)
    }

    /// EKS's own words.
    fn reason(&self) -> String {
        let issues = self.health.issues.iter().map(|it| format!("; {}: {}", it.code, it.message));
        format!("EKS says {}{}", self.health.status, issues.collect::<String>())
    }
}

impl<'a> Checkup<'a> {
    pub async fn begin(survey: &'a Survey<'a>) -> Self {
        let before = match (&survey.stack, &survey.template) {
            (Some(stack), Some(template)) => read_all(survey.target, stack, template).await.0,
            _ => Vec::new(),
        };
        Self { survey, before }
    }

    /// The first thing that it found degraded, in EKS's words.
    pub fn ailment(&self) -> Option<String> {
        let template = &self.survey.target.artifact.template;
        let lacks_nodes = |it: &Reading| it.only_lacks_pods() && !starts_nodes(template);
        let reading = self.before.iter().find(|it| it.is_degraded() && !lacks_nodes(it))?;
        Some(format!("{}: {}", self.path_of(reading), reading.reason()))
    }

    /// Fails for what the deploy left degraded, and warns of what it found so. `is_applied` says
    /// that the stack's Kubernetes objects are in the cluster.
    pub async fn conclude(self, outcome: &Outcome, is_applied: bool) -> Result<()> {
        let target = self.survey.target;
        let template = &target.artifact.template;
        let Outcome::Deployed(stack) = outcome else {
            self.warn_of(&self.before);
            return Ok(());
        };
        let plans = KubernetesPlan::of(target.artifact).unwrap_or_default();
        let has_late_nodes = plans.iter().any(KubernetesPlan::brings_nodes);
        let has_nodes = starts_nodes(template) && (is_applied || !has_late_nodes);
        let grace = if has_late_nodes { GRACE_WITH_NODES } else { GRACE };
        let started = Instant::now();
        let mut pace = Pace::new();
        let mut has_spoken = false;
        loop {
            let (mut readings, unchecked) = read_all(target, stack, template).await;
            readings.retain(Reading::is_degraded);
            let (caused, found): (Vec<_>, Vec<_>) =
                readings.into_iter().partition(|reading| self.is_to_blame_for(reading, has_nodes));
            let may_mend = !caused.is_empty() && caused.iter().all(Reading::only_lacks_pods);
            if may_mend && started.elapsed() < grace && target.check_interrupt().is_ok() {
                if has_late_nodes && !std::mem::replace(&mut has_spoken, true) {
                    target.note("waiting for nodes to run the pods of its add-ons");
                }
                pace.slow_down();
                pace.pause().await;
                continue;
            }
            target.notify(Event::Unchecked(&unchecked));
            self.warn_of(&found);
            if caused.is_empty() {
                return Ok(());
            }
            let causes = caused.iter().map(|it| Cause::new(Some(self.path_of(it)), &it.reason()));
            let error = Error::failed("CloudFormation is done, but this deploy left it degraded");
            return Err(error.with_causes(causes.collect()));
        }
    }

    /// For a deploy that has failed after its change sets, perhaps because of what is degraded.
    pub async fn warn_of_degraded(self, outcome: &Outcome) {
        let target = self.survey.target;
        match outcome {
            _ if target.check_interrupt().is_err() => {}
            Outcome::Deployed(stack) => {
                self.warn_of(&read_all(target, stack, &target.artifact.template).await.0);
            }
            _ => self.warn_of(&self.before),
        }
    }

    fn warn_of(&self, readings: &[Reading]) {
        for reading in readings.iter().filter(|it| it.is_degraded()) {
            let path = self.path_of(reading);
            let reason = reading.reason();
            self.survey.target.warn(format!("{path} is degraded: {reason}"));
        }
    }

    fn path_of<'r>(&'r self, reading: &'r Reading) -> &'r str {
        let template = &self.survey.target.artifact.template;
        template.path_of(&reading.logical_id).unwrap_or(&reading.logical_id)
    }

    fn is_to_blame_for(&self, reading: &Reading, has_nodes: bool) -> bool {
        if reading.only_lacks_pods() && !has_nodes {
            return false;
        }
        let wanted = &self.survey.target.artifact.template;
        let id = reading.logical_id.as_str();
        let deployed = self.survey.running().map(|it| &it.json()["Resources"][id]["Properties"]);
        let was_healthy = self.before.iter().any(|it| it.logical_id == id && !it.is_degraded());
        was_healthy || deployed != Some(&wanted.json()["Resources"][id]["Properties"])
    }
}

/// Whether pods have somewhere to run once the stack is deployed. Otherwise nodes come later, as
/// hybrid ones and Karpenter's do, or belong to another stack.
fn starts_nodes(template: &Template) -> bool {
    let is_zero = |size: &Json| {
        let default =
            size["Ref"].as_str().map(|name| &template.json()["Parameters"][name]["Default"]);
        default.unwrap_or(size).as_text() == Some("0")
    };
    template.resources().values().any(|resource| {
        let properties = &resource["Properties"];
        match resource["Type"].as_str().unwrap_or_default() {
            NODE_GROUP => !is_zero(&properties["ScalingConfig"]["DesiredSize"]),
            SCALING_GROUP => {
                !is_zero(properties.get("DesiredCapacity").unwrap_or(&properties["MinSize"]))
            }
            other => other == CfnFargateProfile::TYPE,
        }
    })
}

async fn read_all(
    target: &Target<'_>,
    stack: &DeployedStack,
    template: &Template,
) -> (Vec<Reading>, Vec<Unchecked>) {
    let types = [CLUSTER, NODE_GROUP, CfnAddon::TYPE];
    let resources: Vec<_> = types.iter().flat_map(|it| template.resources_of(it)).collect();
    if resources.is_empty() {
        return Default::default();
    }
    let ids = match ask::in_time(target.aws.physical_ids(stack)).await {
        Ok(ids) => ids,
        Err(error) => {
            let gap =
                Unchecked::new(operations::LIST_STACK_RESOURCES, "the cluster's health", &error);
            return (Vec::new(), vec![gap]);
        }
    };
    let read = |aws: &Inquiry<'_>| {
        let reading = |(id, resource): &(&str, &Json)| {
            let health = health_of(aws, stack, &ids, id, resource)?.clone();
            Some(Reading { logical_id: (*id).to_owned(), health })
        };
        resources.iter().filter_map(reading).collect()
    };
    ask::read(target.aws.client(), read).await
}

fn health_of<'f>(
    aws: &Inquiry<'f>,
    stack: &DeployedStack,
    ids: &PhysicalIds,
    logical_id: &str,
    resource: &Json,
) -> Option<&'f Health> {
    let physical_id = ids.get(logical_id)?;
    let properties = &resource["Properties"];
    let cluster = cluster_of(resource, stack, ids);
    match resource["Type"].as_str()? {
        CLUSTER => {
            let name = properties["Name"].as_str().unwrap_or(physical_id);
            Some(&aws.cluster(name)?.as_ref()?.health)
        }
        NODE_GROUP => {
            let (cluster, name) = physical_id.split_once('/').or(cluster.zip(Some(physical_id)))?;
            aws.node_group_health(cluster, name)?.as_ref()
        }
        _ => {
            let (cluster, name) =
                physical_id.split_once('|').or(cluster.zip(properties["AddonName"].as_str()))?;
            aws.addon_health(cluster, name)?.as_ref()
        }
    }
}
