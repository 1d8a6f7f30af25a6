//! The permissions of well-known controllers, as their own documentation lists them.

use std::collections::BTreeSet;

use eksynth_core::{Scope, Value, join, pseudo};

use super::policy::{CLUSTER_TAG, allow, grant};
use crate::support::{keywords, regional_arn as arn};
use crate::{Cluster, PolicyStatement, Role};

keywords! {
    /// The permissions that a well-known controller needs.
    Preset {
        /// The AWS Load Balancer Controller: load balancers, target groups and security groups.
        AwsLoadBalancerController = "aws-load-balancer-controller",
        /// The Cluster Autoscaler: resizes this cluster's Auto Scaling groups, and no others.
        ClusterAutoscaler = "cluster-autoscaler",
        /// ExternalDNS: changes records in the account's Route 53 zones.
        ExternalDns = "external-dns",
        /// cert-manager: answers DNS-01 challenges with TXT records in those zones.
        CertManager = "cert-manager",
    }
}

impl Preset {
    /// For [`grant`](super::grant), which completes the cluster's tag.
    pub(crate) fn statements(self) -> Vec<PolicyStatement> {
        match self {
            Self::AwsLoadBalancerController => load_balancer_controller(),
            Self::ClusterAutoscaler => cluster_autoscaler(),
            Self::ExternalDns => external_dns(),
            Self::CertManager => cert_manager(),
        }
    }

    /// The VPC endpoints that it needs where there is no internet. Route 53 has no regional one.
    pub(crate) fn endpoints(self) -> &'static [&'static str] {
        match self {
            Self::AwsLoadBalancerController => &["elasticloadbalancing"],
            Self::ClusterAutoscaler => &["autoscaling", "eks"],
            Self::ExternalDns | Self::CertManager => &[],
        }
    }
}

/// Gives a role the presets' permissions, and its cluster the endpoints that they need.
pub(crate) fn grant_presets(
    scope: &mut Scope<'_>,
    cluster: &Cluster,
    role: Role,
    presets: &[Preset],
) {
    let presets: BTreeSet<_> = presets.iter().collect();
    for service in presets.iter().flat_map(|preset| preset.endpoints()) {
        cluster.require_endpoint(scope, service);
    }
    grant(scope, cluster, role, presets.iter().flat_map(|preset| preset.statements()));
}

fn load_balancer_controller() -> Vec<PolicyStatement> {
    const ELB: &str = "elasticloadbalancing";
    const TAG_IN_REQUEST: &str = "aws:RequestTag/elbv2.k8s.aws/cluster";
    const TAG_ON_RESOURCE: &str = "aws:ResourceTag/elbv2.k8s.aws/cluster";
    let tags_it = |statement: PolicyStatement| statement.when("Null", TAG_IN_REQUEST, "false");
    let owns_it = |statement: PolicyStatement| statement.when("Null", TAG_ON_RESOURCE, "false");
    let keeps_owner = |statement| owns_it(statement).when("Null", TAG_IN_REQUEST, "true");
    let security_groups = || [arn("ec2", "security-group/*")];
    let balancers =
        || ["loadbalancer/app/*/*", "loadbalancer/net/*/*", "targetgroup/*/*"].map(|r| arn(ELB, r));
    let web_acl = "AssociateWebACL DisassociateWebACL GetWebACL GetWebACLForResource";
    vec![
        allow("iam", "CreateServiceLinkedRole").on(["*"]).when(
            "StringEquals",
            "iam:AWSServiceName",
            "elasticloadbalancing.amazonaws.com",
        ),
        allow(
            "ec2",
            "DescribeAccountAttributes DescribeAddresses DescribeAvailabilityZones
             DescribeCoipPools DescribeInstances DescribeInternetGateways DescribeIpamPools
             DescribeNetworkInterfaces DescribeRouteTables DescribeSecurityGroups DescribeSubnets
             DescribeTags DescribeVpcPeeringConnections DescribeVpcs GetCoipPoolUsage
             GetSecurityGroupsForVpc",
        )
        .on(["*"]),
        allow(
            ELB,
            "DescribeCapacityReservation DescribeListenerAttributes DescribeListenerCertificates
             DescribeListeners DescribeLoadBalancerAttributes DescribeLoadBalancers DescribeRules
             DescribeSSLPolicies DescribeTags DescribeTargetGroupAttributes DescribeTargetGroups
             DescribeTargetHealth DescribeTrustStores",
        )
        .on(["*"]),
        allow("acm", "DescribeCertificate ListCertificates").on(["*"]),
        allow("cognito-idp", "DescribeUserPoolClient").on(["*"]),
        allow("iam", "GetServerCertificate ListServerCertificates").on(["*"]),
        allow(
            "shield",
            "CreateProtection DeleteProtection DescribeProtection GetSubscriptionState",
        )
        .on(["*"]),
        allow("waf-regional", web_acl).on(["*"]),
        allow("wafv2", web_acl).on(["*"]),
        // It also opens the nodes' security groups, which it does not own.
        allow(
            "ec2",
            "AuthorizeSecurityGroupIngress CreateSecurityGroup RevokeSecurityGroupIngress",
        )
        .on(["*"]),
        tags_it(allow("ec2", "CreateTags").on(security_groups())).when(
            "StringEquals",
            "ec2:CreateAction",
            "CreateSecurityGroup",
        ),
        keeps_owner(allow("ec2", "CreateTags DeleteTags").on(security_groups())),
        owns_it(allow("ec2", "DeleteSecurityGroup").on(["*"])),
        tags_it(allow(ELB, "CreateLoadBalancer CreateTargetGroup").on(["*"])),
        tags_it(allow(ELB, "AddTags").on(balancers())).when(
            "StringEquals",
            "elasticloadbalancing:CreateAction",
            ["CreateLoadBalancer", "CreateTargetGroup"],
        ),
        keeps_owner(allow(ELB, "AddTags RemoveTags").on(balancers())),
        allow(ELB, "AddTags RemoveTags").on([
            "listener/app",
            "listener/net",
            "listener-rule/app",
            "listener-rule/net",
        ]
        .map(|kind| arn(ELB, format!("{kind}/*/*/*")))),
        owns_it(
            allow(
                ELB,
                "DeleteLoadBalancer DeleteTargetGroup ModifyCapacityReservation ModifyIpPools
                 ModifyListenerAttributes ModifyLoadBalancerAttributes ModifyTargetGroup
                 ModifyTargetGroupAttributes SetIpAddressType SetSecurityGroups SetSubnets",
            )
            .on(["*"]),
        ),
        allow(ELB, "DeregisterTargets RegisterTargets").on([arn(ELB, "targetgroup/*/*")]),
        allow(
            ELB,
            "AddListenerCertificates CreateListener CreateRule DeleteListener DeleteRule
             ModifyListener ModifyRule RemoveListenerCertificates SetRulePriorities SetWebAcl",
        )
        .on(["*"]),
    ]
}

fn cluster_autoscaler() -> Vec<PolicyStatement> {
    vec![
        allow(
            "autoscaling",
            "DescribeAutoScalingGroups DescribeAutoScalingInstances DescribeLaunchConfigurations
             DescribeScalingActivities DescribeTags",
        )
        .on(["*"]),
        allow(
            "ec2",
            "DescribeImages DescribeInstanceTypes DescribeLaunchTemplateVersions
             GetInstanceTypesFromInstanceRequirements",
        )
        .on(["*"]),
        allow("eks", "DescribeNodegroup").on(["*"]),
        // Managed and self-managed groups both carry this tag.
        allow("autoscaling", "SetDesiredCapacity TerminateInstanceInAutoScalingGroup")
            .on(["*"])
            .when("StringEquals", &format!("aws:ResourceTag/{CLUSTER_TAG}"), "owned"),
    ]
}

fn route53(resource: &str) -> [Value<String>; 1] {
    [join!("arn:", pseudo::partition(), ":route53:::", resource)]
}

fn external_dns() -> Vec<PolicyStatement> {
    vec![
        allow(
            "route53",
            "ChangeResourceRecordSets ListResourceRecordSets ListTagsForResource
             ListTagsForResources",
        )
        .on(route53("hostedzone/*")),
        allow("route53", "ListHostedZones").on(["*"]),
    ]
}

fn cert_manager() -> Vec<PolicyStatement> {
    vec![
        allow("route53", "GetChange").on(route53("change/*")),
        allow("route53", "ChangeResourceRecordSets").on(route53("hostedzone/*")).when(
            "ForAllValues:StringEquals",
            "route53:ChangeResourceRecordSetsRecordTypes",
            ["TXT"],
        ),
        allow("route53", "ListResourceRecordSets").on(route53("hostedzone/*")),
        allow("route53", "ListHostedZonesByName").on(["*"]),
    ]
}
