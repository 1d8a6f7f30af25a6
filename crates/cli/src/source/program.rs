//! Runs a program that writes an assembly: one that calls `eksynth::run`, or a CDK app.

use std::path::Path;
use std::process::{Command, Stdio};
use std::{fs, io};

use anyhow::{Context, bail};
use eksynth::internal::{self, ALLOW_VARIABLE, FOLDER_VARIABLE, REPORT_VARIABLE, wire};
use eksynth::{Assembly, Report};

use crate::terminal;

/// The exit code of a POSIX shell that cannot find a command.
const NOT_FOUND: i32 = 127;

pub(super) fn run(command: &str, allow: &[String]) -> anyhow::Result<Assembly> {
    let scratch = tempfile::TempDir::with_prefix("eksynth-")
        .context("cannot create a temporary folder for the program's output")?;
    let folder = scratch.path().join("assembly");
    let report_file = scratch.path().join("report.json");
    let status = shell(command)
        .env(FOLDER_VARIABLE, &folder)
        .env(ALLOW_VARIABLE, allow.join(","))
        .env(REPORT_VARIABLE, &report_file)
        // Standard input is for our questions, and standard output for our results.
        .stdin(Stdio::null())
        .stdout(io::stderr())
        .status()
        .with_context(|| format!("cannot start a shell for `{command}`"))?;

    let reported = match fs::read(&report_file) {
        Ok(json) => wire::decode(&json).context("cannot read the program's diagnostics")?,
        Err(_) => Report::default(),
    };
    if reported.has_errors() {
        return Err(reported.into());
    }
    if !status.success() {
        terminal::show(&reported);
        match status.code() {
            Some(NOT_FOUND) if Path::new(command).is_file() => {
                bail!("`{command}` is no command; for a config file, pass `-f {command}`")
            }
            Some(NOT_FOUND) => bail!("`{command}` is neither a folder nor a command"),
            _ => bail!("`{command}` failed ({status})"),
        }
    }
    if !folder.is_dir() {
        bail!("`{command}` wrote no assembly; end its `main` with `eksynth::run(app)`");
    }
    // The checks run again, since the program's may be older than ours, or be none.
    Ok(internal::read(&folder, allow, Some(reported))?)
}

#[cfg(not(windows))]
fn shell(command: &str) -> Command {
    let mut shell = Command::new("/bin/sh");
    shell.arg("-c").arg(command);
    shell
}

#[cfg(windows)]
fn shell(command: &str) -> Command {
    use std::os::windows::process::CommandExt;
    let mut shell = Command::new("cmd");
    shell.args(["/D", "/S", "/C"]).raw_arg(format!("\"{command}\""));
    shell
}
