//! Raw edits of a rendered element.

use crate::codes::INVALID_OVERRIDE;
use crate::{Diagnostic, Json, nearest, pointer};

const RESOURCE_KEYS: [&str; 9] = [
    "Condition",
    "CreationPolicy",
    "DeletionPolicy",
    "DependsOn",
    "Metadata",
    "Properties",
    "Type",
    "UpdatePolicy",
    "UpdateReplacePolicy",
];

/// Sets the value at `at`, or removes it for `None` and `null`.
pub(super) fn apply(
    element: &mut Json,
    at: &str,
    value: Option<Json>,
) -> Result<(), Box<Diagnostic>> {
    let refuse = |problem: &str, help: String| {
        let message = format!("the override `{at}` {problem}");
        Err(Box::new(Diagnostic::new(&INVALID_OVERRIDE, message).help(help)))
    };
    let Some(first) = pointer::segments(at).next().filter(|_| at.starts_with('/')) else {
        let meant = at.trim_start_matches("Properties").trim_start_matches(['.', '/']);
        let help = format!("write `/Properties/{}`", meant.replace('.', "/"));
        return refuse("is not a JSON Pointer", help);
    };
    let is_resource = element.get("Metadata").is_some() && element.get("Type").is_some();
    if is_resource && !RESOURCE_KEYS.contains(&first.as_ref()) {
        let help = match nearest(&first, RESOURCE_KEYS) {
            Some(key) => format!("did you mean `/{key}`?"),
            None => format!("for a property, write `/Properties{at}`"),
        };
        return refuse("starts with a key that no resource has", help);
    }
    let Some(value) = value.filter(|value| !value.is_null()) else {
        element.remove_pointer(at);
        return Ok(());
    };
    match element.pointer_slot(at) {
        Some(slot) => {
            *slot = value;
            Ok(())
        }
        None => refuse(
            "leads through text, a function or an item that the list lacks",
            "override the enclosing value as a whole".into(),
        ),
    }
}

pub(super) fn without_resource(at: &str) -> Diagnostic {
    Diagnostic::new(
        &INVALID_OVERRIDE,
        format!("`{at}` is set on a construct that is no single resource"),
    )
    .help("set it on one of the resources below; `eksynth tree` lists their paths")
}
