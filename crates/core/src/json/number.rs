use std::fmt;

use compact_str::ToCompactString;

use crate::Text;

/// A JSON number that remembers its spelling, so that `1.30` can still be told from `1.3`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Number(Text);

impl Number {
    /// Reads a number in JSON's grammar, which has no leading zeros, `+`, hex or infinity.
    pub fn parse(text: &str) -> Option<Self> {
        let plausible = text.starts_with(|c: char| c == '-' || c.is_ascii_digit())
            && text.ends_with(|c: char| c.is_ascii_digit());
        (plausible && text.parse::<serde_json::Number>().is_ok()).then(|| Self(text.into()))
    }

    /// A float as a number, unless it is infinite or not a number.
    pub fn from_f64(value: f64) -> Option<Self> {
        serde_json::Number::from_f64(value).map(|number| Self(number.to_string().into()))
    }

    /// The number as it was spelled.
    #[inline]
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The number, if it is spelled as a whole one and fits.
    pub fn as_i64(&self) -> Option<i64> {
        self.0.parse().ok()
    }

    /// The nearest float.
    pub fn as_f64(&self) -> f64 {
        self.0.parse().unwrap_or(f64::NAN)
    }

    /// Whether writing the number as JSON gives its spelling back. `1.30` and `1e3` do not.
    #[doc(hidden)]
    pub fn keeps_spelling(&self) -> bool {
        (self.as_i64().is_some() && self.0 != "-0")
            || self.0 == self.to_serde().to_string().as_str()
    }

    pub(super) fn to_serde(&self) -> serde_json::Number {
        self.0.parse().expect("every constructor checks the grammar")
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

macro_rules! number_from {
    ($($integer:ty),+) => {$(
        impl From<$integer> for Number {
            fn from(value: $integer) -> Self {
                Self(value.to_compact_string().as_str().into())
            }
        }
    )+};
}

number_from!(u8, u16, i32, u32, i64, u64, usize);
