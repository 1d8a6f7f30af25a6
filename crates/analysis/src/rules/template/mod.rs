mod computed_key;
mod dangling_reference;
mod dependency_cycle;
mod invalid_export;
mod invalid_parameter;
mod malformed_function;
mod malformed_template;
mod quota;
mod resource_attribute;
mod skipped_resource;
mod unknown_attribute;
mod unknown_type;

group!(
    "Templates":
    computed_key,
    dangling_reference,
    dependency_cycle,
    invalid_export,
    invalid_parameter,
    malformed_function,
    malformed_template,
    quota,
    resource_attribute,
    skipped_resource,
    unknown_attribute,
    unknown_type,
);
