//! Facts about instance types, images, Kubernetes versions, regions and policies, as of [`DATE`].
//!
//! It is all constant data, so reading it costs nothing at start-up. AWS keeps adding to every
//! list here: a name that the catalog lacks is not always a mistake.
//!
//! ```
//! use eksynth_aws::catalog::{self, AmiType, OsFamily};
//!
//! let gpu = catalog::instance_type("g5g.xlarge").unwrap();
//! let image = AmiType::select(OsFamily::AmazonLinux2023, gpu.architecture(), gpu.accelerator());
//! assert_eq!(image.unwrap().name(), "AL2023_ARM_64_NVIDIA");
//! ```

mod access;
mod ami;
pub(crate) mod instance;
mod policy;
mod region;
mod version;

pub use access::{ACCESS_ENTRY_TYPES, RESERVED_USER_PREFIXES};
pub use ami::{AmiType, OsFamily};
pub use instance::{
    Accelerator, Architecture, InstanceType, NetworkCard, instance_type, instance_types,
    is_instance_type_name,
};
pub use policy::{access_policies, managed_policies, managed_policy};
pub use region::{ZONE_IDS_WITHOUT_EKS, partition, regions, zone_ids};
pub use version::{KubernetesVersion, ParseVersionError, Support};

/// The day that the catalog describes. Support status is judged as of this day, not by a clock.
pub const DATE: &str = "2026-12-25";
