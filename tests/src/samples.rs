//! The code blocks of the manual. The build script uses this file too.

use std::path::{Path, PathBuf};
use std::{fs, io};

/// One fenced block of Markdown.
#[derive(Debug)]
pub struct Sample {
    /// Its page and line, such as `docs/cli.md:12`.
    pub place: String,
    /// What follows the opening fence, such as `yaml`.
    pub info: String,
    /// The lines between the fences.
    pub code: String,
}

/// Every block of the README and of all pages under `docs/`.
pub fn samples(root: &Path) -> io::Result<Vec<Sample>> {
    let mut samples = Vec::new();
    let mut pending = vec![PathBuf::from("docs"), PathBuf::from("README.md")];
    while let Some(name) = pending.pop() {
        let path = root.join(&name);
        if path.is_dir() {
            for entry in path.read_dir()? {
                pending.push(name.join(entry?.file_name()));
            }
        } else if path.is_file() && name.extension().is_some_and(|it| it == "md") {
            samples.extend(blocks(&name, &fs::read_to_string(path)?));
        }
    }
    samples.sort_by(|a, b| a.place.cmp(&b.place));
    Ok(samples)
}

fn blocks(page: &Path, text: &str) -> Vec<Sample> {
    let mut blocks = Vec::new();
    let mut lines = text.lines().zip(1..);
    while let Some((line, number)) = lines.next() {
        let (indent, opening) = line.split_at(line.len() - line.trim_start().len());
        let info = opening.trim_start_matches('`');
        let fence = &opening[..opening.len() - info.len()];
        if fence.len() >= 3 {
            let inner =
                lines.by_ref().map(|(line, _)| line).take_while(|line| line.trim() != fence);
            let code = inner.flat_map(|line| [line.strip_prefix(indent).unwrap_or(line), "\n"]);
            let place = format!("{}:{number}", page.display());
            blocks.push(Sample { place, info: info.trim().into(), code: code.collect() });
        }
    }
    blocks
}
