mod bootstrap_arguments;
mod bootstrap_conflict;
mod bootstrap_incomplete;
mod bootstrap_missing;
mod bottlerocket;
mod encoding;
mod form;
mod kubelet_flags;
mod late_taints;
mod max_pods;
mod mime;
mod node_config;
mod service_range;
mod size;
mod unsubstituted;
mod wrong_cluster;

use super::prelude::*;

group!("User data":
    encoding, size, form, mime, unsubstituted, bootstrap_missing, bootstrap_conflict, bootstrap_incomplete,
    bootstrap_arguments, node_config, bottlerocket, wrong_cluster, service_range, kubelet_flags, max_pods, late_taints,
);

/// The node groups whose user data can be read.
fn readable<'a>(cx: Cx<'a>) -> impl Iterator<Item = (&'a Compute<'a>, &'a UserData<'a>)> {
    cx.node_groups().filter_map(|group| Some((group, UserData::of(group)?)))
}
