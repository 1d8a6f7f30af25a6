//! As much of GitHub's runner as `action.yml` needs, with a stand-in for `gh`.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;

use eksynth_tests::{Outcome, Project, binary, read, root, tool};
use serde_json::{Value, json};

use super::git;

pub const INSTALL: usize = 0;
const REVIEW: usize = 1;

/// A job for pull request 7. The project holds the repository `origin` and its clone `workspace`.
pub struct Runner {
    pub project: Project,
}

impl Runner {
    pub fn new() -> Self {
        let runner = Self { project: Project::new() };
        let stand_in = root().join("tests/scripts/gh.py");
        runner.write_program("bin/gh", &format!("exec python3 '{}' \"$@\"", stand_in.display()));
        runner.project.write("comments.json", "[]");
        git(&runner.project, &["init", "--initial-branch=main", "origin"]);
        runner
    }

    /// A pull request whose base has the files `base`, over which it writes `head`.
    pub fn with_pull_request(base: &[(&str, &str)], head: &[(&str, &str)]) -> Self {
        let runner = Self::new();
        let base = runner.commit(base);
        let head = runner.commit(head);
        runner.check_out(&base, &head);
        runner
    }

    /// A pull request that deletes all the files `base`, and writes `head`.
    pub fn with_files_replaced(base: &[(&str, &str)], head: &[(&str, &str)]) -> Self {
        let runner = Self::new();
        let base = runner.commit(base);
        runner.git_in_origin(&["rm", "-r", "."]);
        let head = runner.commit(head);
        runner.check_out(&base, &head);
        runner
    }

    pub fn write_program(&self, name: &str, script: &str) {
        let path = self.project.write(name, format!("#!/bin/sh\n{script}\n"));
        fs::set_permissions(path, Permissions::from_mode(0o755)).unwrap();
    }

    pub fn git_in_origin(&self, arguments: &[&str]) -> String {
        git(&self.project, &[&["-C", "origin"], arguments].concat())
    }

    pub fn commit(&self, files: &[(&str, &str)]) -> String {
        for (name, text) in files {
            self.project.write(Path::new("origin").join(name), text);
        }
        self.git_in_origin(&["add", "."]);
        self.git_in_origin(&["commit", "--allow-empty", "--message=Edit"]);
        self.git_in_origin(&["rev-parse", "HEAD"])
    }

    /// Clones the last commit alone, as actions/checkout does, and writes the event.
    pub fn check_out(&self, base: &str, head: &str) {
        let origin = format!("file://{}", self.project.path("origin").display());
        git(&self.project, &["clone", "--depth=1", &origin, "workspace"]);
        let pull_request = json!({"number": 7, "base": {"sha": base}, "head": {"sha": head}});
        self.project.write("event.json", json!({"pull_request": pull_request}).to_string());
    }

    /// A step of the action, with its expressions filled in. eksynth is not on its `PATH`.
    pub fn step(&self, index: usize, inputs: &[(&str, &str)]) -> Command {
        let action: Value = serde_yaml::from_str(&read("action.yml")).unwrap();
        let step = &action["runs"]["steps"][index];
        let script = step["run"].as_str().unwrap();
        assert!(!script.contains("${{"), "an expression in a script is open to injection");

        let mut bash = self.project.command("/bin/bash");
        bash.args(["-eo", "pipefail", "-c", script]);
        for (name, value) in step["env"].as_object().unwrap() {
            bash.env(name, evaluate(value.as_str().unwrap(), &action, inputs));
        }
        let folders = [self.project.path("bin"), tool("python").with_file_name("")];
        bash.env("PATH", std::env::join_paths(folders).unwrap())
            .env("GH_STATE", self.project.path(""))
            .env("GITHUB_ACTION_PATH", root())
            .env("GITHUB_EVENT_PATH", self.project.path("event.json"))
            .env("GITHUB_PATH", self.project.path("path.txt"))
            .env("GITHUB_REPOSITORY", "team/infra")
            .env("GITHUB_STEP_SUMMARY", self.project.path("summary.md"))
            .env("RUNNER_TEMP", self.project.path(""));
        bash
    }

    /// Runs the whole action in the workspace, with eksynth and Git on `PATH`.
    pub fn run(&self, inputs: &[(&str, &str)]) -> Outcome {
        let run_step = |index| {
            let mut folders = vec![self.project.path("bin"), binary().with_file_name("")];
            folders.push(tool("python").with_file_name(""));
            folders.extend(std::env::split_paths(&std::env::var_os("PATH").unwrap()));
            let mut step = self.step(index, inputs);
            step.env("PATH", std::env::join_paths(folders).unwrap());
            Outcome::of(step.current_dir(self.project.path("workspace")))
        };
        run_step(INSTALL).success();
        let outcome = run_step(REVIEW);
        assert_eq!(outcome.stderr, "");
        outcome
    }

    /// The text of each comment on the pull request.
    pub fn comments(&self) -> Vec<String> {
        let comments: Vec<Value> =
            serde_json::from_str(&self.project.read("comments.json")).unwrap();
        comments.iter().map(|comment| comment["body"].as_str().unwrap().to_owned()).collect()
    }

    #[track_caller]
    pub fn only_comment(&self) -> String {
        let [comment] = self.comments().try_into().unwrap();
        comment
    }
}

fn evaluate(text: &str, action: &Value, inputs: &[(&str, &str)]) -> String {
    let expression = text.strip_prefix("${{ ").and_then(|rest| rest.strip_suffix(" }}"));
    match expression {
        None => text.to_owned(),
        Some("github.token") => "may-write".to_owned(),
        Some("github.action_repository") => "tools/eksynth".to_owned(),
        Some(input) => {
            let name = input.strip_prefix("inputs.").unwrap();
            let declared = action["inputs"].get(name).unwrap();
            match inputs.iter().find(|(given, _)| *given == name) {
                Some((_, value)) => (*value).to_owned(),
                None => evaluate(declared["default"].as_str().unwrap_or_default(), action, inputs),
            }
        }
    }
}
