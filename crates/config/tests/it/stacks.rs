//! `stacks`, `dependsOn`, and an `existing` entry for a cluster of the same file.

use eksynth_aws::contract::NextStep;
use eksynth_core::Json;

use crate::{DEMO, problems, properties, stack, stacks};

const DATA: &str = "stacks:\n  data:\n    resources:\n      Uploads: {Type: AWS::S3::Bucket}\n";
const NODES: &str = "    managedNodeGroups: {general: {}}\n";

fn order(text: &str) -> Vec<String> {
    let stacks = stacks(text).into_iter();
    stacks.map(|it| format!("{} after [{}]", it.name, it.dependencies.join(", "))).collect()
}

#[test]
fn a_plain_stack_holds_only_its_resources_and_any_stack_may_refer_to_another() {
    let text = format!(
        "{DEMO}    outputs: {{Bucket: {{Value: !GetAtt data/Uploads.Arn}}}}\n{DATA}  \
         alarms:\n    resources:\n      Name:\n        Type: AWS::SSM::Parameter\n        \
         Properties: {{Type: String, Value: !Ref demo/Cluster}}\n"
    );
    assert_eq!(order(&text), ["data after []", "demo after [data]", "alarms after [demo]"]);
    let data = stack(&text, "data").template;
    assert_eq!(data.resources().keys().collect::<Vec<_>>(), ["Uploads"]);
    let export = &data.section("Outputs").values().next().unwrap()["Export"]["Name"];
    let demo = stack(&text, "demo").template;
    assert_eq!(demo.json()["Outputs"]["Bucket"]["Value"]["Fn::ImportValue"], *export);
    assert_eq!(order(DATA), ["data after []"]);
}

#[test]
fn depends_on_orders_stacks_across_accounts_and_changes_no_template() {
    let without = format!("{DEMO}  a-prod: {{version: 1.36, region: eu-west-1}}\n{DATA}");
    let text = without.replace("eu-west-1", "eu-west-1, dependsOn: [demo, data]");
    assert_eq!(order(&text), ["data after []", "demo after []", "a-prod after [data, demo]"]);
    assert_eq!(stack(&text, "a-prod").template, stack(&without, "a-prod").template);
}

#[test]
fn a_name_that_is_no_other_stack_is_refused() {
    let with = |name: &str| {
        let old = "vpcs: {old: {id: vpc-0123456789abcdef0, privateSubnets: [subnet-1]}}";
        problems(&format!("{DEMO}    dependsOn: [{name}]\n{DATA}bases: {{base: {{}}}}\n{old}\n"))
    };
    assert_eq!(
        with("dta"),
        ["5:17 invalid-depends-on: there is no stack called `dta` | did you mean `data`?"]
    );
    assert!(with("demo")[0].contains("`demo` depends on itself"));
    assert!(with("base")[0].contains("a base is no stack"));
    assert!(with("old")[0].contains("the VPC `old` exists already"));

    let circle = problems(&format!("{DEMO}    dependsOn: [data]\n{DATA}    dependsOn: [demo]\n"));
    assert!(circle[0].starts_with("10:5 stack-cycle"), "{circle:?}");
    let twice = problems(&format!("{DEMO}{}", DATA.replace("data", "demo")));
    assert!(twice[0].contains("`demo` is both a plain stack and a cluster"), "{twice:?}");
    let misplaced = problems(&format!("{DATA}    version: 1.36\n"));
    assert!(misplaced[0].contains("holds only `resources`"), "{misplaced:?}");
}

/// The stacks that hold the Pod Identity agent, and what `team` waits for.
fn linked(demo: &str, team: &str) -> (Vec<String>, Vec<String>) {
    let text = format!(
        "{DEMO}{NODES}{demo}  team: {{existing: {{}}, serviceAccounts: {{shop/api: {{}}}}, {team}}}\n"
    );
    let mut stacks = stacks(&text);
    let awaited = stacks.iter().find(|it| it.name == "team").unwrap().dependencies.clone();
    stacks.retain(|stack| {
        let addons = properties(stack, "AWS::EKS::Addon");
        addons.iter().any(|it| it["AddonName"] == "eks-pod-identity-agent")
    });
    (stacks.into_iter().map(|it| it.name).collect(), awaited)
}

#[test]
fn an_existing_entry_waits_for_its_cluster_which_has_the_agent_for_it() {
    let demo = || vec!["demo".to_owned()];
    assert_eq!(linked("", "name: demo"), (demo(), demo()));
    assert_eq!(linked("", "name: !Ref demo/Cluster"), (demo(), demo()));
    assert_eq!(linked("    name: live\n", "name: live, profile: team"), (demo(), demo()));
    assert_eq!(linked("    serviceAccounts: {a/b: {}}\n", "name: demo"), (demo(), demo()));

    let own = linked("", "name: demo, addons: {eks-pod-identity-agent: {}}");
    assert_eq!(own, (vec!["team".to_owned()], demo()));
    let by_hand = linked("", "name: demo, addons: {eks-pod-identity-agent: false}");
    assert_eq!(by_hand, (vec![], demo()));

    let text = format!(
        "{DEMO}{NODES}  team: {{name: demo, existing: {{}}, serviceAccounts: {{a/b: {{}}}}}}\n"
    );
    let steps = NextStep::in_order(&stack(&text, "team")).unwrap();
    assert!(!steps.iter().any(|step| step.to_line("").contains("agent")));
}

#[test]
fn a_namesake_elsewhere_is_another_cluster() {
    let unlinked = (Vec::<String>::new(), Vec::<String>::new());
    assert_eq!(linked("", "name: other"), unlinked);
    assert_eq!(linked("", "name: demo, region: eu-west-1"), unlinked);
    assert_eq!(
        linked("    account: 111111111111\n", "name: demo, account: 222222222222"),
        unlinked
    );

    let twin = "  twin: {name: demo, version: 1.36, profile: prod}\n";
    assert_eq!(linked(twin, "name: demo, profile: prod").1, ["twin"]);
}

#[test]
fn a_role_tells_the_account_of_its_stack() {
    let role = |account: u64, name: &str| format!("'arn:aws:iam::{account}:role/{name}'");
    let demo = format!("    assumeRoleArn: {}\n", role(111111111111, "Deploy"));
    let awaited = |team: String| linked(&demo, &format!("name: demo, {team}")).1;
    assert_eq!(awaited(format!("assumeRoleArn: {}", role(111111111111, "Team"))), ["demo"]);
    for elsewhere in [
        format!("assumeRoleArn: {}", role(222222222222, "Deploy")),
        format!("deployRoleArn: {}", role(222222222222, "Service")),
        "account: 222222222222".into(),
    ] {
        assert!(awaited(elsewhere).is_empty());
    }

    let outputs = "    outputs: {Bucket: {Value: !Ref data/Uploads}}\n";
    let found = problems(&format!("{DEMO}{demo}{outputs}{DATA}    account: 222222222222\n"));
    assert!(found[0].contains("`demo` is in account 111111111111, but uses `data`"), "{found:?}");
}

#[test]
fn a_linked_entry_takes_the_clusters_vpc_where_it_needs_one() {
    let file = |demo: &str, team: &str| {
        let cluster = "name: demo, version: 1.36, existing: {securityGroupId: sg-1}";
        format!("{DEMO}{NODES}{demo}  a-team: {{{cluster}, {team}}}\n")
    };
    let shared = |team: &str| stacks(&(file("    vpc: net\n", team) + "vpcs: {net: {}}\n"));
    for team in [
        "managedNodeGroups: {a: {}}",
        "managedNodeGroups: {a: {subnetIds: [subnet-1], remoteAccess: {sourceCidrs: [10.0.0.0/8]}}}",
        "fargateProfiles: {a: {selectors: [{namespace: a}]}}",
        "karpenter: true",
        "controllers: {aws-load-balancer-controller: {}}",
    ] {
        assert!(shared(team) == shared(&format!("vpc: net, {team}")), "{team}");
    }

    let team = stack(&file("    ipFamily: ipv6\n", "managedNodeGroups: {a: {}}"), "a-team");
    let subnets = properties(&team, "AWS::EKS::Nodegroup")[0]["Subnets"].items();
    let is_imported = |id: &Json| id["Fn::ImportValue"].to_string().contains("demo:");
    assert!(subnets.len() == 3 && subnets.iter().all(is_imported), "{subnets:?}");
    assert!(team.template.json().to_string().contains("ec2:AssignIpv6Addresses"));

    // Pod subnets would lower the nodes' `maxPods`.
    let placed = "managedNodeGroups: {a: {subnetIds: [subnet-1]}}";
    let template = |demo: &str| stack(&file(demo, placed), "a-team").template;
    assert_eq!(template("    vpc: {podCidr: 100.64.0.0/16}\n"), template(""));
}

#[test]
fn only_depends_on_makes_a_stack_a_prerequisite() {
    let text = format!(
        "{DEMO}    outputs: {{Bucket: {{Value: !Ref data/Uploads}}}}\n  \
         team: {{name: demo, existing: {{}}, admins: [role/Team]}}\n  \
         prod: {{version: 1.36, dependsOn: [demo]}}\n{DATA}"
    );
    assert_eq!(stack(&text, "prod").prerequisites, ["demo"]);
    for name in ["demo", "team"] {
        let stack = stack(&text, name);
        assert!(stack.prerequisites.is_empty() && stack.dependencies.len() == 1, "{name}");
    }
}

const ZONE: &str = "stacks:\n  dns:\n    resources:\n      \
    Zone: {Type: AWS::Route53::HostedZone, Properties: {Name: example.com}}\n";

#[test]
fn a_list_attribute_of_another_stack_is_joined_in_its_export_and_split_again() {
    for (reference, producer) in [
        ("dns/Zone.NameServers", "dns"),
        ("[dns/Zone, NameServers]", "dns"),
        ("net/Vpc.Ipv6CidrBlocks", "net"),
    ] {
        let text = format!(
            "{DEMO}    resources:\n      Record:\n        Type: AWS::Route53::RecordSet\n        \
             Properties:\n          ResourceRecords: !GetAtt {reference}\n\
             {ZONE}vpcs: {{net: {{ipv6: true}}}}\n"
        );
        let demo = stack(&text, "demo");
        let split =
            &properties(&demo, "AWS::Route53::RecordSet")[0]["ResourceRecords"]["Fn::Split"];
        let producer = stack(&text, producer).template;
        let mut outputs = producer.section("Outputs").values();
        let export =
            outputs.find(|it| it["Export"]["Name"] == split[1]["Fn::ImportValue"]).unwrap();
        let join = &export["Value"]["Fn::Join"];
        assert!(join[0] == "||" && split[0] == "||", "{reference}");
        assert!(join[1].get("Fn::GetAtt").is_some(), "{reference}");
    }
}

#[test]
fn a_list_attribute_stays_a_list_in_an_add_ons_settings_and_a_charts_values() {
    let values = "{servers: !GetAtt dns/Zone.NameServers}";
    let text = format!(
        "{DEMO}{NODES}    addons: {{a_product: {{configurationValues: {values}}}}}\n    \
         helmReleases: {{a: {{chart: 'oci://example.com/a', version: 1.0.0, values: {values}}}}}\n{ZONE}"
    );
    let demo = stack(&text, "demo");
    let addons = properties(&demo, "AWS::EKS::Addon");
    let addon = addons.iter().find(|it| it["AddonName"] == "a_product").unwrap();
    let pieces = &addon["ConfigurationValues"]["Fn::Join"][1];
    assert!(pieces[0] == r#"{"servers":[""# && pieces[1]["Fn::Join"][0] == r#"",""#, "{pieces}");

    let mut outputs = demo.template.section("Outputs").iter();
    let (_, output) = outputs.find(|(name, _)| name.starts_with("KubernetesData")).unwrap();
    assert!(output["Value"]["Fn::Join"][1].get("Fn::Split").is_some(), "{output}");
}

#[test]
fn another_tools_key_names_the_way_here() {
    let help = |key: &str| problems(&format!("{DEMO}    {key}: {{}}\n")).concat();
    assert!(help("parameters").contains("| use `vars`, with `!Var NAME`"));
    assert!(help("helmCharts").ends_with("| use `helmReleases`"));
    assert!(help("depends_on").contains("| use `dependsOn`"));
    assert!(problems(&format!("{DEMO}variables: {{}}\n"))[0].contains("| use `vars`"));
}

#[test]
fn a_config_names_the_paths_of_its_manifests_releases_and_controllers() {
    let text = format!(
        "{DEMO}    manifests: {{a: {{files: [k8s]}}}}\n    helmReleases: {{a: {{chart: ./app}}}}\n    \
         controllers: {{karpenter: {{chart: ./karpenter}}, external-secrets: true}}\n"
    );
    assert_eq!(crate::config(&text).paths(), ["k8s", "./app", "./karpenter"]);
}
