apiVersion: eksctl.io/v1alpha5
kind: ClusterConfig
metadata:
  name: shop
  region: eu-west-1
  version: "1.35"
  forceUpdateVersion: true
  tags: {cost-centre: "0042"}
availabilityZones: [eu-west-1a, eu-west-1c]
vpc:
  cidr: 10.40.0.0/16
  autoAllocateIPv6: true
  nat: {gateway: HighlyAvailable}
  clusterEndpoints: {privateAccess: true}
  publicAccessCIDRs: [203.0.113.0/24]
  extraCIDRs: [10.90.0.0/16]
  extraIPv6CIDRs: ["2001:db8::/48"]
kubernetesNetworkConfig: {serviceIPv4CIDR: 172.24.0.0/16}
cloudWatch:
  clusterLogging: {enableTypes: [api, audit], logRetentionInDays: 30}
secretsEncryption:
  keyARN: arn:aws:kms:eu-west-1:111122223333:key/1234abcd-12ab-34cd-56ef-1234567890ab
deletionProtection: true
upgradePolicy: {supportType: STANDARD}
zonalShiftConfig: {enabled: true}
controlPlaneScalingConfig: {tier: tier-2xl}

managedNodeGroups:
  - name: web
    instanceTypes: [m6i.xlarge, m7i.xlarge]
    spot: true
    minSize: 1
    desiredCapacity: 3
    maxSize: 9
    privateNetworking: true
    availabilityZones: [eu-west-1c]
    volumeSize: 120
    volumeIOPS: 4000
    volumeThroughput: 250
    volumeKmsKeyID: arn:aws:kms:eu-west-1:111122223333:key/0987dcba-09fe-87dc-65ba-ab0987654321
    additionalVolumes:
      - {volumeName: /dev/sdf, volumeSize: 500, volumeType: io2, volumeEncrypted: true}
    maxPodsPerNode: 58
    disablePodIMDS: true
    enableDetailedMonitoring: true
    instancePrefix: blue
    instanceName: storefront
    ssh: {publicKeyName: oncall}
    labels: {tier: web}
    taints:
      - {key: shop.example.com/web, value: "true", effect: PreferNoSchedule}
    tags: {owner: storefront}
    preBootstrapCommands:
      - echo "up at $(date) on ${HOSTNAME}" >> /var/log/boots
    overrideBootstrapCommand: |
      apiVersion: node.eks.aws/v1alpha1
      kind: NodeConfig
      spec:
        instance:
          localStorage: {strategy: RAID0}
    updateConfig: {maxUnavailablePercentage: 25}
    nodeRepairConfig:
      enabled: true
      maxParallelNodesRepairedCount: 2
      nodeRepairConfigOverrides:
        - nodeMonitoringCondition: NetworkingReady
          nodeUnhealthyReason: InterfaceNotUp
          minRepairWaitTimeMins: 20
          repairAction: Replace
    iam:
      attachPolicyARNs: [arn:aws:iam::aws:policy/AmazonS3ReadOnlyAccess]
      withAddonPolicies: {cloudWatch: true}
  - name: edge
    amiFamily: Bottlerocket
    instanceType: m7g.large
    bottlerocket:
      enableAdminContainer: true
      settings:
        kernel: {lockdown: integrity}
    additionalVolumes:
      - {volumeName: /dev/sdg}
  - name: training
    instanceType: c6in.32xlarge
    privateNetworking: true
    efaEnabled: true
    availabilityZones: [eu-west-1a]
    capacityReservation:
      capacityReservationTarget: {capacityReservationID: cr-0123456789abcdef0}

nodeGroups:
  - name: batch
    minSize: 0
    maxSize: 20
    instancesDistribution:
      instanceTypes: [c6i.large, c6a.large]
      maxPrice: 0.050
      onDemandBaseCapacity: 1
      onDemandPercentageAboveBaseCapacity: 10
      capacityRebalance: true
    taints: {batch: "yes:NoSchedule"}
    clusterDNS: 169.254.20.10
    kubeletExtraConfig:
      serializeImagePulls: no
      kubeReserved: {cpu: 250m}
    maxInstanceLifetime: 604800
    asgSuspendProcesses: [AZRebalance]
    asgMetricsCollection:
      - {granularity: 1Minute, metrics: [GroupTotalInstances]}
    iam:
      instanceRoleName: shop-batch
      withAddonPolicies: {autoScaler: true}
  - name: legacy
    instanceType: t3.large
    desiredCapacity: 1
    ami: ami-0123456789abcdef0
    volumeName: /dev/sda1
    volumeType: gp2
    disableIMDSv1: false
    cpuCredits: unlimited
    ebsOptimized: true
    placement: {groupName: spread-out}
    classicLoadBalancerNames: [shop-legacy]
    targetGroupARNs:
      - arn:aws:elasticloadbalancing:eu-west-1:111122223333:targetgroup/legacy/0123456789abcdef
    ssh:
      publicKey: ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA
  - name: reports
    amiFamily: WindowsServer2022FullContainer
    iam: {instanceRoleName: shop-reports}
