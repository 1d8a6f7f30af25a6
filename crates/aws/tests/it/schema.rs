use eksynth_aws::schema::{
    self, AttributeKind, Constraint, ResourceSchema, Schema, TagStyle, Type,
};

fn resource(name: &str) -> &'static ResourceSchema {
    schema::resource(name).unwrap_or_else(|| panic!("{name} is missing"))
}

fn at(name: &str, pointer: &str) -> &'static Schema {
    resource(name).properties.at(pointer).unwrap_or_else(|| panic!("{name} lacks {pointer}"))
}

#[test]
fn every_type_property_and_attribute_is_found_by_its_name() {
    fn visit(schema: &Schema) {
        for property in schema.properties {
            assert!(schema.property(property.name).is_some(), "{}", property.name);
            visit(property.schema);
        }
        schema.items.into_iter().chain(schema.values).for_each(visit);
    }
    for known in schema::resources() {
        visit(resource(known.type_name).properties);
        for attribute in known.attributes {
            assert!(known.attribute(attribute.name).is_some(), "{}", attribute.name);
        }
        for pointer in known.create_only.iter().chain(known.conditionally_create_only) {
            at(known.type_name, pointer);
        }
    }
    let eks = schema::resources().iter().filter(|known| known.type_name.starts_with("AWS::EKS::"));
    assert_eq!(eks.count(), 9);
    assert!(schema::resource("AWS::S3::Bucket").is_none());
}

#[test]
fn a_trust_policy_is_an_object_or_a_string() {
    let policy = at("AWS::IAM::Role", "/AssumeRolePolicyDocument");
    assert!(
        policy.allows(Type::Object) && policy.allows(Type::String) && !policy.allows(Type::Array)
    );
    assert!(policy.allows_unknown_keys);
}

#[test]
fn a_map_takes_any_key_and_a_struct_does_not() {
    assert!(at("AWS::EKS::Nodegroup", "/Labels").allows_unknown_keys);
    assert_eq!(at("AWS::EKS::Nodegroup", "/Labels/team").types, [Type::String]);
    assert!(!at("AWS::EKS::Nodegroup", "/ScalingConfig").allows_unknown_keys);
}

#[test]
fn limits_and_constraints_are_kept() {
    assert_eq!(at("AWS::EKS::Cluster", "/Name").max_length, Some(100));
    assert_eq!(at("AWS::EKS::Nodegroup", "/ScalingConfig/MaxSize").minimum, Some(1.0));
    assert!(!at("AWS::EKS::Nodegroup", "/Subnets").insertion_order);
    assert!(
        at("AWS::EC2::VPC", "")
            .constraints
            .contains(&Constraint::ExactlyOne(&["CidrBlock", "Ipv4IpamPoolId"]))
    );
    assert_eq!(
        at("AWS::IAM::Policy", "").constraints,
        [Constraint::AtLeastOne(&["Users", "Groups", "Roles"])]
    );
}

#[test]
fn only_the_ipv6_service_range_is_an_attribute() {
    let cluster = resource("AWS::EKS::Cluster");
    assert!(cluster.attribute("KubernetesNetworkConfig.ServiceIpv6Cidr").is_some());
    assert!(cluster.attribute("KubernetesNetworkConfig.ServiceIpv4Cidr").is_none());
    assert!(cluster.properties.property("Arn").unwrap().read_only);
}

#[test]
fn some_writable_properties_are_attributes_too() {
    let vpc = resource("AWS::EC2::VPC");
    assert_eq!(vpc.attribute("CidrBlock").unwrap().kind, AttributeKind::String);
    assert_eq!(vpc.attribute("Ipv6CidrBlocks").unwrap().kind, AttributeKind::StringList);
}

#[test]
fn tags_are_a_list_a_map_or_absent() {
    for (name, style) in [
        ("AWS::EKS::Cluster", Some(TagStyle::List)),
        ("AWS::EKS::Nodegroup", Some(TagStyle::Map)),
        ("AWS::AutoScaling::AutoScalingGroup", Some(TagStyle::AutoScaling)),
        ("AWS::EC2::LaunchTemplate", None),
    ] {
        assert_eq!(resource(name).tags, style, "{name}");
    }
}
