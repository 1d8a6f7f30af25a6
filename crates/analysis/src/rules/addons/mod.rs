mod after_nodes;
mod before_nodes;
mod cni_setting;
mod configuration;
mod conflicts;
mod credentials;
mod custom_networking;
mod missing;
mod name;
mod pod_eni;
mod prerequisite;
mod redundant;
mod shapes;
mod unschedulable;
mod version;

group!(
    "Add-ons":
    after_nodes,
    before_nodes,
    cni_setting,
    configuration,
    conflicts,
    credentials,
    custom_networking,
    missing,
    name,
    pod_eni,
    prerequisite,
    redundant,
    unschedulable,
    version,
);
