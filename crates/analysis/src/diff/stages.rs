//! Splits an update that would fail, or could not roll back, into several that can.
//!
//! The planner only ever picks the next stage, and then starts afresh from that stage's template.
//! So a rerun after an interruption finds exactly the stages that remain.
//!
//! Early stages are the old template with a few new values, and late ones the new template with a
//! few old values. All else happens in one stage between them, in CloudFormation's own order.

use eksynth_core::{Diagnostic, StackArtifact, Template};

use super::compare::Comparison;
use super::effect::{VERSION, in_place_edits, rolls_twice};
use super::findings::{self, AUTHENTICATION_MODE, AuthenticationMode, SUBNETS};
use super::findings::{has_auto_mode, version_step};
use super::graft::Graft;
use super::neighbours::Neighbours;
use super::resolve::{LIVE_SIZE_MARK, Side, live_sizes};
use super::{Action, CLUSTER, Change, Deployed, MANAGED_GROUP, Stage, one_line};

const CLUSTER_VERSION: &str = "/Properties/Version";

/// No update needs this many. Past it the target is deployed as it is, so planning always ends.
const MAX_STAGES: usize = 12;

/// A stage before it is known what exactly it changes.
struct Draft {
    description: Option<String>,
    template: Template,
    /// Whether it is built on the old template.
    is_early: bool,
    has_new_tags: bool,
}

pub(super) fn plan(
    whole: &Comparison<'_>,
    deployed: &Deployed,
    target: &StackArtifact,
    action: Action,
    findings: &mut Vec<Diagnostic>,
) -> Vec<Stage> {
    let mut stages = Vec::new();
    let mut reached: Option<Deployed> = None;
    let settled = Neighbours::default();
    loop {
        let start = reached.as_ref().unwrap_or(deployed);
        // What other stacks change arrives with whichever stage runs first.
        let neighbours = if stages.is_empty() { whole.neighbours } else { &settled };
        let old = side(start, target);
        let rest = Comparison::new(whole.stack, &old, whole.new, neighbours);
        let draft = (stages.len() < MAX_STAGES).then(|| next(&rest, start, target)).flatten();
        let (description, planned) =
            draft.map(|it| (it.description.clone(), it.outcome(start, target))).unzip();
        let landing = Draft::late(None, target.template.clone()).outcome(start, target);
        let planned = planned.filter(|planned| differ(planned, &landing, target));
        let is_last = planned.is_none();
        let end = planned.unwrap_or(landing);

        let new = side(&end, target);
        let step = Comparison::new(whole.stack, &old, &new, neighbours);
        let changes = step.changes(&start.tags, &end.tags);
        findings.extend(findings::in_stage(&step, start.tags != end.tags));
        if deployed.ascii_only && stages.is_empty() && !is_last {
            findings.extend(findings::mangled_text(whole, &end.template));
        }
        stages.push(Stage {
            description: description.flatten().unwrap_or_else(|| describe(action, &changes)),
            logical_ids: changes.into_iter().map(|change| change.logical_id).collect(),
            template: end.template.clone(),
            tags: end.tags.clone(),
            kept_parameters: end.parameters.keys().cloned().collect(),
            rolled_groups: rolled_groups(&step).map(|group| group.logical_id.clone()).collect(),
        });
        if is_last {
            return stages;
        }
        reached = Some(end);
    }
}

fn side<'a>(stack: &'a Deployed, target: &StackArtifact) -> Side<'a> {
    Side::new(&stack.template, &stack.parameters, target)
}

/// Whether going from one to the other would change anything.
fn differ(from: &Deployed, to: &Deployed, target: &StackArtifact) -> bool {
    let (old, new, alone) = (side(from, target), side(to, target), Neighbours::default());
    !Comparison::new(&target.name, &old, &new, &alone).changes(&from.tags, &to.tags).is_empty()
}

impl Draft {
    fn early(description: String, graft: Graft<'_>) -> Self {
        Self {
            description: Some(description),
            template: graft.finish(),
            is_early: true,
            has_new_tags: false,
        }
    }

    fn late(description: Option<String>, template: Template) -> Self {
        Self { description, template, is_early: false, has_new_tags: true }
    }

    /// The stack once this stage is deployed.
    fn outcome(&self, start: &Deployed, target: &StackArtifact) -> Deployed {
        let mut end = Deployed::new(self.template.clone());
        end.tags = if self.has_new_tags { &target.tags } else { &start.tags }.clone();
        let live = live_sizes(&self.template);
        end.parameters = start.parameters.clone();
        end.parameters.retain(|name, _| {
            let in_target = &target.template.json()["Parameters"][name.as_str()];
            self.template.section("Parameters").contains_key(name)
                && !live.contains(name.as_str())
                && (self.is_early || in_target["Default"].is_null())
        });
        end
    }
}

/// The next stage, or `None` if the target can be deployed as it is.
fn next(rest: &Comparison<'_>, start: &Deployed, target: &StackArtifact) -> Option<Draft> {
    upgrade_control_plane(rest)
        .or_else(|| admit_access_entries(rest))
        .or_else(|| move_for_auto_mode(rest))
        .or_else(|| leave_auto_mode(rest))
        .or_else(|| edit_groups(rest, start.tags != target.tags))
        .or_else(|| upgrade_groups(rest))
        .or_else(|| hold_back(rest, start, target))
}

/// If anything beside an upgrade failed, the rollback would ask for a downgrade and stick.
fn upgrade_control_plane(rest: &Comparison<'_>) -> Option<Draft> {
    let mut graft = Graft::ahead(rest);
    let mut versions = Vec::new();
    for cluster in rest.edits_of(CLUSTER).filter(|it| it.touches(CLUSTER_VERSION)) {
        let id = &cluster.logical_id;
        let is_named = !rest.new.properties(id)["Version"].is_null();
        if is_named && !is_downgrade(rest, id) && graft.take(id, CLUSTER_VERSION) {
            take_upgrade_settings(&mut graft, id);
            versions.push(one_line(&rest.new.properties(id)["Version"]));
        }
    }
    versions.dedup();
    let description = format!("Upgrade the control plane to {}", versions.join(", "));
    (!versions.is_empty()).then(|| Draft::early(description, graft))
}

/// These say how a version changes, so they travel with it.
fn take_upgrade_settings(graft: &mut Graft<'_>, id: &str) {
    graft.take(id, "/Properties/Force");
    graft.take(id, "/Properties/RollbackConfig");
}

fn is_downgrade(rest: &Comparison<'_>, cluster: &str) -> bool {
    version_step(rest, cluster).is_some_and(|(old, new)| new < old)
}

/// The mode moves one step at a time and never back, so a rollback could not undo it either.
fn admit_access_entries(rest: &Comparison<'_>) -> Option<Draft> {
    let mut graft = Graft::ahead(rest);
    let both = AuthenticationMode::Both.as_str();
    let clusters = rest.edits_of(CLUSTER).filter(|cluster| {
        let step = AuthenticationMode::step(rest, &cluster.logical_id);
        step.is_some_and(|(old, new)| old == AuthenticationMode::ConfigMap && old < new)
    });
    let moved =
        clusters.filter(|it| graft.set(&it.logical_id, AUTHENTICATION_MODE, both.into())).count();
    (moved > 0).then(|| Draft::early(format!("Switch authentication to {both}"), graft))
}

/// Auto Mode launches nodes in the cluster's subnets, so those must be right when it starts.
fn move_for_auto_mode(rest: &Comparison<'_>) -> Option<Draft> {
    let mut graft = Graft::ahead(rest);
    let clusters = rest.edits_of(CLUSTER).map(|cluster| cluster.logical_id.as_str());
    let starting =
        clusters.filter(|id| !has_auto_mode(rest.old, id) && has_auto_mode(rest.new, id));
    let moved = starting.filter(|id| graft.take(id, SUBNETS)).count();
    let description = "Move the control plane to the subnets for Auto Mode".to_owned();
    (moved > 0).then(|| Draft::early(description, graft))
}

/// EKS ends Auto Mode's nodes with the cluster role's policies, which the target may take away.
fn leave_auto_mode(rest: &Comparison<'_>) -> Option<Draft> {
    let mut graft = Graft::ahead(rest);
    let mut any = false;
    for id in rest.edits_of(CLUSTER).map(|cluster| cluster.logical_id.as_str()) {
        let is_off = rest.new.properties(id)["ComputeConfig"]["Enabled"].as_text() == Some("false");
        if has_auto_mode(rest.old, id) && is_off && graft.take(id, "/Properties/ComputeConfig") {
            graft.take(id, "/Properties/StorageConfig");
            graft.take(id, "/Properties/KubernetesNetworkConfig/ElasticLoadBalancing");
            any = true;
        }
    }
    any.then(|| Draft::early("Turn Auto Mode off".to_owned(), graft))
}

fn rolled_groups<'a>(comparison: &'a Comparison<'_>) -> impl Iterator<Item = &'a Change> {
    comparison.edits_of(MANAGED_GROUP).filter(|group| group.rolls_nodes)
}

/// Moves a group's in-place edits, and says whether any could be moved.
fn take_edits(graft: &mut Graft<'_>, group: &Change) -> bool {
    let mut any = false;
    for at in in_place_edits(group) {
        let is_taken = graft.take(&group.logical_id, &at);
        if is_taken && at == "/Properties/ScalingConfig" {
            graft.take(&group.logical_id, &format!("/Metadata/{LIVE_SIZE_MARK}"));
        }
        any |= is_taken;
    }
    any
}

/// EKS refuses a roll with any other edit, and stack tags reach every group as an edit. The edits
/// go first, since some of them say how to roll.
fn edit_groups(rest: &Comparison<'_>, tags_change: bool) -> Option<Draft> {
    rolled_groups(rest).next()?;
    let mut graft = Graft::ahead(rest);
    let edited = rolled_groups(rest).filter(|group| take_edits(&mut graft, group)).count();
    let description = match (edited, tags_change) {
        (0, false) => return None,
        (0, true) => "Change the stack's tags before nodes roll".to_owned(),
        (_, false) => format!("Edit {} in place before nodes roll", groups(edited)),
        (_, true) => format!("Edit {} and the stack's tags before nodes roll", groups(edited)),
    };
    Some(Draft { has_new_tags: true, ..Draft::early(description, graft) })
}

/// Reports differ on whether EKS takes a version and a launch template version at once.
fn upgrade_groups(rest: &Comparison<'_>) -> Option<Draft> {
    let mut graft = Graft::ahead(rest);
    let twice = rolled_groups(rest).filter(|group| rolls_twice(group));
    let take =
        |group: &&Change| VERSION.map(|at| graft.take(&group.logical_id, at)).contains(&true);
    let upgraded = twice.filter(take).count();
    let description =
        format!("Roll {} to the new version, with the old launch template", groups(upgraded));
    (upgraded > 0).then(|| Draft::early(description, graft))
}

/// What has to wait for everything else, in the order in which it is let go.
#[derive(Clone, Copy)]
enum Hold {
    /// Edits that could not go ahead of a roll, because they use something new.
    GroupEdits,
    /// Nodes may never be newer than the control plane.
    Downgrade,
    /// `aws-auth` stops working, so the access entries that take over must exist.
    ApiOnly,
}

impl Hold {
    const ALL: [Self; 3] = [Self::GroupEdits, Self::Downgrade, Self::ApiOnly];

    /// Puts the old values back, and says whether there were any.
    fn apply(self, rest: &Comparison<'_>, graft: &mut Graft<'_>) -> bool {
        let clusters = rest.edits_of(CLUSTER).map(|cluster| cluster.logical_id.as_str());
        let held = match self {
            Self::GroupEdits => {
                rolled_groups(rest).filter(|group| take_edits(graft, group)).count()
            }
            Self::Downgrade => {
                let lowered = clusters.filter(|id| is_downgrade(rest, id));
                lowered.filter(|id| graft.take(id, CLUSTER_VERSION)).count()
            }
            Self::ApiOnly => {
                let step = Some((AuthenticationMode::Both, AuthenticationMode::Api));
                let switched = clusters.filter(|id| AuthenticationMode::step(rest, id) == step);
                switched.filter(|id| graft.take(id, AUTHENTICATION_MODE)).count()
            }
        };
        held > 0
    }

    fn description(self) -> Option<String> {
        match self {
            Self::GroupEdits => None,
            Self::Downgrade => Some("Roll the control plane back".to_owned()),
            Self::ApiOnly => Some("Switch authentication to API".to_owned()),
        }
    }
}

/// The target with as much held back as still leaves something to do.
fn hold_back(rest: &Comparison<'_>, start: &Deployed, target: &StackArtifact) -> Option<Draft> {
    let mut holds = Hold::ALL.to_vec();
    holds.retain(|hold| hold.apply(rest, &mut Graft::behind(rest)));
    let mut description = None;
    while !holds.is_empty() {
        let mut graft = Graft::behind(rest);
        for hold in &holds {
            hold.apply(rest, &mut graft);
        }
        let draft = Draft::late(description, graft.finish());
        if differ(start, &draft.outcome(start, target), target) {
            return Some(draft);
        }
        description = holds.remove(0).description();
    }
    description.map(|description| Draft::late(Some(description), target.template.clone()))
}

fn groups(count: usize) -> String {
    super::counted(count, "node group")
}

fn describe(action: Action, changes: &[Change]) -> String {
    let rolled = changes.iter().filter(|change| change.rolls_nodes).count();
    match action {
        Action::Add => "Create the stack".to_owned(),
        Action::Remove => "Delete the stack with `eksynth destroy` and the earlier source; `deploy` leaves it alone".to_owned(),
        _ if rolled == changes.len() => format!("Roll {}", groups(rolled)),
        _ if rolled > 0 => format!("Update the stack and roll {}", groups(rolled)),
        _ => "Update the stack".to_owned(),
    }
}
