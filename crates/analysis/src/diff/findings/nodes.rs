//! What happens to the nodes of a group that stays.

use eksynth_core::{Diagnostic, Json};

use crate::diff::compare::Comparison;
use crate::diff::effect::{self, TEMPLATE_VERSION};
use crate::diff::readable::opened;
use crate::diff::resolve::{Side, is_true};
use crate::diff::uses::referent;
use crate::diff::{ADDON, LAUNCH_TEMPLATE, MANAGED_GROUP, SCALING_GROUP, codes, one_line};

/// The logical IDs of managed and self-managed groups.
pub(super) fn groups<'a>(side: &'a Side<'_>) -> impl Iterator<Item = &'a str> {
    let groups = [MANAGED_GROUP, SCALING_GROUP].map(|it| side.resolved.resources_of(it));
    groups.into_iter().flatten().map(|(id, _)| id)
}

/// The logical ID of a group's launch template, if it is in the stack.
fn launch_template<'a>(side: &'a Side<'_>, group: &str) -> Option<&'a str> {
    let properties = side.properties(group);
    let mixed =
        &properties["MixedInstancesPolicy"]["LaunchTemplate"]["LaunchTemplateSpecification"];
    let id = referent(properties.get("LaunchTemplate").unwrap_or(mixed))?;
    (side.resource(id)["Type"] == LAUNCH_TEMPLATE).then_some(id)
}

pub(super) fn image<'a>(side: &'a Side<'_>, group: &str) -> Option<&'a Json> {
    side.properties(launch_template(side, group)?)["LaunchTemplateData"].get("ImageId")
}

pub(super) fn check(comparison: &Comparison<'_>, findings: &mut Vec<Diagnostic>) {
    for id in groups(comparison.new).filter(|id| comparison.stays(id)) {
        let is_managed = comparison.new.resource(id)["Type"] == MANAGED_GROUP;
        let refusal = is_managed.then(|| refused(comparison, id)).flatten();
        findings.extend(refusal.or_else(|| roll(comparison, id, is_managed)));
        findings.extend(floating_image(comparison, id));
    }
    let addons = comparison.edits_of(ADDON).map(|addon| addon.logical_id.as_str());
    findings.extend(addons.filter_map(|id| old_addressing(comparison, id)));
}

/// The CNI's settings that decide a node's interfaces and pod limit when it starts.
const ADDRESSING: [(&str, &str); 2] = [
    ("AWS_VPC_K8S_CNI_CUSTOM_NETWORK_CFG", "custom networking"),
    ("ENABLE_PREFIX_DELEGATION", "prefix delegation"),
];

fn old_addressing(comparison: &Comparison<'_>, addon: &str) -> Option<Diagnostic> {
    let [old, new] = [comparison.old, comparison.new]
        .map(|side| opened(&side.properties(addon)["ConfigurationValues"]));
    // Text that is no JSON is left unread.
    if [&old, &new].iter().any(|it| it.as_str().is_some()) {
        return None;
    }
    let is_switched = |key: &str| is_true(&old["env"][key]) != is_true(&new["env"][key]);
    let (_, setting) = ADDRESSING.iter().find(|(key, _)| is_switched(key))?;
    let rolls = |id: &str| comparison.resources.get(id).is_some_and(|it| it.rolls_nodes);
    let unmoved = groups(comparison.new).filter(|id| comparison.stays(id) && !rolls(id));
    let names: Vec<_> = unmoved.map(|id| format!("`{}`", comparison.name(id))).collect();
    let message = format!(
        "{setting} is switched, but the running nodes of {} keep their addresses and pod limits",
        names.join(", ")
    );
    let at = "/Properties/ConfigurationValues";
    let finding = comparison.finding(&codes::NODES_KEEP_SETTINGS, addon, at, message);
    (!names.is_empty()).then(|| finding.help("move the pods to new node groups afterwards"))
}

/// What EKS would refuse of a managed group, were it to turn from one definition into the other.
pub(super) fn impossible_edit(
    comparison: &Comparison<'_>,
    old_id: &str,
    new_id: &str,
) -> Option<&'static str> {
    let (old, new) = (comparison.old, comparison.new);
    let (before, after) =
        (&old.properties(old_id)["LaunchTemplate"], &new.properties(new_id)["LaunchTemplate"]);
    let is_swapped =
        ["Id", "Name"].iter().any(|key| !comparison.is_steady(&before[*key], &after[*key]));
    Some(match (image(old, old_id), image(new, new_id)) {
        _ if before.is_null() && !after.is_null() => "gain a launch template",
        _ if after.is_null() && !before.is_null() => "lose its launch template",
        _ if is_swapped => "switch to another launch template",
        (None, Some(_)) => "switch to a custom image",
        (Some(_), None) => "give up its custom image",
        _ => return None,
    })
}

/// The schema calls these edits in place, so CloudFormation tries them.
fn refused(comparison: &Comparison<'_>, id: &str) -> Option<Diagnostic> {
    let what = impossible_edit(comparison, id, id)?;
    let message = format!("the node group `{}` cannot {what} in place", comparison.name(id));
    let finding = comparison.finding(&codes::REFUSED_IN_PLACE, id, TEMPLATE_VERSION, message);
    Some(
        finding
            .note("EKS refuses that, and CloudFormation does not replace the group for it")
            .help("add the group under a new key, and remove the old one"),
    )
}

fn roll(comparison: &Comparison<'_>, id: &str, is_managed: bool) -> Option<Diagnostic> {
    let template = launch_template(comparison.new, id).and_then(|it| comparison.resources.get(it));
    let template = template.filter(|it| effect::moves(it, Some("LatestVersionNumber")));
    let Some(change) = comparison.resources.get(id).filter(|change| change.rolls_nodes) else {
        template?;
        let message = format!(
            "the launch template of `{}` changes, but its running nodes do not",
            comparison.name(id)
        );
        let help = "use the template's `LatestVersionNumber`, and on an Auto Scaling group an update policy";
        return Some(comparison.finding(&codes::NODES_KEEP_SETTINGS, id, "", message).help(help));
    };
    let own = super::reasons(change, |it| {
        effect::starts_roll(change, it) && (it.cause.is_none() || template.is_none())
    });
    let inherited = template.map(|it| super::reasons(it, |it| it.overlaps("/Properties")));
    let reasons: Vec<_> = [own].into_iter().chain(inherited).filter(|it| !it.is_empty()).collect();
    let reasons =
        if reasons.is_empty() { "its launch template".to_owned() } else { reasons.join(", ") };
    let message = format!(
        "every node of `{}` will be replaced, for a change to {reasons}",
        comparison.name(id)
    );
    let help = match is_managed {
        true => "EKS drains them in turn; make sure that disruption budgets let pods move",
        false => {
            "nothing drains a self-managed group's nodes; run a termination handler, or drain them yourself"
        }
    };
    Some(comparison.finding(&codes::NODES_ROLL, id, "", message).help(help))
}

fn floating_image(comparison: &Comparison<'_>, id: &str) -> Option<Diagnostic> {
    let image = one_line(image(comparison.new, id)?);
    let name = image.strip_prefix("{{resolve:ssm:")?.strip_suffix("}}")?;
    let is_pinned =
        name.rsplit_once(':').is_some_and(|(_, version)| version.parse::<u64>().is_ok());
    let message = format!(
        "any deploy may replace the nodes of `{}`, since their image is read from SSM",
        comparison.name(id)
    );
    let finding = comparison.finding(&codes::FLOATING_IMAGE, id, "", message);
    let finding = finding.note(format!("no diff can show that {name} has a new value"));
    (!is_pinned).then(|| finding.help("pin the image with `eksynth lock` or `amiId`"))
}
