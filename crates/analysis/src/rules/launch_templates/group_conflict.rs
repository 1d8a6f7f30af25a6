use crate::rules::prelude::*;

code! {
    /// A managed node group with a launch template also sets what belongs in that template.
    ///
    /// EKS refuses `DiskSize` and `RemoteAccess` on such a group. Use the template's
    /// `BlockDeviceMappings` and `KeyName`. The template is named by its ID or its name, not both.
    pub static CODE = Error "launch-template-conflict";
}

pub fn check<'a>(cx: Cx<'a>, out: &mut Findings<'a>) {
    for group in cx.managed_groups().filter(|group| group.launch_specification.is_object()) {
        for (property, instead) in
            [("DiskSize", "BlockDeviceMappings"), ("RemoteAccess", "KeyName and a security group")]
        {
            let at = group.resource.get(property);
            if at.is_set() {
                out.add(at, format!("a node group with a launch template cannot have {property}"))
                    .help(format!("use the launch template's {instead}"));
            }
        }
        let (id, name) =
            (group.launch_specification.get("Id"), group.launch_specification.get("Name"));
        if id.is_set() && name.is_set() {
            out.add(name, "the launch template is named by both its ID and its name")
                .help("keep one");
        } else if id.is_absent() && name.is_absent() {
            out.add(group.launch_specification, "the launch template has neither an ID nor a name")
                .help("give one");
        } else if name
            .reference()
            .is_some_and(|(target, attribute)| target.is(LAUNCH_TEMPLATE) && attribute.is_none())
        {
            out.add(name, "`Ref` gives a launch template's ID, not its name")
                .help("put it under `Id`");
        }
    }
}
