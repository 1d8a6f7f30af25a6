use crate::rules::prelude::*;

code! {
    /// Self-managed nodes lack the tag `kubernetes.io/cluster/NAME`.
    ///
    /// Kubernetes's AWS cloud provider goes by it to tell which instances are the cluster's. Add it to
    /// the Auto Scaling group, with the value `owned` and `PropagateAtLaunch`.
    pub static CODE = Warning "node-cluster-tag";
}

pub fn check<'a>(cx: Cx<'a>, out: &mut Findings<'a>) {
    let may_be_it = |tag: Val<'a>| {
        let is_it = |key: &str| {
            key.starts_with("kubernetes.io/cluster/") || key.starts_with(crate::eval::is_symbol)
        };
        tag.get("Key").partial().is_none_or(is_it)
            && tag.get("PropagateAtLaunch").bool() != Some(false)
    };
    for group in cx.node_groups().filter(|group| !group.is_managed()) {
        let own = group.resource.get("Tags");
        let of_template =
            group.launch_data.get("TagSpecifications").members().map(|it| it.get("Tags"));
        if !of_template.chain([own]).flat_map(Val::members).any(may_be_it) {
            out.add(own, "the nodes get no `kubernetes.io/cluster/NAME` tag")
                .help("add it with the value `owned` and PropagateAtLaunch");
        }
    }
}
