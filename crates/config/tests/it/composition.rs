use eksynth_core::json;

use crate::{DEMO, place_of, problems, properties, stack, stacks};

const BASE: &str = "\
region: us-west-2
bases:
  base:
    version: 1.36
    admins: [role/A, role/B]
    managedNodeGroups:
      general: {diskSize: 50, labels: {a: 1, b: 2}, remoteAccess: {ec2SshKey: key}}
      gpu: {instanceTypes: [g5.xlarge]}
clusters:
";

/// Asserts that a cluster which extends the base gives the stack of one that is written out.
#[track_caller]
fn assert_means(own: &str, whole: &str) {
    let file = |cluster: String| format!("{BASE}  demo: {{{cluster}}}\n");
    assert_eq!(
        stacks(&file(format!("extends: base, {own}"))),
        stacks(&file(format!("version: 1.36, {whole}")))
    );
}

#[test]
fn maps_merge_lists_replace_and_false_removes() {
    assert_means(
        "admins: [role/C], managedNodeGroups: {general: {labels: {b: false, c: 3}, remoteAccess: false}, gpu: false, new: }",
        "admins: [role/C], managedNodeGroups: {general: {diskSize: 50, labels: {a: 1, b: 'false', c: 3}}, new: }",
    );
}

#[test]
fn an_empty_value_keeps_an_inherited_map_and_resets_anything_else() {
    assert_means(
        "admins: , managedNodeGroups: {general: {diskSize: , labels: {a: }, remoteAccess: }, gpu: }",
        "managedNodeGroups: {general: {labels: {b: 2}, remoteAccess: {ec2SshKey: key}}, gpu: {instanceTypes: [g5.xlarge]}}",
    );
}

#[test]
fn false_on_an_add_on_leaves_it_out_rather_than_restoring_its_default() {
    let text = format!(
        "{DEMO}    addons: {{kube-proxy: {{tags: {{a: b}}}}}}\n  next: {{extends: demo, addons: {{kube-proxy: false}}}}\n"
    );
    let has_proxy = |name| {
        properties(&stack(&text, name), "AWS::EKS::Addon")
            .iter()
            .any(|it| it["AddonName"] == "kube-proxy")
    };
    assert_eq!([has_proxy("demo"), has_proxy("next")], [true, false]);
}

#[test]
fn functions_replace_each_other_whole() {
    let text =
        format!("{DEMO}    roleArn: !ImportValue a\n  next: {{extends: demo, roleArn: !Sub b}}\n");
    assert_eq!(
        properties(&stack(&text, "next"), "AWS::EKS::Cluster")[0]["RoleArn"],
        json!({"Fn::Sub": "b"})
    );
}

#[test]
fn names_are_not_inherited() {
    let next = stack(
        &format!("{DEMO}    name: a\n    stackName: b\n    id: c\n  next: {{extends: demo}}\n"),
        "next",
    );
    assert_eq!(next.stack_name, "next");
    assert_eq!(properties(&next, "AWS::EKS::Cluster")[0]["Name"], "next");
}

#[test]
fn a_cluster_renamed_with_id_changes_only_its_paths() {
    let file = |key: &str, id: &str| {
        format!(
            "region: us-west-2\nclusters:\n  {key}: {{version: 1.36, managedNodeGroups: {{a: }}, {id}}}\n"
        )
    };
    let (before, after) =
        (stack(&file("1_old", ""), "1_old"), stack(&file("new", "id: 1_old"), "new"));
    assert_eq!(before.stack_name, after.stack_name);
    // Construct paths, in metadata and `Name` tags, start with the key.
    assert_eq!(
        before.template.to_compact(),
        after.template.to_compact().replace("\"new/", "\"1_old/")
    );
}

#[test]
fn an_inherited_value_keeps_its_line() {
    let text = format!("{BASE}  demo: {{extends: base}}\n");
    let demo = stack(&text, "demo");
    let (id, _) = demo.template.resources_of("AWS::EKS::Cluster").next().unwrap();
    assert_eq!(place_of(&text, "demo", &format!("/Resources/{id}/Properties/Version")), (4, 14));
}

#[test]
fn an_error_in_a_base_is_reported_once_whether_or_not_it_is_used() {
    let bases =
        "bases:\n  used: {verison: 1.36}\n  unused: {colour: red, accessEntries: {partial: }}\n";
    let found =
        problems(&format!("{bases}clusters:\n  a: {{extends: used}}\n  b: {{extends: a}}\n"));
    assert!(
        matches!(&found[..], [first, second] if first.starts_with("2:10 unknown-key") && second.starts_with("3:12 unknown-key")),
        "{found:#?}"
    );
}

#[test]
fn what_cannot_be_extended_is_named_once() {
    let text = "bases: {base: , d: }\nclusters:\n  a: {extends: b}\n  b: {extends: a}\n  c: {extends: bsae}\n  d: {extends: d}\n  e: {extends: d}\n  f: {extends: [a]}\n  g: {extends: c}\n";
    let expected = [
        "3:16 invalid-extends: `extends` leads in a circle: `a` -> `b` -> `a` | move what they share to a base that extends none of them",
        "5:16 invalid-extends: there is no base or cluster called `bsae` | did you mean `base`?",
        "7:16 invalid-extends: `d` is both a base and a cluster | rename the base",
        "8:16 invalid-extends: `extends` takes one name | to combine two bases, let one extend the other",
    ];
    assert_eq!(problems(text), expected);
}

#[test]
fn removing_what_is_not_inherited_is_a_warning() {
    let text = format!("{BASE}  demo: {{extends: base, managedNodeGroups: {{gpus: false}}}}\n");
    assert_eq!(
        problems(&text),
        ["10:45 not-inherited: there is no inherited `gpus` to remove | did you mean `gpu`?"]
    );
    assert_eq!(properties(&stack(&text, "demo"), "AWS::EKS::Nodegroup").len(), 2);
}

#[test]
fn a_long_chain_needs_no_stack_and_a_wide_one_is_refused() {
    let chain = |length, first: &str| {
        let links: String =
            (0..length).rev().map(|n| format!("  b{}: {{extends: b{n}}}\n", n + 1)).collect();
        format!(
            "region: us-west-2\nbases:\n{links}  b0: {first}\nclusters:\n  demo: {{extends: b{length}}}\n"
        )
    };
    assert_eq!(stacks(&chain(4000, "{version: 1.36}")).len(), 1);
    let wide = problems(&chain(200, &format!("{{admins: [{}]}}", "a,".repeat(10_000))));
    assert!(matches!(&wide[..], [only] if only.contains("file-limit")), "{wide:?}");
}

#[test]
fn a_new_shared_vpc_is_a_stack_and_an_existing_one_is_not() {
    let text = "
region: us-west-2
vpcs:
  new: {natGateways: single, stackName: network}
  old: {id: vpc-1, privateSubnets: [subnet-1, subnet-2]}
clusters:
  a: {version: 1.36, vpc: new}
  b: {version: 1.36, vpc: old}
";
    let all = stacks(text);
    let mut names: Vec<_> = all.iter().map(|stack| stack.stack_name.as_str()).collect();
    names.sort_unstable();
    assert_eq!(names, ["a", "b", "network"]);
    let (a, b) = (stack(text, "a"), stack(text, "b"));
    assert_eq!(a.dependencies, ["new"]);
    assert!(properties(&a, "AWS::EC2::VPC").is_empty());
    assert_eq!(
        properties(&b, "AWS::EKS::Cluster")[0]["ResourcesVpcConfig"]["SubnetIds"],
        json!(["subnet-1", "subnet-2"])
    );
}
