//! The clusters that a deploy deletes, and those that it takes a stack out of.

use std::collections::BTreeMap;
use std::rc::Rc;

use eksynth_analysis::diff::{Action, Change, StackDiff};
use eksynth_aws::contract::{ChangeKind, KubernetesChange};
use eksynth_aws::eks::CfnCluster;
use eksynth_deploy::{ResourceAction, ResourceChange, Result};
use eksynth_kube::{Api, ClusterError, Listener, Residents};

use super::{Kubernetes, Site, Stack, explained, running_cluster};

/// What a preview has found of them.
#[derive(Clone, Default)]
pub(super) struct Departures {
    /// Clusters that stay, and lose the stack's own things.
    pub left: Vec<Site>,
    /// Clusters that go with no successor, by logical ID, and the way to each.
    doomed: Vec<(String, Rc<Api>)>,
}

impl Kubernetes<'_> {
    pub(super) fn departures_of(&self, stack: Stack<'_>) -> Departures {
        self.departures.borrow().get(&stack.artifact.name).cloned().unwrap_or_default()
    }

    /// Notes the departures of `diff`, and returns what must go ahead of the clusters that it deletes.
    pub(super) async fn preview_departures(
        &self,
        stack: Stack<'_>,
        diff: &StackDiff,
    ) -> Result<Vec<KubernetesChange>> {
        let mut departures = Departures { left: stack.former_sites(), doomed: Vec::new() };
        let mut names = BTreeMap::new();
        if let Some(deployed) = stack.deployed.filter(|_| diff.changes.iter().any(ends_a_cluster)) {
            names = stack.aws.physical_ids(deployed).await?;
        }
        let mut changes = Vec::new();
        for cluster in diff.changes.iter().filter(|it| ends_a_cluster(it)) {
            let Some(name) = names.get(&cluster.logical_id) else { continue };
            // It is either deleted as a whole, or let go as it is.
            departures.left.retain(|site| site.former_name.as_ref() != Some(name));
            if cluster.retained {
                continue;
            }
            let found = Box::pin(self.residents(stack, name)).await;
            let found = found.inspect_err(|error| stack.warn_of_leftovers(error));
            let Ok(Some((api, residents))) = found else { continue };
            for volume in residents.volumes {
                stack.warn(&format!("stays in the account: {volume}"));
            }
            if diff.changes.iter().any(makes_a_cluster) {
                // If the successor fails, the stack rolls back to this cluster, which must still serve.
                for resident in residents.leaving {
                    stack
                        .warn(&format!("stays in the account: what {resident} in {name} has made"));
                }
                continue;
            }
            departures.doomed.push((cluster.logical_id.clone(), Rc::new(api)));
            // They are shown without content, as the consent to the cluster's loss covers them.
            let removal = |name| KubernetesChange::new(&cluster.path, name, ChangeKind::Remove);
            changes.extend(residents.leaving.into_iter().map(removal));
        }
        if !changes.is_empty() {
            stack.warn(
                "the cluster's load balancers and Karpenter nodes go before it does, and a \
                 rollback does not bring them back",
            );
        }
        self.departures.borrow_mut().insert(stack.artifact.name.clone(), departures);
        Ok(changes)
    }

    /// `None` if the cluster is gone, or EKS would refuse to delete it.
    async fn residents(
        &self,
        stack: Stack<'_>,
        name: &str,
    ) -> Result<Option<(Api, Residents)>, ClusterError> {
        let live = running_cluster(stack, name).await?;
        let Some(live) = live.filter(|it| it.deletion_protection != Some(true)) else {
            return Ok(None);
        };
        let api = self.reach(stack, &live, None).await?;
        let residents = Residents::of(&api).await?;
        Ok(Some((api, residents)))
    }

    /// Clears each cluster that the preview saw go, if the change set agrees that it does.
    pub(super) async fn clear_doomed(
        &self,
        stack: Stack<'_>,
        change_set: &[ResourceChange],
    ) -> Result<()> {
        for (id, api) in self.departures_of(stack).doomed {
            if change_set
                .iter()
                .any(|it| it.logical_id == id && it.action == ResourceAction::Remove)
            {
                Box::pin(Residents::evict(&api, &stack)).await.map_err(explained)?;
            }
        }
        Ok(())
    }
}

fn makes_a_cluster(change: &Change) -> bool {
    change.type_name == CfnCluster::TYPE && matches!(change.action, Action::Add | Action::Replace)
}

pub(super) fn ends_a_cluster(change: &Change) -> bool {
    change.type_name == CfnCluster::TYPE
        && matches!(change.action, Action::Remove | Action::Replace)
}
