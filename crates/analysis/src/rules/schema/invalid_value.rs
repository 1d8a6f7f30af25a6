use crate::rules::prelude::*;

code! {
    /// A property's value is not among those that its schema lists.
    ///
    /// AWS refuses it. Values are case-sensitive, and some differ from their spelling in
    /// Kubernetes: a taint's effect is `NO_SCHEDULE`. If AWS has added the value since this release
    /// of eksynth, allow the code.
    pub static CODE = Error "invalid-property-value";
}

/// A longer list of values would bury the help.
const MAX_LISTED: usize = 8;

pub fn check<'a>(cx: Cx<'a>, out: &mut Findings<'a>) {
    for property in
        cx.properties().iter().filter(|property| !property.schema.allowed_values.is_empty())
    {
        let Property { value, name, resource, used, schema, .. } = *property;
        let allowed = schema.allowed_values;
        let Some(text) = value.text().filter(|text| !allowed.contains(text)) else { continue };
        let bare = |text: &str| text.replace(['_', '-'], "").to_lowercase();
        let respelled = allowed.iter().find(|known| bare(known) == bare(text));
        // Some of EC2's older values are taken in any letter case.
        let may_pass = resource.type_name().starts_with("AWS::EC2::")
            && respelled.is_some_and(|known| known.eq_ignore_ascii_case(text));
        let finding = out
            .add(value, format!("`{value}` is not a value of `{name}`"))
            .certain(used && !may_pass);
        let all = format!("use {}", either(allowed));
        match respelled {
            Some(known) => finding.help(format!("write it as `{known}`")),
            None if allowed.len() <= MAX_LISTED || value.int().is_some() => finding.help(all),
            None => finding.suggest(text, allowed.iter().copied(), all),
        };
    }
}
