//! A session with the language server, in which one line of a file is typed.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Cursor;

use eksynth_lsp::{Ending, Options};
use fastrand::Rng;
use lsp_server::{Message, Notification, Request};
use serde_json::{Value, json};
use url::Url;

use super::seeds;

/// Marks a place to ask at. YAML and JSON give it no meaning.
const CURSOR: char = '`';
const MAX_CURSORS: usize = 4;
const WIDE_CHARACTERS: [char; 5] = ['é', '€', '🚀', '\u{2028}', '\u{feff}'];

/// The input is a file with cursors in it. Its hash decides all else, such as further cursors.
pub fn session(input: &[u8]) -> bool {
    let mut hasher = DefaultHasher::new();
    input.hash(&mut hasher);
    let mut dice = Rng::with_seed(hasher.finish());
    let marked = vary(&String::from_utf8_lossy(input), &mut dice);
    let text = marked.replace(CURSOR, "");
    let marks = marked.match_indices(CURSOR).enumerate().map(|(earlier, (at, _))| at - earlier);
    let mut cursors: Vec<_> = marks.collect();
    dice.shuffle(&mut cursors);
    cursors.truncate(MAX_CURSORS);
    cursors.extend([any_offset(&text, &mut dice), any_offset(&text, &mut dice)]);

    let name = if text.contains("Resources") { "template.yaml" } else { "eksynth.yaml" };
    let name = if dice.u8(..8) == 0 { "other.json" } else { name };
    let mut script = Script::new(name, ["utf-8", "utf-16", "utf-32"][dice.usize(..3)]);

    let typed = cursors[0];
    let line_end = text[typed..].find(['\r', '\n']).map_or(text.len(), |length| typed + length);
    let after = if dice.bool() { &text[line_end..] } else { "" };
    script.write([&text[..typed], after].concat());
    script.ask_at(typed);
    script.write(text.clone());
    cursors.into_iter().for_each(|cursor| script.ask_at(cursor));
    // It may lie within a character, or past the end of a line or of the file.
    let lines = text.lines().count() + 2;
    script.ask_about(json!({"line": dice.usize(..lines), "character": dice.u32(..60)}), None);
    script.play()
}

fn any_offset(text: &str, dice: &mut Rng) -> usize {
    text.floor_char_boundary(dice.usize(..=text.len()))
}

fn vary(text: &str, dice: &mut Rng) -> String {
    let mut text = text.replace('\n', ["\n", "\n", "\r\n"][dice.usize(..3)]);
    if dice.u8(..4) == 0 {
        let wide = WIDE_CHARACTERS[dice.usize(..WIDE_CHARACTERS.len())];
        text.insert(any_offset(&text, dice), wide);
    }
    text
}

/// All that an editor says in a session.
struct Script {
    uri: String,
    encoding: &'static str,
    messages: Vec<Message>,
    /// The file's text at each version.
    versions: Vec<String>,
    /// By the ID of the request.
    asked: BTreeMap<String, Asked>,
}

struct Asked {
    version: usize,
    cursor: Option<Position>,
}

/// A line and a column.
type Position = (u64, u64);

impl Script {
    fn new(name: &str, encoding: &'static str) -> Self {
        let folder = seeds::root().join("fuzz/seeds/editor").canonicalize().expect("it exists");
        let uri = Url::from_file_path(folder.join(name)).expect("it is absolute").into();
        let mut script = Self {
            uri,
            encoding,
            messages: Vec::new(),
            versions: Vec::new(),
            asked: BTreeMap::new(),
        };
        let capabilities = json!({"general": {"positionEncodings": [encoding]}});
        script.request("initialize", json!({"capabilities": capabilities}), None);
        script
    }

    fn request(&mut self, method: &str, params: Value, cursor: Option<Position>) {
        let request = Request::new((self.asked.len() as i32).into(), method.into(), params);
        let version = self.versions.len().saturating_sub(1);
        self.asked.insert(request.id.to_string(), Asked { version, cursor });
        self.messages.push(request.into());
    }

    fn notify(&mut self, method: &str, params: Value) {
        self.messages.push(Notification::new(method.into(), params).into());
    }

    /// Opens or edits the file. The request for every fix makes the server check it at once.
    fn write(&mut self, text: String) {
        let version = self.versions.len();
        if version == 0 {
            let file = json!({"uri": self.uri, "languageId": "yaml", "version": 0, "text": text});
            self.notify("textDocument/didOpen", json!({"textDocument": file}));
        } else {
            let file = json!({"uri": self.uri, "version": version});
            let edit = json!({"textDocument": file, "contentChanges": [{"text": text}]});
            self.notify("textDocument/didChange", edit);
        }
        let params = json!({
            "textDocument": {"uri": self.uri},
            "range": {"start": {"line": 0, "character": 0}, "end": {"line": text.len(), "character": 0}},
            "context": {"diagnostics": []},
        });
        self.versions.push(text);
        self.request("textDocument/codeAction", params, None);
    }

    fn ask_at(&mut self, offset: usize) {
        let before = lines(&self.versions[self.versions.len() - 1][..offset]);
        let line = before.len() - 1;
        let column = before[line].chars().map(|it| self.width(it)).sum();
        let position = json!({"line": line, "character": column});
        // A cursor cannot stand ahead of a byte order mark.
        let cursor =
            (offset > 0 && !before[0].starts_with('\u{feff}')).then_some((line as u64, column));
        self.ask_about(position, cursor);
    }

    fn ask_about(&mut self, position: Value, cursor: Option<Position>) {
        let params = json!({"textDocument": {"uri": self.uri}, "position": position});
        self.request("textDocument/completion", params.clone(), cursor);
        self.request("textDocument/hover", params, None);
    }

    fn width(&self, character: char) -> u64 {
        match self.encoding {
            "utf-8" => character.len_utf8() as u64,
            "utf-16" => character.len_utf16() as u64,
            _ => 1,
        }
    }

    /// Judges all that the server says, and tells whether it offered any help.
    ///
    /// The server catches its panics. The fuzzer stops at one before that, and without the fuzzer
    /// it shows here as a refusal, a log message or a diagnostic with no code.
    fn play(mut self) -> bool {
        self.request("shutdown", Value::Null, None);
        let mut input = Vec::new();
        self.messages.iter().for_each(|it| it.write(&mut input).expect("memory is writable"));
        let mut output = Vec::new();
        let ending = eksynth_lsp::serve(Cursor::new(input), &mut output, Options::default());
        assert_eq!(ending.expect("memory is writable"), Ending::Orderly);

        let mut has_helped = false;
        let mut unread = &output[..];
        while let Some(message) = Message::read(&mut unread).expect("it keeps to the protocol") {
            match message {
                Message::Response(response) => {
                    let asked = self.asked.remove(&response.id.to_string()).expect("it was asked");
                    let result = response.response_result.expect("no request is refused");
                    has_helped |= self.judge_result(&result, &asked);
                }
                Message::Notification(it) if it.method == "textDocument/publishDiagnostics" => {
                    self.judge_diagnostics(&it.params);
                }
                other => panic!("the server said {other:?}"),
            }
        }
        assert!(self.asked.is_empty(), "a request has no answer");
        has_helped
    }

    fn judge_diagnostics(&self, published: &Value) {
        for diagnostic in items(&published["diagnostics"]) {
            assert!(diagnostic["code"].is_string(), "the check failed: {diagnostic}");
            if let Some(version) = published["version"].as_u64() {
                self.ends(&diagnostic["range"], version as usize);
            }
        }
    }

    fn judge_result(&self, result: &Value, asked: &Asked) -> bool {
        let ends = |holder: &Value| self.ends(&holder["range"], asked.version);
        if result["contents"].is_object() {
            ends(result);
            return true;
        }
        // Every completion has the same range.
        if result[0]["textEdit"].is_object() {
            let (start, end) = ends(&result[0]["textEdit"]);
            let holds_cursor = asked.cursor.is_none_or(|cursor| (start..=end).contains(&cursor));
            assert!(start.0 == end.0 && holds_cursor, "editors drop {}", result[0]);
            return true;
        }
        for fix in items(result) {
            let edits: Vec<_> =
                items(&fix["edit"]["changes"][&self.uri]).iter().map(ends).collect();
            let are_apart = edits.windows(2).all(|pair| pair[0].1 <= pair[1].0);
            assert!(!edits.is_empty() && are_apart, "editors cannot apply {fix}");
        }
        !items(result).is_empty()
    }

    /// The ends of a range, each of which must lie between two characters of the text.
    fn ends(&self, range: &Value, version: usize) -> (Position, Position) {
        let lines = lines(&self.versions[version]);
        let position = |end: &str| {
            let number = |name: &str| range[end][name].as_u64().expect("it is a position");
            let line = lines.get(number("line") as usize).expect("the file has the line");
            let mut columns = line.chars().scan(0, |column, character| {
                *column += self.width(character);
                Some(*column)
            });
            let column = number("character");
            assert!(column == 0 || columns.any(|it| it == column), "{range} is not in {line:?}");
            (number("line"), column)
        };
        let ends = (position("start"), position("end"));
        assert!(ends.0 <= ends.1, "{range} runs backwards");
        ends
    }
}

/// The lines as the protocol counts them.
fn lines(text: &str) -> Vec<&str> {
    text.split("\r\n").flat_map(|part| part.split(['\r', '\n'])).collect()
}

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}
