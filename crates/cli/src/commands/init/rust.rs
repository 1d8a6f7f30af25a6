//! A Cargo project that uses the library.

use std::path::{Path, PathBuf};

use anyhow::Context;

use super::NewFile;
use crate::exit::UsageError;

/// Where the project gets the library. By default, from where this binary came.
#[derive(Debug, clap::Args)]
#[command(about = None, long_about = None)]
pub struct Library {
    /// Take the library from this Git repository
    #[arg(long, value_name = "URL", requires = "rust", help_heading = "Rust")]
    git: Option<String>,

    /// Take it from this checkout [default: the one that this binary was built from]
    #[arg(long, value_name = "DIR", requires = "rust", conflicts_with = "git")]
    #[arg(help_heading = "Rust")]
    path: Option<PathBuf>,
}

impl Library {
    /// The dependency in TOML.
    fn dependency(&self) -> anyhow::Result<String> {
        // Each escape that JSON writes in a string means the same in TOML.
        let table = |key, value: &str| format!("{{ {key} = {} }}", serde_json::json!(value));
        let path = match (&self.git, &self.path, option_env!("EKSYNTH_LIBRARY")) {
            (Some(url), ..) => return Ok(table("git", url)),
            (_, Some(checkout), _) => library_in(checkout).ok_or_else(|| {
                UsageError(format!("`{}` is no checkout of eksynth", checkout.display()))
            })?,
            (.., Some(built_from)) => library_in(Path::new(built_from)).ok_or_else(|| {
                UsageError("say where the library comes from, with --git URL or --path DIR".into())
            })?,
            // Built from a package, whose registry has the library too.
            _ => return Ok(format!("\"{}\"", env!("CARGO_PKG_VERSION"))),
        };
        Ok(table("path", path.to_str().context("Cargo needs a path that is valid UTF-8")?))
    }
}

/// The library's folder, given that or the root of a checkout.
fn library_in(folder: &Path) -> Option<PathBuf> {
    let candidates = [folder.join("crates").join("eksynth"), folder.to_owned()];
    candidates.into_iter().find(|it| it.join("Cargo.toml").is_file())
}

pub(super) fn project(library: &Library) -> anyhow::Result<[NewFile; 3]> {
    let folder = std::env::current_dir().context("cannot find the current folder")?;
    let name = package_name(&folder.file_name().unwrap_or_default().to_string_lossy());
    let manifest = format!(
        "[package]\nname = \"{name}\"\nedition = \"2024\"\n\n\
         [dependencies]\neksynth = {}\n\n\
         # Delete this to make the package a member of a workspace above it.\n[workspace]\n",
        library.dependency()?
    );
    Ok([
        NewFile::new("Cargo.toml", manifest),
        NewFile::new("src/main.rs", include_str!("main.rs.txt")),
        NewFile::new(".gitignore", "/eksynth.out\n/target\n").optional(),
    ])
}

/// The suffix keeps the name clear of keywords, and of the names that Cargo reserves.
fn package_name(folder: &str) -> String {
    let folder = folder.to_ascii_lowercase();
    let folder = folder.trim_start_matches(|c: char| !c.is_ascii_alphabetic());
    let words = folder.split(|c: char| !c.is_ascii_alphanumeric());
    let words = words.filter(|word| !["", "infra"].contains(word));
    words.chain(["infra"]).collect::<Vec<_>>().join("-")
}

#[cfg(test)]
mod tests {
    #[test]
    fn any_folder_gives_a_name_that_cargo_takes() {
        let names = ["My App.v2", "2026 é", "eksynth", "infra"].map(super::package_name);
        assert_eq!(names, ["my-app-v2-infra", "infra", "eksynth-infra", "infra"]);
    }
}
