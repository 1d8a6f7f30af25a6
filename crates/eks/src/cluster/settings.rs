//! The small types of a cluster's props.

use std::borrow::Cow;
use std::fmt;

use eksynth_core::de::SCALAR_AS_TEXT;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::value::MapAccessDeserializer;
use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};

use crate::support::keywords;
use crate::{Vpc, VpcProps};

keywords! {
    /// The kind of address that pods and services get.
    IpFamily {
        /// IPv4.
        Ipv4 = "ipv4",
        /// IPv6, in a dual-stack VPC.
        Ipv6 = "ipv6",
    }
}

keywords! {
    /// Where the cluster looks up IAM principals. It can move only towards `API`.
    AuthenticationMode {
        /// Access entries.
        Api = "API",
        /// Access entries and the `aws-auth` ConfigMap.
        ApiAndConfigMap = "API_AND_CONFIG_MAP",
        /// The `aws-auth` ConfigMap alone.
        ConfigMap = "CONFIG_MAP",
    }
}

keywords! {
    /// What happens when standard support for the cluster's version ends.
    SupportType {
        /// EKS upgrades the cluster.
        Standard = "STANDARD",
        /// The cluster stays, at a higher price.
        Extended = "EXTENDED",
    }
}

/// A cluster's VPC: the handle of one, or the props of one that is the cluster's own.
#[derive(Clone, Debug)]
pub struct ClusterVpc(pub(super) VpcSource);

#[derive(Clone, Debug)]
pub(super) enum VpcSource {
    Handle(Vpc),
    Props(Box<VpcProps>),
    /// One under a config file's `vpcs`, which its reader looks up.
    Name(String),
}

impl From<&Vpc> for ClusterVpc {
    fn from(vpc: &Vpc) -> Self {
        Self(VpcSource::Handle(*vpc))
    }
}

impl From<VpcProps> for ClusterVpc {
    fn from(props: VpcProps) -> Self {
        Self(VpcSource::Props(Box::new(props)))
    }
}

impl<'de> Deserialize<'de> for ClusterVpc {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_newtype_struct(SCALAR_AS_TEXT, VpcVisitor)
    }
}

struct VpcVisitor;

impl<'de> Visitor<'de> for VpcVisitor {
    type Value = ClusterVpc;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a VPC's settings, or the name of one under `vpcs`")
    }

    fn visit_newtype_struct<D: Deserializer<'de>>(self, inner: D) -> Result<ClusterVpc, D::Error> {
        inner.deserialize_any(self)
    }

    fn visit_str<E>(self, name: &str) -> Result<ClusterVpc, E> {
        Ok(ClusterVpc(VpcSource::Name(name.to_owned())))
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<ClusterVpc, A::Error> {
        VpcProps::deserialize(MapAccessDeserializer::new(map)).map(ClusterVpc::from)
    }
}

impl JsonSchema for ClusterVpc {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        "ClusterVpc".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        json_schema!({"anyOf": [{"type": "string"}, generator.subschema_for::<VpcProps>()]})
    }
}
