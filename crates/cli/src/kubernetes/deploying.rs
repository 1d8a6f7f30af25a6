//! The preview of the Kubernetes step, and the step.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use eksynth_analysis::diff::{self, Action, Addendum, Change, Options, StackDiff};
use eksynth_aws::contract::{ChangeKind, Command, KubernetesChange, outputs};
use eksynth_aws::iam::CfnRole;
use eksynth_core::StackArtifact;
use eksynth_deploy::{
    Companion, Connector, DeployedStack, Error, Observer, Pending, Phase, ResourceChange, Result,
    Target,
};
use eksynth_kube::{Api, ClusterError, ClusterErrorKind, Consent, Listener, Tenant, Wanted};

use super::leaving::ends_a_cluster;
use super::site::neighbours;
use super::{Kubernetes, Site, Stack, explained, is_out_of_reach};

/// How long a new access entry or endpoint setting may take to count.
const SETTLING_TIME: Duration = Duration::from_secs(60);

/// What a preview has shown.
#[derive(Clone, Default)]
pub(super) struct Review {
    consent: Consent,
    /// Why the cluster could not be read.
    failure: Option<ClusterError>,
    /// Whether the stack changes, which may open the cluster.
    is_stack_changing: bool,
    /// What stays wanted, if the rest must go before the change sets.
    early_removal: Option<Vec<Wanted>>,
}

impl Kubernetes<'_> {
    /// Adds to each stack's diff what a deploy would change in its clusters.
    pub async fn add_live_changes(
        &self,
        diffs: &mut [StackDiff],
        stacks: &[&StackArtifact],
        connector: &mut Connector,
        options: &Options,
        observer: &dyn Observer,
    ) -> Result<()> {
        let work = async {
            let may_leave =
                |it: &Change| it.logical_id.ends_with(outputs::CLUSTER_NAME) || ends_a_cluster(it);
            for (diff, &artifact) in diffs.iter_mut().zip(stacks) {
                if Site::all(artifact)?.is_empty() && !diff.changes.iter().any(may_leave) {
                    if diff.action.is_some() {
                        self.unapplied.borrow_mut().insert(artifact.name.clone());
                    }
                    continue;
                }
                let aws = &connector.connect(artifact).await?;
                let deployed = aws.stack(&artifact.stack_name).await?;
                let deployed = deployed.as_ref().filter(|stack| !stack.status.is_empty());
                let stack = Stack { artifact, aws, observer, deployed };
                self.changes(stack, diff).await?.add_to(diff, artifact, options);
                for site in Site::all(artifact)?.iter().filter(|site| !site.plan.steps.is_empty()) {
                    if let Some(failure) = self.review_of(stack, site).failure {
                        stack.warn(&format!(
                            "its Kubernetes objects are not compared: {}",
                            failure.message
                        ));
                    }
                }
            }
            Ok(())
        };
        tokio::select! {
            () = observer.interrupted() => Err(Error::interrupted()),
            result = Box::pin(work) => result,
        }
    }

    /// What a deploy would change in a stack's clusters, besides `diff`. It only reads.
    async fn changes(&self, stack: Stack<'_>, diff: &StackDiff) -> Result<Addendum> {
        let mut changes = Box::pin(self.preview_departures(stack, diff)).await?;
        for site in self.sites(stack).await? {
            let review = Box::pin(self.review(stack, &site, diff)).await?;
            changes.extend(review.consent.reviewed.clone());
            self.keep_review(stack, site, review);
        }
        if self.follows_unapplied(stack.artifact) {
            // The deploy of that earlier stack may make them.
            changes.iter_mut().for_each(|it| it.missing_namespace = None);
        }
        if diff.action.is_some() || !changes.is_empty() {
            self.unapplied.borrow_mut().insert(stack.artifact.name.clone());
        }
        Ok(Addendum::of_kubernetes(changes))
    }

    /// Whether a stack that this one waits for, directly or not, has changes that were only shown.
    fn follows_unapplied(&self, stack: &StackArtifact) -> bool {
        let mut awaited: HashSet<_> = stack.dependencies.iter().collect();
        // Each stack stands after those that it waits for.
        for other in self.assembly.stacks().iter().rev() {
            if awaited.contains(&other.name) {
                awaited.extend(&other.dependencies);
            }
        }
        self.unapplied.borrow().iter().any(|name| awaited.contains(name))
    }

    async fn review(&self, stack: Stack<'_>, site: &Site, diff: &StackDiff) -> Result<Review> {
        let mut review = Review { is_stack_changing: diff.action.is_some(), ..Review::default() };
        let wanted = site.wanted(stack.artifact, &stack.steady_outputs(Some(diff)));
        let paths = site.plan.steps.iter().map(|step| step.path.clone());
        review.consent.may_take_over =
            paths.filter(|path| diff::allows_takeover(stack.artifact, path)).collect();
        if wanted.is_empty() && stack.deployed.is_none() {
            return Ok(review);
        }
        let mut seen = Ok(None);
        if !site.is_made_by(stack.artifact, diff) && !site.is_renamed_by(stack.artifact, diff) {
            seen = self.read_changes(stack, site, &wanted, diff).await;
        }
        match seen {
            Ok(Some(changes)) => {
                let ends_a_role = diff
                    .changes
                    .iter()
                    .any(|it| it.type_name == CfnRole::TYPE && it.action == Action::Remove);
                let ends_a_release =
                    changes.iter().any(|it| it.is_release && it.kind == ChangeKind::Remove);
                // After its change sets, nothing would lead the next run to this cluster.
                let is_leaving = site.former_name.is_some() && !changes.is_empty();
                if is_leaving {
                    stack.note(
                        "what it has in a cluster that it leaves goes before the update; a change \
                         set that you execute yourself leaves that there for good",
                    );
                }
                let is_urgent = is_leaving || (ends_a_role && ends_a_release);
                review.early_removal = is_urgent.then_some(wanted);
                review.consent.reviewed = changes;
                review.consent.has_seen_cluster = true;
            }
            Ok(None) => review.consent.reviewed = eksynth_kube::compare(&[], &wanted),
            Err(error) if site.former_name.is_some() => {
                if !is_out_of_reach(&error) {
                    return Err(explained(error));
                }
                stack.warn_of_leftovers(&error);
            }
            Err(error) if !site.plan.is_asked_for() => review.failure = Some(error),
            Err(error) if review.is_stack_changing && is_out_of_reach(&error) => {
                stack.warn(&format!(
                    "what belongs in the cluster is shown as new: {}",
                    error.message
                ));
                review.consent.reviewed = eksynth_kube::compare(&[], &wanted);
            }
            Err(error) => return Err(explained(error)),
        }
        Ok(review)
    }

    /// `None` if there is no cluster yet.
    async fn read_changes(
        &self,
        stack: Stack<'_>,
        site: &Site,
        wanted: &[Wanted],
        diff: &StackDiff,
    ) -> Result<Option<Vec<KubernetesChange>>, ClusterError> {
        let api = match self.connect(stack, site).await {
            // The dropped output may have been the user's own, and the name no cluster's.
            Err(error) if site.former_name.is_some() => {
                stack.warn_of_leftovers(&error);
                None
            }
            reached => reached?,
        };
        let Some(api) = api else { return Ok(None) };
        let tenant = self.tenant(&api, &stack, wanted, Some(diff));
        let mut changes = tenant.preview().await?;
        tenant.find_dropped(&mut changes).await?;
        Ok(Some(changes))
    }

    fn tenant<'t>(
        &'t self,
        api: &'t Api,
        stack: &'t Stack<'_>,
        wanted: &'t [Wanted],
        pending: Option<&StackDiff>,
    ) -> Tenant<'t> {
        let mut tenant = Tenant::new(api, &self.helm, stack, &stack.artifact.stack_name, wanted);
        let outputs = stack.steady_outputs(pending).into_values();
        tenant.roles_in_use = outputs.filter(|value| value.contains(":role/")).collect();
        tenant.neighbours = self.neighbours.get_or_init(|| neighbours(self.assembly.stacks()));
        tenant
    }

    fn keep_review(&self, stack: Stack<'_>, site: Site, review: Review) {
        self.reviews.borrow_mut().insert((stack.artifact.name.clone(), site.cluster), review);
    }

    fn review_of(&self, stack: Stack<'_>, site: &Site) -> Review {
        let key = (stack.artifact.name.clone(), site.cluster.clone());
        self.reviews.borrow().get(&key).cloned().unwrap_or_default()
    }

    async fn apply(&self, stack: Stack<'_>, site: &Site) -> Result<()> {
        let review = self.review_of(stack, site);
        let is_idle = review.consent.reviewed.is_empty();
        if site.plan.steps.is_empty() && is_idle {
            return Ok(());
        }
        let outputs = stack.steady_outputs(None);
        for step in &site.plan.steps {
            for values in step.objects().iter().chain(step.release().map(|it| &it.values)) {
                values
                    .fill(&outputs)
                    .map_err(|it| Error::failed(format!("{}: {it}", step.path)))?;
            }
        }
        let is_needed = site.plan.is_asked_for() || (review.consent.has_seen_cluster && !is_idle);
        let reached = match review.failure {
            Some(failure) if !review.is_stack_changing => Err(failure),
            _ => self.connect_patiently(stack, site, is_needed).await,
        };
        let api = match reached {
            Ok(api) => api,
            Err(error) if is_needed => return Err(explained(error)),
            Err(error) => {
                self.leave_to_kubectl(stack, &error);
                return Ok(());
            }
        };
        let wanted = site.wanted(stack.artifact, &outputs);
        match Box::pin(self.tenant(&api, &stack, &wanted, None).apply(&review.consent)).await {
            Ok(()) => {
                self.applied.borrow_mut().insert(stack.artifact.name.clone());
            }
            Err(error) if !is_needed && is_out_of_reach(&error) => {
                self.leave_to_kubectl(stack, &error)
            }
            Err(error) => return Err(explained(error)),
        }
        Ok(())
    }

    fn leave_to_kubectl(&self, stack: Stack<'_>, error: &ClusterError) {
        let command = Command::Manifests { stack: stack.artifact.name.clone() };
        let line = command.to_line(self.advisor.flags());
        stack.warn(&format!("its Kubernetes objects are not applied: {}", error.message));
        stack.note(&format!("apply them with: {line}"));
    }

    async fn connect_patiently(
        &self,
        stack: Stack<'_>,
        site: &Site,
        is_needed: bool,
    ) -> Result<Api, ClusterError> {
        let start = Instant::now();
        let mut has_waited = false;
        loop {
            let error = match self.connect(stack, site).await {
                Ok(Some(api)) => return Ok(api),
                Ok(None) => ClusterError::failed("EKS has no such cluster"),
                Err(error) => error,
            };
            let may_pass =
                matches!(error.kind, ClusterErrorKind::Denied | ClusterErrorKind::Unreachable);
            if !is_needed || !may_pass || start.elapsed() > SETTLING_TIME {
                return Err(error);
            }
            if !std::mem::replace(&mut has_waited, true) {
                stack.note("waiting for the cluster to let this caller in");
            }
            tokio::select! {
                () = stack.interrupted() => return Err(ClusterError::interrupted()),
                () = tokio::time::sleep(Duration::from_secs(2)) => {}
            }
        }
    }
}

impl Companion for Kubernetes<'_> {
    fn preview<'a>(
        &'a self,
        target: &'a Target<'a>,
        stack: Option<&'a DeployedStack>,
        diff: &'a StackDiff,
    ) -> Pending<'a, Result<Addendum>> {
        Box::pin(async move {
            let addendum = self.changes(Stack::of(target, stack), diff).await?;
            // A release that is only being removed is in no plan, so no check has seen it.
            let has_release =
                |review: &Review| review.consent.reviewed.iter().any(|it| it.is_release);
            let needs_helm = self.reviews.borrow().values().any(has_release);
            if needs_helm {
                self.helm.version().await.map_err(explained)?;
            }
            Ok(addendum)
        })
    }

    /// A controller needs its role to delete its nodes and load balancers.
    fn before_change_set<'a>(
        &'a self,
        target: &'a Target<'a>,
        stack: &'a DeployedStack,
        change_set: &'a [ResourceChange],
    ) -> Pending<'a, Result<()>> {
        Box::pin(async move {
            let stack = Stack::of(target, Some(stack));
            self.clear_doomed(stack, change_set).await?;
            for site in self.sites(stack).await? {
                let mut review = self.review_of(stack, &site);
                if let Some(wanted) = review.early_removal.take()
                    && let Some(api) = self.connect(stack, &site).await.map_err(explained)?
                {
                    let tenant = self.tenant(&api, &stack, &wanted, None);
                    Box::pin(tenant.retire(&review.consent)).await.map_err(explained)?;
                    self.keep_review(stack, site, review);
                }
            }
            Ok(())
        })
    }

    fn has_applied(&self, stack: &str) -> bool {
        self.applied.borrow().contains(stack)
    }
}

impl Phase for Kubernetes<'_> {
    fn name(&self) -> &'static str {
        "Kubernetes"
    }

    fn run<'a>(
        &'a self,
        target: &'a Target<'a>,
        stack: &'a DeployedStack,
    ) -> Pending<'a, Result<()>> {
        Box::pin(async move {
            let stack = Stack::of(target, Some(stack));
            for site in self.sites(stack).await? {
                Box::pin(self.apply(stack, &site)).await?;
            }
            self.unapplied.borrow_mut().remove(&stack.artifact.name);
            Ok(())
        })
    }
}
