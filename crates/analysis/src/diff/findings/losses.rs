//! Removals and replacements that need consent.

use std::collections::BTreeMap;

use eksynth_aws::schema;
use eksynth_core::{Code, Diagnostic, Json, nearest};
use rustc_hash::{FxHashMap, FxHashSet};

use super::nodes::impossible_edit;
use super::{construct_of, reasons};
use crate::diff::compare::Comparison;
use crate::diff::resolve::is_true;
use crate::diff::uses::referent;
use crate::diff::{ADDON, CLUSTER, FARGATE_PROFILE, MANAGED_GROUP, SCALING_GROUP, SUBNET, VPC};
use crate::diff::{Action, Change, Loss, Options, PropertyChange, StackDiff, codes, counted};

/// A kind of resource that is not destroyed without consent.
struct Guard {
    code: &'static Code,
    noun: &'static str,
    harm: &'static str,
    /// The property that names the cluster or VPC without which it cannot exist.
    container: Option<&'static str>,
}

fn guard(resource: &Json) -> Option<Guard> {
    const PODS: &str = "its running pods are lost, and so is what they keep on local disks";
    const IN_CLUSTER: Option<&str> = Some("ClusterName");
    let properties = &resource["Properties"];
    let (code, noun, harm, container) =
        match (resource["Type"].as_str()?, properties["AddonName"].as_str()) {
            (CLUSTER, _) => (
                &codes::CLUSTER_LOST,
                "cluster",
                "every workload and Kubernetes object in it is lost",
                None,
            ),
            (VPC, _) => (&codes::NETWORK_LOST, "VPC", "everything in it has to go too", None),
            (SUBNET, _) => {
                (&codes::NETWORK_LOST, "subnet", "everything in it has to go too", Some("VpcId"))
            }
            ("AWS::KMS::Key", _) => {
                (&codes::KEY_LOST, "key", "what it encrypted can never be read again", None)
            }
            (MANAGED_GROUP, _) => (&codes::GROUP_LOST, "node group", PODS, IN_CLUSTER),
            (SCALING_GROUP, _) => (&codes::GROUP_LOST, "node group", PODS, None),
            (ADDON, Some("coredns" | "vpc-cni")) if is_true(&properties["PreserveOnDelete"]) => (
                &codes::ADDON_LOST,
                "add-on",
                "its pods stay, but nothing manages them or their permissions",
                IN_CLUSTER,
            ),
            (ADDON, Some("coredns")) => (
                &codes::ADDON_LOST,
                "add-on",
                "without CoreDNS no name resolves in the cluster",
                IN_CLUSTER,
            ),
            (ADDON, Some("vpc-cni")) => {
                (&codes::ADDON_LOST, "add-on", "without a CNI no new pod starts", IN_CLUSTER)
            }
            ("AWS::IAM::OIDCProvider", _) => (
                &codes::OIDC_PROVIDER_LOST,
                "OIDC provider",
                "every role that trusts it stops working",
                Some("Url"),
            ),
            _ => return None,
        };
    Some(Guard { code, noun, harm, container })
}

pub(super) fn check(
    comparison: &Comparison<'_>,
    options: &Options,
    findings: &mut Vec<Diagnostic>,
) -> Vec<Loss> {
    findings.extend(comparison.resources.values().filter_map(|it| unknown_effect(comparison, it)));
    let mut lost = Vec::new();
    for change in comparison
        .resources
        .values()
        .filter(|it| matches!(it.action, Action::Remove | Action::Replace))
    {
        let id = &change.logical_id;
        match guard(comparison.old.resource(id)) {
            Some(guard) if change.action == Action::Remove && change.retained => {
                let message = format!(
                    "the {} `{}` leaves the stack but stays in the account",
                    guard.noun,
                    comparison.name(id)
                );
                let finding = comparison.finding(&codes::LEFT_IN_ACCOUNT, id, "", message);
                findings.push(finding.help("delete it yourself once nothing needs it"));
            }
            Some(guard) => lost.push((change, guard)),
            None => findings.extend(disruption(comparison, change)),
        }
    }
    if lost.is_empty() {
        return Vec::new();
    }
    // Clusters and VPCs first, since the rest is often their consequence.
    lost.sort_by_key(|(change, _)| {
        (![CLUSTER, VPC].contains(&change.type_name.as_str()), &change.path)
    });

    let owners = Owners::new(comparison);
    let given: FxHashSet<_> =
        options.allow_destroy.iter().map(|path| path.trim_matches('/')).collect();
    let mut losses: Vec<Loss> = Vec::new();
    let mut containers: FxHashMap<&str, usize> = FxHashMap::default();
    let mut taken_along: FxHashMap<usize, BTreeMap<&str, usize>> = FxHashMap::default();
    let mut reports = Vec::new();
    let added = comparison.resources.values().filter(|change| change.action == Action::Add);
    let added: FxHashMap<_, _> =
        added.map(|it| ((&it.path, &it.type_name), it.logical_id.as_str())).collect();
    for (change, guard) in lost {
        let id = change.logical_id.as_str();
        let (mut path, names) = owners.spellings(comparison, id);
        let mut accepted = names.iter().any(|it| given.contains(it.as_str()));
        let container =
            guard.container.and_then(|key| referent(&comparison.old.properties(id)[key]));
        if let Some(&container) = container.and_then(|id| containers.get(id)) {
            (path, accepted) =
                (losses[container].path.clone(), accepted || losses[container].accepted);
            *taken_along.entry(container).or_default().entry(guard.noun).or_default() += 1;
        } else if !accepted {
            let successor = added.get(&(&change.path, &change.type_name)).copied();
            reports.push((losses.len(), report(comparison, change, &guard, &path, successor)));
        }
        if [CLUSTER, VPC].contains(&change.type_name.as_str()) {
            containers.insert(id, losses.len());
        }
        losses.push(Loss { logical_id: id.to_owned(), path, accepted, names });
    }
    for (index, mut finding) in reports {
        if let Some((note, along)) = finding.note.as_mut().zip(taken_along.get(&index)) {
            let along = along.iter().map(|(noun, count)| counted(*count, noun));
            *note += &format!(", along with {}", along.collect::<Vec<_>>().join(", "));
        }
        findings.push(finding);
    }
    losses
}

fn report(
    comparison: &Comparison<'_>,
    change: &Change,
    guard: &Guard,
    path: &str,
    successor: Option<&str>,
) -> Diagnostic {
    let id = &change.logical_id;
    let subject = format!("the {} `{}`", guard.noun, comparison.name(id));
    let reasons = reasons(change, |property| property.replaces);
    let (message, undo) = match change.action {
        Action::Remove if comparison.new.written.json().is_null() => (
            format!("{subject} is in a stack that is no longer defined"),
            "restore the stack's name, account and region",
        ),
        // A construct changes its logical ID where AWS would refuse the edit in place.
        Action::Remove if successor.is_some() => {
            let why = match successor.and_then(|new| impossible_edit(comparison, id, new)) {
                Some(what) => format!(", since it cannot {what} in place"),
                None => " by one with another logical ID".to_owned(),
            };
            (format!("{subject} would be replaced{why}"), "undo the change")
        }
        Action::Remove => (
            format!("{subject} would be deleted"),
            "put it back (a renamed entry keeps its resources with `id: OLD_KEY`)",
        ),
        _ if reasons.is_empty() => {
            (format!("{subject} would be replaced"), "find what changed outside the template")
        }
        _ => (format!("{subject} would be replaced, for a change to {reasons}"), "undo the change"),
    };
    let at = change.properties.iter().find(|it| it.replaces).map_or("", |it| &it.pointer);
    let harm = if change.retained {
        "the old one stays in the account, outside the stack"
    } else {
        guard.harm
    };
    let path = shlex::try_quote(path).unwrap_or(path.into());
    let help = format!("{undo}, or accept the loss with `--allow-destroy {path}`");
    let mut finding =
        comparison.finding(guard.code, successor.unwrap_or(id), at, message).note(harm).help(help);
    finding.allowable = false;
    finding
}

/// Losses that pods feel, but that are an ordinary part of running a cluster.
fn disruption(comparison: &Comparison<'_>, change: &Change) -> Option<Diagnostic> {
    let id = &change.logical_id;
    let properties = comparison.old.properties(id);
    let (harm, help) = match change.type_name.as_str() {
        _ if change.retained => return None,
        _ if referent(&properties["ClusterName"])
            .is_some_and(|it| comparison.resources.contains_key(it) && !comparison.stays(it)) =>
        {
            return None;
        }
        FARGATE_PROFILE => ("which stops its pods", "make sure that a profile still selects them"),
        ADDON
            if properties["AddonName"] == "kube-proxy"
                && !is_true(&properties["PreserveOnDelete"]) =>
        {
            ("and Services stop working", "keep it, unless your CNI takes its place")
        }
        ADDON
            if properties["AddonName"].as_str().is_some_and(|it| it.ends_with("-csi-driver"))
                && !is_true(&properties["PreserveOnDelete"]) =>
        {
            ("and its volumes can no longer be mounted", "keep it while any pod uses them")
        }
        _ => return None,
    };
    let fate = if change.action == Action::Remove { "deleted" } else { "replaced" };
    let message = format!("`{}` is {fate}, {harm}", comparison.name(id));
    Some(comparison.finding(&codes::PODS_DISRUPTED, id, "", message).help(help))
}

/// An edit that may be a replacement, for all that the bundled schemas say. Tags seldom are one.
fn unknown_effect(comparison: &Comparison<'_>, change: &Change) -> Option<Diagnostic> {
    let counts =
        |it: &PropertyChange| it.overlaps("/Properties") && !it.overlaps("/Properties/Tags");
    let is_edit = change.action == Action::Modify && change.properties.iter().any(counts);
    (is_edit && schema::resource(&change.type_name).is_none()).then(|| {
        let (id, reasons) = (&change.logical_id, reasons(change, counts));
        let message = format!("a change to {reasons} may replace `{}`", comparison.name(id));
        comparison
            .finding(&codes::UNKNOWN_EFFECT, id, "", message)
            .note(format!("eksynth has no schema for {}", change.type_name))
            .help("read the change set that `eksynth deploy --no-execute` makes")
    })
}

/// How many resources each construct path could mean.
struct Owners(FxHashMap<String, usize>);

impl Owners {
    fn new(comparison: &Comparison<'_>) -> Self {
        let mut claims: FxHashMap<String, usize> = FxHashMap::default();
        for (id, resource) in comparison.old.resolved.resources().iter() {
            let path = comparison.path(id);
            let construct = construct_of(&path);
            *claims.entry(construct.to_owned()).or_default() += 1;
            if guard(resource).is_some() {
                for (end, _) in construct.match_indices('/') {
                    *claims.entry(construct[..end].to_owned()).or_default() += 1;
                }
            }
        }
        Self(claims)
    }

    /// The path to suggest for a resource, and every name that accepts its loss.
    fn spellings(&self, comparison: &Comparison<'_>, id: &str) -> (String, Vec<String>) {
        let path = comparison.path(id);
        let construct = construct_of(&path);
        // `Vpc/Private1` means `Vpc/Private1/Subnet` if it could mean nothing else.
        let parent = path.rsplit_once('/').map(|(parent, _)| parent);
        let parent = parent
            .filter(|it| construct == path && it.contains('/') && self.0.get(*it) == Some(&1));
        let mut names = vec![id.to_owned()];
        for full in [path.as_str(), construct].into_iter().chain(parent) {
            let within = full.split_once('/').map_or(full, |(_, within)| within);
            names.extend([
                full.to_owned(),
                within.to_owned(),
                format!("{}/{within}", comparison.stack),
            ]);
        }
        (construct.to_owned(), names)
    }
}

pub(in crate::diff) fn unmatched_paths(diffs: &[StackDiff], options: &Options) -> Vec<Diagnostic> {
    let losses = || diffs.iter().flat_map(|diff| &diff.losses);
    let known: FxHashSet<_> = losses().flat_map(|loss| &loss.names).map(String::as_str).collect();
    let unmatched =
        options.allow_destroy.iter().filter(|path| !known.contains(path.trim_matches('/')));
    let report = |path: &String| {
        let open = || losses().filter(|loss| !loss.accepted).map(|loss| loss.path.as_str());
        let help = match nearest(path, open()).or(open().next()) {
            Some(path) => {
                format!("a path accepts one construct, not those below it; did you mean `{path}`?")
            }
            None => "leave it out".to_owned(),
        };
        let message = format!("`--allow-destroy {path}` names nothing that would be destroyed");
        Diagnostic::new(&codes::UNMATCHED_PATH, message).help(help)
    };
    unmatched.map(report).collect()
}
