use eksynth_core::{Diagnostic, Value, join, pseudo};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::Role;
use crate::codes::INVALID_PRINCIPAL;

/// An IAM role or user: its ARN, or `role/NAME` or `user/NAME` in the stack's own account.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct Principal(pub(crate) Value<String>);

impl Principal {
    /// Its ARN.
    pub fn arn(&self) -> Value<String> {
        match (self.problem(), self.in_own_account()) {
            (Some(problem), _) => Value::unavailable(problem),
            (_, Some(name)) => {
                join!("arn:", pseudo::partition(), ":iam::", pseudo::account_id(), ":", name)
            }
            _ => self.0.clone(),
        }
    }

    pub(crate) fn in_own_account(&self) -> Option<&str> {
        self.0.as_str().filter(|text| !text.starts_with("arn:"))
    }

    pub(crate) fn problem(&self) -> Option<Diagnostic> {
        let text = self.in_own_account()?;
        if matches!(text.split_once('/'), Some(("role" | "user", name)) if !name.is_empty()) {
            return None;
        }
        let name = text.rsplit('/').next().filter(|name| !name.is_empty()).unwrap_or("NAME");
        let diagnostic =
            Diagnostic::new(&INVALID_PRINCIPAL, format!("`{text}` is not a principal"));
        Some(diagnostic.help(format!("write `role/{name}`, `user/{name}` or a whole ARN")))
    }
}

impl<T: Into<Value<String>>> From<T> for Principal {
    fn from(name_or_arn: T) -> Self {
        Self(name_or_arn.into())
    }
}

impl From<&Role> for Principal {
    fn from(role: &Role) -> Self {
        Self(role.arn())
    }
}

/// The ARN of a role that may be written `role/NAME`. Anything else is left for the checks.
pub(crate) fn role_arn(given: Value<String>) -> Value<String> {
    match given.as_str() {
        Some(text) if text.starts_with("role/") => Principal(given).arn(),
        _ => given,
    }
}
