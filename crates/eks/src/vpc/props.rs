use bon::Builder;
use eksynth_core::Value;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{ExistingSubnets, Zones};
use crate::support::{collect, keywords};

keywords! {
    /// How private subnets reach the internet.
    NatGateways {
        /// One NAT gateway in each zone.
        PerZone = "perZone",
        /// One for all zones: cheaper, but all lose their way out when its zone fails.
        Single = "single",
        /// None. The VPC endpoints that the cluster needs are created instead.
        None = "none",
    }
}

/// A VPC. With `id` it is one that exists; otherwise it is created.
#[derive(Clone, Debug, Default, Builder, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, default)]
pub struct VpcProps {
    /// The IPv4 range, from /16 to /23. Each zone gets a large private subnet, a small public one
    /// and a /28 for the control plane, in fixed slots. For an existing VPC it only enables checks.
    /// Default: `10.0.0.0/16`.
    #[builder(into)]
    pub(super) cidr: Option<String>,
    /// A count, or a list of zone names or IDs. A count needs the stack's region. EKS lets no
    /// cluster change its zones. Default: 3, or 2 where the region has only two.
    #[builder(into)]
    pub(super) zones: Option<Zones>,
    /// Zones added later; add each at the end. They move no subnet, and only node groups that
    /// name them use them.
    #[builder(default, with = |zones: impl IntoIterator<Item = impl Into<String>>| collect(zones))]
    pub(super) extra_zones: Vec<String>,
    /// How private subnets reach the internet. Default: `perZone`.
    pub(super) nat_gateways: Option<NatGateways>,
    /// Whether there is an internet gateway, with public subnets. `false` implies
    /// `natGateways: none`. Default: `true`.
    pub(super) internet_gateway: Option<bool>,
    /// Further VPC endpoints, by service name, such as `ssm` or `logs`, or by full name.
    #[builder(default, with = |names: impl IntoIterator<Item = impl Into<String>>| collect(names))]
    pub(super) endpoints: Vec<String>,
    /// Dual stack, with an egress-only gateway. Default: `true` if a cluster in it has
    /// `ipFamily: ipv6`.
    pub(super) ipv6: Option<bool>,
    /// A secondary range with one pod subnet a zone, for the CNI's custom networking.
    #[builder(into)]
    pub(super) pod_cidr: Option<String>,
    /// The ID of an existing VPC. Nothing is then created, and nothing in it is changed.
    #[builder(into)]
    pub(super) id: Option<Value<String>>,
    /// The existing VPC's subnets for nodes.
    #[builder(into)]
    pub(super) private_subnets: Option<ExistingSubnets>,
    /// The existing VPC's subnets that route to an internet gateway.
    #[builder(into)]
    pub(super) public_subnets: Option<ExistingSubnets>,
    /// The existing VPC's subnets for the control plane. Default: the private subnets, or the
    /// public ones if there are no others.
    #[builder(into)]
    pub(super) control_plane_subnets: Option<ExistingSubnets>,
    /// The existing VPC's subnets for pods, for the CNI's custom networking.
    #[builder(into)]
    pub(super) pod_subnets: Option<ExistingSubnets>,
}

impl VpcProps {
    /// Whether these props describe a VPC that exists, and so add no resource to a stack.
    #[doc(hidden)]
    pub fn is_existing(&self) -> bool {
        self.id.is_some()
    }
}
