# A local cluster on an Outpost, on instance store, with self-managed nodes.
region: us-west-2
clusters:
  factory:
    version: "1.35"
    admins: [role/Admin] # a role in your account
    vpc:
      id: vpc-0123456789abcdef0
      cidr: 10.50.0.0/16
      privateSubnets: [subnet-0123456789abcdef0] # on the Outpost
    outpost:
      arn: arn:aws:outposts:us-west-2:111122223333:outpost/op-0123456789abcdef0
      controlPlaneInstanceType: m5d.large
      etcdInstanceType: m5d.large # without this the cluster is backed by EBS, and takes no admins
    nodeGroups:
      line:
        instanceTypes: [m5d.xlarge]
