apiVersion: eksctl.io/v1alpha5
kind: ClusterConfig
metadata: {name: vault, region: us-east-1, version: "1.36"}
privateCluster:
  enabled: true
  additionalEndpointServices: [logs]
addonsConfig: {disableDefaultAddons: true}
addons: [{name: vpc-cni}, {name: coredns}]
managedNodeGroups:
  - name: sealed
    privateNetworking: true
    instanceSelector: {vCPUs: 4, memory: 32GiB, cpuArchitecture: arm64}
