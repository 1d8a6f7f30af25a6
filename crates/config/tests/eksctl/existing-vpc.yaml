apiVersion: eksctl.io/v1alpha5
kind: ClusterConfig
metadata: {name: tenant, region: us-west-2, version: "1.36"}
iam:
  serviceRoleARN: arn:aws:iam::111122223333:role/ControlPlane
vpc:
  id: vpc-0123456789abcdef0
  cidr: 172.16.0.0/16
  securityGroup: sg-0123456789abcdef0
  sharedNodeSecurityGroup: sg-0123456789abcdef1
  controlPlaneSubnetIDs: [subnet-0123456789abcdef8, subnet-0123456789abcdef9]
  subnets:
    private:
      us-west-2a: {id: subnet-0123456789abcdef0, cidr: 172.16.0.0/20}
      apps: {id: subnet-0123456789abcdef1, az: us-west-2b}
    public:
      front: {id: subnet-0123456789abcdef2}
managedNodeGroups:
  - name: apps
    subnets: [apps]
    securityGroups: {attachIDs: [sg-0123456789abcdef2]}
    ssh: {publicKeyName: oncall, sourceSecurityGroupIds: [sg-0123456789abcdef3]}
  - name: golden
    privateNetworking: true
    launchTemplate: {id: lt-0123456789abcdef0, version: "7"}
nodeGroups:
  - name: workers
    privateNetworking: true
    availabilityZones: [us-west-2a]
    iam:
      instanceRoleARN: arn:aws:iam::111122223333:role/Workers
      instanceProfileARN: arn:aws:iam::111122223333:instance-profile/fleet/Workers
