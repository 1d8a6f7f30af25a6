mod allowlist_blocks_nodes;
mod capability;
mod control_plane_settings;
mod encryption;
mod endpoint_disabled;
mod identity_provider;
mod invalid_name;
mod ipv6_unsupported;
mod log_group_order;
mod not_awaited;
mod other_name;
mod public_access_cidrs;
mod range_overlap;
mod security_group_count;
mod service_cidr;
mod single_zone;
mod unsupported_zone;
mod version_extended;
mod version_format;
mod version_unavailable;

group!(
    "Clusters":
    allowlist_blocks_nodes,
    capability,
    control_plane_settings,
    encryption,
    endpoint_disabled,
    identity_provider,
    invalid_name,
    ipv6_unsupported,
    log_group_order,
    not_awaited,
    other_name,
    public_access_cidrs,
    range_overlap,
    security_group_count,
    service_cidr,
    single_zone,
    unsupported_zone,
    version_extended,
    version_format,
    version_unavailable,
);
