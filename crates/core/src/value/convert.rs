//! From Rust values to [`Value`]s.

use std::collections::BTreeMap;

use super::{Expr, Value};
use crate::json::sort_entries;
use crate::{Json, Number, Text};

/// Anything that can stand in a template.
pub trait ToValue {
    /// A copy as an untyped value.
    fn to_value(&self) -> Value;

    /// The same, without a copy where none is needed.
    fn into_value(self) -> Value
    where
        Self: Sized,
    {
        self.to_value()
    }
}

impl<T> ToValue for Value<T> {
    fn to_value(&self) -> Value {
        Value::new(self.0.clone())
    }

    fn into_value(self) -> Value {
        self.cast()
    }
}

impl<T: ToValue + ?Sized> ToValue for &T {
    fn to_value(&self) -> Value {
        (**self).to_value()
    }
}

impl<T: ToValue> ToValue for Option<T> {
    fn to_value(&self) -> Value {
        self.as_ref().map_or(Value::absent(), T::to_value)
    }

    fn into_value(self) -> Value {
        self.map_or(Value::absent(), T::into_value)
    }
}

fn array(items: impl IntoIterator<Item = impl ToValue>) -> Value {
    Value::new(Expr::Array(items.into_iter().map(|item| item.into_value().0).collect()))
}

impl<T: ToValue> ToValue for [T] {
    fn to_value(&self) -> Value {
        array(self)
    }
}

impl<T: ToValue, const N: usize> ToValue for [T; N] {
    fn to_value(&self) -> Value {
        array(self)
    }

    fn into_value(self) -> Value {
        array(self)
    }
}

impl<T: ToValue> ToValue for Vec<T> {
    fn to_value(&self) -> Value {
        array(self)
    }

    fn into_value(self) -> Value {
        array(self)
    }
}

impl<K: AsRef<str>, T: ToValue> ToValue for BTreeMap<K, T> {
    fn to_value(&self) -> Value {
        Value::object(self.iter().map(|(key, value)| (key.as_ref(), value)))
    }
}

impl ToValue for str {
    fn to_value(&self) -> Value {
        self.into()
    }
}

/// Its strings are plain text; see [`Value::raw`] for dynamic references.
impl ToValue for Json {
    fn to_value(&self) -> Value {
        self.clone().into()
    }

    fn into_value(self) -> Value {
        self.into()
    }
}

impl From<Json> for Value {
    fn from(json: Json) -> Self {
        Self::new(Expr::from_json(json, |_| false))
    }
}

macro_rules! literals {
    ($($target:ty: $($source:ty),+ => $build:expr;)+) => {$(
        impl From<Value<$target>> for Value {
            fn from(value: Value<$target>) -> Self {
                value.cast()
            }
        }
        $(
            impl From<$source> for Value<$target> {
                #[inline]
                fn from(literal: $source) -> Self {
                    Self::new($build(literal.into()))
                }
            }

            impl From<$source> for Value {
                fn from(literal: $source) -> Self {
                    Value::<$target>::from(literal).cast()
                }
            }
        )+
    )+};
}

literals! {
    String: &str, String, &String, Text => Expr::String;
    bool: bool => Expr::Bool;
    i64: i64, i32, u32, u16, u8 => Expr::Number;
    f64: f64 => |value| Number::from_f64(value).map_or(Expr::NotFinite, Expr::Number);
}

macro_rules! scalars_to_value {
    ($($scalar:ty),+) => {$(
        impl ToValue for $scalar {
            fn to_value(&self) -> Value {
                self.to_owned().into()
            }

            fn into_value(self) -> Value {
                self.into()
            }
        }
    )+};
}

scalars_to_value!(String, Text, bool, i64, i32, u32, u16, u8, f64);

impl<T> From<&Value<T>> for Value<T> {
    fn from(value: &Value<T>) -> Self {
        value.clone()
    }
}

impl<T> From<Value<Vec<T>>> for Value {
    fn from(value: Value<Vec<T>>) -> Self {
        value.cast()
    }
}

impl<T> From<Value<BTreeMap<String, T>>> for Value {
    fn from(value: Value<BTreeMap<String, T>>) -> Self {
        value.cast()
    }
}

impl<T, V: Into<Value<T>>> FromIterator<V> for Value<Vec<T>> {
    fn from_iter<I: IntoIterator<Item = V>>(items: I) -> Self {
        array(items.into_iter().map(Into::<Value<T>>::into)).cast()
    }
}

impl<T, V: Into<Value<T>>, const N: usize> From<[V; N]> for Value<Vec<T>> {
    fn from(items: [V; N]) -> Self {
        items.into_iter().collect()
    }
}

impl<T, V: Into<Value<T>>> From<Vec<V>> for Value<Vec<T>> {
    fn from(items: Vec<V>) -> Self {
        items.into_iter().collect()
    }
}

impl<T, K: Into<Text>, V: Into<Value<T>>> FromIterator<(K, V)> for Value<BTreeMap<String, T>> {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(entries: I) -> Self {
        Value::object(entries.into_iter().map(|(key, value)| (key, value.into()))).cast()
    }
}

impl<T, K: Into<Text>, V: Into<Value<T>>, const N: usize> From<[(K, V); N]>
    for Value<BTreeMap<String, T>>
{
    fn from(entries: [(K, V); N]) -> Self {
        entries.into_iter().collect()
    }
}

impl<T, K: Into<Text>, V: Into<Value<T>>> From<BTreeMap<K, V>> for Value<BTreeMap<String, T>> {
    fn from(entries: BTreeMap<K, V>) -> Self {
        entries.into_iter().collect()
    }
}

/// Collects a struct's optional fields into an object, for implementing [`ToValue`].
#[derive(Debug, Default)]
pub struct Properties(Vec<(Text, Expr)>);

impl Properties {
    /// An object with no properties yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds the property if it is set.
    pub fn set(&mut self, name: &'static str, value: &Option<impl ToValue>) -> &mut Self {
        if let Some(value) = value {
            self.push(name, value.to_value());
        }
        self
    }

    // Not generic, so that generated code stays small.
    fn push(&mut self, name: &'static str, value: Value) {
        self.0.push((Text::from_static(name), value.0));
    }

    /// The object.
    pub fn finish(&mut self) -> Value {
        sort_entries(&mut self.0);
        Value::new(Expr::Object(std::mem::take(&mut self.0)))
    }
}
