//! A VPC for EKS: a new one in a fixed layout, or one that exists.

mod endpoints;
mod existing;
mod network;
mod props;
mod ranges;
mod remote_routes;
mod subnets;
mod zones;

#[cfg(test)]
mod tests;

use eksynth_aws::ec2::CfnVpc;
use eksynth_core::{Construct, Handle, Late, Node, Scope, Value};

pub use existing::{ExistingSubnet, ExistingSubnets};
pub use props::{NatGateways, VpcProps, VpcPropsBuilder};
pub use subnets::SubnetType;
pub(crate) use subnets::{Layout, Subnet, Subnets};
pub use zones::Zones;

/// The handle of a VPC.
///
/// ```
/// # use eksynth_core::App;
/// # use eksynth_eks::{ClusterProps, NatGateways, VpcProps};
/// let mut app = App::new();
/// app.region("us-west-2");
/// let props = VpcProps::builder().cidr("10.8.0.0/16").nat_gateways(NatGateways::Single);
/// let vpc = app.stack("network").add("Vpc", props.build());
///
/// // In another stack, its IDs become imports.
/// let cluster = ClusterProps::builder().version("1.36").vpc(&vpc);
/// app.stack("demo").add("Cluster", cluster.build());
/// # assert!(app.render().diagnostics.is_empty());
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Vpc {
    node: Node,
    cfn: Option<CfnVpc>,
    id: Late<String>,
    /// In the order of [`SubnetType::ALL`].
    subnet_ids: [Late<Vec<String>>; 4],
}

/// What the clusters in a VPC ask of it.
#[derive(Default)]
struct Requests {
    ipv6: bool,
    has_cluster_in_own_stack: bool,
    endpoints: std::collections::BTreeSet<String>,
    remote_routes: Vec<remote_routes::RemoteRoute>,
}

impl Construct for VpcProps {
    type Handle = Vpc;

    fn build(self, scope: &mut Scope<'_>) -> Vpc {
        let subnet_ids = SubnetType::ALL.map(|_| scope.late());
        let vpc = Vpc { node: scope.node(), cfn: None, id: scope.late(), subnet_ids };
        match self.id.clone() {
            Some(id) => existing::build(scope, vpc, id, self),
            None => network::build(scope, vpc, self),
        }
    }
}

impl Vpc {
    /// Its ID.
    pub fn id(&self) -> Value<String> {
        self.id.value()
    }

    /// The IDs of its subnets of one kind, without those in `extra_zones`.
    pub fn subnet_ids(&self, kind: SubnetType) -> Value<Vec<String>> {
        self.subnet_ids[kind as usize].value()
    }

    /// The resource behind it; none for an existing VPC.
    pub fn cfn(&self) -> Option<CfnVpc> {
        self.cfn
    }

    /// Notes a cluster, when it is declared.
    pub(crate) fn add_cluster(&self, scope: &mut Scope<'_>, is_ipv6: bool) {
        let in_own_stack = scope.node().stack() == self.node.stack();
        let requests = scope.state_mut::<Requests>(self);
        requests.ipv6 |= is_ipv6;
        requests.has_cluster_in_own_stack |= in_own_stack;
        existing::declare(scope, self);
    }

    /// Makes an AWS service, such as `sts`, reachable from private subnets that have no NAT
    /// gateway. Does nothing in other VPCs. Call it before `Phase::Finish`.
    pub(crate) fn require_endpoint(&self, scope: &mut Scope<'_>, service: &str) {
        scope.state_mut::<Requests>(self).endpoints.insert(service.to_owned());
    }

    fn publish(&self, scope: &mut Scope<'_>, layout: Layout) {
        for kind in SubnetType::ALL {
            let ids = layout
                .select(kind, &[])
                .map_or_else(|missing| Value::unavailable(*missing), |it| it.ids);
            scope.settle(self.subnet_ids[kind as usize], ids);
        }
        *scope.state_mut(self) = layout;
    }
}

impl Handle for Vpc {
    fn node(&self) -> Node {
        self.node
    }
}
