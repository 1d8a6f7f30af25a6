//! Where a controller's Deployment can run.

use eksynth_aws::catalog::OsFamily;
use eksynth_aws::contract::Controller;
use eksynth_core::{Diagnostic, Json, Scope, Value, json, object};
use wildmatch::WildMatch;

use super::installation::Installation;
use crate::Taint;
use crate::compute::GroupFacts;
use crate::kubernetes::codes::CONTROLLER_CANNOT_RUN;

/// The taint that keeps a group, or Auto Mode's `system` pool, for pods such as these.
const CRITICAL: &str = "CriticalAddonsOnly";

pub(super) struct Hosts {
    tolerations: Vec<Json>,
    /// Whether it is known that there may be only one node to run on.
    pub is_one_node: bool,
}

impl Hosts {
    /// Reports if there is none. The controller may have to wait for Karpenter's.
    pub fn find(scope: &mut Scope<'_>, installation: &mut Installation) -> Self {
        let mut hosts = Self {
            tolerations: vec![json!({"key": CRITICAL, "operator": "Exists"})],
            is_one_node: false,
        };
        let cluster = installation.cluster.clone();
        let facts = cluster.facts();
        let mut selectors = cluster.needs(scope).fargate_selectors.iter();
        let is_on_fargate = selectors.any(|(pattern, has_labels)| {
            !has_labels && WildMatch::new(pattern).matches(&installation.namespace)
        });
        if is_on_fargate || facts.is_auto_mode || cluster.is_existing() {
            return hosts;
        }

        let mut groups = cluster.node_groups(scope);
        groups.retain(|group| group.os != OsFamily::Windows && group.desired_size > 0);
        let is_open = |group: &&GroupFacts| obstacles(group).next().is_none();
        let mut chosen: Vec<_> = groups.iter().filter(is_open).collect();
        if chosen.is_empty() {
            chosen.extend(groups.iter().min_by_key(|group| group.is_accelerated()));
        }
        let taints = chosen.iter().flat_map(|group| obstacles(group));
        hosts.tolerations.extend(taints.filter_map(Taint::toleration));
        hosts.is_one_node = chosen.iter().map(|group| u64::from(group.least_size)).sum::<u64>() < 2;
        if !chosen.is_empty() || facts.has_hybrid_nodes {
            return hosts;
        }

        let karpenter = Controller::Karpenter;
        if installation.controller != karpenter && cluster.has_controller(scope, karpenter) {
            installation.release.depends_on.push(karpenter.key().into());
        } else {
            let message = format!("`{}` has no node to run on", installation.controller.key());
            let help = format!(
                "add a Linux node group with at least one node, or a Fargate profile for `{}`",
                installation.namespace
            );
            scope.report(Diagnostic::new(&CONTROLLER_CANNOT_RUN, message).help(help).allowable());
        }
        hosts
    }

    /// The two keys that every chart here has for it.
    pub fn values(&self) -> Value {
        object! {
            "nodeSelector" => object! { "kubernetes.io/os" => "linux" },
            "tolerations" => &self.tolerations,
        }
    }
}

/// The taints that keep a controller off a group.
fn obstacles(group: &GroupFacts) -> impl Iterator<Item = &Taint> {
    group.taints.iter().filter(|taint| taint.key() != CRITICAL && taint.toleration().is_some())
}
