//! The wheel, the pre-commit hooks and the GitHub Action, as far as they need no release build.

#[cfg(unix)]
mod action;
mod hooks;
#[cfg(unix)]
mod moved_configs;
#[cfg(unix)]
mod runner;
mod wheel;

use eksynth_tests::{Outcome, Project};
pub use hooks::unknown_hook;

const VERSION: &str = env!("CARGO_PKG_VERSION");

const CONFIG: &str = "\
region: us-west-2
clusters:
  demo:
    version: '1.36'
    admins: [role/Admin]
    managedNodeGroups:
      general: {}
";

/// [`CONFIG`] with these keys in its node group.
fn config_with(keys: &str) -> String {
    CONFIG.replace("{}", &format!("{{{keys}}}"))
}

/// Runs Git in the project with none of the user's settings, and returns what it printed.
#[track_caller]
fn git(project: &Project, arguments: &[&str]) -> String {
    let mut git = project.command("git");
    git.env("GIT_CONFIG_GLOBAL", project.path("../empty")).env("GIT_CONFIG_NOSYSTEM", "1");
    git.args(["-c", "user.name=Test", "-c", "user.email=test@example.com"]).args(arguments);
    Outcome::of(&mut git).success().stdout.trim_end().to_owned()
}

#[track_caller]
fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "no `{part}` in:\n{text}");
}
