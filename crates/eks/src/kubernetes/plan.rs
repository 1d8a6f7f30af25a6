//! Gathers what one stack puts into a cluster, and attaches it to the assembly.

use std::collections::BTreeMap;

use eksynth_aws::contract::{
    Attachment, KubernetesPlan, KubernetesStep, StepContent, StepOrigin, outputs,
};
use eksynth_core::codes::DUPLICATE_ID;
use eksynth_core::{CfnResourceProps, Diagnostic, Group, Handle, Node, Phase, Scope};

use super::ManifestProps;
use super::codes::INVALID_MANIFEST;
use super::object::{Identity, Object};
use super::order::{self, Unordered};
use super::release::DraftRelease;
use crate::Cluster;

/// A release or manifest as it was declared.
pub(super) struct Step {
    /// Its construct, at which its faults are reported.
    node: Node,
    key: String,
    origin: StepOrigin,
    depends_on: Vec<String>,
    content: Content,
}

pub(super) enum Content {
    Release(Box<DraftRelease>),
    Manifest(ManifestProps),
}

#[derive(Default)]
struct Steps(Vec<Step>);

/// The path of the manifest that holds each object.
type Owners = BTreeMap<Identity, String>;

impl Step {
    /// A step of the construct at `scope`.
    pub fn new(
        scope: &Scope<'_>,
        key: String,
        origin: StepOrigin,
        depends_on: Vec<String>,
        content: Content,
    ) -> Self {
        Self { node: scope.node(), key, origin, depends_on, content }
    }

    /// Adds it to the plan of the stack that `scope` is in.
    pub fn add(self, scope: &mut Scope<'_>, cluster: &Cluster) {
        let home = cluster.home(scope);
        let Steps(steps) = scope.state_mut(&home);
        steps.push(self);
        if steps.len() == 1 {
            let cluster = cluster.clone();
            scope.at(&home).defer(Phase::Override, move |scope| attach(scope, &cluster));
        }
    }

    /// A controller's steps stand among the user's, so that one may take the other's place.
    fn path(&self, home: &str) -> String {
        match self.content {
            Content::Release(_) => format!("{home}/HelmReleases/{}", self.key),
            Content::Manifest(_) => format!("{home}/Manifests/{}", self.key),
        }
    }

    fn finish(self, scope: &mut Scope<'_>, path: String, owners: &mut Owners) -> Unordered {
        let content = match self.content {
            Content::Release(draft) => {
                draft.finish(scope).map(|it| StepContent::Release(it.into()))
            }
            Content::Manifest(props) => {
                let objects = props.read(scope);
                Some(finish_objects(scope, objects, &path, owners))
            }
        };
        // A step that has failed stays, so that those which depend on it get no error of their own.
        let content = content.unwrap_or(StepContent::Objects(Vec::new()));
        let Self { node, key, origin, depends_on: wanted, .. } = self;
        let step = KubernetesStep { key, path, origin, depends_on: Vec::new(), content };
        Unordered { node, wanted, step }
    }
}

/// Runs at the cluster's node in the stack.
fn attach(scope: &mut Scope<'_>, cluster: &Cluster) {
    let home = scope.path();
    let Steps(mut steps) = std::mem::take(scope.state_mut(&scope.node()));
    steps.sort_by_cached_key(|step| (step.path(&home), scope.path_of(&step.node)));

    let mut owners = Owners::new();
    let mut finished: Vec<Unordered> = Vec::new();
    for step in steps {
        let path = step.path(&home);
        let scope = &mut scope.at(&step.node);
        match finished.last().filter(|last| last.step.path == path) {
            Some(other) if other.step.origin != step.origin => {
                let message = format!("one of the `controllers` has the name `{}` too", step.key);
                let help = "remove one of the two; a controller takes a release's keys";
                scope.report(Diagnostic::new(&DUPLICATE_ID, message).help(help));
            }
            // The tree has refused the second construct of this ID.
            Some(_) => {}
            None => finished.push(step.finish(scope, path, &mut owners)),
        }
    }

    let is_in_later_stack = scope.node() != cluster.node();
    if is_in_later_stack {
        // The import makes this stack wait for the cluster's.
        cluster.output(scope, &[outputs::CLUSTER_NAME], cluster.name());
    }
    let steps = order::in_order(scope, finished);
    KubernetesPlan { cluster: Some(cluster.to_ref(scope)), steps }.attach(scope);
    fill_empty_stack(scope);
}

/// Has the stack of an implied object follow its cluster's, unless that would be a cycle. It gets no
/// output for the cluster, since that would update a stack whose program has not changed.
pub(crate) fn follow_cluster(scope: &mut Scope<'_>, cluster: &Cluster) {
    let home = cluster.home(scope);
    if home == cluster.node() {
        return;
    }
    let control_plane = Group::new(cluster, "controlPlane");
    scope.at(cluster).join_group(control_plane);
    scope.at(&home).wait_for(control_plane).defer(Phase::Override, fill_empty_stack);
}

/// CloudFormation takes no stack without a resource. This type makes nothing and costs nothing.
fn fill_empty_stack(scope: &mut Scope<'_>) {
    if !scope.has_resources() {
        scope.add("Placeholder", CfnResourceProps::new("AWS::CloudFormation::WaitConditionHandle"));
    }
}

fn finish_objects(
    scope: &mut Scope<'_>,
    objects: Vec<Object>,
    path: &str,
    owners: &mut Owners,
) -> StepContent {
    let mut finished = Vec::new();
    for mut object in objects {
        let Some(identity) = object.check(scope) else { continue };
        if let Some(owner) = owners.insert(identity.clone(), path.into()) {
            let error = Diagnostic::new(&INVALID_MANIFEST, format!("{identity} is declared twice"))
                .note(format!("it is also in `{owner}`"))
                .help("remove one of the two");
            object.place.report(scope, error);
        }
        let holds_others = identity.is_namespace() || identity.is_definition();
        finished.push((!holds_others, object.data.into_pending(scope)));
    }
    finished.sort_by_key(|(is_later, _)| *is_later);
    StepContent::Objects(finished.into_iter().map(|(_, object)| object).collect())
}
