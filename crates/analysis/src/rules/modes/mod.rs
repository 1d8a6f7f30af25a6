mod authentication;
mod auto_bootstrap;
mod auto_pools;
mod auto_switches;
mod hybrid_reach;
mod outpost_settings;
mod outpost_unsupported;
mod partition;
mod remote_networks;

group!(
    "Auto Mode, hybrid nodes, Outposts and partitions":
    authentication,
    auto_bootstrap,
    auto_pools,
    auto_switches,
    hybrid_reach,
    outpost_settings,
    outpost_unsupported,
    partition,
    remote_networks,
);
