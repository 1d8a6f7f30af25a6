mod conflict;
mod invalid_tags;
mod invalid_value;
mod missing_property;
mod out_of_range;
mod pattern_mismatch;
mod unknown_property;
mod wrong_identifier;
mod wrong_type;

group!(
    "Properties":
    conflict,
    invalid_tags,
    invalid_value,
    missing_property,
    out_of_range,
    pattern_mismatch,
    unknown_property,
    wrong_identifier,
    wrong_type,
);
