//! The keys that managed and self-managed node groups share.
//!
//! They are declared once, here, and written into both props structs by a macro, because
//! `serde(flatten)` would lose each value's position in its file.

use std::collections::BTreeMap;

use eksynth_aws::catalog::{AmiType, OsFamily};
use eksynth_core::Value;

use super::OperatingSystem;
use super::scaling::Sizes;

/// Declares a props struct with the shared keys before its own, and its `take_shared_keys`.
macro_rules! with_shared_keys {
    ($($item:tt)*) => { $crate::compute::keys::declare! { [$($item)*]
        /// The instance types, most preferred first. All need the same architecture.
        ///
        /// Default: `[t3.medium]`.
        #[builder(default, with = |types: impl IntoIterator<Item = impl Into<String>>| crate::support::collect(types))]
        "instanceTypes" instance_types: Vec<String>,
        /// How many nodes there are. Default: 2, within 1 to 2.
        "scalingConfig" scaling_config: Option<crate::compute::ScalingConfig>,
        /// Whether a deploy keeps the number of nodes that an autoscaler chose.
        ///
        /// Default: `true` when `scalingConfig` has bounds and no desired size.
        "ignoreScalingChanges" ignore_scaling_changes: Option<bool>,
        /// How the instances are bought. Default: `ON_DEMAND`.
        "capacityType" capacity_type: Option<crate::compute::CapacityType>,
        /// The capacity reservation or Capacity Block to launch into. Default: none.
        #[builder(into)]
        "capacityReservationId" capacity_reservation_id: Option<eksynth_core::Value<String>>,
        /// The nodes' operating system. Default: that of `amiType`, or else AL2023.
        "operatingSystem" operating_system: Option<crate::compute::OperatingSystem>,
        /// Whether the image has accelerator drivers. Default: as the instance types need.
        "gpu" gpu: Option<bool>,
        /// One of EKS's image types, or `CUSTOM` if your own `launchTemplate` names an image.
        ///
        /// Default: chosen from the operating system, the architecture and the accelerator.
        #[builder(with = |ami_type: eksynth_aws::catalog::AmiType| crate::compute::keywords::NamedAmiType(ami_type))]
        "amiType" ami_type: Option<crate::compute::keywords::NamedAmiType>,
        /// An image of your own. It needs `operatingSystem` or `userData`. Default: EKS's image.
        #[builder(into)]
        "amiId" ami_id: Option<eksynth_core::Value<String>>,
        /// The Kubernetes version of EKS's image, as `major.minor`. Default: the cluster's.
        #[builder(into)]
        "version" version: Option<String>,
        /// The size in GiB of the disk that pods use. Default: 20, or 50 for Windows.
        "diskSize" disk_size: Option<u32>,
        /// That disk's volume type. Default: `gp3`, or `gp2` on an Outpost.
        "diskType" disk_type: Option<crate::compute::DiskType>,
        /// That disk's I/O operations a second. Default: the volume type's.
        "diskIops" disk_iops: Option<u32>,
        /// That disk's throughput in MiB a second, for `gp3`. Default: the volume type's.
        "diskThroughput" disk_throughput: Option<u32>,
        /// The KMS key that encrypts the disks. Default: the account's key for EBS.
        #[builder(into)]
        "diskKmsKeyId" disk_kms_key_id: Option<eksynth_core::Value<String>>,
        /// That disk's device, for an image that differs from EKS's.
        ///
        /// Default: `/dev/xvda`; `/dev/xvdb` for Bottlerocket and `/dev/sda1` for Windows.
        #[builder(into)]
        "diskDeviceName" disk_device_name: Option<String>,
        /// Kubernetes labels on each node. Default: none.
        #[builder(default, with = |labels: impl IntoIterator<Item = (impl Into<String>, impl Into<String>)>| crate::support::collect_map(labels))]
        "labels" labels: std::collections::BTreeMap<String, String>,
        /// Kubernetes taints on each node. Default: none.
        #[builder(default, with = FromIterator::from_iter)]
        "taints" taints: Vec<crate::compute::Taint>,
        /// Tags on the group, its instances and their volumes. A change replaces the nodes.
        ///
        /// Default: only the inherited tags.
        #[builder(default, with = |tags: impl IntoIterator<Item = (impl Into<String>, impl Into<eksynth_core::Value<String>>)>| crate::support::collect_map(tags))]
        "tags" tags: std::collections::BTreeMap<String, eksynth_core::Value<String>>,
        /// The subnets of the nodes. Default: those of `subnetType` in `zones`.
        #[builder(into)]
        "subnetIds" subnet_ids: Option<eksynth_core::Value<Vec<String>>>,
        /// The zones of the nodes, spelled as the VPC spells them. Default: the VPC's `zones`.
        #[builder(default, with = |zones: impl IntoIterator<Item = impl Into<String>>| crate::support::collect(zones))]
        "zones" zones: Vec<String>,
        /// Which of the VPC's subnets the nodes are in. Default: `private`.
        "subnetType" subnet_type: Option<crate::SubnetType>,
        /// Security groups in addition to the cluster's. Default: none.
        #[builder(default, with = |ids: impl IntoIterator<Item = impl Into<eksynth_core::Value<String>>>| crate::support::collect(ids))]
        "securityGroupIds" security_group_ids: Vec<eksynth_core::Value<String>>,
        /// A key pair for SSH, or for RDP on Windows, and who may connect. Default: no access.
        "remoteAccess" remote_access: Option<crate::compute::RemoteAccess>,
        /// A node role of your own. Default: a new role for this group.
        #[builder(into)]
        "nodeRoleArn" node_role_arn: Option<eksynth_core::Value<String>>,
        /// Managed policies for the new role, besides those that nodes need. Default: none.
        #[builder(default, with = |policies: impl IntoIterator<Item = impl Into<crate::ManagedPolicy>>| crate::support::collect(policies))]
        "managedPolicies" managed_policies: Vec<crate::ManagedPolicy>,
        /// Statements for the new role's inline policy. Default: none.
        #[builder(default, with = FromIterator::from_iter)]
        "policyStatements" policy_statements: Vec<crate::PolicyStatement>,
        /// Controllers whose permissions the new role gets. Every pod that reaches the metadata
        /// service shares them, so prefer `serviceAccounts`. Default: none.
        #[builder(default, with = FromIterator::from_iter)]
        "presets" presets: Vec<crate::Preset>,
        /// A fixed name, with which the group cannot be replaced. Default: CloudFormation's choice.
        #[builder(into)]
        "nodeGroupName" node_group_name: Option<eksynth_core::Value<String>>,
        /// Whether the instance metadata service requires a token. Default: `true`.
        "enableIMDSv2" enable_imdsv2: Option<bool>,
        /// The hop limit of the metadata service. At 2, every pod can use the node's role.
        ///
        /// Default: 1.
        "imdsHopLimit" imds_hop_limit: Option<u32>,
        /// Whether CloudWatch gets instance metrics every minute, at a charge. Default: `false`.
        "enableDetailedMonitoring" enable_detailed_monitoring: Option<bool>,
        /// Further flags for kubelet, as on a command line. Default: none.
        #[builder(into)]
        "kubeletExtraArgs" kubelet_extra_args: Option<String>,
        /// Fields of a `KubeletConfiguration`, for AL2023. Default: none.
        #[builder(default, with = |fields: impl IntoIterator<Item = (impl Into<String>, impl Into<eksynth_core::Value>)>| crate::support::collect_map(fields))]
        "kubeletConfig" kubelet_config: std::collections::BTreeMap<String, eksynth_core::Value>,
        /// The most pods on a node. Default: as many as the VPC CNI has addresses for.
        "maxPods" max_pods: Option<u32>,
        /// Lines of a bash or PowerShell script that runs before the node joins. Default: none.
        #[builder(default, with = |lines: impl IntoIterator<Item = impl Into<String>>| crate::support::collect(lines))]
        "preBootstrapCommands" pre_bootstrap_commands: Vec<String>,
        /// Further arguments for `bootstrap.sh`, for AL2. Default: none.
        #[builder(into)]
        "bootstrapExtraArgs" bootstrap_extra_args: Option<String>,
        /// Further parts of the user data, in order, for AL2023. Default: none.
        #[builder(default, with = FromIterator::from_iter)]
        "nodeadmExtraOptions" nodeadm_extra_options: Vec<crate::compute::NodeadmPart>,
        /// A map that starts at `settings`, merged over the generated ones, for Bottlerocket.
        ///
        /// Default: none.
        #[builder(default, with = |settings: eksynth_core::Value| [("settings".to_owned(), settings)].into())]
        #[builder(setters(doc {
            /// What goes under Bottlerocket's `settings`, merged over the generated ones.
        }))]
        "bottlerocketSettings" bottlerocket_settings: std::collections::BTreeMap<String, eksynth_core::Value>,
        /// Plain text, not base64, that replaces all generated user data. Default: generated.
        #[builder(into)]
        "userData" user_data: Option<eksynth_core::Value<String>>,
        /// A launch template of your own, which excludes every key that would go into one.
        ///
        /// Default: a new one.
        "launchTemplate" launch_template: Option<crate::compute::LaunchTemplateRef>,
        /// Whether the nodes get Elastic Fabric Adapters. Default: `false`.
        "enableEfaSupport" enable_efa_support: Option<bool>,
        /// How many of them. Default: as many as the instance type takes.
        "efaInterfaceCount" efa_interface_count: Option<u32>,
        /// The one zone of the nodes, spelled as the VPC spells it. Required with EFA.
        #[builder(into)]
        "placementGroupAvailabilityZone" placement_group_availability_zone: Option<String>,
        /// Whether the nodes get a new cluster placement group, or the name of your own.
        ///
        /// Default: `true` with EFA, unless capacity is reserved.
        #[builder(into)]
        "placementGroup" placement_group: Option<crate::compute::PlacementGroup>,
    }};
}

macro_rules! declare {
    ([SharedKeys] $($(#[$meta:meta])* $name:literal $key:ident: $type:ty,)*) => {
        /// The shared keys of either kind of group, as the user gave them.
        pub(super) struct SharedKeys {
            $(pub $key: $type,)*
        }

        impl SharedKeys {
            /// Whether the key of this name in a config file is set.
            pub fn has(&self, name: &str) -> bool {
                match name {
                    $($name => self.$key.is_given(),)*
                    _ => unreachable!("`{name}` is not a shared key"),
                }
            }
        }
    };
    (
        [$(#[$attribute:meta])* pub struct $props:ident { $($own:tt)* }]
        $($(#[$($meta:tt)*])* $name:literal $key:ident: $type:ty,)*
    ) => {
        $(#[$attribute])*
        pub struct $props {
            $($(#[$($meta)*])* #[serde(rename = $name)] $key: $type,)*
            $($own)*
        }

        impl $props {
            pub(super) fn take_shared_keys(&mut self) -> $crate::compute::keys::SharedKeys {
                $crate::compute::keys::SharedKeys { $($key: std::mem::take(&mut self.$key),)* }
            }
        }
    };
}

pub(super) use {declare, with_shared_keys};

with_shared_keys!(SharedKeys);

impl SharedKeys {
    pub fn ami_type(&self) -> Option<AmiType> {
        self.ami_type.map(|named| named.0)
    }

    pub fn os(&self) -> OsFamily {
        let named = self.operating_system.map(OperatingSystem::family);
        named.or_else(|| self.ami_type()?.os_family()).unwrap_or(OsFamily::AmazonLinux2023)
    }

    pub fn has_own_image(&self) -> bool {
        self.ami_id.is_some() || self.ami_type() == Some(AmiType::Custom)
    }

    pub fn has_efa(&self) -> bool {
        self.enable_efa_support == Some(true)
    }

    pub fn ssh_key(&self) -> Option<&Value<String>> {
        self.remote_access.as_ref()?.ec2_ssh_key.as_ref()
    }

    pub fn sizes(&self) -> Sizes {
        self.scaling_config.unwrap_or_default().sizes(self.ignore_scaling_changes)
    }

    /// The key that a finding about the user data most likely comes from.
    pub fn user_data_source(&self) -> Option<&'static str> {
        let keys = [
            "userData",
            "nodeadmExtraOptions",
            "preBootstrapCommands",
            "bottlerocketSettings",
            "kubeletExtraArgs",
            "kubeletConfig",
            "labels",
            "taints",
        ];
        keys.into_iter().find(|key| self.has(key))
    }
}

pub(super) trait Given {
    fn is_given(&self) -> bool;
}

impl<T> Given for Option<T> {
    fn is_given(&self) -> bool {
        self.is_some()
    }
}

impl<T> Given for Vec<T> {
    fn is_given(&self) -> bool {
        !self.is_empty()
    }
}

impl<T> Given for BTreeMap<String, T> {
    fn is_given(&self) -> bool {
        !self.is_empty()
    }
}
