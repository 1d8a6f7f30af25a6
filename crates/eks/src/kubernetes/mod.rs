//! Helm releases, manifests and controllers, which `eksynth deploy` puts into a cluster after its stack.
//!
//! None of it is in the template. Each construct leaves a step with its cluster, and `plan` puts
//! the steps in order and attaches them to the assembly. A reference becomes an output of the stack.

mod chart;
mod chart_folder;
pub(crate) mod codes;
mod controllers;
mod data;
mod files;
mod manifest;
mod object;
mod order;
mod plan;
mod release;

#[cfg(test)]
mod tests;

pub use controllers::*;
pub(crate) use data::refusal_of_output;
pub use files::read_files_from;
pub use manifest::{ManifestProps, ManifestPropsBuilder};
pub(crate) use plan::follow_cluster;
pub use release::{HelmReleaseProps, HelmReleasePropsBuilder};
