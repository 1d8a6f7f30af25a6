//! One stack's way from what is deployed to its template.
//!
//! A [`Rollout`] first brings the stack to a status that takes a change set (`recover`), imports
//! what runs already if it is asked to (`adoption`), and makes
//! a [`Plan`]. It then goes through the [`PREPARATION`], and at last executes the plan's steps or
//! hands the first one over (`steps`). If another deploy gets in first, it starts afresh: nothing
//! that was approved carries over to the new plan.

mod adoption;
mod pending;
mod recover;
mod steps;

use std::ops::ControlFlow::{self, Break, Continue};

use tokio::sync::{Mutex, MutexGuard};

use crate::change_set::ChangeSet;
use crate::plan::{Plan, Step};
use crate::target::until_interrupted;
use crate::{
    Companion, DeployOptions, DeployedStack, Error, ErrorKind, Event, Outcome, Question, Remedy,
    ResourceChange, Result, Target, adopt, parameters, upload,
};

/// How often a stack is planned again when other deploys keep getting in first.
const MAX_LOST_RACES: u32 = 5;

/// What happens between a plan and its execution. Any of these may end the rollout.
#[derive(Clone, Copy)]
enum Preparation {
    /// Shows the diff at once if it has errors, so that they are settled before any write.
    RefuseErrors,
    /// Makes a change set for the whole way, so that one approval can cover every step.
    Preview,
    /// Ends the rollout if neither CloudFormation nor the stack's settings ask for anything.
    SkipUnchanged,
    /// Shows the diff and the change set, and judges both.
    Review,
    /// Asks for consent.
    Approve,
}

const PREPARATION: [Preparation; 5] = [
    Preparation::RefuseErrors,
    Preparation::Preview,
    Preparation::SkipUnchanged,
    Preparation::Review,
    Preparation::Approve,
];

pub(crate) struct Rollout<'a> {
    target: &'a Target<'a>,
    options: &'a DeployOptions,
    companion: Option<&'a dyn Companion>,
    /// Shared by the stacks of a run, so that a question follows what it is about.
    prompt_lock: &'a Mutex<()>,
    /// Held from when the diff is shown until the last answer.
    prompt: Option<MutexGuard<'a, ()>>,
    /// The change set that must be discarded unless it is executed or handed over.
    pending: Option<ChangeSet>,
    /// What `pending` would do; `None` if nothing.
    changes: Option<Vec<ResourceChange>>,
    /// The IDs of all the change sets that were made.
    made: Vec<String>,
    /// The ID of the stack that they were made in.
    stack_id: Option<String>,
    /// Whether the stack exists only because of our change sets.
    owns_placeholder: bool,
    /// Whether a change set has been executed to its end.
    has_progressed: bool,
}

impl<'a> Rollout<'a> {
    pub fn new(
        target: &'a Target<'a>,
        options: &'a DeployOptions,
        companion: Option<&'a dyn Companion>,
        prompt_lock: &'a Mutex<()>,
    ) -> Self {
        Self {
            target,
            options,
            companion,
            prompt_lock,
            prompt: None,
            pending: None,
            changes: None,
            made: Vec::new(),
            stack_id: None,
            owns_placeholder: false,
            has_progressed: false,
        }
    }

    /// `run` has all the stacks of the run. Those that this one depends on are deployed by now.
    pub async fn run(mut self, run: &[Target<'_>]) -> Result<Outcome> {
        let mut lost_races = 0;
        let result = loop {
            let result = Box::pin(self.attempt(run)).await;
            self.prompt = None;
            self.discard_pending().await;
            match result {
                Err(error) if error.is_lost_race() && lost_races < MAX_LOST_RACES => {
                    lost_races += 1;
                    self.target.note("another deploy got in first, so this one is planned again");
                }
                result => break result,
            }
        };
        self.remove_own_placeholder().await;
        result.map_err(|error| if self.has_progressed { between_stages(error) } else { error })
    }

    async fn attempt(&mut self, run: &[Target<'_>]) -> Result<Outcome> {
        let stack = Box::pin(self.make_ready()).await?;
        self.owns_placeholder |= stack.is_none();
        let stack = match Box::pin(self.adopt_running(stack)).await? {
            Continue(stack) => stack,
            Break(outcome) => return Ok(outcome),
        };
        let plan = Plan::new(self.target, stack.as_ref(), run, self.options);
        let mut plan = Box::pin(plan).await?;
        if let Some(companion) = self.companion {
            let preview = companion.preview(self.target, stack.as_ref(), &plan.diff);
            let addendum = until_interrupted(self.target.observer, preview).await??;
            plan.add(addendum);
        }
        if stack.is_some_and(|stack| stack.status.as_str() == "ROLLBACK_COMPLETE") {
            self.show_diff(&mut plan).await?;
            self.target
                .note("its first create rolled back, so it takes no change set until deleted");
            return Ok(Outcome::Previewed);
        }
        for phase in PREPARATION {
            if let Break(outcome) = Box::pin(self.prepare(phase, &mut plan)).await? {
                return Ok(outcome);
            }
        }
        self.prompt = None;
        if self.options.execute {
            Box::pin(self.execute_steps(plan)).await
        } else {
            Box::pin(self.hand_over(plan)).await
        }
    }

    async fn prepare(
        &mut self,
        phase: Preparation,
        plan: &mut Plan,
    ) -> Result<ControlFlow<Outcome>> {
        match phase {
            Preparation::RefuseErrors => self.refuse_errors(plan).await?,
            Preparation::Preview => self.preview(plan).await?,
            Preparation::SkipUnchanged => return self.skip_unchanged(plan).await,
            Preparation::Review => self.review(plan).await?,
            Preparation::Approve => self.approve().await?,
        }
        Ok(Continue(()))
    }

    async fn refuse_errors(&mut self, plan: &mut Plan) -> Result<()> {
        if plan.diff.has_errors() {
            self.show_diff(plan).await?;
        }
        Ok(())
    }

    async fn preview(&mut self, plan: &mut Plan) -> Result<()> {
        let Some(whole) = plan.steps.last().cloned() else { return Ok(()) };
        let mut request = self.request(plan, &whole).await?;
        if let Some(current) = &plan.current
            && plan.diff.stages.is_empty()
        {
            // An autoscaler's work alone is no reason to update the stack.
            let is_live =
                |_: &str, parameter: &str| !self.options.parameters.contains_key(parameter);
            parameters::keep_sizes(&mut request.parameters, &whole.template, current, is_live);
        }
        // Only a change set can tell what exists, so at first all that is new may be adopted.
        let candidates = self.adoptable(plan, &whole.template);
        request.template = Some(adopt::retaining(&whole.template, &candidates));
        self.make_pending(plan, request).await?;

        let imports = adopt::imports(self.pending_changes());
        let adopted: Vec<_> = imports.map(|change| change.logical_id.clone()).collect();
        for step in &mut plan.steps {
            step.template = adopt::retaining(&step.template, &adopted);
            upload::bucket_for(self.target, &step.template, self.options.bucket.as_deref())?;
        }
        if plan.steps.last().is_some_and(|last| last.template != whole.template) {
            let description = "Give what was adopted its own deletion policy".into();
            plan.steps.push(Step { description, rolled_groups: Vec::new(), ..whole });
        }
        if let Some(current) = &plan.current {
            self.warn_of_service_role(&current.stack);
        }
        Ok(())
    }

    async fn skip_unchanged(&self, plan: &mut Plan) -> Result<ControlFlow<Outcome>> {
        if self.changes.is_some() {
            return Ok(Continue(()));
        }
        let Some(current) = &plan.current else {
            return Err(Error::failed("CloudFormation sees nothing to create"));
        };
        if current.stack.is_paused() {
            return Err(self.target.last_failure(&current.stack).await);
        }
        if !plan.diff.stages.is_empty() {
            self.target.warn("the template differs, but CloudFormation sees nothing to update");
        }
        if plan.termination_protection.is_none() && !plan.has_addendum() {
            return Ok(Break(Outcome::Unchanged(current.stack.clone())));
        }
        plan.steps.clear();
        Ok(Continue(()))
    }

    async fn review(&mut self, plan: &mut Plan) -> Result<()> {
        self.show_diff(plan).await?;
        if let Some(changes) = &self.changes {
            self.target.notify(Event::ChangeSet { changes, diff: &plan.diff });
            self.warn_of_validation(plan).await;
            plan.review_change_set(self.target, changes).await?;
        }
        match plan.termination_protection {
            Some(true) => self.target.note("a deploy turns termination protection on"),
            Some(false) => self.target.note("a deploy turns termination protection off"),
            None => {}
        }
        Ok(())
    }

    async fn approve(&self) -> Result<()> {
        if !self.options.execute {
            return Ok(());
        }
        self.target.ask(Question::Deploy { stack: self.target.name() }).await.consent()
    }

    /// Takes the prompt, shows the diff and judges it, unless that has been done.
    async fn show_diff(&mut self, plan: &mut Plan) -> Result<()> {
        if self.prompt.is_some() {
            return Ok(());
        }
        self.prompt = Some(self.prompt_lock.lock().await);
        plan.review_diff(self.target).await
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

    /// A service role cannot be taken off a stack, and a new one arrives only with an update.
    fn warn_of_service_role(&self, stack: &DeployedStack) {
        let updates = self.changes.is_some();
        let warning = match (&stack.role_arn, self.target.service_role()) {
            (Some(kept), None) if updates => {
                format!("no service role is set, but CloudFormation goes on using {kept}")
            }
            (used, Some(wanted)) if !updates && used.as_ref() != Some(&wanted) => {
                format!("CloudFormation takes on {wanted} only with the next update")
            }
            _ => return,
        };
        self.target.warn(warning);
    }
}

/// An interrupt or an outage after some stage leaves the rest for the same command to finish.
fn between_stages(error: Error) -> Error {
    use ErrorKind::{Credentials, Interrupted, Throttled, Unreachable};
    if !matches!(error.kind(), Interrupted | Unreachable | Throttled | Credentials) {
        return error;
    }
    error.into_detached("stopped with stages left to do", Remedy::RunAgain)
}
