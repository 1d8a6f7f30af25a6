//! One stack's way from what is deployed to its template: preview, approval, and each step.

use eksynth_core::StackArtifact;
use tokio::sync::Mutex;

use crate::change_set::{ChangeSet, Request};
use crate::execute::Execution;
use crate::parameters::{self, Deployed};
use crate::plan::{Plan, Step};
use crate::target::Target;
use crate::{
    DeployOptions, DeployedStack, Error, Event, Outcome, Question, ResourceChange, Result, adopt,
    upload,
};

pub(crate) struct Rollout<'a> {
    pub target: &'a Target<'a>,
    pub options: &'a DeployOptions,
    /// Held from a review to its last answer, so that a question follows what it is about.
    pub floor: &'a Mutex<()>,
    /// The change set that must be discarded unless it is executed or handed over.
    pending: Option<ChangeSet>,
    /// What `pending` would do; `None` if nothing.
    changes: Option<Vec<ResourceChange>>,
    /// Whether the stack exists only because of our change sets.
    owns_placeholder: bool,
    /// The stack's ID and the change set's, for each that was made.
    made: Vec<(String, String)>,
}

impl<'a> Rollout<'a> {
    pub fn new(target: &'a Target<'a>, options: &'a DeployOptions, floor: &'a Mutex<()>) -> Self {
        let (pending, changes, made) = (None, None, Vec::new());
        Self { target, options, floor, pending, changes, owns_placeholder: false, made }
    }

    /// `producers` are the stacks that this one imports from, which are deployed by now.
    pub async fn attempt(&mut self, producers: &[&StackArtifact]) -> Result<Outcome> {
        let (target, options, floor) = (self.target, self.options, self.floor);
        upload::bucket_for(&target.artifact.template.to_compact(), options.bucket.as_deref())?;
        let stack = Box::pin(self.make_ready()).await?;
        self.owns_placeholder |= stack.is_none();
        let mut plan = Box::pin(Plan::new(target, stack.as_ref(), producers, options)).await?;
        if stack.as_ref().is_some_and(|stack| stack.status.as_str() == "ROLLBACK_COMPLETE") {
            plan.review(target).await?;
            target.note("its first create rolled back, so it takes no change set until deleted");
            return Ok(Outcome::Previewed);
        }

        // Errors are settled before anything is written.
        let mut reviewed = None;
        if plan.diff.has_errors() {
            reviewed = Some(floor.lock().await);
            plan.review(target).await?;
        }
        Box::pin(self.preview(&mut plan)).await?;
        stack.iter().for_each(|stack| target.warn_of_role(stack, self.changes.is_some()));
        let protected = stack.as_ref().is_some_and(|stack| stack.termination_protection);
        let protection =
            target.artifact.settings.termination_protection.filter(|&p| p != protected);
        let changes = self.changes.clone();
        if changes.is_none() {
            let stack = self.unchanged(&plan).await?;
            if protection.is_none() {
                return Ok(Outcome::Unchanged(stack));
            }
            plan.steps.clear();
        }
        if reviewed.is_none() {
            reviewed = Some(floor.lock().await);
            plan.review(target).await?;
        }
        if let Some(changes) = &changes {
            target.notify(Event::ChangeSet { changes, diff: &plan.diff });
            self.warn_of_validation(&plan).await;
            plan.heed(target, changes).await?;
        }
        if let Some(on) = protection {
            target.note(format!(
                "a deploy turns termination protection {}",
                if on { "on" } else { "off" }
            ));
        }
        if options.execute {
            target.ask(Question::Deploy { stack: target.name() }).await.consent()?;
        }
        drop(reviewed);
        match options.execute {
            true => Box::pin(self.carry_out(plan, protection)).await,
            false => Box::pin(self.hand_over(plan)).await,
        }
    }

    /// Makes a change set for the whole way, so that one approval can cover every step.
    async fn preview(&mut self, plan: &mut Plan) -> Result<()> {
        let Some(whole) = plan.steps.last().cloned() else { return Ok(()) };
        let mut request = self.request(plan, &whole).await?;
        if let Some(deployed) = plan.deployed.as_ref().filter(|_| plan.diff.stages.is_empty()) {
            // An autoscaler's work alone is no reason to update the stack.
            let is_live =
                |_: &str, parameter: &str| !self.options.parameters.contains_key(parameter);
            parameters::keep_sizes(&mut request.parameters, &whole.template, deployed, is_live);
        }
        // Only a change set can tell what exists, so at first all that is new may be adopted.
        let added =
            adopt::added(&whole.template, plan.deployed.as_ref()).filter(|(_, resource)| {
                self.options.import_existing || adopt::is_control_plane_log_group(resource)
            });
        let candidates: Vec<_> = added.map(|(id, _)| id.to_owned()).collect();
        request.template = Some(adopt::retaining(&whole.template, &candidates));
        self.prepare(plan, request).await?;

        let imports = adopt::imports(self.changes.as_deref().unwrap_or_default());
        let adopted: Vec<_> = imports.map(|change| change.logical_id.clone()).collect();
        for step in &mut plan.steps {
            step.template = adopt::retaining(&step.template, &adopted);
            upload::bucket_for(&step.template.to_compact(), self.options.bucket.as_deref())?;
        }
        if plan.steps.last().is_some_and(|last| last.template != whole.template) {
            let description = "Give what was adopted its own deletion policy".into();
            plan.steps.push(Step { description, rolled_groups: Vec::new(), ..whole });
        }
        Ok(())
    }

    /// The stack for which CloudFormation sees nothing to do, unless that would hide a failure.
    async fn unchanged(&self, plan: &Plan) -> Result<DeployedStack> {
        let Some(Deployed { stack, .. }) = &plan.deployed else {
            return Err(Error::failed("CloudFormation sees nothing to create"));
        };
        if stack.is_paused() {
            return Err(self.target.last_failure(stack).await);
        }
        if !plan.diff.stages.is_empty() {
            self.target.warn("the template differs, but CloudFormation sees nothing to update");
        }
        Ok(stack.clone())
    }

    async fn warn_of_validation(&self, plan: &Plan) {
        let Some(change_set) = &self.pending else { return };
        // These only warn, so a caller who may not read them can still deploy.
        let found = self.target.validation_findings(change_set, &plan.paths).await;
        for cause in found.unwrap_or_default() {
            let place = cause.path.map(|path| path + ": ").unwrap_or_default();
            self.target.warn(place + &cause.reason);
        }
    }

    async fn carry_out(&mut self, mut plan: Plan, mut protection: Option<bool>) -> Result<Outcome> {
        let (target, steps) = (self.target, std::mem::take(&mut plan.steps));
        let mut steps = (1..).zip(&steps).map(|(number, step)| match steps.len() {
            1 => (step.description.clone(), step),
            all => (format!("stage {number} of {all}: {}", step.description), step),
        });
        loop {
            // A new stack is protected only once it stands, so that a failed one can be replaced.
            if let Some(deployed) = &mut plan.deployed
                && let Some(on) = protection.take()
            {
                target.protect(&deployed.stack, on).await?;
                deployed.stack.termination_protection = on;
            }
            let Some((description, step)) = steps.next() else { break };
            Box::pin(self.record_sizes(&mut plan, step)).await?;
            let request = self.request(&plan, step).await?;
            if !Box::pin(self.run(&mut plan, request, &description)).await? {
                target.note(format!("{description}: CloudFormation sees nothing to update"));
            }
        }
        plan.deployed.map(|deployed| Outcome::Deployed(deployed.stack)).ok_or_else(Error::lost_race)
    }

    /// Leaves the first step's change set: to execute the whole at once could fail or stick.
    async fn hand_over(&mut self, mut plan: Plan) -> Result<Outcome> {
        let Some(step) = plan.steps.first().cloned() else { return Ok(Outcome::Previewed) };
        let request = self.request(&plan, &step).await?;
        self.prepare_step(&mut plan, request).await?;
        let Some(change_set) = self.pending.take_if(|_| self.changes.is_some()) else {
            return Ok(Outcome::Previewed);
        };
        if plan.steps.len() > 1 {
            self.target.note("the change set holds the first stage only; deploy again after it");
        }
        self.owns_placeholder = false;
        Ok(Outcome::Prepared { change_set_id: change_set.id, creates: plan.deployed.is_none() })
    }

    /// What to ask CloudFormation for, with the node groups' sizes as of now.
    async fn request(&self, plan: &Plan, step: &Step) -> Result<Request> {
        let (template, mut parameters) = (&step.template, step.parameters.clone());
        if let Some(deployed) = &plan.deployed {
            let mut sizes = self.target.live_sizes(template, deployed).await?;
            sizes.retain(|parameter, _| !self.options.parameters.contains_key(parameter));
            parameters::set_sizes(&mut parameters, template, &sizes);
            parameters::keep_sizes(&mut parameters, template, deployed, |id, _| step.rolls(id));
        }
        let import_existing = adopt::added(template, plan.deployed.as_ref())
            .any(|(_, new)| self.options.import_existing || adopt::is_control_plane_log_group(new));
        let (template, tags) = (Some(template.clone()), step.tags.clone());
        Ok(Request { template, tags, parameters, import_existing })
    }

    /// Writes the sizes that an autoscaler has moved into the stack, by an update of their own.
    /// Otherwise the step's rollback would bring old sizes back, and EKS takes none with a roll.
    async fn record_sizes(&mut self, plan: &mut Plan, step: &Step) -> Result<()> {
        let Some(deployed) = plan.deployed.as_ref().filter(|it| !it.stack.is_paused()) else {
            return Ok(());
        };
        let Deployed { stack, template } = deployed;
        let mut sizes = self.target.live_sizes(template, deployed).await?;
        for (id, parameter) in parameters::autoscaled_groups(template) {
            let given = self.options.parameters.get(parameter).filter(|_| step.rolls(id));
            sizes.extend(given.and_then(|size| Some((parameter.into(), size.parse().ok()?))));
        }
        let mut moved = parameters::Parameters::new();
        parameters::set_sizes(&mut moved, template, &sizes);
        // A size outside the deployed bounds has to wait for the new ones.
        moved.retain(|name, size| {
            *size == sizes.get(name).map(i64::to_string)
                && size.as_ref() != stack.parameters.get(name)
        });
        if !moved.is_empty() {
            let kept = stack.parameters.keys().map(|name| (name.clone(), None));
            let (parameters, tags) = (kept.chain(moved).collect(), stack.tags.clone());
            let request = Request { template: None, tags, parameters, import_existing: false };
            self.run(plan, request, "Record the node groups' live sizes").await?;
        }
        Ok(())
    }

    /// Executes one request, and says whether there was anything to do.
    async fn run(&mut self, plan: &mut Plan, request: Request, description: &str) -> Result<bool> {
        let (target, template) = (self.target, request.template.clone());
        self.prepare_step(plan, request).await?;
        let (Some(changes), Some(change_set)) = (&self.changes, &self.pending) else {
            return Ok(false);
        };
        let before = match &plan.deployed {
            Some(deployed) => deployed.stack.clone(),
            None => DeployedStack::placeholder(&change_set.stack_id, &target.artifact.stack_name),
        };
        let execution = Execution { description, changes, before: &before, paths: &plan.paths };
        let ending = target.execute(&mut self.pending, execution).await;
        self.owns_placeholder &= self.pending.is_some();
        let stack = ending?.succeeded(target.name())?;
        let stack = stack.ok_or_else(|| Error::failed("somebody deleted the stack meanwhile"))?;
        let template = template.or(plan.deployed.take().map(|deployed| deployed.template));
        plan.deployed = Some(Deployed { stack, template: template.unwrap_or_default() });
        Ok(true)
    }

    /// Like [`prepare`](Self::prepare), after the approval: a step can reveal what the whole hid.
    async fn prepare_step(&mut self, plan: &mut Plan, request: Request) -> Result<()> {
        if self.pending.as_ref().is_none_or(|pending| pending.request != request) {
            self.prepare(plan, request).await?;
            let changes = self.changes.as_deref().unwrap_or_default();
            if plan.revealed(changes).iter().any(|finding| finding.is_error()) {
                let _floor = self.floor.lock().await;
                plan.heed(self.target, changes).await?;
            }
        }
        Ok(())
    }

    /// Makes `request` the pending change set, and waits until it is known what that would do.
    async fn prepare(&mut self, plan: &Plan, request: Request) -> Result<()> {
        self.discard().await;
        let (target, bucket) = (self.target, self.options.bucket.as_deref());
        let planned = plan.deployed.as_ref().map(|deployed| &deployed.stack);
        let change_set = Box::pin(target.create_change_set(planned, request, bucket)).await?;
        self.made.push((change_set.stack_id.clone(), change_set.id.clone()));
        let change_set = self.pending.insert(change_set);
        self.changes = Box::pin(target.changes(change_set, &plan.paths)).await?;
        if !self.options.import_existing {
            let changes = self.changes.as_deref().unwrap_or_default();
            adopt::refuse_unasked(&target.artifact.template, changes)?;
        }
        // A deploy that ended since the diff was made leaves the change set valid, but not the diff.
        if let Some(planned) = planned {
            let now = target.aws.stack(&planned.id).await?;
            if now.is_none_or(|now| now.updated > planned.updated) {
                return Err(Error::lost_race());
            }
        }
        Ok(())
    }

    pub async fn discard(&mut self) {
        if let Some(change_set) = self.pending.take() {
            Box::pin(self.target.discard(change_set)).await;
        }
    }

    /// Removes the empty stack that a deploy leaves if it executes nothing.
    pub async fn finish(self) {
        let Some((stack_id, _)) = self.made.last().filter(|_| self.owns_placeholder) else {
            return;
        };
        let ours: Vec<_> = self.made.iter().map(|(_, id)| id.clone()).collect();
        if let Err(error) = Box::pin(self.target.remove_placeholder(stack_id, &ours)).await {
            self.target.warn(format!("the empty stack is left behind: {}", error.message()));
        }
    }
}

impl Target<'_> {
    /// A service role cannot be taken off a stack, and a new one arrives only with an update.
    fn warn_of_role(&self, stack: &DeployedStack, updates: bool) {
        match (&stack.role_arn, self.role()) {
            (Some(kept), None) if updates => self.warn(format!(
                "`deployRoleArn` is not set, but CloudFormation goes on using {kept}"
            )),
            (used, Some(wanted)) if !updates && used.as_ref() != Some(&wanted) => {
                self.warn(format!("CloudFormation takes on {wanted} only with the next update"));
            }
            _ => {}
        }
    }

    async fn protect(&self, stack: &DeployedStack, on: bool) -> Result<()> {
        let sent = self.aws.call("cloudformation:UpdateTerminationProtection", async |aws| {
            let request = aws.cloudformation.update_termination_protection();
            request.stack_name(&stack.id).enable_termination_protection(on).send().await
        });
        sent.await.map(drop)
    }
}
