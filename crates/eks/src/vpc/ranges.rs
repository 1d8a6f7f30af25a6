//! The fixed slots that a new VPC's subnets take in its ranges.

use std::net::Ipv4Addr;

use eksynth_core::{Diagnostic, Scope};
use ipnet::Ipv4Net;

use super::SubnetType;
use crate::codes::INVALID_VPC_RANGE;

const WIDEST_PREFIX: u8 = 16;
const NARROWEST_SUBNET: u8 = 28;

/// A range cut into equal shares: one private subnet for each zone, and a last share whose
/// first half holds the public subnets and whose second half the control plane's.
pub(super) struct Ranges {
    main: Shares,
    pods: Option<Shares>,
}

#[derive(Clone, Copy)]
struct Shares {
    range: Ipv4Net,
    bits: u8,
}

impl Shares {
    fn prefix(self) -> u8 {
        self.range.prefix_len() + self.bits
    }
}

impl Ranges {
    pub fn new(
        scope: &mut Scope<'_>,
        cidr: &str,
        pod_cidr: Option<&str>,
        main_zones: usize,
        all_zones: usize,
    ) -> Option<Self> {
        // Eighths of a /21 would leave public subnets below the /27 that a load balancer needs.
        let main = parse(scope, "cidr", cidr, 23)
            .map(|range| Shares { range, bits: if range.prefix_len() <= 20 { 3 } else { 2 } });
        let pods = pod_cidr.map(|cidr| {
            let range = parse(scope, "podCidr", cidr, 25)?;
            Some(Shares { range, bits: if main_zones <= 3 { 2 } else { 3 } })
        });
        let ranges = Self { main: main?, pods: pods.map_or(Some(None), |pods| pods.map(Some))? };

        let main_room = (1 << ranges.main.bits) - 1;
        let pod_room = ranges.pods.map_or(usize::MAX, |pods| 1 << pods.bits);
        let (key, room) =
            if main_room <= pod_room { ("cidr", main_room) } else { ("podCidr", pod_room) };
        if all_zones > room {
            let message = format!("`{key}` has room for {room} zones, but the VPC has {all_zones}");
            let diagnostic = Diagnostic::new(&INVALID_VPC_RANGE, message);
            scope.report(
                diagnostic.help("use fewer zones, or a wider range for a new VPC").field(key),
            );
            return None;
        }
        Some(ranges)
    }

    /// `None` for a pod subnet in a VPC without a pod range.
    pub fn subnet(&self, kind: SubnetType, slot: u32) -> Option<Ipv4Net> {
        let Shares { range, bits } = self.main;
        let last_share = part(range, self.main.prefix(), (1 << bits) - 1);
        let half = |index| part(last_share, last_share.prefix_len() + 1, index);
        Some(match kind {
            SubnetType::Private => part(range, self.main.prefix(), slot),
            SubnetType::Public => part(half(0), half(0).prefix_len() + bits, slot),
            SubnetType::ControlPlane => part(half(1), NARROWEST_SUBNET, slot),
            SubnetType::Pod => part(self.pods?.range, self.pods?.prefix(), slot),
        })
    }
}

fn part(range: Ipv4Net, prefix: u8, index: u32) -> Ipv4Net {
    let start = u32::from(range.network()) + (index << (32 - prefix));
    Ipv4Net::new_assert(Ipv4Addr::from(start), prefix)
}

fn parse(scope: &mut Scope<'_>, key: &str, text: &str, narrowest: u8) -> Option<Ipv4Net> {
    let (message, help) = match text.parse::<Ipv4Net>() {
        Err(_) => (format!("`{text}` is not an IPv4 range"), "write it like `10.0.0.0/16`".into()),
        Ok(range) if !(WIDEST_PREFIX..=narrowest).contains(&range.prefix_len()) => (
            format!(
                "{text} is too {}",
                if range.prefix_len() < WIDEST_PREFIX {
                    "wide for a VPC"
                } else {
                    "narrow to divide"
                }
            ),
            format!("use a prefix from /{WIDEST_PREFIX} to /{narrowest}"),
        ),
        Ok(range) if range != range.trunc() => (
            format!("{text} does not start at its first address"),
            format!("write {}", range.trunc()),
        ),
        Ok(range) => return Some(range),
    };
    scope.report(Diagnostic::new(&INVALID_VPC_RANGE, message).help(help).field(key));
    None
}
