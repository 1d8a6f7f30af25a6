//! The part of a diff that lies inside a cluster: Helm releases and Kubernetes objects.

use eksynth_aws::contract::{ChangeKind, KubernetesChange, harm_of, is_built_in, is_load_balancer};
use eksynth_core::{Code, Diagnostic, Json, StackArtifact, pointer};

use super::compare::keys;
use super::findings::{Review, qualified};
use super::mask::hide_in_kubernetes;
use super::{Action, Change, Loss, Options, PropertyChange, StackDiff, codes};
use crate::model::types::{ADDON, CAPABILITY};

impl Change {
    /// The type of a change to a Helm release. Its logical ID is `NAMESPACE/NAME`.
    pub const RELEASE: &str = "Helm::Release";
    /// The type of a change to an object. Its logical ID is `KIND/NAMESPACE/NAME` or `KIND/NAME`.
    pub const OBJECT: &str = "Kubernetes::Object";
}

/// Changes that go with a stack's, though no template shows them.
#[derive(Clone, Debug, Default)]
pub struct Addendum(Vec<KubernetesChange>);

impl Addendum {
    /// The changes inside the stack's clusters, in the order in which they are made.
    pub fn of_kubernetes(changes: Vec<KubernetesChange>) -> Self {
        Self(changes)
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Adds the changes to `target`'s diff, with their losses and findings. It adds no stage.
    pub fn add_to(&self, diff: &mut StackDiff, target: &StackArtifact, options: &Options) {
        if self.is_empty() {
            return;
        }
        let is_crd = |it: &KubernetesChange| it.after["kind"] == "CustomResourceDefinition";
        // An add-on, a chart or a CRD may teach the cluster a kind or a field before it is needed.
        let may_learn_kinds =
            diff.action.is_some() || self.0.iter().any(|it| it.is_release || is_crd(it));
        let mut findings = Vec::new();
        let mut changes = Vec::new();
        for (index, change) in self.0.iter().enumerate() {
            let path = qualified(&diff.name, &change.path);
            if let Some((code, message, harm)) = loss_in(change) {
                let loss = loss(change, &path, options);
                if !loss.accepted {
                    let quoted = shlex::try_quote(&path).unwrap_or(path.as_str().into());
                    let help = format!(
                        "undo the change, or accept the loss with `--allow-destroy {quoted}`"
                    );
                    findings.push(finding(code, target, &path, message).note(harm).help(help));
                }
                diff.losses.push(loss);
            }
            if change.kind == ChangeKind::TakeOver {
                findings.push(takeover(target, &path, &subject(change)));
            }
            if let Some(refusal) = &change.refusal
                && (is_built_in(&change.after) || !may_learn_kinds)
            {
                let message = format!("the cluster refuses {}: {refusal}", subject(change));
                let refused = finding(&codes::OBJECT_REFUSED, target, &path, message);
                findings.push(refused.help("correct the object").allowable());
            }
            if let Some(namespace) = &change.missing_namespace
                && !may_make_namespace(diff, &self.0[..index], namespace)
            {
                let subject = subject(change);
                let message = format!("the cluster has no namespace `{namespace}` for {subject}");
                let refused = finding(&codes::OBJECT_REFUSED, target, &path, message);
                let help = "correct the name, or add a `Namespace` of that name to a manifest";
                findings.push(refused.help(help).allowable());
            }
            changes.push(shown(change, path));
        }
        let resources = diff.changes.iter().take_while(|change| change.is_resource()).count();
        diff.changes.splice(resources..resources, changes);
        diff.action = diff.action.or(Some(Action::Modify));
        diff.findings.extend(Review::of(findings).finish(target, options).0);
        diff.findings.sort_by_key(|finding| !finding.is_error());
    }
}

/// Add-ons and charts may bring namespaces of any name.
fn may_make_namespace(diff: &StackDiff, earlier: &[KubernetesChange], name: &str) -> bool {
    let installs =
        |it: &Change| [ADDON, CAPABILITY].contains(&&*it.type_name) && it.action != Action::Remove;
    let is_that =
        |object: &Json| object["kind"] == "Namespace" && object["metadata"]["name"] == name;
    let mut made = earlier.iter().filter(|it| it.kind != ChangeKind::Remove);
    diff.changes.iter().any(installs) || made.any(|it| it.is_release || is_that(&it.after))
}

/// Whether the release or manifest at `path` may take over what somebody else has made.
pub fn allows_takeover(target: &StackArtifact, path: &str) -> bool {
    target.allows(&takeover(target, path, ""))
}

fn finding(code: &'static Code, target: &StackArtifact, path: &str, message: String) -> Diagnostic {
    let mut finding = Diagnostic::new(code, message);
    finding.stack = Some(target.name.clone());
    finding.path = Some(path.into());
    finding
}

fn takeover(target: &StackArtifact, path: &str, subject: &str) -> Diagnostic {
    let message = format!("{subject} exists already, and this stack did not make it");
    finding(&codes::TAKEOVER, target, path, message)
        .note("once taken over, it is overwritten, and removed when it leaves this stack")
        .help("leave it out, or give yours another name")
        .allowable()
}

fn subject(change: &KubernetesChange) -> String {
    let noun = if change.is_release { "the release " } else { "" };
    format!("{noun}`{}`", change.name)
}

/// The code, the message and the harm of a change that needs consent by its path.
fn loss_in(change: &KubernetesChange) -> Option<(&'static Code, String, &'static str)> {
    let subject = subject(change);
    if change.is_release && change.kind == ChangeKind::Remove {
        let harm = "its objects are deleted, with any volume claims and load balancers among them";
        return Some((&codes::RELEASE_LOST, format!("{subject} would be uninstalled"), harm));
    }
    let lost: Vec<_> = change.dropped.iter().filter(|it| harm_of(it).is_some()).collect();
    if let Some(first) = lost.first() {
        let name = |it: &&Json| {
            let [kind, name] = [&it["kind"], &it["metadata"]["name"]].map(Json::as_text);
            format!("`{}/{}`", kind.unwrap_or_default(), name.unwrap_or_default())
        };
        let names = lost.iter().map(name).collect::<Vec<_>>().join(", ");
        let message = format!("the upgrade of {subject} would take away {names}");
        return Some((&codes::OBJECT_LOST, message, harm_of(first)?));
    }
    let fate = match change.kind {
        ChangeKind::Remove => "would be deleted",
        ChangeKind::Replace => "would be replaced, since a field cannot change",
        _ if is_load_balancer(&change.before) && !is_load_balancer(&change.after) => {
            "would be a load balancer no longer"
        }
        _ => return None,
    };
    Some((&codes::OBJECT_LOST, format!("{subject} {fate}"), harm_of(&change.before)?))
}

fn loss(change: &KubernetesChange, path: &str, options: &Options) -> Loss {
    let within = path.split_once('/').map_or(path, |(_, within)| within);
    let names = vec![path.to_owned(), within.to_owned()];
    let mut given = options.allow_destroy.iter().map(|path| path.trim_matches('/'));
    Loss {
        logical_id: change.name.clone(),
        path: path.into(),
        accepted: given.any(|path| names.iter().any(|name| name == path)),
        construct: path.into(),
        names,
    }
}

fn shown(change: &KubernetesChange, path: String) -> Change {
    let action = match change.kind {
        ChangeKind::Add => Action::Add,
        ChangeKind::Modify | ChangeKind::TakeOver => Action::Modify,
        ChangeKind::Replace => Action::Replace,
        ChangeKind::Remove => Action::Remove,
    };
    let type_name = if change.is_release { Change::RELEASE } else { Change::OBJECT };
    let mut shown = Change::new(&change.name, path, type_name, action);
    if matches!(action, Action::Modify | Action::Replace) {
        let (before, after) = hide_in_kubernetes(&change.before, &change.after);
        add_differences("", &before, &after, &mut shown.properties);
        if shown.properties.is_empty() {
            let is_takeover = change.kind == ChangeKind::TakeOver;
            let (at, before, after) = match is_takeover {
                true => ("/owner", "somebody else", "this stack"),
                false => ("/content", "as it is", "applied again"),
            };
            add_differences(at, &before.into(), &after.into(), &mut shown.properties);
        }
    }
    shown
}

/// Lists the smallest values that differ. Unlike in a template, `1` and `"1"` do.
fn add_differences(at: &str, old: &Json, new: &Json, found: &mut Vec<PropertyChange>) {
    match (old, new) {
        _ if old == new => {}
        (Json::Object(_), Json::Object(_)) => {
            for key in keys(old, new) {
                add_differences(&pointer::child(at, key), &old[key], &new[key], found);
            }
        }
        (Json::Array(old), Json::Array(new)) if old.len() == new.len() => {
            for (index, (old, new)) in old.iter().zip(new).enumerate() {
                add_differences(&format!("{at}/{index}"), old, new, found);
            }
        }
        _ => found.push(PropertyChange {
            pointer: at.into(),
            before: old.clone(),
            after: new.clone(),
            cause: None,
            replaces: false,
        }),
    }
}
