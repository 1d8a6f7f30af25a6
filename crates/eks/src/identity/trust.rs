//! Trust policies that let one service account of one cluster assume a role.

use eksynth_core::{Scope, Value, intrinsic, join, object};
use wildmatch::WildMatch;

use super::Via;
use super::oidc::{AUDIENCE, issuer, require_irsa};
use crate::{Cluster, PolicyStatement};

/// The pods that may assume a role.
pub(crate) struct Pods<'a> {
    /// Known wherever IRSA is used. Under Pod Identity, EKS supplies an add-on's own.
    pub namespace: Option<&'a str>,
    pub account: &'a str,
    /// For IRSA, a pattern of service accounts in place of the one.
    pub pattern: Option<&'a str>,
}

impl Pods<'_> {
    pub fn trust(&self, scope: &mut Scope<'_>, cluster: &Cluster, via: Via) -> Value {
        let pod_identity = via.pod_identity().then(|| self.through_pod_identity(cluster));
        if !via.irsa() {
            return PolicyStatement::document(pod_identity);
        }
        let provider = require_irsa(scope, cluster);
        if cluster.is_existing() && cluster.facts().existing_oidc_provider_arn.is_none() {
            // Used once, the undeclared provider is reported once.
            return provider.into();
        }
        let statements = pod_identity.into_iter().chain([self.through_irsa(cluster, provider)]);
        // The issuer is part of the condition keys, and CloudFormation computes keys only in text.
        intrinsic::json_string(PolicyStatement::document(statements)).into()
    }

    fn through_pod_identity(&self, cluster: &Cluster) -> PolicyStatement {
        PolicyStatement::allow(["sts:AssumeRole", "sts:TagSession"])
            .for_principal(object! { "Service" => "pods.eks.amazonaws.com" })
            .when("StringEquals", "aws:RequestTag/eks-cluster-arn", cluster.arn())
            .when("StringEquals", "aws:RequestTag/kubernetes-namespace", self.namespace)
            .when("StringEquals", "aws:RequestTag/kubernetes-service-account", self.account)
    }

    fn through_irsa(&self, cluster: &Cluster, provider: Value<String>) -> PolicyStatement {
        let namespace = self.namespace.unwrap_or_default();
        let account = self.account;
        let subject =
            format!("system:serviceaccount:{namespace}:{}", self.pattern.unwrap_or(account));
        let audience = (join!(issuer(cluster), ":aud"), AUDIENCE);
        let subject = (join!(issuer(cluster), ":sub"), subject.as_str());
        let condition = match self.pattern {
            Some(_) => object! {
                "StringEquals" => Value::computed_object([audience]),
                "StringLike" => Value::computed_object([subject]),
            },
            None => object! { "StringEquals" => Value::computed_object([audience, subject]) },
        };
        PolicyStatement::raw(object! {
            "Action" => "sts:AssumeRoleWithWebIdentity",
            "Condition" => condition,
            "Effect" => "Allow",
            "Principal" => object! { "Federated" => provider },
        })
    }
}

impl Cluster {
    pub(crate) fn runs_only_on_fargate(&self, scope: &mut Scope<'_>) -> bool {
        let needs = self.needs(scope);
        !(needs.fargate_selectors.is_empty() || needs.has_linux_nodes || self.facts().is_auto_mode)
    }

    /// Pod Identity, unless pods in the namespace may land on Fargate. Call it in a deferred step.
    pub(crate) fn default_via(&self, scope: &mut Scope<'_>, namespace: Option<&str>) -> Via {
        let on_fargate = match namespace {
            Some(namespace) => {
                let mut selectors = self.needs(scope).fargate_selectors.iter();
                selectors.any(|(pattern, _)| WildMatch::new(pattern).matches(namespace))
            }
            None => self.runs_only_on_fargate(scope),
        };
        if on_fargate { Via::Irsa } else { Via::PodIdentity }
    }
}
