//! What leaves a cluster before its stack is deleted.

use std::cell::RefCell;
use std::rc::Rc;

use eksynth_aws::contract::{ChangeKind, ClusterRef};
use eksynth_core::Json;
use eksynth_deploy::{DeployedStack, Outsider, Outsiders, Pending, Phase, Result, Survey, Target};
use eksynth_kube::{Api, ClusterError, Consent, Residents, Tenant};

use super::{Kubernetes, Site, Stack, explained};

/// Clears each cluster that is deleted. From one that stays, it takes only the stack's own things.
pub struct Clearing<'a> {
    kubernetes: Kubernetes<'a>,
    jobs: RefCell<Vec<Rc<Job>>>,
}

/// What was listed for one stack and cluster.
struct Job {
    stack: String,
    api: Api,
    /// The stack's own things in a cluster that stays. `None` if the cluster goes.
    own: Option<Consent>,
    cluster: ClusterRef,
}

impl<'a> Clearing<'a> {
    pub fn new(kubernetes: Kubernetes<'a>) -> Self {
        Self { kubernetes, jobs: RefCell::default() }
    }

    async fn list_site(
        &self,
        stack: Stack<'_>,
        site: &Site,
        goes: bool,
    ) -> Result<Vec<Outsider>, ClusterError> {
        let Some(api) = self.kubernetes.connect(stack, site).await? else { return Ok(Vec::new()) };
        let mut listed = Vec::new();
        let mut own = None;
        if goes {
            let residents = Residents::of(&api).await?;
            listed.extend(residents.leaving.into_iter().map(Outsider::DeletedFirst));
            listed.extend(residents.volumes.into_iter().map(Outsider::LeftBehind));
        } else {
            let helm = &self.kubernetes.helm;
            let reviewed =
                Tenant::new(&api, helm, &stack, &stack.artifact.stack_name, &[]).preview().await?;
            for change in &reviewed {
                if change.is_release {
                    helm.version().await?;
                }
                listed.push(Outsider::DeletedFirst(match change.kind {
                    ChangeKind::Remove if change.is_release => format!("release {}", change.name),
                    ChangeKind::Remove if holds_others(&change.before) => {
                        format!("{}, unless others still use it", change.name)
                    }
                    ChangeKind::Remove => change.name.clone(),
                    _ => format!("this stack's lines in {}", change.name),
                }));
            }
            own = Some(Consent {
                reviewed,
                has_seen_cluster: true,
                may_take_over: Vec::new(),
                spares_others: true,
            });
        }
        let job =
            Job { stack: stack.artifact.name.clone(), api, own, cluster: site.cluster.clone() };
        self.jobs.borrow_mut().push(Rc::new(job));
        Ok(listed)
    }
}

fn holds_others(object: &Json) -> bool {
    object["kind"] == "Namespace" || object["kind"] == "CustomResourceDefinition"
}

impl Outsiders for Clearing<'_> {
    fn list<'a>(
        &'a self,
        survey: &'a Survey<'a>,
        deleted: &'a [&'a str],
    ) -> Pending<'a, Result<Option<Vec<Outsider>>>> {
        Box::pin(async move {
            let stack = Stack::of(survey.target, survey.stack.as_ref());
            let Some(template) = &survey.template else { return Ok(None) };
            let sites = self.kubernetes.sites(stack).await?;
            let mut listed = Vec::new();
            for site in &sites {
                let is_here = site.cluster.stack == stack.artifact.name;
                let goes = is_here
                    && site.logical_id(template.json()).is_some_and(|id| deleted.contains(&id));
                match Box::pin(self.list_site(stack, site, goes)).await {
                    Ok(found) => listed.extend(found),
                    Err(error) if site.plan.is_asked_for() => {
                        return Err(explained(error.about(&stack.artifact.name)));
                    }
                    Err(error) => {
                        if goes || !site.plan.steps.is_empty() {
                            stack.warn_of_leftovers(&error);
                        }
                        return Ok(None);
                    }
                }
            }
            Ok((!sites.is_empty()).then_some(listed))
        })
    }
}

impl Phase for Clearing<'_> {
    fn name(&self) -> &'static str {
        "clearing clusters"
    }

    fn run<'a>(
        &'a self,
        target: &'a Target<'a>,
        stack: &'a DeployedStack,
    ) -> Pending<'a, Result<()>> {
        Box::pin(async move {
            let stack = Stack::of(target, Some(stack));
            let artifact = stack.artifact;
            let jobs = self.jobs.borrow().clone();
            // A later stack may hold the nodes or the roles of the controllers.
            let is_due = |job: &Job| {
                job.stack == artifact.name || artifact.dependencies.contains(&job.stack)
            };
            for job in jobs.iter().filter(|job| job.own.is_none() && is_due(job)) {
                Box::pin(Residents::evict(&job.api, &stack)).await.map_err(explained)?;
            }
            for job in jobs.iter().filter(|job| job.stack == artifact.name) {
                let cluster_goes =
                    jobs.iter().any(|it| it.own.is_none() && it.cluster == job.cluster);
                if let Some(consent) = job.own.as_ref().filter(|_| !cluster_goes) {
                    let helm = &self.kubernetes.helm;
                    let tenant = Tenant::new(&job.api, helm, &stack, &artifact.stack_name, &[]);
                    Box::pin(tenant.apply(consent)).await.map_err(explained)?;
                }
            }
            Ok(())
        })
    }
}
