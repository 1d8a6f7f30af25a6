# No way to or from the internet: a private API, and VPC endpoints in place of NAT gateways.
region: us-west-2
clusters:
  private:
    version: "1.36"
    admins: [role/Admin] # a role in your account
    endpointPublicAccess: false
    privateAccessCidrs: [10.0.0.0/8] # where you run kubectl
    vpc:
      internetGateway: false
      endpoints: [logs] # besides those that the cluster needs
    managedNodeGroups:
      general: {}
    addons:
      aws-ebs-csi-driver: {}
