use eksynth_core::{App, ConditionProps, Group, intrinsic, json};

use crate::{messages, thing};

#[test]
fn a_reference_across_stacks_becomes_an_export_an_import_and_an_edge() {
    let mut app = App::new();
    let group = app.stack("net").add("Vpc", ());
    let vpc = app.stack("net").at(&group).add("Resource", thing());
    app.stack("app").add("User", thing().property("Vpc", vpc.reference()));
    let [net, user] = &app.render().stacks[..] else { panic!("expected two stacks") };

    // As CDK names it.
    let output = "ExportsOutputRefVpc8378EB38272D6E3A";
    let name = format!("net:{output}");
    assert_eq!(
        net.template.json()["Outputs"],
        json!({output: {"Export": {"Name": name}, "Value": {"Ref": "Vpc8378EB38"}}})
    );
    assert_eq!(
        user.template.json()["Resources"]["User"]["Properties"]["Vpc"],
        json!({"Fn::ImportValue": name})
    );
    assert_eq!(user.dependencies, ["net"]);
}

#[test]
fn a_list_is_joined_to_cross_and_a_kept_export_needs_no_user() {
    let mut app = App::new();
    let vpc = app.stack("net").set_stack_name("prod-net").add("Vpc", thing());
    app.stack("net").keep_exports(vpc.reference());
    app.stack("app").add("User", thing().property("Ranges", vpc.attr::<Vec<String>>("Ranges")));
    let stacks = app.render().stacks;
    let values: Vec<_> =
        stacks[0].template.section("Outputs").values().map(|it| it["Value"].clone()).collect();
    assert_eq!(
        values,
        [json!({"Fn::Join": ["||", {"Fn::GetAtt": ["Vpc", "Ranges"]}]}), json!({"Ref": "Vpc"})]
    );
    let split =
        &stacks[1].template.json()["Resources"]["User"]["Properties"]["Ranges"]["Fn::Split"];
    assert_eq!(split[0], "||");
    assert!(
        split[1]["Fn::ImportValue"]
            .as_str()
            .unwrap()
            .starts_with("prod-net:ExportsOutputFnGetAttVpcRanges")
    );
}

#[test]
fn a_long_export_name_loses_the_front_of_its_id() {
    let mut app = App::new();
    let long = app.stack("net").add(&"A".repeat(250), thing());
    app.stack("net").keep_exports(long.reference());
    let stack = app.render().stacks.remove(0);
    let (id, output) = stack.template.section("Outputs").iter().next().unwrap();
    assert_eq!(output["Export"]["Name"], format!("net:{id}").as_str());

    let mut app = App::new();
    let long = app.stack("net").set_stack_name("n".repeat(20)).add(&"A".repeat(250), thing());
    app.stack("net").keep_exports(long.reference());
    let stack = app.render().stacks.remove(0);
    let name = stack.template.json()["Outputs"][id]["Export"]["Name"].as_str().unwrap();
    assert_eq!(name, format!("{}:{}", "n".repeat(20), &id[id.len() - 234..]));
}

#[test]
fn a_cycle_of_stacks_is_reported_with_its_path() {
    let found = messages(|app| {
        let [a, b, c] = ["a", "b", "c"].map(|name| app.stack(name).add("It", thing()));
        for (name, other) in [("c", a), ("a", b), ("b", c)] {
            app.stack(name).add("User", thing().property("Other", other.reference()));
        }
    });
    assert_eq!(found, ["error[stack-cycle]: stacks depend on each other: a -> b -> c -> a"]);
}

#[test]
fn a_group_member_in_a_later_stack_is_not_waited_for() {
    let mut app = App::new();
    let dns = app.stack("cluster").add("Dns", thing());
    let compute = Group::new(&dns, "compute");
    app.stack("cluster").at(&dns).wait_for(compute);
    let nodes = app.stack("a-nodes").add("Nodes", thing().property("Cluster", dns.reference()));
    app.stack("a-nodes").at(&nodes).join_group(compute);
    let rendered = app.render();
    assert_eq!(rendered.diagnostics, []);
    assert_eq!(
        rendered.stacks.iter().map(|it| it.name.as_str()).collect::<Vec<_>>(),
        ["cluster", "a-nodes"]
    );
}

#[test]
fn exports_cross_no_region_and_conditions_no_stack() {
    let found = messages(|app| {
        app.region("us-west-2");
        let vpc = app.stack("net").add("Vpc", thing());
        let always = app.stack("net").add("Always", ConditionProps::new(intrinsic::equals(1, 1)));
        let mut stack = app.stack("app");
        stack.settings().region("eu-west-1");
        let user = stack.add("User", thing().property("Vpc", vpc.reference()));
        stack.at(&user).set_condition(&always);
    });
    let expected = [
        "error[cross-stack-reference]: `net/Always` can be used only in its own stack",
        "error[cross-stack-reference]: `app` is in region eu-west-1, but uses `net`, which is in us-west-2",
    ];
    assert_eq!(found, expected);
}

#[test]
fn a_stack_name_is_safe_as_a_file_and_valid_in_cloudformation() {
    for name in ["../up", "a/b", "", ".", "a b", &"x".repeat(129)] {
        let found = messages(|app| _ = app.stack(name));
        assert_eq!(found, [format!("error[invalid-stack-name]: `{name}` cannot name a stack")]);
    }
    let mut app = App::new();
    app.stack("1_prod");
    assert_eq!(app.render().stacks[0].stack_name, "stack-1-prod");
}

#[test]
fn one_stack_name_may_serve_in_several_accounts_but_not_twice_in_one() {
    let two_stacks = |accounts: [&str; 2]| {
        messages(|app| {
            for (name, account) in ["dev", "prod"].into_iter().zip(accounts) {
                app.stack(name).set_stack_name("eks").settings().account(account);
            }
        })
    };
    assert_eq!(two_stacks(["111122223333", "444455556666"]), [""; 0]);
    assert_eq!(
        two_stacks(["111122223333"; 2]),
        ["error[invalid-stack-name]: `dev` and `prod` would both be deployed as `eks`"]
    );
    assert_eq!(
        two_stacks(["111122223333", "1234"]),
        ["error[invalid-environment]: `1234` is not an account ID"]
    );
}
