//! The Static Analysis Results Interchange Format, version 2.1.0.

use std::collections::BTreeMap;
use std::path::Path;

use eksynth::{Code, Diagnostic};
use serde_json::{Value, json};

use super::formats::full_text;
use crate::codes;
use crate::terminal::escape_in_document;

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";

pub(super) fn log(diagnostics: &[Diagnostic]) -> String {
    let codes: BTreeMap<_, _> = diagnostics.iter().map(|it| (it.code.name(), it.code)).collect();
    let log = json!({
        "$schema": SCHEMA,
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {
                "name": "eksynth",
                "version": env!("CARGO_PKG_VERSION"),
                "rules": codes.into_values().map(rule).collect::<Value>(),
            }},
            "columnKind": "unicodeCodePoints",
            "results": diagnostics.iter().map(result).collect::<Value>(),
        }],
    });
    escape_in_document(&format!("{log:#}\n")).into_owned()
}

fn rule(code: &Code) -> Value {
    let explanation = code.explanation();
    let mut rule =
        json!({"id": code.name(), "defaultConfiguration": {"level": code.severity().as_str()}});
    // A program's own codes arrive without one.
    if !explanation.is_empty() {
        rule["shortDescription"] = json!({"text": codes::summary(code)});
        rule["fullDescription"] = json!({"text": explanation});
        rule["help"] = json!({"text": explanation, "markdown": explanation});
    }
    rule
}

fn result(diagnostic: &Diagnostic) -> Value {
    let mut location = serde_json::Map::new();
    if let Some(at) = &diagnostic.location {
        let physical = json!({
            "artifactLocation": {"uri": uri(&at.file)},
            "region": {"startLine": at.line, "startColumn": at.column},
        });
        location.insert("physicalLocation".into(), physical);
    }
    if let Some(path) = &diagnostic.path {
        location.insert("logicalLocations".into(), json!([{"fullyQualifiedName": path}]));
    }
    // In SARIF's messages a brace starts a placeholder, unless it is doubled.
    let text = full_text(diagnostic).replace('{', "{{").replace('}', "}}");
    json!({
        "ruleId": diagnostic.code.name(),
        "level": diagnostic.severity.as_str(),
        "message": {"text": text},
        "locations": Vec::from_iter((!location.is_empty()).then_some(location)),
    })
}

/// A relative path stays relative, which is how code scanning finds a file in a repository.
fn uri(file: &str) -> String {
    let is_absolute = Path::new(file).is_absolute();
    let path = file.replace(std::path::MAIN_SEPARATOR, "/");
    let path = path.strip_prefix("./").unwrap_or(&path);
    let encoded = path.bytes().map(|byte| match byte {
        b':' if is_absolute => ":".into(),
        _ if byte.is_ascii_alphanumeric() || b"-._~/".contains(&byte) => char::from(byte).into(),
        _ => format!("%{byte:02X}"),
    });
    let encoded: String = encoded.collect();
    if is_absolute { format!("file:///{}", encoded.trim_start_matches('/')) } else { encoded }
}

#[cfg(test)]
mod tests {
    #[test]
    #[cfg(unix)]
    fn a_path_becomes_a_valid_uri() {
        assert_eq!(super::uri("./a b/é#:.yaml"), "a%20b/%C3%A9%23%3A.yaml");
        assert_eq!(super::uri("/srv/a.yaml"), "file:///srv/a.yaml");
    }
}
