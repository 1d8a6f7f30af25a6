//! The keys and values of a config.

use eksynth_config::{BASES, CLUSTERS, Place, STACK_SECTIONS, VPCS};
use eksynth_core::pointer::{self, Step, Step::Index, Step::Key};

use super::{Choice, Cursor, Nature, Offer, catalog, resource, targets};
use crate::kind::Kind;
use crate::sketch::Role;

pub fn choices(cursor: &Cursor<'_>) -> Vec<Choice> {
    let mut choices = declared(&Place::at(&cursor.path));
    choices.extend(match &cursor.path[..] {
        [_, _, Key("resources"), _, below @ ..] => resource::choices(cursor.trail[3], below),
        [_, _, Key("overrides")] => {
            targets::resources(cursor, "").into_iter().map(Choice::into_key).collect()
        }
        [_, _, Key("overrides"), Key(target), Key(pointer), below @ ..] => {
            overridden(cursor, target, pointer, below)
        }
        [Key("region")] | [_, _, Key("region")] => catalog::regions(),
        [Key("allow"), Index(_)] | [_, _, Key("allow"), Index(_)] => codes(),
        [_, _, Key("version")] => catalog::versions(),
        [_, _, Key("addons")] => catalog::addons().into_iter().map(Choice::into_key).collect(),
        [_, _, Key("vpc")] => cursor.names_under(VPCS),
        [_, Key(own), Key("extends")] => others_under(cursor, &[BASES, CLUSTERS], own),
        [_, Key(own), Key("dependsOn"), Index(_)] => others_under(cursor, &STACK_SECTIONS, own),
        [map @ .., Key(key)] | [map @ .., Key(key), Index(_)]
            if catalog::takes_instance_types(key) =>
        {
            let is_declared = Place::at(map).keys().any(|(declared, _)| declared == *key);
            if is_declared { catalog::instance_types() } else { Vec::new() }
        }
        _ => Vec::new(),
    });
    choices
}

/// What the JSON Schema has at a place.
fn declared(place: &Place) -> Vec<Choice> {
    let keys = place.keys().map(|(key, meaning)| Choice::new(Nature::Key, key).meaning(meaning));
    let keywords =
        place.keywords().map(|(word, meaning)| Choice::new(Nature::Text, word).meaning(meaning));
    let booleans = if place.takes_boolean() { Choice::booleans() } else { Vec::new() };
    keys.chain(keywords).chain(booleans).collect()
}

fn codes() -> Vec<Choice> {
    let codes = eksynth_driver::all_codes();
    codes.map(|code| Choice::new(Nature::Text, code.name()).meaning(code.explanation())).collect()
}

fn others_under(cursor: &Cursor<'_>, sections: &[&str], own: &str) -> Vec<Choice> {
    let names = sections.iter().flat_map(|section| cursor.names_under(section));
    names.filter(|name| name.label != own).collect()
}

/// What may stand in an override of the construct `target`, below `pointer`.
fn overridden(cursor: &Cursor<'_>, target: &str, pointer: &str, below: &[Step<'_>]) -> Vec<Choice> {
    let segments: Vec<_> = pointer::segments(pointer).collect();
    let steps: Vec<_> = segments.iter().map(|it| Key(it)).chain(below.iter().copied()).collect();
    match (targets::schema_of(cursor, target), &steps[..]) {
        (Some(schema), [Key("Properties"), below @ ..]) => resource::properties(schema, below),
        _ => Vec::new(),
    }
}

/// The segment at the cursor, if that is in the JSON Pointer of an override.
pub fn pointer_offer(cursor: &Cursor<'_>) -> Option<Offer> {
    let [_, _, Key("overrides"), Key(target)] = cursor.path[..] else { return None };
    if cursor.kind != Kind::Config || cursor.mark.role() == Role::Value {
        return None;
    }
    let span = cursor.mark.span();
    let (before, after) = cursor.mark.text().split_at(cursor.offset - span.start);
    let end = cursor.offset + after.find('/').unwrap_or(after.len());
    let Some((parent, _)) = before.rsplit_once('/').filter(|(parent, _)| !parent.is_empty()) else {
        return Some((span.start..end, Choice::all(Nature::Reference, ["/Properties"])));
    };
    let mut keys = overridden(cursor, target, parent, &[]);
    keys.retain(|choice| choice.nature == Nature::Key);
    Some((span.start + parent.len() + 1..end, keys))
}
