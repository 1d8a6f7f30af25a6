//! What an edit does to a resource: whether it is replaced, rolls its nodes, or gets new attributes.

use eksynth_aws::schema::{self, ResourceSchema};
use eksynth_core::{Json, pointer};

use super::compare::Comparison;
use super::resolve::is_true;
use super::{
    Action, Change, LAUNCH_TEMPLATE, MANAGED_GROUP, PropertyChange, SCALING_GROUP, SUBNET, VPC,
};

/// The properties of a managed group that EKS changes by a version update.
pub(super) const VERSION: [&str; 2] = ["/Properties/Version", "/Properties/ReleaseVersion"];
pub(super) const TEMPLATE_VERSION: &str = "/Properties/LaunchTemplate";

/// The properties of an Auto Scaling group that set its update policy off.
const LAUNCH_SETTINGS: [&str; 5] = [
    "/Properties/LaunchConfigurationName",
    "/Properties/LaunchTemplate",
    "/Properties/MixedInstancesPolicy",
    "/Properties/PlacementGroup",
    "/Properties/VPCZoneIdentifier",
];

/// Settles whether an edit is a replacement or a roll, and whether the old resource survives.
pub(super) fn judge(comparison: &Comparison<'_>, change: &mut Change, old: &Json, new: &Json) {
    let schema = schema::resource(&change.type_name).filter(|_| !change.properties.is_empty());
    let mut replacing = schema.map_or_else(Vec::new, |it| replacing(comparison, it, old, new));
    replacing.push("/Type".to_owned());
    for property in &mut change.properties {
        property.replaces = replacing.iter().any(|at| property.overlaps(at));
    }
    if change.properties.iter().any(|property| property.replaces) {
        change.action = Action::Replace;
    }
    let retains = |policy: &Json| policy.as_str().is_some_and(|it| it.starts_with("Retain"));
    match change.action {
        // The policy in force is the deployed one.
        Action::Remove => change.retained = retains(&old["DeletionPolicy"]),
        Action::Replace => change.retained = retains(&new["UpdateReplacePolicy"]),
        Action::Modify => change.rolls_nodes = rolls(change, &new["UpdatePolicy"]),
        Action::Add => {}
    }
}

/// The pointers at which a difference replaces the resource.
fn replacing(
    comparison: &Comparison<'_>,
    schema: &ResourceSchema,
    old: &Json,
    new: &Json,
) -> Vec<String> {
    let sometimes = schema.conditionally_create_only.iter().filter(|_| match schema.type_name {
        SCALING_GROUP => is_true(&new["UpdatePolicy"]["AutoScalingReplacingUpdate"]["WillReplace"]),
        SUBNET => !old["Properties"]["Ipv6CidrBlock"].is_null(),
        VPC => new["Properties"]["InstanceTenancy"].as_str().is_some_and(|it| it != "default"),
        _ => true,
    });
    let differs = |at: &&&str| {
        let (old, new) = (reach(&old["Properties"], at), reach(&new["Properties"], at));
        let is_set = schema.properties.at(at).is_some_and(|it| !it.insertion_order);
        match is_set {
            true => !comparison.is_steady(&sorted(old), &sorted(new)),
            false => !comparison.is_steady(old, new),
        }
    };
    let pointers = schema.create_only.iter().chain(sometimes).filter(differs);
    pointers.map(|at| format!("/Properties{at}")).collect()
}

/// The value at a pointer, or the function call on the way that hides it.
fn reach<'j>(json: &'j Json, at: &str) -> &'j Json {
    let step =
        |json: &'j Json, key: &str| if json.intrinsic().is_some() { json } else { &json[key] };
    pointer::segments(at).fold(json, |json, key| step(json, &key))
}

fn sorted(json: &Json) -> Json {
    let mut json = json.clone();
    if let Json::Array(items) = &mut json {
        items.sort();
    }
    json
}

fn rolls(change: &Change, policy: &Json) -> bool {
    let policies = ["AutoScalingRollingUpdate", "AutoScalingInstanceRefresh"];
    let follows =
        change.type_name == MANAGED_GROUP || policies.iter().any(|it| policy.get(it).is_some());
    follows && change.properties.iter().any(|property| starts_roll(change, property))
}

/// Whether running nodes cannot take this edit to their group.
pub(super) fn starts_roll(change: &Change, property: &PropertyChange) -> bool {
    match change.type_name.as_str() {
        MANAGED_GROUP => VERSION.iter().chain([&TEMPLATE_VERSION]).any(|at| property.overlaps(at)),
        SCALING_GROUP => LAUNCH_SETTINGS.iter().any(|at| property.overlaps(at)),
        _ => false,
    }
}

/// Whether the change gives the resource's `Ref`, or this attribute, another value.
pub(super) fn moves(change: &Change, attribute: Option<&str>) -> bool {
    match (change.action, attribute) {
        (Action::Modify, None) => false,
        (Action::Modify, Some("LatestVersionNumber")) if change.type_name == LAUNCH_TEMPLATE => {
            change.touches("/Properties")
        }
        // An attribute that changes in place mirrors the property of its name.
        (Action::Modify, Some(name)) => {
            change.touches(&format!("/Properties/{}", name.replace('.', "/")))
        }
        _ => true,
    }
}

/// The top-level properties of a managed group that change in place, as pointers.
pub(super) fn in_place_edits(change: &Change) -> Vec<String> {
    let below = change.properties.iter().filter_map(|it| it.pointer.strip_prefix("/Properties/"));
    let names = below.filter_map(|rest| rest.split('/').next());
    let mut edits: Vec<_> = names.map(|name| format!("/Properties/{name}")).collect();
    edits.retain(|at| !VERSION.contains(&at.as_str()) && at != TEMPLATE_VERSION);
    edits.dedup();
    edits
}

/// Whether a managed group gets both a new Kubernetes or image version and a new launch template.
pub(super) fn rolls_twice(change: &Change) -> bool {
    VERSION.iter().any(|at| change.touches(at)) && change.touches(TEMPLATE_VERSION)
}
