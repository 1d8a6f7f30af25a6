//! A cluster from CloudFormation's resources alone, in subnets that are chosen at deploy time.
//!
//! Nothing is added for you here, but every check still runs.

use std::process::ExitCode;

use eksynth::cfn::eks::access_entry::{AccessPolicy, AccessScope};
use eksynth::cfn::eks::cluster::{AccessConfig, ResourcesVpcConfig};
use eksynth::cfn::eks::nodegroup::ScalingConfig;
use eksynth::cfn::eks::{CfnAccessEntryProps, CfnClusterProps, CfnNodegroupProps};
use eksynth::cfn::iam::CfnRoleProps;
use eksynth::{App, ParameterProps, Value, join, json, pseudo};

fn main() -> ExitCode {
    let mut app = App::new();
    let mut stack = app.stack("resources");
    let subnets = ParameterProps::<Vec<String>>::of_type("List<AWS::EC2::Subnet::Id>")
        .description("Private subnets in at least two zones, with a route to the internet");
    let subnets = stack.add("Subnets", subnets).value();

    let cluster_role = role("eks.amazonaws.com", &["AmazonEKSClusterPolicy"]);
    let cluster_role = stack.add("ClusterRole", cluster_role);
    let access = AccessConfig::new()
        .authentication_mode("API")
        .bootstrap_cluster_creator_admin_permissions(false);
    let network = ResourcesVpcConfig::new().subnet_ids(&subnets).endpoint_private_access(true);
    let cluster = CfnClusterProps::new()
        .version("1.36")
        .role_arn(cluster_role.attr_arn())
        .access_config(access)
        .resources_vpc_config(network);
    let cluster = stack.add("Cluster", cluster);

    let admin_policy = AccessPolicy::new()
        .policy_arn(arn("eks::aws:cluster-access-policy/AmazonEKSClusterAdminPolicy"))
        .access_scope(AccessScope::new().r#type("cluster"));
    let admin = CfnAccessEntryProps::new()
        .cluster_name(cluster.reference())
        .principal_arn(arn(join!("iam::", pseudo::account_id(), ":role/Admin")))
        .access_policies([admin_policy]);
    stack.add("Admin", admin);

    let policies =
        ["AmazonEKSWorkerNodePolicy", "AmazonEKS_CNI_Policy", "AmazonEC2ContainerRegistryPullOnly"];
    let node_role = stack.add("NodeRole", role("ec2.amazonaws.com", &policies));
    let nodes = CfnNodegroupProps::new()
        .cluster_name(cluster.reference())
        .node_role(node_role.attr_arn())
        .subnets(subnets)
        .ami_type("AL2023_ARM_64_STANDARD")
        .instance_types(["m7g.large"])
        .scaling_config(ScalingConfig::new().min_size(1).desired_size(2).max_size(4));
    stack.add("Nodes", nodes);

    stack.output("ClusterName", cluster.reference());
    eksynth::run(app)
}

/// A role that `service` may assume, with some of AWS's managed policies.
fn role(service: &str, policies: &[&str]) -> CfnRoleProps {
    let trust = json!({
        "Version": "2012-10-17",
        "Statement": [{"Effect": "Allow", "Principal": {"Service": service}, "Action": "sts:AssumeRole"}],
    });
    let policies = policies.iter().map(|name| arn(format!("iam::aws:policy/{name}")));
    CfnRoleProps::new()
        .assume_role_policy_document(trust)
        .managed_policy_arns(Value::from_iter(policies))
}

/// An ARN that is right in every partition, from the service's name on.
fn arn(rest: impl Into<Value<String>>) -> Value<String> {
    join!("arn:", pseudo::partition(), ":", rest.into())
}
