use std::net::Ipv4Addr;

use ipnet::Ipv4Net;

use crate::eval::Val;

const PRIVATE_BLOCKS: [Ipv4Net; 3] = [block(10, 0, 8), block(172, 16, 12), block(192, 168, 16)];

/// The range `first.second.0.0/prefix_length`.
pub(crate) const fn block(first: u8, second: u8, prefix_length: u8) -> Ipv4Net {
    Ipv4Net::new_assert(Ipv4Addr::new(first, second, 0, 0), prefix_length)
}

/// The block of RFC 1918 that holds a range.
pub(crate) fn private_block(range: Ipv4Net) -> Option<Ipv4Net> {
    PRIVATE_BLOCKS.into_iter().find(|block| block.contains(&range))
}

pub(crate) fn overlap(one: Ipv4Net, other: Ipv4Net) -> bool {
    one.contains(&other) || other.contains(&one)
}

impl Val<'_> {
    /// A known IPv4 range, without any host bits.
    pub fn ipv4_net(self) -> Option<Ipv4Net> {
        Some(self.text()?.parse::<Ipv4Net>().ok()?.trunc())
    }
}
