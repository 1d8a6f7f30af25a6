use crate::rules::prelude::*;

code! {
    /// An Auto Scaling group's update policy cannot be carried out.
    ///
    /// A rolling update and an instance refresh exclude each other. A rolling update that keeps as many
    /// instances in service as the group may have can replace none.
    pub static CODE = Error "invalid-update-policy";
}

pub fn check<'a>(cx: Cx<'a>, out: &mut Findings<'a>) {
    for group in cx.node_groups().filter(|group| !group.is_managed()) {
        let policy = cx.value(&group.resource.json()["UpdatePolicy"]);
        let (rolling, refresh) =
            (policy.get("AutoScalingRollingUpdate"), policy.get("AutoScalingInstanceRefresh"));
        if rolling.is_set() && refresh.is_set() {
            out.add(refresh, "the group has both a rolling update and an instance refresh")
                .help("keep one");
        }
        let (in_service, [.., maximum]) = (rolling.get("MinInstancesInService"), group.sizes());
        if in_service
            .int()
            .zip(maximum.int())
            .is_some_and(|(in_service, maximum)| in_service >= maximum && maximum > 0)
        {
            out.add(in_service, format!("{in_service} instances must stay in service, and the group may have only {maximum}"))
                .help("keep it below the maximum size")
                .warning();
        }
    }
}
