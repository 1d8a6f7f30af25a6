//! The reader and the writer, through their public API.

mod deserializing;
mod parsing;
mod writing;

use eksynth_core::Diagnostic;
use eksynth_document::Document;

fn document(text: &str) -> Document {
    Document::read("a.yaml", text.as_bytes()).unwrap_or_else(|errors| panic!("{errors:#?}\n{text}"))
}

/// Each as `line:column code: message | help`.
fn summaries(errors: &[Diagnostic]) -> Vec<String> {
    let summary = |error: &Diagnostic| {
        let at = error.location.as_ref().expect("every error has a place");
        let help = error.help.as_deref().unwrap_or_default();
        format!("{}:{} {}: {} | {help}", at.line, at.column, error.code, error.message)
    };
    errors.iter().map(summary).collect()
}

/// Asserts one error for each pattern, whose `*` stands for any text.
#[track_caller]
fn assert_errors(errors: &[Diagnostic], patterns: &[&str]) {
    let found = summaries(errors);
    let matches = |(summary, pattern): (&String, &&str)| {
        let mut parts = pattern.split('*');
        let rest = summary.strip_prefix(parts.next().unwrap());
        rest.and_then(|rest| parts.try_fold(rest, |rest, part| Some(rest.split_once(part)?.1)))
            .is_some()
    };
    assert!(
        found.len() == patterns.len() && found.iter().zip(patterns).all(matches),
        "found {found:#?}\nwanted {patterns:#?}"
    );
}
