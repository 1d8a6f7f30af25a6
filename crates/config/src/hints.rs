//! Help for an unknown key: our name for what pulumi-eks, eksctl or CDK call otherwise.

use eksynth_core::nearest;

use crate::keys::{BASES, CLUSTERS, Contents, Lineage, Settings, VPCS};
use crate::schema;

/// How many of the places that take a misplaced key are named, the outermost first.
const MAX_HOMES: usize = 2;

/// The kind of map that is being read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Level {
    Top,
    Vpc,
    Cluster,
}

impl Level {
    /// The keys of this level that this crate reads itself.
    pub(crate) fn own_keys(self) -> impl Iterator<Item = &'static str> {
        let lists: &[&[&str]] = match self {
            Self::Top => &[Settings::KEYS, &[CLUSTERS, VPCS, BASES]],
            Self::Vpc => &[Settings::KEYS, Contents::KEYS],
            Self::Cluster => &[Settings::KEYS, Contents::KEYS, Lineage::KEYS],
        };
        lists.iter().copied().flatten().copied()
    }

    /// A key that only the level's own map has, and none below it.
    fn marker(self) -> &'static str {
        match self {
            Self::Top => "assumeRoleArn",
            Self::Vpc => "natGateways",
            Self::Cluster => "enabledClusterLogTypes",
        }
    }
}

/// Other tools' keys, and what to write instead. A row applies in maps that have the first key
/// in its advice.
#[rustfmt::skip]
const FOREIGN: &[(&str, &str)] = &[
    // Top level and stacks
    ("cluster stacks metadata", "`clusters`, a map from name to cluster"),
    ("env", "`region` and `account`"),
    ("accountId", "`account`"),
    ("clusterTags", "`tags`"),
    ("cfnRoleArn cfnRoleARN", "`deployRoleArn`"),
    // Clusters
    ("kubernetesVersion k8sVersion", "`version`"),
    ("clusterName", "`name`"),
    ("vpcId subnetIds privateSubnetIds publicSubnetIds vpcSubnets vpcConfig", "`vpc`, with `id` and `privateSubnets` in it"),
    ("availabilityZones", "`vpc`, with `zones` in it"),
    ("serviceRole serviceRoleArn role", "`roleArn`"),
    ("endpointAccess clusterEndpoints", "`endpointPublicAccess` and `endpointPrivateAccess`"),
    ("privateCluster", "`endpointPublicAccess: false`, and `natGateways: none` under `vpc`"),
    ("cloudWatch clusterLogging logging", "`enabledClusterLogTypes`"),
    ("encryptionConfigKeyArn secretsEncryption secretsEncryptionKey encryptionConfig", "`encryptionKeyArn` or `createEncryptionKey`"),
    ("kubernetesServiceIpAddressRange kubernetesNetworkConfig", "`serviceIpv4Cidr` or `ipFamily`"),
    ("mastersRole", "`admins`"),
    ("roleMappings userMappings iamIdentityMappings accessConfig awsAuth", "`accessEntries` or `admins`"),
    ("iam podIdentityAssociations", "`serviceAccounts`"),
    ("withOIDC oidc", "`createOidcProvider`"),
    ("autoModeConfig computeConfig compute defaultCapacityType", "`autoMode`"),
    ("remoteNetworkConfig remoteNodeNetworks remotePodNetworks", "`remoteNetworks`"),
    ("outpostConfig", "`outpost`"),
    ("upgradePolicy", "`supportType`"),
    ("vpcCniOptions useDefaultVpcCni", "`vpcCni`"),
    ("corednsAddonOptions kubeProxyAddonOptions", "`addons`"),
    ("fargate", "`fargateProfiles`"),
    ("skipDefaultNodeGroup defaultCapacity defaultCapacityInstance nodeGroupOptions instanceType instanceTypes \
      desiredCapacity minSize maxSize", "`managedNodeGroups`, which has no default group"),
    // VPCs
    ("maxAzs availabilityZones azs numberOfAvailabilityZones availabilityZone", "`zones`"),
    ("cidrBlock ipAddresses", "`cidr`"),
    ("nat", "`natGateways`"),
    ("vpcId", "`id`"),
    ("subnets subnetIds privateSubnetIds publicSubnetIds", "`privateSubnets` and `publicSubnets`"),
    // Node groups
    ("instanceType instanceSelector", "`instanceTypes`, a list"),
    ("minSize maxSize desiredSize desiredCapacity minCapacity maxCapacity", "`scalingConfig: {minSize, desiredSize, maxSize}`"),
    ("desiredCapacity", "`desiredSize`"),
    ("volumeSize nodeRootVolumeSize", "`diskSize`"),
    ("volumeType nodeRootVolumeType", "`diskType`"),
    ("volumeIOPS nodeRootVolumeIops", "`diskIops`"),
    ("volumeThroughput nodeRootVolumeThroughput", "`diskThroughput`"),
    ("volumeKmsKeyID volumeEncrypted nodeRootVolumeEncrypted", "`diskKmsKeyId`; disks are always encrypted"),
    ("amiFamily", "`operatingSystem`"),
    ("ami imageId", "`amiId`"),
    ("spot", "`capacityType: SPOT`"),
    ("privateNetworking nodeAssociatePublicIpAddress", "`subnetType`"),
    ("subnets nodeSubnetIds", "`subnetIds`"),
    ("ssh keyName nodePublicKey", "`remoteAccess: {ec2SshKey}`"),
    ("efaEnabled", "`enableEfaSupport`"),
    ("maxPodsPerNode", "`maxPods`"),
    ("kubeletExtraConfig", "`kubeletConfig`"),
    ("nodeUserData", "`preBootstrapCommands`"),
    ("nodeUserDataOverride overrideBootstrapCommand", "`userData`"),
    ("nodeRole instanceRole instanceRoleARN", "`nodeRoleArn`"),
    ("securityGroups extraNodeSecurityGroups", "`securityGroupIds`"),
    ("disableIMDSv1", "`enableIMDSv2`"),
    ("disablePodIMDS", "`imdsHopLimit: 1`"),
    ("launchTemplateSpec", "`launchTemplate`"),
    ("bottlerocket", "`bottlerocketSettings`"),
    ("name", "`nodeGroupName`, or rely on the group's key"),
    // Add-ons and identity
    ("iam attachPolicyARNs managedPolicyArns", "`managedPolicies`"),
    ("attachPolicy inlinePolicies", "`policyStatements`"),
    ("wellKnownPolicies", "`presets`"),
    ("version", "`addonVersion`"),
    ("preserve", "`preserveOnDelete`"),
    ("principalArn", "`principal`"),
    ("accessPolicies", "`policies`"),
    ("groups", "`kubernetesGroups`"),
];

fn our_key(advice: &str) -> &str {
    advice.split(['`', ':']).nth(1).unwrap_or_default()
}

pub(crate) fn for_key(level: Level, key: &str, known: &[&str]) -> Option<String> {
    let is_own_map = known.contains(&level.marker());
    let own = level.own_keys().filter(|_| is_own_map);
    let known: Vec<&str> = known.iter().copied().chain(own.map(|key| -> &str { key })).collect();
    let applies = |(names, advice): &&(&str, &str)| {
        names.split(' ').any(|name| name.eq_ignore_ascii_case(key))
            && known.contains(&our_key(advice))
    };
    if let Some((_, advice)) = FOREIGN.iter().find(applies) {
        return Some(format!("use {advice}"));
    }
    if key.starts_with("x-") {
        return Some("keys that start with `x-` are ignored only at the top level".into());
    }
    if key.contains([':', '=']) {
        return None;
    }
    let near = nearest(key, known.iter().copied());
    let homes = schema::homes_of(key);
    let is_variant = |near: &str| near.to_lowercase().contains(&key.to_lowercase());
    match near {
        Some(near) if homes.is_empty() || is_variant(near) => {
            Some(format!("did you mean `{near}`?"))
        }
        _ if !homes.is_empty() => {
            let shown = homes[..homes.len().min(MAX_HOMES)].join(" or ");
            Some(format!("check its indentation: `{key}` is taken {shown}"))
        }
        _ => (level == Level::Top).then(|| "start it with `x-` if it only holds anchors".into()),
    }
}

#[cfg(test)]
mod tests {
    use super::{FOREIGN, our_key};
    use crate::schema::homes_of;

    #[test]
    fn every_hint_names_a_key_that_exists() {
        let keys = FOREIGN.iter().map(|(_, advice)| our_key(advice));
        assert_eq!(keys.filter(|key| homes_of(key).is_empty()).collect::<Vec<_>>(), [""; 0]);
    }
}
