use std::ops::Range;
use std::sync::{Arc, OnceLock};

use eksynth_core::{Diagnostic, Location};

use crate::codes::{FILE_ENCODING, FILE_LIMIT};
use crate::limits::MAX_BYTES;

/// A file's name and its decoded text, which every span refers to. Cloning is cheap.
#[derive(Clone, Debug)]
pub struct Source(Arc<Inner>);

#[derive(Debug)]
struct Inner {
    name: String,
    text: String,
    line_starts: OnceLock<Vec<u32>>,
}

impl Source {
    /// Decodes UTF-8 or UTF-16, drops a byte order mark, and ends every line with `\n`.
    ///
    /// # Errors
    /// If the file is too large or in another encoding.
    #[expect(clippy::result_large_err, reason = "called once a file")]
    pub fn decode(name: impl Into<String>, bytes: &[u8]) -> Result<Self, Diagnostic> {
        let name = name.into();
        if bytes.len() > MAX_BYTES {
            let message = format!("{name} is larger than {} MiB", MAX_BYTES >> 20);
            return Err(Diagnostic::new(&FILE_LIMIT, message)
                .help("split the file")
                .at(Location::new(name, 1, 1)));
        }
        match decode(bytes) {
            Ok(text) => Ok(Self::new(name, text)),
            Err(Undecodable { readable, reason }) => {
                let message = format!("{name} {reason}");
                let source = Self::new(name, readable);
                let end = source.text().len();
                let mut location = source.location(end..end);
                location.span = None;
                Err(Diagnostic::new(&FILE_ENCODING, message)
                    .help("save it in the UTF-8 encoding")
                    .at(location))
            }
        }
    }

    fn new(name: String, mut text: String) -> Self {
        text.drain(..text.len() - text.trim_start_matches('\u{feff}').len());
        if text.contains('\r') {
            // A file converted twice has `\r\r\n`.
            text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace('\r', "\n");
        }
        Self(Arc::new(Inner { name, text, line_starts: OnceLock::new() }))
    }

    /// The file's name, as the user gave it.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// The decoded text.
    pub fn text(&self) -> &str {
        &self.0.text
    }

    /// The place of some bytes of the text, cut off at the end of their first line.
    pub(crate) fn location(&self, span: Range<usize>) -> Location {
        let text = self.text();
        let starts = self.0.line_starts.get_or_init(|| {
            let later = text.match_indices('\n').map(|(offset, _)| offset as u32 + 1);
            std::iter::once(0).chain(later).collect()
        });
        let start = text.floor_char_boundary(span.start);
        let line = starts.partition_point(|line_start| *line_start as usize <= start);
        let line_end = starts.get(line).map_or(text.len(), |next| *next as usize - 1);
        let end = text.floor_char_boundary(span.end.clamp(start, line_end));
        let column = text[starts[line - 1] as usize..start].chars().count() + 1;
        Location::new(self.name(), line as u32, column as u32).with_span(start..end)
    }
}

struct Undecodable {
    readable: String,
    reason: String,
}

fn decode(bytes: &[u8]) -> Result<String, Undecodable> {
    let refuse = |reason: &str| Err(Undecodable { readable: String::new(), reason: reason.into() });
    match bytes {
        [0xff, 0xfe, 0, 0, ..]
        | [0, 0, 0xfe, 0xff, ..]
        | [1..=255, 0, 0, 0, ..]
        | [0, 0, 0, 1..=255, ..] => refuse("is in the UTF-32 encoding"),
        [0x1f, 0x8b, ..] | [b'P', b'K', 3, 4, ..] => refuse("is a compressed file, not text"),
        [0xff, 0xfe, ..] | [1..=255, 0, ..] => utf16(bytes, u16::from_le_bytes),
        [0xfe, 0xff, ..] | [0, 1..=255, ..] => utf16(bytes, u16::from_be_bytes),
        _ => str::from_utf8(bytes).map(String::from).map_err(|error| {
            let (readable, rest) = bytes.split_at(error.valid_up_to());
            let reason = match error.error_len() {
                Some(_) => format!(
                    "is not UTF-8: byte 0x{:02X} suggests another encoding, such as Windows-1252",
                    rest[0]
                ),
                None => {
                    "is not UTF-8: it is cut off within a character, or in another encoding".into()
                }
            };
            Undecodable { readable: String::from_utf8_lossy(readable).into(), reason }
        }),
    }
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<String, Undecodable> {
    let (pairs, odd_byte) = bytes.as_chunks();
    let mut text = String::with_capacity(pairs.len());
    let mut characters = char::decode_utf16(pairs.iter().copied().map(unit));
    let whole =
        characters.try_for_each(|character| character.map(|character| text.push(character)));
    if whole.is_ok() && odd_byte.is_empty() {
        return Ok(text);
    }
    Err(Undecodable {
        readable: text,
        reason: "starts as UTF-16, but is cut off or goes on in another encoding".into(),
    })
}
