use crate::rules::prelude::*;

code! {
    /// A role lacks a policy that its job needs.
    ///
    /// EKS refuses the role, or nodes fail to join after a long wait. A cluster needs
    /// `AmazonEKSClusterPolicy`, and four more for Auto Mode. Nodes need `AmazonEKSWorkerNodePolicy` and a
    /// way to pull from ECR. Fargate needs `AmazonEKSFargatePodExecutionRolePolicy`. A policy of your own
    /// that allows the same counts too, and nothing is reported if a role has a policy that cannot be read.
    pub static CODE = Error "role-policy-missing";
}

/// Managed policies of which one will do, the usual first, and what stands for them in one's own.
struct Need(&'static [&'static str], &'static [&'static str]);

const CLUSTER_POLICY: Need = Need(&["AmazonEKSClusterPolicy"], &["ec2:DescribeInstances"]);
const LOCAL_CLUSTER: Need =
    Need(&["AmazonEKSLocalOutpostClusterPolicy"], &["ec2:DescribeInstances", "ecr:BatchGetImage"]);
const SERVICE_POLICY: Need = Need(&["AmazonEKSServicePolicy"], &["ec2:CreateNetworkInterface"]);
const AUTO_MODE: [Need; 5] = [
    CLUSTER_POLICY,
    Need(&["AmazonEKSComputePolicy"], &["ec2:CreateFleet"]),
    Need(&["AmazonEKSBlockStoragePolicy", "AmazonEKSBlockStoragePolicyV2"], &["ec2:CreateVolume"]),
    Need(&["AmazonEKSLoadBalancingPolicy"], &["elasticloadbalancing:CreateLoadBalancer"]),
    Need(&["AmazonEKSNetworkingPolicy"], &["ec2:CreateNetworkInterface"]),
];
const WORKER: Need = Need(&["AmazonEKSWorkerNodePolicy"], &["ec2:DescribeInstances"]);
const AUTO_WORKER: Need = Need(
    &["AmazonEKSWorkerNodeMinimalPolicy", "AmazonEKSWorkerNodePolicy"],
    &["eks-auth:AssumeRoleForPodIdentity"],
);
const PULL: Need = Need(
    &[
        "AmazonEC2ContainerRegistryPullOnly",
        "AmazonEC2ContainerRegistryReadOnly",
        "AmazonEC2ContainerRegistryPowerUser",
        "AmazonEC2ContainerRegistryFullAccess",
    ],
    &["ecr:GetAuthorizationToken", "ecr:BatchGetImage"],
);
const FARGATE: Need = Need(&["AmazonEKSFargatePodExecutionRolePolicy"], PULL.1);
const DESCRIBE_CLUSTER: Need = Need(&["AmazonEKSWorkerNodePolicy"], &["eks:DescribeCluster"]);
const SSM: Need = Need(&["AmazonSSMManagedInstanceCore"], &["ssm:UpdateInstanceInformation"]);

pub fn check<'a>(cx: Cx<'a>, out: &mut Findings<'a>) {
    for (used, role) in cx.roles_in_use() {
        let needs: &[Need] =
            match (used.job, used.cluster.cluster.map(|it| (it.outpost, it.auto_mode))) {
                (Job::Cluster, Some((Some(Outpost::Ebs), _))) => &[LOCAL_CLUSTER],
                (Job::Cluster, Some((Some(Outpost::InstanceStore), _))) => {
                    &[CLUSTER_POLICY, SERVICE_POLICY]
                }
                (Job::Cluster, Some((_, Some(true)))) => &AUTO_MODE,
                (Job::Cluster, Some((Some(_), _))) => &[CLUSTER_POLICY],
                (Job::Nodes, _) => &[WORKER, PULL],
                (Job::AutoModeNodes, _) => &[AUTO_WORKER, PULL],
                (Job::Fargate, _) => &[FARGATE],
                (Job::HybridNodes, _)
                    if role.trusts("ssm.amazonaws.com", "sts:AssumeRole") == Some(true) =>
                {
                    &[DESCRIBE_CLUSTER, PULL, SSM]
                }
                (Job::HybridNodes, _) => &[DESCRIBE_CLUSTER, PULL],
                _ => &[],
            };
        for Need(policies, actions) in needs
            .iter()
            .filter(|Need(policies, actions)| role.may(policies, actions) == Some(false))
        {
            let lacking = if *actions == DESCRIBE_CLUSTER.1 { actions[0] } else { policies[0] };
            // Fargate pulls as well with one of ECR's own policies, and another stack may add to a role.
            let has_substitute = used.job == Job::Fargate && role.may(PULL.0, PULL.1) == Some(true);
            // Whether EKS insists on this one is unconfirmed.
            let is_advised = *policies == SERVICE_POLICY.0;
            let is_certain = !used.is_inferred()
                && !has_substitute
                && !is_advised
                && role.resource.stack.number == cx.number;
            out.add(
                used.site("ManagedPolicyArns"),
                format!("{} is the role of {}, but lacks `{lacking}`", role.resource, used.job),
            )
            .help(if lacking.contains(':') {
                "allow it in a policy of the role"
            } else {
                "attach that policy"
            })
            .certain(is_certain);
        }
    }
}
