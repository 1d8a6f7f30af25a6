use eksynth_tests::{Emulator, Project};

use super::config;

#[test]
#[ignore = "needs ministack; run `cargo xtask test`"]
fn the_deployed_stack_is_what_a_diff_compares_with() {
    let emulator = Emulator::start();
    let settings =
        "tags: {team: a}, managedNodeGroups: {general: {preBootstrapCommands: [echo Zürich]}}";
    let project = Project::with_config(&config(settings)).endpoint(emulator.endpoint());
    assert!(project.run(&["diff", "--exit-code"]).exits(3).stdout.contains("new stack"));

    project.run(&["deploy", "--yes"]).success();
    assert_eq!(project.run(&["diff", "--exit-code"]).success().stdout, "Stack demo: no changes\n");

    project.write("eksynth.yaml", config(&format!("{settings}, version: '1.36'")));
    let outcome = project.run(&["diff", "--exit-code"]).exits(3);
    assert!(outcome.stdout.contains("1. Upgrade the control plane to 1.36"), "{}", outcome.stdout);
}
