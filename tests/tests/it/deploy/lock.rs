use serde_json::json;

use super::Says;
use super::scene::Scene;
use super::scripted::Reply;

/// Publishes add-ons and images whose versions end in `build`. The newest is on the second page.
fn publish(scene: &Scene, build: u32) {
    scene.aws.forget_hooks();
    scene.aws.on("DescribeAddonVersions", move |_, call| {
        let line =
            if &call["addonName"] == "kube-proxy" { &call["kubernetesVersion"] } else { "1.20" };
        let version = |patch: u32, cluster: &str| {
            let version = format!("v{line}.{patch}-eksbuild.{build}");
            json!({"addonVersion": version, "compatibilities": [{"clusterVersion": cluster}]})
        };
        let (versions, next) = match call.get("nextToken") {
            None => (json!([version(9, &call["kubernetesVersion"])]), Some("more")),
            Some(_) => (json!([version(10, &call["kubernetesVersion"]), version(11, "9.9")]), None),
        };
        let addon = json!({"addonName": &call["addonName"], "addonVersions": versions});
        Some(Reply::Done(json!({"addons": [addon], "nextToken": next})))
    });
    scene.aws.on("GetParameter", move |_, call| {
        let kubernetes = call["Name"].strip_prefix("/aws/service/eks/optimized-ami/")?.get(..4)?;
        let value = match call["Name"].rsplit('/').next()? {
            "release_version" => format!("{kubernetes}.0-2026120{build}"),
            _ => format!("ami-0123456789abcdef{build}"),
        };
        Some(Reply::Done(json!({"Parameter": {"Value": value}})))
    });
}

fn template(scene: &Scene) -> String {
    scene.project.synth()["demo"].to_string()
}

#[test]
fn the_newest_versions_are_pinned_and_synth_uses_them_offline() {
    let scene = Scene::new("nodeGroups: {own: {}}");
    publish(&scene, 1);
    scene.run("lock").success().says(&["Wrote 5 pins to eksynth.lock"]);
    assert_eq!(scene.aws.writes(), [""; 0]);

    let calls = scene.aws.cloud().calls.len();
    let template = template(&scene);
    assert_eq!(template.matches(".10-eksbuild.1").count(), 3);
    assert!(template.contains(r#""ReleaseVersion":"1.35.0-20261201""#));
    assert!(template.contains(r#""ImageId":"ami-0123456789abcdef1""#));
    assert_eq!(scene.aws.cloud().calls.len(), calls);
}

#[test]
fn pins_move_only_with_update() {
    let scene = Scene::new("");
    publish(&scene, 1);
    scene.run("lock").success();
    publish(&scene, 2);
    scene.run("lock").success().says(&["Kept 4 pins"]);

    scene.edit("addons: {metrics-server: {}, kube-proxy: false}");
    let added = scene.run("lock").success().stdout;
    assert_eq!(added, "demo: metrics-server for Kubernetes 1.35: v1.20.10-eksbuild.2\n");
    assert!(!scene.project.read("eksynth.lock").contains("kube-proxy"));

    let moved = scene.run("lock --update").success().stdout;
    assert!(
        moved.contains("coredns for Kubernetes 1.35: v1.20.10-eksbuild.1 -> v1.20.10-eksbuild.2")
    );
    assert!(!template(&scene).contains("eksbuild.1"));
}

#[test]
fn pins_for_another_kubernetes_version_stop_a_deploy_but_not_a_destroy() {
    let scene = Scene::new("");
    publish(&scene, 1);
    scene.run("lock").success();
    scene.edit("version: '1.36'");
    for line in ["synth", "deploy --yes", "lock"] {
        scene.run(line).exits(1).says(&["Kubernetes 1.35", "1.36", "eksynth lock --update"]);
    }
    scene.run("status").success();
    scene.run("destroy").success();

    scene.run("lock --update").success();
    assert!(template(&scene).contains("1.36.0-20261201"));
    assert!(!scene.project.read("eksynth.lock").contains("1.35"));
}

#[test]
fn a_look_up_that_fails_leaves_the_file_as_it_was() {
    let scene = Scene::new("");
    publish(&scene, 1);
    scene.run("lock").success();
    let before = scene.project.read("eksynth.lock");

    scene.aws.forget_hooks();
    scene.aws.always("DescribeAddonVersions", Reply::Done(json!({"addons": []})));
    scene.run("lock --update").exits(1).says(&["EKS has no add-on `coredns` for Kubernetes 1.35"]);
    publish(&scene, 2);
    scene.edit("managedNodeGroups: {general: {operatingSystem: Bottlerocket}}");
    scene.aws.always("GetParameter", Reply::refused("ParameterNotFound", ""));
    scene.run("lock --update").exits(1).says(&["SSM has no /aws/service/bottlerocket/"]);
    assert_eq!(scene.project.read("eksynth.lock"), before);
}

#[test]
#[cfg(unix)]
fn a_first_lock_that_runs_out_of_room_leaves_no_file() {
    let scene = Scene::new("");
    publish(&scene, 1);
    let mut shell = scene.project.command("sh");
    shell.args(["-c", r#"trap '' XFSZ; ulimit -f 0; "$0" lock"#]).arg(eksynth_tests::binary());
    eksynth_tests::Outcome::of(&mut shell).exits(1).says(&["eksynth.lock", "too large"]);
    assert!(!scene.project.path("eksynth.lock").exists());
}
