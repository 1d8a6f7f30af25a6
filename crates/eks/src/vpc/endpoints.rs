//! VPC endpoints, by which private subnets reach AWS services without a NAT gateway.

use std::collections::BTreeMap;

use eksynth_aws::catalog;
use eksynth_aws::ec2::{CfnSecurityGroupProps, CfnVpcEndpointProps, security_group};
use eksynth_core::{Group, Scope, Value, join, pseudo};

use super::{Layout, SubnetType, Vpc};

const GATEWAY_SERVICES: [&str; 2] = ["dynamodb", "s3"];
const PREFIXED_IN_CHINA: [&str; 7] =
    ["cloudformation", "ec2", "ecr.api", "ecr.dkr", "eks", "eks-auth", "sts"];

pub(super) fn group(vpc: &Vpc) -> Group {
    Group::new(vpc, "endpoints")
}

/// `sources` are the ranges that may use the interface endpoints.
pub(super) fn add(
    scope: &mut Scope<'_>,
    vpc: &Vpc,
    required: impl Iterator<Item = String>,
    listed: &[String],
    sources: Vec<String>,
) {
    let region = scope.region().map(str::to_owned);
    let own_prefix = format!("com.amazonaws.{}.", region.as_deref().unwrap_or_default());
    let mut services: BTreeMap<String, String> =
        required.map(|name| (name, "natGateways".into())).collect();
    for (index, name) in listed.iter().enumerate() {
        let short = name.trim_start_matches("cn.").strip_prefix(&own_prefix).unwrap_or(name);
        services.insert(short.to_owned(), format!("endpoints/{index}"));
    }
    if services.is_empty() {
        return;
    }

    let tables = &scope.state_mut::<Layout>(vpc).private_route_tables;
    let route_tables: Value<Vec<String>> = tables.iter().map(|(_, table)| table).collect();
    let parent = scope.add("Endpoints", ());
    let scope = &mut scope.at(&parent);
    let mut security_group = None;
    for (service, field) in services {
        let endpoint = CfnVpcEndpointProps::new()
            .vpc_id(vpc.id())
            .service_name(service_name(&service, region.as_deref()));
        let endpoint = if GATEWAY_SERVICES.contains(&service.as_str()) {
            endpoint.vpc_endpoint_type("Gateway").route_table_ids(&route_tables)
        } else {
            let group =
                security_group.get_or_insert_with(|| add_security_group(scope, vpc, &sources));
            endpoint
                .vpc_endpoint_type("Interface")
                .private_dns_enabled(true)
                .subnet_ids(vpc.subnet_ids(SubnetType::Private))
                .security_group_ids([&*group])
        };
        let endpoint = scope.add_from(&field, &service, endpoint);
        scope.at(&endpoint).join_group(group(vpc));
    }
}

fn service_name(service: &str, region: Option<&str>) -> Value<String> {
    if service.contains("amazonaws.") || service.starts_with("aws.") {
        return service.into();
    }
    let in_china = region.is_some_and(|region| catalog::partition(region) == "aws-cn");
    let prefix = if in_china && PREFIXED_IN_CHINA.contains(&service) { "cn." } else { "" };
    join!(prefix, "com.amazonaws.", pseudo::region(), ".", service)
}

fn add_security_group(scope: &mut Scope<'_>, vpc: &Vpc, sources: &[String]) -> Value<String> {
    let https_from = |cidr| {
        security_group::Ingress::new().ip_protocol("tcp").from_port(443).to_port(443).cidr_ip(cidr)
    };
    let props = CfnSecurityGroupProps::new()
        .group_description("HTTPS from the VPC to its endpoints")
        .vpc_id(vpc.id())
        .security_group_ingress(sources.iter().map(https_from));
    scope.add("SecurityGroup", props).attr_group_id()
}
