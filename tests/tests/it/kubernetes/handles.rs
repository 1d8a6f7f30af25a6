//! Stacks that have several handles, to one cluster or to several.

use eksynth::prelude::*;

use super::{Bench, Says, alone, auto_mode_cluster, beside_others, config_map};

/// Adds a handle to the cluster `shared`, with a ConfigMap.
fn add_handle(stack: &mut Scope<'_>, id: &str, name: &str, value: &str) {
    let cluster = stack.add(id, ClusterProps::from_name("shared"));
    cluster.add_manifest(stack, name, config_map(name, value));
}

#[test]
#[ignore = "needs an API server and Helm; run `cargo xtask test`"]
fn two_handles_to_one_cluster_keep_each_others_objects_and_releases() {
    let _turn = beside_others();
    let bench = Bench::new("twins", 4);
    let add_first = |stack: &mut Scope<'_>| add_handle(stack, "First", "twin-1", "a");
    bench.synth("one", add_first);
    bench.synth("two", |stack| {
        add_first(stack);
        let second = stack.add("Second", ClusterProps::from_name("shared"));
        second.add_manifest(stack, "twin-2", config_map("twin-2", "a"));
        let chart = bench.project.path("chart").display().to_string();
        second.add_helm_release(stack, "twin-3", HelmReleaseProps::builder().chart(chart).build());
    });
    let uid = |name: &str| bench.get(&format!("configmap {name}"))["metadata"]["uid"].take();
    bench.run("deploy --yes --app one").success();
    let first = uid("twin-1");

    bench.run("deploy --yes --app two").success().never_says("deleting");
    assert!(first.is_string() && uid("twin-1") == first && uid("twin-2").is_string());
    bench.run("deploy --app two").success().says(&["no changes"]);
    assert_eq!(bench.revisions("twin-3"), ["deployed"]);

    let shown = bench.run("diff --app one --against two").exits(1).stdout;
    assert!(shown.contains("twin-2") && !shown.contains("twin-1"), "{shown}");
    bench.run("deploy --yes --app one").exits(1).says(&["release-uninstalled"]);
    bench.run("deploy --yes --app one --allow-destroy Second/HelmReleases/twin-3").success();
    assert!(uid("twin-1") == first && uid("twin-2").is_null() && uid("twin-3").is_null());
}

#[test]
#[ignore = "needs an API server; run `cargo xtask test`"]
fn a_handle_whose_name_only_the_deploy_tells_takes_nothing_from_another() {
    let _turn = beside_others();
    let bench = Bench::new("veiled", 4);
    bench.synth("one", |stack| add_handle(stack, "First", "veiled-1", "a"));
    bench.synth("two", |stack| {
        add_handle(stack, "First", "veiled-1", "a");
        let name = intrinsic::select(1, intrinsic::split("/", join!(pseudo::region(), "/shared")));
        let second = stack.add("Second", ClusterProps::from_name(name));
        second.add_manifest(stack, "m", config_map("veiled-2", "a"));
    });
    bench.run("deploy --yes --app one").success();
    bench.run("deploy --yes --app two").success().never_says("deleting");
    bench.run("deploy --app two").success().says(&["no changes"]);
    bench.kubectl("get configmap veiled-1 veiled-2");
}

#[test]
#[ignore = "needs an API server; run `cargo xtask test`"]
fn two_handles_that_describe_one_object_differently_stop_the_run_before_its_first_write() {
    let bench = Bench::new("rivals", 4);
    bench.synth("app", |stack| {
        add_handle(stack, "First", "rival", "a");
        add_handle(stack, "Second", "rival", "b");
    });
    let refused = bench.run("deploy --yes --app app").exits(1).never_says("Change set");
    refused.says(&["ConfigMap/rival", "First/Manifests/rival", "Second/Manifests/rival"]);
}

#[test]
#[ignore = "needs an API server; run `cargo xtask test`"]
fn objects_stay_when_their_handle_is_renamed_and_go_when_it_is_dropped() {
    let _turn = beside_others();
    let bench = Bench::new("nomad", 4);
    bench.synth("old", |stack| add_handle(stack, "Old", "nomad", "a"));
    bench.synth("new", |stack| add_handle(stack, "New", "nomad", "a"));
    bench.synth("none", |_| {});
    let uid = || bench.get("configmap nomad")["metadata"]["uid"].take();
    bench.run("deploy --yes --app old").success();
    let first = uid();

    let shown = bench.run("diff --app new --against old").success().stdout;
    assert!(!shown.contains("ConfigMap"), "{shown}");
    bench.run("deploy --yes --app new").success().never_says("ConfigMap");
    assert!(first.is_string() && uid() == first);

    for line in ["diff --app none --against new", "diff --app none --take-over nomad"] {
        let shown = bench.run(line).success().stdout;
        assert!(shown.contains("- nomad/New/Manifests/nomad"), "{shown}");
    }
    bench.run("deploy --yes --app none --take-over nomad").success();
    assert!(uid().is_null());
    assert!(!bench.kubectl("-n kube-system get configmaps").contains("eksynth-nomad"));
}

#[test]
#[ignore = "needs an API server; run `cargo xtask test`"]
fn a_destroy_that_deletes_one_cluster_takes_the_stacks_objects_out_of_another() {
    let _turn = alone();
    let bench = Bench::new("straddler", 4);
    bench.synth("app", |stack| {
        stack.add("Cluster", auto_mode_cluster());
        add_handle(stack, "Shared", "straddler", "a");
    });
    bench.run("deploy --yes --app app").success();
    assert!(!bench.get("configmap straddler").is_null());
    bench.run("destroy --yes --app app").success();
    assert!(bench.get("configmap straddler").is_null());
}
