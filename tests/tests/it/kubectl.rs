//! What `kubeconfig` and `manifests` write for kubectl.

use eksynth_tests::{Emulator, Outcome, Project, read, root, tool};
use serde_json::{Value, json};

const TWO_CLUSTERS: &str = "\
region: us-west-2
bases:
  base: {version: '1.36', admins: [role/Admin], managedNodeGroups: {general: {}}}
clusters:
  one: {extends: base, storageClasses: {'on': {default: true}}}
  two: {extends: base, serviceAccounts: {shop/api: {via: irsa}}}
";

const EXISTING_KUBECONFIG: &str = "\
# Written by hand.
clusters:
- {name: kind, cluster: {server: 'https://127.0.0.1:1'}}
users:
- {name: kind, user: {token: '012'}}
contexts:
- {name: kind, context: {cluster: kind, user: kind, namespace: 'no'}}
current-context: kind
";

#[test]
fn manifests_are_printed_offline_for_one_stack_and_quoted_for_yaml_1_1() {
    let project = Project::with_config(TWO_CLUSTERS);
    let printed = project.run(&["manifests", "one"]).success().stdout;
    assert!(printed.contains("kind: StorageClass") && !printed.contains("name: on"), "{printed}");
    assert!(project.run(&["manifests"]).exits(2).stderr.contains("name one of one, two"));
}

#[test]
fn a_stack_with_no_cluster_of_its_own_has_no_kubeconfig_and_no_objects() {
    let project = Project::with_config("clusters: {old: {existing: {}, admins: [role/Admin]}}");
    assert!(project.run(&["kubeconfig"]).exits(1).stderr.contains("aws eks update-kubeconfig"));
    assert_eq!(project.run(&["manifests"]).success().stdout, "");
    project.run(&["kubeconfig", "--role", "Admin"]).exits(2);
}

#[test]
#[ignore = "needs ministack and kubectl; run `cargo xtask test`"]
fn kubectl_reads_the_kubeconfig_and_the_manifests_of_a_deployed_stack() {
    let emulator = Emulator::start();
    let config = read(root().join("templates/workload-identity.yaml"));
    let project = Project::with_config(&config).endpoint(emulator.endpoint());
    for command in ["kubeconfig", "manifests"] {
        assert!(project.run(&[command]).exits(1).stderr.contains("is not deployed"));
    }
    project.run(&["deploy", "--yes"]).success();

    // None of these commands contacts a server.
    let kubectl = |arguments: &str| {
        let mut command = project.command(tool("kubectl"));
        command.args(arguments.split(' ')).args(["--kubeconfig", "config", "-o", "json"]);
        let printed = Outcome::of(&mut command).success().stdout;
        let documents = serde_json::Deserializer::from_str(&printed).into_iter::<Value>();
        documents.map(Result::unwrap).collect::<Vec<_>>()
    };
    project.write("config", project.run(&["kubeconfig"]).success().stdout);
    let alone = &kubectl("config view --minify")[0];
    assert!(alone["current-context"].as_str().unwrap().ends_with(":cluster/demo"));
    assert!(alone["clusters"][0]["cluster"]["server"].as_str().unwrap().starts_with("http"));

    let files = [project.write("config", EXISTING_KUBECONFIG), project.path("later")];
    let mut merge =
        project.eksynth(&["kubeconfig", "--merge", "--alias", "demo", "--role", "role/Admin"]);
    Outcome::of(merge.env("KUBECONFIG", std::env::join_paths(&files).unwrap())).success();
    let merged = &kubectl("config view --raw")[0];
    assert_eq!(merged["current-context"], "demo");
    assert_eq!(merged["contexts"][1]["context"]["namespace"], "no");
    assert_eq!(merged["users"][1]["user"], json!({"token": "012"}));
    let exec = &merged["users"][0]["user"]["exec"];
    assert!(exec["command"] == "aws" && exec["args"].to_string().contains(":role/Admin"), "{exec}");
    assert!(project.read("config").starts_with("# Written by hand.") && !files[1].exists());

    project.write("objects.yaml", project.run(&["manifests"]).success().stdout);
    let objects = kubectl("label --local -f objects.yaml read=yes");
    let kinds: Vec<_> = objects.iter().map(|object| &object["kind"]).collect();
    assert_eq!(kinds, ["Namespace", "ServiceAccount", "StorageClass"]);
    let role = &objects[1]["metadata"]["annotations"]["eks.amazonaws.com/role-arn"];
    assert!(role.as_str().unwrap().starts_with("arn:aws:iam::"), "{role}");
}
