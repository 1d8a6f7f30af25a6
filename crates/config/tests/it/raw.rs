use eksynth_core::json;

use crate::{DEMO, place_of, problems, properties, stack};

const RAW: &str = "    tags: {team: a}
    permissionsBoundary: arn:aws:iam::1:policy/B
    resources:
      Default: {Type: AWS::IAM::Role, DeletionPolicy: Retain, Metadata: {a/b: 1}}
      Bucket:
        Type: Other::Storage::Bucket
        DependsOn: [Default, Cluster/Resource]
        Properties: {Owner: !Ref Cluster, Arn: !GetAtt demo/Cluster.Arn, Key: 'x{{resolve:ssm:k}}'}
    outputs:
      Bucket: {Value: !Ref Bucket, Export: {Name: 1.30}}
";

#[test]
fn raw_resources_keep_their_keys_and_reach_constructs_by_path() {
    let demo = stack(&format!("{DEMO}{RAW}"), "demo");
    let template = demo.template.json();
    let (cluster, _) = demo.template.resources_of("AWS::EKS::Cluster").next().unwrap();
    let bucket = &template["Resources"]["Bucket"];
    assert_eq!(bucket["DependsOn"], json!([cluster, "Default"]));
    let expected = json!({"Owner": {"Ref": cluster}, "Arn": {"Fn::GetAtt": [cluster, "Arn"]}, "Key": "x{{resolve:ssm:k}}"});
    assert_eq!(bucket["Properties"], expected);
    let role = json!({
        "Type": "AWS::IAM::Role", "DeletionPolicy": "Retain", "Metadata": {"a/b": 1, "aws:cdk:path": "demo/Default"},
        "Properties": {"PermissionsBoundary": "arn:aws:iam::1:policy/B", "Tags": [{"Key": "team", "Value": "a"}]},
    });
    assert_eq!(template["Resources"]["Default"], role);
    assert_eq!(
        template["Outputs"]["Bucket"],
        json!({"Value": {"Ref": "Bucket"}, "Export": {"Name": "1.30"}})
    );
}

#[test]
fn a_finding_in_a_raw_entry_points_into_it() {
    let text = format!("{DEMO}{RAW}");
    assert_eq!(place_of(&text, "demo", "/Resources/Bucket/Properties/Owner"), (12, 29));
    assert_eq!(place_of(&text, "demo", "/Resources/Default/Properties/Missing"), (8, 7));
    assert_eq!(place_of(&text, "demo", "/Outputs/Bucket/Export/Name"), (14, 51));
}

#[test]
fn overrides_set_and_remove_by_path_or_logical_id_and_own_their_findings() {
    let plain = stack(DEMO, "demo");
    let [cluster, vpc] = ["AWS::EKS::Cluster", "AWS::EC2::VPC"]
        .map(|it| plain.template.resources_of(it).next().unwrap().0);
    let text = format!(
        "{DEMO}    overrides:\n      Cluster:\n        /Properties/Version: 1.30\n        /Properties/Name: null\n      {vpc}:\n        /DeletionPolicy: Retain\n"
    );
    let demo = stack(&text, "demo");
    let overridden = properties(&demo, "AWS::EKS::Cluster")[0];
    assert_eq!((&overridden["Version"], overridden.get("Name")), (&json!("1.30"), None));
    assert_eq!(demo.template.json()["Resources"][vpc]["DeletionPolicy"], "Retain");
    assert_eq!(
        place_of(&text, "demo", &format!("/Resources/{cluster}/Properties/Version")),
        (7, 30)
    );
}

#[test]
fn what_names_no_construct_gets_the_nearest_path() {
    let text = format!(
        "{DEMO}    admins: [role/A]
    managedNodeGroups: {{general: }}
    resources:
      Queue: {{Type: AWS::SQS::Queue, DependsOn: Clutser}}
    overrides:
      Cluster/general: {{/DeletionPolicy: Retain}}
      Cluster: {{Properties.Version: 1, {}: 1}}
",
        "/a".repeat(101)
    );
    let mut found = problems(&text);
    found.sort();
    let expected = [
        "10:7 unknown-construct: `demo` has no construct `Cluster/general` | did you mean `Cluster/ManagedNodeGroups/general`?",
        "11:244 invalid-override: the pointer nests more than 100 deep | shorten it",
        "11:37 invalid-override: the override `Properties.Version` is not a JSON Pointer | write `/Properties/Version`",
        "8:49 unknown-construct: `demo` has no construct `Clutser` | did you mean `Cluster`?",
    ];
    assert_eq!(found, expected);
}

#[test]
fn the_deepest_values_render_on_a_small_stack() {
    let value = format!("{}x{}", "!Not [".repeat(94), "]".repeat(94));
    let text = format!(
        "{DEMO}    overrides:\n      Cluster:\n        /Metadata{}: {value}\n",
        "/a".repeat(99)
    );
    let work = move || assert!(stack(&text, "demo").template.to_pretty().contains("Fn::Not"));
    std::thread::Builder::new().stack_size(2 << 20).spawn(work).unwrap().join().unwrap();
}
