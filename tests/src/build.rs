use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use serde_json::Value;

use crate::{Outcome, root};

#[derive(Default)]
struct Programs {
    binary: PathBuf,
    examples: BTreeMap<String, PathBuf>,
}

static PROGRAMS: LazyLock<Programs> = LazyLock::new(|| {
    // `--workspace` and `--examples` select the features that `cargo test --workspace` does, so no
    // dependency is built twice.
    let arguments =
        "build --workspace --bin eksynth --examples --message-format json-render-diagnostics";
    let built = Outcome::of(cargo().args(arguments.split(' '))).success();
    let mut programs = Programs::default();
    for line in built.stdout.lines() {
        let message: Value = serde_json::from_str(line).expect("Cargo prints JSON");
        let target = &message["target"];
        match (target["kind"][0].as_str(), target["name"].as_str(), message["executable"].as_str())
        {
            (Some("bin"), _, Some(path)) => programs.binary = path.into(),
            (Some("example"), Some(name), Some(path)) => {
                programs.examples.insert(name.into(), path.into());
            }
            _ => {}
        }
    }
    programs
});

/// The `eksynth` binary, built on first use.
pub fn binary() -> &'static Path {
    &PROGRAMS.binary
}

/// The example programs by name, built on first use.
pub fn examples() -> &'static BTreeMap<String, PathBuf> {
    &PROGRAMS.examples
}

/// Cargo in the repository's root.
pub fn cargo() -> Command {
    let mut cargo = Command::new(env!("CARGO"));
    // Build scripts watch the variables that describe the package under test, and would run again.
    remove_variables(&mut cargo, &["CARGO_PKG_", "CARGO_MANIFEST_"]);
    cargo.current_dir(root());
    cargo
}

pub(crate) fn remove_variables(command: &mut Command, prefixes: &[&str]) {
    for (name, _) in std::env::vars_os() {
        if prefixes.iter().any(|prefix| name.to_string_lossy().starts_with(prefix)) {
            command.env_remove(name);
        }
    }
}
