//! Changes that EKS refuses on an existing cluster.

use std::collections::BTreeSet;

use eksynth_core::{Diagnostic, Json};
use rustc_hash::FxHashMap;

use crate::diff::compare::Comparison;
use crate::diff::resolve::{Side, is_true};
use crate::diff::{CLUSTER, codes, one_line};

pub(in crate::diff) const AUTHENTICATION_MODE: &str = "/Properties/AccessConfig/AuthenticationMode";
pub(in crate::diff) const SUBNETS: &str = "/Properties/ResourcesVpcConfig/SubnetIds";

/// In the only order in which a cluster can pass through them.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::diff) enum AuthenticationMode {
    ConfigMap,
    Both,
    Api,
}

impl AuthenticationMode {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::ConfigMap => "CONFIG_MAP",
            Self::Both => "API_AND_CONFIG_MAP",
            Self::Api => "API",
        }
    }

    /// A cluster's mode before and after, if both are known.
    pub fn step(comparison: &Comparison<'_>, id: &str) -> Option<(Self, Self)> {
        let mode = |side: &Side<'_>| {
            let access =
                Some(&side.properties(id)["AccessConfig"]).filter(|it| it.intrinsic().is_none())?;
            match &access["AuthenticationMode"] {
                Json::Null => Some(Self::ConfigMap),
                mode => [Self::ConfigMap, Self::Both, Self::Api]
                    .into_iter()
                    .find(|it| *mode == it.as_str()),
            }
        };
        mode(comparison.old).zip(mode(comparison.new))
    }
}

pub(super) fn check(comparison: &Comparison<'_>, findings: &mut Vec<Diagnostic>) {
    for cluster in comparison.edits_of(CLUSTER) {
        let id = &cluster.logical_id;
        findings.extend(authentication(comparison, id));
        findings.extend(one_way_settings(comparison, id));
        findings.extend(auto_mode(comparison, id));
        if cluster.touches(SUBNETS) {
            findings.extend(subnets(comparison, id));
        }
    }
    for (id, change) in &comparison.resources {
        let (old, new) = (comparison.old.resource(id), comparison.new.resource(id));
        let refuse = |at, what: String| {
            comparison.finding(
                &codes::REFUSED_IN_PLACE,
                id,
                at,
                format!("`{}` {what}", comparison.name(id)),
            )
        };
        if change.touches("/Type") {
            let what = format!(
                "cannot turn from {} into {}",
                one_line(&old["Type"]),
                one_line(&new["Type"])
            );
            findings.push(refuse("/Type", what).help("give the new resource another ID"));
        }
        let is_protected =
            old["Type"] == CLUSTER && is_true(&old["Properties"]["DeletionProtection"]);
        if is_protected && !comparison.stays(id) && !change.retained {
            let finding = refuse(
                "/Properties/DeletionProtection",
                "cannot be deleted while it has deletion protection".into(),
            );
            findings.push(finding.help("deploy `deletionProtection: false` by itself first"));
        }
    }
}

fn authentication(comparison: &Comparison<'_>, id: &str) -> Option<Diagnostic> {
    let (old, new) = AuthenticationMode::step(comparison, id).filter(|(old, new)| new < old)?;
    let (old, new) = (old.as_str(), new.as_str());
    let message = format!(
        "the authentication mode of `{}` cannot go back from {old} to {new}",
        comparison.name(id)
    );
    let finding =
        comparison.finding(&codes::AUTHENTICATION_BACKWARDS, id, AUTHENTICATION_MODE, message);
    Some(finding.help(format!("keep `authenticationMode: {old}`")))
}

pub(in crate::diff) fn has_auto_mode(side: &Side<'_>, cluster: &str) -> bool {
    is_true(&side.properties(cluster)["ComputeConfig"]["Enabled"])
}

fn auto_mode(comparison: &Comparison<'_>, id: &str) -> Option<Diagnostic> {
    if !has_auto_mode(comparison.old, id) {
        return None;
    }
    let [old, new] =
        [comparison.old, comparison.new].map(|it| &it.properties(id)["ComputeConfig"]["NodePools"]);
    let is_known = new.intrinsic().is_none();
    let dropped = old.items().iter().filter(|pool| is_known && !new.items().contains(pool));
    let dropped: Vec<_> = dropped.map(|pool| format!("`{}`", one_line(pool))).collect();
    let what = match has_auto_mode(comparison.new, id) {
        false => "leaves Auto Mode, which ends its nodes and load balancers".to_owned(),
        true if dropped.is_empty() => return None,
        true => {
            format!("drops {} from its node pools, which ends those nodes", dropped.join(" and "))
        }
    };
    let message = format!("`{}` {what}", comparison.name(id));
    let finding =
        comparison.finding(&codes::PODS_DISRUPTED, id, "/Properties/ComputeConfig", message);
    Some(finding.help("move the workloads to other compute first"))
}

fn one_way_settings(comparison: &Comparison<'_>, id: &str) -> Vec<Diagnostic> {
    const NODE_ROLE: &str = "/Properties/ComputeConfig/NodeRoleArn";
    const EGRESS: &str = "/Properties/ResourcesVpcConfig/ControlPlaneEgressMode";
    let both =
        |at| comparison.old.resource(id).pointer(at).zip(comparison.new.resource(id).pointer(at));
    let refuse = |at, what| {
        let message = format!("`{}` cannot {what}", comparison.name(id));
        comparison
            .finding(&codes::REFUSED_IN_PLACE, id, at, message)
            .help("keep the deployed value")
    };
    let role = both(NODE_ROLE).filter(|(old, new)| !comparison.is_steady(old, new));
    let egress =
        both(EGRESS).filter(|(old, new)| *old == "CUSTOMER_ROUTED" && *new == "AWS_MANAGED");
    let role = role.map(|_| refuse(NODE_ROLE, "change its Auto Mode node role"));
    role.into_iter().chain(egress.map(|_| refuse(EGRESS, "return to AWS-managed egress"))).collect()
}

/// The properties of each of a cluster's subnets, if the templates show them all.
fn subnets_of(
    [side, other]: [&Side<'_>; 2],
    imported: &FxHashMap<String, Json>,
    id: &str,
) -> Option<Vec<Json>> {
    let defined = |subnet: &Json| match subnet.intrinsic()? {
        ("Ref", id) => side.resource(id.as_str()?).get("Properties").cloned(),
        ("Fn::ImportValue", name) => imported.get(name.as_str()?)?.get("Properties").cloned(),
        _ => None,
    };
    let subnets = side.resource(id).pointer(SUBNETS)?.as_array()?.iter();
    subnets.map(|it| defined(it).or_else(|| described([side, other], it))).collect()
}

/// What either template's metadata says of an existing subnet, as the properties of a new one.
fn described(sides: [&Side<'_>; 2], subnet: &Json) -> Option<Json> {
    let listed = sides.map(|it| &it.resolved.json()["Metadata"]["eksynth:existingNetwork"]);
    let entries = listed.into_iter().flat_map(|it| it["subnets"].items());
    let entry = entries.filter(|it| it["id"] == *subnet).min_by_key(|it| it["zone"].is_null())?;
    let is_zone_id = entry["zone"].as_str().is_some_and(|zone| zone.contains("-az"));
    let zone_key = if is_zone_id { "AvailabilityZoneId" } else { "AvailabilityZone" };
    // An expression may stand for the same zone or VPC as another, so only literals count.
    let facts = [(zone_key, &entry["zone"]), ("VpcId", &entry["vpcId"])];
    let literals = facts.into_iter().filter(|(_, it)| it.as_str().is_some());
    Some(Json::Object(literals.map(|(key, it)| (key, it.clone())).collect()))
}

fn subnets(comparison: &Comparison<'_>, id: &str) -> Option<Diagnostic> {
    let name = comparison.name(id);
    let Comparison { old: before, new: after, neighbours, .. } = *comparison;
    let old = subnets_of([before, after], &neighbours.old_subnets, id).unwrap_or_default();
    let new = subnets_of([after, before], &neighbours.new_subnets, id).unwrap_or_default();
    // Zone names and IDs cannot be matched offline, so both sides must use the same kind.
    let zones = ["AvailabilityZoneId", "AvailabilityZone"].into_iter().find_map(|key| {
        let zones = |subnets: &[Json]| -> Option<BTreeSet<_>> {
            subnets
                .iter()
                .map(|it| it.get(key).map(one_line))
                .collect::<Option<_>>()
                .filter(|_| !subnets.is_empty())
        };
        zones(&old).zip(zones(&new))
    });
    let finding = |code, message| comparison.finding(code, id, SUBNETS, message);
    let vpcs =
        old.first().zip(new.first()).and_then(|(old, new)| old.get("VpcId").zip(new.get("VpcId")));
    match zones {
        Some((old, new)) if old != new => {
            let [old, new] = [old, new].map(|zones| Vec::from_iter(zones).join(", "));
            let message = format!("the zones of `{name}` cannot change from {old} to {new}");
            Some(
                finding(&codes::ZONES_CHANGED, message)
                    .help("keep the deployed zones, and add others with `extraZones`"),
            )
        }
        _ if vpcs.is_some_and(|(old, new)| !comparison.is_steady(old, new)) => {
            let message = format!("`{name}` cannot move to another VPC");
            Some(
                finding(&codes::REFUSED_IN_PLACE, message)
                    .help("keep the VPC, or make a new cluster under another name"),
            )
        }
        Some(_) => None,
        None => {
            let message = format!(
                "the subnets of `{name}` change, and the templates do not show their zones"
            );
            let help = "make sure that the new subnets are in the same VPC and cover exactly the same zones";
            Some(finding(&codes::ZONES_CHANGED, message).into_warning().help(help))
        }
    }
}
