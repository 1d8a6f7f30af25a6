//! Deploying stacks: the options, and the loop that plans again after a lost race.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;

use eksynth_core::StackArtifact;
use tokio::sync::Mutex;

use crate::rollout::Rollout;
use crate::target::Target;
use crate::{Connector, Observer, Outcome, Report, Result, schedule};

/// How [`deploy`] works.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DeployOptions {
    /// Whether change sets are executed. If not, each stack's first is left for somebody else.
    pub execute: bool,
    /// The paths of the constructs whose loss is accepted.
    pub allow_destroy: Vec<String>,
    /// Whether named resources that exist already are adopted.
    pub import_existing: bool,
    /// Values for the templates' parameters.
    pub parameters: BTreeMap<String, String>,
    /// The S3 bucket for templates that are too large to send inline.
    pub bucket: Option<String>,
    /// How many stacks may be deployed at once.
    pub concurrency: NonZeroUsize,
    /// Whether a stack in `UPDATE_FAILED` or `UPDATE_ROLLBACK_FAILED` is rolled back first.
    pub rollback: bool,
    /// Paths or logical IDs of resources that a continued rollback passes over.
    pub skip: Vec<String>,
}

impl Default for DeployOptions {
    fn default() -> Self {
        Self {
            execute: true,
            allow_destroy: Vec::new(),
            import_existing: false,
            parameters: BTreeMap::new(),
            bucket: None,
            concurrency: NonZeroUsize::MIN,
            rollback: false,
            skip: Vec::new(),
        }
    }
}

/// How often a stack is planned again when other deploys keep getting in first.
const RACES: u32 = 5;

/// Brings each stack to its template, after those that it depends on.
///
/// It fails as a whole only before any write, as for a wrong account. Otherwise there is a report
/// for each stack, in the order given.
pub async fn deploy(
    stacks: &[&StackArtifact],
    connector: &mut Connector,
    options: &DeployOptions,
    observer: &dyn Observer,
) -> Result<Vec<Report>> {
    let targets = &Target::all(stacks, connector, observer).await?;
    let floor = &Mutex::new(());
    let uses = |consumer: &Target<'_>, producer: &Target<'_>| {
        consumer.artifact.dependencies.contains(&producer.artifact.name)
    };
    let reports = schedule::run(targets, options.concurrency, uses, |target, earlier| {
        Box::pin(async move {
            let is_unmade = |outcome: &Outcome| {
                matches!(outcome, Outcome::Previewed | Outcome::Prepared { creates: true, .. })
            };
            if earlier.iter().any(is_unmade) {
                target.note("it imports from a stack that is not deployed yet");
                return Ok(Outcome::Previewed);
            }
            let producers = targets.iter().filter(|other| uses(target, other));
            let producers: Vec<_> = producers.map(|producer| producer.artifact).collect();
            let mut rollout = Rollout::new(target, options, floor);
            let mut races = 0;
            let result = loop {
                let result = Box::pin(rollout.attempt(&producers)).await;
                rollout.discard().await;
                match result {
                    Err(error) if error.is_lost_race() && races < RACES => races += 1,
                    result => break result,
                }
                target.note("another deploy got in first, so this one is planned again");
            };
            rollout.finish().await;
            result
        })
    });
    Ok(reports.await)
}
