use ipnet::Ipv4Net;

use super::types::{EGRESS_RULE, INGRESS_RULE, SECURITY_GROUP};
use crate::eval::{Stack, Val};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Direction {
    Ingress,
    Egress,
}

impl Direction {
    pub const BOTH: [Self; 2] = [Self::Ingress, Self::Egress];

    /// The property of a security group that lists such rules.
    pub fn property(self) -> &'static str {
        match self {
            Self::Ingress => "SecurityGroupIngress",
            Self::Egress => "SecurityGroupEgress",
        }
    }

    /// The type of a resource that is one such rule.
    pub fn type_name(self) -> &'static str {
        match self {
            Self::Ingress => INGRESS_RULE,
            Self::Egress => EGRESS_RULE,
        }
    }
}

/// An inline or separate rule. Its questions give `None` where an unknown value decides.
#[derive(Clone, Copy)]
pub(crate) struct SecurityRule<'a> {
    pub at: Val<'a>,
    pub direction: Direction,
}

impl<'a> SecurityRule<'a> {
    /// The security group at the other end.
    pub fn peer_group(self) -> Val<'a> {
        self.at.get(match self.direction {
            Direction::Ingress => "SourceSecurityGroupId",
            Direction::Egress => "DestinationSecurityGroupId",
        })
    }

    /// Whether the other end is an address range or a prefix list that may hold some of `range`.
    pub fn may_name_range(self, range: Option<Ipv4Net>) -> bool {
        match self.at.get("CidrIp").ipv4_net().zip(range) {
            Some((named, range)) => super::overlap(named, range),
            None => !self.peer_group().is_set(),
        }
    }

    pub fn is_all_traffic(self) -> Option<bool> {
        Some(matches!(self.at.get("IpProtocol").text()?, "-1" | "all"))
    }

    pub fn covers_tcp(self, port: i64) -> Option<bool> {
        let protocol = self.at.get("IpProtocol").text()?;
        if protocol.eq_ignore_ascii_case("tcp") || protocol == "6" {
            Some((self.at.get("FromPort").int()?..=self.at.get("ToPort").int()?).contains(&port))
        } else {
            self.is_all_traffic()
        }
    }
}

impl<'a> Stack<'a> {
    /// The rules that this stack and the group's own may give a security group.
    ///
    /// The flag tells whether that is all of them. A group without egress rules lets all traffic out.
    pub fn security_rules(
        &'a self,
        group: Val<'a>,
        direction: Direction,
    ) -> (Vec<SecurityRule<'a>>, bool) {
        let created = group.target(SECURITY_GROUP);
        let mut rules: Vec<_> =
            created.iter().flat_map(|it| it.get(direction.property()).members()).collect();
        rules.extend(
            self.parts_of(group, direction.type_name(), "GroupId").map(|it| it.properties()),
        );
        let complete = created.is_some_and(|group| !group.is_handed_over())
            && self.is_complete()
            && !self.has_undecided(direction.type_name(), "GroupId");
        (rules.into_iter().map(|at| SecurityRule { at, direction }).collect(), complete)
    }
}
