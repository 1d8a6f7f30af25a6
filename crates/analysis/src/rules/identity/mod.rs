mod agent;
mod duplicate;
mod name;
mod service_account;
mod session_policy;
mod unsupported;

group!(
    "Pod Identity":
    agent,
    duplicate,
    name,
    service_account,
    session_policy,
    unsupported,
);
