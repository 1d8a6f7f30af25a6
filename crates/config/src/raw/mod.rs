//! Plain CloudFormation in a construct tree: a config's `resources`, `outputs` and `overrides`,
//! and included templates.

mod entries;
mod include;
mod lookup;
mod overrides;
mod resource;

pub(crate) use entries::{RawOutput, RawResource, add_outputs, add_resources};
pub use include::{TemplateInclude, TemplateIncludeProps};
pub(crate) use overrides::add_overrides;
