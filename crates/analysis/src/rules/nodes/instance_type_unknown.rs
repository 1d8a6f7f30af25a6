use eksynth_aws::catalog::{self, InstanceType};

use crate::rules::prelude::*;

code! {
    /// The catalog has no such instance type.
    ///
    /// It is an error where the family is known and has no such size, or the name has no size at all.
    /// An unknown family may be newer than the catalog, and gets a warning. To use such a type, name
    /// its `amiType` and allow this code.
    pub static CODE = Error "unknown-instance-type";
}

pub fn check<'a>(cx: Cx<'a>, out: &mut Findings<'a>) {
    for at in cx.node_groups().flat_map(Compute::instance_type_names) {
        let Some(name) = at.text().filter(|name| !catalog::is_instance_type_name(name)) else {
            continue;
        };
        let names = || catalog::instance_types().iter().map(InstanceType::name);
        let (family, size) = name.split_once('.').unwrap_or_default();
        let mut siblings: Vec<_> = catalog::instance_types()
            .iter()
            .filter(|it| it.name().split('.').next() == Some(family))
            .collect();
        siblings.sort_by_key(|it| (it.vcpus(), it.memory_mib()));
        let is_well_formed = !family.is_empty()
            && family.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-'));
        let finding = out.add(
            at,
            format!("there is no instance type `{at}` in the catalog of {}", catalog::DATE),
        );
        if !siblings.is_empty() {
            let sizes: Vec<_> =
                siblings.iter().filter_map(|it| it.name().split('.').nth(1)).collect();
            finding.help(format!("{family} comes in {}", either(&sizes)));
        } else if is_well_formed && is_size(size) {
            finding.help("check the family's spelling; if it is newer, allow this code").warning();
        } else {
            finding.suggest(name, names(), "write a family and a size, as in `m7g.large`");
        }
    }
}

/// A new family may bring a size that no other has.
fn is_size(size: &str) -> bool {
    let count =
        size.strip_suffix("xlarge").or_else(|| size.strip_prefix("metal-")?.strip_suffix("xl"));
    count.is_some_and(|count| count.parse::<u16>().is_ok())
        || matches!(size, "nano" | "micro" | "small" | "medium" | "large" | "xlarge" | "metal")
}
