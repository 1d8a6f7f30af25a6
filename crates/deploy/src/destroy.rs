//! Deleting stacks, consumers first.

use std::num::NonZeroUsize;

use eksynth_core::{Json, StackArtifact};

use crate::follow::Ending;
use crate::target::{Paths, Target, ask};
use crate::{
    Connector, DeployedStack, Error, Event, Observer, Outcome, Question, Report, Result, schedule,
};

/// How [`destroy`] works.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DestroyOptions {
    /// How many stacks may be deleted at once.
    pub concurrency: NonZeroUsize,
    /// Paths or logical IDs of resources to leave behind in stacks that are in `DELETE_FAILED`.
    pub retain: Vec<String>,
}

impl Default for DestroyOptions {
    fn default() -> Self {
        Self { concurrency: NonZeroUsize::MIN, retain: Vec::new() }
    }
}

/// What deleting one stack would do.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Removal {
    /// The stack's name in CloudFormation, its account and its region, in words.
    pub place: String,
    /// How many resources go.
    pub deleted: usize,
    /// The path and type of each resource that stays.
    pub retained: Vec<(String, String)>,
    /// What else the user should know.
    pub warnings: Vec<String>,
}

struct Plan {
    stack: DeployedStack,
    paths: Paths,
    retain: Vec<String>,
    /// The places of the stacks that import from it, whatever the config says today.
    importers: Vec<String>,
    removal: Removal,
}

/// Deletes stacks in the reverse of their deploy order, after one question for all.
///
/// Whatever is known to stop any of them, such as protection, is an error before the first begins.
pub async fn destroy(
    stacks: &[&StackArtifact],
    connector: &mut Connector,
    options: &DestroyOptions,
    observer: &dyn Observer,
) -> Result<Vec<Report>> {
    let mut targets = Target::all(stacks, connector, observer).await?;
    targets.reverse();
    let mut plans = Vec::new();
    for target in &targets {
        if let Some(stack) = target.read().await? {
            plans.push((target, Box::pin(target.plan_removal(stack, &targets, options)).await?));
        }
        target.carry_on()?;
    }
    for name in &options.retain {
        let holds = |plan: &Plan| {
            plan.retain.iter().any(|id| id == name || plan.paths.get(id) == name.as_str())
        };
        if !plans.iter().any(|(_, plan)| holds(plan)) {
            let message =
                format!("`--retain {name}` names no resource of a stack in DELETE_FAILED");
            return Err(Error::refused(message).with_help(
                "give the path that the failure named; before a first try, deploy the resource \
                 with `DeletionPolicy: Retain` instead",
            ));
        }
    }
    plans.iter().for_each(|(target, plan)| target.notify(Event::Removal(&plan.removal)));
    let stacks: Vec<_> = plans.iter().map(|(target, _)| target.name()).collect();
    if !stacks.is_empty() {
        ask(observer, Question::Destroy { stacks: &stacks }).await.consent()?;
    }
    let is_used_by = |producer: &Target<'_>, consumer: &Target<'_>| {
        consumer.artifact.dependencies.contains(&producer.artifact.name)
            || plans.iter().any(|(target, plan)| {
                target.name() == producer.name() && plan.importers.contains(&consumer.place())
            })
    };
    let plans = &plans;
    let reports = schedule::run(&targets, options.concurrency, is_used_by, |target, _| {
        Box::pin(async move {
            match plans.iter().find(|(planned, _)| planned.name() == target.name()) {
                Some((_, plan)) => target.carry_out(plan).await,
                None => Ok(Outcome::Absent),
            }
        })
    });
    Ok(reports.await)
}

impl Target<'_> {
    async fn plan_removal(
        &self,
        stack: DeployedStack,
        all: &[Target<'_>],
        options: &DestroyOptions,
    ) -> Result<Plan> {
        let template = self.aws.template(&stack).await?.unwrap_or_default();
        let paths = self.paths(Some(&template));
        let mut retain = match stack.status.as_str() {
            "DELETE_FAILED" => paths.logical_ids(&options.retain),
            _ => Vec::new(),
        };
        retain.retain(|id| template.resources().contains_key(id));
        let stays =
            |id: &str, resource: &Json| is_retained(resource) || retain.iter().any(|r| r == id);
        let (retained, deleted): (Vec<_>, Vec<_>) =
            template.resources().iter().partition(|(id, resource)| stays(id, resource));

        self.check_protection(&stack, &deleted).await?;
        let mut importers = Vec::new();
        for importer in self.aws.importers(&stack).await?.into_values().flatten() {
            let place = self.place_of(&importer);
            if !all.iter().any(|target| target.place() == place) {
                let message = format!("stack {importer} imports an export of {}", self.name());
                return Err(Error::refused(message)
                    .with_help("destroy that stack too, or deploy it without the import first"));
            }
            importers.push(place);
        }

        let goes = |wanted: &str| deleted.iter().any(|(_, resource)| resource["Type"] == wanted);
        let warnings = goes("AWS::EKS::Cluster").then(|| {
            "load balancers, volumes and Karpenter nodes that Kubernetes made are not in the \
             stack. They would outlive the cluster and keep its VPC from being deleted, so first \
             delete each Ingress, NodePool and Service of type LoadBalancer (`kubectl get \
             ingress,service --all-namespaces`)"
                .to_owned()
        });
        let retained = retained.iter().map(|(id, resource)| {
            (paths.get(id).to_owned(), resource["Type"].as_str().unwrap_or_default().to_owned())
        });
        let removal = Removal {
            place: self.place(),
            deleted: deleted.len(),
            retained: retained.collect(),
            warnings: warnings.into_iter().collect(),
        };
        Ok(Plan { stack, paths, retain, importers, removal })
    }

    /// A protected cluster would fail only after its nodes and add-ons were gone.
    async fn check_protection(
        &self,
        stack: &DeployedStack,
        deleted: &[(&str, &Json)],
    ) -> Result<()> {
        let mut switches = Vec::new();
        if stack.termination_protection {
            if stack.status.is_empty() || stack.status.as_str().ends_with("_FAILED") {
                return Err(stack.protection_refusal(self.name()));
            }
            switches.push(("termination protection", "`terminationProtection: false`"));
        }
        for (id, cluster) in deleted.iter().filter(|(_, r)| r["Type"] == "AWS::EKS::Cluster") {
            let declared = cluster["Properties"]["DeletionProtection"].as_text() == Some("true");
            // It can be switched outside the stack, so EKS's word counts if it can be had.
            let live = self.aws.cluster_in(stack, id, cluster).await.ok().flatten();
            if live.and_then(|live| live.deletion_protection).unwrap_or(declared) {
                switches
                    .push(("a cluster with deletion protection", "`deletionProtection: false`"));
            }
        }
        if switches.is_empty() {
            return Ok(());
        }
        let (what, how): (Vec<_>, Vec<_>) = switches.into_iter().unzip();
        let name = self.name();
        Err(Error::refused(format!("{name} has {}; nothing was deleted", what.join(" and ")))
            .with_help(format!(
                "set {}, run `eksynth deploy {name}`, then destroy it",
                how.join(" and ")
            )))
    }

    async fn carry_out(&self, plan: &Plan) -> Result<Outcome> {
        // By its ARN, so that a new stack of the same name is never taken for the approved one.
        let mut stack = self.aws.stack(&plan.stack.id).await?;
        while let Some(busy) = stack.as_ref().filter(|stack| stack.status.is_busy()) {
            stack = self.attach(busy).await?.stack;
        }
        if let Some(stack) = stack {
            let total = Some(plan.removal.deleted).filter(|&total| total > 0);
            let ending = self.delete(&stack, &plan.retain, &plan.paths, total).await?;
            if ending.status.as_str() != "DELETE_COMPLETE" {
                return Err(ending.failure(self.name()));
            }
        }
        Ok(Outcome::Destroyed)
    }

    pub(crate) async fn delete(
        &self,
        stack: &DeployedStack,
        retain: &[String],
        paths: &Paths,
        total: Option<usize>,
    ) -> Result<Ending> {
        let request = async |token: &str| self.request_deletion(&stack.id, retain, token).await;
        self.start(("deleting the stack", total), stack, paths, request).await
    }

    pub(crate) async fn request_deletion(
        &self,
        id: &str,
        retain: &[String],
        token: &str,
    ) -> Result<()> {
        let sent = self.aws.call("cloudformation:DeleteStack", async |aws| {
            (aws.cloudformation.delete_stack())
                .stack_name(id)
                .client_request_token(token)
                .set_role_arn(self.role())
                .set_retain_resources((!retain.is_empty()).then(|| retain.to_vec()))
                .send()
                .await
        });
        sent.await.map(drop)
    }
}

pub(crate) fn is_retained(resource: &Json) -> bool {
    matches!(resource["DeletionPolicy"].as_str(), Some("Retain" | "RetainExceptOnCreate"))
}
