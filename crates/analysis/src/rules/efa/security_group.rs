use eksynth_aws::catalog::KubernetesVersion;

use crate::rules::prelude::*;

code! {
    /// No security group of an EFA interface is open to itself in both directions.
    ///
    /// EFA traffic has no IP addresses, so a rule for `0.0.0.0/0` does not let it out: the group needs
    /// an ingress and an egress rule for all protocols that name the group itself. Without them,
    /// collective communication hangs. EKS's cluster security group has both from Kubernetes 1.33.
    pub static CODE = Error "efa-security-group";
}

const CLUSTER_GROUP_SUFFICES_FROM: KubernetesVersion = KubernetesVersion::new(1, 33);

pub fn check<'a>(cx: Cx<'a>, out: &mut Findings<'a>) {
    for group in cx.node_groups() {
        let Some(interface) = group.efa_interfaces().next() else { continue };
        let groups = interface.get("Groups");
        let is_clusters =
            |it: Val<'a>| matches!(it.reference(), Some((_, Some("ClusterSecurityGroupId"))));
        let has_cluster_group =
            groups.members().any(is_clusters) || (groups.is_absent() && group.is_managed());
        if has_cluster_group
            && group.cluster.version().is_none_or(|it| it >= CLUSTER_GROUP_SUFFICES_FROM)
        {
            continue;
        }
        let lacks = |id: Val<'a>, direction| {
            let (rules, is_complete) = cx.security_rules(id, direction);
            let may_be_it = |rule: &SecurityRule<'a>| {
                rule.is_all_traffic() != Some(false)
                    && !rule.peer_group().is_absent()
                    && !rule.peer_group().differs(id)
            };
            (is_complete || is_clusters(id)) && !rules.iter().any(may_be_it)
        };
        if groups
            .members()
            .all(|id| Direction::BOTH.into_iter().any(|direction| lacks(id, direction)))
        {
            out.add(
                groups,
                "no security group of the EFA interface allows all traffic to and from itself",
            )
            .help("add an ingress and an egress rule for protocol -1 that name the group itself")
            .certain(!has_cluster_group);
        }
    }
}
