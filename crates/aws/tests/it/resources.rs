use eksynth_aws::autoscaling::CfnAutoScalingGroupProps;
use eksynth_aws::eks::{CfnClusterProps, CfnNodegroupProps, cluster, nodegroup};
use eksynth_aws::{Tag, ec2, iam};
use eksynth_core::{App, Scope};
use serde_json::{Value, json};

/// The `Resources` of a stack that `build` fills.
fn resources(build: impl FnOnce(&mut Scope<'_>)) -> Value {
    let mut app = App::new();
    build(&mut app.stack("demo"));
    let rendered = app.render();
    assert!(rendered.diagnostics.is_empty(), "{:#?}", rendered.diagnostics);
    let template: Value = serde_json::from_str(&rendered.stacks[0].template.to_compact()).unwrap();
    template["Resources"].clone()
}

#[test]
fn only_the_properties_that_are_set_are_written() {
    let resources = resources(|stack| {
        let role = stack.add("Role", iam::CfnRoleProps::new());
        let subnet = stack.add("Subnet", ec2::CfnSubnetProps::new());
        let network = cluster::ResourcesVpcConfig::new()
            .subnet_ids([subnet.reference()])
            .endpoint_public_access(false);
        let props = CfnClusterProps::new().role_arn(role.attr_arn()).resources_vpc_config(network);
        let cluster = stack.add("Cluster", props);
        stack.props_mut(&cluster).version = Some("1.30".into());
    });
    assert_eq!(resources["Cluster"]["Type"], "AWS::EKS::Cluster");
    assert_eq!(
        resources["Cluster"]["Properties"],
        json!({
            "ResourcesVpcConfig": {"EndpointPublicAccess": false, "SubnetIds": [{"Ref": "Subnet"}]},
            "RoleArn": {"Fn::GetAtt": ["Role", "Arn"]},
            "Version": "1.30",
        })
    );
}

#[test]
fn attributes_with_the_same_words_keep_their_own_accessors() {
    let resources = resources(|stack| {
        let cluster = stack.add("Cluster", CfnClusterProps::new());
        let taints = [
            cluster.attr_certificate_authority_data(),
            cluster.attr_certificate_authority_data_nested(),
        ]
        .map(|data| nodegroup::Taint::new().value(data));
        stack.add("Nodes", CfnNodegroupProps::new().taints(taints));
    });
    assert_eq!(
        resources["Nodes"]["Properties"]["Taints"],
        json!([
            {"Value": {"Fn::GetAtt": ["Cluster", "CertificateAuthorityData"]}},
            {"Value": {"Fn::GetAtt": ["Cluster", "CertificateAuthority.Data"]}},
        ])
    );
}

#[test]
fn an_inherited_tag_takes_the_form_that_each_type_wants() {
    let resources = resources(|stack| {
        stack.tag("team", "infra");
        stack.add("List", CfnClusterProps::new().tags([Tag::new("own", "1")]));
        stack.add("Map", CfnNodegroupProps::new());
        stack.add("Group", CfnAutoScalingGroupProps::new());
        stack.add("Untagged", ec2::CfnRouteProps::new());
    });
    let tags = |id: &str| resources[id]["Properties"]["Tags"].clone();
    assert_eq!(
        tags("List"),
        json!([{"Key": "own", "Value": "1"}, {"Key": "team", "Value": "infra"}])
    );
    assert_eq!(tags("Map"), json!({"team": "infra"}));
    assert_eq!(
        tags("Group"),
        json!([{"Key": "team", "PropagateAtLaunch": true, "Value": "infra"}])
    );
    assert_eq!(tags("Untagged"), Value::Null);
}
