//! Keeps secrets out of the lines that diagnostics show, since those end up in CI logs.

use std::cell::LazyCell;
use std::ops::Range;

use eksynth_aws::secrets::{self, MASK};
use eksynth_core::{Diagnostic, parallel};
use eksynth_document::{Document, Source};

/// The size of a file, in bytes, from which it is searched on two cores.
const WORTH_A_THREAD: usize = 16 * 1024;

/// A file's text, and where its secrets are.
pub(super) struct ShownFile {
    text: String,
    /// Sorted by their start. They may overlap.
    secrets: Vec<Range<usize>>,
}

impl ShownFile {
    /// Finds the secrets that stand after their names.
    pub fn of_text(text: String) -> Self {
        Self { secrets: secrets::spans(&text), text }
    }

    /// Like [`of_document`](Self::of_document), as far as the file can be parsed.
    pub fn of_source(source: &Source) -> Self {
        match Document::parse_tolerantly(source) {
            Ok((document, _)) => Self::of_document(&document),
            Err(_) => Self::of_text(source.text().to_owned()),
        }
    }

    /// Also finds those that only the structure shows, such as a parameter's default.
    pub fn of_document(document: &Document) -> Self {
        let text = document.source().text();
        let in_text = || Self::of_text(text.to_owned());
        let in_structure = || -> Vec<_> {
            let json = document.to_json();
            let literals = secrets::literals(&json);
            literals
                .iter()
                .filter_map(|it| Some(document.root().pointer(&it.pointer)?.span()))
                .collect()
        };
        let (mut file, more) = if text.len() < WORTH_A_THREAD {
            (in_text(), in_structure())
        } else {
            parallel::both(in_text, in_structure)
        };
        file.secrets.extend(more);
        file.secrets.sort_by_key(|secret| secret.start);
        file
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// The line in which `span` starts, with its secrets masked, and where `span` is in that.
    pub fn masked_line(&self, span: Range<usize>) -> Option<(String, Range<usize>)> {
        let start = self.text.get(..span.start)?.rfind('\n').map_or(0, |newline| newline + 1);
        let end = self.text[span.start..].find('\n').map_or(self.text.len(), |at| span.start + at);
        let mut line = self.text[start..end].to_owned();
        let mut span = span.start - start..span.end.min(end) - start;
        for secret in self.secrets_within(start..end).into_iter().rev() {
            let moved = |offset: usize, if_inside: usize| match offset {
                _ if offset <= secret.start => offset,
                _ if offset < secret.end => if_inside,
                _ => offset - secret.len() + MASK.len(),
            };
            span = moved(span.start, secret.start)..moved(span.end, secret.start + MASK.len());
            line.replace_range(secret, MASK);
        }
        Some((line, span))
    }

    /// The secret parts of a line, counted from its start, in order and without overlap.
    fn secrets_within(&self, line: Range<usize>) -> Vec<Range<usize>> {
        let mut parts: Vec<Range<usize>> = Vec::new();
        for secret in self.secrets.iter().filter(|it| it.start < line.end && it.end > line.start) {
            let start = secret.start.max(line.start) - line.start;
            let end = secret.end.min(line.end) - line.start;
            match parts.last_mut() {
                Some(last) if start <= last.end => last.end = last.end.max(end),
                _ => parts.push(start..end),
            }
        }
        parts
    }
}

/// Masks the secrets that the reader's own messages quote. An unquoted password that starts with
/// `!`, `&` or `*` is a tag, an anchor or an alias to YAML, and its error repeats the name.
pub(super) fn unquote(diagnostics: &mut [Diagnostic], source: &Source) {
    const SIGILS: [char; 3] = ['!', '&', '*'];
    let text = source.text();
    let secrets = LazyCell::new(|| secrets::spans(text));
    for diagnostic in diagnostics {
        let at = diagnostic.location.as_ref().filter(|at| at.file == source.name());
        let Some(span) = at.and_then(|at| at.span.clone()) else { continue };
        let Some(name) = text.get(span.clone()).and_then(|it| it.strip_prefix(SIGILS)) else {
            continue;
        };
        if !name.is_empty() && secrets.iter().any(|secret| secret.contains(&span.start)) {
            diagnostic.replacement = None;
            let messages = [Some(&mut diagnostic.message), diagnostic.help.as_mut()];
            for message in messages.into_iter().flatten() {
                *message =
                    message.replace(&text[span.clone()], MASK).replace(&format!("`{name}`"), MASK);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_kinds_of_secret_are_found_in_a_file_of_any_size() {
        let secrets =
            "Parameters: {P: {NoEcho: true, Default: first}}\nRun: mysql --password=second\n";
        for size in [0, WORTH_A_THREAD] {
            let text = format!("{secrets}#{}\n", " ".repeat(size));
            let file = ShownFile::of_source(&Source::decode("a.yaml", text.as_bytes()).unwrap());
            let found: Vec<_> = file.secrets.iter().map(|span| &text[span.clone()]).collect();
            assert_eq!(found, ["first", "second"]);
        }
    }

    #[test]
    fn the_underline_keeps_its_place_among_masked_secrets() {
        let text = "a: 1\nDb: {Password: 'größe-123', Engin: x, Token: t}\n";
        let file = ShownFile::of_source(&Source::decode("a.yaml", text.as_bytes()).unwrap());
        for (typed, underlined) in [("Engin", "Engin"), ("öße", MASK), ("Db", "Db")] {
            let start = text.find(typed).unwrap();
            let (line, span) = file.masked_line(start..start + typed.len()).unwrap();
            assert_eq!(line, "Db: {Password: ****, Engin: x, Token: ****}");
            assert_eq!(&line[span], underlined);
        }
    }
}
