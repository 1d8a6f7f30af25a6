//! Finds the secrets of Kubernetes objects and Helm values that only their surroundings give away.

use eksynth_core::{Json, pointer};

use super::{ends_in_any, is_password, may_be_secret};

/// Charts take a map of secrets under such a key, by names that tell nothing.
const MAP_ENDINGS: [&str; 4] = ["secretdata", "secretenv", "secrets", "stringdata"];
/// Under such a key they take secrets among settings and the names of Secrets.
const GROUP_ENDINGS: [&str; 3] = ["credentials", "secret", "secrets"];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Within {
    Nothing,
    Group,
    Data,
}

/// The JSON Pointer of each such value. That includes all the data of a Secret, also of one that a
/// chart takes among its values.
pub fn in_kubernetes(json: &Json) -> Vec<String> {
    let mut found = Vec::new();
    collect(json, "", Within::Nothing, &mut found);
    found
}

fn collect(json: &Json, at: &str, within: Within, found: &mut Vec<String>) {
    let is_secret = match json {
        Json::String(_) | Json::Number(_) => within != Within::Nothing,
        Json::Bool(_) => within == Within::Data,
        _ => false,
    };
    if is_secret {
        found.push(at.to_owned());
    }
    for (index, item) in json.items().iter().enumerate() {
        collect(item, &format!("{at}/{index}"), within, found);
    }
    for (key, member) in json.entries() {
        let is_map = member.as_object().is_some();
        let is_data = (json["kind"] == "Secret" && key == "data") || ends_in_any(key, &MAP_ENDINGS);
        let is_group = is_password(key) || ends_in_any(key, &GROUP_ENDINGS);
        let inner = if within == Within::Data || (is_map && is_data) {
            Within::Data
        } else if is_group && member.as_text().is_none() {
            Within::Group
        } else if ends_in_any(key, &["name"]) {
            Within::Nothing
        } else {
            within
        };
        let at = pointer::child(at, key);
        // Charts take `token: {value: …}` beside `token: {existingSecret: …}`.
        if inner == Within::Nothing && may_be_secret(key) && member["value"].as_text().is_some() {
            collect(&member["value"], &pointer::child(&at, "value"), Within::Group, found);
        }
        collect(member, &at, inner, found);
    }
}

#[cfg(test)]
mod tests {
    use eksynth_core::json;

    use super::*;

    #[test]
    fn the_value_below_a_secrets_name_is_a_secret_and_its_settings_are_not() {
        let values = json!({
            "apiKey": {"value": "a", "existingSecretKey": "key"},
            "auth": {"type": "token", "token": {"value": 1234}},
            "basicAuth": {"value": true},
            "password": {"value": "c"},
            "replicas": {"value": 2}
        });
        let secrets = ["/apiKey/value", "/auth/token/value", "/password/value"];
        assert_eq!(in_kubernetes(&values), secrets);
    }
}
