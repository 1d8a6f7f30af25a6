//! The construct tree, values, synthesis and diagnostics of eksynth.
//!
//! This crate knows CloudFormation but no AWS service, and does no I/O. Programs use it through
//! the `eksynth` crate, which also checks and writes what an [`App`] renders.
//!
//! # How the types fit
//!
//! An [`App`] owns the tree, and a [`Scope`] is the one mutable cursor into it. [`Scope::add`]
//! takes the props of a [`Construct`], builds it at a new [`Node`], and returns its [`Handle`].
//! Handles are small and borrow nothing, so any number can be kept while the tree grows.
//!
//! A handle's attributes are [`Value`]s: JSON with holes for references to other nodes, and for
//! [`Late`] values. What depends on siblings is left to a step that [`Scope::defer`] runs in a
//! [`Phase`], so the order of calls changes nothing.
//!
//! Rendering runs those steps, gives each node its logical ID and fills the holes. The result is
//! [`Rendered`]: a [`StackArtifact`] for each stack, which holds a [`Template`] of plain [`Json`],
//! and the finished [`Tree`], which leads from a place in a template back to its construct.
//!
//! No step stops at a mistake. Each reports a [`Diagnostic`] under a stable [`Code`] and goes on.
//!
//! Readers of templates share [`for_each_reference`], [`sub_parts`] and [`mod@pointer`]. Props
//! types and the reader of config files share [`de`].

#![warn(missing_docs)]

mod artifact;
pub mod codes;
pub mod de;
mod diagnostic;
mod json;
pub mod parallel;
mod references;
mod suggest;
mod synth;
mod template;
mod text;
mod tree;
mod value;
mod word;
mod wording;

pub use artifact::{Allowance, StackArtifact, StackSettings};
pub use diagnostic::{Code, Diagnostic, Location, Related, Replacement, Severity, Subject};
pub use json::{Json, Map, Number, pointer, push_quoted};
pub use references::{
    DYNAMIC_REFERENCE, Reference, SubPart, awaited, depends_on, for_each_name, for_each_reference,
    sub_parts, sub_variables,
};
pub use suggest::nearest;
pub use synth::{Rendered, Tree, TreeNode, logical_id, short_hash};
pub use template::{Ordered, Template};
pub use text::Text;
pub use tree::{
    App, CfnResourceProps, Condition, ConditionProps, Construct, DeletionPolicy, ElementProps,
    Group, Handle, Late, Mapping, MappingProps, Node, Output, OutputProps, Parameter,
    ParameterProps, Phase, Resource, ResourceProps, Scope, Section, Tagging, TypedResource,
    default_stack_name,
};
pub use value::{Any, Properties, ToValue, Value, intrinsic, pseudo};
#[doc(hidden)]
pub use word::{Word, any_word};
pub use wording::counted;
