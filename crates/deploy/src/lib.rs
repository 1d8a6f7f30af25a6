//! Deploys eksynth's templates as CloudFormation change sets, and looks up what is deployed.
//!
//! This is the only crate that calls AWS. It knows no construct and prints nothing. Its futures
//! need a Tokio runtime with I/O and time enabled. Text that comes from AWS is passed on as it
//! is, so escape it before it reaches a terminal.

#![warn(missing_docs)]

mod cluster;
mod connection;
mod error;
mod pins;
mod stack;
mod status;

pub use cluster::LiveCluster;
pub use connection::{Connection, Connector};
pub use error::{Cause, Error, ErrorKind, Result};
pub use stack::{DeployedStack, StackOutput};
pub use status::StackStatus;
