//! What needs no cluster.

use eksynth_tests::Project;
use serde_json::{Value, json};

use super::{Says, write_chart};

const CONFIG: &str = "
region: us-west-2
clusters:
  demo:
    version: '1.36'
    admins: [role/Admin]
    managedNodeGroups: {general: {}}
    helmReleases:
      app: {chart: ./chart, namespace: one, values: {size: 1, vpc: !Ref Cluster/Vpc}}
    manifests:
      shop:
        objects:
          - {apiVersion: v1, kind: Secret, metadata: {name: s}, stringData: {a: first-value}}
          - {apiVersion: v1, kind: Service, metadata: {name: web}, spec: {type: LoadBalancer}}
          - {apiVersion: v1, kind: ConfigMap, metadata: {name: spare}}
";

#[test]
fn a_diff_of_two_assemblies_covers_releases_and_objects() {
    let project = Project::with_config(CONFIG);
    write_chart(&project);
    project.run(&["synth", "--output", "old"]).success();
    let diff = |old: &str, new: &str, flags: &str| {
        project.write("eksynth.yaml", CONFIG.replace(old, new));
        let line = format!("diff --against old --exit-code --format json {flags}");
        project.run(&line.split_whitespace().collect::<Vec<_>>())
    };
    let changes = |old: &str, new: &str| {
        let printed = diff(old, new, "").exits(3).stdout;
        assert!(!printed.contains("-value") && !printed.contains("c2Vjb25k"), "{printed}");
        serde_json::from_str::<Value>(&printed).unwrap()["stacks"][0]["changes"].take()
    };
    diff("", "", "").success();
    diff("size: 1", "size: 2", "--no-kubernetes").success();

    let release = &changes("size: 1", "size: 2")[0];
    assert_eq!(release["type"], "Helm::Release");
    assert_eq!(release["path"], "demo/Cluster/HelmReleases/app");
    assert_eq!(
        release["properties"],
        json!([{"pointer": "/values/size", "before": 1, "after": 2, "replaces": false}])
    );
    assert_eq!(changes("first-value", "second-value")[0]["properties"][0]["after"], "**** (new)");
    assert_eq!(changes("name: spare", "name: other")[1]["action"], "remove");

    diff("LoadBalancer", "ClusterIP", "")
        .exits(1)
        .says(&["--allow-destroy demo/Cluster/Manifests/shop"]);
    diff("namespace: one", "namespace: two", "").exits(1).says(&["release-uninstalled"]);
    diff("namespace: one", "namespace: two", "--allow release-uninstalled").exits(1);
    diff("namespace: one", "namespace: two", "--allow-destroy Cluster/HelmReleases/app").exits(3);

    project.write("chart/templates/more.yaml", "");
    assert_eq!(changes("", "")[0]["properties"][0]["pointer"], "/digest");
}

#[test]
fn all_is_new_in_an_existing_cluster_of_another_name() {
    let config = |name: &str| {
        format!(
            "region: us-west-2\nclusters: {{team: {{name: {name}, existing: {{}}, manifests: {{m: {{objects: [\
             {{apiVersion: v1, kind: ConfigMap, metadata: {{name: settings}}}}]}}}}}}}}"
        )
    };
    let project = Project::with_config(&config("first"));
    project.run(&["synth", "-o", "old"]).success();
    project.write("eksynth.yaml", config("second"));
    let shown = project.run(&["diff", "--against", "old"]).success().stdout;
    assert!(shown.contains("+ team/Cluster/Manifests/m") && !shown.contains("- team"), "{shown}");
}

#[test]
fn a_token_is_for_the_eks_cluster_whatever_else_the_outputs_name() {
    let project = Project::with_config(
        "
region: us-west-2
clusters:
  demo:
    version: '1.36'
    admins: [role/Admin]
    autoMode: true
    overrides: {Cluster/Outputs/ClusterName: {/Value: !Sub '${Cluster}'}}
    outputs: {DbClusterName: {Value: db}, DbClusterArn: {Value: db}}
  other: {name: shared, existing: {}, resources: {Topic: {Type: 'AWS::SNS::Topic'}}}
",
    );
    project.run(&["token"]).exits(2).says(&["name one of demo, other,"]);
}

#[test]
fn a_token_for_a_named_cluster_takes_no_config_and_no_call() {
    let project = Project::new();
    let mut command = project.eksynth(&["token", "--cluster-name", "demo"]);
    command.env("KUBERNETES_EXEC_INFO", r#"{"apiVersion": "client.authentication.k8s.io/v1"}"#);
    let printed = eksynth_tests::Outcome::of(&mut command).success();
    let credential: Value = serde_json::from_str(&printed.stdout).unwrap();
    assert_eq!(credential["apiVersion"], "client.authentication.k8s.io/v1");
    assert!(credential["status"]["token"].as_str().unwrap().starts_with("k8s-aws-v1."));
    assert_eq!(printed.stderr, "");
}

#[test]
fn a_service_account_that_a_manifest_declares_too_keeps_its_role() {
    let project = Project::with_config(
        "
region: us-west-2
clusters:
  demo:
    version: '1.36'
    admins: [role/Admin]
    managedNodeGroups: {general: {}}
    serviceAccounts: {apps/api: {via: irsa, roleArn: 'arn:aws:iam::111122223333:role/Api'}}
    manifests:
      app:
        objects: [{apiVersion: v1, kind: ServiceAccount, metadata: {name: api, namespace: apps, labels: {a: b}}}]
",
    );
    let printed = project.run(&["manifests"]).success().stdout;
    let accounts: Vec<_> =
        printed.split("---\n").filter(|it| it.contains("ServiceAccount")).collect();
    let [account] = accounts[..] else { panic!("{printed}") };
    assert!(account.contains("role/Api") && account.contains("a: b"), "{printed}");
}

#[test]
fn an_unquoted_number_or_switch_is_not_respelled_into_a_secret() {
    let project =
        Project::with_config(&CONFIG.replace("objects:", "files: [s.yaml]\n        objects:"));
    write_chart(&project);
    for value in ["1.10", "yes"] {
        let secret = "apiVersion: v1\nkind: Secret\nmetadata: {name: a}\nstringData:\n  pin: ";
        project.write("s.yaml", format!("{secret}{value}"));
        project.run(&["synth"]).exits(1).says(&[
            "`pin` in Secret `a` is no text",
            "s.yaml",
            "quotes",
        ]);
    }
}
