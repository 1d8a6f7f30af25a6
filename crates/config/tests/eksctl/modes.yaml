apiVersion: eksctl.io/v1alpha5
kind: ClusterConfig
metadata: {name: factory, region: eu-central-1, version: "1.36"}
autoModeConfig:
  enabled: true
  nodePools: [system]
  permissionsBoundaryARN: arn:aws:iam::111122223333:policy/NodeLimit
remoteNetworkConfig:
  vpcGatewayID: tgw-0123456789abcdef0
  remoteNodeNetworks: [{cidrs: [10.70.0.0/24]}]
  remotePodNetworks: [{cidrs: [10.71.0.0/16]}]
capabilities:
  - name: buckets
    type: ACK
    attachPolicyARNs: [arn:aws:iam::aws:policy/AmazonS3FullAccess]
    tags: {owner: storage}
  - name: delivery
    type: ARGOCD
    roleArn: arn:aws:iam::111122223333:role/Delivery
    configuration:
      argocd:
        awsIdc: {idcInstanceArn: "arn:aws:sso:::instance/ssoins-0123456789abcdef"}
