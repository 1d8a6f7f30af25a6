//! Writes YAML that versions 1.1 and 1.2 read alike.
//!
//! `serde_yaml` leaves `yes`, `1:30` and `2010-09-09` unquoted, which changes their type in a
//! YAML 1.1 reader such as CloudFormation's or kubectl's. So it only gathers the values.

use std::fmt::Write;

use serde::Serialize;
use serde_yaml::{Mapping, Value};

use crate::characters::is_invisible;

/// YAML limits a key without `?` to 1,024 characters.
const MAX_SIMPLE_KEY: usize = 1000;

/// Block-style YAML with a final newline. Keys keep the order in which they serialize.
///
/// ```
/// let json = eksynth_core::json!({"debug": "on", "ports": [80]});
/// assert_eq!(eksynth_document::to_yaml(&json), "debug: \"on\"\nports:\n  - 80\n");
/// ```
///
/// # Panics
/// If the value's `Serialize` fails, which that of JSON, templates and nodes never does.
pub fn to_yaml(value: &(impl Serialize + ?Sized)) -> String {
    let value = serde_yaml::to_value(value).expect("the value serializes");
    let mut out = String::new();
    match &value {
        Value::String(text) => out = inline_text(text) + "\n",
        _ => block(&mut out, &value, 0),
    }
    out
}

/// Writes `value` from the cursor on, with any further lines at `indent`.
fn block(out: &mut String, value: &Value, indent: usize) {
    let start_line = |out: &mut String| {
        if out.ends_with('\n') {
            out.extend(std::iter::repeat_n(' ', indent));
        }
    };
    match value {
        Value::Sequence(items) if !items.is_empty() => {
            for item in items {
                start_line(out);
                out.push_str("- ");
                block(out, item, indent + 2);
            }
        }
        Value::Mapping(entries) if !entries.is_empty() => {
            for (key, value) in entries {
                start_line(out);
                let key = inline(key);
                let _ = match key.len() > MAX_SIMPLE_KEY {
                    true => write!(out, "? {key}\n{:indent$}:", ""),
                    false => write!(out, "{key}:"),
                };
                out.push(if is_nested(value) { '\n' } else { ' ' });
                block(out, value, indent + 2);
            }
        }
        // An enum's variant with data, written as JSON would.
        Value::Tagged(variant) => {
            let name = variant.tag.to_string().trim_start_matches('!').into();
            block(out, &Mapping::from_iter([(name, variant.value.clone())]).into(), indent);
        }
        Value::String(text) if fits_literal_block(text) => {
            out.push_str(if text.ends_with('\n') { "|\n" } else { "|-\n" });
            for line in text.lines() {
                if !line.is_empty() {
                    start_line(out);
                }
                out.extend([line, "\n"]);
            }
        }
        _ => out.extend([&inline(value), "\n"]),
    }
}

fn is_nested(value: &Value) -> bool {
    match value {
        Value::Sequence(items) => !items.is_empty(),
        Value::Mapping(entries) => !entries.is_empty(),
        other => matches!(other, Value::Tagged(_)),
    }
}

fn inline(value: &Value) -> String {
    match value {
        Value::Null | Value::Tagged(_) => "null".into(),
        Value::Bool(value) => value.to_string(),
        Value::Number(number) => {
            let text = number.to_string();
            // YAML 1.1 wants a point and a signed exponent.
            let Some((digits, exponent)) = text.split_once('e') else { return text };
            let point = if digits.contains('.') { "" } else { ".0" };
            let sign = if exponent.starts_with(['-', '+']) { "" } else { "+" };
            format!("{digits}{point}e{sign}{exponent}")
        }
        Value::String(text) => inline_text(text),
        Value::Sequence(_) => "[]".into(),
        Value::Mapping(_) => "{}".into(),
    }
}

fn inline_text(text: &str) -> String {
    if is_safe_unquoted(text) {
        return text.into();
    }
    let mut quoted = String::from('"');
    for character in text.chars() {
        let _ = match character {
            '"' | '\\' | '\n' | '\t' | '\r' => write!(quoted, "{}", character.escape_default()),
            _ if is_invisible(character) => write!(quoted, "\\u{:04X}", u32::from(character)),
            _ => quoted.write_char(character),
        };
    }
    quoted + "\""
}

fn is_safe_unquoted(text: &str) -> bool {
    const WORDS: [&str; 9] = ["true", "false", "null", "yes", "no", "on", "off", "y", "n"];
    let is_ordinary = |byte: u8| byte.is_ascii_alphanumeric() || b" _-./:@=+()*,$".contains(&byte);
    let is_cidr = || text.starts_with(|first: char| first.is_ascii_digit()) && text.contains('/');
    (text.starts_with(|first: char| first.is_ascii_alphabetic() || first == '/') || is_cidr())
        && text.bytes().all(is_ordinary)
        && !text.ends_with([' ', ':'])
        && !text.contains(": ")
        && !text.starts_with("//")
        && !WORDS.iter().any(|word| word.eq_ignore_ascii_case(text))
}

/// Whether it has several lines, and no white space that an editor or a reader would change.
fn fits_literal_block(text: &str) -> bool {
    text.trim_end().contains('\n')
        && !text.starts_with([' ', '\t', '\n'])
        && !text.ends_with("\n\n")
        && !text.chars().any(is_invisible)
        && !text.lines().any(|line| line.ends_with([' ', '\t']))
}
