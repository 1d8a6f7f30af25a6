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
    let cluster =
        |prefix: &str| ClusterRef { stack: stack.name.clone(), output_prefix: prefix.into() };
    prefixes(&stack.template).map(cluster)
}

/// The prefix of each of those whose outputs say how to reach its API server.
pub fn reachable_clusters(template: &Template) -> impl Iterator<Item = &str> {
    prefixes(template).filter(|prefix| {
        has(template, prefix, CERTIFICATE_AUTHORITY_DATA) && has(template, prefix, CLUSTER_ENDPOINT)
    })
}

fn prefixes(template: &Template) -> impl Iterator<Item = &str> {
    template.section("Outputs").iter().filter_map(|(name, output)| {
        let prefix = name.strip_suffix(CLUSTER_NAME)?;
        // A database's or ECS's cluster may have outputs of such names too.
        let is_ours =
            has(template, prefix, CLUSTER_ARN) && names_a_cluster(template, &output["Value"]);
        is_ours.then_some(prefix)
    })
}

fn has(template: &Template, prefix: &str, name: &str) -> bool {
    template.section("Outputs").contains_key(&format!("{prefix}{name}"))
}

fn names_a_cluster(template: &Template, value: &Json) -> bool {
    let is_named =
        |id: &str, cluster: &Json| value["Ref"] == id || cluster["Properties"]["Name"] == *value;
    let declared = template.json()["Metadata"][metadata::EXISTING_CLUSTERS].items();
    template.resources_of(CfnCluster::TYPE).any(|(id, cluster)| is_named(id, cluster))
        || declared.iter().any(|cluster| cluster["name"] == *value)
}
