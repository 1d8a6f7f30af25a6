use eksynth_core::{App, CfnResourceProps, Json, Template, json};

use crate::testing::{
    comes_after, diagnostics, id_at, managed_policies, only_template, properties, render_in,
    template,
};
use crate::{ClusterProps, RoleDefaults};

const OUTPOST_VPC: &str = "vpc: {id: vpc-1, privateSubnets: [subnet-a]}";

fn cluster(keys: &str) -> String {
    format!("{{version: '1.36', {keys}}}")
}

fn trust(template: &Template, role: &str) -> Json {
    properties(template, role)["AssumeRolePolicyDocument"]["Statement"][0].clone()
}

fn entries(template: &Template) -> Vec<&Json> {
    template.resources_of("AWS::EKS::AccessEntry").map(|(_, entry)| &entry["Properties"]).collect()
}

#[test]
fn every_create_only_default_is_written_from_the_first_deploy() {
    let template = template(&cluster(""));
    let resource = properties(&template, "");
    assert_eq!(resource["Name"], "demo");
    assert_eq!(resource["BootstrapSelfManagedAddons"], false);
    assert_eq!(
        resource["AccessConfig"],
        json!({"AuthenticationMode": "API", "BootstrapClusterCreatorAdminPermissions": false})
    );
    assert_eq!(
        resource["KubernetesNetworkConfig"],
        json!({"IpFamily": "ipv4", "ServiceIpv4Cidr": "172.20.0.0/16"})
    );
    assert_eq!(managed_policies(&template, "Role"), ["AmazonEKSClusterPolicy"]);
    assert_eq!(trust(&template, "Role")["Principal"]["Service"], "eks.amazonaws.com");
    let outputs = [
        "CertificateAuthorityData",
        "ClusterArn",
        "ClusterEndpoint",
        "ClusterName",
        "ClusterSecurityGroupId",
        "OidcIssuerUrl",
        "PrivateSubnetIds",
        "VpcId",
    ];
    assert_eq!(template.section("Outputs").keys().collect::<Vec<_>>(), outputs);
}

#[test]
fn each_control_plane_key_reaches_its_property() {
    for (keys, pointer, expected) in [
        ("name: other", "/Name", json!("other")),
        ("roleArn: 'arn:x'", "/RoleArn", json!("arn:x")),
        ("endpointPublicAccess: false", "/ResourcesVpcConfig/EndpointPublicAccess", json!(false)),
        ("endpointPrivateAccess: false", "/ResourcesVpcConfig/EndpointPrivateAccess", json!(false)),
        (
            "publicAccessCidrs: [2.0.0.0/8, 1.0.0.0/8]",
            "/ResourcesVpcConfig/PublicAccessCidrs",
            json!(["1.0.0.0/8", "2.0.0.0/8"]),
        ),
        (
            "securityGroupIds: [sg-2, sg-1]",
            "/ResourcesVpcConfig/SecurityGroupIds",
            json!(["sg-1", "sg-2"]),
        ),
        (
            "serviceIpv4Cidr: 10.100.0.0/16",
            "/KubernetesNetworkConfig/ServiceIpv4Cidr",
            json!("10.100.0.0/16"),
        ),
        (
            "enabledClusterLogTypes: [scheduler, api]",
            "/Logging/ClusterLogging/EnabledTypes",
            json!([{"Type": "api"}, {"Type": "scheduler"}]),
        ),
        (
            "encryptionKeyArn: 'arn:k'",
            "/EncryptionConfig",
            json!([{"Provider": {"KeyArn": "arn:k"}, "Resources": ["secrets"]}]),
        ),
        (
            "authenticationMode: API_AND_CONFIG_MAP",
            "/AccessConfig/AuthenticationMode",
            json!("API_AND_CONFIG_MAP"),
        ),
        (
            "bootstrapClusterCreatorAdminPermissions: true",
            "/AccessConfig/BootstrapClusterCreatorAdminPermissions",
            json!(true),
        ),
        ("bootstrapSelfManagedAddons: true", "/BootstrapSelfManagedAddons", json!(true)),
        ("deletionProtection: true", "/DeletionProtection", json!(true)),
        ("forceUpdateVersion: true", "/Force", json!(true)),
        ("zonalShift: true", "/ZonalShiftConfig/Enabled", json!(true)),
        ("supportType: STANDARD", "/UpgradePolicy/SupportType", json!("STANDARD")),
        ("controlPlaneScalingTier: TIER-XL", "/ControlPlaneScalingConfig/Tier", json!("tier-xl")),
    ] {
        assert_eq!(
            properties(&template(&cluster(keys)), "").pointer(pointer),
            Some(&expected),
            "{keys}"
        );
    }
}

#[test]
fn private_access_opens_only_the_control_plane_and_only_on_443() {
    let template = template(&cluster(
        "privateAccessCidrs: [10.9.0.0/16], privateAccessSecurityGroupIds: [sg-1]",
    ));
    let expected = json!([
        {"CidrIp": "10.9.0.0/16", "FromPort": 443, "IpProtocol": "tcp", "ToPort": 443},
        {"SourceSecurityGroupId": "sg-1", "FromPort": 443, "IpProtocol": "tcp", "ToPort": 443}
    ]);
    assert_eq!(properties(&template, "EndpointSecurityGroup")["SecurityGroupIngress"], expected);
    assert!(comes_after(&template, "", "EndpointSecurityGroup"));
}

#[test]
fn the_log_group_and_the_key_come_first_and_outlive_the_cluster() {
    let template = template(&cluster(
        "enabledClusterLogTypes: all, logRetentionDays: 30, createEncryptionKey: true",
    ));
    assert_eq!(
        *properties(&template, "LogGroup"),
        json!({"LogGroupName": "/aws/eks/demo/cluster", "RetentionInDays": 30})
    );
    assert_eq!(properties(&template, "Key")["EnableKeyRotation"], true);
    for (path, policy) in [("LogGroup", "RetainExceptOnCreate"), ("Key", "Retain")] {
        assert_eq!(template.json()["Resources"][id_at(&template, path)]["DeletionPolicy"], policy);
        assert!(comes_after(&template, "", path));
    }
}

#[test]
fn auto_mode_switches_three_flags_and_brings_its_roles() {
    let flags = |template: &Template| {
        [
            "/ComputeConfig/Enabled",
            "/StorageConfig/BlockStorage/Enabled",
            "/KubernetesNetworkConfig/ElasticLoadBalancing/Enabled",
        ]
        .map(|pointer| properties(template, "").pointer(pointer).and_then(Json::as_bool))
    };
    assert_eq!(flags(&template(&cluster("autoMode: false"))), [Some(false); 3]);

    let template = template(&cluster("autoMode: true"));
    assert_eq!(flags(&template), [Some(true); 3]);
    assert_eq!(
        properties(&template, "")["ComputeConfig"]["NodePools"],
        json!(["general-purpose", "system"])
    );
    let policies = ["BlockStorage", "Cluster", "Compute", "LoadBalancing", "Networking"];
    assert_eq!(
        managed_policies(&template, "Role"),
        policies.map(|it| format!("AmazonEKS{it}Policy"))
    );
    assert_eq!(trust(&template, "Role")["Action"], json!(["sts:AssumeRole", "sts:TagSession"]));
    assert_eq!(
        managed_policies(&template, "AutoMode/NodeRole"),
        ["AmazonEC2ContainerRegistryPullOnly", "AmazonEKSWorkerNodeMinimalPolicy"]
    );
    assert_eq!(entries(&template).len(), 0, "EKS makes the node role's entry itself");
    assert!(
        comes_after(&template, "", "Vpc/Zone1/PrivateSubnet"),
        "nodes launch in the cluster's subnets"
    );
    assert!(!comes_after(&template, "", "Vpc/Zone1/NatGateway"));
}

#[test]
fn auto_mode_without_pools_gets_an_entry_in_place_of_the_role() {
    let template = template(&cluster(
        "autoMode: {nodePools: [], nodeRoleArn: 'arn:aws:iam::111122223333:role/nodes'}",
    ));
    assert_eq!(properties(&template, "")["ComputeConfig"], json!({"Enabled": true}));
    let [entry] = entries(&template)[..] else { panic!("expected one entry") };
    assert_eq!(
        (entry["Type"].as_str(), entry["PrincipalArn"].as_str()),
        (Some("EC2"), Some("arn:aws:iam::111122223333:role/nodes"))
    );
    assert!(entry["AccessPolicies"].to_string().contains("AmazonEKSAutoNodePolicy"));
}

#[test]
fn hybrid_nodes_get_ranges_rules_routes_a_role_and_an_entry() {
    let remote = |gateway: &str| {
        template(&cluster(&format!(
            "remoteNetworks: {{nodeCidrs: [172.16.0.0/18], podCidrs: [172.17.0.0/18], gatewayId: {gateway}}}"
        )))
    };
    let template = remote("tgw-1");
    let expected = json!({"RemoteNodeNetworks": [{"Cidrs": ["172.16.0.0/18"]}], "RemotePodNetworks": [{"Cidrs": ["172.17.0.0/18"]}]});
    assert_eq!(properties(&template, "")["RemoteNetworkConfig"], expected);
    assert_eq!(
        properties(&template, "EndpointSecurityGroup")["SecurityGroupIngress"].items().len(),
        2
    );
    assert_eq!(trust(&template, "Hybrid/NodeRole")["Principal"]["Service"], "ssm.amazonaws.com");
    assert_eq!(
        managed_policies(&template, "Hybrid/NodeRole"),
        ["AmazonEC2ContainerRegistryPullOnly", "AmazonSSMManagedInstanceCore"]
    );
    assert_eq!(entries(&template)[0]["Type"], "HYBRID_LINUX");

    for (template, property, attachment) in [
        (template, "TransitGatewayId", "AWS::EC2::TransitGatewayVpcAttachment"),
        (remote("vgw-1"), "GatewayId", "AWS::EC2::VPCGatewayAttachment"),
    ] {
        let routes = template
            .resources_of("AWS::EC2::Route")
            .filter(|(_, it)| it["Properties"][property].as_str().is_some());
        let waits: Vec<_> =
            routes.map(|(_, route)| route["DependsOn"][0].as_str().unwrap()).collect();
        assert_eq!(
            waits.len(),
            2 * 4,
            "two ranges in three private tables and the control plane's"
        );
        assert!(waits.iter().all(|id| template.json()["Resources"][*id]["Type"] == attachment));
    }
}

#[test]
fn empty_remote_networks_switch_hybrid_nodes_off() {
    let template = template(&cluster("remoteNetworks: {nodeCidrs: []}"));
    assert_eq!(
        properties(&template, "")["RemoteNetworkConfig"],
        json!({"RemoteNodeNetworks": [], "RemotePodNetworks": []})
    );
    assert_eq!(entries(&template).len(), 0);
}

#[test]
fn each_kind_of_local_cluster_gets_its_own_role_and_defaults() {
    let local = |more: &str| {
        template(&cluster(&format!(
            "{OUTPOST_VPC}, outpost: {{arn: 'arn:o', controlPlaneInstanceType: m5.large, {more}}}"
        )))
    };
    let ebs = local("placementGroupName: racks");
    let resource = properties(&ebs, "");
    assert_eq!(
        resource["AccessConfig"],
        json!({"AuthenticationMode": "CONFIG_MAP", "BootstrapClusterCreatorAdminPermissions": true})
    );
    assert_eq!(resource["BootstrapSelfManagedAddons"], true);
    assert_eq!(resource["ResourcesVpcConfig"]["EndpointPublicAccess"], false);
    assert_eq!(resource["OutpostConfig"]["ControlPlanePlacement"]["GroupName"], "racks");
    assert_eq!(managed_policies(&ebs, "Role"), ["AmazonEKSLocalOutpostClusterPolicy"]);
    assert_eq!(trust(&ebs, "Role")["Principal"]["Service"], "ec2.amazonaws.com");

    let store = local("etcdInstanceType: m5d.large");
    assert_eq!(properties(&store, "")["AccessConfig"]["AuthenticationMode"], "API");
    assert_eq!(
        managed_policies(&store, "Role"),
        ["AmazonEKSClusterPolicy", "AmazonEKSServicePolicy"]
    );
    assert_eq!(trust(&store, "Role")["Principal"]["Service"], "eks.amazonaws.com");
}

#[test]
fn only_ec2_has_a_principal_of_its_own_in_china() {
    for (region, ec2) in
        [("cn-north-1", "ec2.amazonaws.com.cn"), ("us-gov-west-1", "ec2.amazonaws.com")]
    {
        let template =
            only_template(render_in(region, &cluster("autoMode: true, admins: [role/Admin]")));
        assert_eq!(trust(&template, "AutoMode/NodeRole")["Principal"]["Service"], ec2);
        assert_eq!(trust(&template, "Role")["Principal"]["Service"], "eks.amazonaws.com");
        assert!(!template.to_compact().contains("arn:aws:"));
    }
}

#[test]
fn grants_to_one_principal_merge_into_one_entry() {
    let template = template(&cluster(
        "admins: [role/Dev], accessEntries: {
           a: {principal: role/Dev, username: dev, kubernetesGroups: [g], policies: [{name: AmazonEKSEditPolicy, namespaces: [y]}]},
           b: {principal: role/dev, policies: [{name: AmazonEKSEditPolicy, namespaces: [x]}]}}",
    ));
    let [entry] = entries(&template)[..] else { panic!("expected one entry") };
    assert_eq!((&entry["Username"], &entry["KubernetesGroups"]), (&json!("dev"), &json!(["g"])));
    let scopes: Vec<_> = entry["AccessPolicies"]
        .items()
        .iter()
        .map(|policy| policy["AccessScope"].clone())
        .collect();
    assert_eq!(
        scopes,
        [json!({"Type": "cluster"}), json!({"Type": "namespace", "Namespaces": ["x", "y"]})]
    );
}

#[test]
fn an_entry_keeps_its_id_when_it_is_reordered_renamed_or_moved() {
    let ids = |keys: &str| -> Vec<String> {
        template(&cluster(keys))
            .resources_of("AWS::EKS::AccessEntry")
            .map(|(id, _)| id.to_owned())
            .collect()
    };
    let first = ids("admins: [role/A, role/B]");
    assert_eq!(first.len(), 2);
    assert_eq!(ids("admins: [role/B, role/A]"), first);
    assert_eq!(
        ids("admins: [role/B], accessEntries: {renamed: {principal: role/A, id: old}}"),
        first
    );
}

#[test]
fn capabilities_and_identity_providers_carry_their_settings() {
    let template = template(&cluster(
        "capabilities: {cd: {type: ARGOCD, managedPolicies: [ReadOnlyAccess], configuration: {argoCd: {awsIdc: {idcInstanceArn: 'arn:i'}}}}},
         identityProviders: {sso: {issuerUrl: 'https://id.example.com', clientId: k8s, usernameClaim: u, usernamePrefix: up,
                                   groupsClaim: g, groupsPrefix: gp, requiredClaims: {hd: example.com}}}",
    ));
    let capability = properties(&template, "Capabilities/cd");
    assert_eq!(
        capability["Configuration"],
        json!({"ArgoCd": {"AwsIdc": {"IdcInstanceArn": "arn:i"}}})
    );
    assert_eq!(capability["DeletePropagationPolicy"], "RETAIN");
    assert_eq!(managed_policies(&template, "Capabilities/cd/Role"), ["ReadOnlyAccess"]);
    let trust = trust(&template, "Capabilities/cd/Role");
    assert_eq!(trust["Principal"]["Service"], "capabilities.eks.amazonaws.com");
    assert_eq!(trust["Action"][1], "sts:TagSession");
    let expected = json!({
        "IssuerUrl": "https://id.example.com", "ClientId": "k8s", "UsernameClaim": "u", "UsernamePrefix": "up",
        "GroupsClaim": "g", "GroupsPrefix": "gp", "RequiredClaims": [{"Key": "hd", "Value": "example.com"}]
    });
    assert_eq!(properties(&template, "IdentityProviders/sso")["Oidc"], expected);
}

#[test]
fn settings_that_cannot_hold_are_reported_at_their_key() {
    assert_eq!(diagnostics("{}"), ["missing-setting /demo"]);
    for (keys, expected) in [
        (
            "encryptionKeyArn: k, createEncryptionKey: true",
            "conflicting-settings /demo/createEncryptionKey",
        ),
        ("logRetentionDays: 7", "ineffective-setting /demo/logRetentionDays"),
        (
            "endpointPrivateAccess: false, privateAccessCidrs: [10.0.0.0/8]",
            "ineffective-setting /demo/privateAccessCidrs",
        ),
        ("admins: [Admin]", "invalid-principal /demo/admins/0/principal"),
        (
            "admins: [role/A], accessEntries: {n: {principal: role/A, type: EC2_LINUX}}",
            "conflicting-settings /demo/admins/0/type",
        ),
        ("remoteNetworks: {}", "missing-setting /demo/remoteNetworks"),
        ("outpost: {arn: o, controlPlaneInstanceType: m5.large}", "missing-setting /demo/outpost"),
        ("existing: {}, zonalShift: true", "conflicting-settings /demo/zonalShift"),
        ("existing: {}, vpc: {zones: 2}", "missing-setting /demo/vpc"),
        ("vpc: other", "missing-setting /demo/vpc"),
        (
            "capabilities: {k: {type: KRO, roleArn: r, managedPolicies: [p]}}",
            "conflicting-settings /demo/capabilities/k/managedPolicies",
        ),
    ] {
        assert_eq!(diagnostics(&cluster(keys)), [expected], "{keys}");
    }
}

#[test]
fn an_existing_cluster_holds_only_what_is_attached_and_guesses_nothing() {
    let mut app = App::new();
    let mut stack = app.stack("demo");
    let cluster = stack
        .add("Cluster", ClusterProps::from_arn("arn:aws:eks:us-west-2:111122223333:cluster/prod"));
    cluster.add_admin(&mut stack, "role/Admin");
    stack.output("Endpoint", cluster.endpoint());
    let rendered = app.render();
    let [missing] = &rendered.diagnostics[..] else { panic!("{:?}", rendered.diagnostics) };
    assert!(missing.help.as_ref().unwrap().contains("`existing.endpoint`"));
    let template = &rendered.stacks[0].template;
    assert_eq!(template.resources().len(), 1);
    assert_eq!(entries(template)[0]["ClusterName"], "prod");
}

#[test]
fn a_second_cluster_in_a_stack_gets_its_own_name_and_outputs() {
    let mut app = App::new();
    for id in ["Cluster", "blue"] {
        app.region("us-west-2")
            .stack("demo")
            .add(id, ClusterProps::builder().version("1.36").build());
    }
    let template = only_template(app.render());
    let names: Vec<_> = template
        .resources_of("AWS::EKS::Cluster")
        .map(|(_, it)| it["Properties"]["Name"].clone())
        .collect();
    assert_eq!(names, [json!("demo"), json!("demo-blue")]);
    assert!(
        ["ClusterName", "BlueClusterName"]
            .iter()
            .all(|name| template.section("Outputs").contains_key(name))
    );
}

#[test]
fn role_defaults_reach_every_role_that_has_none_of_its_own() {
    let mut app = App::new();
    let mut stack = app.region("us-west-2").stack("demo");
    RoleDefaults::builder()
        .permissions_boundary("arn:b")
        .role_path("/team/")
        .build()
        .apply(&mut stack);
    stack.add("Cluster", ClusterProps::builder().version("1.36").auto_mode(true).build());
    stack.add("Raw", CfnResourceProps::new("AWS::IAM::Role").property("Path", "/own/"));
    let template = only_template(app.render());
    let roles: Vec<_> =
        template.resources_of("AWS::IAM::Role").map(|(_, role)| &role["Properties"]).collect();
    assert!(roles.iter().all(|role| role["PermissionsBoundary"] == "arn:b"));
    assert_eq!(
        roles.iter().map(|role| role["Path"].as_str().unwrap()).collect::<Vec<_>>(),
        ["/team/", "/team/", "/own/"]
    );
}
