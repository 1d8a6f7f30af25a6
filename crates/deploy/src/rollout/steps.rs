//! Carrying out an approved plan, one change set for each step.

use super::Rollout;

use crate::ResourceChange;
use crate::change_set::Request;
use crate::execute::Execution;
use crate::plan::edits_nodes;
use crate::plan::{Plan, Step};
use crate::stack::Current;
use crate::{Cause, DeployedStack, Error, Outcome, Remedy, Result, parameters};

impl Rollout<'_> {
    pub(super) async fn execute_steps(&mut self, mut plan: Plan) -> Result<Outcome> {
        let steps = std::mem::take(&mut plan.steps);
        self.switch_termination_protection(&mut plan).await?;
        for (index, step) in steps.iter().enumerate() {
            let description = match steps.len() {
                1 => step.description.clone(),
                all => format!("stage {} of {all}: {}", index + 1, step.description),
            };
            Box::pin(self.record_sizes(&mut plan, step)).await?;
            Box::pin(self.make_step_pending(&mut plan, step)).await?;
            if let Some(changes) = &self.changes {
                if let Some((companion, current)) = self.companion.zip(plan.current.as_ref()) {
                    companion.before_change_set(self.target, &current.stack, changes).await?;
                }
                Box::pin(self.execute_pending(&mut plan, &description)).await?;
            } else {
                self.target.note(format!("{description}: CloudFormation sees nothing to update"));
            }
            self.switch_termination_protection(&mut plan).await?;
        }
        let current = plan.current.ok_or_else(Error::lost_race)?;
        Ok(Outcome::Deployed(current.stack))
    }

    /// Creates the first step's change set and leaves it unexecuted. Later steps need that one
    /// deployed.
    pub(super) async fn hand_over(&mut self, mut plan: Plan) -> Result<Outcome> {
        let Some(step) = plan.steps.first().cloned() else { return Ok(Outcome::Previewed) };
        self.make_step_pending(&mut plan, &step).await?;
        if self.changes.is_none() {
            return Ok(Outcome::Previewed);
        }
        let change_set = self.pending.take().ok_or_else(Error::lost_race)?;
        self.owns_placeholder = false;
        if plan.steps.len() > 1 {
            self.target.note("the change set holds the first stage only; deploy again after it");
        }
        self.target.discard_superseded(&change_set).await;
        Ok(Outcome::Prepared { change_set_id: change_set.id, creates: plan.current.is_none() })
    }

    /// A new stack is protected only once it stands, so that a failed one can be replaced.
    async fn switch_termination_protection(&self, plan: &mut Plan) -> Result<()> {
        if let Some(current) = &mut plan.current
            && let Some(is_on) = plan.termination_protection.take()
        {
            self.target.set_termination_protection(&current.stack, is_on).await?;
            current.stack.termination_protection = is_on;
        }
        Ok(())
    }

    /// Makes a step's change set and judges it, since it can reveal what the preview hid.
    async fn make_step_pending(&mut self, plan: &mut Plan, step: &Step) -> Result<()> {
        let request = self.request(plan, step).await?;
        let is_previewed = self.pending.as_ref().is_some_and(|it| it.request == request);
        if !is_previewed {
            self.make_pending(plan, request).await?;
        }
        let strays = plan.stray_changes(step, self.pending_changes());
        if !strays.is_empty() {
            return Err(refuse_strays(step, &strays));
        }
        if is_previewed { Ok(()) } else { self.refuse_revealed(plan).await }
    }

    async fn refuse_revealed(&self, plan: &mut Plan) -> Result<()> {
        let changes = self.pending_changes();
        if !plan.revealed(changes).iter().any(|finding| finding.is_error()) {
            return Ok(());
        }
        let _prompt = self.prompt_lock.lock().await;
        plan.review_change_set(self.target, changes).await
    }

    /// Writes the sizes that an autoscaler has moved into the stack, by an update of their own.
    ///
    /// Otherwise a rollback of the step would bring the old sizes back. The step cannot carry them
    /// itself, because EKS takes no new size together with a roll.
    async fn record_sizes(&mut self, plan: &mut Plan, step: &Step) -> Result<()> {
        let Some(current) = &plan.current else { return Ok(()) };
        if current.stack.is_paused() {
            return Ok(());
        }
        let mut sizes = self.target.live_sizes(&current.template, current).await?;
        for (id, parameter) in parameters::autoscaled_groups(&current.template) {
            let given = self.options.parameters.get(parameter).and_then(|size| size.parse().ok());
            if let Some(size) = given.filter(|_| step.rolls(id)) {
                sizes.insert(parameter.into(), size);
            }
        }
        let moved = parameters::moved_sizes(current, &sizes);
        if moved.is_empty() {
            return Ok(());
        }
        let kept = current.stack.parameters.keys().map(|name| (name.clone(), None));
        let request = Request {
            template: None,
            tags: current.stack.tags.clone(),
            parameters: kept.chain(moved).collect(),
            import_existing: false,
            imports: Vec::new(),
        };
        self.make_pending(plan, request).await?;
        // The deployed template may have a floating image, which any update resolves anew.
        if self.pending_changes().iter().any(|change| change.is_direct && edits_nodes(change)) {
            self.target.warn(
                "the live sizes are not recorded first, since that would replace nodes; a rollback \
                 would return to earlier sizes",
            );
            return Ok(());
        }
        self.refuse_revealed(plan).await?;
        self.execute_pending(plan, "Record the node groups' live sizes").await
    }

    /// Executes the pending change set if it has anything to do, and moves the plan on.
    async fn execute_pending(&mut self, plan: &mut Plan, description: &str) -> Result<()> {
        let target = self.target;
        let (Some(changes), Some(change_set)) = (&self.changes, &self.pending) else {
            return Ok(());
        };
        let template = change_set.request.template.clone();
        let before = match &plan.current {
            Some(current) => current.stack.clone(),
            None => DeployedStack::placeholder(&change_set.stack_id, &target.artifact.stack_name),
        };
        let execution = Execution { description, changes, before: &before, paths: &plan.paths };
        let ending = target.execute(&mut self.pending, execution).await;
        let has_begun = self.pending.is_none();
        if has_begun {
            self.owns_placeholder = false;
        }
        let stack = ending?.succeeded(target.name())?;
        let stack = stack.ok_or_else(|| Error::failed("somebody deleted the stack meanwhile"))?;
        let template = template.or(plan.current.take().map(|current| current.template));
        plan.current = Some(Current { stack, template: template.unwrap_or_default() });
        self.has_progressed = true;
        Ok(())
    }
}

fn refuse_strays(step: &Step, strays: &[&ResourceChange]) -> Error {
    let cause =
        |it: &&ResourceChange| Cause::new(Some(&it.path), "a value from outside it has changed");
    let rolls = strays.iter().any(|change| edits_nodes(change));
    let (effect, remedy) = if rolls {
        ("replace nodes", Remedy::PinImages)
    } else {
        ("change other resources", Remedy::DeployUnchangedFirst)
    };
    Error::refused(format!("the stage \"{}\" would also {effect}", step.description))
        .with_causes(strays.iter().map(cause).collect())
        .with_remedy(remedy)
}
