use std::path::{Path, PathBuf};
use std::thread;

use serde_json::Value;

use crate::{Outcome, Project, root, tool};

/// Fewer templates are not worth the start of another process.
const SMALLEST_BATCH: usize = 25;

/// Asserts that neither cfn-lint nor cloudformation-validate finds an error in these templates.
///
/// Each takes seconds to start, so pass all of a test's files at once.
#[track_caller]
pub fn validate(templates: &[impl AsRef<Path>]) {
    let errors = validation_errors(templates);
    assert!(errors.is_empty(), "the validators found errors:\n{}", errors.join("\n"));
}

/// What [`validate`] would fail on, as `VALIDATOR: PATH:LINE: RULE MESSAGE`. Warnings are left out.
pub fn validation_errors(templates: &[impl AsRef<Path>]) -> Vec<String> {
    assert!(!templates.is_empty(), "there is nothing to validate");
    let paths: Vec<_> = templates.iter().map(|path| root().join(path)).collect();
    let cores = thread::available_parallelism().map_or(1, usize::from);
    let batches = paths.chunks(paths.len().div_ceil(cores).max(SMALLEST_BATCH));
    thread::scope(|scope| {
        let running: Vec<_> = batches.map(|batch| scope.spawn(|| errors_in(batch))).collect();
        running.into_iter().flat_map(|batch| batch.join().expect("the validators ran")).collect()
    })
}

fn errors_in(paths: &[PathBuf]) -> Vec<String> {
    let project = Project::new();

    let mut cfn_lint = project.command(tool("cfn-lint"));
    cfn_lint.args(["--format", "json", "--non-zero-exit-code", "none", "--"]).args(paths);
    let report = Outcome::of(&mut cfn_lint);
    let findings: Vec<Value> = serde_json::from_str(&report.stdout)
        .unwrap_or_else(|_| panic!("cfn-lint gave no report: {report:?}"));
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let from_cfn_lint = findings.iter().filter(|found| found["Level"] == "Error").map(|found| {
        let (path, line) = (text(&found["Filename"]), &found["Location"]["Start"]["LineNumber"]);
        format!(
            "cfn-lint: {path}:{line}: {} {}",
            text(&found["Rule"]["Id"]),
            text(&found["Message"])
        )
    });

    let mut script = project.command(tool("python"));
    script.arg(root().join("tests/scripts/validate.py")).args(paths);
    let report = Outcome::of(&mut script).success();
    let from_aws = report.stdout.lines().map(|line| format!("cloudformation-validate: {line}"));
    from_cfn_lint.chain(from_aws).collect()
}
