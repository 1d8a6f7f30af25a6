use eksynth_core::{DYNAMIC_REFERENCE, any_word};

use crate::rules::prelude::*;

code! {
    /// A template exceeds one of CloudFormation's fixed quotas.
    ///
    /// They are 500 resources; 200 each of outputs, parameters, mappings and keys of a mapping; 60
    /// dynamic references; 255 characters in a logical ID; 1,024 bytes of description; and 1 MB in
    /// all. Move some resources to a stack of their own.
    pub static CODE = Error "template-quota";
    source: cite!(cloudformation_guide, "cloudformation-limits.md", 28);
}

const SECTION_LIMITS: [(&str, usize); 4] =
    [("Resources", 500), ("Outputs", 200), ("Parameters", 200), ("Mappings", 200)];
const MAX_MAPPING_KEYS: usize = 200;
const MAX_ID_LENGTH: usize = 255;
const MAX_DESCRIPTION_BYTES: usize = 1024;
const MAX_DYNAMIC_REFERENCES: usize = 60;
const MAX_TEMPLATE_BYTES: usize = 1 << 20;

pub fn check<'a>(cx: Cx<'a>, out: &mut Findings<'a>) {
    let template = cx.json();
    let mut limit = |at: &'a Json, count: usize, most: usize, what: &str, help: &str| {
        if count > most {
            out.add(at, format!("there are {count} {what}, and CloudFormation allows {most}"))
                .help(help)
                .unallowable();
        }
    };
    let split = "move some of it to another stack";
    for (name, most) in SECTION_LIMITS {
        let section = &template[name];
        limit(section, section.entries().count(), most, "entries in this section", split);
        for (id, element) in section.entries() {
            limit(element, id.len(), MAX_ID_LENGTH, "characters in this logical ID", "shorten it");
        }
    }
    for (_, mapping) in template["Mappings"].entries() {
        limit(
            mapping,
            mapping.entries().count(),
            MAX_MAPPING_KEYS,
            "keys in this mapping",
            "split it in two",
        );
    }
    let description = &template["Description"];
    limit(
        description,
        description.as_str().map_or(0, str::len),
        MAX_DESCRIPTION_BYTES,
        "bytes of description",
        "shorten it",
    );
    let mut dynamic = Vec::new();
    limit(
        template,
        least_size(template, &mut dynamic),
        MAX_TEMPLATE_BYTES,
        "bytes or more in this template",
        split,
    );
    dynamic.sort_unstable();
    dynamic.dedup();
    limit(template, dynamic.len(), MAX_DYNAMIC_REFERENCES, "dynamic references", split);
}

/// About the size of compact JSON, and never more. Collects the dynamic references on the way.
fn least_size<'a>(json: &'a Json, dynamic: &mut Vec<&'a str>) -> usize {
    match json {
        Json::Array(items) => {
            1 + items.iter().map(|item| least_size(item, dynamic) + 1).sum::<usize>()
        }
        Json::Object(map) => {
            1 + map
                .iter()
                .map(|(key, value)| key.len() + 4 + least_size(value, dynamic))
                .sum::<usize>()
        }
        Json::String(text) => {
            if any_word(text, |word| word.has(b'{')) {
                dynamic.extend(
                    text.split(DYNAMIC_REFERENCE)
                        .skip(1)
                        .filter_map(|rest| Some(rest.split_once("}}")?.0)),
                );
            }
            text.len() + 2
        }
        _ => 1,
    }
}
