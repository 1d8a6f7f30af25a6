//! Embeds the starters, and notes where the library's source is.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    let variable = |name| PathBuf::from(env::var_os(name).expect("Cargo sets it"));
    let package = variable("CARGO_MANIFEST_DIR");

    // `templates` links to the workspace's folder, so that `cargo package` takes it along.
    // Git on Windows may check the link out as a plain file.
    let folder = ["templates", "../../templates"].into_iter().find(|it| Path::new(it).is_dir());
    let folder = folder.ok_or_else(|| io::Error::other("the templates folder is missing"))?;
    println!("cargo::rerun-if-changed={folder}");
    let mut starters = Vec::new();
    for entry in package.join(folder).read_dir()? {
        let entry = entry?;
        if let Some(name) = entry.file_name().to_str().and_then(|it| it.strip_suffix(".yaml")) {
            starters.push(format!("({name:?}, include_str!({:?})),", entry.path()));
        }
    }
    starters.sort();
    fs::write(variable("OUT_DIR").join("starters.rs"), format!("&[{}]", starters.concat()))?;

    let library = package.with_file_name("eksynth");
    if library.join("Cargo.toml").is_file() {
        println!("cargo::rustc-env=EKSYNTH_LIBRARY={}", library.display());
    }
    Ok(())
}
