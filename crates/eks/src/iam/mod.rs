//! Roles, and the principals and policies that go into them.

mod defaults;
mod policy;
mod principal;
mod role;
mod trust;

pub use defaults::{RoleDefaults, RoleDefaultsBuilder};
pub use policy::{ManagedPolicy, PolicyStatement};
pub use principal::Principal;
pub(crate) use principal::role_arn;
pub use role::{Role, RoleProps, RolePropsBuilder};
pub use trust::Trust;
