//! Typed views of what a template describes, built when a rule first asks and then kept.
//!
//! [`crate::eval`] knows CloudFormation, and this module knows AWS. It adds its methods to the
//! evaluator's `Stack` and `Val`, and keeps its results in [`StackModel`] and [`ResourceModel`].
//!
//! # How the types fit
//!
//! A [`Cluster`] is one that a template creates. Whatever belongs to a cluster holds a
//! [`ClusterRef`], which may also name one that exists elsewhere, and then knows less of it.
//!
//! - A [`Compute`] is anything that runs pods: a managed or self-managed group, or a Fargate
//!   profile. From a group and its launch template come its [`Image`] and its [`UserData`].
//! - A [`Placement`] pairs nodes or pods with their [`Subnet`]s. A subnet knows its [`Zone`] and its
//!   [`DefaultRoute`], and [`Endpoint`] and [`SecurityRule`] say what else it can reach.
//! - A [`RoleUse`] says that an ARN is given for a [`Job`]. If the template creates that role, it is
//!   a [`Role`], whose [`Policy`] documents hold [`Statement`]s.
//! - An [`AccessEntry`] admits a [`Principal`]. An [`Association`] gives a service account a role,
//!   on its own or as part of an [`Addon`].
//! - A [`Property`] is any value beside its part of the resource's schema.
//!
//! A question that only a deploy could answer gives `None`, on which no rule reports an error.

mod access;
mod addon;
mod arn;
mod association;
mod cluster;
mod compute;
mod endpoint;
mod job;
mod kubelet;
mod kubernetes;
mod network;
mod nodes;
mod placement;
mod policy;
mod properties;
mod ranges;
mod role;
mod scheduling;
mod secrets;
mod security_group;
pub(crate) mod types;
mod user_data;

use std::cell::OnceCell;

pub(crate) use access::{AccessEntry, Principal};
use addon::parse_yaml;
pub(crate) use addon::{Addon, CUSTOM_NETWORKING, PREFIX_DELEGATION};
pub(crate) use arn::{arn_help, iam_name_fault, is_in_iam_name, may_have_account, shows_its_form};
pub(crate) use association::Association;
pub(crate) use cluster::{Cluster, ClusterRef, Outpost};
pub(crate) use compute::{Compute, ComputeKind, decoded};
pub(crate) use eksynth_aws::catalog::Arn;
pub(crate) use eksynth_aws::catalog::addon::*;
pub(crate) use eksynth_aws::catalog::kubernetes::*;
pub(crate) use eksynth_aws::catalog::needs;
pub(crate) use endpoint::Endpoint;
pub(crate) use job::{Job, RoleUse};
pub(crate) use kubelet::{Given, Kubelet, Source};
pub(crate) use kubernetes::{is_literal, quantity, seconds, without_wildcards};
pub(crate) use network::{DefaultRoute, Subnet, Zone, region_of_zone};
pub(crate) use nodes::{Hardware, Image, pod_device, ssm_path};
pub(crate) use placement::Placement;
pub(crate) use policy::{Policy, Statement, Test, plain_operator, statements};
pub(crate) use properties::Property;
pub(crate) use ranges::{block, overlap, private_block};
pub(crate) use role::{
    EC2_SERVICE, FARGATE_SERVICE, POD_IDENTITY_SERVICE, Role, STS_AUDIENCE, WEB_IDENTITY,
    names_eks_issuer,
};
pub(crate) use scheduling::Obstacle;
pub(crate) use security_group::{Direction, SecurityRule};
pub(crate) use user_data::{
    AL2_BOOTSTRAP, AL2_OPTIONS, Form, MimeFault, NODE_CONFIG_TYPE, Part, Setting, UserData,
    WINDOWS_BOOTSTRAP, is_base64, parse_toml,
};

/// The name of the stack whose resources stand in for what exists in the account.
pub(crate) const ACCOUNT_STACK: &str = "the account";

impl crate::eval::Stack<'_> {
    /// Whether its resources exist already, and are shown as they are now.
    pub fn is_account(&self) -> bool {
        self.artifact.name == ACCOUNT_STACK
    }
}

/// What is kept of a stack.
#[derive(Default)]
pub(crate) struct StackModel<'a> {
    access_entries: OnceCell<Vec<AccessEntry<'a>>>,
    associations: OnceCell<Vec<Association<'a>>>,
    compute: OnceCell<Vec<Compute<'a>>>,
    outside_subnets: OnceCell<network::OutsideSubnets<'a>>,
    properties: OnceCell<Vec<Property<'a>>>,
    role_uses: OnceCell<Vec<RoleUse<'a>>>,
    secrets: OnceCell<secrets::Nodes>,
    shared: OnceCell<network::Shared>,
}

/// What is kept of a resource, according to its type.
#[derive(Default)]
pub(crate) struct ResourceModel<'a> {
    addon: OnceCell<Box<Addon<'a>>>,
    cluster: OnceCell<Box<Cluster<'a>>>,
    policies: OnceCell<Vec<Policy<'a>>>,
    role: OnceCell<Box<Role<'a>>>,
    subnet: OnceCell<Box<network::SubnetFacts<'a>>>,
    user_data: OnceCell<Option<Box<UserData<'a>>>>,
}
