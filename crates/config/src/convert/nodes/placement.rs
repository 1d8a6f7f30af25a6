//! Where a group's nodes are: subnets, zones and placement groups.

use super::Group;
use crate::convert::input::Field;

pub(super) fn subnets<'a>(root: Field<'a>, group: &mut Group<'a, '_>) {
    let is_private = group.from.get("privateNetworking").is_true();
    let zones = group.from.get("availabilityZones");
    let ids: Vec<_> =
        group.from.get("subnets").items().filter_map(|it| subnet_id(it, group)).collect();
    if !ids.is_empty() {
        zones.lose("`subnets` chooses the zones already");
        group.to.set("subnetIds", ids);
    } else {
        group.to.add("subnetType", (!is_private).then_some("public"));
        if efa_zone(group).is_none() {
            group.to.add("zones", zones.texts());
        }
    }
    group.from.get("localZones").lose("give the group `subnets` of an existing VPC in that zone");
    let outpost = group.from.get("outpostARN");
    if outpost.text() != root.get("outpost").get("controlPlaneOutpostARN").text() {
        outpost.lose("give the group `subnets` of an existing VPC on that Outpost");
    }
}

fn subnet_id<'a>(subnet: Field<'a>, group: &Group<'a, '_>) -> Option<&'a str> {
    let name = subnet.text()?;
    let is_id = name.starts_with("subnet-") && group.network.is_existing;
    let id = group.network.subnets.get(name).map(|it| it.id).or(is_id.then_some(name));
    if id.is_none() {
        subnet.lose("name a subnet that has an `id` under `vpc.subnets`");
    }
    id
}

/// The one zone of a group with EFA, if the file tells it.
fn efa_zone<'a>(group: &Group<'a, '_>) -> Option<&'a str> {
    if group.has_own_template || !group.from.get("efaEnabled").is_true() {
        return None;
    }
    let [subnets, zones] = ["subnets", "availabilityZones"].map(|key| group.from.get(key).texts());
    match (subnets.as_slice(), zones.as_slice()) {
        ([subnet], _) => group.network.subnets.get(subnet)?.zone,
        ([], [zone]) => Some(zone),
        _ => None,
    }
}

pub(super) fn placement_group(group: &mut Group<'_, '_>) {
    match efa_zone(group) {
        Some(zone) => {
            group.to.set("enableEfaSupport", true);
            group.to.set("placementGroupAvailabilityZone", zone);
        }
        None => group.from.get("efaEnabled").lose_if(
            true,
            "EFA needs one zone: one of `availabilityZones`, or one subnet with an `az`",
        ),
    }
    group.to.add("placementGroup", group.from.get("placement").get("groupName").text());
}
