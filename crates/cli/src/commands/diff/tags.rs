//! Tags by their keys, whether a template holds them as a list or as a map.

use std::collections::{BTreeMap, BTreeSet};

use eksynth_analysis::diff::{Change, PropertyChange, StackDiff, one_line};
use eksynth_core::{Json, pointer};

/// One tag that comes, goes or changes.
#[derive(PartialEq)]
pub struct TagEdit {
    pub key: String,
    pub before: Option<String>,
    pub after: Option<String>,
}

/// The edits of the stack's own tags, which reach nearly every resource.
pub fn of_stack(diff: &StackDiff) -> Vec<TagEdit> {
    let own = diff.changes.iter().filter(|change| change.type_name == Change::STACK);
    own.flat_map(|change| &change.properties).filter_map(in_map).collect()
}

/// Whether all that a change does is to repeat edits of the stack's tags.
pub fn only_repeats(property: &PropertyChange, of_stack: &[TagEdit]) -> bool {
    let edits = in_list(property).or_else(|| Some(vec![in_map(property)?]));
    property.pointer.starts_with("/Properties")
        && !property.replaces
        && edits.is_some_and(|edits| edits.iter().all(|edit| of_stack.contains(edit)))
}

fn in_map(property: &PropertyChange) -> Option<TagEdit> {
    let (parent, _) = property.pointer.rsplit_once('/')?;
    if !parent.ends_with("/Tags") || property.cause.is_some() {
        return None;
    }
    let value = |json: &Json| (!json.is_null()).then(|| one_line(json));
    Some(TagEdit {
        key: pointer::segments(&property.pointer).last()?.into_owned(),
        before: value(&property.before),
        after: value(&property.after),
    })
}

/// `None` unless the values are lists of tags, and some tag's value differs.
pub fn in_list(property: &PropertyChange) -> Option<Vec<TagEdit>> {
    let mut before = by_key(&property.before)?;
    let mut after = by_key(&property.after)?;
    let keys: BTreeSet<_> = before.keys().chain(after.keys()).cloned().collect();
    let edits = keys.into_iter().map(|key| TagEdit {
        before: before.remove(&key),
        after: after.remove(&key),
        key,
    });
    let edits: Vec<_> = edits.filter(|edit| edit.before != edit.after).collect();
    (!edits.is_empty()).then_some(edits)
}

/// A launch template has a list of tags for each thing that it launches; those count as one.
fn by_key(list: &Json) -> Option<BTreeMap<String, String>> {
    if !list.is_null() {
        list.as_array()?;
    }
    let mut tags = BTreeMap::new();
    for item in list.items() {
        if item.get("ResourceType").is_some() {
            tags.extend(by_key(&item["Tags"])?);
        } else if item.get("Effect").is_none() {
            tags.insert(one_line(item.get("Key")?), one_line(item.get("Value")?));
        } else {
            return None;
        }
    }
    Some(tags)
}
