use eksynth_core::{Group, Phase, json};

use crate::{messages, template, thing};

#[test]
fn depending_on_a_construct_means_on_every_resource_in_it() {
    let json = template(|stack| {
        let network = stack.add("Default", ());
        stack.at(&network).add("B", thing());
        stack.at(&network).add("A", thing());
        let nodes = stack.add("Nodes", thing());
        stack.at(&nodes).depend_on(&network);
    });
    assert_eq!(json["Resources"]["Nodes"]["DependsOn"], json!(["A", "B"]));
}

#[test]
fn waiting_for_a_group_covers_later_members_but_not_oneself() {
    let json = template(|stack| {
        let compute = Group::new(&stack.node(), "compute");
        let dns = stack.add("Dns", thing());
        stack.at(&dns).wait_for(compute).join_group(compute);
        let nodes = stack.add("Nodes", thing());
        stack.at(&nodes).join_group(compute);
    });
    assert_eq!(json["Resources"]["Dns"]["DependsOn"], json!(["Nodes"]));
}

#[test]
fn deferred_steps_run_by_phase_and_then_by_path() {
    let json = template(|stack| {
        let (root, log) = (stack.node(), stack.late::<Vec<String>>());
        for (id, phase) in
            [("c", Phase::Finish), ("b", Phase::Build), ("a", Phase::Build), ("d", Phase::Prepare)]
        {
            let node = stack.add(id, ());
            stack.at(&node).defer(phase, move |scope| {
                let seen = scope.state_mut::<Vec<&str>>(&root);
                seen.push(id);
                let seen = seen.clone();
                scope.settle(log, seen);
            });
        }
        let unsettled = stack.late::<String>();
        stack.add(
            "It",
            thing().property("Log", log.value()).property("Unsettled", unsettled.value()),
        );
    });
    assert_eq!(json["Resources"]["It"]["Properties"], json!({"Log": ["d", "a", "b", "c"]}));
}

#[test]
fn a_late_value_settled_to_itself_is_an_error() {
    let found = messages(|app| {
        let mut stack = app.stack("main");
        let late = stack.late::<String>();
        stack.settle(late, late);
        stack.add("It", thing().property("Name", late.value()));
    });
    assert_eq!(found, ["error[unrenderable-value]: a late value is settled to itself"]);
}
