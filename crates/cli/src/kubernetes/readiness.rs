//! What would stop the Kubernetes step, found before the first write of the run.

use std::collections::BTreeMap;

use eksynth_analysis::diff::{self, ClusterAge};
use eksynth_aws::contract::outputs;
use eksynth_aws::eks::{CfnAccessEntry, CfnCluster};
use eksynth_core::{StackArtifact, Template};
use eksynth_deploy::{Check, Error, Event, Pending, Remedy, Result, Survey};
use eksynth_kube::{ClusterErrorKind, Listener, Tenant};

use super::site::literal_output;
use super::{Kubernetes, Site, Stack, explained};

impl Check for Kubernetes<'_> {
    fn name(&self) -> &'static str {
        "Kubernetes"
    }

    fn run<'a>(&'a self, surveys: &'a [Survey<'a>]) -> Pending<'a, Result<()>> {
        Box::pin(async move {
            for survey in surveys {
                let stack = Stack::of(survey.target, survey.stack.as_ref());
                for site in self.sites(stack).await? {
                    let wanted = site.wanted(stack.artifact, &BTreeMap::new());
                    eksynth_kube::refuse_rivals(&wanted).map_err(explained)?;
                    if site.plan.is_asked_for() {
                        Box::pin(self.check_site(survey, &site, surveys)).await?;
                    }
                }
            }
            Ok(())
        })
    }
}

impl Kubernetes<'_> {
    async fn check_site(&self, survey: &Survey<'_>, site: &Site, run: &[Survey<'_>]) -> Result<()> {
        let stack = Stack::of(survey.target, survey.stack.as_ref());
        let artifact = stack.artifact;
        let home = self.assembly.stack(&site.cluster.stack).unwrap_or(artifact);
        let cluster = site.resource(self.assembly.stacks()).map(|it| &it["Properties"]);
        let is_involved =
            |it: &&Survey<'_>| [&artifact.name, &home.name].contains(&&it.target.artifact.name);
        let may_open = |types: &[&str]| run.iter().filter(is_involved).any(|it| edits(it, types));

        let api = match self.connect(stack, site).await {
            Ok(None) if cluster.is_some() => {
                self.refuse_unadmitted(stack, site, ClusterAge::New)?;
                if cluster
                    .is_some_and(|it| it["ResourcesVpcConfig"]["EndpointPublicAccess"] == false)
                {
                    stack.warn("the endpoint will be private: the Kubernetes step works only from its network");
                }
                None
            }
            Ok(None) => {
                refuse_missing(home, site, run)?;
                None
            }
            Ok(api) => api,
            Err(error) => {
                match error.kind {
                    ClusterErrorKind::Denied if may_open(&[CfnAccessEntry::TYPE]) => {
                        self.refuse_unadmitted(stack, site, ClusterAge::Running)?;
                    }
                    ClusterErrorKind::Unreachable
                        if may_open(&[CfnCluster::TYPE, "AWS::EC2::SecurityGroup"]) => {}
                    _ => return Err(explained(error.about(&artifact.name))),
                }
                None
            }
        };

        let is_unchanged = survey.template.as_ref() == Some(&artifact.template);
        let known = if is_unchanged { stack.steady_outputs(None) } else { BTreeMap::new() };
        let wanted = site.wanted(artifact, &known);
        let mut changes = None;
        if let Some(api) = &api {
            let tenant = Tenant::new(api, &self.helm, &stack, &artifact.stack_name, &wanted);
            changes = Some(tenant.preview().await.map_err(explained)?);
        }
        // A repository that is down must not stop a deploy that needs nothing from it.
        let may_change =
            |path: &str| changes.as_ref().is_none_or(|all| all.iter().any(|it| it.path == path));
        let version = cluster.and_then(|cluster| cluster["Version"].as_str());
        for wanted in wanted.iter().filter(|it| may_change(it.path())) {
            self.helm.rehearse(wanted, version, &stack).await.map_err(explained)?;
        }
        if changes.iter().flatten().any(|change| change.is_release) {
            self.helm.version().await.map_err(explained)?;
        }
        Ok(())
    }

    fn refuse_unadmitted(&self, stack: Stack<'_>, site: &Site, age: ClusterAge) -> Result<()> {
        let home =
            self.assembly.stack(&site.cluster.stack).filter(|it| it.name != stack.artifact.name);
        let stacks: Vec<_> = [stack.artifact].into_iter().chain(home).cloned().collect();
        let caller = &stack.aws.client().identity().arn;
        let Some(finding) = diff::unadmitted(&stacks, caller, age) else { return Ok(()) };
        stack.observer.notify(&stack.artifact.name, Event::Findings(&[finding]));
        Err(Error::refused("not deployed, because of the error above"))
    }
}

/// Fails for an `existing` cluster that EKS does not know, unless this run may yet make it.
fn refuse_missing(home: &StackArtifact, site: &Site, run: &[Survey<'_>]) -> Result<()> {
    let name = literal_output(home, &site.output_name(outputs::CLUSTER_NAME));
    let Some(name) = name.filter(|_| !run.iter().any(|it| edits(it, &[CfnCluster::TYPE]))) else {
        return Ok(());
    };
    let advice = "check its name, the region and the account".into();
    let error = Error::refused(format!("{}: EKS has no cluster `{name}`", home.name));
    Err(error.with_remedy(Remedy::Advice(advice)))
}

/// Whether a deploy changes any resource whose type starts with one of `types`.
fn edits(survey: &Survey<'_>, types: &[&str]) -> bool {
    let of_types = |template: &Template| {
        let has_type = |it: &str| types.iter().any(|start| it.starts_with(start));
        let resources = template.resources().values();
        let chosen = resources.filter(|it| it["Type"].as_str().is_some_and(has_type));
        chosen.map(|it| it["Properties"].clone()).collect::<Vec<_>>()
    };
    survey.template.as_ref().map(of_types).unwrap_or_default()
        != of_types(&survey.target.artifact.template)
}
