//! Inherited tags, merged into a resource's own.

use std::collections::BTreeMap;

use crate::tree::TagForm;
use crate::{Json, Map, Tagging, Text};

/// Tags that the resource sets itself win. A tag property that is a function is left alone.
pub(super) fn merge(properties: &mut Map, tagging: Tagging, inherited: BTreeMap<Text, Json>) {
    if inherited.is_empty() && !properties.contains_key(tagging.property) {
        return;
    }
    let tags = properties.slot(tagging.property);
    if tags.is_null() {
        *tags = match tagging.form {
            TagForm::Map => Json::Object(Map::new()),
            TagForm::List | TagForm::AutoScaling => Json::Array(Vec::new()),
        };
    }
    let is_function = tags.intrinsic().is_some();
    match tags {
        Json::Object(own) if tagging.form == TagForm::Map && !is_function => {
            *own = inherited.into_iter().chain(std::mem::take(own)).collect();
        }
        Json::Array(own) => {
            for (key, value) in inherited {
                if own.iter().all(|tag| tag["Key"] != key.as_str()) {
                    let propagate = (tagging.form == TagForm::AutoScaling)
                        .then_some(("PropagateAtLaunch", Json::Bool(true)));
                    let entries = [("Key", Json::String(key)), ("Value", value)];
                    own.push(Json::Object(entries.into_iter().chain(propagate).collect()));
                }
            }
            own.sort_by(|a, b| a["Key"].cmp(&b["Key"]));
        }
        _ => {}
    }
}
