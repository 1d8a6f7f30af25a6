use crate::rules::prelude::*;

code! {
    /// A group launches into one capacity reservation, but has subnets in several zones.
    ///
    /// A reservation is in one zone, so launches in the others fail. Keep the group to that zone.
    pub static CODE = Warning "reservation-in-one-zone";
    source: cite!(ec2_guide, "capacity-reservations-using.md", 70);
}

pub fn check<'a>(cx: Cx<'a>, out: &mut Findings<'a>) {
    for group in cx.node_groups() {
        // A Capacity Block has a rule of its own.
        let is_on_demand = group.launch_data.at("InstanceMarketOptions/MarketType").is_absent();
        let reservation = group.reservation().get("CapacityReservationId");
        if is_on_demand && reservation.is_set() && Subnet::span_zones(&group.subnets) {
            out.add(
                reservation,
                format!(
                    "a reservation is in one zone, but the subnets of {} are in several",
                    group.resource
                ),
            )
            .help("keep the group to the reservation's zone");
        }
    }
}
