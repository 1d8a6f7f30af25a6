//! What a failed operation's events mean, and what to do next.

use std::collections::{BTreeMap, HashSet};

use crate::{Cause, StackEvent, StackStatus};

/// Wordings of known failures, in lower case, each with what usually helps. The first match wins.
const HINTS: &[(&[&str], &str)] = &[
    (
        &["nodecreationfailure", "failed to join"],
        "nodes could not join: check that their subnets reach the cluster's endpoint, ECR and S3, \
         and that custom user data bootstraps them",
    ),
    (
        &["podevictionfailure"],
        "a node could not be drained: relax the PodDisruptionBudget that blocks it, or set \
         `forceUpdateVersion: true` on the group",
    ),
    (
        &["unsupportedavailabilityzone", "does not currently have sufficient capacity"],
        "EKS takes no control plane in this zone: choose other `zones`",
    ),
    (
        &["vcpulimitexceeded", "more vcpu capacity", "instancelimitexceeded"],
        "the account's EC2 vCPU quota is used up: raise it in Service Quotas, or run fewer nodes",
    ),
    (
        &["insufficientinstancecapacity", "unfulfillablecapacity", "asginstancelaunchfailures"],
        "EC2 could not launch the instances: try more instance types or zones, and check that \
         Auto Scaling may use the disk's KMS key",
    ),
    (
        &["insufficientfreeaddresses"],
        "the subnets have no free addresses: free some, or move the group to larger subnets",
    ),
    (
        &["maximum number of addresses", "addresslimitexceeded"],
        "the Elastic IP quota is used up: raise it, or set `natGateways: single`",
    ),
    (
        &["maximum number of vpcs", "maximum number of internet gateways"],
        "the region's VPC quota is used up: raise it, or share one VPC under `vpcs`",
    ),
    (
        &["configurationconflict"],
        "the add-on's objects were edited in the cluster: set `resolveConflicts: OVERWRITE`",
    ),
    (
        &["insufficientnumberofreplicas"],
        "the add-on's pods have no node to run on: add compute whose taints they tolerate",
    ),
    (
        &["addon version specified is not supported"],
        "choose an `addonVersion` for this Kubernetes version; `eksynth lock --update` finds one",
    ),
    (
        &["only one type of update can be allowed"],
        "EKS takes one kind of cluster update at a time: deploy these edits one by one",
    ),
    (
        &["cannot be combined with other updates"],
        "EKS rolls a node group only on its own: deploy the group's other edits separately",
    ),
    (
        &["unsupported kubernetes minor version update"],
        "the control plane moves up one minor version at a time: set `version` to what the \
         cluster runs now, or to the next",
    ),
    (
        &["custom-named resource requires replacing", "nodegroup already exists with name"],
        "a replacement is created before the old resource is deleted, so it needs another name: \
         change the name, or leave it out",
    ),
    (
        &["replacement type updates not supported on stack with disable-rollback"],
        "a paused stack takes no replacement: run `eksynth deploy --rollback`",
    ),
    (
        &["as it is in use by"],
        "another stack imports this export: deploy that stack without the import first",
    ),
    (&["no export named"], "deploy the stack that exports it first"),
    (
        &["has dependencies and cannot be deleted", "has a dependent object", "mapped public add"],
        "something made outside the stack is still in the VPC, often a load balancer, security \
         group or network interface that Kubernetes made: delete it",
    ),
    (
        &["must detach all policies", "must delete policies first"],
        "the role has policies that were attached outside the stack: detach them",
    ),
    (&["deletion protection"], "set `deletionProtection: false` and deploy, then try again"),
    (
        &["already exist", "resourceexistencecheck", "access entry resource is already in use"],
        "something of that name exists outside the stack: delete it, choose another name, or \
         adopt it with `eksynth deploy --import-existing`",
    ),
    (
        &["security token included in the request"],
        "the session that CloudFormation borrowed expired: set `deployRoleArn`, so that long \
         operations do not depend on it",
    ),
    (
        &["not authorized to perform", "accessdenied"],
        "grant this to the role in `deployRoleArn`, or to the caller if there is none",
    ),
];

impl Cause {
    pub(crate) fn new(path: Option<&str>, reason: &str) -> Self {
        let lower = reason.to_lowercase();
        let known = HINTS.iter().find(|(wordings, _)| wordings.iter().any(|w| lower.contains(w)));
        Self { path: path.map(Into::into), reason: reason.into(), hint: known.map(|hint| hint.1) }
    }
}

/// Whether a resource failed for a reason of its own, rather than because another one did.
fn is_cause(event: &StackEvent) -> bool {
    let cancelled = event.reason.as_ref().is_some_and(|reason| reason.contains("cancelled"));
    event.logical_id.is_some() && event.is_failure() && !cancelled
}

pub(crate) fn has_cause(events: &[StackEvent]) -> bool {
    events.iter().any(is_cause)
}

/// The reasons for a failure, oldest first. Failing any resource's, the stack's own.
pub(crate) fn causes(events: &[StackEvent], stack_reason: Option<&str>) -> Vec<Cause> {
    let mut seen = HashSet::new();
    let failures = events.iter().filter(|e| is_cause(e) && seen.insert((&e.path, &e.reason)));
    let causes: Vec<_> = failures
        .map(|e| Cause::new(Some(&e.path), e.reason.as_ref().unwrap_or(&e.status)))
        .collect();
    if !causes.is_empty() {
        return causes;
    }
    let mut own = events.iter().filter(|event| {
        event.logical_id.is_none() && (event.is_failure() || event.status.contains("ROLLBACK"))
    });
    // A deletion that is cancelled says why as it returns to the earlier status.
    let last = events.iter().rfind(|event| event.logical_id.is_none() && !event.is_running());
    let reason = own.find_map(|event| event.reason.as_deref());
    let reason = reason.or(last.and_then(|event| event.reason.as_deref())).or(stack_reason);
    reason.map(|reason| Cause::new(None, reason)).into_iter().collect()
}

/// Warnings for the resources that the stack let go of without deleting them.
pub(crate) fn leftovers(events: &[StackEvent], status: &StackStatus) -> Vec<String> {
    let deletions = events.iter().filter(|e| e.logical_id.is_some() && !e.is_running());
    let deletions = deletions.filter(|event| event.status.starts_with("DELETE_"));
    let last: BTreeMap<_, _> = deletions.map(|e| ((&e.path, &e.physical_id), e)).collect();
    let warnings = last.into_values().filter_map(|event| {
        let StackEvent { path, resource_type, .. } = event;
        let what = format!("{path} ({resource_type} {})", event.physical_id.as_deref()?);
        match event.status.as_str() {
            "DELETE_SKIPPED" => Some(format!("{what} is retained, and no longer in the stack")),
            // A stack that ends in failure still holds it.
            "DELETE_FAILED" if status.as_str().ends_with("_COMPLETE") => Some(format!(
                "{what} is orphaned, so delete it yourself: {}",
                event.reason.as_deref().unwrap_or("CloudFormation could not delete it")
            )),
            _ => None,
        }
    });
    warnings.collect()
}

/// How to go on from a status that a failure left.
pub(crate) fn way_out(name: &str, status: &StackStatus) -> Option<String> {
    Some(match status.as_str() {
        "ROLLBACK_COMPLETE" => {
            "fix the cause and deploy again, which deletes the empty stack first".into()
        }
        "UPDATE_ROLLBACK_COMPLETE" | "IMPORT_ROLLBACK_COMPLETE" => {
            "the update was rolled back; fix the cause and deploy again".into()
        }
        "ROLLBACK_FAILED" => format!(
            "resources may have survived, and the stack can only be deleted: run `eksynth destroy \
             {name}`, then deploy again"
        ),
        "CREATE_FAILED" => format!(
            "the stack is paused with live resources: fix the cause and deploy again, or run \
             `eksynth destroy {name}`"
        ),
        "UPDATE_FAILED" => format!(
            "the update is paused: fix the cause and deploy again, or run `eksynth deploy \
             --rollback {name}`"
        ),
        "UPDATE_ROLLBACK_FAILED" => format!(
            "fix the cause, then run `eksynth deploy --rollback {name}`; add `--skip PATH` for a \
             resource that cannot go back"
        ),
        "IMPORT_ROLLBACK_FAILED" => {
            "eksynth knows no safe way on: look at the stack in the CloudFormation console".into()
        }
        "DELETE_FAILED" => format!(
            "remove what is in the way and run `eksynth destroy {name}`; add `--retain PATH` to \
             leave a resource behind"
        ),
        _ => return None,
    })
}
