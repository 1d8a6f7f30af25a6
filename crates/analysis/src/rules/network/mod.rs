mod control_plane_traffic;
mod endpoint_policy;
mod endpoint_unreachable;
mod gateway_attachment;
mod invalid_cidr;
mod invalid_endpoint;
mod invalid_route;
mod ipv6_subnets;
mod load_balancer_tags;
mod nat_gateway;
mod network_acl;
mod no_way_out;
mod public_address;
mod route_order;
mod secondary_range;
mod security_group_name;
mod security_rule;
mod subnet_outside_vpc;
mod subnet_overlap;
mod subnet_size;
mod subnet_zone;
mod vpc_dns;
mod vpc_mismatch;

group!(
    "Networks":
    control_plane_traffic,
    endpoint_policy,
    endpoint_unreachable,
    gateway_attachment,
    invalid_cidr,
    invalid_endpoint,
    invalid_route,
    ipv6_subnets,
    load_balancer_tags,
    nat_gateway,
    network_acl,
    no_way_out,
    public_address,
    route_order,
    secondary_range,
    security_group_name,
    security_rule,
    subnet_outside_vpc,
    subnet_overlap,
    subnet_size,
    subnet_zone,
    vpc_dns,
    vpc_mismatch,
);
