//! The add-ons whose order and permissions are known, from the Amazon EKS User Guide.

use crate::Preset;

pub(crate) const VPC_CNI: &str = "vpc-cni";
pub(crate) const KUBE_PROXY: &str = "kube-proxy";
pub(crate) const CORE_DNS: &str = "coredns";
pub(crate) const POD_IDENTITY_AGENT: &str = "eks-pod-identity-agent";
pub(crate) const EBS_CSI_DRIVER: &str = "aws-ebs-csi-driver";
const CERT_MANAGER: &str = "cert-manager";

/// What is known of one add-on.
#[derive(Debug)]
pub(super) struct Known {
    pub name: &'static str,
    /// Nodes need it to become ready. It is a DaemonSet, so it is active without any.
    pub before_compute: bool,
    /// Another add-on that must be active first.
    pub after: Option<&'static str>,
    pub namespace: Option<&'static str>,
    pub service_account: Option<&'static str>,
    /// EKS puts an IRSA role on all of the add-on's service accounts; this pattern matches them.
    pub irsa_service_accounts: Option<&'static str>,
    pub managed_policies: &'static [&'static str],
    pub preset: Option<Preset>,
    /// The VPC endpoints that it needs where there is no internet.
    pub endpoints: &'static [&'static str],
}

const UNKNOWN: Known = Known {
    name: "",
    before_compute: false,
    after: None,
    namespace: None,
    service_account: None,
    irsa_service_accounts: None,
    managed_policies: &[],
    preset: None,
    endpoints: &[],
};

const fn running_as(name: &'static str, namespace: &'static str, account: &'static str) -> Known {
    Known { name, namespace: Some(namespace), service_account: Some(account), ..UNKNOWN }
}

static KNOWN: &[Known] = &[
    Known { before_compute: true, ..running_as(VPC_CNI, "kube-system", "aws-node") },
    Known { name: KUBE_PROXY, before_compute: true, ..UNKNOWN },
    Known { name: POD_IDENTITY_AGENT, before_compute: true, ..UNKNOWN },
    Known { name: CORE_DNS, ..UNKNOWN },
    Known { name: CERT_MANAGER, ..UNKNOWN },
    Known { name: "adot", after: Some(CERT_MANAGER), ..UNKNOWN },
    Known { name: "aws-guardduty-agent", endpoints: &["guardduty-data"], ..UNKNOWN },
    Known {
        managed_policies: &["AmazonEBSCSIDriverPolicy"],
        ..running_as(EBS_CSI_DRIVER, "kube-system", "ebs-csi-controller-sa")
    },
    Known {
        irsa_service_accounts: Some("efs-csi-*"),
        managed_policies: &["AmazonEFSCSIDriverPolicy"],
        endpoints: &["elasticfilesystem"],
        ..running_as("aws-efs-csi-driver", "kube-system", "efs-csi-controller-sa")
    },
    Known {
        managed_policies: &["AmazonFSxFullAccess"],
        endpoints: &["fsx"],
        ..running_as("aws-fsx-csi-driver", "kube-system", "fsx-csi-controller-sa")
    },
    running_as("aws-mountpoint-s3-csi-driver", "kube-system", "s3-csi-driver-sa"),
    Known {
        managed_policies: &["AWSXrayWriteOnlyAccess", "CloudWatchAgentServerPolicy"],
        endpoints: &["logs", "monitoring", "xray"],
        ..running_as("amazon-cloudwatch-observability", "amazon-cloudwatch", "cloudwatch-agent")
    },
    Known {
        managed_policies: &["CloudWatchNetworkFlowMonitorAgentPublishPolicy"],
        ..running_as(
            "aws-network-flow-monitoring-agent",
            "amazon-network-flow-monitor",
            "aws-network-flow-monitor-agent-service-account",
        )
    },
    Known {
        after: Some(CERT_MANAGER),
        managed_policies: &["AWSPrivateCAConnectorForKubernetesPolicy"],
        endpoints: &["acm-pca"],
        ..running_as(
            "aws-privateca-connector-for-kubernetes",
            "aws-privateca-issuer",
            "aws-privateca-issuer",
        )
    },
    Known {
        preset: Some(Preset::ExternalDns),
        ..running_as("external-dns", "external-dns", "external-dns")
    },
    running_as("fluent-bit", "fluent-bit", "fluent-bit"),
];

impl Known {
    /// Any other add-on comes after compute and needs no permissions.
    pub fn of(name: &str) -> &'static Self {
        KNOWN.iter().find(|known| known.name == name).unwrap_or(&UNKNOWN)
    }

    pub fn needs_permissions(&self) -> bool {
        !self.managed_policies.is_empty() || self.preset.is_some()
    }
}

#[cfg(test)]
mod tests {
    use super::KNOWN;

    #[test]
    fn every_policy_is_in_the_catalog_and_has_an_account_to_go_to() {
        for known in KNOWN {
            for policy in known.managed_policies {
                assert!(eksynth_aws::catalog::managed_policy(policy).is_some(), "{policy}");
            }
            assert!(!known.needs_permissions() || known.service_account.is_some(), "{known:?}");
        }
    }
}
