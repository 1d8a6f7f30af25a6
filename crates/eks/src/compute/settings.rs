//! The values of shared keys that are more than a scalar.

use std::borrow::Cow;
use std::fmt;

use eksynth_core::Value;
use eksynth_core::de::SCALAR_AS_TEXT;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::value::MapAccessDeserializer;
use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer};

use crate::support::collect;

/// Who may log in to a group's nodes. With no source, no port is opened.
#[derive(Debug, Clone, Default, bon::Builder, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, default)]
pub struct RemoteAccess {
    /// The name of an EC2 key pair. Default: none.
    #[builder(into)]
    pub(super) ec2_ssh_key: Option<Value<String>>,
    /// Security groups whose members may connect. Default: none.
    #[builder(default, with = |ids: impl IntoIterator<Item = impl Into<Value<String>>>| collect(ids))]
    pub(super) source_security_group_ids: Vec<Value<String>>,
    /// IPv4 or IPv6 ranges that may connect. Default: none.
    #[builder(default, with = |cidrs: impl IntoIterator<Item = impl Into<Value<String>>>| collect(cidrs))]
    pub(super) source_cidrs: Vec<Value<String>>,
}

impl RemoteAccess {
    pub(super) fn has_sources(&self) -> bool {
        !self.source_security_group_ids.is_empty() || !self.source_cidrs.is_empty()
    }
}

/// A launch template of your own, by its ID or its name.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, default)]
pub struct LaunchTemplateRef {
    /// Its ID. Either this or `name` is required.
    pub(super) id: Option<Value<String>>,
    /// Its name. Either this or `id` is required.
    pub(super) name: Option<Value<String>>,
    /// Its version; a change replaces the nodes. Required for a self-managed group.
    ///
    /// Default: the template's default version when the group is created.
    pub(super) version: Option<Value<String>>,
}

impl LaunchTemplateRef {
    /// The template with this ID.
    pub fn from_id(id: impl Into<Value<String>>) -> Self {
        Self { id: Some(id.into()), ..Self::default() }
    }

    /// The template of this name.
    pub fn from_name(name: impl Into<Value<String>>) -> Self {
        Self { name: Some(name.into()), ..Self::default() }
    }

    /// Chooses a version of it.
    #[must_use]
    pub fn version(mut self, version: impl Into<Value<String>>) -> Self {
        self.version = Some(version.into());
        self
    }
}

/// The placement group that a group's nodes are in.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum PlacementGroup {
    /// None.
    Off,
    /// A new one of strategy `cluster`, which packs the nodes close together.
    New,
    /// The one of this name.
    Named(Value<String>),
}

impl From<bool> for PlacementGroup {
    fn from(on: bool) -> Self {
        if on { Self::New } else { Self::Off }
    }
}

impl From<&str> for PlacementGroup {
    fn from(name: &str) -> Self {
        Self::Named(name.into())
    }
}

impl From<Value<String>> for PlacementGroup {
    fn from(name: Value<String>) -> Self {
        Self::Named(name)
    }
}

impl<'de> Deserialize<'de> for PlacementGroup {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_newtype_struct(SCALAR_AS_TEXT, PlacementGroupVisitor)
    }
}

struct PlacementGroupVisitor;

impl<'de> Visitor<'de> for PlacementGroupVisitor {
    type Value = PlacementGroup;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("true, false or the name of a placement group")
    }

    fn visit_newtype_struct<D: Deserializer<'de>>(self, inner: D) -> Result<Self::Value, D::Error> {
        inner.deserialize_any(self)
    }

    fn visit_bool<E>(self, on: bool) -> Result<PlacementGroup, E> {
        Ok(on.into())
    }

    fn visit_str<E>(self, text: &str) -> Result<PlacementGroup, E> {
        Ok(text.to_ascii_lowercase().parse::<bool>().map_or_else(|_| text.into(), Into::into))
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<PlacementGroup, A::Error> {
        Value::<String>::deserialize(MapAccessDeserializer::new(map)).map(PlacementGroup::Named)
    }
}

impl JsonSchema for PlacementGroup {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        "PlacementGroup".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"type": ["boolean", "string", "object"]})
    }
}
