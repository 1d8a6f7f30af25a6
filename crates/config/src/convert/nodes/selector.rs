//! `instanceSelector`, which eksctl answers by asking EC2 and we answer from the catalog.

use eksynth_aws::catalog::{self, Architecture, InstanceType};

use crate::convert::input::Field;

/// Keeps the list readable, and within what a managed group takes.
const MAX_TYPES: usize = 20;

/// The types that match. There are none without a selector, or for one that is reported as lost.
pub(super) fn select(selector: Field<'_>, region: &str) -> Vec<&'static str> {
    let vcpus = selector.get("vCPUs").number().filter(|count| *count > 0);
    let memory = memory_mib(selector.get("memory"));
    let architecture = selector.get("cpuArchitecture").one_of(&["x86_64", "amd64", "arm64"]);
    let devices = ["gpus", "neuron_devices"].map(|key| selector.get(key).number());
    let has_pattern = selector.get("allow").is_set() || selector.get("deny").is_set();
    let is_beyond_catalog = has_pattern || devices.iter().flatten().any(|count| *count > 0);
    let has_size = vcpus.is_some() || memory.is_some();
    if !has_size && !is_beyond_catalog && architecture.is_none() && devices == [None, None] {
        return Vec::new();
    }

    let architecture = match architecture {
        Some("arm64") => Architecture::Arm64,
        _ => Architecture::X86_64,
    };
    let matches = |it: &&InstanceType| {
        vcpus.is_none_or(|count| count == it.vcpus())
            && memory.is_none_or(|size| size == it.memory_mib())
            && it.architecture() == architecture
            && it.accelerator().is_none()
            && it.is_nitro()
            && !it.is_bare_metal()
            && it.offered_in_region(region) == Some(true)
    };
    let types = catalog::instance_types().iter().filter(matches).map(InstanceType::name);
    let types: Vec<_> = types.take(MAX_TYPES).collect();
    if types.is_empty() || !has_size || is_beyond_catalog {
        selector.lose("this needs a look-up in EC2; list the types that eksctl's dry run prints");
        return Vec::new();
    }
    selector.assume(
        format!("the selector becomes a list of {} types from eksynth's catalog", types.len()),
        "eksctl would ask EC2; check the list, and put the types that you prefer first",
    );
    types
}

/// From `4`, `4GiB` or `512 MiB`.
fn memory_mib(field: Field<'_>) -> Option<u32> {
    let text = field.text()?;
    let number = text.trim_end_matches(char::is_alphabetic);
    let unit = match text[number.len()..].to_ascii_lowercase().as_str() {
        "m" | "mb" | "mi" | "mib" => Some(1.0),
        "" | "g" | "gb" | "gi" | "gib" => Some(1024.0),
        _ => None,
    };
    let size = number.trim().parse::<f64>().ok().zip(unit).map(|(number, unit)| number * unit);
    if size.is_none() {
        field.refuse("a size such as `4GiB`");
    }
    size.map(|mib| mib as u32)
}
