//! Indented JSON, byte for byte as `serde_json` writes it, in a third of the time.

use crate::{Json, any_word};

const INDENT: &str = "  ";
/// A line break and more indentation than most lines need.
const MARGIN: &str = "\n                                ";

/// Appends `text` as a JSON string.
#[doc(hidden)]
#[inline]
pub fn push_quoted(out: &mut String, text: &str) {
    if any_word(text, |word| word.has(b'"') || word.has(b'\\') || word.has_below(b' ')) {
        out.push_str(&serde_json::to_string(text).expect("a string always serializes"));
    } else {
        out.push('"');
        out.push_str(text);
        out.push('"');
    }
}

#[derive(Default)]
pub(crate) struct Printer {
    pub text: String,
    depth: usize,
}

impl Printer {
    pub fn value(&mut self, json: &Json) {
        match json {
            Json::String(text) => push_quoted(&mut self.text, text),
            Json::Array(items) => self.lines(['[', ']'], items.iter(), Self::value),
            Json::Object(map) => self.object(map.iter(), Self::value),
            scalar => self.text.push_str(&scalar.to_string()),
        }
    }

    /// An object with these entries, in their order.
    pub fn object<'a, V>(
        &mut self,
        entries: impl Iterator<Item = (&'a str, V)>,
        print: impl Fn(&mut Self, V),
    ) {
        self.lines(['{', '}'], entries, |printer, (key, value)| {
            push_quoted(&mut printer.text, key);
            printer.text.push_str(": ");
            print(printer, value);
        });
    }

    fn lines<T>(
        &mut self,
        [open, close]: [char; 2],
        items: impl Iterator<Item = T>,
        print: impl Fn(&mut Self, T),
    ) {
        self.text.push(open);
        self.depth += 1;
        let mut is_empty = true;
        for item in items {
            if !is_empty {
                self.text.push(',');
            }
            is_empty = false;
            self.new_line();
            print(self, item);
        }
        self.depth -= 1;
        if !is_empty {
            self.new_line();
        }
        self.text.push(close);
    }

    #[inline]
    fn new_line(&mut self) {
        // Copying a fixed length and cutting it back is quicker than copying the right one.
        let end = self.text.len() + 1 + INDENT.len() * self.depth;
        self.text.push_str(MARGIN);
        while self.text.len() < end {
            self.text.push_str(INDENT);
        }
        self.text.truncate(end);
    }
}

#[cfg(test)]
mod tests {
    use crate::{Json, Template, json};

    #[test]
    fn the_bytes_are_those_of_serde_json() {
        let awkward = ('\0'..='\u{a0}').flat_map(|character| {
            [0, 7, 8, 15, 16, 40].map(|before| format!("{}{character}é", "x".repeat(before)))
        });
        let texts = Json::Object(awkward.map(|text| (text.clone(), text)).collect());
        let deep = (0..40).fold(json!([[], {}]), |inner, _| Json::single("a", vec![inner]));
        let resource = json!({"Metadata": [null, true, -1, 1.5], "Properties": {}, "Type": "T"});
        let resources = json!({"A": resource, "B": 1, "C": {}});
        let json = json!({"Resources": resources, "Description": texts, "Other": deep});

        assert_eq!(json.to_pretty(), serde_json::to_string_pretty(&json).unwrap());
        let template = Template::new(json);
        assert_eq!(template.to_pretty(), serde_json::to_string_pretty(&template).unwrap() + "\n");
    }
}
