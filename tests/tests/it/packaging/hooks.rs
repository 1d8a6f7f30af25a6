//! The commands of `.pre-commit-hooks.yaml`, in a Git repository.

use eksynth_tests::{Outcome, Project, read};
use serde_json::Value;

use super::{CONFIG, assert_has, config_with, git};

const BAD_TEMPLATE: &str = "Resources: {Jobs: {Type: 'AWS::SQS::Queue', Properties: {Dally: 5}}}";

fn hook(id: &str) -> Option<Value> {
    let hooks: Vec<Value> = serde_yaml::from_str(&read(".pre-commit-hooks.yaml")).unwrap();
    hooks.into_iter().find(|hook| hook["id"] == id)
}

/// A hook that a user's `.pre-commit-config.yaml` names, and that does not exist.
pub fn unknown_hook(settings: &str) -> Option<String> {
    let settings: Value = serde_yaml::from_str(settings).unwrap();
    let mut used = settings["repos"][0]["hooks"].as_array().unwrap().iter();
    used.find(|it| hook(it["id"].as_str().unwrap()).is_none()).map(|it| format!("no hook {it}"))
}

fn repository(files: &[(&str, &str)]) -> Project {
    let project = Project::new();
    for (name, text) in files {
        project.write(name, text);
    }
    git(&project, &["init"]);
    git(&project, &["add", "."]);
    project
}

fn run_hook(project: &Project, id: &str, arguments: &[&str]) -> Outcome {
    let hook = hook(id).unwrap();
    let entry = hook["entry"].as_str().unwrap().strip_prefix("eksynth ").unwrap();
    project.run(&[&entry.split(' ').collect::<Vec<_>>(), arguments].concat())
}

#[test]
fn the_hook_checks_each_tracked_config_in_any_folder_and_no_other_file() {
    let project = repository(&[
        ("eksynth.yaml", CONFIG),
        ("teams/a b/eksynth.yaml", CONFIG),
        ("teams/größe.eksynth.yml", CONFIG),
        ("not-eksynth.yaml", "["),
    ]);
    project.write("draft/eksynth.yaml", "[");
    assert_has(&run_hook(&project, "eksynth", &[]).success().stderr, "Checked 3 files");

    project.write("teams/a b/eksynth.yaml", config_with("diskSiz: 20"));
    assert_has(&run_hook(&project, "eksynth", &[]).exits(1).stdout, "teams/a b/eksynth.yaml:7:");
}

#[test]
fn the_hook_fails_on_a_commit_that_breaks_only_the_lock_or_an_included_file() {
    let hook = hook("eksynth").unwrap();
    assert!(hook["always_run"] == true && hook["pass_filenames"] == false);

    let config = format!("{CONFIG}    manifests: {{shop: {{files: [../objects.txt]}}}}\n");
    let namespace = "{apiVersion: v1, kind: Namespace, metadata: {name: shop}}";
    for broken in ["objects.txt", "prod/eksynth.lock"] {
        let project = repository(&[("prod/eksynth.yaml", &config), ("objects.txt", namespace)]);
        run_hook(&project, "eksynth", &[]).success();
        project.write(broken, "[");
        assert_has(&run_hook(&project, "eksynth", &[]).exits(1).stdout, broken);
    }
}

#[test]
fn the_hook_passes_over_a_config_that_is_not_checked_out() {
    let project = repository(&[("a/eksynth.yaml", CONFIG), ("b/eksynth.yaml", CONFIG)]);
    git(&project, &["commit", "--message=Add"]);
    git(&project, &["sparse-checkout", "set", "a"]);
    assert_has(&run_hook(&project, "eksynth", &[]).success().stderr, "Checked 1 file ");
}

#[test]
fn patterns_choose_other_configs_and_templates() {
    let project = repository(&[("clusters/a.yaml", CONFIG), ("cfn/jobs.yaml", BAD_TEMPLATE)]);
    run_hook(&project, "eksynth", &["clusters/*.yaml"]).success();
    let outcome = run_hook(&project, "eksynth", &["clusters/*.yaml", "cfn"]).exits(1);
    assert_has(&outcome.stdout, "Dally");
    assert_has(
        &run_hook(&project, "eksynth-templates", &["cfn/jobs.yaml"]).exits(1).stdout,
        "Dally",
    );
}

#[test]
fn a_hook_that_would_check_nothing_fails() {
    let project = repository(&[("clusters/a.yaml", CONFIG)]);
    assert_has(&run_hook(&project, "eksynth", &[]).exits(2).stderr, "Git tracks no eksynth.yaml");
    let mistyped = run_hook(&project, "eksynth", &["clusters/*.yaml", "clustres/*"]).exits(2);
    assert_has(&mistyped.stderr, "clustres/*");
}
