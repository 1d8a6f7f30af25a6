//! Lays the result out as a person would: short lists and maps on one line, the rest in blocks.
//!
//! Quoting is left to [`to_yaml`], so that text stays text for every reader.

use eksynth_document::to_yaml;

use super::output::{Map, Yaml};

const WIDTH: usize = 100;
/// A map with more keys is easier to edit with one a line.
const MAX_KEYS_ON_A_LINE: usize = 3;
/// YAML limits a key without `?` to 1,024 characters.
const MAX_SIMPLE_KEY: usize = 1000;

pub(super) fn document(root: &Map) -> String {
    let mut out = String::new();
    entries(&mut out, root, 0);
    out
}

fn entries(out: &mut String, map: &Map, indent: usize) {
    for (key, value) in map.entries() {
        start_line(out, indent);
        let key = quoted(key);
        if key.len() > MAX_SIMPLE_KEY {
            out.extend(["? ", &key, "\n"]);
            start_line(out, indent);
        } else {
            out.push_str(&key);
        }
        out.push(':');
        let line = one_line(value, indent + key.len() + 2);
        let is_block = line.is_none() && !matches!(value, Yaml::Text(_));
        out.push(if is_block { '\n' } else { ' ' });
        write(out, value, line, indent + 2);
    }
}

/// Writes `value` from the cursor on, with any further lines at `indent`.
fn write(out: &mut String, value: &Yaml, line: Option<String>, indent: usize) {
    match (line, value) {
        (Some(line), _) => out.extend([&line, "\n"]),
        (None, Yaml::Map(map)) => entries(out, map, indent),
        (None, Yaml::List(items)) => {
            for item in items {
                start_line(out, indent);
                out.push_str("- ");
                write(out, item, one_line(item, indent + 2), indent + 2);
            }
        }
        // As the item of a list, text of several lines becomes a literal block where it can.
        (None, Yaml::Text(text) | Yaml::Plain(text)) => {
            for line in to_yaml(&[text]).split_inclusive('\n') {
                if let Some(content) = line.get(2..) {
                    start_line(out, indent);
                    out.push_str(content);
                } else {
                    out.push('\n');
                }
            }
        }
    }
}

fn start_line(out: &mut String, indent: usize) {
    if out.ends_with('\n') {
        out.extend(std::iter::repeat_n(' ', indent));
    }
}

/// The value on one line from `column` on, if that suits it.
fn one_line(value: &Yaml, column: usize) -> Option<String> {
    let (line, is_empty) = match value {
        Yaml::Plain(text) => return Some(text.clone()),
        Yaml::Text(text) => return (!text.contains('\n')).then(|| quoted(text)),
        Yaml::List(items) => {
            let parts: Option<Vec<_>> = items.iter().map(in_brackets).collect();
            (format!("[{}]", parts?.join(", ")), items.is_empty())
        }
        Yaml::Map(map) if map.entries().len() > MAX_KEYS_ON_A_LINE => return None,
        Yaml::Map(map) => {
            let parts = map.entries().iter().map(|(key, value)| {
                Some(format!("{}: {}", in_brackets(&key.as_str().into())?, in_brackets(value)?))
            });
            (format!("{{{}}}", parts.collect::<Option<Vec<_>>>()?.join(", ")), map.is_empty())
        }
    };
    (is_empty || column + line.len() <= WIDTH).then_some(line)
}

/// A scalar as it stands between brackets, where readers disagree about a bare `,` or `:`.
fn in_brackets(value: &Yaml) -> Option<String> {
    match value {
        Yaml::List(_) | Yaml::Map(_) => None,
        _ => one_line(value, 0).filter(|it| it.starts_with('"') || !it.contains([',', ':'])),
    }
}

fn quoted(text: &str) -> String {
    to_yaml(text).trim_end_matches('\n').to_owned()
}
