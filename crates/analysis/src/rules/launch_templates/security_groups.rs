use crate::rules::prelude::*;

code! {
    /// A launch template has security groups both for the instance and on its network interfaces.
    ///
    /// EC2 refuses to launch from it. Once it lists interfaces, the groups go on each of them.
    pub static CODE = Error "security-groups-on-two-levels";
}

pub fn check<'a>(cx: Cx<'a>, out: &mut Findings<'a>) {
    let is_filled = |list: Val<'a>| list.is_set() && list.count() != Some(0);
    for data in cx.node_groups().map(|group| group.launch_data) {
        let groups = ["SecurityGroupIds", "SecurityGroups"].map(|key| data.get(key));
        if let Some(at) = groups
            .into_iter()
            .find(|it| is_filled(*it))
            .filter(|_| is_filled(data.get("NetworkInterfaces")))
        {
            out.add(
                at,
                "the launch template has network interfaces, and security groups outside them",
            )
            .help("move the groups to each interface's `Groups`");
        }
    }
}
