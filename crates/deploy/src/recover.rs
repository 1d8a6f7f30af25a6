//! Brings a stack from whatever status it is in to one that takes a change set.

use crate::follow::Ending;
use crate::rollout::Rollout;
use crate::target::Target;
use crate::{DeployedStack, Error, Question, Result};

impl Rollout<'_> {
    /// The stack once nothing stands in the way, or `None` if there is none.
    ///
    /// One in `ROLLBACK_COMPLETE` is returned as it is where nothing may be executed.
    pub async fn make_ready(&self) -> Result<Option<DeployedStack>> {
        let (target, options) = (self.target, self.options);
        let mut roll_back = options.rollback;
        let mut current = target.read().await?;
        while let Some(stack) = &current {
            let ending = match stack.status.as_str() {
                _ if stack.status.is_busy() => target.attach(stack).await?,
                "UPDATE_ROLLBACK_FAILED" | "UPDATE_FAILED" if roll_back => {
                    roll_back = false;
                    target.roll_back(stack, &options.skip).await?
                }
                "CREATE_FAILED" | "UPDATE_FAILED" => {
                    target.warn(format!(
                        "it is paused in {} with live resources, so a retry cannot roll back",
                        stack.status
                    ));
                    break;
                }
                "ROLLBACK_COMPLETE" if options.execute => {
                    self.approve_recreation(stack).await?;
                    let ending = target.delete(stack, &[], &target.paths(None), None).await?;
                    if ending.status.as_str() != "DELETE_COMPLETE" {
                        return Err(ending.failure(target.name()));
                    }
                    ending
                }
                "REVIEW_IN_PROGRESS"
                | "ROLLBACK_COMPLETE"
                | "CREATE_COMPLETE"
                | "UPDATE_COMPLETE"
                | "IMPORT_COMPLETE"
                | "UPDATE_ROLLBACK_COMPLETE"
                | "IMPORT_ROLLBACK_COMPLETE" => break,
                _ => return Err(target.last_failure(stack).await),
            };
            // What was read at the end is known to be fresh, which another read would not be.
            current = ending.stack.filter(|_| ending.status.as_str() != "DELETE_COMPLETE");
        }
        Ok(current)
    }

    async fn approve_recreation(&self, stack: &DeployedStack) -> Result<()> {
        let target = self.target;
        if stack.termination_protection {
            return Err(stack.protection_refusal(target.name()));
        }
        let _floor = self.floor.lock().await;
        target.note("its first create rolled back, and only a new stack can take its place");
        target.ask(Question::Recreate { stack: target.name() }).await.consent()
    }
}

impl DeployedStack {
    /// For a protected stack that takes no deploy, which is what would switch the protection off.
    pub(crate) fn protection_refusal(&self, name: &str) -> Error {
        let status = &self.status;
        Error::refused(format!("{name} is in {status} and has termination protection")).with_help(
            format!(
                "run `aws cloudformation update-termination-protection \
                 --no-enable-termination-protection --stack-name {}`",
                self.id
            ),
        )
    }
}

impl Target<'_> {
    async fn roll_back(&self, stack: &DeployedStack, skip: &[String]) -> Result<Ending> {
        let paths = self.paths_in(stack).await;
        let skipped = paths.logical_ids(skip);
        let is_ours = |name: &&String| name.split('/').next() == Some(self.name());
        if let Some(name) = skip
            .iter()
            .filter(is_ours)
            .find(|name| paths.logical_ids(&[(*name).clone()]).is_empty())
        {
            return Err(Error::refused(format!("`--skip {name}` names no resource"))
                .with_help("give the whole path that the failure named"));
        }
        if !skipped.is_empty() && stack.status.as_str() == "UPDATE_ROLLBACK_FAILED" {
            self.warn("a resource that is skipped may no longer agree with the template");
        }
        let request = async |token: &str| {
            if stack.status.as_str() == "UPDATE_FAILED" {
                let sent = self.aws.call("cloudformation:RollbackStack", async |aws| {
                    let request = aws.cloudformation.rollback_stack().stack_name(&stack.id);
                    request.client_request_token(token).set_role_arn(self.role()).send().await
                });
                return sent.await.map(drop);
            }
            let sent = self.aws.call("cloudformation:ContinueUpdateRollback", async |aws| {
                (aws.cloudformation.continue_update_rollback())
                    .stack_name(&stack.id)
                    .client_request_token(token)
                    .set_role_arn(self.role())
                    .set_resources_to_skip((!skipped.is_empty()).then(|| skipped.clone()))
                    .send()
                    .await
            });
            sent.await.map(drop)
        };
        self.start(("rolling back", None), stack, &paths, request).await
    }
}
