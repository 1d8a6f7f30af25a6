//! The outputs that describe a cluster.
//!
//! A stack's main cluster has them under these names. Any other puts a prefix in front.

use eksynth_core::{Json, StackArtifact, Template};

use super::{ClusterRef, metadata};
use crate::eks::CfnCluster;

/// The cluster's name.
pub const CLUSTER_NAME: &str = "ClusterName";
/// The cluster's ARN.
pub const CLUSTER_ARN: &str = "ClusterArn";
/// The URL of its API server.
pub const CLUSTER_ENDPOINT: &str = "ClusterEndpoint";
/// Its certificate authority, in base64.
pub const CERTIFICATE_AUTHORITY_DATA: &str = "CertificateAuthorityData";
/// The security group that EKS makes for it.
pub const CLUSTER_SECURITY_GROUP_ID: &str = "ClusterSecurityGroupId";
/// The URL of its OpenID Connect issuer.
pub const OIDC_ISSUER_URL: &str = "OidcIssuerUrl";
/// The ID of a local cluster on EBS, which takes only tokens that are made for it.
pub const LOCAL_CLUSTER_ID: &str = "LocalClusterId";

/// The clusters that a stack creates or declares.
pub fn own_clusters(stack: &StackArtifact) -> impl Iterator<Item = ClusterRef> {
    let template = &stack.template;
    template.section("Outputs").iter().filter_map(|(name, output)| {
        let prefix = name.strip_suffix(CLUSTER_NAME)?;
        // A database's or ECS's cluster may have outputs for its name and ARN too.
        let is_eks = has(template, prefix, CERTIFICATE_AUTHORITY_DATA)
            || names_a_cluster(template, &output["Value"]);
        let cluster = ClusterRef { stack: stack.name.clone(), output_prefix: prefix.into() };
        (is_eks && has(template, prefix, CLUSTER_ARN)).then_some(cluster)
    })
}

/// The prefix of each cluster whose outputs say how to reach its API server.
pub fn reachable_clusters(template: &Template) -> impl Iterator<Item = &str> {
    let names = template.section("Outputs").keys();
    let prefixes = names.filter_map(|name| name.strip_suffix(CERTIFICATE_AUTHORITY_DATA));
    prefixes.filter(|prefix| has(template, prefix, CLUSTER_ENDPOINT))
}

fn has(template: &Template, prefix: &str, name: &str) -> bool {
    template.section("Outputs").contains_key(&format!("{prefix}{name}"))
}

fn names_a_cluster(template: &Template, value: &Json) -> bool {
    let declared = template.json()["Metadata"][metadata::EXISTING_CLUSTERS].items();
    template.resources_of(CfnCluster::TYPE).any(|(id, _)| value["Ref"] == id)
        || declared.iter().any(|cluster| cluster["name"] == *value)
}
