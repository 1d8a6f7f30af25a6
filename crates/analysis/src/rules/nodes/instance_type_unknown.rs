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
        let is_plausible = name.split_once('.').is_some_and(|(family, size)| {
            let known = || names().filter_map(|known| known.split_once('.'));
            let is_well_formed =
                family.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-'));
            is_well_formed
                && known().all(|known| known.0 != family)
                && known().any(|known| known.1 == size)
        });
        out.add(
            at,
            format!("there is no instance type `{at}` in the catalog of {}", catalog::DATE),
        )
        .suggest(name, names(), "check its spelling; if it is newer, allow this code")
        .certain(!is_plausible);
    }
}
