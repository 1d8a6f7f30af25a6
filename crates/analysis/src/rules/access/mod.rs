mod administrator;
mod duplicate;
mod entry_type;
mod idle_entry;
mod mode;
mod node_entry;
mod policy;
mod principal;
mod reserved_name;
mod scope;

group!(
    "Access entries":
    administrator,
    duplicate,
    entry_type,
    idle_entry,
    mode,
    node_entry,
    policy,
    principal,
    reserved_name,
    scope,
);
