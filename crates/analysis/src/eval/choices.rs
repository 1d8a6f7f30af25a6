//! The other ways in which a template is meant to be deployed, such as `prod` beside `dev`.

use eksynth_core::{Json, Template};

/// Each choice costs one more run of the rules.
const MAX_CHOICES: usize = 16;
/// A switch often has to change together with another parameter, so alone it proves nothing.
const SWITCH_VALUES: [&str; 8] = ["true", "false", "yes", "no", "on", "off", "enabled", "disabled"];

/// One of a parameter's `AllowedValues`, taken in place of its default.
#[derive(Clone, Copy)]
pub(crate) struct Choice<'a> {
    /// The position of the parameter's stack in the assembly.
    pub stack: usize,
    pub parameter: &'a str,
    pub value: &'a Json,
}

impl<'a> Choice<'a> {
    /// The choices that pick another row of a mapping, or that a condition tests.
    pub fn all(template: &'a Template, stack: usize) -> impl Iterator<Item = Self> {
        let of_parameter = move |(parameter, declaration): (&'a str, &'a Json)| {
            let values = declaration["AllowedValues"].items();
            let is_choice = !values.iter().all(is_switch_value)
                && matches!(declaration["Type"].as_str(), Some("String" | "Number"))
                && selects(template.json(), parameter);
            let default = declaration["Default"].as_text();
            let others = values.iter().filter(move |it| is_choice && it.as_text() != default);
            others.map(move |value| Self { stack, parameter, value })
        };
        template.json()["Parameters"].entries().flat_map(of_parameter).take(MAX_CHOICES)
    }
}

fn is_switch_value(value: &Json) -> bool {
    value.as_text().is_none_or(|text| SWITCH_VALUES.iter().any(|it| text.eq_ignore_ascii_case(it)))
}

fn selects(template: &Json, parameter: &str) -> bool {
    let is_parameter = |json: &Json| json["Ref"].as_str() == Some(parameter);
    let looks_up = |json: &Json| json["Fn::FindInMap"].items().iter().any(is_parameter);
    template["Conditions"].find(&is_parameter).is_some() || template.find(&looks_up).is_some()
}
