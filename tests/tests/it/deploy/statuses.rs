//! A deploy that finds its stack in each of CloudFormation's 23 statuses.

use serde_json::Value;

use super::scene::Scene;
use super::scripted::{Reply, STACK, Step};
use super::{CLUSTER, EDIT, GROUP, Says};

/// A deployed stack whose latest events are these, and an edit that waits.
fn after(past: &[Step], future: &[Step]) -> Scene {
    let scene = Scene::deployed("", EDIT);
    scene.aws.cloud().play("demo", past, future);
    scene
}

fn in_status(status: &'static str) -> Scene {
    after(&[(STACK, status, "")], &[])
}

fn change_set_types(scene: &Scene) -> Vec<String> {
    let calls = scene.aws.calls("CreateChangeSet");
    calls.iter().map(|call| call["ChangeSetType"].to_owned()).collect()
}

#[test]
fn a_stack_that_is_absent_deleted_or_a_placeholder_is_created() {
    for status in [None, Some("DELETE_COMPLETE"), Some("REVIEW_IN_PROGRESS")] {
        let scene = Scene::new("");
        status.map(|status| scene.aws.cloud().add("demo", Value::Null, status));
        scene.deploy().success().says(&["new stack", "demo: deployed"]);
        assert_eq!(change_set_types(&scene), ["CREATE"]);
        assert_eq!(scene.aws.writes(), ["CreateChangeSet", "ExecuteChangeSet"]);
    }
}

#[test]
fn a_stack_at_rest_is_updated_with_rollback_left_on() {
    for status in [
        "CREATE_COMPLETE",
        "UPDATE_COMPLETE",
        "IMPORT_COMPLETE",
        "UPDATE_ROLLBACK_COMPLETE",
        "IMPORT_ROLLBACK_COMPLETE",
    ] {
        let scene = in_status(status);
        scene.deploy().success().says(&["1 to modify", "demo: deployed"]);
        assert_eq!(change_set_types(&scene), ["UPDATE"]);
        let execution = &scene.aws.calls("ExecuteChangeSet")[0];
        assert_eq!(execution.get("DisableRollback"), None);
        assert_eq!(&execution["RetainExceptOnCreate"], "true");
    }
}

#[test]
fn a_busy_stack_is_waited_for_and_planned_from_where_it_ends() {
    for (busy, end, kind) in [
        ("CREATE_IN_PROGRESS", "CREATE_COMPLETE", "UPDATE"),
        ("UPDATE_IN_PROGRESS", "UPDATE_COMPLETE", "UPDATE"),
        ("IMPORT_IN_PROGRESS", "IMPORT_COMPLETE", "UPDATE"),
        ("DELETE_IN_PROGRESS", "DELETE_COMPLETE", "CREATE"),
        ("ROLLBACK_IN_PROGRESS", "ROLLBACK_COMPLETE", "CREATE"),
        ("UPDATE_ROLLBACK_IN_PROGRESS", "UPDATE_ROLLBACK_COMPLETE", "UPDATE"),
        ("IMPORT_ROLLBACK_IN_PROGRESS", "IMPORT_ROLLBACK_COMPLETE", "UPDATE"),
        ("UPDATE_COMPLETE_CLEANUP_IN_PROGRESS", "UPDATE_COMPLETE", "UPDATE"),
        ("UPDATE_ROLLBACK_COMPLETE_CLEANUP_IN_PROGRESS", "UPDATE_ROLLBACK_COMPLETE", "UPDATE"),
    ] {
        let scene = after(&[(STACK, busy, "")], &[(STACK, end, "")]);
        scene.deploy().success().says(&[&format!("waiting for {busy}"), end, "demo: deployed"]);
        assert_eq!(change_set_types(&scene), [kind], "after {busy}");
    }
}

#[test]
fn a_first_create_that_rolled_back_is_deleted_only_with_consent() {
    let scene = in_status("ROLLBACK_COMPLETE");
    scene.run("deploy").exits(1).says(&["first create rolled back", "--yes"]);
    scene.run("deploy --no-execute").success().says(&["nothing was executed"]);
    assert_eq!(scene.aws.writes(), [""; 0]);

    scene.deploy().success();
    assert_eq!(scene.aws.writes(), ["DeleteStack", "CreateChangeSet", "ExecuteChangeSet"]);
}

#[test]
fn a_stack_that_takes_no_deploy_is_left_alone_and_the_way_out_is_named() {
    for (status, way_out) in [
        ("ROLLBACK_FAILED", "eksynth destroy demo"),
        ("DELETE_FAILED", "--retain PATH"),
        ("UPDATE_ROLLBACK_FAILED", "eksynth deploy --rollback demo"),
        ("IMPORT_ROLLBACK_FAILED", "CloudFormation console"),
        ("SOME_FUTURE_STATUS", ""),
    ] {
        let failure = (GROUP, "UPDATE_FAILED", "it broke");
        let scene = after(&[(STACK, "UPDATE_IN_PROGRESS", ""), failure, (STACK, status, "")], &[]);
        scene.deploy().exits(1).says(&[status, &format!("demo/{GROUP}: it broke"), way_out]);
        assert_eq!(scene.aws.writes(), [""; 0]);
    }
}

#[test]
fn a_paused_stack_is_retried_with_rollback_disabled_and_never_deleted() {
    for status in ["CREATE_FAILED", "UPDATE_FAILED"] {
        let scene = in_status(status);
        scene.deploy().success().says(&["a retry cannot roll back"]);
        assert_eq!(scene.aws.writes(), ["CreateChangeSet", "ExecuteChangeSet"]);
        assert_eq!(&scene.aws.calls("ExecuteChangeSet")[0]["DisableRollback"], "true");
    }
}

#[test]
fn a_paused_stack_with_nothing_to_change_is_no_success() {
    let scene = in_status("UPDATE_FAILED");
    scene.edit("");
    scene.deploy().exits(1).says(&["ended in UPDATE_FAILED", "--rollback demo"]);
}

#[test]
fn a_paused_stack_that_refuses_a_replacement_is_rolled_back_on_request() {
    let scene = in_status("UPDATE_FAILED");
    let refusal = "Replacement type updates not supported on stack with disable-rollback.";
    scene.aws.once("ExecuteChangeSet", move |_, _| Some(Reply::invalid(refusal)));
    scene.deploy().exits(1).says(&[refusal, "eksynth deploy --rollback"]);

    scene.run("deploy --yes --rollback").success().says(&["UPDATE_ROLLBACK_COMPLETE", "deployed"]);
    assert_eq!(scene.aws.calls("RollbackStack").len(), 1);
}

#[test]
fn a_paused_create_is_not_rolled_back_since_that_would_delete_it() {
    let scene = in_status("CREATE_FAILED");
    scene.run("deploy --yes --rollback").success();
    assert_eq!(scene.aws.writes(), ["CreateChangeSet", "ExecuteChangeSet"]);
}

#[test]
fn a_failed_rollback_is_continued_past_the_resources_that_are_named() {
    let scene = in_status("UPDATE_ROLLBACK_FAILED");
    scene.run("deploy --yes --rollback --skip demo/Clutser").exits(1).says(&["names no resource"]);
    assert_eq!(scene.aws.writes(), [""; 0]);

    let outcome = scene.run(&format!("deploy --yes --rollback --skip demo/{CLUSTER}"));
    outcome.success().says(&["may no longer agree with the template", "demo: deployed"]);
    let cluster = scene.aws.cloud().stack("demo").logical_id(CLUSTER);
    assert_eq!(scene.aws.calls("ContinueUpdateRollback")[0].list("ResourcesToSkip"), [cluster]);
}

#[test]
fn a_rollback_that_fails_again_is_not_tried_for_ever() {
    let scene = in_status("UPDATE_ROLLBACK_FAILED");
    let expired = "The security token included in the request is invalid";
    scene.script(&[(CLUSTER, "UPDATE_FAILED", expired), (STACK, "UPDATE_ROLLBACK_FAILED", "")]);
    scene.run("deploy --yes --rollback").exits(1).says(&["= cause", expired, "deployRoleArn"]);
    assert_eq!(scene.aws.writes(), ["ContinueUpdateRollback"]);
}
