//! A program that uses only documented items. It must go on compiling as it stands.

use std::error::Error;
use std::fmt::Debug;

use eksynth::assertions::{assert_stack, containing, text_containing};
use eksynth::constructs::{
    AccessPolicy, AutoModeProps, ExistingSubnet, LogTypes, RoleDefaults, StorageClassProps,
    UpdateConfig,
};
use eksynth::prelude::*;
use eksynth::{Assembly, Diagnostic, Json, Lock, Report, StackArtifact};

fn platform() -> App {
    let mut app = App::new();
    app.region("eu-west-1").account("111122223333").tag("team", "infra");
    let vpc = VpcProps::builder().cidr("10.8.0.0/16").zones(2).nat_gateways(NatGateways::Single);
    let vpc = app.stack("network").add("Vpc", vpc.build());

    let mut stack = app.stack("platform");
    stack.settings().termination_protection(true);
    RoleDefaults::builder().permissions_boundary("PowerUserAccess").build().apply(&mut stack);
    let cluster = ClusterProps::builder()
        .version("1.36")
        .vpc(&vpc)
        .enabled_cluster_log_types(LogTypes::all())
        .create_encryption_key(true);
    let cluster = stack.add("Cluster", cluster.build());

    let operators = RoleProps::builder().trust(Trust::principal("role/Pipeline")).build();
    let operators = stack.add("Operators", operators);
    cluster.add_admin(&mut stack, &operators);
    let view = AccessPolicy::new("AmazonEKSViewPolicy").in_namespaces(["shop"]);
    let entry = AccessEntryProps::builder().principal("role/Developer").policies([view]);
    cluster.add_access_entry(&mut stack, "developers", entry.build());

    let system = ManagedNodeGroupProps::builder()
        .operating_system(OperatingSystem::Bottlerocket)
        .update_config(UpdateConfig::builder().max_unavailable(2).build());
    cluster.add_managed_node_group(&mut stack, "system", system.build());
    let gpu = NodeGroupProps::builder()
        .instance_types(["g5.xlarge"])
        .scaling_config(ScalingConfig::between(0, 4))
        .labels([("pool", "gpu")])
        .taints([Taint::new("nvidia.com/gpu", TaintEffect::NoSchedule)]);
    let gpu = cluster.add_node_group(&mut stack, "gpu", gpu.build());
    let jobs = FargateProfileProps::builder().selectors([FargateSelector::new("jobs")]);
    cluster.add_fargate_profile(&mut stack, "jobs", jobs.build());

    cluster.add_vpc_cni(&mut stack, VpcCniAddonProps::builder().warm_ip_target(4).build());
    cluster.add_addon(&mut stack, "aws-ebs-csi-driver", AddonProps::default());
    let coredns = AddonProps::builder().configuration_values(json!({"replicaCount": 3}));
    cluster.add_addon(&mut stack, "coredns", coredns.build());
    cluster.add_storage_class(&mut stack, "gp3", StorageClassProps::default());

    let bucket = stack.add("Uploads", CfnResourceProps::new("AWS::S3::Bucket"));
    let objects = join!(bucket.attr::<String>("Arn"), "/*");
    let read = PolicyStatement::allow(["s3:GetObject"]).on([objects]);
    let api = ServiceAccountProps::builder().policy_statements([read]);
    let api = cluster.add_service_account(&mut stack, "shop/api", api.build());
    stack.output("Api", api.role_arn());
    stack.output("Gpu", gpu.name());
    app
}

#[test]
fn a_whole_platform_is_built_from_the_documented_items() -> Result<(), Box<dyn Error>> {
    let assembly = eksynth::synth(platform())?;
    assert_stack(&assembly, "network").has_count("AWS::EC2::NatGateway", 1);
    assert_stack(&assembly, "platform")
        .has_properties("AWS::EKS::Nodegroup", json!({"AmiType": "BOTTLEROCKET_x86_64"}))
        .has_properties("AWS::EKS::PodIdentityAssociation", json!({"Namespace": "shop"}))
        .has_properties(
            "AWS::EKS::Addon",
            json!({"ConfigurationValues": text_containing("replicaCount")}),
        )
        .waits_for("Cluster/Addons/coredns", "Cluster/ManagedNodeGroups/system");
    Ok(())
}

#[test]
fn what_exists_already_is_described_rather_than_looked_up() -> Result<(), Report> {
    let mut app = App::new();
    let mut stack = app.region("us-west-2").stack("auto");
    let subnets =
        [("subnet-0123456789abcdef0", "us-west-2a"), ("subnet-0123456789abcdef1", "us-west-2b")];
    let vpc = VpcProps::builder()
        .id("vpc-0123456789abcdef0")
        .private_subnets(subnets.map(|(id, zone)| ExistingSubnet::new(id).zone(zone)));
    let auto_mode = AutoModeProps::builder().node_pools(["system"]).build();
    let cluster = ClusterProps::builder().version("1.36").vpc(vpc.build()).auto_mode(auto_mode);
    stack.add("Cluster", cluster.admins(["role/Admin"]).build());

    let mut stack = app.stack("extras");
    let cluster = stack.add("Cluster", ClusterProps::from_name("legacy"));
    cluster.add_addon(&mut stack, "metrics-server", AddonProps::default());

    let assembly = eksynth::synth(app)?;
    let pools = json!({"ComputeConfig": {"NodePools": containing("system")}});
    assert_stack(&assembly, "auto").has_properties("AWS::EKS::Cluster", pools);
    assert_stack(&assembly, "extras")
        .has_count("AWS::EKS::Cluster", 0)
        .has_properties("AWS::EKS::Addon", json!({"ClusterName": "legacy"}));
    Ok(())
}

// Losing one of these traits would break callers as surely as losing a method.
const _: () = {
    const fn shared<T: Clone + Debug + Send + Sync + 'static>() {}
    const fn sent<T: Debug + Send + 'static>() {}
    shared::<(Value<String>, Json, Diagnostic, Report, Lock, StackArtifact)>();
    shared::<(Cluster, Vpc, Role, ManagedNodeGroup, NodeGroup, FargateProfile, Addon)>();
    shared::<(ClusterProps, VpcProps, RoleProps, ManagedNodeGroupProps, NodeGroupProps)>();
    sent::<(App, Assembly)>();
};
