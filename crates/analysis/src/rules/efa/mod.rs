mod layout;
mod placement;
mod public_address;
mod security_group;
mod unsupported_type;
mod zones;

use super::prelude::*;

group!("EFA and network interfaces": unsupported_type, layout, zones, placement, security_group, public_address);

/// The strategy of the launch template's placement group, with the place that names the group.
fn placement<'a>(group: &Compute<'a>) -> (Val<'a>, Option<&'a str>) {
    let in_template = group.launch_data.get("Placement");
    let names = [
        in_template.get("GroupName"),
        in_template.get("GroupId"),
        group.resource.get("PlacementGroup"),
    ];
    let at = names.into_iter().find(|name| !name.is_absent()).unwrap_or(names[0]);
    let placement_group =
        at.reference().map(|(resource, _)| resource).filter(|it| it.is("AWS::EC2::PlacementGroup"));
    (at, placement_group.and_then(|it| it.get("Strategy").text()))
}
