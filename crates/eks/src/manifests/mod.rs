//! The few objects that only the Kubernetes API can create, for `eksynth manifests`.
//!
//! A value that is known only after a deploy must also be the value of one of the stack's outputs.

mod aws_auth;
mod own;
mod storage_class;

#[cfg(test)]
mod tests;

use eksynth_aws::catalog::kubernetes;
use eksynth_aws::contract::{Attachment, Command, KubernetesObject, NextStep};
use eksynth_core::{Diagnostic, Phase, Scope, ToValue};

pub use storage_class::{ReclaimPolicy, StorageClassProps, StorageClassPropsBuilder, StorageType};

use crate::addons::codes::INVALID_KUBERNETES_NAME;
use crate::kubernetes::follow_cluster;
use crate::{AuthenticationMode, Cluster};

#[derive(Default)]
struct HasManifests(bool);

/// Adds an object to those that `eksynth manifests` prints for this stack.
pub(crate) fn add(scope: &mut Scope<'_>, cluster: &Cluster, object: impl ToValue) {
    follow_cluster(scope, cluster);
    let cluster = cluster.to_ref(scope);
    KubernetesObject::attach_value(scope, &cluster, object);
    let mut stack = scope.stack();
    if !std::mem::replace(&mut stack.state_mut::<HasManifests>(&stack.node()).0, true) {
        // Late, so that it follows the step that sets kubectl up.
        stack.defer(Phase::Override, |stack| {
            let command = Command::Manifests { stack: stack.id().to_owned() };
            NextStep::new("Create the Kubernetes objects").with_command(command).attach(stack);
        });
    }
}

/// Tells the user how to reach the cluster, and nodes how to join one without access entries.
pub(crate) fn describe_access(scope: &mut Scope<'_>, cluster: &Cluster) {
    if !cluster.is_existing() {
        let mut stack = scope.stack();
        let command = Command::Kubeconfig { stack: stack.id().to_owned() };
        NextStep::new("Point kubectl at the cluster").with_command(command).attach(&mut stack);
    }
    if cluster.facts().authentication_mode == AuthenticationMode::ConfigMap {
        let cluster = cluster.clone();
        scope.defer(Phase::Finish, move |scope| aws_auth::add(scope, &cluster));
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum NameKind {
    Namespace,
    Object,
}

/// Reports, at `field`, a name that Kubernetes would refuse.
pub(crate) fn check_name(scope: &mut Scope<'_>, kind: NameKind, name: &str, field: &str) {
    let (is_valid, what, help) = match kind {
        NameKind::Namespace => {
            (kubernetes::is_dns_label(name), "a namespace", kubernetes::DNS_LABEL_HELP)
        }
        NameKind::Object => (
            kubernetes::is_dns_subdomain(name),
            "a Kubernetes object",
            kubernetes::DNS_SUBDOMAIN_HELP,
        ),
    };
    if !is_valid {
        let diagnostic =
            Diagnostic::new(&INVALID_KUBERNETES_NAME, format!("`{name}` cannot name {what}"));
        scope.report(diagnostic.help(help).field(field));
    }
}
