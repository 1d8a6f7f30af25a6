//! Lists what may stand at the cursor.

use std::collections::HashSet;

use gen_lsp_types::{
    CompletionItem, CompletionItemKind, CompletionItemTextEdit, Documentation, MarkupContent,
    MarkupKind, Position, TextEdit,
};

use crate::buffer::Buffer;
use crate::check::Options;
use crate::choices::{Choice, Cursor, Nature};
use crate::sketch::{Mark, Role, Sketch};

/// The characters that start a word of its own, though editors take them for none.
pub const TRIGGERS: [&str; 4] = ["!", ".", "/", "\""];

/// Put in at the cursor, so that there is a word even where nothing is typed yet.
const STAND_IN: &str = "x";

pub fn at(buffer: &Buffer, position: Position, options: &Options) -> Option<Vec<CompletionItem>> {
    let offset = buffer.text.offset(position);
    let text = buffer.text.replaced(offset..offset, STAND_IN);
    let sketch = Sketch::of(&text);
    let cursor = Cursor::new(buffer, options, &sketch, offset)?;
    if touches_another_value(cursor.mark, &sketch) {
        return None;
    }
    let (word, mut choices) = cursor.choices();
    // With no space after it yet, a key and its colon read as one word.
    if text[word.start..offset].contains(':') {
        choices.retain(|choice| choice.label.contains(':'));
    }

    let siblings = cursor.mark.parent().keys().filter(|key| key.span() != cursor.mark.span());
    let mut taken: HashSet<String> = siblings.map(|key| key.text().to_owned()).collect();
    choices.retain(|choice| taken.insert(choice.label.clone()));

    // A scalar whose quote is still open runs to the end of its line.
    let rest = word_length(&text[offset + STAND_IN.len()..word.end]);
    // A block scalar starts on an earlier line, and editors drop an edit that spans several.
    let typed_on_line = text[..offset].rsplit(['\n', '\r']).next().unwrap_or_default().trim_start();
    let start = word.start.max(offset - typed_on_line.len());
    let range = buffer.text.range(start..offset + rest);
    let is_whole_scalar = word == cursor.mark.span();
    let item = |choice: Choice| {
        let new_text = if is_whole_scalar {
            spelling(&choice, cursor.mark, &sketch)
        } else {
            choice.label.clone()
        };
        let markdown = |value| MarkupContent { kind: MarkupKind::Markdown, value };
        CompletionItem {
            kind: Some(match choice.nature {
                Nature::Key => CompletionItemKind::Property,
                Nature::Text | Nature::Boolean => CompletionItemKind::Value,
                Nature::Reference => CompletionItemKind::Reference,
                Nature::Tag => CompletionItemKind::Function,
            }),
            label: choice.label,
            detail: choice.detail,
            documentation: choice.meaning.map(markdown).map(Documentation::MarkupContent),
            text_edit: Some(CompletionItemTextEdit::TextEdit(TextEdit { range, new_text })),
            ..Default::default()
        }
    };
    Some(choices.into_iter().map(item).collect())
}

/// Whether `mark` starts right after a closing quote or bracket, or right before an opening quote.
fn touches_another_value(mark: Mark<'_>, sketch: &Sketch<'_>) -> bool {
    let start = mark.span().start;
    if mark.is_quoted() {
        return sketch.tokens().any(|earlier| earlier.span().end + 1 == start);
    }
    sketch.text()[..start].ends_with([']', '}'])
        || mark.text().strip_prefix(STAND_IN).is_some_and(|rest| rest.starts_with(['"', '\'']))
}

/// How many bytes at the start of `text` go on with a name such as `m5.large` or `AWS::S3::Bucket`.
fn word_length(text: &str) -> usize {
    let is_in_word = |it: char| it.is_alphanumeric() || "./_-".contains(it);
    let mut rest = text.trim_start_matches(is_in_word);
    while let Some(after) = rest.strip_prefix("::") {
        rest = after.trim_start_matches(is_in_word);
    }
    text.len() - rest.len()
}

/// A choice with the quotes and the colon that it needs in place of `mark`.
fn spelling(choice: &Choice, mark: Mark<'_>, sketch: &Sketch<'_>) -> String {
    let label = &choice.label;
    if mark.is_quoted() || matches!(choice.nature, Nature::Boolean | Nature::Tag) {
        return label.clone();
    }
    // Unquoted, a template's `1.30` is the number 1.3.
    let needs_quotes = sketch.is_json() || label.parse::<f64>().is_ok();
    let quote = if needs_quotes { "\"" } else { "" };
    let needs_colon = choice.nature == Nature::Key && mark.role() != Role::Key;
    [quote, label, quote, if needs_colon { ": " } else { "" }].concat()
}
