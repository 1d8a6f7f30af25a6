//! Where the workspace is, and how to run a program in it.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

pub fn root() -> PathBuf {
    let this_crate = Path::new(env!("CARGO_MANIFEST_DIR"));
    this_crate.ancestors().nth(2).unwrap_or(this_crate).into()
}

/// Runs a command in the workspace's root, and fails unless it succeeds.
pub fn run(command: &mut Command) -> Result<()> {
    let program = command.get_program().display().to_string();
    let status = command
        .current_dir(root())
        .status()
        .with_context(|| format!("cannot start `{program}`; is it installed?"))?;
    let arguments: Vec<_> = command.get_args().map(|a| a.to_string_lossy()).collect();
    ensure!(status.success(), "`{program} {}` failed ({status})", arguments.join(" "));
    Ok(())
}

/// The entries with the chosen names, or all of them if none is chosen.
pub fn choose<'a, T>(
    noun: &str,
    all: &'a [(&'a str, T)],
    chosen: &[&str],
) -> Result<Vec<&'a (&'a str, T)>> {
    let names: Vec<_> = all.iter().map(|(name, _)| *name).collect();
    for name in chosen {
        let known = names.join(", ");
        ensure!(names.contains(name), "no {noun} is called `{name}`; the {noun}s are {known}");
    }
    Ok(all.iter().filter(|(name, _)| chosen.is_empty() || chosen.contains(name)).collect())
}

pub fn read(path: &Path) -> Result<String> {
    std::fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))
}

/// Cargo, without the variables that `cargo run` set for this package. Build scripts that watch
/// them would run again, and so rebuild everything above them.
pub fn cargo(arguments: &str) -> Command {
    let mut cargo = Command::new(env!("CARGO"));
    for (name, _) in std::env::vars_os() {
        let text = name.to_string_lossy();
        if text.starts_with("CARGO_PKG_") || text.starts_with("CARGO_MANIFEST_") {
            cargo.env_remove(name);
        }
    }
    cargo.args(arguments.split(' '));
    cargo
}
