//! Completion and hover. `‸` marks the cursor.

use serde_json::Value;

use crate::editor::{Editor, apply, underlined};
use crate::{cluster, group, template};

fn ask(editor: &mut Editor, method: &str, marked: &str) -> Value {
    let name = if marked.contains("Resources") { "stack.yaml" } else { "eksynth.yaml" };
    editor.send_open(name, &marked.replace('‸', ""));
    editor.ask(method, name, marked.split('‸').next().unwrap())
}

fn labels(items: &Value) -> Vec<&str> {
    items.as_array().into_iter().flatten().map(|item| item["label"].as_str().unwrap()).collect()
}

/// Each case is a file, the label to accept, and a part of the text that this must leave.
fn assert_completes(cases: &[(String, &str, &str)]) {
    let mut failures = Vec::new();
    for (marked, label, wanted) in cases {
        let items = ask(&mut Editor::start(), "completion", marked);
        let index = labels(&items).iter().position(|it| it == label);
        let result = index.map(|it| {
            apply(&marked.replace('‸', ""), std::slice::from_ref(&items[it]["textEdit"]))
        });
        if !result.as_ref().is_some_and(|text| text.contains(wanted)) {
            failures
                .push(format!("{marked}\ngave {result:?} of {:.300}", labels(&items).join(" ")));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
}

#[test]
fn a_config_completes_its_keys_and_values_while_it_does_not_parse() {
    assert_completes(&[
        ("‸".into(), "clusters", "clusters: "),
        (cluster("enab‸"), "enabledClusterLogTypes", "\n    enabledClusterLogTypes: \n"),
        (cluster("tags: {a: \"open\nvpc:\n  ‸"), "natGateways", "\n      natGateways: \n"),
        (cluster("vpc:\n  natGateways: ‸"), "perZone", "natGateways: perZone\n"),
        (cluster("endpointPublicAccess: ‸"), "false", "Access: false\n"),
        (group("tags: {a: \"🚀\"}, disk‸Sise: 1"), "diskSize", "}, diskSize: 1}"),
        (group("taints: [{effect: No‸}]"), "NoSchedule", "{effect: NoSchedule}"),
        (group("amiType: ‸"), "BOTTLEROCKET_ARM_64", "amiType: BOTTLEROCKET_ARM_64}"),
        (group("instanceTypes: [m5.large, m7g.‸"), "m7g.large", "[m5.large, m7g.large}"),
        (
            cluster("nodeGroups:\n  a:\n    instanceTypes:\n    - \"‸\""),
            "g5.xlarge",
            "- \"g5.xlarge\"\n",
        ),
        (cluster("addons:\n  aws-‸"), "aws-ebs-csi-driver", " aws-ebs-csi-driver: \n"),
        (cluster("addons:\n  coredns:\n    ‸"), "addonVersion", " addonVersion: \n"),
        ("clusters:\n  a:\n    version: ‸".into(), "1.36", "version: \"1.36\""),
        ("region: eu‸".into(), "eu-west-1", "region: eu-west-1"),
        ("allow: [‸]".into(), "unknown-instance-type", "[unknown-instance-type]"),
        (format!("bases: {{common: }}\n{}", cluster("extends: ‸")), "common", "extends: common"),
        (format!("vars: {{size: 1}}\n{}", group("diskSize: !Var ‸")), "size", "!Var size}"),
        (format!("vars: {{a: 1}}\n{}", cluster("name: !Sub x-${var.‸}")), "a", "x-${var.a}"),
        (cluster("name: !‸"), "!Var", "name: !Var\n"),
        ("{\"clusters\": {\"a\": {\"name\": \"a\" \"ver‸\"".into(), "version", "\"a\" \"version\""),
        ("{\"clusters\": {\"a\": {‸}}}".into(), "version", "{\"version\": }"),
    ]);
}

#[test]
fn a_config_completes_construct_paths_and_raw_resources() {
    let output = |value: &str| cluster(&format!("outputs:\n  A:\n    Value: {value}"));
    let template_path = "Cluster/ManagedNodeGroups/general/LaunchTemplate";
    let with_vpc = |text: String| format!("vpcs: {{net: {{}}}}\n{text}");
    assert_completes(&[
        (output("!Ref ‸"), "Cluster", "!Ref Cluster\n"),
        (output("!GetAtt Cluster/Man‸.Arn"), template_path, "/LaunchTemplate.Arn\n"),
        (output("!GetAtt Cluster.‸"), "Endpoint", "!GetAtt Cluster.Endpoint\n"),
        (output("!Sub 'https://${Cluster.End‸}/a'"), "Endpoint", "'https://${Cluster.Endpoint}/a'"),
        (group("subnetIds: !Ref ‸"), "Cluster/Vpc/Subnets/private", "/Subnets/private}"),
        (with_vpc(output("!Ref net/‸")), "net/Vpc", "!Ref net/Vpc\n"),
        (cluster("overrides:\n  ‸"), template_path, "/LaunchTemplate: \n"),
        (cluster("overrides:\n  Cluster:\n    ‸"), "/Properties", " /Properties\n"),
        (
            cluster("overrides:\n  Cluster:\n    /Properties/Zonal‸"),
            "ZonalShiftConfig",
            " /Properties/ZonalShiftConfig\n",
        ),
        (
            cluster("overrides:\n  Cluster:\n    /Properties/UpgradePolicy: {SupportType: ‸}"),
            "STANDARD",
            "Type: STANDARD}",
        ),
        (
            cluster("resources:\n  B:\n    Type: AWS::S3::‸"),
            "AWS::S3::Bucket",
            "Type: AWS::S3::Bucket\n",
        ),
        (
            cluster("resources:\n  B:\n    Properties:\n      Buck‸\n    Type: AWS::S3::Bucket"),
            "BucketName",
            " BucketName: \n",
        ),
    ]);
}

#[test]
fn a_choice_replaces_its_word_and_keeps_what_follows() {
    let name = |value: &str| template(&format!("  Properties:\n    TopicName: {value}"));
    let json = |rest: &str| format!(r#"{{"Resources": {{"B": {{"Type": "AWS::S3::{rest}"#);
    assert_completes(&[
        (group(r#"instanceTypes: ["‸, m5.large] # keep"#), "c1.medium", "m, m5.large] # keep"),
        (json(r#"Bucket", "Properties": {"Buck‸}}}}"#), "BucketName", r#"{"BucketName}}}}"#),
        (name(r#"!Sub "arn:${‸:s3:::logs/${B}""#), "Stage", r#""arn:${Stage:s3:::logs/${B}""#),
        (name("!Sub ${St‸-logs/a"), "Stage", "${Stage-logs/a\n"),
        (name("!Sub ${A‸WS::Region}-a"), "Stage", "${Stage}-a\n"),
        (group("instanceTypes: [m‸5.large, a]"), "c1.medium", "[c1.medium, a]"),
        (template("Q: {Type: AWS::S‸3::Bucket}"), "AWS::SQS::Queue", " AWS::SQS::Queue}"),
    ]);
}

#[test]
fn construct_paths_outlast_a_syntax_error_on_another_line() {
    let mut editor = Editor::start();
    editor.open("eksynth.yaml", &cluster(""));
    let text = cluster("tags: [\nroleArn: !GetAtt ");
    editor.edit("eksynth.yaml", &text);
    assert!(
        labels(&editor.ask("completion", "eksynth.yaml", text.trim_end_matches('\n')))
            .contains(&"Cluster")
    );
}

#[test]
fn a_template_completes_in_yaml_and_in_json() {
    let queue = |properties: &str| {
        template(&format!("Queue:\n  Type: AWS::SQS::Queue\n  Properties:\n    {properties}"))
    };
    let nodes = |properties: &str| {
        template(&format!("N: {{Type: AWS::EKS::Nodegroup, Properties: {{{properties}}}}}"))
    };
    assert_completes(&[
        (template("") + "Out‸", "Outputs", "\nOutputs: "),
        (template("  Dep‸"), "DependsOn", " DependsOn: \n"),
        (queue("Tags:\n      - K‸"), "Key", "- Key: \n"),
        (queue("Tags:\n      - !If\n        - C\n        - V‸"), "Value", "- Value: \n"),
        (queue("QueueName: !Ref ‸"), "Stage", "!Ref Stage\n"),
        (
            queue("QueueName: !Sub |\n      a\n      ${AWS::‸} b"),
            "AWS::Region",
            " ${AWS::Region} b",
        ),
        (
            queue("QueueName: !GetAtt >-\n      To‸.TopicName"),
            "Topic",
            ">-\n        Topic.TopicName",
        ),
        (queue("QueueName: !GetAtt [Topic, ‸]"), "TopicName", "[Topic, TopicName]"),
        (nodes("InstanceTypes: [‸]"), "m7g.large", "[m7g.large]"),
        (nodes("CapacityType: ‸"), "SPOT", "CapacityType: SPOT}"),
        (
            "{\"Resources\": {\"T\": {\"Type\": ‸".into(),
            "AWS::SNS::Topic",
            "\"Type\": \"AWS::SNS::Topic\"",
        ),
        (
            "{\"Resources\": {\"T\": {\"Type\": \"AWS::SNS::Topic\",\n\"Properties\": {\"‸\n}"
                .into(),
            "TopicName",
            "{\"TopicName\n",
        ),
    ]);
}

#[test]
fn nothing_is_offered_twice_or_where_it_cannot_stand() {
    let mut editor = Editor::start();
    let keys = ask(&mut editor, "completion", &cluster("‸"));
    assert!(labels(&keys).contains(&"vpc") && !labels(&keys).contains(&"admins"));
    for marked in [
        cluster("# ‸"),
        cluster("name: ‸"),
        group("labels: {instanceType: ‸}"),
        cluster("tags: {‸}"),
        cluster("vpc:‸"),
        group("amiType:‸"),
        group("amiType: ‸'AL2023_x86_64_STANDARD'"),
        group("labels: {}‸"),
        r#"{"Resources": {"B": {"Type": "AWS::S3::Bucket"‸}}}"#.into(),
    ] {
        assert_eq!(labels(&ask(&mut editor, "completion", &marked)), [""; 0], "{marked}");
    }
    let properties = ask(&mut editor, "completion", &template("  Properties: {‸}"));
    assert!(
        labels(&properties).contains(&"TopicName") && !labels(&properties).contains(&"TopicArn")
    );
}

#[test]
fn hover_describes_the_word_under_the_cursor() {
    let cases = [
        (group("imds‸HopLimit: 2") + "broken: [", "imdsHopLimit", "Default: 1"),
        (group("diskType: ‸gp2"), "gp2", "IOPS that follow the size"),
        (group("instanceTypes: [m7g.la‸rge]"), "m7g.large", "2 vCPUs, 8 GiB, arm64"),
        (cluster("addons: {core‸dns: {}}"), "coredns", "Without it, "),
        (cluster("outputs: {A: {Value: !GetAtt Clu‸ster.Arn}}"), "Cluster", "AWS::EKS::Cluster"),
        (
            cluster("outputs: {A: {Value: !GetAtt Cluster.A‸rn}}"),
            "Arn",
            "an attribute of AWS::EKS::Cluster",
        ),
        (
            cluster("overrides:\n  Cluster:\n    /Properties/Na‸me: a"),
            "Name",
            "replaces the resource",
        ),
        (template("  Properties: {Topic‸Name: a}"), "TopicName", "replaces the resource"),
        (template("  Properties: {TopicName: !Sub 'a-${St‸age}'}"), "Stage", "String"),
    ];
    let mut editor = Editor::start();
    for (marked, word, fact) in cases {
        let hover = ask(&mut editor, "hover", &marked);
        assert!(
            hover["contents"]["value"].as_str().is_some_and(|it| it.contains(fact)),
            "{marked}{hover}"
        );
        assert_eq!(underlined(&marked.replace('‸', ""), &hover), word);
    }
}
