//! What an owner wants in a cluster, with its values filled in.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use eksynth_aws::contract::{
    ChangeKind, Chart, Controller, KubernetesChange, KubernetesPlan, Release, StepOrigin,
};
use eksynth_core::{Json, json, pointer};

use crate::ClusterError;
use crate::api::{Address, name_of};
use crate::helm::known_digest;

/// One release or one object.
#[derive(Clone, Debug)]
pub struct Wanted {
    pub(crate) path: String,
    /// Whether other settings imply it, so that the user never wrote it down.
    pub(crate) is_implied: bool,
    pub(crate) content: Content,
}

#[derive(Clone, Debug)]
pub(crate) enum Content {
    Release(Box<WantedRelease>),
    Object(Json),
}

#[derive(Clone, Debug)]
pub(crate) struct WantedRelease {
    pub name: String,
    pub settings: Release,
    pub values: Json,
    /// Whether the chart's `crds/` are applied before each install and upgrade.
    pub upgrades_crds: bool,
}

impl Wanted {
    /// All that a plan holds, in the order in which to apply it. `output` gives each output's value.
    pub fn all(plan: &KubernetesPlan, output: impl Fn(&str) -> String) -> Vec<Self> {
        let mut all = Vec::new();
        for step in &plan.steps {
            let release = step.release().map(|release| {
                let values = release.values.fill_with(&output);
                let name = step.key.clone();
                Content::Release(Box::new(WantedRelease {
                    name,
                    settings: release.clone(),
                    values,
                    upgrades_crds: !release.skip_crds && needs_current_crds(step.origin),
                }))
            });
            let objects = step.objects().iter().map(|it| Content::Object(it.fill_with(&output)));
            all.extend(release.into_iter().chain(objects).map(|content| Self {
                path: step.path.clone(),
                is_implied: step.origin == StepOrigin::Implied,
                content,
            }));
        }
        let (mut implied, mut written): (Vec<_>, Vec<_>) =
            all.into_iter().partition(|it| it.is_implied);
        // An object that is both implied and written down is the user's to describe.
        implied.retain(|implied| match written.iter_mut().find(|it| it.is_same(implied)) {
            Some(written) => {
                written.keep_role_of(implied);
                false
            }
            None => true,
        });
        let mut all = implied;
        all.append(&mut written);
        // Otherwise Helm could make a namespace first, which would then be nobody's.
        all.sort_by_key(|it| !it.address().is_some_and(|address| address.is_namespace()));
        all
    }

    /// The path of its release or manifest.
    pub fn path(&self) -> &str {
        &self.path
    }

    pub(crate) fn release(&self) -> Option<&WantedRelease> {
        match &self.content {
            Content::Release(release) => Some(release),
            Content::Object(_) => None,
        }
    }

    /// The object, if it is one.
    pub fn object(&self) -> Option<&Json> {
        match &self.content {
            Content::Release(_) => None,
            Content::Object(object) => Some(object),
        }
    }

    pub(crate) fn address(&self) -> Option<Address> {
        self.object().map(Address::of)
    }

    /// An app's own manifest declares its service account, and knows nothing of the role.
    fn keep_role_of(&mut self, implied: &Self) {
        if let (Content::Object(object), Some(implied)) = (&mut self.content, implied.object())
            && object["kind"] == "ServiceAccount"
        {
            for (key, value) in implied["metadata"]["annotations"].entries() {
                let slot = object.pointer_slot(&pointer::child("/metadata/annotations", key));
                if let Some(slot) = slot.filter(|slot| slot.is_null()) {
                    *slot = value.clone();
                }
            }
        }
    }

    pub(crate) fn is_aws_auth(&self) -> bool {
        let is_it = |it: Address| {
            (&*it.kind, &*it.namespace, &*it.name) == ("ConfigMap", "kube-system", "aws-auth")
        };
        self.address().is_some_and(is_it)
    }

    /// Whether it stays in the cluster once it is no longer wanted. An implied namespace fills up
    /// with other things, and an implied DaemonSet is a patch to the CNI's.
    pub(crate) fn is_left_behind(&self) -> bool {
        let is_shared = |it: Address| it.is_namespace() || it.kind == "DaemonSet";
        self.is_implied && self.address().is_some_and(is_shared)
    }

    pub(crate) fn is_same(&self, other: &Self) -> bool {
        match (self.release(), other.release()) {
            (Some(one), Some(other)) => one.full_name() == other.full_name(),
            // The lines of both are merged.
            _ if self.is_aws_auth() && self.is_implied != other.is_implied => false,
            _ => self.address().zip(other.address()).is_some_and(|(a, b)| a.is_same(&b)),
        }
    }

    /// What a diff compares.
    fn description(&self) -> Json {
        match &self.content {
            Content::Release(release) => release.description(),
            Content::Object(object) => as_stored(object),
        }
    }

    fn name(&self) -> String {
        match &self.content {
            Content::Release(release) => release.full_name(),
            Content::Object(object) => name_of(object),
        }
    }

    pub(crate) fn change(&self, kind: ChangeKind, before: Json, after: Json) -> KubernetesChange {
        let is_release = self.release().is_some();
        KubernetesChange {
            is_release,
            before,
            after,
            ..KubernetesChange::new(&self.path, self.name(), kind)
        }
    }
}

impl WantedRelease {
    pub fn full_name(&self) -> String {
        format!("{}/{}", self.settings.namespace, self.name)
    }

    pub fn description(&self) -> Json {
        let (chart, version) = match &self.settings.chart {
            Chart::Remote(chart) => (chart.address(), chart.version.as_ref()),
            Chart::Folder(folder) => (folder.name.clone(), Some(&folder.version)),
        };
        let digest = known_digest(&self.settings.chart);
        json!({"chart": chart, "version": version, "digest": digest, "values": self.values})
    }
}

/// Helm never upgrades a chart's `crds/`, and these controllers do not run with old ones.
fn needs_current_crds(origin: StepOrigin) -> bool {
    use Controller::{AwsLoadBalancerController, Karpenter};
    matches!(origin, StepOrigin::Controller(AwsLoadBalancerController | Karpenter))
}

/// The object as the server keeps it. A Secret's `stringData` becomes `data`, since apply would
/// never remove a key that it knows only by the former.
pub(crate) fn as_stored(object: &Json) -> Json {
    let mut object = object.clone();
    if object["kind"] == "Secret" && object["apiVersion"] == "v1" {
        let texts = object.remove_pointer("/stringData").unwrap_or_default();
        let mut data = object["data"].as_object().cloned().unwrap_or_default();
        for (key, value) in texts.entries() {
            let encoded = value.as_text().map(|text| BASE64_STANDARD.encode(text).into());
            data.insert(key, encoded.unwrap_or_else(|| value.clone()));
        }
        if let Some(fields) = object.as_object_mut().filter(|_| !data.is_empty()) {
            fields.insert("data", data);
        }
    }
    object
}

/// The changes from one list to another, with no cluster to ask.
pub fn compare(old: &[Wanted], new: &[Wanted]) -> Vec<KubernetesChange> {
    let mut changes = Vec::new();
    for wanted in new {
        let after = wanted.description();
        match old.iter().find(|it| it.is_same(wanted)).map(Wanted::description) {
            None => changes.push(wanted.change(ChangeKind::Add, Json::Null, after)),
            Some(before) if before == after => {}
            Some(before) => changes.push(wanted.change(ChangeKind::Modify, before, after)),
        }
    }
    for gone in old.iter().rev().filter(|it| !new.iter().any(|wanted| wanted.is_same(it))) {
        let before = gone.description();
        if gone.is_aws_auth() {
            let mut after = before.clone();
            after.remove_pointer("/data");
            changes.push(gone.change(ChangeKind::Modify, before, after));
        } else if !gone.is_left_behind() && !is_needed(&before, new) {
            changes.push(gone.change(ChangeKind::Remove, before, Json::Null));
        }
    }
    changes
}

/// Fails if one release or object is wanted in two forms, which every deploy would apply in turn.
pub fn refuse_rivals(all: &[Wanted]) -> Result<(), ClusterError> {
    // The lines of `aws-auth` are merged.
    for (index, one) in all.iter().enumerate().filter(|(_, it)| !it.is_aws_auth()) {
        let is_rival = |it: &&Wanted| {
            it.path != one.path && it.is_same(one) && it.description() != one.description()
        };
        if let Some(other) = all[index + 1..].iter().find(is_rival) {
            let message = format!(
                "{} is in both {} and {}, which are for one cluster",
                one.name(),
                one.path,
                other.path
            );
            return Err(ClusterError::failed(message).with_help("remove one of the two"));
        }
    }
    Ok(())
}

/// Whether deleting a namespace or a CRD would take along what is still wanted, or is forbidden.
pub(crate) fn is_needed(object: &Json, wanted: &[Wanted]) -> bool {
    let address = Address::of(object);
    let mut addresses = wanted.iter().filter_map(Wanted::address);
    if address.is_namespace() {
        let mut releases = wanted.iter().filter_map(Wanted::release);
        return ["default", "kube-node-lease", "kube-public", "kube-system"]
            .contains(&&*address.name)
            || releases.any(|release| release.settings.namespace == address.name)
            || addresses.any(|it| it.namespace == address.name);
    }
    let spec = &object["spec"];
    address.kind == "CustomResourceDefinition"
        && addresses.any(|it| spec["group"] == it.group() && spec["names"]["kind"] == *it.kind)
}
