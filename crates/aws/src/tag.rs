use eksynth_core::{Properties, ToValue, Value};

/// One entry of a `Key` and `Value` tag list.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Tag {
    /// The tag's key.
    pub key: Value<String>,
    /// The tag's value.
    pub value: Value<String>,
}

impl Tag {
    /// A tag. Either part may be known only at deploy time.
    pub fn new(key: impl Into<Value<String>>, value: impl Into<Value<String>>) -> Self {
        Self { key: key.into(), value: value.into() }
    }
}

impl ToValue for Tag {
    fn to_value(&self) -> Value {
        Properties::new().set("Key", &Some(&self.key)).set("Value", &Some(&self.value)).finish()
    }
}
