//! IDs, ARNs and names that are empty or padded, as an unset variable or a `|` block leaves them.

use eksynth_core::Diagnostic;
use eksynth_document::codes::WRONG_VALUE;
use eksynth_document::limits::MAX_ERRORS;
use eksynth_document::{Document, Node, quote};

/// How the keys that take such a word, or a list of them, end.
const ENDINGS: &[&str] = &[
    "Arn",
    "Arns",
    "Boundary",
    "Cidr",
    "Cidrs",
    "Claim",
    "Groups",
    "Id",
    "Ids",
    "Key",
    "Name",
    "Subnets",
    "Type",
    "Url",
    "Version",
    "Zones",
    "arn",
    "certificateAuthority",
    "cidr",
    "endpoint",
    "endpoints",
    "profile",
    "version",
    "zone",
    "zones",
];

/// Below these, the keys are the user's own.
const FREE_FORM: &[&str] = &[
    "autoScalingGroupTags",
    "bottlerocketSettings",
    "configuration",
    "configurationValues",
    "kubeletConfig",
    "labels",
    "outputs",
    "overrides",
    "policyStatements",
    "requiredClaims",
    "resources",
    "tags",
];

pub(crate) fn check(document: &Document, map: &Node, found: &mut Vec<Diagnostic>) {
    for entry in map.entries().iter().filter(|_| !map.is_function()) {
        let (key, value) = (entry.key(), entry.value());
        let items = if value.is_list() { value.items() } else { std::slice::from_ref(value) };
        for item in items {
            match item.as_str() {
                _ if found.len() >= MAX_ERRORS => return,
                Some(text) if (text.is_empty() || text.trim() != text) && takes_word(key) => {
                    found.push(refusal(key, text).at(document.location(item)));
                }
                None if !FREE_FORM.contains(&key) && !key.starts_with("x-") => {
                    check(document, item, found)
                }
                _ => {}
            }
        }
    }
}

fn takes_word(key: &str) -> bool {
    key == "id" || ENDINGS.iter().any(|ending| key.ends_with(ending))
}

fn refusal(key: &str, text: &str) -> Diagnostic {
    if text.is_empty() {
        let error = Diagnostic::new(&WRONG_VALUE, format!("{} holds empty text", quote(key)));
        return error.help("fill it in, or remove it");
    }
    let help = match text.ends_with('\n') {
        true => "start the block with `|-` or `>-`, which drops the last line break",
        false => "remove it",
    };
    Diagnostic::new(&WRONG_VALUE, format!("{} starts or ends with white space", quote(text)))
        .help(help)
}
