//! A diff for programs. Fields may be added; none may change or go.

use eksynth_analysis::diff::{self, Action, SecurityKind, StackDiff};
use eksynth_core::{Diagnostic, Json};
use serde::Serialize;

#[derive(Serialize)]
struct Document<'a> {
    stacks: Vec<Stack<'a>>,
}

#[derive(Serialize)]
struct Stack<'a> {
    name: &'a str,
    action: Option<&'static str>,
    changes: Vec<Change<'a>>,
    findings: Vec<Finding<'a>>,
    stages: Vec<Stage<'a>>,
    security: Vec<SecurityChange<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Change<'a> {
    logical_id: &'a str,
    path: &'a str,
    r#type: &'a str,
    action: &'static str,
    rolls_nodes: bool,
    retained: bool,
    properties: Vec<Property<'a>>,
}

#[derive(Serialize)]
struct Property<'a> {
    pointer: &'a str,
    before: &'a Json,
    after: &'a Json,
    replaces: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    cause: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    decoded: Option<Decoded>,
}

#[derive(Serialize)]
struct Decoded {
    before: String,
    after: String,
}

#[derive(Serialize)]
struct Finding<'a> {
    severity: &'static str,
    code: &'static str,
    message: &'a str,
    help: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<&'a str>,
    path: Option<&'a str>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Stage<'a> {
    description: &'a str,
    logical_ids: &'a [String],
}

#[derive(Serialize)]
struct SecurityChange<'a> {
    kind: &'static str,
    action: &'static str,
    path: &'a str,
    rule: &'a str,
}

pub fn document(diffs: &[StackDiff]) -> serde_json::Result<String> {
    Ok(serde_json::to_string_pretty(&Document { stacks: diffs.iter().map(stack).collect() })?
        + "\n")
}

fn stack(diff: &StackDiff) -> Stack<'_> {
    let stages = diff.stages.iter();
    Stack {
        name: &diff.name,
        action: diff.action.map(Action::as_str),
        changes: diff.changes.iter().map(change).collect(),
        findings: diff.findings.iter().map(finding).collect(),
        stages: stages
            .map(|it| Stage { description: &it.description, logical_ids: &it.logical_ids })
            .collect(),
        security: diff.security.iter().map(security_change).collect(),
    }
}

fn change(change: &diff::Change) -> Change<'_> {
    Change {
        logical_id: &change.logical_id,
        path: &change.path,
        r#type: &change.type_name,
        action: change.action.as_str(),
        rolls_nodes: change.rolls_nodes,
        retained: change.retained,
        properties: change.properties.iter().map(property).collect(),
    }
}

fn property(property: &diff::PropertyChange) -> Property<'_> {
    let (before, after) = property.readable();
    let is_encoded = |json: &Json, text: &str| match json {
        Json::String(written) => *written != text,
        _ => matches!(json.intrinsic(), Some(("Fn::Base64" | "Fn::Join", _))),
    };
    let is_encoded = is_encoded(&property.before, &before) || is_encoded(&property.after, &after);
    Property {
        pointer: &property.pointer,
        before: &property.before,
        after: &property.after,
        replaces: property.replaces,
        cause: property.cause.as_deref(),
        decoded: is_encoded.then_some(Decoded { before, after }),
    }
}

fn finding(finding: &Diagnostic) -> Finding<'_> {
    Finding {
        severity: finding.severity.as_str(),
        code: finding.code.name(),
        message: &finding.message,
        help: finding.help.as_deref().unwrap_or_default(),
        note: finding.note.as_deref(),
        path: finding.path.as_deref(),
    }
}

fn security_change(change: &diff::SecurityChange) -> SecurityChange<'_> {
    SecurityChange {
        kind: if change.kind == SecurityKind::Iam { "iam" } else { "network" },
        action: if change.added { Action::Add } else { Action::Remove }.as_str(),
        path: &change.path,
        rule: &change.rule,
    }
}
