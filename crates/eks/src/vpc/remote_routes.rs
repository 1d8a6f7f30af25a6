//! Routes to networks outside AWS, for hybrid nodes.

use std::collections::BTreeMap;

use eksynth_aws::ec2::{CfnRouteProps, CfnVpcGatewayAttachmentProps};
use eksynth_core::{CfnResourceProps, Handle, Scope, Tagging, Value, short_hash};

use super::{Layout, Requests, SubnetType, Vpc};

pub(super) struct RemoteRoute {
    cidr: String,
    gateway: Value<String>,
}

impl Vpc {
    /// Routes a range to a transit or virtual private gateway, and attaches that to a new VPC.
    pub(crate) fn route_to(&self, scope: &mut Scope<'_>, cidr: &str, gateway: &Value<String>) {
        let route = RemoteRoute { cidr: cidr.to_owned(), gateway: gateway.clone() };
        scope.state_mut::<Requests>(self).remote_routes.push(route);
    }
}

pub(super) fn add(scope: &mut Scope<'_>, vpc: &Vpc, routes: Vec<RemoteRoute>) {
    if routes.is_empty() {
        return;
    }
    let layout = scope.state_mut::<Layout>(vpc);
    let mut tables = layout.private_route_tables.clone();
    tables.extend(
        layout.control_plane_route_table.clone().map(|table| ("ControlPlane".into(), table)),
    );

    // Clusters that share a VPC may name the same range, and a table holds one route to it.
    let mut routes: Vec<_> =
        routes.into_iter().map(|route| (scope.describe(&route.gateway), route)).collect();
    routes.sort_by(|a, b| (&a.1.cidr, &a.0).cmp(&(&b.1.cidr, &b.0)));
    routes.dedup_by(|a, b| a.0 == b.0 && a.1.cidr == b.1.cidr);

    let parent = scope.add("RemoteRoutes", ());
    let scope = &mut scope.at(&parent);
    let mut attachments = BTreeMap::new();
    for (name, RemoteRoute { cidr, gateway }) in routes {
        let is_transit = !name.starts_with("vgw-");
        let attachment = *attachments.entry(name).or_insert_with_key(|name| {
            let id = format!("Attachment{}", short_hash(name));
            if !is_transit {
                let props =
                    CfnVpcGatewayAttachmentProps::new().vpc_id(vpc.id()).vpn_gateway_id(&gateway);
                return scope.add(&id, props).node();
            }
            let props = CfnResourceProps::new("AWS::EC2::TransitGatewayVpcAttachment")
                .property("SubnetIds", vpc.subnet_ids(SubnetType::Private))
                .property("TransitGatewayId", &gateway)
                .property("VpcId", vpc.id());
            scope.add(&id, props.tags_in(Tagging::list("Tags"))).node()
        });
        for (table_name, table) in &tables {
            let route = CfnRouteProps::new().route_table_id(table).destination_cidr_block(&cidr);
            let route = if is_transit {
                route.transit_gateway_id(&gateway)
            } else {
                route.gateway_id(&gateway)
            };
            let route = scope.add(&format!("{table_name}To{}", cidr.replace('/', "-")), route);
            scope.at(&route).depend_on(&attachment);
        }
    }
}
