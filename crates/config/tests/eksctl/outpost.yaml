apiVersion: eksctl.io/v1alpha5
kind: ClusterConfig
metadata: {name: plant, region: us-west-2, version: "1.34"}
vpc:
  id: vpc-0123456789abcdef0
  subnets:
    private:
      rack: {id: subnet-0123456789abcdef0}
outpost:
  controlPlaneOutpostARN: arn:aws:outposts:us-west-2:111122223333:outpost/op-0123456789abcdef0
  controlPlaneInstanceType: m5.xlarge
  controlPlanePlacement: {groupName: racks}
nodeGroups:
  - {name: line, privateNetworking: true}
