# A cluster in a China region, where principals, ARNs and endpoint names differ.
region: cn-northwest-1
clusters:
  ningxia:
    version: "1.36"
    admins: [role/Admin] # a role in your account
    vpc:
      endpoints: [ecr.api, ecr.dkr, s3] # image pulls bypass the NAT gateways
    managedNodeGroups:
      general: {}
