use crate::rules::prelude::*;

code! {
    /// A group that an autoscaler may resize also has a fixed desired size.
    ///
    /// The next update of the group sets that size again, and so ends nodes that the autoscaler
    /// added. Leave the desired size out.
    pub static CODE = Warning "desired-size-with-autoscaler";
}

pub fn check<'a>(cx: Cx<'a>, out: &mut Findings<'a>) {
    for group in cx.node_groups().filter(|group| !group.is_managed()) {
        let [minimum, desired, maximum] = group.sizes();
        let is_scaled = group
            .resource
            .tag("k8s.io/cluster-autoscaler/enabled")
            .text_or("false")
            .is_some_and(|it| it != "false");
        if is_scaled && desired.is_set() && !minimum.same(maximum) {
            out.add(desired, "the group is tagged for Cluster Autoscaler, and has a desired size")
                .help(
                    "leave the desired size out; in eksynth.yaml, set `ignoreScalingChanges: true`",
                );
        }
    }
}
