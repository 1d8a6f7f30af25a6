//! A search for a few bytes, eight at a time.
//!
//! A template's texts are many and short. The standard library's searches, and `memchr`'s, take
//! such text a byte at a time.

const ONES: u64 = u64::MAX / 0xFF;
const HIGH_BITS: u64 = ONES << 7;

/// Eight bytes of text.
#[derive(Clone, Copy, Debug)]
pub struct Word(u64);

impl Word {
    /// Whether one of them is `byte`.
    #[inline]
    pub fn has(self, byte: u8) -> bool {
        Self(self.0 ^ (ONES * u64::from(byte))).has_below(1)
    }

    /// Whether one of them is less than `limit`, which is ASCII.
    #[inline]
    pub fn has_below(self, limit: u8) -> bool {
        // Only such a byte gains its high bit by the subtraction.
        self.0.wrapping_sub(ONES * u64::from(limit)) & !self.0 & HIGH_BITS != 0
    }

    /// Whether all of them are ASCII.
    #[inline]
    pub fn is_ascii(self) -> bool {
        self.0 & HIGH_BITS == 0
    }
}

/// Whether any word of `text` passes `test`. Words may overlap, and a short text is filled with `a`.
#[inline]
pub fn any_word(text: &str, test: impl Fn(Word) -> bool) -> bool {
    let bytes = text.as_bytes();
    let Some(last) = bytes.last_chunk() else {
        let filler = ONES * u64::from(b'a');
        return test(Word(bytes.iter().fold(filler, |word, byte| word << 8 | u64::from(*byte))));
    };
    let passes = |word: &[u8; 8]| test(Word(u64::from_ne_bytes(*word)));
    passes(last) || bytes.as_chunks().0.iter().any(passes)
}

#[cfg(test)]
mod tests {
    use super::any_word;

    #[test]
    fn each_test_agrees_with_a_plain_search_at_every_place_in_text_of_every_length() {
        for character in ('\0'..='\u{100}').chain(['\u{f0000}']) {
            for length in 0..20 {
                for place in 0..=length {
                    let text =
                        format!("{}{character}{}", " ".repeat(place), "|".repeat(length - place));
                    assert_eq!(any_word(&text, |it| it.has(b'{')), character == '{', "{text:?}");
                    assert_eq!(any_word(&text, |it| it.has(0xF3)), character == '\u{f0000}');
                    assert_eq!(any_word(&text, |it| it.has_below(b' ')), character < ' ');
                    assert_eq!(any_word(&text, |it| !it.is_ascii()), !character.is_ascii());
                }
            }
        }
    }
}
