//! How a role reaches a pod.

use std::borrow::Cow;
use std::fmt;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::{self, Deserialize, Deserializer, SeqAccess, Visitor};

/// How a role's credentials reach a service account's pods.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Via {
    /// EKS Pod Identity. It needs nothing in Kubernetes, but works on neither Fargate nor Windows.
    #[default]
    PodIdentity,
    /// IAM roles for service accounts: an OIDC provider, and an annotation on the service account.
    Irsa,
    /// Both, while pods move from one to the other. In a file, `[podIdentity, irsa]`.
    Both,
}

const NAMES: &[&str] = &["podIdentity", "irsa"];

impl Via {
    pub(crate) fn pod_identity(self) -> bool {
        self != Self::Irsa
    }

    pub(crate) fn irsa(self) -> bool {
        self != Self::PodIdentity
    }
}

impl<'de> Deserialize<'de> for Via {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ViaVisitor)
    }
}

struct ViaVisitor;

impl<'de> Visitor<'de> for ViaVisitor {
    type Value = Via;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("podIdentity, irsa, or a list of both")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Via, E> {
        match text.to_ascii_lowercase().as_str() {
            "podidentity" => Ok(Via::PodIdentity),
            "irsa" => Ok(Via::Irsa),
            _ => Err(E::unknown_variant(text, NAMES)),
        }
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Via, A::Error> {
        let mut via = items.next_element()?.ok_or_else(|| de::Error::invalid_length(0, &self))?;
        while let Some(other) = items.next_element::<Via>()? {
            via = if other == via { via } else { Via::Both };
        }
        Ok(via)
    }
}

impl JsonSchema for Via {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        "Via".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        let one = json_schema!({"type": "string", "enum": NAMES});
        json_schema!({"anyOf": [one, {"type": "array", "items": one, "minItems": 1}]})
    }
}
