//! Where a cluster's pods can run.

use eksynth_aws::catalog::OsFamily;
use eksynth_aws::catalog::kubernetes::{EKS_NO_EXECUTE, EKS_NO_SCHEDULE, NO_EXECUTE, NO_SCHEDULE};
use eksynth_core::Json;
use wildmatch::WildMatch;

use super::policy::{any, both};
use super::types::AUTO_SCALING_GROUP;
use super::{
    Addon, CORE_DNS, ClusterRef, Compute, ComputeKind, EBS_CSI_DRIVER, EFS_CSI_DRIVER, Job,
    METRICS_SERVER, UserData, is_literal,
};
use crate::eval::Val;

const CORE_DNS_LABELS: [(&str, &str); 2] =
    [("k8s-app", "kube-dns"), ("eks.amazonaws.com/component", "coredns")];

/// The taint that Kubernetes's own components, and most add-ons, tolerate.
const CRITICAL_ADDONS_ONLY: &str = "CriticalAddonsOnly";
/// CoreDNS tolerates this one too.
const CONTROL_PLANE: &str = "node-role.kubernetes.io/control-plane";

/// Why a node group or Fargate profile certainly takes none of an add-on's pods.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Obstacle<'a> {
    Windows,
    Taint(&'a str),
    /// The add-on's `nodeSelector` asks for this label.
    Label(&'a str),
    NoNodes,
    NotSelected,
}

impl<'a> Compute<'a> {
    /// The selectors of a Fargate profile, each with whether it matches a namespace.
    pub fn selectors(
        &self,
        namespace: &'a str,
    ) -> impl Iterator<Item = (Val<'a>, Option<bool>)> + use<'a> {
        let matches = move |selector: Val<'a>| {
            Some(WildMatch::new(selector.get("Namespace").text()?).matches(namespace))
        };
        self.resource.get("Selectors").members().map(move |selector| (selector, matches(selector)))
    }

    /// Whether a Fargate profile selects CoreDNS's pods, in this namespace.
    pub fn selects_core_dns(&self, namespace: &'a str) -> Option<bool> {
        let is_on_pods = |label: Val<'a>| {
            let key = label.get("Key").text()?;
            let value = label.get("Value").text()?;
            Some(CORE_DNS_LABELS.iter().any(|own| {
                WildMatch::new(key).matches(own.0) && WildMatch::new(value).matches(own.1)
            }))
        };
        any(self.selectors(namespace).map(|(selector, matches)| {
            selector
                .get("Labels")
                .members()
                .fold(matches, |all, label| both(all, || is_on_pods(label)))
        }))
    }

    /// What keeps an add-on's Deployment off it. Without an add-on, that is EKS's own CoreDNS.
    pub fn obstacle(&'a self, addon: Option<&Addon<'a>>) -> Option<Obstacle<'a>> {
        if self.kind == ComputeKind::Fargate {
            let namespace = addon.map_or(Some("kube-system"), Addon::namespace)?;
            let selects = if addon.is_none_or(|addon| addon.name == CORE_DNS) {
                self.selects_core_dns(namespace)
            } else {
                // With a setting of its own, an add-on's pods may have any label.
                any(self.selectors(namespace).map(|(_, matches)| matches))
            };
            return if selects == Some(false) { Some(Obstacle::NotSelected) } else { None };
        }
        if self.os() == Some(OsFamily::Windows) {
            return Some(Obstacle::Windows);
        }
        let is_tolerated = |key: &str| {
            key == CRITICAL_ADDONS_ONLY
                || (key == CONTROL_PLANE && addon.is_none_or(|it| it.name == CORE_DNS))
                || addon.is_some_and(|it| may_tolerate(it.configuration, key))
        };
        let [min, desired, _] = self.sizes();
        let is_empty = if desired.is_absent() { min.int() } else { desired.int() } == Some(0);
        let taint = self.repelling_taints().find(|key| !is_tolerated(key));
        let label = || self.unmet_selector(addon?).map(Obstacle::Label);
        taint.map(Obstacle::Taint).or_else(label).or(is_empty.then_some(Obstacle::NoNodes))
    }

    /// A key of the add-on's `nodeSelector` that its nodes certainly do not match.
    fn unmet_selector(&self, addon: &Addon<'a>) -> Option<&'a str> {
        let selector = match addon.name {
            CORE_DNS | METRICS_SERVER => addon.configuration.get("nodeSelector"),
            EBS_CSI_DRIVER | EFS_CSI_DRIVER => addon.configuration.at("controller/nodeSelector"),
            _ => return None,
        };
        let may_label_itself = |key: &str| {
            self.is_bootstrapped_by_eks() != Some(true)
                || !self.user_data.is_absent()
                    && UserData::of(self).is_none_or(|it| it.has_hidden_lines || it.mentions(key))
        };
        let is_unmet = |(key, wanted): &(&'a str, Val<'a>)| {
            let own = self.resource.get("Labels").get(key);
            // Kubernetes, AWS and other agents add labels under their own prefixes.
            is_literal(key)
                && !key.contains('/')
                && (own.is_absent() || own.differs(*wanted))
                && !may_label_itself(key)
        };
        selector.entries().find(is_unmet).map(|(key, _)| key)
    }

    /// The keys of the taints that keep pods off its nodes for good.
    fn repelling_taints(&'a self) -> impl Iterator<Item = &'a str> {
        let listed = self.resource.get("Taints").items();
        let listed = listed.filter(|taint| {
            matches!(taint.get("Effect").text(), Some(EKS_NO_SCHEDULE | EKS_NO_EXECUTE))
        });
        let repels =
            |taint: &str| matches!(taint.rsplit_once(':'), Some((_, NO_SCHEDULE | NO_EXECUTE)));
        let in_user_data = UserData::of(self).into_iter().flat_map(move |data| {
            let flags =
                data.kubelet_flag("--register-with-taints").flat_map(|list| list.split(','));
            let flags = flags
                .filter(move |taint| repels(taint))
                .filter_map(|taint| taint.split(['=', ':']).next());
            let settings =
                data.kubernetes_settings().into_iter().flat_map(|it| it["node-taints"].entries());
            let any_repels = move |taints: &Json| {
                taints.items().iter().chain([taints]).filter_map(Json::as_str).any(repels)
            };
            flags.chain(settings.filter(move |(_, taints)| any_repels(taints)).map(|(key, _)| key))
        });
        // An agent takes a taint such as `node.cilium.io/agent-not-ready` off once it runs.
        let stays = |key: &&str| is_literal(key) && !key.ends_with("not-ready");
        listed.filter_map(|taint| taint.get("Key").text()).chain(in_user_data).filter(stays)
    }
}

/// Whether a list of tolerations, at any depth of a configuration, may cover a taint.
fn may_tolerate(settings: Val<'_>, taint: &str) -> bool {
    let covers = |toleration: Val<'_>| {
        toleration.get("key").text().is_none_or(|key| key.is_empty() || key == taint)
    };
    settings.is_unknown()
        || settings.entries().any(|(key, value)| match key {
            "tolerations" | "additionalTolerations" => value.members().any(covers),
            _ => value.is_object() && may_tolerate(value, taint),
        })
}

impl<'a> ClusterRef<'a> {
    /// The node groups and Fargate profiles of the stack that may be this cluster's.
    pub fn compute(self) -> impl Iterator<Item = &'a Compute<'a>> + Clone {
        self.stack.possible_compute().iter().filter(move |compute| self.may_be(compute.cluster))
    }

    /// Whether the stack creates the cluster and shows all that can run pods in it at first.
    pub fn shows_all_compute(self) -> bool {
        let is_plain =
            self.cluster.is_some_and(|it| it.auto_mode == Some(false) && !it.is_hybrid());
        let stack = self.stack;
        let recognized = || {
            stack.possible_compute().iter().filter(|it| it.kind == ComputeKind::SelfManaged).count()
        };
        is_plain
            && self.is_here()
            && stack.is_complete()
            && stack.possible(AUTO_SCALING_GROUP).count() == recognized()
    }

    /// Whether nodes that no group here launches may join later, as Karpenter's do.
    pub fn expects_other_nodes(self) -> bool {
        let for_nodes =
            self.entries().filter(|it| it.entry_type.is_none() || it.job() == Some(Job::Nodes));
        let is_for_a_group = |principal| {
            self.compute().any(|group| super::Principal::of(group.role_name).as_ref() == principal)
        };
        self.cluster.is_some_and(|it| it.resource.is_handed_over())
            || for_nodes.into_iter().any(|it| !is_for_a_group(it.principal.as_ref()))
    }

    /// Whether it has Fargate profiles, and nothing else here that runs pods.
    pub fn has_only_fargate(self) -> bool {
        self.compute().next().is_some()
            && !self.compute().any(Compute::is_ec2)
            && self.shows_all_compute()
    }
}
