# The benchmark's cluster. `cargo xtask bench` repeats the entry under `clusters`.
region: us-west-2
clusters:
  cluster-0:
    version: "1.36"
    vpc:
      cidr: 10.0.0.0/16
      zones: 3
      natGateways: perZone
    enabledClusterLogTypes: all
    createEncryptionKey: true
    admins: [role/Admin]
    accessEntries:
      developers:
        principal: role/Dev
        policies:
          - name: AmazonEKSEditPolicy
            namespaces: [dev]
    vpcCni:
      enablePrefixDelegation: true
    addons:
      aws-ebs-csi-driver: {}
    managedNodeGroups:
      general:
        instanceTypes: [m6i.large]
        diskSize: 100
        scalingConfig: {minSize: 1, desiredSize: 2, maxSize: 6}
        labels: {pool: general}
      bottlerocket:
        operatingSystem: Bottlerocket
        instanceTypes: [m7g.large]
        diskSize: 100
        scalingConfig: {minSize: 1, desiredSize: 2, maxSize: 6}
        labels: {pool: bottlerocket}
      gpu:
        instanceTypes: [g5.xlarge]
        diskSize: 100
        scalingConfig: {minSize: 1, desiredSize: 2, maxSize: 6}
        labels: {pool: gpu}
        taints:
          - {key: nvidia.com/gpu, value: "true", effect: NoSchedule}
