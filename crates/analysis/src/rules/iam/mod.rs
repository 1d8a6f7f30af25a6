mod cni_policy;
mod instance_profile;
mod irsa_trust;
mod malformed_policy;
mod managed_policy;
mod name;
mod oidc_provider;
mod oidc_provider_missing;
mod quota;
mod required_policy;
mod role_arn;
mod service_principal;
mod shared_role;
mod trust;
mod trust_condition;

group!(
    "Roles and policies":
    cni_policy,
    instance_profile,
    irsa_trust,
    malformed_policy,
    managed_policy,
    name,
    oidc_provider,
    oidc_provider_missing,
    quota,
    required_policy,
    role_arn,
    service_principal,
    shared_role,
    trust,
    trust_condition,
);
