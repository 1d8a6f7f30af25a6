//! Clearing a cluster. The test plays the controllers, by taking their finalizers off.

use eksynth::prelude::*;
use eksynth_tests::Running;

use super::{Bench, Says, alone, auto_mode_cluster, beside_others};

const RESIDENTS: &str = "
apiVersion: v1
kind: Service
metadata: {name: door, finalizers: [service.k8s.aws/resources]}
spec: {type: LoadBalancer, ports: [{port: 80}]}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: door}
spec: {defaultBackend: {service: {name: door, port: {number: 80}}}}
---
apiVersion: karpenter.sh/v1
kind: NodePool
metadata: {name: general}
---
apiVersion: karpenter.sh/v1
kind: NodeClaim
metadata: {name: general-1, finalizers: [karpenter.sh/termination]}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: data}
spec:
  accessModes: [ReadWriteOnce]
  capacity: {storage: 8Gi}
  claimRef: {namespace: default, name: db}
  csi: {driver: ebs.csi.aws.com, volumeHandle: vol-0123}
";

#[test]
#[ignore = "needs an API server; run `cargo xtask test`"]
fn load_balancers_and_then_nodes_go_before_their_cluster() {
    let _turn = alone();
    let bench = Bench::new("doomed", 4);
    bench.set_cluster("version: '1.36', admins: [role/Admin], managedNodeGroups: {general: {}}");
    bench.run("deploy --yes").success();
    for (kind, plural) in [("NodePool", "nodepools"), ("NodeClaim", "nodeclaims")] {
        bench.create(&format!(
            "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\n\
             metadata: {{name: {plural}.karpenter.sh}}\n\
             spec: {{group: karpenter.sh, scope: Cluster, names: {{kind: {kind}, plural: {plural}}}, \
             versions: [{{name: v1, served: true, storage: true, \
             schema: {{openAPIV3Schema: {{type: object}}}}}}]}}"
        ));
        bench.kubectl(&format!("wait --for condition=Established crd/{plural}.karpenter.sh"));
    }
    bench.create(RESIDENTS);

    bench.run("destroy").exits(1).says(&[
        "Ingress/default/door",
        "Service/default/door",
        "NodePool/general",
        "stays in the account: volume vol-0123 (8Gi, claimed by default/db)",
        "--yes",
    ]);
    assert!(!bench.get("ingress door").is_null());

    let release = |what: &str| {
        bench.kubectl(&format!(
            r#"patch {what} --type merge -p {{"metadata":{{"finalizers":null}}}}"#
        ));
    };
    let mut running = Running::start(&mut bench.project.eksynth(&["destroy", "--yes"]));
    running.wait_for("Service/default/door, held by service.k8s.aws/resources");
    assert!(bench.get("ingress door").is_null() && !bench.get("nodepool general").is_null());
    release("service door");
    running.wait_for("NodeClaim/general-1, held by karpenter.sh/termination");
    assert!(bench.run("status").stdout.contains("CREATE_COMPLETE"));
    release("nodeclaim general-1");
    running.finish().success().says(&["doomed: destroyed"]);
    assert!(!bench.get("pv data").is_null());
}

#[test]
#[ignore = "needs an API server; run `cargo xtask test`"]
fn a_cluster_that_is_replaced_keeps_serving_for_a_rollback_and_its_leftovers_are_named() {
    let _turn = alone();
    let bench = Bench::new("reborn", 4);
    let set = |name: &str| {
        bench.set_cluster(&format!(
            "name: {name}, version: '1.36', admins: [role/Admin], autoMode: true"
        ));
    };
    set("reborn-1");
    bench.run("deploy --yes").success();
    bench.kubectl("create service loadbalancer gate --tcp 80");

    set("reborn-2");
    let warning = "stays in the account: what Service/default/gate in reborn-1 has made";
    let deploy = "deploy --allow-destroy Cluster";
    bench.run(deploy).exits(1).says(&[warning, "--yes"]);
    bench.run(&format!("{deploy} --yes")).success().never_says("deleting Service");
    bench.kubectl("delete service gate");
}

#[test]
#[ignore = "needs an API server; run `cargo xtask test`"]
fn a_cluster_that_is_dropped_from_its_stack_is_cleared_unless_it_is_retained() {
    let _turn = alone();
    for (stack, policy) in [("kept", DeletionPolicy::Retain), ("shed", DeletionPolicy::Delete)] {
        let bench = Bench::new(stack, 4);
        bench.synth("old", |stack| {
            let cluster = stack.add("Cluster", auto_mode_cluster());
            stack.at(&cluster.cfn()).set_deletion_policy(policy);
        });
        bench.synth("new", |_| {});
        bench.run("deploy --yes --app old").success();
        bench.kubectl(&format!("create service loadbalancer {stack} --tcp 80"));

        let deploy = "deploy --app new --allow-destroy Cluster --allow-destroy Cluster/Vpc";
        let asked = bench.run(deploy).exits(1).says(&["--yes"]).stderr;
        assert_eq!(asked.contains("Service/default/shed"), stack == "shed", "{asked}");
        bench.run(&format!("{deploy} --no-execute")).success();
        assert!(!bench.get(&format!("service {stack}")).is_null());

        let said = bench.run(&format!("{deploy} --yes")).success().stderr;
        assert_eq!(bench.get(&format!("service {stack}")).is_null(), stack == "shed");
        assert!(said.find("deleting Service") < said.find("UPDATE_"), "{said}");
    }
}

#[test]
#[ignore = "needs an API server; run `cargo xtask test`"]
fn a_namespace_or_a_crd_that_others_use_outlives_its_stack_on_an_existing_cluster() {
    let _turn = beside_others();
    let bench = Bench::new("landlord", 4);
    bench.set(
        "manifests: {m: {objects: [{apiVersion: v1, kind: Namespace, metadata: {name: let}}, \
         {apiVersion: v1, kind: Namespace, metadata: {name: vacant}}, \
         {apiVersion: v1, kind: ConfigMap, metadata: {name: own, namespace: vacant}}, \
         {apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, \
         metadata: {name: flats.example.com}, \
         spec: {group: example.com, scope: Namespaced, names: {kind: Flat, plural: flats}, \
         versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]}}]}}",
    );
    bench.run("deploy --yes").success();
    bench.kubectl("wait --for condition=Established crd/flats.example.com");
    bench
        .create("apiVersion: example.com/v1\nkind: Flat\nmetadata: {name: theirs, namespace: let}");

    bench.run("destroy --yes").success().says(&["Namespace/let stays, for Flat/let/theirs"]);
    assert!(!bench.get("-n let flat theirs").is_null());
    assert!(bench.get("namespace vacant").is_null());
}

#[test]
#[ignore = "needs an API server; run `cargo xtask test`"]
fn a_namespace_stays_for_an_object_whose_owner_lives_outside_it() {
    let _turn = beside_others();
    let bench = Bench::new("host", 4);
    bench.set(
        "manifests: {m: {objects: [{apiVersion: v1, kind: Namespace, metadata: {name: operated}}, \
         {apiVersion: v1, kind: Namespace, metadata: {name: orphaned}}]}}",
    );
    bench.run("deploy --yes").success();
    let secret = |namespace: &str, name: &str, version: &str, owner: &str| {
        let owner = bench.get(&format!("-n {namespace} {owner}"));
        let (kind, metadata) = (&owner["kind"], &owner["metadata"]);
        bench.create(&format!(
            "apiVersion: v1\nkind: Secret\nmetadata: {{name: {name}, namespace: {namespace}, \
             ownerReferences: [{{apiVersion: {version}, kind: {kind}, name: {}, uid: {}}}]}}",
            metadata["name"], metadata["uid"]
        ));
    };
    for namespace in ["operated", "orphaned"] {
        bench.kubectl(&format!("create clusterrole {namespace} --verb get --resource pods"));
        let owner = format!("clusterrole {namespace}");
        secret(namespace, "theirs", "rbac.authorization.k8s.io/v1", &owner);
    }
    secret("orphaned", "child", "v1", "secret theirs");
    bench.kubectl("delete clusterrole orphaned");

    let outcome = bench.run("destroy --yes").success();
    outcome.says(&["Namespace/operated stays, for Secret/operated/theirs"]);
    assert!(!bench.get("-n operated secret theirs").is_null());
    assert!(bench.get("namespace orphaned").is_null());
}
