# What the starters leave out of managed node groups.
region: us-west-2
x-vpc: &vpc
  id: vpc-0123456789abcdef0
  privateSubnets:
    - {id: subnet-0123456789abcdef0, zone: usw2-az1}
    - {id: subnet-0123456789abcdef1, zone: usw2-az2}
clusters:
  settings:
    version: "1.36"
    admins: [role/Admin]
    vpc: *vpc
    tags: {team: platform}
    managedNodeGroups:
      tuned:
        instanceTypes: [m7i.xlarge]
        nodeGroupNamePrefix: tuned
        version: "1.35"
        releaseVersion: 1.35.6-20260715
        forceUpdateVersion: true
        scalingConfig: {minSize: 2, desiredSize: 3, maxSize: 9}
        ignoreScalingChanges: true
        diskSize: 200
        diskIops: 6000
        diskThroughput: 500
        imdsHopLimit: 2
        enableDetailedMonitoring: true
        securityGroupIds: [sg-0123456789abcdef0]
        remoteAccess: {ec2SshKey: ops, sourceCidrs: [10.0.0.0/16]}
        managedPolicies: [AmazonSSMManagedInstanceCore]
        maxPods: 40
        kubeletExtraArgs: --v=2
        kubeletConfig:
          evictionHard: {memory.available: 200Mi}
        preBootstrapCommands:
          - echo "café ${HOSTNAME} $(date)" > /etc/motd
        updateConfig: {maxUnavailablePercentage: 25, updateStrategy: MINIMAL}
        nodeRepairConfig:
          maxParallelNodesRepairedCount: 2
          nodeRepairConfigOverrides:
            - nodeMonitoringCondition: AcceleratedHardwareReady
              nodeUnhealthyReason: NvidiaXID13Error
              minRepairWaitTimeMins: 10
              repairAction: Reboot
        warmPoolConfig: {minSize: 1, poolState: STOPPED}
      own-template:
        instanceTypes: [m7i.large]
        launchTemplate: {id: lt-0123456789abcdef0, version: 3}
        nodeRoleArn: role/Nodes
      neuron:
        instanceTypes: [trn1.32xlarge]
        capacityReservationId: cr-0123456789abcdef0
        enableEfaSupport: true
        efaInterfaceCount: 2
        placementGroupAvailabilityZone: usw2-az1
      block:
        instanceTypes: [p6-b300.48xlarge]
        capacityType: CAPACITY_BLOCK
        capacityReservationId: cr-0123456789abcdef1
        scalingConfig: {minSize: 0, maxSize: 2}
        enableEfaSupport: true
        placementGroupAvailabilityZone: usw2-az2
  custom-images:
    allow: [bootstrap-script-conflict] # an AL2 image of our own, after AWS stopped building them
    version: "1.36"
    admins: [role/Admin]
    vpc: *vpc
    managedNodeGroups:
      al2023: &custom
        amiId: ami-0123456789abcdef0
        operatingSystem: AL2023
        labels: {example.com/image: custom}
        taints: [{key: new, effect: PreferNoSchedule}]
      al2: {<<: *custom, operatingSystem: AL2, bootstrapExtraArgs: --local-disks raid0}
      bottlerocket: {<<: *custom, operatingSystem: Bottlerocket}
      windows: {<<: *custom, operatingSystem: Windows, instanceTypes: [m6i.large]}
