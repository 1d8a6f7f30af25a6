//! Reads a chart's folder, so that the assembly can carry it.

use std::collections::BTreeMap;
use std::path::Path;

use eksynth_aws::contract::{ChartFile, ChartFolder, ChartPath};
use eksynth_core::Diagnostic;
use eksynth_document::limits::MAX_BYTES;
use eksynth_document::{Document, Node};
use wildmatch::WildMatch;

use super::codes::INVALID_CHART;
use super::files::{self, cannot_read};

/// Only links that lead in a circle give a chart this many files and folders.
const MAX_ENTRIES: usize = 10_000;

pub(super) fn read(folder: &Path) -> Result<ChartFolder, Vec<Diagnostic>> {
    let refuse = |message, help: &str| vec![Diagnostic::new(&INVALID_CHART, message).help(help)];
    let description = folder.join("Chart.yaml");
    let bytes = files::read(&description).map_err(|error| {
        let help = if folder.is_file() {
            "unpack the chart, and name its folder"
        } else {
            "name the folder that holds `Chart.yaml`, starting from the config's folder"
        };
        refuse(cannot_read(&description, error), help)
    })?;
    let documents = Document::read_manifest(description.to_string_lossy(), &bytes)?;
    let text = |key: &str| {
        let value = documents.first().and_then(|it| it.root().get(key)).and_then(Node::as_str);
        let missing = || refuse(format!("`{}` has no `{key}`", description.display()), "add it");
        value.map(str::to_owned).ok_or_else(missing)
    };
    let name = text("name")?;
    let version = text("version")?;

    let ignored = files::read(&folder.join(".helmignore")).unwrap_or_default();
    let mut walk = Walk { ignored: Ignored::parse(&ignored), ..Walk::default() };
    let help = "fix it, or list what is no part of the chart in its `.helmignore`";
    walk.add(folder, "").map_err(|message| refuse(message, help))?;
    Ok(ChartFolder { name, version, files: walk.files })
}

#[derive(Default)]
struct Walk {
    ignored: Ignored,
    files: BTreeMap<ChartPath, ChartFile>,
    entries: usize,
    bytes: usize,
}

impl Walk {
    /// Follows symbolic links, as Helm does. `prefix` is the folder's path within the chart.
    fn add(&mut self, folder: &Path, prefix: &str) -> Result<(), String> {
        for path in files::list(folder).map_err(|error| cannot_read(folder, error))? {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            let within = format!("{prefix}{name}");
            let is_folder = path.is_dir();
            if name == ".git" || self.ignored.matches(&within, is_folder) {
                continue;
            }
            self.entries += 1;
            if self.entries > MAX_ENTRIES {
                return Err(format!("the chart holds more than {MAX_ENTRIES} files"));
            }
            if is_folder {
                self.add(&path, &format!("{within}/"))?;
                continue;
            }
            let bytes = files::read(&path).map_err(|error| cannot_read(&path, error))?;
            self.bytes += bytes.len();
            if self.bytes > MAX_BYTES {
                return Err(format!("the chart is larger than {} MiB", MAX_BYTES >> 20));
            }
            self.files.insert(within.try_into()?, ChartFile(bytes));
        }
        Ok(())
    }
}

/// The plain patterns of a `.helmignore`. That file is carried too, so Helm applies any others.
#[derive(Default)]
struct Ignored(Vec<String>);

impl Ignored {
    fn parse(bytes: &[u8]) -> Self {
        let text = String::from_utf8_lossy(bytes);
        let lines = text.trim_start_matches('\u{feff}').lines().map(str::trim);
        let is_plain = |line: &&str| !line.starts_with(['#', '!']) && !line.contains(['[', '\\']);
        Self(lines.filter(is_plain).map(str::to_owned).collect())
    }

    /// A pattern with a slash is for the whole path, and any other for a name at any depth.
    fn matches(&self, path: &str, is_folder: bool) -> bool {
        let parts: Vec<_> = path.split('/').collect();
        let is_match = |pattern: &String| {
            if pattern.ends_with('/') && !is_folder {
                return false;
            }
            let pattern = pattern.trim_end_matches('/');
            let parts = if pattern.contains('/') { &parts[..] } else { &parts[parts.len() - 1..] };
            let wanted: Vec<_> = pattern.trim_start_matches('/').split('/').collect();
            wanted.len() == parts.len()
                && wanted
                    .iter()
                    .zip(parts)
                    .all(|(wanted, part)| WildMatch::new(wanted).matches(part))
        };
        path != ".helmignore" && self.0.iter().any(is_match)
    }
}
