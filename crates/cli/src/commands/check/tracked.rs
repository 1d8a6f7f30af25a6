//! The files that `check --tracked` takes from Git.

use std::path::PathBuf;
use std::process::Command;

use anyhow::Context;

use crate::exit::UsageError;
use crate::source::DEFAULT_FILE;

/// The tracked files that match the pathspecs or, if there are none, that are named like a config.
pub(super) fn files(pathspecs: &[PathBuf]) -> anyhow::Result<Vec<PathBuf>> {
    let mut git = Command::new("git");
    git.args(["ls-files", "-z"]);
    if pathspecs.is_empty() {
        for extension in ["yaml", "yml", "json"] {
            git.arg(format!(":(glob)**/eksynth.{extension}"));
            git.arg(format!(":(glob)**/*.eksynth.{extension}"));
        }
    } else {
        // A mistyped pattern would otherwise leave its files unchecked for good.
        git.args(["--error-unmatch", "--"]).args(pathspecs);
    }
    let listing = git.output().context("--tracked needs `git`, which cannot be started")?;
    if !listing.status.success() {
        let complaint = String::from_utf8_lossy(&listing.stderr);
        let cause = complaint.lines().next().unwrap_or_default().trim_start_matches("error: ");
        return Err(UsageError(format!("Git cannot list the files to check: {cause}")).into());
    }

    let names = String::from_utf8_lossy(&listing.stdout);
    let mut files: Vec<_> = names.split_terminator('\0').map(PathBuf::from).collect();
    // Git also lists what a sparse checkout leaves out, and a deletion that is not staged.
    files.retain(|file| file.symlink_metadata().is_ok());
    if files.is_empty() {
        return Err(UsageError(format!(
            "Git tracks no {DEFAULT_FILE} or *.{DEFAULT_FILE} here; `git add` one, or name the \
             files, as in --tracked 'clusters/*.yaml'"
        ))
        .into());
    }
    Ok(files)
}
