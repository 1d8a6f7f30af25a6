# A node group and an add-on for a cluster that exists already.
region: us-west-2
clusters:
  extras:
    name: my-cluster
    version: "1.36"
    existing: {}
    vpc:
      id: vpc-0123456789abcdef0
      privateSubnets:
        - {id: subnet-0123456789abcdef0, zone: us-west-2a}
        - {id: subnet-0123456789abcdef1, zone: us-west-2b}
    managedNodeGroups:
      batch:
        instanceTypes: [c7g.xlarge, c6g.xlarge]
        capacityType: SPOT
    addons:
      metrics-server: {}
