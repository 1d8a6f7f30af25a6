//! Changes that AWS refuses on an existing cluster.

use eksynth_core::{Diagnostic, Json};

use crate::diff::compare::Comparison;
use crate::diff::resolve::{Side, is_true};
use crate::diff::{Change, codes, one_line};
use crate::model::types::CLUSTER;

pub(in crate::diff) const AUTHENTICATION_MODE: &str = "/Properties/AccessConfig/AuthenticationMode";

/// What CloudFormation demands of every template of a cluster once one has had it.
const REQUIRED_AGAIN: [&str; 4] = [
    "Logging/ClusterLogging/EnabledTypes",
    "ResourcesVpcConfig/EndpointPrivateAccess",
    "ResourcesVpcConfig/EndpointPublicAccess",
    "ResourcesVpcConfig/PublicAccessCidrs",
];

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
        findings.extend(node_role(comparison, id));
        findings.extend(egress(comparison, id));
        findings.extend(required_again(comparison, id));
    }
    for change in comparison.resources.values() {
        findings.extend(other_type(comparison, change));
        findings.extend(protected(comparison, change));
    }
}

fn refusal(comparison: &Comparison<'_>, id: &str, at: &str, what: &str) -> Diagnostic {
    let message = format!("`{}` {what}", comparison.name(id));
    comparison.finding(&codes::REFUSED_IN_PLACE, id, at, message)
}

fn other_type(comparison: &Comparison<'_>, change: &Change) -> Option<Diagnostic> {
    if !change.touches("/Type") {
        return None;
    }
    let id = &change.logical_id;
    let old = one_line(&comparison.old.resource(id)["Type"]);
    let new = one_line(&comparison.new.resource(id)["Type"]);
    let finding = refusal(comparison, id, "/Type", &format!("cannot turn from {old} into {new}"));
    Some(finding.help("give the new resource another ID"))
}

fn protected(comparison: &Comparison<'_>, change: &Change) -> Option<Diagnostic> {
    let id = &change.logical_id;
    let old = comparison.old.resource(id);
    let is_protected = old["Type"] == CLUSTER && is_true(&old["Properties"]["DeletionProtection"]);
    if !is_protected || comparison.stays(id) || change.retained {
        return None;
    }
    let what = "cannot be deleted while it has deletion protection";
    let finding = refusal(comparison, id, "/Properties/DeletionProtection", what);
    Some(finding.help("deploy `deletionProtection: false` by itself first"))
}

fn authentication(comparison: &Comparison<'_>, id: &str) -> Option<Diagnostic> {
    let (old, new) = AuthenticationMode::step(comparison, id).filter(|(old, new)| new < old)?;
    let old = old.as_str();
    let new = new.as_str();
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

fn node_role(comparison: &Comparison<'_>, id: &str) -> Option<Diagnostic> {
    const AT: &str = "/Properties/ComputeConfig/NodeRoleArn";
    let old = comparison.old.resource(id).pointer(AT)?;
    let new = comparison.new.resource(id).pointer(AT)?;
    if comparison.is_steady(old, new) {
        return None;
    }
    let finding = refusal(comparison, id, AT, "cannot change its Auto Mode node role");
    Some(finding.help("keep the deployed value"))
}

fn egress(comparison: &Comparison<'_>, id: &str) -> Option<Diagnostic> {
    const MODE: &str = "ResourcesVpcConfig/ControlPlaneEgressMode";
    let at = format!("/Properties/{MODE}");
    let was_routed = *comparison.old.resource(id).pointer(&at)? == "CUSTOMER_ROUTED";
    let is_managed = dropped(comparison, id, MODE).is_some()
        || comparison.new.resource(id).pointer(&at).is_some_and(|mode| *mode == "AWS_MANAGED");
    if !was_routed || !is_managed {
        return None;
    }
    let finding = refusal(comparison, id, &at, "cannot return to AWS-managed egress");
    Some(finding.help("keep the deployed value"))
}

fn required_again(comparison: &Comparison<'_>, id: &str) -> Vec<Diagnostic> {
    let missing = REQUIRED_AGAIN.iter().filter(|it| dropped(comparison, id, it).is_some());
    let findings = missing.map(|property| {
        let what = format!("drops {}, which CloudFormation refuses", property.replace('/', "."));
        refusal(comparison, id, "", &what)
            .help("keep the property, and give it the value that you want")
    });
    findings.collect()
}

/// The old value of a property, such as `ComputeConfig/Enabled`, that the new template certainly
/// lacks.
pub(in crate::diff) fn dropped<'a>(
    comparison: &'a Comparison<'_>,
    id: &str,
    property: &str,
) -> Option<&'a Json> {
    let old = comparison.old.properties(id).pointer(&format!("/{property}"))?;
    let mut new = comparison.new.properties(id);
    for key in property.split('/') {
        if new.intrinsic().is_some() {
            return None;
        }
        new = &new[key];
    }
    (new.is_null() && !old.is_null()).then_some(old)
}
