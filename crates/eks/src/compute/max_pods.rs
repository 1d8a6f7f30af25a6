//! How many pods a node has addresses for.

use eksynth_aws::catalog::{InstanceType, instance_type};

/// The two pods that every node runs on the host's network, and which so need no address.
const HOST_NETWORK_PODS: u32 = 2;
const ADDRESSES_PER_PREFIX: u32 = 16;
const SMALL_NODE_CAP: u32 = 110;
const LARGE_NODE_CAP: u32 = 250;

/// The settings of the VPC CNI that change the count.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Addressing {
    pub prefixes: bool,
    pub custom_networking: bool,
}

/// The count that suits all of `instance_types`. `None` where the image's own count is right, which
/// is for the CNI's default mode, or where nothing is known.
pub(super) fn max_pods(instance_types: &[String], addressing: Addressing) -> Option<u32> {
    if addressing == Addressing::default() {
        return None;
    }
    let counts = instance_types.iter().filter_map(|name| match instance_type(name) {
        Some(known) => Some(count(known, addressing)),
        None => addressing.prefixes.then_some(SMALL_NODE_CAP),
    });
    counts.min()
}

fn count(instance: &InstanceType, addressing: Addressing) -> u32 {
    let interfaces =
        instance.default_card_interfaces().saturating_sub(addressing.custom_networking.into());
    let slots = interfaces * instance.ipv4_per_interface().saturating_sub(1);
    let per_slot =
        if addressing.prefixes && instance.is_nitro() { ADDRESSES_PER_PREFIX } else { 1 };
    let cap = if instance.vcpus() > 30 { LARGE_NODE_CAP } else { SMALL_NODE_CAP };
    (slots * per_slot + HOST_NETWORK_PODS).min(cap)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_count_follows_the_cni_and_the_smallest_type() {
        for (types, prefixes, custom_networking, expected) in [
            ("m5.large", false, false, None),
            ("m5.large", false, true, Some(20)),
            ("m5.large", true, false, Some(110)),
            ("m5.8xlarge", true, true, Some(250)),
            ("m5.8xlarge t3.micro", true, false, Some(34)),
            ("t2.medium", true, false, Some(17)),
            ("z99.large", true, false, Some(110)),
            ("z99.large", false, true, None),
        ] {
            let names: Vec<_> = types.split(' ').map(String::from).collect();
            let found = max_pods(&names, Addressing { prefixes, custom_networking });
            assert_eq!(found, expected, "{types}");
        }
    }
}
