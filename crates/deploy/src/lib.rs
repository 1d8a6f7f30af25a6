//! Deploys eksynth's templates as CloudFormation change sets, and deletes and watches stacks.
//!
//! ```text
//! deploy:   survey ─▶ checks ─▶ each stack: recover ─▶ plan ─▶ preview ─▶ review ─▶ approve
//!                                           ─▶ execute each stage ─▶ phases after the change sets ─▶ health
//! destroy:  survey ─▶ checks ─▶ approve ─▶ each stack: phases before deletion ─▶ delete
//! ```
//!
//! [`deploy`] and [`destroy`] take synthesized stacks. A [`Connector`] gives each a [`Connection`]
//! to its account and region, and the two together are a [`Target`]. Every target is read first,
//! into a [`Survey`]. Each [`Check`] sees all the surveys, so it can stop the run before its first
//! write. The stacks then run side by side, as far as their dependencies allow, and each ends in a
//! [`StackReport`] with an [`Outcome`] or an [`Error`]. A caller adds work of its own through [`Phases`].
//!
//! What a change means is for `eksynth_analysis::diff` to say. This crate gives it the deployed
//! side, as [`baselines`] does, and has it judge each change set too. In the same way it answers
//! the questions of `eksynth_analysis::account`, which [`inspect`] does without deploying.
//!
//! The crate prints nothing, and knows no construct, flag, command or config key. An [`Observer`]
//! hears each [`Event`] and answers each [`Question`]. An error carries a [`Remedy`], which the
//! caller puts into words. Text from AWS is passed on as it is, so escape it before it reaches a
//! terminal. The futures need a Tokio runtime with I/O and time enabled.

#![warn(missing_docs)]

mod account;
mod adopt;
mod baseline;
mod change_set;
mod checks;
mod cluster;
mod connection;
mod deploy;
mod destroy;
mod drift;
mod error;
mod events;
mod execute;
mod failure;
mod follow;
mod holders;
mod leftovers;
mod observe;
mod observer;
mod ownership;
mod pace;
mod parameters;
mod paths;
mod phase;
mod pins;
mod plan;
mod prerequisites;
mod protection;
mod remedy;
mod rollout;
mod schedule;
mod stack;
mod status;
mod target;
mod upload;
mod watch;

pub use account::{AccountReport, Blocker, InspectOptions, NoAnswer, Unchecked, inspect};
pub use baseline::baselines;
pub use change_set::{ResourceAction, ResourceChange};
pub use connection::{Connection, Connector};
pub use deploy::{DeployOptions, deploy};
pub use destroy::{DestroyOptions, Removal, destroy};
pub use drift::{DriftReport, drift};
pub use eksynth_client::LiveCluster;
pub use error::{Cause, Error, ErrorKind, Result};
pub use failure::KnownFailure;
pub use observer::{Answer, Event, Observer, Pending, Question, StackEvent};
pub use phase::{Check, Companion, Outsider, Outsiders, Phase, Phases, Survey};
pub use protection::Protection;
pub use remedy::{Recovery, Remedy};
pub use schedule::{Outcome, StackReport};
pub use stack::{DeployedStack, StackOutput};
pub use status::StackStatus;
pub use target::{Place, Target};
pub use watch::Status;
