//! CloudFormation resources for Amazon EKS and the services around it, their [`schema`]s, and a
//! [`catalog`] of instance types, images and policies.
//!
//! Each resource type has a props struct and a handle, such as [`eks::CfnClusterProps`] and
//! [`eks::CfnCluster`]. Every property is optional here: required ones are checked at synthesis,
//! after overrides.
//!
//! It also holds what the crates above it share without knowing each other: the [`contract`] between
//! the writers and the readers of an assembly, the questions about an [`account`] with their answers,
//! and what looks like one of the [`secrets`].
//!
//! The generated parts come from the data in cfn-lint, moto, botocore and the AWS CLI.

#![warn(missing_docs)]

#[macro_use]
mod macros;

pub mod account;
pub mod catalog;
pub mod contract;
#[rustfmt::skip]
mod generated;
pub mod schema;
pub mod secrets;
mod tag;

pub use generated::services::*;
pub use tag::Tag;

type StringMap = std::collections::BTreeMap<String, String>;
