//! Executing a change set at most once, and cleaning up after one that is not executed.

use crate::change_set::{ChangeSet, explain_rejection};
use crate::events::{EventLog, starts_operation};
use crate::follow::{Ending, Operation, Origin};
use crate::stack::all_pages;
use crate::target::{Pace, Paths, Target, unique_name};
use crate::{DeployedStack, Error, ErrorKind, ResourceAction, ResourceChange, Result};

/// How a change set is executed.
pub(crate) struct Execution<'a> {
    pub description: &'a str,
    pub changes: &'a [ResourceChange],
    pub before: &'a DeployedStack,
    pub paths: &'a Paths,
}

impl Target<'_> {
    /// Executes the change set in `slot` and follows it. It stays there if it never began.
    pub async fn execute(
        &self,
        slot: &mut Option<ChangeSet>,
        execution: Execution<'_>,
    ) -> Result<Ending> {
        let Execution { description, changes, before, paths } = execution;
        let change_set = slot.as_ref().ok_or_else(Error::lost_race)?;
        let log = EventLog::from_now(&self.aws, &before.id, paths).await?;
        let token = unique_name();
        // A paused stack takes a retry only with rollback disabled.
        let paused = before.is_paused();
        // A rollback should leave nothing new behind to block the next try, and touch nothing old.
        let adopts = changes.iter().any(|change| change.action == ResourceAction::Import);
        self.carry_on()?;
        let sent = self.aws.call("cloudformation:ExecuteChangeSet", async |aws| {
            (aws.cloudformation.execute_change_set())
                .stack_name(&change_set.stack_id)
                .change_set_name(&change_set.id)
                .client_request_token(&token)
                .set_disable_rollback(paused.then_some(true))
                .retain_except_on_create(!adopts)
                .send()
                .await
        });
        let origin = match sent.await {
            Ok(_) => Origin::Requested(Some(&token)),
            Err(error) if error.has_code("TokenAlreadyExistsException") => {
                Origin::Requested(Some(&token))
            }
            // An attempt whose answer was lost may have started it, or somebody in the console.
            Err(error) => match self.describe(&change_set.stack_id, &change_set.id, paths).await {
                Ok(found) if found.execution.starts_with("EXECUTE_") => Origin::Requested(None),
                _ if error.kind() == ErrorKind::Unreachable => {
                    *slot = None;
                    return Err(self.lost_contact(&error));
                }
                Ok(found) if found.execution == "OBSOLETE" => return Err(Error::lost_race()),
                _ => return Err(explain_rejection(error)),
            },
        };
        let executed = slot.take();
        let (total, change_set) = (Some(changes.len()), executed.as_ref().map(|set| &*set.id));
        self.follow(log, Operation { description, total, before, origin, change_set }).await
    }

    /// Deletes a change set that will not be executed.
    pub async fn discard(&self, change_set: ChangeSet) {
        let mut pace = Pace::new();
        // One that is still being created cannot be deleted yet.
        for patience in (0..CLEAN_UP_POLLS).rev() {
            let deleted = self.aws.call("cloudformation:DeleteChangeSet", async |aws| {
                let request = aws.cloudformation.delete_change_set();
                request
                    .stack_name(&change_set.stack_id)
                    .change_set_name(&change_set.id)
                    .send()
                    .await
            });
            match deleted.await {
                Err(error) if patience > 0 && error.message().contains("CREATE_") => {
                    pace.pause().await;
                }
                Err(error) if !error.is_lost_race() && !error.is_validation("does not exist") => {
                    self.warn(format!("{} is left behind: {}", change_set.id, error.message()));
                    break;
                }
                _ => break,
            }
        }
        self.remove_upload(change_set.upload.as_ref()).await;
    }

    /// Deletes the empty stack that our change sets made, unless somebody has taken it over.
    pub async fn remove_placeholder(&self, id: &str, ours: &[String]) -> Result<()> {
        if !self.aws.stack(id).await?.is_some_and(|stack| stack.status.is_placeholder()) {
            return Ok(());
        }
        let change_sets = all_pages(async |token| {
            let page = self.aws.call("cloudformation:ListChangeSets", async |aws| {
                let request = aws.cloudformation.list_change_sets().stack_name(id);
                request.set_next_token(token.clone()).send().await
            });
            page.await.map(|page| (page.summaries, page.next_token))
        });
        let in_use = change_sets.await?.iter().any(|change_set| {
            !ours.iter().any(|id| change_set.change_set_id() == Some(id))
                || change_set.execution_status().is_some_and(|s| s.as_str().starts_with("EXECUTE"))
        });
        // The status may be stale, so the events must agree that nothing has begun.
        let paths = Paths::default();
        let log = EventLog::from_latest(&self.aws, id, &paths).await?;
        if in_use || log.events.iter().any(starts_operation) {
            return Ok(());
        }
        self.request_deletion(id, &[], &unique_name()).await?;
        let mut pace = Pace::new();
        for _ in 0..CLEAN_UP_POLLS {
            if self.aws.stack(id).await?.is_none() {
                break;
            }
            pace.pause().await;
        }
        Ok(())
    }
}

/// Cleaning up is a courtesy, so it gives up after about half a minute.
const CLEAN_UP_POLLS: u32 = 20;
