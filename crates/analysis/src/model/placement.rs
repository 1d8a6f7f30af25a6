use std::fmt;

use super::{Cluster, Compute, ComputeKind, Subnet};
use crate::eval::{Resource, Stack};

/// Subnets that nodes or Fargate pods run in. It displays as what runs there.
#[derive(Clone, Copy)]
pub(crate) struct Placement<'a> {
    pub owner: Resource<'a>,
    /// `None` for the built-in pools of Auto Mode, which run in the cluster's own subnets.
    pub compute: Option<&'a Compute<'a>>,
    pub cluster: Option<&'a Cluster<'a>>,
    pub subnets: &'a [Subnet<'a>],
}

impl Placement<'_> {
    pub fn is(self, kind: ComputeKind) -> bool {
        self.compute.is_some_and(|compute| compute.kind == kind)
    }
}

impl fmt::Display for Placement<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let what = match self.compute.map(|compute| compute.kind) {
            None => "Auto Mode nodes",
            Some(ComputeKind::Fargate) => "pods",
            Some(_) => "nodes",
        };
        write!(f, "the {what} of {}", self.owner)
    }
}

impl<'a> Stack<'a> {
    /// Every placement that this stack is certain to create.
    pub fn placements(&'a self) -> impl Iterator<Item = Placement<'a>> {
        let groups = self.compute().map(|compute| Placement {
            owner: compute.resource,
            compute: Some(compute),
            cluster: compute.cluster.cluster,
            subnets: &compute.subnets,
        });
        let has_pools = |cluster: &&Cluster<'a>| {
            cluster.auto_mode == Some(true)
                && cluster.resource.at("ComputeConfig/NodePools").items().next().is_some()
        };
        groups.chain(self.clusters().filter(has_pools).map(|cluster| Placement {
            owner: cluster.resource,
            compute: None,
            cluster: Some(cluster),
            subnets: &cluster.subnets,
        }))
    }
}
