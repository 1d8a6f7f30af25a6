//! Applying and pruning objects, beside those of other people.

use serde_json::{Value, json};

use super::{ADMIN, Bench, Says, beside_others};

const SHOP: &str = r#"
apiVersion: example.com/v1
kind: Widget
metadata: {name: first, namespace: shop}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
---
apiVersion: v1
kind: Namespace
metadata: {name: shop}
---
apiVersion: v1
kind: Secret
metadata: {name: login, namespace: shop}
stringData: {a: first-value, b: kept}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: texts, namespace: shop}
data: {odd: "on\u0085\t ${x}\u2028é\n", mode: "0644"}
"#;

#[test]
#[ignore = "needs an API server; run `cargo xtask test`"]
fn objects_are_applied_compared_with_the_cluster_and_pruned() {
    let _turn = beside_others();
    let bench = Bench::new("shop", 4);
    bench.project.write("shop.yaml", SHOP);
    bench.set("manifests: {shop: {files: [shop.yaml]}}");
    bench.run("deploy --yes").success().says(&["Kubernetes::Object Widget/shop/first"]);
    let texts = json!({"odd": "on\u{85}\t ${x}\u{2028}é\n", "mode": "0644"});
    assert_eq!(bench.get("-n shop configmap texts")["data"], texts);
    bench.run("diff --exit-code").success();

    bench.kubectl(r#"-n shop patch configmap texts -p {"data":{"mode":"1","theirs":"2"}}"#);
    bench.project.write("shop.yaml", SHOP.replace("first-value, b: kept", "second-value"));
    let printed = bench.run("diff --exit-code --format json").exits(3).stdout;
    let changes = &serde_json::from_str::<Value>(&printed).unwrap()["stacks"][0]["changes"];
    assert_eq!(changes[0]["type"], "Kubernetes::Object");
    assert_eq!(changes[0]["path"], "shop/Cluster/Manifests/shop");
    assert_eq!(changes[0]["properties"][0]["after"], "**** (new)");
    assert_eq!(changes[1]["properties"][0]["before"], "1", "{printed}");
    bench.run("deploy --yes").success();
    assert_eq!(bench.get("-n shop secret login")["data"], json!({"a": "c2Vjb25kLXZhbHVl"}));
    let data = &bench.get("-n shop configmap texts")["data"];
    assert_eq!((&data["mode"], &data["theirs"]), (&json!("0644"), &json!("2")));

    bench.project.write("shop.yaml", SHOP.replace("\ndata:", "\ndate:"));
    bench.run("deploy --yes").exits(1).says(&["kubernetes-object-refused", ".date"]);

    // Under another key they are the same objects.
    bench
        .project
        .write("shop.yaml", SHOP.split("\n---\napiVersion: v1\nkind: Secret").next().unwrap());
    bench.kubectl("-n shop delete secret login");
    bench.kubectl("-n shop create secret generic login");
    bench.set("manifests: {store: {files: [shop.yaml]}}");
    bench.run("deploy --yes").success().says(&["1 to remove"]);
    assert!(bench.get("-n shop configmap texts").is_null());
    assert!(!bench.get("-n shop secret login").is_null(), "somebody else made this one");

    bench.set("");
    bench.run("deploy --yes").exits(1).says(&["`Namespace/shop`", "`Widget/shop/first`"]);
    bench.run("deploy --yes --allow-destroy Cluster/Manifests/store").success();
    assert!(bench.get("namespace shop").is_null());
    assert!(!bench.kubectl("-n kube-system get configmaps,leases").contains("eksynth-shop"));
}

#[test]
#[ignore = "needs an API server; run `cargo xtask test`"]
fn what_somebody_else_made_is_neither_overwritten_nor_destroyed_unasked() {
    let _turn = beside_others();
    let bench = Bench::new("guest", 3);
    bench.kubectl("create namespace host");
    bench.kubectl("-n host create configmap theirs --from-literal a=1");
    bench.kubectl("-n host create service loadbalancer web --tcp 80");
    let set = |name: &str| {
        bench.set(&format!(
            "helmReleases: {{guest: {{chart: ./chart, namespace: host}}}}, manifests: {{m: {{objects: [\
             {{apiVersion: v1, kind: Namespace, metadata: {{name: host, labels: {{a: b}}}}}}, \
             {{apiVersion: v1, kind: ConfigMap, metadata: {{name: {name}, namespace: host}}, \
             data: {{a: !Ref Topic}}}}]}}}}"
        ));
    };
    set("theirs");
    bench.run("deploy --yes").exits(1).says(&["kubernetes-takeover", "ConfigMap/host/theirs"]);
    set("ours");
    bench.run("deploy --yes").success();
    assert!(bench.get("-n host configmap ours")["data"]["a"].to_string().contains("arn:aws:sns"));

    let config = bench.project.read("eksynth.yaml");
    bench.project.write("stranger.yaml", config.replace("role/Admin", "role/Developer"));
    bench.run("deploy --yes -f stranger.yaml").exits(1).says(&["does not admit", "`admins`"]);
    bench.run("destroy --yes -f stranger.yaml").exits(1).says(&["--no-kubernetes"]);

    let destroyed = bench.run("destroy --yes").success().never_says("Service/host/web");
    destroyed.says(&["ConfigMap/host/ours", "release host/guest", "guest: destroyed"]);
    assert!(bench.get("-n host configmap ours").is_null() && bench.revisions("guest").is_empty());
    assert_eq!(bench.get("-n host configmap theirs")["data"]["a"], "1");
    bench.kubectl("-n host delete service web");
}

#[test]
#[ignore = "needs an API server; run `cargo xtask test`"]
fn implied_objects_are_applied_and_aws_auth_keeps_the_mappings_of_others() {
    let _turn = beside_others();
    let bench = Bench::new("implied", 4);
    bench.create(
        "---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: aws-auth, namespace: kube-system}, \
         data: {mapUsers: mine, mapRoles: '[{rolearn: theirs, username: ops}]'}}",
    );
    let set = |settings: &str| {
        bench.set_cluster(&format!(
            "version: '1.36', authenticationMode: CONFIG_MAP, bootstrapClusterCreatorAdminPermissions: true, \
             allow: [floating-image-may-roll], \
             managedNodeGroups: {{general: {{}}}}, {settings}"
        ));
    };
    set("nodeGroups: {own: {amiId: ami-0123456789abcdef0, operatingSystem: AL2023}}, \
         storageClasses: {fast: {}}, serviceAccounts: {apps/api: {via: irsa}}, \
         manifests: {m: {objects: [{apiVersion: v1, kind: ServiceAccount, metadata: {name: api, namespace: apps}}, \
         {apiVersion: v1, kind: ConfigMap, metadata: {name: aws-auth, namespace: kube-system}, \
         data: {mapRoles: '[{rolearn: written, username: dev}]'}}]}}");
    bench.run("deploy --yes").success().never_says("eksynth manifests");
    let account = bench.get("-n apps serviceaccount api");
    assert!(account["metadata"]["annotations"]["eks.amazonaws.com/role-arn"].is_string());
    let roles = || {
        let data = &bench.get("-n kube-system configmap aws-auth")["data"];
        assert_eq!(data["mapUsers"], "mine");
        serde_yaml::from_str::<Vec<Value>>(data["mapRoles"].as_str().unwrap()).unwrap()
    };
    assert_eq!(roles().len(), 4);
    bench.run("deploy").success().says(&["no changes"]);

    set("storageClasses: {fast: {iops: 4000}}");
    let line =
        "deploy --yes --allow-destroy Cluster/NodeGroups/own --allow-destroy Cluster/OidcProvider";
    bench.run(line).success().says(&["-   rolearn: arn:", "StorageClass/fast, replaced"]);
    assert_eq!(bench.get("storageclass fast")["parameters"]["iops"], "4000");
    assert!(bench.get("-n apps serviceaccount api").is_null());
    assert_eq!(bench.get("namespace apps")["status"]["phase"], "Active");
    let left = roles();
    assert_eq!(left[0], json!({"rolearn": "theirs", "username": "ops"}));
    assert_eq!(left.len(), 2, "the managed group's nodes still need theirs: {left:?}");

    // A caller whom the cluster does not admit deploys as ever.
    let config = bench.project.read("eksynth.yaml");
    bench.project.write("eksynth.yaml", config.replace("role/Admin", "role/Developer"));
    bench.run("deploy --allow service-linked-role-missing").success().says(&[
        "are not applied",
        "eksynth manifests",
        "no changes",
    ]);
    bench.run("destroy --yes").success().says(&["nothing is removed from inside", "destroyed"]);
}

#[test]
#[ignore = "needs an API server; run `cargo xtask test`"]
fn an_existing_cluster_that_is_not_there_stops_the_run_before_its_first_write() {
    let bench = Bench::new("misled", 4);
    bench.set_cluster(
        "name: shraed, existing: {}, resources: {Topic: {Type: AWS::SNS::Topic}}, \
         helmReleases: {a: {chart: ./chart}}",
    );
    bench.run("deploy --yes").exits(1).says(&["no cluster `shraed`"]).never_says("Change set");
}

#[test]
#[ignore = "needs an API server and Helm; run `cargo xtask test`"]
fn an_object_in_a_namespace_that_nothing_makes_stops_the_stack_before_its_change_set() {
    let _turn = beside_others();
    let bench = Bench::new("homeless", 4);
    let manifest = "manifests: {m: {objects: [\
        {apiVersion: v1, kind: ConfigMap, metadata: {name: lost, namespace: nowhere}}]}}";
    bench.set(manifest);
    let refused = bench.run("deploy --yes").exits(1).never_says("Change set");
    refused.says(&["kubernetes-object-refused", "no namespace `nowhere`"]);

    // An add-on may bring it, and so may a stack that goes first.
    bench.set(&format!("{manifest}, addons: {{cert-manager: {{}}}}"));
    bench.run("diff").success();
    let shared = format!("assumeRoleArn: '{ADMIN}', name: shared, existing: {{}}");
    let config = format!(
        "region: us-west-2\nclusters: {{homeless: {{{shared}, dependsOn: [between], {manifest}}}, \
         between: {{{shared}, dependsOn: [builder], resources: {{T: {{Type: AWS::SNS::Topic}}}}}}, \
         builder: {{{shared}, manifests: {{m: {{objects: [\
         {{apiVersion: v1, kind: Namespace, metadata: {{name: nowhere}}}}]}}}}}}}}"
    );
    bench.project.write("eksynth.yaml", config);
    bench.run("diff").success();
    bench.run("deploy --no-execute").success();
    bench.run("diff homeless").exits(1).says(&["no namespace `nowhere`"]);

    bench.set(&format!(
        "{manifest}, helmReleases: {{home: {{chart: ./chart, namespace: nowhere}}}}"
    ));
    bench.run("deploy --yes").success();
    assert!(!bench.get("-n nowhere configmap lost").is_null());
}
