//! Things that pass from one release, manifest or stack to another.

use eksynth::prelude::*;

use super::{ADMIN, Bench, Says, auto_mode_cluster, beside_others, config_map, topic};

#[test]
#[ignore = "needs an API server and Helm; run `cargo xtask test`"]
fn an_object_that_moves_from_a_release_to_a_manifest_is_there_afterwards() {
    let _turn = beside_others();
    let bench = Bench::new("heir", 3);
    let release = "helmReleases: {heir: {chart: ./chart}}";
    bench.set(release);
    bench.run("deploy --yes").success();
    let values = bench.get("configmap heir")["data"].take();
    bench.set(&format!(
        "manifests: {{m: {{objects: [\
         {{apiVersion: v1, kind: ConfigMap, metadata: {{name: heir}}, data: {values}}}]}}}}"
    ));
    bench.run("deploy --yes --allow-destroy Cluster/HelmReleases/heir").success();
    assert_eq!(bench.get("configmap heir")["data"], values);
    bench.run("diff --exit-code").success();

    bench.set(release);
    bench.run("deploy --yes").exits(1).says(&["by a deploy of its own"]);
}

#[test]
#[ignore = "needs an API server; run `cargo xtask test`"]
fn objects_that_move_unchanged_to_another_stack_are_taken_over_and_not_deleted() {
    let _turn = beside_others();
    let [giver, taker] = ["giver", "taker"].map(|stack| Bench::new(stack, 4));
    let manifest = "manifests: {m: {objects: [\
        {apiVersion: v1, kind: Namespace, metadata: {name: gift}}, \
        {apiVersion: v1, kind: ConfigMap, metadata: {name: gift, namespace: gift}}]}}";
    giver.set(manifest);
    giver.run("deploy --yes").success();
    let uid = || giver.get("-n gift configmap gift")["metadata"]["uid"].take();
    let first = uid();

    taker.set(manifest);
    taker.run("deploy --yes").exits(1).says(&["kubernetes-takeover", "ConfigMap/gift/gift"]);
    taker.run("deploy --yes --allow kubernetes-takeover").success();
    giver.set("");
    giver.run("deploy --yes").success();
    assert!(first.is_string() && uid() == first);
    taker.run("diff --exit-code").success();
}

#[test]
#[ignore = "needs an API server; run `cargo xtask test`"]
fn a_dropped_output_removes_nothing_from_a_cluster_that_two_entries_name() {
    let _turn = beside_others();
    let bench = Bench::new("team", 4);
    let write = |outputs: &str| {
        let shared = format!(
            "assumeRoleArn: '{ADMIN}', name: shared, existing: {{}}, \
             resources: {{Topic: {{Type: AWS::SNS::Topic}}}}"
        );
        let config = format!(
            "region: us-west-2\nclusters: {{ops: {{{shared}}}, team: {{{shared}, outputs: {{{outputs}}}, \
             manifests: {{m: {{objects: [{{apiVersion: v1, kind: ConfigMap, metadata: {{name: team}}}}]}}}}}}}}"
        );
        bench.project.write("eksynth.yaml", config);
    };
    let uid = || bench.get("configmap team")["metadata"]["uid"].take();
    write("DbClusterName: {Value: x}, DbClusterArn: {Value: x}");
    bench.run("deploy --yes").success();
    bench.run("token team").success();
    let first = uid();

    write("");
    let shown = bench.run("diff").success().stdout;
    assert!(shown.contains("DbClusterName") && !shown.contains("ConfigMap"), "{shown}");
    bench.run("deploy --yes").success().never_says("deleting");
    assert!(first.is_string() && uid() == first);
}

#[test]
#[ignore = "needs an API server; run `cargo xtask test`"]
fn the_last_manifest_of_a_later_stack_is_removed_like_any_other() {
    let _turn = beside_others();
    let bench = Bench::new("earlier", 4);
    let write = |folder: &str, has_manifest: bool| {
        let mut app = App::new();
        let mut stack = app.region("us-west-2").stack("earlier");
        stack.settings().assume_role_arn(ADMIN);
        let cluster = stack.add("Cluster", auto_mode_cluster());
        stack.keep_exports(cluster.name());
        let mut stack = app.stack("later");
        stack.settings().assume_role_arn(ADMIN);
        stack.add("Topic", CfnResourceProps::new("AWS::SNS::Topic"));
        if has_manifest {
            cluster.add_manifest(&mut stack, "m", config_map("later", "a"));
        }
        eksynth::synth(app).unwrap().write(bench.project.path(folder)).unwrap();
    };
    write("old", true);
    write("new", false);
    bench.run("deploy --yes --app old").success();
    assert!(!bench.get("configmap later").is_null());

    for line in ["diff --app new --against old", "diff --app new"] {
        let shown = bench.run(line).success().stdout;
        assert!(shown.contains("- later/") && shown.contains("ConfigMap/"), "{shown}");
    }
    bench.run("deploy later --yes --app new").success();
    assert!(bench.get("configmap later").is_null());
    assert!(!bench.kubectl("-n kube-system get configmaps").contains("eksynth-later"));
}

#[test]
#[ignore = "needs an API server; run `cargo xtask test`"]
fn an_implied_object_that_moves_to_an_earlier_stack_is_handed_over_and_not_deleted() {
    let _turn = beside_others();
    let bench = Bench::new("base", 4);
    let write = |folder: &str, holder: Option<&str>| {
        let mut app = App::new();
        let mut stack = app.region("us-west-2").stack("base");
        stack.settings().assume_role_arn(ADMIN);
        let cluster = stack.add("Cluster", auto_mode_cluster());
        let mut stack = app.stack("annex");
        stack.settings().assume_role_arn(ADMIN);
        stack.add("Topic", topic(folder));
        cluster.add_storage_class(&mut stack, "settled", Default::default());
        if let Some(holder) = holder {
            cluster.add_storage_class(&mut app.stack(holder), "moving", Default::default());
        }
        eksynth::synth(app).unwrap().write(bench.project.path(folder)).unwrap();
    };
    write("old", Some("annex"));
    write("new", Some("base"));
    write("none", None);
    let uid = || bench.get("storageclass moving")["metadata"]["uid"].take();
    bench.run("deploy --yes --app old").success();
    let first = uid();
    assert!(first.is_string(), "its stack waits for the cluster's");

    bench.run("deploy --yes --app new").success().never_says("deleting");
    assert_eq!(uid(), first);
    bench.run("deploy --yes --app none").success().says(&["deleting StorageClass/moving"]);
    assert!(uid().is_null());
}
