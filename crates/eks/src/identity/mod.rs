//! IAM roles for pods, through Pod Identity or IRSA.

mod oidc;
mod policy;
mod presets;
mod service_account;
mod trust;
mod via;

#[cfg(test)]
mod tests;

pub(crate) use oidc::{configure_oidc_provider, require_irsa};
pub(crate) use policy::{CLUSTER_TAG, allow, grant};
pub use presets::Preset;
pub(crate) use presets::{Reach, grant_presets};
pub(crate) use service_account::{AccountName, DeclaredAccount};
pub use service_account::{ServiceAccount, ServiceAccountProps, ServiceAccountPropsBuilder};
pub(crate) use trust::Pods;
pub use via::Via;
