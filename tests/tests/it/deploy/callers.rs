//! Who deploys, and where.

use eksynth_tests::Outcome;

use super::scene::Scene;
use super::scripted::{ACCOUNT, Reply};
use super::{EDIT, SHARED_VPC, Says};

const ROLE: &str = "arn:aws:iam::222222222222:role/Deploy";

/// The distinct keys and regions with which CloudFormation was asked to write.
fn writers(scene: &Scene) -> Vec<String> {
    let calls = [scene.aws.calls("CreateChangeSet"), scene.aws.calls("ExecuteChangeSet")].concat();
    let mut writers: Vec<_> = calls.iter().map(|it| format!("{} {}", it.key, it.region)).collect();
    writers.dedup();
    writers
}

#[test]
fn one_stack_in_the_wrong_account_stops_all_before_any_write() {
    let scene = Scene::new(&SHARED_VPC.replace(
        "green: *blue",
        "green: {version: '1.35', \
        account: '222222222222', admins: [role/Admin], managedNodeGroups: {general: {}}}",
    ));
    for line in ["deploy --yes", "destroy --yes", "diff"] {
        scene.run(line).exits(1).says(&["green belongs in account 222222222222", ACCOUNT]);
    }
    assert_eq!(scene.aws.writes(), [""; 0]);
}

#[test]
fn the_configs_region_beats_the_environments_and_refuses_another_flag() {
    let scene = Scene::new("");
    scene.run("deploy --yes --region eu-west-1").exits(1).says(&["belongs in region us-west-2"]);
    assert!(scene.aws.cloud().calls.is_empty());
    scene.deploy().success().says(&[&format!("in account {ACCOUNT}, us-west-2")]);
    assert_eq!(writers(&scene), ["test us-west-2"]);
}

#[test]
fn a_profile_beats_keys_in_the_environment_and_the_flag_beats_the_config() {
    for (flags, key) in [("", "dev-key"), (" --profile ops", "ops-key")] {
        let scene = Scene::new("profile: dev");
        let profile =
            |it| format!("[{it}]\naws_access_key_id={it}-key\naws_secret_access_key=test\n");
        let file = scene.project.write("credentials", profile("dev") + &profile("ops"));
        let mut command = scene.command(&format!("deploy --yes{flags}"));
        let outcome = Outcome::of(command.env("AWS_SHARED_CREDENTIALS_FILE", file));
        scene.judge("deploy", outcome).success();
        assert_eq!(writers(&scene), [format!("{key} us-west-2")]);
    }
}

#[test]
fn a_profile_that_does_not_exist_does_not_fall_back_on_other_keys() {
    let scene = Scene::new("profile: dev");
    scene.deploy().exits(1).says(&["signing in", "dev"]);
    assert!(scene.aws.cloud().calls.is_empty());
}

#[test]
fn a_role_is_assumed_before_the_account_is_checked() {
    let scene = Scene::new(&format!("account: '222222222222', assumeRoleArn: '{ROLE}'"));
    scene.deploy().success();
    assert_eq!(&scene.aws.calls("AssumeRole")[0]["RoleArn"], ROLE);
    assert_eq!(writers(&scene), ["key-of-222222222222 us-west-2"]);

    scene.aws.always("AssumeRole", Reply::refused("AccessDenied", "not trusted"));
    scene.deploy().exits(1).says(&["not trusted", ROLE, "sts:AssumeRole"]);
}

#[test]
fn the_service_role_is_passed_and_sticks() {
    let role = |name| format!("arn:aws:iam::{ACCOUNT}:role/{name}");
    let scene = Scene::new(&format!("deployRoleArn: '{}'", role("First")));
    scene.deploy().success().never_says("warning");
    assert_eq!(scene.aws.cloud().stack("demo").role, Some(role("First")));

    scene.edit(EDIT);
    scene.deploy().success().says(&[&format!("goes on using {}", role("First"))]);
    scene.edit(&format!("{EDIT}, deployRoleArn: '{}'", role("Second")));
    scene.deploy().success().says(&["only with the next update", "no changes"]);
    scene.run("destroy --yes").success();
    assert_eq!(&scene.aws.calls("DeleteStack")[0]["RoleARN"], role("Second"));
}

#[test]
fn bad_credentials_and_a_silent_endpoint_fail_with_advice() {
    for (reply, help) in [
        (Reply::refused("InvalidClientTokenId", "bad token"), "aws sso login"),
        (Reply::Lost, "AWS_ENDPOINT_URL"),
    ] {
        let scene = Scene::new("");
        scene.aws.always("GetCallerIdentity", reply);
        scene.deploy().exits(1).says(&["signing in to AWS failed", help]);
    }
}
