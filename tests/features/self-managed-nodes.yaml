# What the starters leave out of self-managed node groups.
region: us-west-2
x-vpc: &vpc
  id: vpc-0123456789abcdef0
  privateSubnets:
    - {id: subnet-0123456789abcdef0, zone: usw2-az1}
    - {id: subnet-0123456789abcdef1, zone: usw2-az2}
clusters:
  ipv4:
    version: "1.36"
    admins: [role/Admin]
    vpc: *vpc
    nodeGroups:
      spot:
        spotPrice: "0.05"
        capacityRebalance: true
        autoScalingGroupTags: {owner: batch}
        targetGroupArns:
          - arn:aws:elasticloadbalancing:us-west-2:111122223333:targetgroup/web/0123456789abcdef
      efa:
        instanceTypes: [g6e.24xlarge]
        scalingConfig: {minSize: 0, maxSize: 4}
        enableEfaSupport: true
        placementGroupAvailabilityZone: usw2-az2
        labels: {pool: gpu}
        taints: [{key: nvidia.com/gpu, value: "true", effect: NoSchedule}]
      windows:
        operatingSystem: Windows
        instanceTypes: [m6i.large]
        preBootstrapCommands: [Set-TimeZone -Id 'UTC']
      own-profile:
        instanceProfileName: Nodes
        nodeRoleArn: role/Nodes
  ipv6:
    allow: [bootstrap-script-conflict] # an AL2 image of our own, after AWS stopped building them
    version: "1.36"
    admins: [role/Admin]
    ipFamily: ipv6
    vpc: *vpc
    nodeGroups:
      al2023: {}
      al2: {operatingSystem: AL2, amiId: ami-0123456789abcdef0}
      bottlerocket: {operatingSystem: Bottlerocket, remoteAccess: {ec2SshKey: ops}}
