//! What most programs need: `use eksynth::prelude::*;`

pub use crate::constructs::{
    AccessEntryProps, Addon, AddonProps, CapacityType, Cluster, ClusterProps, FargateProfile,
    FargateProfileProps, FargateSelector, KarpenterProps, ManagedNodeGroup, ManagedNodeGroupProps,
    NatGateways, NodeGroup, NodeGroupProps, OperatingSystem, PolicyStatement, Preset, Role,
    RoleProps, ScalingConfig, ServiceAccount, ServiceAccountProps, Taint, TaintEffect, Trust, Via,
    Vpc, VpcCniAddonProps, VpcProps,
};
pub use crate::{
    App, CfnResourceProps, ConditionProps, Construct, DeletionPolicy, Handle, OutputProps,
    ParameterProps, Scope, Value, intrinsic, join, json, object, pseudo,
};
