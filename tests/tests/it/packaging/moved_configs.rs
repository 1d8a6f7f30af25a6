//! The action, on pull requests that move, merge or delete a config.

use super::runner::Runner;
use super::{CONFIG, assert_has, git};

const OLD: &str = "old/eksynth.yaml";
const NEW: &str = "envs/prod é.yaml";
const AT_NEW: (&str, &str) = ("config", NEW);

/// A stack with a topic, and with a table that is lost if it goes.
const DATA: &str = "\
stacks:
  data:
    resources:
      News: {Type: 'AWS::SNS::Topic'}
      Orders:
        Type: AWS::DynamoDB::Table
        Properties:
          BillingMode: PAY_PER_REQUEST
          KeySchema: [{AttributeName: id, KeyType: HASH}]
          AttributeDefinitions: [{AttributeName: id, AttributeType: S}]
";

fn without_table(config: &str) -> &str {
    config.split_once("      Orders:").unwrap().0
}

fn data_alone() -> String {
    format!("region: us-west-2\n{DATA}")
}

#[track_caller]
fn assert_only_the_table_is_lost(runner: &Runner) {
    runner.run(&[AT_NEW]).exits(1);
    let comment = runner.only_comment();
    assert_has(&comment, "--allow-destroy data/Orders");
    assert_eq!(comment.matches("**Error**").count(), 1, "{comment}");
    assert!(!comment.contains("\n+ "), "{comment}");
    runner.run(&[AT_NEW, ("allow-destroy", "data/Orders")]).success();
}

#[test]
#[ignore = "needs Python; run `cargo xtask test`"]
fn a_move_alone_changes_nothing() {
    let runner = Runner::with_files_replaced(&[(OLD, CONFIG)], &[(NEW, CONFIG)]);
    runner.run(&[AT_NEW]).success();
    assert_eq!(runner.comments(), [""; 0]);
}

#[test]
#[ignore = "needs Python; run `cargo xtask test`"]
fn a_move_hides_no_loss_even_in_a_sparse_checkout() {
    let base = format!("{}{CONFIG}{DATA}", "# A remark, by which Git knows the file.\n".repeat(9));
    let runner = Runner::with_files_replaced(&[(OLD, &base)], &[(NEW, without_table(&base))]);
    assert_only_the_table_is_lost(&runner);
    assert_has(&runner.only_comment(), "Compared with `old/eksynth.yaml` of the base");

    git(&runner.project, &["-C", "workspace", "sparse-checkout", "set", "envs"]);
    assert_only_the_table_is_lost(&runner);
}

#[test]
#[ignore = "needs Python; run `cargo xtask test`"]
fn a_move_that_git_does_not_see_is_known_by_its_stacks() {
    let base = data_alone();
    let elsewhere = base.replace("us-west-2", "eu-west-1");
    let runner = Runner::with_files_replaced(
        &[(OLD, &base), ("eu.yaml", &elsewhere), ("argo.yaml", "clusters: [a]")],
        &[(NEW, without_table(&base))],
    );
    assert!(!runner.git_in_origin(&["show", "--summary", "--find-renames"]).contains("rename"));
    assert_only_the_table_is_lost(&runner);
}

#[test]
#[ignore = "needs Python; run `cargo xtask test`"]
fn a_config_that_is_merged_into_another_hides_no_loss() {
    let merged = format!("{CONFIG}{}", without_table(DATA));
    let runner =
        Runner::with_files_replaced(&[(NEW, CONFIG), (OLD, &data_alone())], &[(NEW, &merged)]);
    assert_only_the_table_is_lost(&runner);
}

#[test]
#[ignore = "needs Python; run `cargo xtask test`"]
fn a_config_that_stays_is_not_charged_with_the_deletion_of_another() {
    let grown = format!("{CONFIG}{}", without_table(DATA).replace("data", "news"));
    let runner =
        Runner::with_files_replaced(&[(NEW, CONFIG), (OLD, &data_alone())], &[(NEW, &grown)]);
    runner.run(&[AT_NEW]).success();
    assert_has(&runner.only_comment(), "+ news/News");
}

#[test]
#[ignore = "needs Python; run `cargo xtask test`"]
fn a_config_that_replaces_one_with_other_stacks_shows_their_loss() {
    let runner = Runner::with_files_replaced(&[(OLD, &data_alone())], &[(NEW, CONFIG)]);
    runner.run(&[AT_NEW]).exits(1);
    assert_has(&runner.only_comment(), "--allow-destroy data/Orders");
}

#[test]
#[ignore = "needs Python; run `cargo xtask test`"]
fn a_predecessor_that_is_broken_or_in_doubt_fails_the_job() {
    let base = data_alone();
    let head = [(NEW, without_table(&base))];
    let broken = format!("{base}[");
    for files in [&[(OLD, &*broken)][..], &[(OLD, &*base), ("twin.yaml", &*base)]] {
        let runner = Runner::with_files_replaced(files, &head);
        assert_has(&runner.run(&[AT_NEW]).exits(1).stdout, "::error::There is no diff");
    }
}

#[test]
#[ignore = "needs Python; run `cargo xtask test`"]
fn a_deleted_config_shows_its_stacks_as_lost_until_that_is_accepted() {
    let runner = Runner::with_files_replaced(&[(NEW, &data_alone())], &[]);
    runner.run(&[AT_NEW]).exits(1);
    assert_has(&runner.only_comment(), "**The pull request deletes this config.**");
    assert_has(&runner.only_comment(), "`data-destroyed`");
    let accepted = runner.run(&[AT_NEW, ("allow-destroy", "data/Orders\ndata/News")]).success();
    assert!(!accepted.stdout.contains("::error"), "{}", accepted.stdout);
    assert_has(&runner.only_comment(), "- data/Orders");
}

#[test]
#[ignore = "needs Python; run `cargo xtask test`"]
fn a_step_that_names_the_old_path_is_told_the_new_one() {
    let runner = Runner::with_files_replaced(&[(OLD, CONFIG)], &[(NEW, CONFIG)]);
    let outcome = runner.run(&[("config", OLD)]).exits(1);
    assert_has(&outcome.stdout, &format!("::error::The pull request moves this config to `{NEW}`"));
}

#[test]
#[ignore = "needs Python; run `cargo xtask test`"]
fn a_path_that_neither_commit_has_fails_the_check() {
    let runner = Runner::with_files_replaced(&[(OLD, CONFIG)], &[(OLD, CONFIG)]);
    runner.run(&[AT_NEW]).exits(1);
    assert_has(&runner.only_comment(), "The check failed");
}
