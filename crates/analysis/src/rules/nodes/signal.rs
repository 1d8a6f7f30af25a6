use crate::rules::prelude::*;

code! {
    /// CloudFormation waits for a signal from nodes whose user data sends none.
    ///
    /// The stack fails when the wait times out. Call `cfn-signal`, set Bottlerocket's `should-signal`,
    /// or remove the wait. An image may signal by itself, so this is a warning unless it is EKS's.
    pub static CODE = Error "node-signal-missing";
}

const SENDERS: [&str; 5] =
    ["cfn-signal", "cfn-init", "should-signal", "signal-resource", "Send-CFNResourceSignal"];

pub fn check<'a>(cx: Cx<'a>, out: &mut Findings<'a>) {
    for group in cx.node_groups().filter(|group| !group.is_managed()) {
        let attributes = group.resource.json();
        let on_create = cx.value(&attributes["CreationPolicy"]).get("ResourceSignal");
        let on_update = cx
            .value(&attributes["UpdatePolicy"])
            .at("AutoScalingRollingUpdate/WaitOnResourceSignals");
        let wait = match on_create.is_set() && on_create.get("Count").int() != Some(0) {
            true => on_create,
            false if on_update.bool() == Some(true) => on_update,
            false => continue,
        };
        if UserData::of(group).is_some_and(|data| {
            !data.has_hidden_lines && !SENDERS.iter().any(|it| data.mentions(it))
        }) {
            out.add(wait, "the stack waits for a signal that the user data never sends")
                .help("call cfn-signal in the user data, or remove the wait")
                .certain(group.image().is_some());
        }
    }
}
