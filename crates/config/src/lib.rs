//! The `eksynth.yaml` front end: a file becomes a construct tree, over the same props types that
//! Rust programs use.
//!
//! # How the types fit
//!
//! A [`Config`] is a parsed file with variables and `extends` worked out on its tree, so that each
//! value keeps its line. [`Config::app`] reads that tree into the props of `eksynth-eks` and adds
//! them to an app, through the calls that a program would make. [`Config::locate`] is the way
//! back, from a diagnostic's field to its line. A [`Lock`] gives that app its pins, and the
//! answers to its [`lookups`].
//!
//! This crate declares only the keys of a stack. All others, and what kind of value each takes, it
//! learns from the props types by way of their [`json_schema`].
//!
//! [`convert`] translates an eksctl file into the text of a config, and [`TemplateIncludeProps`]
//! puts a whole template into a stack. [`FileKind`] tells the three kinds of file apart.
//!
//! ```
//! use eksynth_config::Config;
//!
//! let text = "region: us-west-2\nclusters:\n  demo:\n    version: 1.36\n";
//! let config = Config::read("eksynth.yaml", text.as_bytes()).unwrap();
//! let mut rendered = config.app(None).unwrap().render();
//! assert_eq!(rendered.stacks[0].name, "demo");
//! rendered.diagnostics.iter_mut().for_each(|diagnostic| config.locate(diagnostic));
//! ```

#![warn(missing_docs)]

mod build;
pub mod codes;
mod config;
mod convert;
mod extends;
mod file;
mod hints;
mod keys;
mod kind;
mod limits;
mod links;
mod lock;
pub mod lookups;
mod misspelling;
mod raw;
mod schema;
mod text;
mod vars;

pub use config::Config;
pub use convert::{Conversion, OnLoss, convert};
pub use keys::{BASES, CLUSTERS, SECTIONS, STACK_SECTIONS, VPCS};
pub use kind::FileKind;
pub use lock::Lock;
pub use raw::{TemplateInclude, TemplateIncludeProps};
pub use schema::{Place, json_schema};
