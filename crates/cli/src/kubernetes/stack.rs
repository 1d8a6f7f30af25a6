//! A stack that is being worked on, with its connection and its outputs.

use std::collections::BTreeMap;
use std::pin::Pin;

use eksynth_analysis::diff::StackDiff;
use eksynth_aws::contract::{ClusterRef, outputs};
use eksynth_core::StackArtifact;
use eksynth_deploy::{Connection, DeployedStack, Event, Observer, Target};
use eksynth_kube::{ClusterError, Listener, TokenCommand};

use super::site::{Site, changes_output};

#[derive(Clone, Copy)]
pub struct Stack<'a> {
    pub artifact: &'a StackArtifact,
    pub aws: &'a Connection,
    pub observer: &'a dyn Observer,
    /// `None` while it holds nothing.
    pub deployed: Option<&'a DeployedStack>,
}

impl<'a> Stack<'a> {
    pub fn of(target: &'a Target<'a>, deployed: Option<&'a DeployedStack>) -> Self {
        let deployed = deployed.filter(|stack| !stack.status.is_empty());
        Self { artifact: target.artifact, aws: &target.aws, observer: target.observer, deployed }
    }

    /// The deployed outputs, but for those that `diff` changes.
    pub fn steady_outputs(&self, diff: Option<&StackDiff>) -> BTreeMap<String, String> {
        let outputs = self.deployed.into_iter().flat_map(|stack| &stack.outputs);
        let steady =
            outputs.filter(|(name, _)| !diff.is_some_and(|diff| changes_output(diff, name)));
        steady.map(|(name, output)| (name.clone(), output.value.clone())).collect()
    }

    /// The clusters whose name it is about to drop from its outputs. It has such an output for as
    /// long as it declares a cluster, or puts anything into one.
    pub fn former_sites(&self) -> Vec<Site> {
        let wanted = self.artifact.template.section("Outputs");
        let outputs = self.deployed.into_iter().flat_map(|stack| &stack.outputs);
        let dropped = outputs.filter(|(name, _)| !wanted.contains_key(name));
        let sites = dropped.filter_map(|(name, output)| {
            let output_prefix = name.strip_suffix(outputs::CLUSTER_NAME)?.into();
            let cluster = ClusterRef { stack: self.artifact.name.clone(), output_prefix };
            Some(Site { former_name: Some(output.value.clone()), ..Site::empty(cluster) })
        });
        sites.collect()
    }

    /// For a cluster that could not be looked into before the stack loses it.
    pub fn warn_of_leftovers(&self, error: &ClusterError) {
        self.warn(&format!("nothing is removed from inside: {}", error.message));
    }

    /// How Helm gets tokens for the same caller.
    pub fn token_command(&self, profile: Option<&str>, cluster: &str) -> TokenCommand {
        let program = std::env::current_exe().unwrap_or_else(|_| "eksynth".into());
        let settings = &self.artifact.settings;
        let mut words = vec![program.to_string_lossy().into_owned(), "token".into()];
        words.push(format!("--cluster-name={cluster}"));
        words.push(format!("--region={}", self.aws.region()));
        words.extend(profile.or(settings.profile.as_deref()).map(|it| format!("--profile={it}")));
        words.extend(settings.assume_role_arn.iter().map(|it| format!("--role={it}")));
        TokenCommand(words)
    }
}

impl Listener for Stack<'_> {
    fn note(&self, text: &str) {
        self.observer.notify(&self.artifact.name, Event::Note(text));
    }

    fn warn(&self, text: &str) {
        self.observer.notify(&self.artifact.name, Event::Warning(text));
    }

    fn interrupted(&self) -> Pin<Box<dyn Future<Output = ()> + '_>> {
        self.observer.interrupted()
    }
}
