//! The user's `helm`, 3 or 4. No crate renders charts, so eksynth runs the program.

mod chart;
mod record;

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::process::{Output, Stdio};
use std::{fs, io};

use eksynth_core::Json;
use eksynth_document::{Document, to_yaml};
use tempfile::TempDir;
use tokio::io::AsyncWriteExt;
use tokio::process::{Child, Command};

use chart::Fetched;
pub use chart::definitions_in_archive;
pub(crate) use chart::known_digest;
pub(crate) use record::Record;

use crate::cluster_error::Result;
use crate::wanted::WantedRelease;
use crate::{Api, ClusterError, Listener};

/// The first that has `--labels`.
const OLDEST: (u32, u32) = (3, 13);

/// The `helm` on `PATH`, and the charts that it has fetched. It is looked for on first use.
#[derive(Debug, Default)]
pub struct Helm {
    major: OnceCell<u32>,
    scratch: OnceCell<TempDir>,
    /// By a hash of where each came from.
    fetched: RefCell<HashMap<String, Fetched>>,
}

impl Helm {
    /// Its major version. It fails if there is no Helm that will do.
    pub async fn version(&self) -> Result<u32> {
        if let Some(major) = self.major.get() {
            return Ok(*major);
        }
        let printed = run(command().args(["version", "--template", "{{.Version}}"]), "").await?;
        let printed = printed.trim();
        let mut numbers = printed.trim_start_matches('v').split(['.', '+', '-']).map(str::parse);
        match (numbers.next(), numbers.next()) {
            (Some(Ok(major)), Some(Ok(minor))) if (major, minor) >= OLDEST => {
                Ok(*self.major.get_or_init(|| major))
            }
            _ => Err(no_helm(&format!("the `helm` on PATH has the version `{printed}`"))),
        }
    }

    /// A new folder that only the user can read, and that goes with `self`.
    fn new_folder(&self) -> Result<PathBuf> {
        let scratch = match self.scratch.get() {
            Some(scratch) => scratch,
            None => {
                let made = TempDir::with_prefix("eksynth-helm-")?;
                self.scratch.get_or_init(|| made)
            }
        };
        Ok(std::path::absolute(TempDir::new_in(scratch)?.keep())?)
    }

    fn in_cluster(&self, api: &Api, namespace: &str) -> Result<Command> {
        let kubeconfig = self.new_folder()?.join("kubeconfig");
        write_private(&kubeconfig, &api.kubeconfig().to_string())?;
        let mut helm = command();
        helm.arg("--kubeconfig").arg(kubeconfig).arg(format!("--namespace={namespace}"));
        Ok(helm)
    }

    async fn upgrade_command(
        &self,
        api: &Api,
        release: &WantedRelease,
        live: Option<&Record>,
    ) -> Result<(Command, Fetched)> {
        let chart = self.fetch(&release.settings.chart).await?;
        let mut helm = self.in_cluster(api, &release.settings.namespace)?;
        helm.args(["upgrade", "--install", "--create-namespace", "--reset-values", "--values=-"]);
        helm.arg(&release.name).arg(&chart.path);
        if release.settings.skip_crds {
            helm.arg("--skip-crds");
        }
        // Helm 3 overwrites a field that was edited by hand. Helm 4 would fail on it.
        if self.version().await? >= 4 && live.is_some_and(Record::is_applied_server_side) {
            helm.arg("--force-conflicts");
        }
        Ok((helm, chart))
    }

    /// Installs or upgrades a release, and waits for its objects.
    pub(crate) async fn upgrade(
        &self,
        api: &Api,
        release: &WantedRelease,
        live: Option<&Record>,
        owner: &str,
        listener: &dyn Listener,
    ) -> Result<()> {
        let (mut helm, chart) = self.upgrade_command(api, release, live).await?;
        helm.arg(format!("--labels={}", record::labels(owner, &release.settings.chart, &chart)));
        helm.args(["--wait", &format!("--timeout={}s", release.settings.timeout_seconds)]);
        if release.settings.atomic {
            helm.arg(if self.version().await? >= 4 { "--rollback-on-failure" } else { "--atomic" });
        }
        let outcome = run_to_its_end(&mut helm, &to_yaml(&release.values), listener).await;
        outcome.map_err(|error| error.without_secrets_of(&release.values))
    }

    /// The objects that an upgrade would leave the release with.
    pub(crate) async fn objects_after(
        &self,
        api: &Api,
        release: &WantedRelease,
        live: &Record,
    ) -> Result<Vec<Json>> {
        let (mut helm, _) = self.upgrade_command(api, release, Some(live)).await?;
        helm.args(["--dry-run=server", "--output=json"]);
        let printed = run(&mut helm, &to_yaml(&release.values)).await;
        let printed = printed.map_err(|error| error.without_secrets_of(&release.values))?;
        let upgraded: Json = printed.parse().unwrap_or_default();
        if upgraded["name"].is_null() {
            return Err(ClusterError::failed("helm printed no release"));
        }
        Ok(objects_in(upgraded["manifest"].as_str().unwrap_or_default()))
    }

    /// Uninstalls a release, and waits until its objects are gone.
    pub(crate) async fn uninstall(
        &self,
        api: &Api,
        live: &Record,
        listener: &dyn Listener,
    ) -> Result<()> {
        self.version().await?;
        let mut helm = self.in_cluster(api, live.namespace())?;
        helm.args(["uninstall", "--ignore-not-found", "--wait", "--timeout=15m", live.name()]);
        run_to_its_end(&mut helm, "", listener).await
    }
}

/// The objects of a release's manifest. Helm takes a `List` for its items.
fn objects_in(manifest: &str) -> Vec<Json> {
    let documents = manifest.split("\n---").filter_map(|it| Document::read_embedded(it).ok());
    let objects = documents.flat_map(|document| match document["items"].as_array() {
        Some(items) => items.to_vec(),
        None => vec![document],
    });
    objects.filter(|object| !object["kind"].is_null()).collect()
}

fn command() -> Command {
    let mut helm = Command::new("helm");
    // These would win over the kubeconfig, and lead to another cluster or another store of releases.
    for (name, _) in std::env::vars_os() {
        let is_redirection = |it: &str| it.starts_with("HELM_KUBE") || it == "HELM_DRIVER";
        if name.to_str().is_some_and(is_redirection) {
            helm.env_remove(name);
        }
    }
    // Its log would hold the objects, Secrets among them.
    helm.env_remove("HELM_DEBUG");
    helm.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    helm
}

fn no_helm(why: &str) -> ClusterError {
    let (major, minor) = OLDEST;
    ClusterError::failed(why).with_help(format!("install Helm {major}.{minor} or later, or Helm 4"))
}

fn spawn(helm: &mut Command) -> Result<Child> {
    helm.spawn().map_err(|error| match error.kind() {
        io::ErrorKind::NotFound => no_helm("there is no `helm` on PATH"),
        _ => no_helm(&format!("cannot run `helm`: {error}")),
    })
}

/// Values go through standard input, so that they are in no file and no list of processes.
async fn finish(mut child: Child, input: &str) -> Result<String> {
    let stdin = child.stdin.take();
    let write = async {
        if let Some(mut stdin) = stdin {
            // If Helm ends without reading, its own error says why.
            let _ = stdin.write_all(input.as_bytes()).await;
        }
    };
    let ((), output) = tokio::join!(write, child.wait_with_output());
    let output = output.map_err(|error| ClusterError::failed(format!("helm failed: {error}")))?;
    if !output.status.success() {
        return Err(ClusterError::failed(cause(&output)));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

/// Helm's last error on one line, without the warnings before it.
fn cause(output: &Output) -> String {
    let said = format!("\n{}", String::from_utf8_lossy(&output.stderr));
    let error = said.rsplit("\nError: ").next().unwrap_or_default();
    let lines = error.lines().map(str::trim).filter(|it| !it.is_empty() && !it.contains("--debug"));
    match lines.collect::<Vec<_>>().join(" ") {
        words if words.is_empty() => format!("helm ended with {}", output.status),
        words => words,
    }
}

/// Runs a command that changes nothing, and returns what it printed.
async fn run(helm: &mut Command, input: &str) -> Result<String> {
    finish(spawn(helm.kill_on_drop(true))?, input).await
}

/// Runs a command that writes. A Helm that is killed leaves its release locked, so a request to
/// stop is passed on, and Helm is given the time to tidy up.
async fn run_to_its_end(helm: &mut Command, input: &str, listener: &dyn Listener) -> Result<()> {
    let child = spawn(helm)?;
    let id = child.id();
    let mut ending = Box::pin(finish(child, input));
    tokio::select! {
        biased;
        () = listener.interrupted() => {}
        result = &mut ending => return result.map(drop),
    }
    listener.note("waiting for Helm to stop");
    // On Windows, Ctrl-C has reached every program of the console already.
    if let Some(id) = id.filter(|_| cfg!(unix)) {
        let mut kill = Command::new("/bin/sh");
        let _ = kill.args(["-c", &format!("kill -TERM {id}")]).output().await;
    }
    ending.await.map(drop).map_err(|_| ClusterError::interrupted())
}

/// Helm warns of a kubeconfig that others can read.
fn write_private(path: &Path, text: &str) -> io::Result<()> {
    fs::write(path, text)?;
    #[cfg(unix)]
    fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(0o600))?;
    Ok(())
}
