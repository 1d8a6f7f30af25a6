//! The real `cdk` command on our assembly, and ours on the CDK's.

use eksynth_tests::{Emulator, Outcome, Project, node_modules, tool};

const CONFIG: &str = "\
region: us-east-1
tags: {team: infra}
vpcs:
  network: {}
clusters:
  demo:
    version: '1.36'
    stackName: demo-live
    vpc: network
    admins: [role/Admin]
    managedNodeGroups: {general: {}}
";

#[test]
#[ignore = "needs the CDK and ministack; run `cargo xtask test`"]
fn the_cdk_lists_and_deploys_our_assembly_without_a_bootstrap() {
    let emulator = Emulator::start();
    let project = Project::with_config(CONFIG).endpoint(emulator.endpoint());
    project.run(&["synth", "--allow", "unknown-code"]).success();
    let cdk = |arguments: &str| {
        let mut cdk = project.command(tool("cdk"));
        cdk.args(arguments.split(' ')).args([
            "--app",
            "eksynth.out",
            "--no-notices",
            "--no-lookups",
        ]);
        Outcome::of(&mut cdk).success()
    };

    let listed = cdk("ls").stdout;
    let names: Vec<_> = listed.lines().filter_map(|line| line.split(' ').next()).collect();
    assert_eq!(names, ["network", "demo"]);

    cdk("deploy --all --require-approval never --outputs-file outputs.json");
    let outputs: serde_json::Value = project.read("outputs.json").parse().unwrap();
    assert_eq!(outputs["demo-live"]["ClusterName"], "demo", "{outputs:#}");
}

#[test]
#[ignore = "needs the CDK; run `cargo xtask test`"]
fn a_cdk_app_is_a_source() {
    let project = Project::new();
    project.write(
        "app.js",
        "const { App, Stack } = require('aws-cdk-lib/core');
         const { Queue } = require('aws-cdk-lib/aws-sqs');
         const app = new App();
         const first = new Stack(app, 'Zebra');
         const queue = new Queue(first, 'Jobs');
         const second = new Stack(app, 'Ant');
         new Queue(second, 'Retries', { deadLetterQueue: { queue, maxReceiveCount: 3 } });",
    );
    let mut command = project.eksynth(&["tree", "--app", "node app.js"]);
    command.env("NODE_PATH", node_modules()).env("CDK_VALIDATION", "false");
    let tree = Outcome::of(&mut command).success().stdout;
    assert!(tree.starts_with("Zebra\n") && tree.contains("\nAnt  (after Zebra)\n"), "{tree}");
    assert!(
        tree.lines()
            .any(|row| row.contains("Zebra/Jobs/Resource ") && row.ends_with("AWS::SQS::Queue"))
    );
}
