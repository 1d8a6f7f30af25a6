//! What the checks find in a node group leads back to the key that caused it.

use eksynth_tests::Project;
use serde_json::Value;

/// A code, and a group's keys with `|` between its lines. The finding belongs to the last line.
type Case = (&'static str, &'static str);

const SHARED: &[Case] = &[
    ("instance-architecture-mismatch", "instanceTypes:|  - m7i.large|  - m7g.large"),
    (
        "instance-architecture-mismatch",
        "amiType: AL2023_x86_64_STANDARD|instanceTypes: [m7g.large]",
    ),
    ("accelerator-image-mismatch", "amiType: AL2023_x86_64_NVIDIA|instanceTypes: [inf2.xlarge]"),
    (
        "unknown-instance-type",
        "amiType: AL2023_x86_64_STANDARD|instanceTypes:|  - m5.large|  - m5.medium",
    ),
    ("instance-too-small", "diskSize: 30|instanceTypes: [t3.micro]"),
    ("image-unavailable", "diskSize: 30|operatingSystem: AL2"),
    ("invalid-node-image", "operatingSystem: AL2023|amiId: my-image"),
    ("node-version-skew", "diskSize: 30|version: '1.32'"),
    ("invalid-group-size", "scalingConfig:|  minSize: 1|  maxSize: 2|  desiredSize: 5"),
    ("disk-too-small", "diskType: gp3|diskSize: 10"),
    ("invalid-volume", "diskType: gp2|diskThroughput: 200"),
    ("invalid-volume", "diskType: gp2|diskIops: 4000"),
    ("wrong-disk-sized", "operatingSystem: Bottlerocket|diskSize: 99|diskDeviceName: /dev/xvda"),
    (
        "reserved-node-label",
        "kubeletExtraArgs: --v=2|labels: {node-role.kubernetes.io/worker: 'true'}",
    ),
    (
        "reserved-node-label",
        "preBootstrapCommands: [date]|kubeletExtraArgs: --node-labels=kubernetes.io/role=a",
    ),
    ("invalid-node-label", "preBootstrapCommands: [date]|labels: {team: a/b}"),
    ("invalid-taint", "labels: {a: b}|taints: [{key: a/b/c, effect: PreferNoSchedule}]"),
    (
        "invalid-kubelet-flag",
        "preBootstrapCommands: [date]|kubeletExtraArgs: --container-runtime=remote",
    ),
    (
        "invalid-node-config",
        "preBootstrapCommands: [date]|kubeletConfig: {clusterDNS: 172.20.0.10}",
    ),
    (
        "invalid-node-config",
        "kubeletExtraArgs: --v=2|nodeadmExtraOptions: [{content: 'kind: Config'}]",
    ),
    ("max-pods-exceeds-addresses", "preBootstrapCommands: [date]|maxPods: 110"),
    (
        "bootstrap-script-conflict",
        "labels: {a: b}|preBootstrapCommands: [/etc/eks/bootstrap.sh demo]",
    ),
    (
        "invalid-bottlerocket-settings",
        "operatingSystem: Bottlerocket|bottlerocketSettings: {settings: {kubernetes: {max_pods: 9}}}",
    ),
    (
        "invalid-bootstrap-argument",
        "operatingSystem: AL2|amiId: ami-0123456789abcdef0|labels: {a: b}|bootstrapExtraArgs: --container-runtime dockerd",
    ),
    ("user-data-format", "operatingSystem: Bottlerocket|userData: echo hi, there"),
    ("spot-conflict", "capacityType: SPOT|capacityReservationId: cr-0123456789abcdef0"),
    (
        "capacity-block-incomplete",
        "instanceTypes: [p5.48xlarge]|placementGroupAvailabilityZone: usw2-az1|capacityType: CAPACITY_BLOCK",
    ),
    (
        "efa-unsupported-type",
        "enableEfaSupport: true|placementGroupAvailabilityZone: usw2-az1|instanceTypes: [m6i.large]",
    ),
    (
        "network-interface-layout",
        "enableEfaSupport: true|placementGroupAvailabilityZone: usw2-az1|instanceTypes: [c6in.32xlarge]|efaInterfaceCount: 4",
    ),
    (
        "launch-template-conflict",
        "nodeRoleArn: role/Nodes|launchTemplate: {id: lt-0123456789abcdef0, name: a, version: 1}",
    ),
    ("launch-template-conflict", "nodeRoleArn: role/Nodes|launchTemplate: {version: 1}"),
];

const MANAGED: &[Case] = &[
    ("invalid-compute-name", "diskSize: 30|nodeGroupName: a.b"),
    ("release-version-mismatch", "diskSize: 30|releaseVersion: 1.35.2-20260301"),
    (
        "invalid-taint",
        "taints:|  - {key: z, effect: PreferNoSchedule}|  - {key: a/b/c, effect: PreferNoSchedule}",
    ),
    ("invalid-node-label", "labels:|  a: b|  spot: ''"),
    ("invalid-update-config", "updateConfig:|  updateStrategy: MINIMAL|  maxUnavailable: 101"),
    (
        "unsupported-warm-pool",
        "operatingSystem: Bottlerocket|warmPoolConfig:|  minSize: 1|  poolState: HIBERNATED",
    ),
    ("user-data-format", "diskSize: 30|userData: '#!/bin/sh'"),
];

const SELF_MANAGED: &[Case] = &[
    ("missing-property", "nodeRoleArn: role/Nodes|launchTemplate: {id: lt-0123456789abcdef0}"),
    (
        "launch-template-version",
        "nodeRoleArn: role/Nodes|launchTemplate:|  id: lt-0123456789abcdef0|  version: $Latest",
    ),
    ("node-bootstrap-missing", "diskSize: 30|userData: \"#!/bin/sh\\ndate\""),
    ("spot-conflict", "spotPrice: '1'|capacityReservationId: cr-0123456789abcdef0"),
];

/// The code and line of each finding, and the file's last line.
fn check(collection: &str, keys: &str) -> (Vec<(String, u64)>, u64) {
    let lines: String = keys.split('|').map(|line| format!("        {line}\n")).collect();
    let config = format!(
        "region: us-west-2\nclusters:\n  demo:\n    version: '1.36'\n    admins: [role/Admin]\n    {collection}:\n      g:\n{lines}"
    );
    let outcome = Project::with_config(&config).run(&["check", "--message-format", "json"]);
    let finding = |line| {
        let finding: Value = serde_json::from_str(line).unwrap();
        (finding["code"].as_str().unwrap().to_owned(), finding["line"].as_u64().unwrap_or(0))
    };
    (outcome.stdout.lines().map(finding).collect(), config.lines().count() as u64)
}

#[test]
fn a_finding_points_at_the_line_of_its_key() {
    let mut faults = Vec::new();
    for (collection, own) in [("managedNodeGroups", MANAGED), ("nodeGroups", SELF_MANAGED)] {
        for (code, keys) in SHARED.iter().chain(own) {
            let (found, last_line) = check(collection, keys);
            if !found.contains(&((*code).to_owned(), last_line)) {
                faults.push(format!("{collection}: {keys}: {code} at {last_line}, not {found:?}"));
            }
        }
    }
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}

#[test]
fn what_a_self_managed_group_writes_by_itself_draws_no_finding() {
    for keys in [
        "scalingConfig: {minSize: 1, desiredSize: 2, maxSize: 5}",
        "operatingSystem: Bottlerocket|labels: {example.com/a: b}|scalingConfig: {minSize: 1, maxSize: 3}",
        "instanceTypes: [m7i.large, m6i.large]|capacityType: SPOT|updateStrategy: instanceRefresh",
        "preBootstrapCommands: ['echo \"café ${HOSTNAME} $(date)\"', --, 'Content-Type: a/b']",
    ] {
        assert_eq!(check("nodeGroups", keys).0, [], "{keys}");
    }
}
