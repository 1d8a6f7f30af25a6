//! Properties that an update cannot simply leave out.

use eksynth_core::{Diagnostic, Json};

use crate::diff::compare::Comparison;
use crate::diff::resolve::is_true;
use crate::diff::{ADDON, CLUSTER, codes};

/// What CloudFormation demands of every template of a cluster once one has had it.
const REQUIRED_AGAIN: [&str; 4] = [
    "Logging/ClusterLogging/EnabledTypes",
    "ResourcesVpcConfig/EndpointPrivateAccess",
    "ResourcesVpcConfig/EndpointPublicAccess",
    "ResourcesVpcConfig/PublicAccessCidrs",
];

const AUTO_MODE: &str = "ComputeConfig/Enabled";

/// What EKS's update calls leave as it is unless it is sent: the type, the property, the remedy.
const KEPT: [(&str, &str, &str); 8] = [
    (ADDON, "ConfigurationValues", "write `configurationValues: {}`"),
    (ADDON, "PodIdentityAssociations", "afterwards, clear them with `aws eks update-addon`"),
    (CLUSTER, "ControlPlaneScalingConfig/Tier", "write `controlPlaneScalingTier: standard`"),
    (CLUSTER, "DeletionProtection", "write `deletionProtection: false`"),
    (CLUSTER, "RemoteNetworkConfig/RemoteNodeNetworks", "write `remoteNetworks: {nodeCidrs: []}`"),
    (
        CLUSTER,
        "ResourcesVpcConfig/SecurityGroupIds",
        "afterwards, check the cluster's groups with `aws eks describe-cluster`",
    ),
    (CLUSTER, "UpgradePolicy/SupportType", "write `supportType: EXTENDED`"),
    (CLUSTER, "ZonalShiftConfig/Enabled", "write `zonalShift: false`"),
];

/// The values that a resource has without these properties anyway.
const DEFAULTS: [&str; 4] = ["false", "{}", "standard", "EXTENDED"];

pub(super) fn check(comparison: &Comparison<'_>, findings: &mut Vec<Diagnostic>) {
    let finding = |code, id: &str, property: &str, consequence: &str| {
        let (name, property) = (comparison.name(id), property.replace('/', "."));
        comparison.finding(code, id, "", format!("`{name}` drops {property}, {consequence}"))
    };
    for cluster in comparison.edits_of(CLUSTER) {
        let id = &cluster.logical_id;
        for property in REQUIRED_AGAIN.iter().filter(|it| dropped(comparison, id, it).is_some()) {
            let refusal =
                finding(&codes::REFUSED_IN_PLACE, id, property, "which CloudFormation refuses");
            findings.push(refusal.help("keep the property, and give it the value that you want"));
        }
        if dropped(comparison, id, AUTO_MODE).is_some_and(is_true) {
            let refusal =
                finding(&codes::REFUSED_IN_PLACE, id, AUTO_MODE, "which does not end Auto Mode");
            findings.push(refusal.help("write `autoMode: false`"));
        }
    }
    for (resource_type, property, remedy) in KEPT {
        for change in comparison.edits_of(resource_type) {
            let id = &change.logical_id;
            if dropped(comparison, id, property).is_some_and(|old| !is_default(old)) {
                let consequence = "but EKS may keep its old value";
                findings
                    .push(finding(&codes::SETTING_KEPT, id, property, consequence).help(remedy));
            }
        }
    }
}

/// The old value of a property that the new template certainly lacks.
fn dropped<'a>(comparison: &'a Comparison<'_>, id: &str, property: &str) -> Option<&'a Json> {
    let old = comparison.old.properties(id).pointer(&format!("/{property}"))?;
    let known_part = |json: &'a Json, key: &str| json.intrinsic().is_none().then(|| &json[key]);
    let new = property.split('/').try_fold(comparison.new.properties(id), known_part)?;
    (new.is_null() && !old.is_null()).then_some(old)
}

fn is_default(value: &Json) -> bool {
    value.as_array().is_some_and(|items| items.is_empty())
        || value.as_text().is_some_and(|text| DEFAULTS.contains(&text))
}
