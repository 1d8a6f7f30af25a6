//! The JSON that templates are made of.
//!
//! A tree of `serde_json::Value` takes several times the memory, and loses a number's spelling.

mod map;
mod number;
pub mod pointer;
mod print;
mod serde_impls;

use std::fmt;
use std::ops::Index;

pub use map::Map;
pub(crate) use map::sort_entries;
pub use number::Number;
pub(crate) use print::Printer;
pub use print::push_quoted;
pub(crate) use serde_impls::JsonVisitor;

use crate::Text;

/// A JSON value whose object keys are always sorted, so equal values print the same bytes.
///
/// Indexing never panics: a missing key or item is `Null`.
#[derive(Clone, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Json {
    /// `null`.
    #[default]
    Null,
    /// `true` or `false`.
    Bool(bool),
    /// A number, as it was spelled.
    Number(Number),
    /// A string.
    String(Text),
    /// An array.
    Array(Vec<Json>),
    /// An object.
    Object(Map),
}

static NULL: Json = Json::Null;

impl Json {
    /// An object with one entry, the form of every intrinsic function.
    pub fn single(key: impl Into<Text>, value: impl Into<Json>) -> Self {
        Self::Object(Map::from_sorted(vec![(key.into(), value.into())]))
    }

    /// Whether this is `null`.
    pub fn is_null(&self) -> bool {
        matches!(self, Self::Null)
    }

    /// The boolean, if this is one.
    pub fn as_bool(&self) -> Option<bool> {
        match self {
            Self::Bool(value) => Some(*value),
            _ => None,
        }
    }

    /// The number, if this is a whole one.
    pub fn as_i64(&self) -> Option<i64> {
        match self {
            Self::Number(number) => number.as_i64(),
            _ => None,
        }
    }

    /// The string, if this is one.
    #[inline]
    pub fn as_str(&self) -> Option<&str> {
        match self {
            Self::String(text) => Some(text),
            _ => None,
        }
    }

    /// A string, number or boolean as text, which is how CloudFormation passes all three.
    #[inline]
    pub fn as_text(&self) -> Option<&str> {
        match self {
            Self::String(text) => Some(text),
            Self::Number(number) => Some(number.as_str()),
            Self::Bool(value) => Some(if *value { "true" } else { "false" }),
            _ => None,
        }
    }

    /// The items, if this is an array.
    #[inline]
    pub fn as_array(&self) -> Option<&[Json]> {
        match self {
            Self::Array(items) => Some(items),
            _ => None,
        }
    }

    /// The entries, if this is an object.
    #[inline]
    pub fn as_object(&self) -> Option<&Map> {
        match self {
            Self::Object(map) => Some(map),
            _ => None,
        }
    }

    /// The entries for editing, if this is an object.
    pub fn as_object_mut(&mut self) -> Option<&mut Map> {
        match self {
            Self::Object(map) => Some(map),
            _ => None,
        }
    }

    /// The items of an array; nothing for any other value.
    #[inline]
    pub fn items(&self) -> &[Json] {
        self.as_array().unwrap_or_default()
    }

    /// The entries of an object in key order; nothing for any other value.
    #[inline]
    pub fn entries(&self) -> impl Iterator<Item = (&str, &Json)> {
        self.object_or_empty().iter()
    }

    #[inline]
    pub(crate) fn object_or_empty(&self) -> &Map {
        static EMPTY: Map = Map::new();
        self.as_object().unwrap_or(&EMPTY)
    }

    /// The value under `key`, if this is an object that has it.
    #[inline]
    pub fn get(&self, key: &str) -> Option<&Json> {
        self.as_object()?.get(key)
    }

    /// Like [`get`](Self::get), for editing.
    pub fn get_mut(&mut self, key: &str) -> Option<&mut Json> {
        self.as_object_mut()?.get_mut(key)
    }

    /// The name and argument, if this is a `Ref` or an `Fn::` function.
    #[inline]
    pub fn intrinsic(&self) -> Option<(&str, &Json)> {
        let map = self.as_object().filter(|map| map.len() == 1)?;
        map.iter().next().filter(|(name, _)| is_intrinsic_name(name))
    }

    /// Indented JSON text. `to_string` gives the compact form.
    pub fn to_pretty(&self) -> String {
        let mut printer = Printer::default();
        printer.value(self);
        printer.text
    }
}

#[inline]
pub(crate) fn is_intrinsic_name(key: &str) -> bool {
    key == "Ref" || key.starts_with("Fn::")
}

impl fmt::Display for Json {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&serde_json::to_string(self).map_err(|_| fmt::Error)?)
    }
}

impl fmt::Debug for Json {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if f.alternate() { f.write_str(&self.to_pretty()) } else { fmt::Display::fmt(self, f) }
    }
}

impl Index<&str> for Json {
    type Output = Json;

    #[inline]
    fn index(&self, key: &str) -> &Json {
        self.get(key).unwrap_or(&NULL)
    }
}

impl Index<usize> for Json {
    type Output = Json;

    #[inline]
    fn index(&self, index: usize) -> &Json {
        self.items().get(index).unwrap_or(&NULL)
    }
}

macro_rules! json_from {
    ($($variant:ident: $($source:ty),+;)+) => {$($(
        impl From<$source> for Json {
            fn from(value: $source) -> Self {
                Self::$variant(value.into())
            }
        }
    )+)+};
}

json_from! {
    Bool: bool;
    Number: Number, i32, u32, i64, u64;
    String: Text, &str, String, &String;
    Object: Map;
}

impl<T: Into<Json>> From<Vec<T>> for Json {
    fn from(items: Vec<T>) -> Self {
        Self::Array(items.into_iter().map(Into::into).collect())
    }
}

impl PartialEq<str> for Json {
    fn eq(&self, other: &str) -> bool {
        self.as_str() == Some(other)
    }
}

impl PartialEq<&str> for Json {
    fn eq(&self, other: &&str) -> bool {
        self == *other
    }
}

impl PartialEq<bool> for Json {
    fn eq(&self, other: &bool) -> bool {
        self.as_bool() == Some(*other)
    }
}

impl PartialEq<i64> for Json {
    fn eq(&self, other: &i64) -> bool {
        self.as_i64() == Some(*other)
    }
}

/// Builds a [`Json`] with the syntax of `serde_json::json!`.
#[macro_export]
macro_rules! json {
    ($($json:tt)+) => {
        $crate::Json::from($crate::de::__serde_json::json!($($json)+))
    };
}
