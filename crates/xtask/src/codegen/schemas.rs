//! The constant data behind `eksynth_aws::schema`.

use std::collections::HashMap;
use std::fmt::Write;

use anyhow::Result;
use heck::ToUpperCamelCase;
use serde_json::Value;

use super::model::{Resource, Shape, entries, strings};

pub fn table(resources: &[Resource]) -> Result<String> {
    let mut statics = Statics::default();
    let mut table = String::new();
    for resource in resources {
        let attributes: Vec<_> = resource
            .attributes
            .iter()
            .map(|(name, kind)| {
                format!("Attribute {{ name: {name:?}, kind: AttributeKind::{kind:?} }}")
            })
            .collect();
        let tags = match resource.tag_style() {
            Some(style) => format!("Some(TagStyle::{})", style.to_upper_camel_case()),
            None => "None".into(),
        };
        let deletes_first = resource.root.keywords["replacementStrategy"] == "delete_then_create";
        writeln!(table, "    ResourceSchema {{")?;
        writeln!(table, "        type_name: {:?},", resource.spec.name)?;
        writeln!(table, "        properties: {},", statics.schema(&resource.root)?)?;
        writeln!(table, "        attributes: &[{}],", attributes.join(", "))?;
        for (field, list) in [
            ("create_only", "createOnlyProperties"),
            ("conditionally_create_only", "conditionalCreateOnlyProperties"),
            ("primary_identifier", "primaryIdentifier"),
        ] {
            writeln!(table, "        {field}: &{:?},", resource.pointers(list))?;
        }
        writeln!(table, "        name_property: {:?},", resource.spec.name_property)?;
        writeln!(table, "        tags: {tags},")?;
        writeln!(table, "        deletes_before_replacing: {deletes_first},\n    }},")?;
    }
    Ok(format!(
        "\nuse crate::schema::*;\n\npub(crate) static RESOURCES: &[ResourceSchema] = &[\n{table}];\n\n{}",
        statics.source
    ))
}

/// One static for each distinct schema, which keeps the binary and its relocations small.
#[derive(Default)]
struct Statics {
    numbers: HashMap<String, usize>,
    source: String,
}

impl Statics {
    /// An expression that borrows the static for `shape`.
    fn schema(&mut self, shape: &Shape) -> Result<String> {
        let mut fields = keyword_fields(shape);
        for (field, child) in [("items", &shape.items), ("values", &shape.values)] {
            if let Some(child) = child {
                fields.push(format!("{field}: Some({})", self.schema(child)?));
            }
        }
        let mut properties = String::new();
        for property in &shape.properties {
            let constructor = match (property.read_only, property.required) {
                (true, _) => "read_only",
                (false, true) => "required",
                (false, false) => "optional",
            };
            let schema = self.schema(&property.shape)?;
            write!(properties, "\n    {constructor}({:?}, {schema}),", property.name)?;
        }
        if !properties.is_empty() {
            fields.push(format!("properties: &[{properties}\n]"));
        }
        fields.push("..Schema::ANY".into());

        let body = fields.join(", ");
        let next = self.numbers.len();
        let number = *self.numbers.entry(body.clone()).or_insert(next);
        if number == next {
            writeln!(self.source, "static S{number}: Schema = Schema {{ {body} }};")?;
        }
        Ok(format!("&S{number}"))
    }
}

fn keyword_fields(shape: &Shape) -> Vec<String> {
    let keywords = &shape.keywords;
    let mut fields = Vec::new();
    let mut list = |field: &str, items: Vec<String>| {
        if !items.is_empty() {
            fields.push(format!("{field}: &[{}]", items.join(", ")));
        }
    };
    let types = shape.types().into_iter();
    list("types", types.map(|name| format!("Type::{}", name.to_upper_camel_case())).collect());
    list(
        "allowed_values",
        shape.allowed_values().iter().map(|value| format!("{value:?}")).collect(),
    );
    list("constraints", constraints(keywords));

    for (keyword, field) in [
        ("pattern", "pattern"),
        ("format", "format"),
        ("minLength", "min_length"),
        ("maxLength", "max_length"),
        ("minItems", "min_items"),
        ("maxItems", "max_items"),
    ] {
        match &keywords[keyword] {
            Value::String(text) => fields.push(format!("{field}: Some({text:?})")),
            Value::Number(number) => fields.push(format!("{field}: Some({number})")),
            _ => {}
        }
    }
    for field in ["minimum", "maximum"] {
        fields.extend(keywords[field].as_f64().map(|bound| format!("{field}: Some({bound:?})")));
    }
    for (keyword, field, unusual) in
        [("uniqueItems", "unique_items", true), ("insertionOrder", "insertion_order", false)]
    {
        if keywords[keyword] == unusual {
            fields.push(format!("{field}: {unusual}"));
        }
    }
    if keywords["additionalProperties"] == false && shape.values.is_none() {
        fields.push("allows_unknown_keys: false".into());
    }
    fields
}

fn constraints(keywords: &Value) -> Vec<String> {
    let mut found = Vec::new();
    let alternatives = keywords["anyOf"].as_array().into_iter().flatten();
    let one_required = |alternative: &'_ Value| match strings(&alternative["required"])[..] {
        [name] if entries(alternative).len() == 1 => Some(name.to_owned()),
        _ => None,
    };
    let any_of: Vec<_> = alternatives.map(one_required).collect::<Option<_>>().unwrap_or_default();
    for (variant, names) in [
        ("ExactlyOne", strings(&keywords["requiredXor"])),
        ("AtLeastOne", strings(&keywords["requiredOr"])),
        ("AtLeastOne", any_of.iter().map(String::as_str).collect()),
    ] {
        if !names.is_empty() {
            found.push(format!("Constraint::{variant}(&{names:?})"));
        }
    }
    for (keyword, variant) in [
        ("dependencies", "Requires"),
        ("dependentRequired", "Requires"),
        ("dependentExcluded", "Excludes"),
    ] {
        for (name, others) in entries(&keywords[keyword]) {
            found.push(format!("Constraint::{variant}({name:?}, &{:?})", strings(others)));
        }
    }
    found
}
