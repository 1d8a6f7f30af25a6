//! The keys under `Metadata` that say what a template's resources cannot.

use eksynth_core::Json;

/// On a template: the subnets and ranges of the existing VPCs that it uses.
pub const EXISTING_NETWORK: &str = "eksynth:existingNetwork";

/// On a template: the name, version and IP family of each existing cluster that it adds to.
pub const EXISTING_CLUSTERS: &str = "eksynth:existingClusters";

/// On the launch template of a self-managed node group: the type of its image.
pub const AMI_TYPE: &str = "eksynth:amiType";

/// On a managed node group: its desired size is a parameter that a deploy fills with the live size.
pub const LIVE_DESIRED_SIZE: &str = "eksynth:liveDesiredSize";

/// The parameter that holds a node group's desired size, if the group has [`LIVE_DESIRED_SIZE`].
pub fn live_size_parameter(group: &Json) -> Option<&str> {
    if group["Metadata"][LIVE_DESIRED_SIZE].as_text() != Some("true") {
        return None;
    }
    group["Properties"]["ScalingConfig"]["DesiredSize"]["Ref"].as_str()
}
