//! Installs the outside tools and data that `crates/xtask/pins` lists.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::workspace::{self, read, run};

/// Where everything is installed: `EKSYNTH_TOOLS`, or `target/tools`.
pub fn directory() -> PathBuf {
    let chosen = std::env::var_os("EKSYNTH_TOOLS").unwrap_or_else(|| "target/tools".into());
    workspace::root().join(chosen)
}

/// Installs the packages that codegen reads, and returns the folder that holds them.
pub fn data() -> Result<PathBuf> {
    let home = install("data", "data.txt", |home, pins| {
        run(pip_install(home, pins)?
            .args(["--no-deps", "--no-compile", "--target"])
            .arg(home.join("packages")))
    })?;
    Ok(home.join("packages"))
}

fn pip_install(environment: &Path, pins: &Path) -> Result<Command> {
    run(Command::new("python3")
        .args(["-m", "venv"])
        .arg(environment))?;
    let mut pip = Command::new(environment.join("bin/python"));
    pip.args([
        "-m",
        "pip",
        "install",
        "--quiet",
        "--disable-pip-version-check",
        "--requirement",
    ])
    .arg(pins);
    Ok(pip)
}

/// Fills the folder `name` afresh, unless it was last filled from the same pins.
fn install(
    name: &str,
    pins: &str,
    fill: impl FnOnce(&Path, &Path) -> Result<()>,
) -> Result<PathBuf> {
    let tools = directory();
    fs::create_dir_all(&tools).with_context(|| format!("cannot create {}", tools.display()))?;
    // Several checkouts may share the folder.
    let lock = File::create(tools.join(format!("{name}.lock")))?;
    lock.lock()?;

    let home = tools.join(name);
    let pins = workspace::root().join("crates/xtask/pins").join(pins);
    let wanted = read(&pins)?;
    let stamp = home.join("installed-pins");
    if read(&stamp).is_ok_and(|installed| installed == wanted) {
        return Ok(home);
    }
    eprintln!("installing {}", home.display());
    if home.exists() {
        fs::remove_dir_all(&home)?;
    }
    fill(&home, &pins).with_context(|| format!("cannot install {}", pins.display()))?;
    fs::write(stamp, wanted)?;
    Ok(home)
}
