//! How EKS updates, repairs and pre-warms a managed group's nodes.

use eksynth_aws::eks::nodegroup;
use eksynth_core::Value;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::compute::{ManagedUpdateStrategy, RepairAction, WarmPoolState};

/// How many nodes an update takes out of service at once.
#[derive(Debug, Clone, Default, bon::Builder, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, default)]
pub struct UpdateConfig {
    /// A number of nodes. Default: 1, unless a percentage is given.
    max_unavailable: Option<u32>,
    /// A percentage of the nodes, in place of a number. Default: none.
    max_unavailable_percentage: Option<u32>,
    /// Whether new nodes start before old ones stop. Default: `DEFAULT`, in which they do.
    update_strategy: Option<ManagedUpdateStrategy>,
}

impl UpdateConfig {
    pub(super) fn into_cfn(self) -> nodegroup::UpdateConfig {
        let whole = |number: u32| Value::<i64>::from(number).cast();
        // EKS wants one of the two whenever there is an update config.
        let fallback = self.max_unavailable_percentage.is_none().then_some(1);
        let mut config = nodegroup::UpdateConfig::new();
        config.max_unavailable = self.max_unavailable.or(fallback).map(whole);
        config.max_unavailable_percentage = self.max_unavailable_percentage.map(whole);
        config.update_strategy = self.update_strategy.map(|strategy| strategy.as_str().into());
        config
    }
}

/// How EKS repairs unhealthy nodes. Limits that are left out are EKS's own.
#[derive(Debug, Clone, Default, bon::Builder, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, default)]
pub struct NodeRepairConfig {
    /// Whether nodes are repaired. Default: `true`.
    enabled: Option<bool>,
    /// How many nodes are repaired at once. Default: EKS's own.
    max_parallel_nodes_repaired_count: Option<u32>,
    /// The same as a percentage of the unhealthy nodes. Default: EKS's own.
    max_parallel_nodes_repaired_percentage: Option<u32>,
    /// With more unhealthy nodes than this, repairs stop. Default: EKS's own.
    max_unhealthy_node_threshold_count: Option<u32>,
    /// The same as a percentage of all nodes. Default: EKS's own.
    max_unhealthy_node_threshold_percentage: Option<u32>,
    /// What to do about particular faults. Default: none.
    #[builder(default, with = FromIterator::from_iter)]
    node_repair_config_overrides: Vec<NodeRepairOverride>,
}

/// What EKS does about one kind of fault.
#[derive(Debug, Clone, bon::Builder, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[builder(on(String, into))]
pub struct NodeRepairOverride {
    /// The node condition, such as `AcceleratedHardwareReady`. Required.
    node_monitoring_condition: String,
    /// The reason that the monitoring agent gives. Required.
    node_unhealthy_reason: String,
    /// How many minutes to wait first. Required.
    min_repair_wait_time_mins: u32,
    /// What to do then. Required.
    repair_action: RepairAction,
}

impl NodeRepairConfig {
    pub(super) fn into_cfn(self) -> nodegroup::NodeRepairConfig {
        let overrides = self.node_repair_config_overrides.into_iter().map(|fault| {
            nodegroup::NodeRepairConfigOverrides::new()
                .node_monitoring_condition(fault.node_monitoring_condition)
                .node_unhealthy_reason(fault.node_unhealthy_reason)
                .min_repair_wait_time_mins(fault.min_repair_wait_time_mins)
                .repair_action(fault.repair_action.as_str())
        });
        let mut config = nodegroup::NodeRepairConfig::new().enabled(self.enabled.unwrap_or(true));
        config.max_parallel_nodes_repaired_count =
            self.max_parallel_nodes_repaired_count.map(Into::into);
        config.max_parallel_nodes_repaired_percentage =
            self.max_parallel_nodes_repaired_percentage.map(Into::into);
        config.max_unhealthy_node_threshold_count =
            self.max_unhealthy_node_threshold_count.map(Into::into);
        config.max_unhealthy_node_threshold_percentage =
            self.max_unhealthy_node_threshold_percentage.map(Into::into);
        config.node_repair_config_overrides = (overrides.len() > 0).then(|| overrides.collect());
        config
    }
}

/// Instances that wait, already initialized, for the group to grow.
#[derive(Debug, Clone, Default, bon::Builder, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, default)]
pub struct WarmPoolConfig {
    /// Whether there is a warm pool. Default: `true`.
    enabled: Option<bool>,
    /// The fewest instances in the pool. Default: 0.
    min_size: Option<u32>,
    /// The most instances in the group and the pool together. Default: -1, the group's `maxSize`.
    max_group_prepared_capacity: Option<i32>,
    /// The state that they wait in. Default: `STOPPED`.
    pool_state: Option<WarmPoolState>,
    /// Whether instances go back to the pool when the group shrinks. Default: `false`.
    reuse_on_scale_in: Option<bool>,
}

impl WarmPoolConfig {
    pub(super) fn into_cfn(self) -> nodegroup::WarmPoolConfig {
        let mut config = nodegroup::WarmPoolConfig::new().enabled(self.enabled.unwrap_or(true));
        config.min_size = self.min_size.map(Into::into);
        config.max_group_prepared_capacity = self.max_group_prepared_capacity.map(Into::into);
        config.pool_state = self.pool_state.map(|state| state.as_str().into());
        config.reuse_on_scale_in = self.reuse_on_scale_in.map(Into::into);
        config
    }
}
