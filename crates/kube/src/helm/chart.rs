//! Fetching a chart, and trying it with its values before any cluster is touched.

use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use eksynth_aws::contract::{Chart, ChartFolder, RemoteChart, UNKNOWN_VALUE, has_unknown_value};
use eksynth_core::{Json, pointer};
use eksynth_document::{Document, to_yaml};
use flate2::read::GzDecoder;

use super::{Helm, command, objects_in, run};
use crate::cluster_error::Result;
use crate::{ClusterError, Listener, Wanted, sha256};

/// A chart on this machine.
#[derive(Clone, Debug)]
pub(crate) struct Fetched {
    pub path: PathBuf,
    pub version: String,
    pub digest: String,
    /// Whether its templates ask the cluster anything, and so may fail where there is none.
    consults_cluster: bool,
}

/// The digest of a chart's content, if that is known without a download.
pub(crate) fn known_digest(chart: &Chart) -> Option<String> {
    match chart {
        Chart::Remote(chart) => chart.digest.clone(),
        Chart::Folder(folder) => {
            let files = folder.files.iter();
            let lines = files.map(|(path, file)| format!("{} {}", sha256(&file.0), path.as_str()));
            Some(format!("sha256:{}", sha256(lines.collect::<Vec<_>>().join("\n"))))
        }
    }
}

impl Helm {
    /// The exact version that a chart's repository gives for it now, and that archive's digest.
    pub async fn pin(&self, chart: &RemoteChart) -> Result<(String, String)> {
        let chart = Chart::Remote(RemoteChart { digest: None, ..chart.clone() });
        let fetched = self.fetch(&chart).await?;
        Ok((fetched.version, fetched.digest))
    }

    pub(super) async fn fetch(&self, chart: &Chart) -> Result<Fetched> {
        let key = sha256(format!("{chart} {:?}", known_digest(chart)));
        if let Some(fetched) = self.fetched.borrow().get(&key) {
            return Ok(fetched.clone());
        }
        self.version().await?;
        let folder = self.new_folder()?;
        let fetched = match chart {
            Chart::Remote(remote) => pull(remote, &folder).await,
            Chart::Folder(files) => unpack(files, &folder, known_digest(chart).unwrap_or_default()),
        };
        let fetched = fetched.map_err(|error| error.about(&format!("the chart {chart}")))?;
        self.fetched.borrow_mut().insert(key, fetched.clone());
        Ok(fetched)
    }

    /// The CRDs in a chart's `crds/` folder. `helm show crds` would not do, as Helm 3 runs the
    /// files together.
    pub(crate) async fn definitions_in(&self, chart: &Chart) -> Result<Vec<Json>> {
        Ok(match chart {
            Chart::Remote(_) => definitions_in_archive(&fs::read(self.fetch(chart).await?.path)?)?,
            Chart::Folder(folder) => {
                let files = folder.files.iter();
                files
                    .flat_map(|(name, file)| definitions(name.as_str().as_ref(), &file.0))
                    .collect()
            }
        })
    }

    /// Fails if a release's chart cannot be had, or cannot be rendered with its values. It does
    /// nothing for an object. `kubernetes` is the cluster's version, where that is known.
    pub async fn rehearse(
        &self,
        wanted: &Wanted,
        kubernetes: Option<&str>,
        listener: &dyn Listener,
    ) -> Result<()> {
        let Some(release) = wanted.release() else { return Ok(()) };
        let chart =
            self.fetch(&release.settings.chart).await.map_err(|it| it.about(&wanted.path))?;
        let mut helm = command();
        helm.args(["template", "--values=-", "--namespace", &release.settings.namespace]);
        helm.arg(&release.name).arg(&chart.path);
        // A patch version above any that a chart could ask for.
        helm.args(kubernetes.map(|version| format!("--kube-version={version}.99")));
        let Err(error) = run(&mut helm, &to_yaml(&release.values)).await else { return Ok(()) };

        let said = &error.message;
        let is_certain = if said.contains("specifications of the schema") {
            if blames_only_unknown_values(said, &release.values) {
                return Ok(());
            }
            true
        } else if said.contains("requires kubeVersion") {
            kubernetes.is_some()
        } else {
            let is_at_run_time = said.contains("execut") || said.contains("YAML parse error");
            !is_at_run_time || !(chart.consults_cluster || has_unknown_value(&release.values))
        };
        let error = error.without_secrets_of(&release.values);
        if is_certain {
            return Err(error.about(&wanted.path));
        }
        let said = error.message;
        listener.warn(&format!("{}: its chart may fail in the cluster too: {said}", wanted.path));
        Ok(())
    }
}

async fn pull(chart: &RemoteChart, folder: &Path) -> Result<Fetched> {
    let mut helm = command();
    // In any other folder, Helm 3 would prefer a subfolder of the chart's name.
    helm.current_dir(folder).arg("pull");
    helm.args(chart.repository.iter().map(|url| format!("--repo={url}")));
    helm.args(chart.version.iter().map(|version| format!("--version={version}")));
    run(helm.args(["--", &chart.name]), "").await?;

    let archive = fs::read_dir(folder)?.next().transpose()?;
    let path = archive.ok_or_else(|| ClusterError::failed("helm fetched nothing"))?.path();
    let bytes = fs::read(&path)?;
    let digest = format!("sha256:{}", sha256(&bytes));
    if let Some(pinned) = chart.digest.as_ref().filter(|pinned| **pinned != digest) {
        let error = ClusterError::failed(format!("it is pinned to {pinned}, but is {digest} now"));
        return Err(error.with_help(
            "its publisher has replaced that version; if you trust the new content, pin it again",
        ));
    }
    let described = run(command().args(["show", "chart"]).arg(&path), "").await?;
    let described = Document::read_embedded(&described).unwrap_or_default();
    let version = described["version"].as_text();
    let version = version.ok_or_else(|| ClusterError::failed("it has no version"))?.to_owned();
    let mut content = Vec::new();
    GzDecoder::new(&bytes[..]).read_to_end(&mut content)?;
    Ok(Fetched { path, version, digest, consults_cluster: consults_cluster(&content) })
}

/// The CRDs in the `crds/` folder of a packed chart.
pub fn definitions_in_archive(archive: &[u8]) -> io::Result<Vec<Json>> {
    let mut found = Vec::new();
    for entry in tar::Archive::new(GzDecoder::new(archive)).entries()? {
        let mut entry = entry?;
        let mut content = Vec::new();
        entry.read_to_end(&mut content)?;
        let within_chart: PathBuf = entry.path()?.components().skip(1).collect();
        found.extend(definitions(&within_chart, &content));
    }
    Ok(found)
}

/// The CRDs in the file at this path within a chart.
fn definitions(path: &Path, content: &[u8]) -> Vec<Json> {
    if !path.starts_with("crds") {
        return Vec::new();
    }
    let mut objects = objects_in(&String::from_utf8_lossy(content));
    objects.retain(|object| object["kind"] == "CustomResourceDefinition");
    objects
}

fn unpack(chart: &ChartFolder, folder: &Path, digest: String) -> Result<Fetched> {
    let mut may_consult = false;
    for (name, file) in &chart.files {
        let path = folder.join(name.as_str());
        fs::create_dir_all(path.parent().unwrap_or(folder))?;
        fs::write(path, &file.0)?;
        may_consult |= name.as_str().ends_with(".tgz") || consults_cluster(&file.0);
    }
    let version = chart.version.clone();
    Ok(Fetched { path: folder.into(), version, digest, consults_cluster: may_consult })
}

fn consults_cluster(templates: &[u8]) -> bool {
    let text = String::from_utf8_lossy(templates);
    text.contains("Capabilities.APIVersions") || text.contains("lookup ")
}

/// Whether each complaint of a schema is about a stand-in, whose real value may well pass.
fn blames_only_unknown_values(said: &str, values: &Json) -> bool {
    let complaints: Vec<_> = said.split(" - ").skip(1).collect();
    let is_about_stand_in = |complaint: &&str| {
        // Helm 3.18 and later write `at '/a/b': …`, and earlier ones `a.b: …`.
        let place = complaint.split_once(": ").map_or("", |(place, _)| place);
        let at = match place.strip_prefix("at '") {
            Some(quoted) => quoted.trim_end_matches('\'').to_owned(),
            None => place.split('.').fold(String::new(), |at, key| pointer::child(&at, key)),
        };
        let is_stand_in = values.pointer(&at).and_then(Json::as_str).is_some_and(|text| {
            // An output is text whatever its value.
            text.contains(UNKNOWN_VALUE) && !complaint.contains("got string, want")
        });
        is_stand_in || complaint.contains(UNKNOWN_VALUE)
    };
    !complaints.is_empty() && complaints.iter().all(is_about_stand_in)
}

#[cfg(test)]
mod tests {
    use eksynth_core::json;

    use super::*;

    #[test]
    fn a_schema_is_overruled_only_where_it_judges_a_value_that_is_not_known_yet() {
        let values = json!({"aws": {"vpc": format!("{UNKNOWN_VALUE})")}, "size": "large"});
        let excused = |complaints: &str| {
            blames_only_unknown_values(&format!("the schema(s): app: {complaints}"), &values)
        };
        assert!(excused("- at '/aws/vpc': maxLength: got 30, want 21"));
        assert!(excused("- aws.vpc: Does not match pattern '^vpc-'"));
        assert!(!excused("- at '/aws/vpc': got string, want integer"));
        assert!(!excused("- at '/aws/vpc': maxLength - at '/size': got string, want integer"));
        assert!(!excused("it cannot be read"));
    }
}
