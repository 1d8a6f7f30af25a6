//! An `AWS::EKS::Addon`, with its configuration parsed once.

use eksynth_core::Json;
use serde::Deserialize;

use super::ClusterRef;
use super::types::ADDON;
use crate::eval::{Resource, Stack, Val, has_symbols};

pub(crate) const VPC_CNI: &str = "vpc-cni";
pub(crate) const CORE_DNS: &str = "coredns";
pub(crate) const KUBE_PROXY: &str = "kube-proxy";
pub(crate) const POD_IDENTITY_AGENT: &str = "eks-pod-identity-agent";

/// More aliases than any settings file has; nested, they would take gigabytes to expand.
const MAX_YAML_ALIASES: usize = 16;

/// The add-ons that run a Deployment, and so stay degraded until a node can take its pods.
const WITH_DEPLOYMENT: [&str; 12] = [
    "adot",
    "amazon-cloudwatch-observability",
    "aws-ebs-csi-driver",
    "aws-efs-csi-driver",
    "aws-fsx-csi-driver",
    "aws-mountpoint-s3-csi-driver",
    "cert-manager",
    CORE_DNS,
    "external-dns",
    "kube-state-metrics",
    "metrics-server",
    "snapshot-controller",
];

/// How an add-on that calls AWS gets its permissions.
pub(crate) struct Caller {
    pub addon: &'static str,
    pub namespace: &'static str,
    /// The first is the one that calls AWS; the others may be given a role too.
    pub service_accounts: &'static [&'static str],
    /// Any one of these will do, and so will a policy of one's own that allows `action`.
    pub policies: &'static [&'static str],
    pub action: &'static str,
}

static CALLERS: [Caller; 6] = [
    Caller {
        addon: VPC_CNI,
        namespace: "kube-system",
        service_accounts: &["aws-node"],
        policies: &[],
        action: "",
    },
    Caller {
        addon: "aws-ebs-csi-driver",
        namespace: "kube-system",
        service_accounts: &["ebs-csi-controller-sa", "ebs-csi-node-sa"],
        policies: &[
            "AmazonEBSCSIDriverPolicy",
            "AmazonEBSCSIDriverPolicyV2",
            "AmazonEBSCSIDriverEKSClusterScopedPolicy",
        ],
        action: "ec2:CreateVolume",
    },
    Caller {
        addon: "aws-efs-csi-driver",
        namespace: "kube-system",
        service_accounts: &["efs-csi-controller-sa", "efs-csi-node-sa"],
        policies: &["AmazonEFSCSIDriverPolicy", "AmazonElasticFileSystemFullAccess"],
        action: "elasticfilesystem:CreateAccessPoint",
    },
    Caller {
        addon: "aws-fsx-csi-driver",
        namespace: "kube-system",
        service_accounts: &["fsx-csi-controller-sa", "fsx-csi-node-sa"],
        policies: &["AmazonFSxFullAccess"],
        action: "fsx:DescribeFileSystems",
    },
    Caller {
        addon: "aws-mountpoint-s3-csi-driver",
        namespace: "kube-system",
        service_accounts: &["s3-csi-driver-sa"],
        policies: &[],
        action: "",
    },
    Caller {
        addon: "amazon-cloudwatch-observability",
        namespace: "amazon-cloudwatch",
        service_accounts: &["cloudwatch-agent"],
        policies: &["CloudWatchAgentServerPolicy"],
        action: "cloudwatch:PutMetricData",
    },
];

pub(crate) struct Addon<'a> {
    pub resource: Resource<'a>,
    /// Empty if it is unknown.
    pub name: &'a str,
    pub cluster: ClusterRef<'a>,
    /// `ConfigurationValues`, parsed. Undecided if it does not parse.
    pub configuration: Val<'a>,
    /// The parser's complaint.
    pub configuration_fault: Option<String>,
}

impl<'a> Addon<'a> {
    pub fn of(resource: Resource<'a>) -> &'a Self {
        resource.model().addon.get_or_init(|| {
            let written = resource.get("ConfigurationValues");
            // What is no JSON may still be YAML.
            let parsed = written.document().or_else(|json_fault| {
                let text = written.partial().unwrap_or_default();
                match parse_yaml(text) {
                    Some(Ok(json)) => Ok(written.parsed(json)),
                    Some(Err(_)) if text.trim_start().starts_with('{') => Err(json_fault),
                    Some(Err(fault)) if !has_symbols(text) => Err(fault),
                    _ => Ok(written.undecided()),
                }
            });
            Box::new(Self {
                resource,
                name: resource.get("AddonName").text().unwrap_or_default(),
                cluster: ClusterRef::of(resource),
                configuration: *parsed.as_ref().unwrap_or(&written.undecided()),
                configuration_fault: parsed.err(),
            })
        })
    }

    pub fn has_deployment(&self) -> bool {
        WITH_DEPLOYMENT.contains(&self.name)
    }

    pub fn caller(&self) -> Option<&'static Caller> {
        CALLERS.iter().find(|caller| caller.addon == self.name)
    }

    /// One of the VPC CNI's environment variables.
    pub fn env(&self, name: &'a str) -> Val<'a> {
        self.configuration.get("env").get(name)
    }
}

impl<'a> ClusterRef<'a> {
    /// The cluster's add-on of this name, if it may have one.
    pub fn addon(self, name: &str) -> Option<&'a Addon<'a>> {
        self.attached(ADDON).into_iter().map(Addon::of).find(|addon| addon.name == name)
    }

    /// Whether the stack creates the cluster, and certainly without the add-on of this name.
    pub fn lacks_addon(self, name: &str) -> bool {
        let may_be_it = |addon: &Addon<'a>| {
            (addon.name == name || addon.name.is_empty())
                && (addon.cluster.same(self) || addon.cluster.cluster.is_none())
        };
        self.is_here()
            && self.stack.is_complete()
            && !self.stack.possible(ADDON).map(Addon::of).any(may_be_it)
    }

    /// Whether EKS installs unmanaged copies of the CNI, kube-proxy and CoreDNS.
    pub fn bootstraps_addons(self) -> Option<bool> {
        self.cluster?.resource.get("BootstrapSelfManagedAddons").bool_or(true)
    }
}

impl<'a> Stack<'a> {
    /// The add-ons that are certain to be created.
    pub fn addons(&'a self) -> impl Iterator<Item = &'a Addon<'a>> {
        self.resources(ADDON).map(Addon::of)
    }

    /// Those of them that are the VPC CNI.
    pub fn cnis(&'a self) -> impl Iterator<Item = &'a Addon<'a>> {
        self.addons().filter(|addon| addon.name == VPC_CNI)
    }
}

/// The first document of embedded YAML. `None` if it is not safe to read.
pub(super) fn parse_yaml(text: &str) -> Option<Result<Json, String>> {
    if text.contains('&') && text.matches('*').count() > MAX_YAML_ALIASES {
        return None;
    }
    let document = serde_yaml::Deserializer::from_str(text).next()?;
    Some(Json::deserialize(document).map_err(|error| error.to_string()))
}
