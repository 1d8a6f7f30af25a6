//! EKS capabilities: controllers that EKS runs for the cluster.

use bon::Builder;
use eksynth_aws::eks::{CfnCapability, CfnCapabilityProps};
use eksynth_core::{Construct, Handle, Node, Scope, ToValue, Value};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Cluster, OnCluster};
use crate::support::{capitalized, collect, keywords, refuse_beside};
use crate::{ManagedPolicy, PolicyStatement, Role, RoleProps, Trust, iam};

keywords! {
    /// The kinds of capability. A cluster takes one of each.
    CapabilityType {
        /// AWS Controllers for Kubernetes.
        Ack = "ACK",
        /// Argo CD, which needs IAM Identity Center.
        ArgoCd = "ARGOCD",
        /// Kube Resource Orchestrator.
        Kro = "KRO",
    }
}

/// An EKS capability.
#[derive(Clone, Debug, Builder, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct CapabilityProps {
    /// Which capability it is. Required.
    #[serde(rename = "type")]
    capability_type: CapabilityType,
    /// The role that it acts as. Default: a new role.
    #[builder(into)]
    role_arn: Option<Value<String>>,
    /// Managed policies for the new role.
    #[serde(default)]
    #[builder(default, with = |policies: impl IntoIterator<Item = impl Into<ManagedPolicy>>| collect(policies))]
    managed_policies: Vec<ManagedPolicy>,
    /// Statements for the new role's inline policy.
    #[serde(default)]
    #[builder(default, with = FromIterator::from_iter)]
    policy_statements: Vec<PolicyStatement>,
    /// CloudFormation's `Configuration`, whose keys may be in camel case: `argoCd: {awsIdc: …}`.
    #[builder(with = |configuration: impl ToValue| configuration.into_value())]
    configuration: Option<Value>,
    /// The key that the entry was first deployed under, so that it can be renamed. Default: its key.
    #[builder(into)]
    id: Option<String>,
}

/// The handle of a capability.
#[derive(Clone, Copy, Debug)]
pub struct Capability {
    node: Node,
    cfn: CfnCapability,
    role: Option<Role>,
}

impl Capability {
    /// The resource behind it.
    pub fn cfn(&self) -> CfnCapability {
        self.cfn
    }

    /// Its role, if it was created here.
    pub fn role(&self) -> Option<Role> {
        self.role
    }
}

impl Handle for Capability {
    fn node(&self) -> Node {
        self.node
    }
}

impl Cluster {
    /// Adds a capability.
    #[track_caller]
    pub fn add_capability(
        &self,
        scope: &mut Scope<'_>,
        name: &str,
        props: CapabilityProps,
    ) -> Capability {
        self.attach(scope, "capabilities", name, props.id.clone(), props)
    }
}

impl Construct for OnCluster<CapabilityProps> {
    type Handle = Capability;

    fn build(self, scope: &mut Scope<'_>) -> Capability {
        let Self { cluster, key, props } = self;
        let role = if props.role_arn.is_some() {
            let keys = [
                ("managedPolicies", !props.managed_policies.is_empty()),
                ("policyStatements", !props.policy_statements.is_empty()),
            ];
            refuse_beside(scope, "roleArn", "a role of your own is not changed", &keys);
            None
        } else {
            let role = RoleProps::builder()
                .trust(Trust::service("capabilities.eks.amazonaws.com").with_session_tags())
                .managed_policies(props.managed_policies)
                .policy_statements(props.policy_statements);
            Some(scope.add("Role", role.build()))
        };
        let mut resource = CfnCapabilityProps::new()
            .cluster_name(cluster.name())
            .capability_name(props.id.unwrap_or(key))
            .r#type(props.capability_type.as_str())
            .delete_propagation_policy("RETAIN");
        resource.role_arn = role.map(|role| role.arn()).or(props.role_arn.map(iam::role_arn));
        let cfn = scope.add("Resource", resource);
        let mut at_resource = scope.at(&cfn);
        at_resource.trace(&[("/Properties", "")]);
        if let Some(configuration) = props.configuration {
            at_resource
                .set_override("/Properties/Configuration", with_capitalized_keys(configuration));
        }
        Capability { node: scope.node(), cfn, role }
    }
}

fn with_capitalized_keys(value: Value) -> Value {
    if let Some(entries) = value.entries() {
        return Value::object(
            entries
                .into_iter()
                .map(|(key, value)| (capitalized(&key), with_capitalized_keys(value))),
        );
    }
    match value.items() {
        Some(items) => Vec::from_iter(items.into_iter().map(with_capitalized_keys)).into_value(),
        None => value,
    }
}
