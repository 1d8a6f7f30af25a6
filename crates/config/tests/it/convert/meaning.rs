//! What eksctl would deploy is what the template holds.

use eksynth_config::OnLoss;
use eksynth_core::{Json, StackArtifact, json};

use super::*;
use crate::properties;

/// The resource whose construct path, below the cluster, is `path` or its `Resource`.
#[track_caller]
fn resource<'a>(stack: &'a StackArtifact, path: &str) -> &'a Json {
    let wanted = format!("{}/Cluster/{path}", stack.name);
    let is_it = |id: &str| {
        stack.template.path_of(id).is_some_and(|it| it.trim_end_matches("/Resource") == wanted)
    };
    let found = stack.template.resources().iter().find(|(id, _)| is_it(id));
    found.unwrap_or_else(|| panic!("there is no {wanted}")).1
}

#[track_caller]
fn at<'a>(stack: &'a StackArtifact, path: &str) -> &'a Json {
    &resource(stack, path)["Properties"]
}

#[track_caller]
fn launch_data<'a>(stack: &'a StackArtifact, group: &str) -> &'a Json {
    &at(stack, &format!("{group}/LaunchTemplate"))["LaunchTemplateData"]
}

fn cluster(stack: &StackArtifact) -> &Json {
    properties(stack, "AWS::EKS::Cluster")[0]
}

fn addon_names(stack: &StackArtifact) -> Vec<&str> {
    let addons = properties(stack, "AWS::EKS::Addon").into_iter();
    let mut names: Vec<_> = addons.filter_map(|it| it["AddonName"].as_str()).collect();
    names.sort_unstable();
    names
}

#[track_caller]
fn assert_holds(value: &Json, part: &str) {
    assert!(value.to_string().contains(part), "no `{part}` in {value}");
}

#[test]
fn a_bare_file_gets_the_defaults_of_eksctl() {
    let stack = stack_of(&format!("{START}managedNodeGroups: [{{name: a}}]"));
    assert_eq!(properties(&stack, "AWS::EC2::VPC")[0]["CidrBlock"], "192.168.0.0/16");
    assert_eq!(properties(&stack, "AWS::EC2::NatGateway").len(), 1);
    let cluster = cluster(&stack);
    assert_eq!(cluster["Name"], "demo");
    assert_eq!(cluster["KubernetesNetworkConfig"]["ServiceIpv4Cidr"], "10.100.0.0/16");
    assert_eq!(cluster["ResourcesVpcConfig"]["EndpointPublicAccess"], true);
    assert_eq!(cluster["ResourcesVpcConfig"]["EndpointPrivateAccess"], false);
    assert_eq!(cluster["AccessConfig"]["AuthenticationMode"], "API_AND_CONFIG_MAP");
    assert_eq!(cluster["AccessConfig"]["BootstrapClusterCreatorAdminPermissions"], true);
    assert_eq!(addon_names(&stack), ["coredns", "kube-proxy", "metrics-server", "vpc-cni"]);

    let group = at(&stack, "ManagedNodeGroups/a");
    assert_eq!(group["InstanceTypes"], json!(["m5.large"]));
    assert_eq!(group["ScalingConfig"], json!({"MinSize": 2, "DesiredSize": 2, "MaxSize": 2}));
    assert_eq!(group["Subnets"].items().len(), 3);
    for subnet in group["Subnets"].items() {
        let (_, subnet) =
            stack.template.resources().iter().find(|it| subnet["Ref"] == it.0).unwrap();
        assert_eq!(subnet["Properties"]["MapPublicIpOnLaunch"], true);
    }
    let data = launch_data(&stack, "ManagedNodeGroups/a");
    assert_eq!(data["BlockDeviceMappings"][0]["Ebs"]["VolumeSize"], 80);
    assert_eq!(data["MetadataOptions"]["HttpPutResponseHopLimit"], 2);
    assert_eq!(data["MetadataOptions"]["HttpTokens"], "required");
    assert_holds(at(&stack, "ManagedNodeGroups/a/Role"), "AmazonSSMManagedInstanceCore");
}

#[test]
fn missing_sizes_are_filled_as_eksctl_fills_them() {
    for (given, min, max) in [
        ("desiredCapacity: 5", "5", "5"),
        ("minSize: 4", "4", "4"),
        ("maxSize: 7", "2", "7"),
        ("minSize: 1, desiredCapacity: 3", "1", "3"),
        ("desiredCapacity: 0", "0", "0"),
    ] {
        let stack = stack_of(&format!("{START}nodeGroups: [{{name: a, {given}}}]"));
        let group = at(&stack, "NodeGroups/a");
        assert_eq!([&group["MinSize"], &group["MaxSize"]], [min, max], "{given}");
    }
    let stack = stack_of(&format!("{START}managedNodeGroups: [{{name: a, desiredCapacity: 0}}]"));
    assert_eq!(at(&stack, "ManagedNodeGroups/a")["ScalingConfig"]["MaxSize"], 1);
    assert!(!addon_names(&stack).contains(&"metrics-server"), "it would never become active");
}

#[test]
fn a_missing_version_is_the_newest_that_has_the_images_and_is_warned_of() {
    let start = "kind: ClusterConfig\nmetadata: {name: demo, region: eu-west-1}\n";
    let newest = eksynth_aws::catalog::KubernetesVersion::NEWEST.to_string();
    for (family, version) in [("Bottlerocket", newest.as_str()), ("AmazonLinux2", "1.32")] {
        let text = format!("{start}nodeGroups: [{{name: a, amiFamily: {family}}}]");
        assert_eq!(cluster(&stack_of(&text))["Version"], version);
        let warnings = summaries(&converted(&text, OnLoss::Fail).warnings);
        assert!(warnings[0].starts_with("2:1 assumed-value: no version is named"), "{warnings:?}");
    }
}

#[test]
fn the_vpc_takes_the_zones_that_groups_name() {
    let text = format!("{START}nodeGroups: [{{name: a, availabilityZones: [eu-west-1c]}}]");
    let stack = stack_of(&text);
    let subnets = properties(&stack, "AWS::EC2::Subnet").into_iter();
    let zones: std::collections::BTreeSet<_> =
        subnets.map(|it| it["AvailabilityZone"].as_str()).collect();
    assert_eq!(Vec::from_iter(zones), [Some("eu-west-1a"), Some("eu-west-1c")]);
    assert_eq!(at(&stack, "NodeGroups/a")["VPCZoneIdentifier"].items().len(), 1);
    assert_eq!(converted(&text, OnLoss::Fail).warnings.len(), 1);
}

#[test]
fn the_control_plane_keeps_its_settings() {
    let stack = stack_of(NODES);
    let cluster = cluster(&stack);
    assert_eq!(cluster["Version"], "1.35");
    assert_eq!(cluster["KubernetesNetworkConfig"]["ServiceIpv4Cidr"], "172.24.0.0/16");
    assert_eq!(cluster["ResourcesVpcConfig"]["PublicAccessCidrs"], json!(["203.0.113.0/24"]));
    assert_eq!(cluster["ResourcesVpcConfig"]["EndpointPrivateAccess"], true);
    assert_eq!(cluster["UpgradePolicy"]["SupportType"], "STANDARD");
    assert_holds(&cluster["EncryptionConfig"], "key/1234abcd");
    assert_holds(&cluster["Logging"], "audit");
    assert_holds(&cluster["Tags"], "\"0042\"");
    assert_eq!(properties(&stack, "AWS::Logs::LogGroup")[0]["RetentionInDays"], 30);
    assert_eq!(properties(&stack, "AWS::EC2::NatGateway").len(), 2);
}

#[test]
fn managed_groups_keep_their_settings() {
    let stack = stack_of(NODES);
    let (web, data) =
        (at(&stack, "ManagedNodeGroups/web"), launch_data(&stack, "ManagedNodeGroups/web"));
    assert_eq!(web["CapacityType"], "SPOT");
    assert!(web["ScalingConfig"]["DesiredSize"].intrinsic().is_some(), "an autoscaler owns it");
    assert_eq!(web["Taints"][0]["Effect"], "PREFER_NO_SCHEDULE");
    assert_eq!(data["MetadataOptions"]["HttpPutResponseHopLimit"], 1);
    assert_eq!(data["BlockDeviceMappings"][0]["Ebs"]["Throughput"], 250);
    let extra = json!({"VolumeSize": 500, "VolumeType": "io2", "Iops": 100, "Encrypted": true});
    assert_eq!(data["BlockDeviceMappings"][1]["Ebs"], extra);
    assert_holds(&data["TagSpecifications"], "blue-storefront");
    assert_holds(&data["UserData"], "up at $(date) on ${HOSTNAME}");
    assert_holds(&data["UserData"], "localStorage: {strategy: RAID0}");
    let policies = at(&stack, "ManagedNodeGroups/web/Role")["ManagedPolicyArns"].to_string();
    assert!(policies.contains("AmazonS3ReadOnlyAccess") && !policies.contains("AmazonSSM"));

    assert_eq!(at(&stack, "ManagedNodeGroups/edge")["AmiType"], "BOTTLEROCKET_ARM_64");
    let disks = launch_data(&stack, "ManagedNodeGroups/edge")["BlockDeviceMappings"].items();
    let devices: Vec<_> = disks.iter().map(|it| &it["DeviceName"]).collect();
    assert_eq!(devices, ["/dev/xvdb", "/dev/xvda", "/dev/sdg"]);
    assert_holds(&launch_data(&stack, "ManagedNodeGroups/training")["NetworkInterfaces"], "efa");
}

#[test]
fn self_managed_groups_keep_their_settings() {
    let stack = stack_of(NODES);
    let batch = resource(&stack, "NodeGroups/batch");
    let distribution = json!({
        "OnDemandBaseCapacity": 1,
        "OnDemandPercentageAboveBaseCapacity": 10,
        "SpotAllocationStrategy": "lowest-price",
        "SpotMaxPrice": "0.050"
    });
    assert_eq!(batch["Properties"]["MixedInstancesPolicy"]["InstancesDistribution"], distribution);
    assert_eq!(batch["Properties"]["MaxInstanceLifetime"], 604_800);
    assert_holds(&batch["UpdatePolicy"]["AutoScalingRollingUpdate"], "AZRebalance");
    assert_holds(&launch_data(&stack, "NodeGroups/batch")["UserData"], "batch=yes:NoSchedule");
    assert_eq!(at(&stack, "NodeGroups/batch/Role")["RoleName"], "shop-batch");
    assert_holds(at(&stack, "NodeGroups/batch/Role"), "autoscaling:SetDesiredCapacity");

    let legacy = launch_data(&stack, "NodeGroups/legacy");
    assert_eq!(legacy["ImageId"], "ami-0123456789abcdef0");
    assert_eq!(legacy["MetadataOptions"]["HttpTokens"], "optional");
    assert_eq!(legacy["CreditSpecification"]["CpuCredits"], "unlimited");
    assert_eq!(legacy["KeyName"], json!({"Ref": "SshKey1"}));
    assert_holds(properties(&stack, "AWS::EC2::KeyPair")[0], "ssh-ed25519 AAAA");
    assert_holds(&launch_data(&stack, "NodeGroups/reports")["ImageId"], "2022-English-Full");
    assert_eq!(at(&stack, "NodeGroups/reports/WindowsRole")["RoleName"], "shop-reports");
}

#[test]
fn ssh_is_open_to_those_that_eksctl_opens_it_to() {
    for (given, source) in [
        ("ssh: {publicKeyName: k}", Some("0.0.0.0/0")),
        ("ssh: {publicKeyName: k}, privateNetworking: true", Some("192.168.0.0/16")),
        ("ssh: {publicKeyName: k, sourceSecurityGroupIds: [sg-0abc]}", Some("sg-0abc")),
        ("ssh: {publicKeyName: k, allow: false}", None),
        ("ssh: {allow: true}", None),
    ] {
        let text = format!("{START}nodeGroups: [{{name: a, {given}}}]");
        let stack = stacks(&converted(&text, OnLoss::Warn).yaml).remove(0);
        let groups = properties(&stack, "AWS::EC2::SecurityGroup").into_iter();
        let rules = groups.flat_map(|it| it["SecurityGroupIngress"].items());
        let rules = rules.chain(properties(&stack, "AWS::EC2::SecurityGroupIngress"));
        let sources = rules
            .filter(|rule| rule["FromPort"] == 22)
            .filter_map(|rule| rule["CidrIp"].as_str().or(rule["SourceSecurityGroupId"].as_str()));
        assert_eq!(sources.collect::<Vec<_>>(), Vec::from_iter(source), "{given}");
    }
}

#[test]
fn an_existing_vpc_is_used_and_its_subnets_are_found_by_key_and_zone() {
    let stack = stack_of(EXISTING_VPC);
    assert!(properties(&stack, "AWS::EC2::VPC").is_empty());
    let control_plane = json!(["subnet-0123456789abcdef8", "subnet-0123456789abcdef9"]);
    assert_eq!(cluster(&stack)["ResourcesVpcConfig"]["SubnetIds"], control_plane);
    assert_eq!(
        at(&stack, "ManagedNodeGroups/apps")["Subnets"],
        json!(["subnet-0123456789abcdef1"])
    );
    let workers = at(&stack, "NodeGroups/workers");
    assert_eq!(workers["VPCZoneIdentifier"], json!(["subnet-0123456789abcdef0"]));
    let data = launch_data(&stack, "NodeGroups/workers");
    assert_eq!(data["IamInstanceProfile"]["Name"], "Workers");
    assert_holds(&data["SecurityGroupIds"], "sg-0123456789abcdef1");
    let golden = at(&stack, "ManagedNodeGroups/golden");
    assert_eq!(golden["LaunchTemplate"], json!({"Id": "lt-0123456789abcdef0", "Version": "7"}));
}

#[test]
fn mappings_become_access_entries_that_grant_no_more() {
    let stack = stack_of(IDENTITY);
    let entries = properties(&stack, "AWS::EKS::AccessEntry");
    let entry = |end: &str| {
        *entries.iter().find(|it| it["PrincipalArn"].as_str().unwrap().ends_with(end)).unwrap()
    };
    assert_eq!(entries.len(), 5);
    assert_holds(&entry("role/Operator")["AccessPolicies"], "AmazonEKSClusterAdminPolicy");
    assert_eq!(entry("role/OtherNodes")["Type"], "EC2_LINUX");
    let scope = &entry("3333:role/Auditor")["AccessPolicies"][0]["AccessScope"];
    assert_eq!(*scope, json!({"Type": "namespace", "Namespaces": ["ledger"]}));
    assert_eq!(entry("6666:role/Auditor")["KubernetesGroups"], json!(["auditors"]));
    assert!(entry("6666:role/Auditor")["AccessPolicies"].is_null());
    let provider = at(&stack, "IdentityProviders/staff");
    assert_eq!(provider["Oidc"]["GroupsPrefix"], "staff:");
    assert_eq!(provider["Tags"].items().len(), 2, "its own tag and the cluster's");
}

#[test]
fn pods_and_add_ons_get_their_roles_the_way_that_the_file_says() {
    let stack = stack_of(IDENTITY);
    let exporter = at(&stack, "ServiceAccounts/ledger--exporter/Role");
    assert_holds(&exporter["AssumeRolePolicyDocument"], "system:serviceaccount:ledger:exporter");
    assert_holds(&exporter["Policies"], "ledger-exports/${aws:PrincipalAccount}/*");
    assert_holds(
        at(&stack, "ServiceAccounts/default--dns/Role"),
        "route53:ChangeResourceRecordSets",
    );
    let reader = at(&stack, "ServiceAccounts/ledger--reader/PodIdentity");
    assert_eq!(reader["DisableSessionTags"], true);
    assert_eq!(reader["TargetRoleArn"], "arn:aws:iam::444455556666:role/Archive");

    for (name, by_irsa) in
        [("vpc-cni", true), ("aws-ebs-csi-driver", true), ("aws-efs-csi-driver", false)]
    {
        let addon = at(&stack, &format!("Addons/{name}"));
        assert_eq!(addon["PodIdentityAssociations"].is_null(), by_irsa, "{name}");
        assert_eq!(addon["ServiceAccountRoleArn"].is_null(), !by_irsa, "{name}");
    }
    let dns = at(&stack, "Addons/coredns");
    assert_eq!(dns["AddonVersion"], "v1.13.2-eksbuild.1");
    assert_eq!(dns["ConfigurationValues"], r#"{"podLabels":{"critical":"true"},"replicaCount":3}"#);
}

#[test]
fn a_boundary_reaches_only_its_role_unless_all_roles_share_it() {
    let bounded = |stack: &StackArtifact| {
        let roles = properties(stack, "AWS::IAM::Role");
        (roles.iter().filter(|it| !it["PermissionsBoundary"].is_null()).count(), roles.len())
    };
    let stack = stack_of(IDENTITY);
    assert_holds(&at(&stack, "FargateProfiles/jobs/Role")["PermissionsBoundary"], "FargateLimit");
    assert_eq!(bounded(&stack).0, 2);

    let arn = "'arn:aws:iam::111122223333:policy/Limit'";
    let text = format!(
        "{START}iam: {{withOIDC: true, serviceRolePermissionsBoundary: {arn}}}\n\
         nodeGroups: [{{name: a, iam: {{instanceRolePermissionsBoundary: {arn}}}}}]"
    );
    assert_eq!(bounded(&stack_of(&text)), (3, 3));
    assert!(!converted(&text, OnLoss::Fail).yaml.contains("overrides"));
}

#[test]
fn each_mode_is_carried_over() {
    let stack = stack_of(MODES);
    assert_eq!(cluster(&stack)["ComputeConfig"]["NodePools"], json!(["system"]));
    assert_holds(&cluster(&stack)["RemoteNetworkConfig"]["RemotePodNetworks"], "10.71.0.0/16");
    assert_holds(&at(&stack, "AutoMode/NodeRole")["PermissionsBoundary"], "NodeLimit");
    let argo_cd = &at(&stack, "Capabilities/delivery")["Configuration"]["ArgoCd"];
    assert_holds(&argo_cd["AwsIdc"]["IdcInstanceArn"], "ssoins-");

    let stack = stack_of(OUTPOST);
    assert_eq!(cluster(&stack)["OutpostConfig"]["ControlPlaneInstanceType"], "m5.xlarge");
    assert_eq!(cluster(&stack)["ResourcesVpcConfig"]["EndpointPrivateAccess"], true);
    assert_eq!(addon_names(&stack), [""; 0]);

    let stack = stack_of(PRIVATE);
    assert!(properties(&stack, "AWS::EC2::InternetGateway").is_empty());
    assert_eq!(cluster(&stack)["ResourcesVpcConfig"]["EndpointPublicAccess"], false);
    assert_eq!(addon_names(&stack), ["coredns", "vpc-cni"]);
    assert!(
        at(&stack, "ManagedNodeGroups/sealed")["InstanceTypes"]
            .items()
            .contains(&"r7g.xlarge".into())
    );

    let stack = stack_of(&format!("{START}kubernetesNetworkConfig: {{ipFamily: IPv6}}"));
    assert_eq!(cluster(&stack)["KubernetesNetworkConfig"], json!({"IpFamily": "ipv6"}));

    let karpenter = converted(&format!("{START}karpenter: {{version: 1.8.0}}"), OnLoss::Warn);
    let role = at(&stacks(&karpenter.yaml)[0], "Karpenter/ControllerRole").clone();
    assert_holds(&role, "system:serviceaccount:karpenter:karpenter");
}
