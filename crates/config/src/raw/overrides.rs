//! A config's `overrides`.

use std::collections::BTreeMap;

use eksynth_core::codes::INVALID_OVERRIDE;
use eksynth_core::{Diagnostic, Handle, Json, Phase, Scope, Value, pointer};
use eksynth_document::limits::MAX_DEPTH;
use eksynth_document::quote;

use super::lookup;

/// `stack_field` is the stack's place in the file.
pub(crate) fn add_overrides(
    stack: &mut Scope<'_>,
    stack_field: &str,
    overrides: BTreeMap<String, BTreeMap<String, Json>>,
) {
    for (path, edits) in overrides {
        let field = pointer::child(&pointer::child(stack_field, "overrides"), &path);
        stack.defer(Phase::Override, move |stack| apply(stack, &field, &path, edits));
    }
}

fn apply(stack: &mut Scope<'_>, field: &str, path: &str, edits: BTreeMap<String, Json>) {
    let target = match lookup::find(stack, path) {
        Some(target) if target.stack() == stack.node() => target,
        Some(_) => {
            let error =
                Diagnostic::new(&INVALID_OVERRIDE, format!("{} is in another stack", quote(path)));
            return stack.report(error.help("move it to that stack's `overrides`").field(field));
        }
        None => {
            let error = lookup::not_found(stack, path);
            return stack.report(error.field(field));
        }
    };
    let rendered = stack.at(&target).resource().map_or(target, |resource| resource.node());
    for (at, value) in edits {
        let field = pointer::child(field, &at);
        if at.matches('/').count() > MAX_DEPTH {
            let error = Diagnostic::new(
                &INVALID_OVERRIDE,
                format!("the pointer nests more than {MAX_DEPTH} deep"),
            );
            stack.report(error.help("shorten it").field(field));
            continue;
        }
        stack.at(&rendered).trace_one(&at, field);
        stack.at(&target).set_override(at, Value::<eksynth_core::Any>::raw(value));
    }
}
