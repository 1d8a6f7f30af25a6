//! What the Amazon EKS User Guide says of the add-ons that AWS publishes.

pub(crate) const VPC_CNI: &str = "vpc-cni";
pub(crate) const CORE_DNS: &str = "coredns";
pub(crate) const KUBE_PROXY: &str = "kube-proxy";
pub(crate) const POD_IDENTITY_AGENT: &str = "eks-pod-identity-agent";
pub(crate) const EBS_CSI_DRIVER: &str = "aws-ebs-csi-driver";
pub(crate) const EFS_CSI_DRIVER: &str = "aws-efs-csi-driver";
pub(crate) const METRICS_SERVER: &str = "metrics-server";

pub(crate) struct KnownAddon {
    pub name: &'static str,
    pub namespace: Option<&'static str>,
    /// Whether it stays degraded until a node can take its pods. A DaemonSet does not.
    pub has_deployment: bool,
    /// Those that may be given a role. The first is the one that calls AWS.
    pub service_accounts: &'static [&'static str],
    /// It needs one of these, or else a policy of one's own that allows `action`.
    pub policies: &'static [&'static str],
    pub action: &'static str,
}

const fn named(name: &'static str) -> KnownAddon {
    KnownAddon {
        name,
        namespace: None,
        has_deployment: false,
        service_accounts: &[],
        policies: &[],
        action: "",
    }
}

const fn deployment(name: &'static str, namespace: &'static str) -> KnownAddon {
    KnownAddon { namespace: Some(namespace), has_deployment: true, ..named(name) }
}

const SYSTEM: &str = "kube-system";

pub(crate) static KNOWN_ADDONS: &[KnownAddon] = &[
    KnownAddon { namespace: Some(SYSTEM), service_accounts: &["aws-node"], ..named(VPC_CNI) },
    named(KUBE_PROXY),
    deployment(CORE_DNS, SYSTEM),
    named(POD_IDENTITY_AGENT),
    KnownAddon {
        service_accounts: &["ebs-csi-controller-sa", "ebs-csi-node-sa"],
        policies: &[
            "AmazonEBSCSIDriverPolicy",
            "AmazonEBSCSIDriverPolicyV2",
            "AmazonEBSCSIDriverEKSClusterScopedPolicy",
        ],
        action: "ec2:CreateVolume",
        ..deployment(EBS_CSI_DRIVER, SYSTEM)
    },
    KnownAddon {
        service_accounts: &["efs-csi-controller-sa", "efs-csi-node-sa"],
        policies: &[
            "AmazonEFSCSIDriverPolicy",
            "AmazonElasticFileSystemFullAccess",
            "AmazonS3FilesCSIDriverPolicy",
        ],
        action: "elasticfilesystem:CreateAccessPoint",
        ..deployment(EFS_CSI_DRIVER, SYSTEM)
    },
    KnownAddon {
        service_accounts: &["fsx-csi-controller-sa", "fsx-csi-node-sa"],
        policies: &["AmazonFSxFullAccess"],
        action: "fsx:DescribeFileSystems",
        ..deployment("aws-fsx-csi-driver", SYSTEM)
    },
    KnownAddon {
        service_accounts: &["s3-csi-driver-sa"],
        ..deployment("aws-mountpoint-s3-csi-driver", SYSTEM)
    },
    KnownAddon {
        service_accounts: &["cloudwatch-agent"],
        policies: &[
            "CloudWatchAgentServerPolicy",
            "CloudWatchAgentAdminPolicy",
            "CloudWatchFullAccess",
            "CloudWatchFullAccessV2",
        ],
        action: "logs:PutLogEvents",
        ..deployment("amazon-cloudwatch-observability", "amazon-cloudwatch")
    },
    deployment("adot", "opentelemetry-operator-system"),
    deployment("cert-manager", "cert-manager"),
    deployment("external-dns", "external-dns"),
    deployment("kube-state-metrics", "kube-state-metrics"),
    deployment(METRICS_SERVER, SYSTEM),
    deployment("snapshot-controller", SYSTEM),
    named("amazon-sagemaker-hyperpod-inference"),
    named("amazon-sagemaker-hyperpod-observability"),
    named("amazon-sagemaker-hyperpod-taskgovernance"),
    named("amazon-sagemaker-hyperpod-training-operator"),
    named("amazon-sagemaker-spaces"),
    named("aws-guardduty-agent"),
    named("aws-network-flow-monitoring-agent"),
    named("aws-privateca-connector-for-kubernetes"),
    named("aws-secrets-store-csi-driver-provider"),
    named("eks-node-monitoring-agent"),
    named("fluent-bit"),
    named("prometheus-node-exporter"),
    named("sriov-network-metrics-exporter"),
];

#[cfg(test)]
mod tests {
    use super::KNOWN_ADDONS;

    #[test]
    fn every_policy_is_in_the_catalog() {
        for policy in KNOWN_ADDONS.iter().flat_map(|addon| addon.policies) {
            assert!(eksynth_aws::catalog::managed_policy(policy).is_some(), "{policy}");
        }
    }
}
