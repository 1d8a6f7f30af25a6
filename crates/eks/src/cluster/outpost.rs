//! Local clusters, whose control plane runs on an Outpost.

use bon::Builder;
use eksynth_aws::eks::cluster::{ControlPlanePlacement, EtcdPlacement, OutpostConfig};
use eksynth_core::{Diagnostic, Scope, Value};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::Vpc;
use crate::codes::MISSING_SETTING;
use crate::support::keywords;

keywords! {
    /// What no two instances of a local control plane share.
    SpreadLevel {
        /// A host.
        Host = "host",
        /// A rack.
        Rack = "rack",
    }
}

/// A control plane on an Outpost. Changing any of it replaces the cluster.
#[derive(Clone, Debug, Builder, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct OutpostProps {
    /// The Outpost's ARN. Required.
    #[builder(into)]
    arn: Value<String>,
    /// The instance type of the control plane. Required.
    #[builder(into)]
    control_plane_instance_type: String,
    /// A placement group for the control plane's instances, when it is backed by EBS.
    #[builder(into)]
    placement_group_name: Option<Value<String>>,
    /// The instance type of etcd. With it the cluster runs on instance store, and takes access
    /// entries and add-ons. Default: backed by EBS, with neither.
    #[builder(into)]
    etcd_instance_type: Option<String>,
    /// Spreads the control plane and etcd over hosts or racks. It needs `etcdInstanceType`.
    /// Default: no spread.
    spread_level: Option<SpreadLevel>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum OutpostKind {
    /// No access entries, add-ons, IRSA or Pod Identity.
    Ebs,
    InstanceStore,
}

impl OutpostProps {
    pub(super) fn kind(&self) -> OutpostKind {
        match self.etcd_instance_type {
            Some(_) => OutpostKind::InstanceStore,
            None => OutpostKind::Ebs,
        }
    }

    /// The keys that only a new control plane can use, and whether each is set.
    pub(super) fn placement_keys(&self) -> [(&'static str, bool); 2] {
        [
            ("outpost/placementGroupName", self.placement_group_name.is_some()),
            ("outpost/spreadLevel", self.spread_level.is_some()),
        ]
    }

    pub(super) fn config(&self, scope: &mut Scope<'_>, vpc: Option<Vpc>) -> OutpostConfig {
        if vpc.is_some_and(|vpc| vpc.cfn().is_some()) {
            let diagnostic =
                Diagnostic::new(&MISSING_SETTING, "a local cluster needs subnets on its Outpost")
                    .note("a new VPC has its subnets in the region's zones")
                    .help("give `vpc` the `id` and `privateSubnets` of the Outpost's VPC");
            scope.report(diagnostic.field("outpost").allowable());
        }
        let mut config = OutpostConfig::new()
            .outpost_arns([&self.arn])
            .control_plane_instance_type(&self.control_plane_instance_type);
        config.etcd_instance_type = self.etcd_instance_type.as_ref().map(Value::from);
        config.control_plane_placement = self
            .placement_group_name
            .as_ref()
            .map(|name| ControlPlanePlacement::new().group_name(name));
        if let Some(level) = self.spread_level.map(SpreadLevel::as_str) {
            if self.kind() == OutpostKind::Ebs {
                let message = "`spreadLevel` needs `etcdInstanceType`";
                let help = "spread a cluster that is backed by EBS with `placementGroupName`";
                let diagnostic = Diagnostic::new(&MISSING_SETTING, message).help(help);
                scope.report(diagnostic.field("outpost/spreadLevel"));
            }
            config.control_plane_placement.get_or_insert_default().spread_level =
                Some(level.into());
            config.etcd_placement = Some(EtcdPlacement::new().spread_level(level));
        }
        config
    }
}
