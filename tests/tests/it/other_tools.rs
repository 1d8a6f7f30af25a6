//! `eksynth check` on sound templates that aws-cdk-lib and troposphere write.

use std::path::PathBuf;

use eksynth_tests::{Outcome, Project, files, node_modules, read, root, tool};
use serde_json::Value;

const KUBERNETES: &str = "1.36";

/// Runs a script of `tests/scripts`, which writes templates to the project's `out`.
fn generate(interpreter: PathBuf, script: &str) -> Project {
    let project = Project::new();
    let mut command = project.command(interpreter);
    command.arg(root().join("tests/scripts").join(script)).env("NODE_PATH", node_modules());
    Outcome::of(command.args(["out", KUBERNETES])).success();
    project
}

fn assert_no_error(project: &Project, suffix: &str, at_least: usize) {
    let templates = files(project.path("out"), suffix);
    assert!(templates.len() >= at_least, "{templates:?}");
    let paths = templates.iter().map(|(_, path)| path);
    Outcome::of(project.eksynth(&["check"]).args(paths)).success();
}

/// Shows that the rules can follow the tool's way of writing, and are not merely silent.
fn assert_missing_routes_are_found(project: &Project, name: &str) {
    let path = project.path(format!("out/{name}.template.json"));
    let mut template: Value = serde_json::from_str(&read(path)).unwrap();
    for resource in template["Resources"].as_object_mut().unwrap().values_mut() {
        if resource["Properties"].get("NatGatewayId").is_some() {
            resource["Properties"] = serde_json::json!({});
            resource["Type"] = "AWS::SNS::Topic".into();
        }
    }
    project.write("broken.json", template.to_string());
    let found = project.run(&["check", "broken.json"]).exits(1);
    assert!(found.stdout.contains("error[nodes-without-way-out]"), "{}", found.stdout);
}

#[test]
#[ignore = "needs aws-cdk-lib; run `cargo xtask test`"]
fn sound_templates_from_the_cdk_have_no_error() {
    let project = generate("node".into(), "cdk_templates.js");
    assert_no_error(&project, ".template.json", 10);
    assert_missing_routes_are_found(&project, "managed");
}

#[test]
#[ignore = "needs troposphere; run `cargo xtask test`"]
fn sound_templates_from_troposphere_have_no_error() {
    let project = generate(tool("python"), "troposphere_templates.py");
    assert_no_error(&project, ".template.json", 5);
    assert_no_error(&project, ".template.yaml", 5);
    assert_missing_routes_are_found(&project, "self_managed-private_network");
}
