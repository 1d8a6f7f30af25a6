//! The resources of a running cluster: what they are called, and who made them.

use std::collections::BTreeMap;

use eksynth_aws::catalog::Arn;
use eksynth_aws::contract::{EksKind, Inventory};
use eksynth_core::{Json, json, pointer};

use super::resolve::unknown;
use super::{defaults, mapping};

/// The tag in which CloudFormation names a resource's stack. It outlasts the stack.
const STACK_ID_TAG: &str = "aws:cloudformation:stack-id";

/// A cluster takes no access entry until it is up, which takes longer than this many seconds. An
/// entry that is as old as the cluster is therefore its creator's.
const CREATION_SECONDS: f64 = 240.0;

/// The access policies that are meant for people, which EKS gives to no entry of its own.
const GRANTED_POLICIES: [&str; 7] = [
    "AmazonEKSAdminPolicy",
    "AmazonEKSAdminViewPolicy",
    "AmazonEKSClusterAdminPolicy",
    "AmazonEKSEditPolicy",
    "AmazonEKSSecretAdminPolicy",
    "AmazonEKSSecretReaderPolicy",
    "AmazonEKSViewPolicy",
];

/// A cluster and all that is attached to it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RunningCluster {
    /// The control plane, and then the rest by kind and name.
    pub resources: Vec<Running>,
    /// The kinds that could not be read, each with the reason.
    pub unread: Vec<(EksKind, String)>,
    /// The ID of its VPC.
    pub vpc_id: Option<String>,
    /// What `Fn::GetAtt` gives for it.
    pub attributes: BTreeMap<&'static str, String>,
}

/// One resource as it runs.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Running {
    /// Its type.
    pub kind: EksKind,
    /// The name of its cluster.
    pub cluster: String,
    /// What tells it from the others of its kind there: a name, a principal, or `NAMESPACE/ACCOUNT`.
    pub name: String,
    /// Its status, if its kind has one.
    pub status: Option<String>,
    /// The properties of a template that would describe it.
    pub properties: Json,
    /// What an import change set knows it by.
    pub identifier: Vec<(&'static str, String)>,
    /// The stack that its tags name. That stack may have let go of it since.
    pub tagged_stack: Option<String>,
    /// Whether EKS made it for another resource, or GuardDuty for itself, and looks after it.
    pub is_eks_own: bool,
    /// Whether it is the access entry that EKS made for the cluster's creator.
    pub is_creators_entry: bool,
    /// Pointers to what EKS says of it that no property stands for.
    pub unmapped: Vec<String>,
}

impl RunningCluster {
    /// Reads EKS's replies.
    pub fn new(inventory: &Inventory) -> Self {
        let cluster = &inventory.cluster;
        let mut resources = vec![Running::new(EksKind::Cluster, cluster, inventory)];
        for (kind, reply) in &inventory.attached {
            resources.push(Running::new(*kind, reply, inventory));
        }
        resources.sort_by(|a, b| (a.kind, &a.name).cmp(&(b.kind, &b.name)));
        // A listing that changes between its pages may name one twice.
        resources.dedup_by(|a, b| a.kind == b.kind && a.name == b.name);

        let attributes = [
            ("Arn", "/arn"),
            ("CertificateAuthorityData", "/certificateAuthority/data"),
            ("ClusterSecurityGroupId", "/resourcesVpcConfig/clusterSecurityGroupId"),
            ("Endpoint", "/endpoint"),
            ("Id", "/id"),
            ("KubernetesNetworkConfig.ServiceIpv6Cidr", "/kubernetesNetworkConfig/serviceIpv6Cidr"),
            ("OpenIdConnectIssuerUrl", "/identity/oidc/issuer"),
        ];
        let text_at = |at: &str| cluster.pointer(at).and_then(text);
        Self {
            resources,
            unread: inventory.unread.clone(),
            vpc_id: text_at("/resourcesVpcConfig/vpcId"),
            attributes: attributes
                .into_iter()
                .filter_map(|(name, at)| Some((name, text_at(at)?)))
                .collect(),
        }
    }

    /// The resource of this kind and name.
    pub fn find(&self, kind: EksKind, name: &str) -> Option<&Running> {
        self.resources.iter().find(|it| it.kind == kind && it.name == name)
    }

    /// Why resources of this kind could not be read.
    pub fn why_unread(&self, kind: EksKind) -> Option<&str> {
        self.unread.iter().find(|(unread, _)| *unread == kind).map(|(_, reason)| reason.as_str())
    }
}

impl Running {
    fn new(kind: EksKind, reply: &Json, inventory: &Inventory) -> Self {
        let mapping::Mapped { mut properties, unmapped } = mapping::eks_resource(kind, reply);
        let cluster = text(&inventory.cluster["name"]).unwrap_or_default();
        if let Some(map) = properties.as_object_mut() {
            if kind != EksKind::Cluster {
                map.insert("ClusterName", &cluster);
            }
            if let Some(associations) = map.get_mut("PodIdentityAssociations") {
                *associations = addon_associations(associations, inventory);
            }
        }
        let name = name_in(kind, &properties).unwrap_or_default();
        let is_entry = kind == EksKind::AccessEntry;
        Self {
            kind,
            status: text(&reply["status"]),
            identifier: identifier(kind, &cluster, &name, reply),
            tagged_stack: text(&reply["tags"][STACK_ID_TAG]),
            is_eks_own: text(&reply["ownerArn"]).is_some()
                || (is_entry && is_entry_of_eks(reply, inventory))
                || is_agent_of_guardduty(reply),
            is_creators_entry: is_entry && is_as_old_as(reply, &inventory.cluster),
            cluster,
            name,
            properties,
            unmapped,
        }
    }

    /// Its ID in a stack.
    pub fn physical_id(&self) -> String {
        let parts: Vec<_> = self.identifier.iter().map(|(_, value)| value.as_str()).collect();
        parts.join("|")
    }

    /// The property that a [`Difference`](super::Difference)'s pointer leads into, and its value.
    /// Lists and embedded text are given whole.
    pub fn property_at(&self, at: &str) -> (String, &Json) {
        let mut place = String::new();
        let mut value = &self.properties;
        for key in pointer::segments(at) {
            if value.as_object().is_none() {
                break;
            }
            place = pointer::child(&place, &key);
            value = &value[&*key];
        }
        (place, value)
    }

    /// Its properties without those that are at their defaults. Tags are a map, and an add-on's
    /// settings are parsed.
    pub fn settings(&self) -> Json {
        defaults::without_defaults(self.kind, defaults::normalized(&self.properties))
    }
}

/// The name that properties give a resource, unless they leave it to CloudFormation.
pub(super) fn name_in(kind: EksKind, properties: &Json) -> Option<String> {
    let property = match kind {
        EksKind::Cluster => "Name",
        EksKind::NodeGroup => "NodegroupName",
        EksKind::FargateProfile => "FargateProfileName",
        EksKind::Addon => "AddonName",
        EksKind::AccessEntry => "PrincipalArn",
        EksKind::IdentityProvider => "IdentityProviderConfigName",
        EksKind::Capability => "CapabilityName",
        EksKind::PodIdentity => {
            let namespace = properties["Namespace"].as_text()?;
            return Some(format!("{namespace}/{}", properties["ServiceAccount"].as_text()?));
        }
    };
    text(&properties[property])
}

/// The primary identifier of the kind's schema, in its order.
fn identifier(
    kind: EksKind,
    cluster: &str,
    name: &str,
    reply: &Json,
) -> Vec<(&'static str, String)> {
    let member = |name: &str| text(&reply[name]).unwrap_or_default();
    let in_cluster = ("ClusterName", cluster.to_owned());
    match kind {
        EksKind::Cluster => vec![("Name", name.into())],
        EksKind::NodeGroup => vec![("Id", format!("{cluster}/{name}"))],
        EksKind::FargateProfile => vec![in_cluster, ("FargateProfileName", name.into())],
        EksKind::Addon => vec![in_cluster, ("AddonName", name.into())],
        EksKind::AccessEntry => vec![("PrincipalArn", name.into()), in_cluster],
        EksKind::PodIdentity => vec![("AssociationArn", member("associationArn"))],
        EksKind::IdentityProvider => {
            vec![("IdentityProviderConfigName", name.into()), in_cluster, ("Type", "oidc".into())]
        }
        EksKind::Capability => vec![("Arn", member("arn"))],
    }
}

/// An add-on's reply names its associations by ARN, where a template describes them.
fn addon_associations(arns: &Json, inventory: &Inventory) -> Json {
    let describe = |arn: &Json| {
        let found =
            replies(inventory, EksKind::PodIdentity).find(|it| it["associationArn"] == *arn)?;
        Some(json!({"RoleArn": &found["roleArn"], "ServiceAccount": &found["serviceAccount"]}))
    };
    let described: Option<Vec<_>> = arns.items().iter().map(describe).collect();
    described.map_or_else(|| unknown("its Pod Identity associations", None), Json::Array)
}

/// EKS makes an entry for itself, and for the role of each group, profile, capability and built-in
/// node pool. One that has been granted more since is no longer only EKS's.
fn is_entry_of_eks(entry: &Json, inventory: &Inventory) -> bool {
    let principal = &entry["principalArn"];
    if principal.as_str().and_then(Arn::parse).is_some_and(Arn::is_service_linked) {
        return true;
    }
    let policies = entry["accessPolicies"].items().iter();
    let mut names = policies.filter_map(|it| it["policyArn"].as_str()?.rsplit('/').next());
    if names.any(|name| GRANTED_POLICIES.contains(&name)) {
        return false;
    }
    let is_role_of =
        |kind, member: &str| replies(inventory, kind).any(|it| it[member] == *principal);
    let groups =
        || replies(inventory, EksKind::NodeGroup).filter(|it| it["nodeRole"] == *principal);
    let is_windows =
        |group: &Json| group["amiType"].as_str().is_some_and(|it| it.starts_with("WINDOWS"));
    match entry["type"].as_str() {
        Some("EC2_LINUX") => groups().next().is_some(),
        Some("EC2_WINDOWS") => groups().any(is_windows),
        Some("FARGATE_LINUX") => is_role_of(EksKind::FargateProfile, "podExecutionRoleArn"),
        Some("EC2") => inventory.cluster["computeConfig"]["nodeRoleArn"] == *principal,
        _ => is_role_of(EksKind::Capability, "roleArn"),
    }
}

/// GuardDuty installs this add-on in every cluster that it watches, and updates it.
fn is_agent_of_guardduty(addon: &Json) -> bool {
    addon["addonName"] == "aws-guardduty-agent" && addon["tags"]["GuardDutyManaged"] == "true"
}

fn is_as_old_as(entry: &Json, cluster: &Json) -> bool {
    let created = |reply: &Json| reply["createdAt"].as_text()?.parse::<f64>().ok();
    let times = created(entry).zip(created(cluster));
    times.is_some_and(|(entry, cluster)| entry - cluster < CREATION_SECONDS)
}

fn replies(inventory: &Inventory, kind: EksKind) -> impl Iterator<Item = &Json> {
    inventory.attached.iter().filter(move |(own, _)| *own == kind).map(|(_, reply)| reply)
}

fn text(value: &Json) -> Option<String> {
    value.as_text().filter(|text| !text.is_empty()).map(str::to_owned)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_resource_that_is_listed_twice_counts_once() {
        let addon = |name: &str| (EksKind::Addon, json!({"addonName": name}));
        let inventory = Inventory {
            cluster: json!({"name": "demo"}),
            attached: ["coredns", "vpc-cni", "coredns"].map(addon).into(),
            ..Inventory::default()
        };
        let resources = RunningCluster::new(&inventory).resources;
        let names: Vec<_> = resources.iter().map(|it| it.name.as_str()).collect();
        assert_eq!(names, ["demo", "coredns", "vpc-cni"]);
    }
}
