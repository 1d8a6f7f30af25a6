use eksynth_core::{App, Json, json};

use crate::testing::*;
use crate::*;

fn manifests(keys: &str) -> Vec<Json> {
    objects(&with_nodes(keys))
}

#[test]
fn a_plain_cluster_has_no_objects_and_one_next_step() {
    assert!(manifests("serviceAccounts: {a/b: {}}").is_empty());
    assert_eq!(
        next_steps(&with_nodes("")),
        ["Point kubectl at the cluster: eksynth kubeconfig demo --merge"]
    );
    let steps = next_steps(&with_nodes("storageClasses: {a: {}, b: {}}"));
    assert!(steps.len() == 2 && steps[1].contains("eksynth manifests demo |"), "{steps:?}");
}

#[test]
fn each_storage_class_key_reaches_the_object() {
    let keys = "storageClasses: {fast: {default: true, encrypted: false, reclaimPolicy: Retain, iops: 4000, throughput: 250}, \
                slow: {type: sc1}}";
    let [fast, slow] = &manifests(keys)[..] else { panic!("two classes") };
    assert_eq!(
        fast["parameters"],
        json!({"encrypted": "false", "iops": "4000", "throughput": "250", "type": "gp3"})
    );
    assert_eq!(
        fast["metadata"]["annotations"]["storageclass.kubernetes.io/is-default-class"],
        "true"
    );
    assert!(fast["reclaimPolicy"] == "Retain" && slow["reclaimPolicy"] == "Delete");
    assert_eq!(slow["parameters"], json!({"encrypted": "true", "type": "sc1"}));
    assert_eq!(slow["metadata"], json!({"name": "slow"}));
}

#[test]
fn a_storage_class_brings_its_driver_unless_auto_mode_has_one_or_it_is_refused() {
    for (keys, provisioner, has_addon) in [
        ("", "ebs.csi.aws.com", true),
        ("addons: {aws-ebs-csi-driver: false}", "ebs.csi.aws.com", false),
        ("autoMode: true", "ebs.csi.eks.amazonaws.com", false),
        ("autoMode: true, addons: {aws-ebs-csi-driver: {}}", "ebs.csi.aws.com", true),
    ] {
        let keys = format!("storageClasses: {{a: {{}}}}, {keys}");
        assert_eq!(manifests(&keys)[0]["provisioner"], provisioner, "{keys}");
        let text = template(&with_nodes(&keys)).to_compact();
        assert_eq!(text.contains("ebs-csi-controller-sa"), has_addon, "{keys}");
        assert_eq!(text.contains("eks-pod-identity-agent"), has_addon, "{keys}");
    }
}

#[test]
fn a_storage_class_that_would_not_work_is_reported_at_its_key() {
    for (classes, expected) in [
        ("a: {type: io2}", "missing-setting a/type"),
        ("a: {type: gp2, iops: 100}", "conflicting-settings a/iops"),
        ("a: {default: true}, b: {default: true}", "conflicting-settings b/default"),
        ("Fast: {}", "invalid-kubernetes-name Fast"),
    ] {
        let found = diagnostics(&with_nodes(&format!("storageClasses: {{{classes}}}")));
        assert_eq!(found, [expected.replace(' ', " /demo/storageClasses/")]);
    }
}

#[test]
fn the_privileged_patch_holds_only_that_field() {
    let patch = &manifests("vpcCni: {securityContextPrivileged: false}")[0];
    let container = json!({"name": "aws-node", "securityContext": {"privileged": false}});
    assert_eq!(patch["spec"], json!({"template": {"spec": {"containers": [container]}}}));
}

/// Asserts that each role in the stack's `aws-auth` is also an output, and returns its lines.
fn mapped_roles(stack: &eksynth_core::StackArtifact) -> Json {
    let map_roles = &stack.attachments["manifests"][0]["object"]["data"]["mapRoles"];
    for part in map_roles["Fn::Join"][1].items().iter().filter(|part| part.as_str().is_none()) {
        let mut outputs = stack.template.section("Outputs").values();
        assert!(outputs.any(|output| output["Value"] == part["Fn::WithoutRolePath"]), "{part}");
    }
    document(map_roles)
}

#[test]
fn aws_auth_appears_where_nodes_need_it_and_repeats_the_roles_that_eks_maps() {
    assert!(manifests("nodeGroups: {own: {}}").is_empty());
    assert!(manifests("authenticationMode: CONFIG_MAP").is_empty());
    let keys = "authenticationMode: CONFIG_MAP, karpenter: true, nodeGroups: {w: {operatingSystem: Windows}, \
                own: {nodeRoleArn: role/Own}}, fargateProfiles: {f: {selectors: [{namespace: f}]}}";
    let lines = mapped_roles(&render_in("us-west-2", &with_nodes(keys)).stacks[0]);
    assert_eq!(lines.items().len(), 5);
    let with_group =
        |group: &str| lines.items().iter().find(|it| it["groups"][2] == group).unwrap();
    assert_eq!(
        with_group("eks:kube-proxy-windows")["username"],
        "system:node:{{EC2PrivateDNSName}}"
    );
    assert_eq!(with_group("system:node-proxier")["username"], "system:node:{{SessionName}}");
}

#[test]
fn aws_auth_for_nodes_of_a_later_stack_goes_with_that_stack() {
    let mut app = App::new();
    let props =
        ClusterProps::builder().version("1.36").authentication_mode(AuthenticationMode::ConfigMap);
    let cluster = app.region("us-west-2").stack("demo").add("Cluster", props.build());
    cluster.add_managed_node_group(&mut app.stack("demo"), "a", Default::default());
    cluster.add_managed_node_group(&mut app.stack("nodes"), "b", Default::default());
    let role = "arn:aws:iam::111122223333:role/Hybrid";
    cluster.grant_access(
        &mut app.stack("nodes"),
        AccessGrant::nodes(role.into(), AccessEntryType::HybridLinux),
    );
    let rendered = app.render();
    assert_eq!(rendered.diagnostics, []);
    assert_eq!(mapped_roles(&rendered.stacks[1]).items().len(), 3);
}

#[test]
fn a_stack_with_implied_objects_follows_their_cluster_unless_the_cluster_needs_it() {
    let render = |is_needed: bool| {
        let mut app = App::new();
        let props = ClusterProps::builder().version("1.36").auto_mode(true);
        let cluster = app.region("us-west-2").stack("demo").add("Cluster", props.build());
        for name in ["a", "b"] {
            cluster.add_storage_class(&mut app.stack("apps"), name, Default::default());
        }
        if is_needed {
            let apps = app.stack("apps").node();
            app.stack("demo").depend_on(&apps);
        }
        let rendered = app.render();
        assert_eq!(rendered.diagnostics, []);
        rendered.stacks
    };
    let apps = render(false).remove(1);
    assert_eq!(apps.dependencies, ["demo"]);
    assert!(apps.template.section("Outputs").is_empty());
    assert_eq!(apps.template.resources().len(), 1);
    assert_eq!(render(true)[1].dependencies, ["apps"]);
}

#[test]
fn a_users_own_object_gets_an_output_for_each_reference_and_its_step_is_kept() {
    use eksynth_aws::contract::{Attachment, KubernetesObject, NextStep, PendingObject};
    use eksynth_core::{App, join, object};

    let mut app = App::new();
    let vpc = app.region("us-west-2").stack("network").add("Vpc", VpcProps::default());
    let mut stack = app.stack("demo");
    let cluster = stack.add("Cluster", ClusterProps::builder().version("1.36").vpc(&vpc).build());
    let data = object! {
        "absent" => None::<String>,
        "literal" => "text",
        "url" => join!(cluster.endpoint(), "/healthz"),
        "vpc" => vpc.id(),
    };
    for name in ["first", "second"] {
        let metadata = object! { "name" => name };
        let object = object! { "kind" => "ConfigMap", "metadata" => metadata, "data" => &data };
        cluster.add_kubernetes_object(&mut stack, object);
    }
    cluster.add_next_step(&mut stack, "Install the operator.");

    let rendered = app.render();
    assert_eq!(rendered.diagnostics, []);
    let demo = &rendered.stacks[1];
    let outputs = demo.template.section("Outputs").iter();
    let added = outputs.filter(|(name, _)| name.starts_with("KubernetesValue"));
    let mut held: Vec<_> = added.map(|(_, output)| &output["Value"]).collect();
    held.sort();
    let objects = KubernetesObject::all(demo).unwrap();
    assert_eq!(objects.len(), 2);
    assert_eq!(held, [&objects[0].object["data"]["vpc"], &objects[0].object["data"]["url"]]);
    let first = std::slice::from_ref(&objects[0].object);
    assert!(PendingObject::all(first, &demo.template).is_ok());
    assert!(NextStep::in_order(demo).unwrap().contains(&NextStep::new("Install the operator.")));
}
