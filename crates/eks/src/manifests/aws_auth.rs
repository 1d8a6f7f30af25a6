//! The `aws-auth` ConfigMap, by which nodes join a cluster that has no access entries.

use eksynth_core::{Any, Phase, Scope, Value, intrinsic, object, short_hash};

use crate::support::next_step;
use crate::{AccessEntryType, Cluster};

pub(super) fn add(scope: &mut Scope<'_>, cluster: &Cluster) {
    let roles = std::mem::take(&mut cluster.needs(scope).aws_auth_roles);
    if roles.is_empty() {
        return;
    }
    let mut has_output = std::collections::BTreeSet::new();
    for (arn, _) in roles.iter().filter(|(arn, _)| arn.as_str().is_none()) {
        // A role from another stack has no output in this one.
        let hash = short_hash(&scope.describe(arn));
        if has_output.insert(hash.clone()) {
            cluster.output(scope, &["AwsAuthRole", &hash], arn.clone());
        }
    }
    let mappings = Value::<Vec<Any>>::set(roles.into_iter().map(|(arn, kind)| mapping(arn, kind)));
    let config_map = object! {
        "apiVersion" => "v1",
        "data" => object! { "mapRoles" => intrinsic::json_string(mappings) },
        "kind" => "ConfigMap",
        "metadata" => object! { "name" => "aws-auth", "namespace" => "kube-system" },
    };
    super::add(scope, config_map);
    let step = match cluster.is_existing() {
        true => {
            "Nodes join only once `aws-auth` maps their role. The printed `mapRoles` holds only \
                 this stack's roles: if the cluster has others, add these lines to its own."
        }
        false => "Nodes join only once `aws-auth`, which is among those objects, is applied.",
    };
    scope.defer(Phase::Override, move |scope| next_step(scope, step));
}

fn mapping(role_arn: Value<String>, kind: AccessEntryType) -> Value {
    let (node_name, further_group) = match kind {
        AccessEntryType::Ec2Windows => ("EC2PrivateDNSName", Some("eks:kube-proxy-windows")),
        AccessEntryType::FargateLinux => ("SessionName", Some("system:node-proxier")),
        AccessEntryType::HybridLinux => ("SessionName", None),
        _ => ("EC2PrivateDNSName", None),
    };
    let groups = [Some("system:bootstrappers"), Some("system:nodes"), further_group];
    object! {
        "groups" => groups,
        // `eksynth manifests` evaluates this: aws-auth matches a role only without its path.
        "rolearn" => object! { "Fn::WithoutRolePath" => role_arn },
        "username" => format!("system:node:{{{{{node_name}}}}}"),
    }
}
