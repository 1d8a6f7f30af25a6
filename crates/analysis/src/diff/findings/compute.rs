//! Compute other than node groups that goes while its cluster stays.

use eksynth_core::{Diagnostic, Json, Template};
use ipnet::Ipv4Net;
use wildmatch::WildMatch;

use super::{Both, Context, has_auto_mode};
use crate::diff::compare::Comparison;
use crate::diff::uses::referent;
use crate::diff::{Change, codes, one_line};
use crate::model::Cluster;
use crate::model::types::{
    FARGATE_PROFILE, MANAGED_POLICY, POD_IDENTITY, POLICY, ROLE, ROLE_POLICY, ROUTE,
};

const MOVE_FIRST: &str = "move the workloads to other compute first";

/// The tag by which Karpenter's policy limits it to its own instances.
const KARPENTER_TAG: &str = "karpenter.sh/nodepool";

pub(super) fn check(context: &Context<'_, '_>, findings: &mut Vec<Diagnostic>) {
    let comparison = context.comparison;
    findings.extend(context.staying_clusters().filter_map(|it| auto_mode(comparison, &it)));
    findings.extend(comparison.ends_of(FARGATE_PROFILE).map(|it| fargate_profile(comparison, it)));
    findings.extend(karpenter(context).or_else(|| karpenter_account(comparison)));
    findings.extend(context.staying_clusters().filter_map(|it| hybrid_nodes(comparison, &it)));
}

fn auto_mode(comparison: &Comparison<'_>, cluster: &Both<&Cluster<'_>>) -> Option<Diagnostic> {
    let id = cluster.new.resource.id();
    if !has_auto_mode(comparison.old, id) {
        return None;
    }
    let what = if cluster.new.auto_mode? {
        let pools = |cluster: &Cluster<'_>| -> Option<Vec<String>> {
            let pools = cluster.resource.at("ComputeConfig/NodePools");
            pools.count()?;
            pools.items().map(|pool| Some(format!("`{}`", pool.text()?))).collect()
        };
        let kept = pools(cluster.new)?;
        let mut dropped = pools(cluster.old)?;
        dropped.retain(|pool| !kept.contains(pool));
        if dropped.is_empty() {
            return None;
        }
        format!("drops {} from its node pools, which ends those nodes", dropped.join(" and "))
    } else {
        "leaves Auto Mode, which ends its nodes and load balancers".to_owned()
    };
    let message = format!("`{}` {what}", comparison.name(id));
    let at = "/Properties/ComputeConfig";
    Some(comparison.finding(&codes::COMPUTE_REMOVED, id, at, message).help(MOVE_FIRST))
}

fn fargate_profile(comparison: &Comparison<'_>, change: &Change) -> Diagnostic {
    let id = &change.logical_id;
    let name = comparison.name(id);
    let old = comparison.old.properties(id);
    let profiles = comparison.new.resolved.resources_of(FARGATE_PROFILE);
    let remaining: Vec<_> = profiles
        .map(|(_, profile)| &profile["Properties"])
        .filter(|profile| profile["ClusterName"] == old["ClusterName"])
        .flat_map(|profile| profile["Selectors"].items())
        .collect();
    let is_covered = |selector: &&Json| remaining.iter().any(|other| covers(other, selector));
    let uncovered = old["Selectors"].items().iter().filter(|selector| !is_covered(selector));
    let namespaces: Vec<_> =
        uncovered.map(|it| format!("`{}`", one_line(&it["Namespace"]))).collect();
    if namespaces.is_empty() {
        let message = format!("`{name}` goes, so its pods stop and start again in another profile");
        let finding = comparison.finding(&codes::PODS_DISRUPTED, id, "", message);
        return finding.help("make sure that they can bear a restart");
    }
    let message = format!(
        "`{name}` goes, which stops its pods, and no other profile selects those in {}",
        namespaces.join(", ")
    );
    comparison.finding(&codes::COMPUTE_REMOVED, id, "", message).help(MOVE_FIRST)
}

/// Whether one Fargate selector takes every pod that another does.
fn covers(wider: &Json, selector: &Json) -> bool {
    let matches =
        |pattern: &Json, value: &Json| WildMatch::new(&one_line(pattern)).matches(&one_line(value));
    let is_implied = |label: &Json| {
        let mut own = selector["Labels"].items().iter();
        own.any(|own| {
            matches(&label["Key"], &own["Key"]) && matches(&label["Value"], &own["Value"])
        })
    };
    matches(&wider["Namespace"], &selector["Namespace"])
        && wider["Labels"].items().iter().all(is_implied)
}

/// Karpenter runs inside the cluster, so its permissions are all that a template shows of it.
fn karpenter(context: &Context<'_, '_>) -> Option<Diagnostic> {
    let comparison = context.comparison;
    let id = karpenter_permissions(&comparison.old.resolved)
        .find(|id| comparison.resources.get(id).is_some_and(|change| !change.retained))?;
    let is_elsewhere = karpenter_permissions(&comparison.new.resolved).next().is_some();
    let cluster_goes = context.old.clusters().any(|it| !comparison.stays(it.resource.id()));
    if is_elsewhere || cluster_goes || comparison.new.written.json().is_null() {
        return None;
    }
    let message = format!(
        "Karpenter loses `{}`, and can then neither launch nor end nodes",
        comparison.name(id)
    );
    let help = "first delete its node pools, wait for their nodes to go, and uninstall it";
    Some(comparison.finding(&codes::COMPUTE_REMOVED, id, "", message).help(help))
}

/// The running controller keeps its namespace and service account, whatever the role now trusts.
fn karpenter_account(comparison: &Comparison<'_>) -> Option<Diagnostic> {
    let roles: Vec<_> = karpenter_permissions(&comparison.old.resolved).collect();
    let association = comparison.ends_of(POD_IDENTITY).find(|change| {
        let role = referent(&comparison.old.properties(&change.logical_id)["RoleArn"]);
        role.is_some_and(|role| roles.contains(&role))
    })?;
    let id = &association.logical_id;
    let message =
        format!("the running Karpenter loses its credentials with `{}`", comparison.name(id));
    let help = "keep its namespace and service account, or move the controller at the same time";
    Some(comparison.finding(&codes::COMPUTE_REMOVED, id, "", message).help(help))
}

/// A range of hybrid nodes that the cluster drops, or that the stack stops routing to.
fn hybrid_nodes(comparison: &Comparison<'_>, cluster: &Both<&Cluster<'_>>) -> Option<Diagnostic> {
    const NETWORKS: &str = "RemoteNodeNetworks";
    let kept: Option<Vec<_>> = cluster.new.remote_cidrs(NETWORKS).map(|it| it.ipv4_net()).collect();
    let kept = kept?;
    let is_routed = |template: &Template, range: Ipv4Net| {
        let mut routes = template.resources_of(ROUTE).map(|(_, route)| &route["Properties"]);
        routes.any(|route| {
            let destination = route["DestinationCidrBlock"].as_str().and_then(|it| it.parse().ok());
            destination.is_some_and(|it: Ipv4Net| it.prefix_len() > 0 && it.contains(&range))
        })
    };
    let is_cut_off = |range: &Ipv4Net| {
        let loses_route = is_routed(&comparison.old.resolved, *range)
            && !is_routed(&comparison.new.resolved, *range);
        loses_route || !kept.iter().any(|wider| wider.contains(range))
    };
    let range =
        cluster.old.remote_cidrs(NETWORKS).filter_map(|it| it.ipv4_net()).find(is_cut_off)?;
    let id = cluster.new.resource.id();
    let message =
        format!("the hybrid nodes in {range} would be cut off from `{}`", comparison.name(id));
    let at = "/Properties/RemoteNetworkConfig";
    Some(comparison.finding(&codes::COMPUTE_REMOVED, id, at, message).help(MOVE_FIRST))
}

fn karpenter_permissions(template: &Template) -> impl Iterator<Item = &str> {
    let names_tag = |json: &Json| json.entries().any(|(key, _)| key.ends_with(KARPENTER_TAG));
    let holders = [ROLE, POLICY, ROLE_POLICY, MANAGED_POLICY].into_iter();
    let holders = holders.flat_map(|type_name| template.resources_of(type_name));
    holders.filter(move |(_, holder)| holder.find(&names_tag).is_some()).map(|(id, _)| id)
}
