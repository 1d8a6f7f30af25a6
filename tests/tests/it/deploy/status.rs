//! `status` and `diff`, which only read.

use super::scene::Scene;
use super::scripted::{ACCOUNT, Reply, STACK};
use super::{EDIT, GROUP, Says};

#[test]
fn status_shows_the_stack_its_cluster_and_its_outputs() {
    let shown = Scene::new("").run("status").success().stdout;
    assert_eq!(shown, format!("demo: not deployed in account {ACCOUNT}, us-west-2\n"));

    let scene = Scene::deployed("", "");
    let shown = scene.run("status").success().stdout;
    let cluster = "demo: ACTIVE, Kubernetes 1.35, platform eks.7, created ";
    for part in ["demo: CREATE_COMPLETE\n", cluster, "ClusterName = demo\n"] {
        assert!(shown.contains(part), "{shown}");
    }
    scene.aws.always("DescribeCluster", Reply::refused("AccessDeniedException", "no"));
    let outcome = scene.run("status").success().says(&["warning", "eks:DescribeCluster"]);
    assert!(outcome.stdout.contains("ClusterName = demo\n"));
    assert_eq!(scene.aws.writes(), [""; 0]);
}

#[test]
fn watching_a_rollback_names_the_cause_that_came_before_it() {
    let scene = Scene::deployed("", "");
    let past = [
        (STACK, "UPDATE_IN_PROGRESS", ""),
        (GROUP, "UPDATE_FAILED", "PodEvictionFailure"),
        (STACK, "UPDATE_ROLLBACK_IN_PROGRESS", ""),
    ];
    scene.aws.cloud().play("demo", &past, &[(STACK, "UPDATE_ROLLBACK_COMPLETE", "")]);
    let cause = format!("= cause: demo/{GROUP}: PodEvictionFailure");
    let outcome = scene.run("status --watch").exits(1).says(&[&cause]);
    assert!(outcome.stdout.starts_with("demo: UPDATE_ROLLBACK_COMPLETE\n"));
    scene.run("status").success().says(&[&cause]);
}

#[test]
fn watching_never_takes_an_earlier_success_for_the_end() {
    let scene = Scene::deployed("", "");
    let earlier = [(STACK, "UPDATE_IN_PROGRESS", ""), (STACK, "UPDATE_COMPLETE", "")];
    scene.aws.cloud().play("demo", &earlier, &[]);
    let stale = scene.aws.cloud().description(0);
    scene.aws.cloud().play("demo", &earlier[..1], &[(STACK, "UPDATE_ROLLBACK_COMPLETE", "")]);
    let mut reads = 0;
    scene.aws.on("DescribeStacks", move |_, _| {
        reads += 1;
        (2..=11).contains(&reads).then(|| stale.clone())
    });
    scene.run("status --watch").exits(1).says(&["ended in UPDATE_ROLLBACK_COMPLETE"]);
}

#[test]
fn diff_compares_with_what_the_stack_holds() {
    let scene = Scene::deployed("", EDIT);
    let shown = scene.run("diff --exit-code").exits(3).stdout;
    assert!(shown.contains("Labels.team: (none) -> web"), "{shown}");

    scene.aws.cloud().play("demo", &[(STACK, "ROLLBACK_COMPLETE", "")], &[]);
    assert!(scene.run("diff").success().stdout.contains("new stack"));
    assert_eq!(scene.aws.writes(), [""; 0]);
}
