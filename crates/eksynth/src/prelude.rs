//! What most programs need: `use eksynth::prelude::*;`

pub use crate::constructs::{
    AccessEntryProps, Cluster, ClusterProps, FargateProfileProps, ManagedNodeGroup,
    ManagedNodeGroupProps, NodeGroup, NodeGroupProps, PolicyStatement, Role, RoleProps, Trust, Vpc,
    VpcProps,
};
pub use crate::{
    App, CfnResourceProps, Construct, DeletionPolicy, Handle, Scope, Value, intrinsic, join, json,
    object, pseudo,
};
