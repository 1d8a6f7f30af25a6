use std::collections::BTreeMap;

use eksynth_core::de::Toggle;
use eksynth_core::{Json, Value};
use serde::{Deserialize, Deserializer};

use crate::{assert_errors, document};

#[derive(Debug, Default, Deserialize, PartialEq)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
struct Group {
    name: Option<String>,
    size: u8,
    spot: bool,
    effect: Option<Effect>,
    labels: BTreeMap<String, String>,
    taints: Vec<Taint>,
    #[serde(deserialize_with = "even")]
    even: u32,
    free: Json,
    nested: BTreeMap<String, Toggle<Group>>,
}

#[derive(Debug, Deserialize, PartialEq)]
struct Taint {
    key: String,
    effect: Effect,
}

#[derive(Debug, Deserialize, PartialEq)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
enum Effect {
    NoSchedule,
    NoExecute,
}

fn even<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u32, D::Error> {
    let number = u32::deserialize(deserializer)?;
    number
        .is_multiple_of(2)
        .then_some(number)
        .ok_or_else(|| serde::de::Error::custom("it is odd; add one"))
}

fn read(text: &str) -> Result<Group, Vec<eksynth_core::Diagnostic>> {
    let document = document(text);
    document.deserialize(document.root())
}

#[test]
fn text_is_taken_as_typed() {
    let group = read("labels: {a: 1.30, b: 012345678901, c: True, d: on, 1.10: e}").unwrap();
    let labels: Vec<_> = group.labels.iter().map(|(key, value)| format!("{key}={value}")).collect();
    assert_eq!(labels, ["1.10=e", "a=1.30", "b=012345678901", "c=True", "d=on"]);
}

#[test]
fn numbers_and_booleans_may_be_quoted() {
    assert_eq!(
        read("{size: \"3\", spot: 'TRUE'}"),
        Ok(Group { size: 3, spot: true, ..Group::default() })
    );
}

#[test]
fn an_empty_value_means_the_default_at_any_depth() {
    let empty = "{name: , size: , spot: ~, labels: , taints: , even: null}";
    assert_eq!(read(empty), Ok(Group::default()));
    let nested = read(&format!("nested: {{a: , b: {empty}}}")).unwrap().nested;
    assert!(
        nested.len() == 2 && nested.values().all(|group| *group == Toggle::On(Group::default()))
    );
}

#[test]
fn variants_ignore_case_and_separators() {
    for typed in ["NO_SCHEDULE", "NoSchedule", "no-schedule"] {
        assert_eq!(read(&format!("effect: {typed}")).unwrap().effect, Some(Effect::NoSchedule));
    }
}

#[test]
fn free_form_values_are_those_of_to_json() {
    let text = "free: [1.30, 1.5, -2, 18446744073709551615, '3', 012, true, ~, !Ref A]";
    assert_eq!(read(text).unwrap().free, document(text).to_json()["free"]);
}

#[test]
fn a_value_takes_any_scalar_or_a_function_but_not_null() {
    let document = document("[1.30, !ImportValue x, ~, {a: b}]");
    let errors = document.deserialize::<Vec<Value<String>>>(document.root()).unwrap_err();
    assert_errors(
        &errors,
        &["1:24 wrong-value: *found no value", "1:27 wrong-value: *found a map"],
    );
}

#[test]
fn every_error_of_a_file_is_reported_once_on_its_own_line() {
    let text = "\
nmae: a
name: !Ref B
size: 010
spot: yes
labels: {a: ~, b: [c]}
taints:
  - {key: a, effect: Never}
  - {kye: a, effect: NoExecute}
  - {key: , effect: NoExecute}
  - key: a
nested:
  inner:
    even: 3
    size: 300
    labels: !Ref C
    colour:
";
    let wanted = [
        "1:1 unknown-key: unknown key `nmae` | did you mean `name`?",
        "2:7 wrong-value: expected text, found a function",
        "3:7 wrong-value: *leading zero",
        "4:7 wrong-value: expected true or false, found `yes`",
        "5:10 wrong-value: expected text, found no value",
        "5:16 wrong-value: expected text, found a list",
        "7:22 wrong-value: unknown value `Never` | use `NO_SCHEDULE` or `NO_EXECUTE`",
        "8:6 unknown-key: *did you mean `key`?",
        "9:6 missing-key: `key` has no value",
        "10:5 missing-key: *`effect`",
        "13:11 wrong-value: it is odd | add one",
        "14:11 wrong-value: 300 is out of range | use a value from 0 to 255",
        "15:13 wrong-value: expected a map, found a function",
        "16:5 unknown-key: unknown key `colour`",
    ];
    assert_errors(&read(text).unwrap_err(), &wanted);
}

#[test]
fn an_error_in_an_anchor_is_reported_once() {
    assert_errors(
        &read("nested: {a: &a {size: x}, b: *a, c: {<<: *a}}").unwrap_err(),
        &["1:23 wrong-value"],
    );
}

#[test]
fn invisible_characters_are_escaped_in_messages() {
    assert_errors(
        &read(r#""na\e\u200Bme": a"#).unwrap_err(),
        &[r"1:1 unknown-key: unknown key `na\u{1b}\u{200b}me`"],
    );
}

#[test]
fn a_missing_space_after_a_colon_in_braces_is_named() {
    assert_errors(&read("labels: {pool:gpu}").unwrap_err(), &["1:10 *did you mean `pool: gpu`?"]);
}
