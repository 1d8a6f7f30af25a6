apiVersion: eksctl.io/v1alpha5
kind: ClusterConfig
metadata:
  name: payments
  region: us-east-2
  version: "1.36"
  tags: {team: payments}
accessConfig:
  authenticationMode: API
  bootstrapClusterCreatorAdminPermissions: false
  accessEntries:
    - principalARN: arn:aws:iam::111122223333:role/Auditor
      kubernetesUsername: auditor
      kubernetesGroups: [auditors]
      accessPolicies:
        - policyARN: arn:aws:eks::aws:cluster-access-policy/AmazonEKSViewPolicy
          accessScope: {type: namespace, namespaces: [ledger]}
    - {principalARN: "arn:aws:iam::111122223333:role/WindowsNodes", type: EC2_WINDOWS}
iamIdentityMappings:
  - arn: arn:aws:iam::111122223333:role/Operator
    groups: [system:masters]
  - arn: arn:aws:iam::444455556666:role/Auditor
    username: outside-auditor
    groups: [auditors]
  - arn: arn:aws:iam::111122223333:role/OtherNodes
    username: system:node:{{EC2PrivateDNSName}}
    groups: [system:nodes, system:bootstrappers]
identityProviders:
  - name: staff
    type: oidc
    issuerURL: https://id.example.com
    clientID: kubernetes
    groupsClaim: teams
    groupsPrefix: "staff:"
    requiredClaims: {hd: example.com}
    tags: {owner: security}
iam:
  withOIDC: true
  fargatePodExecutionRolePermissionsBoundary: arn:aws:iam::111122223333:policy/FargateLimit
  serviceAccounts:
    - metadata: {name: exporter, namespace: ledger}
      roleName: ledger-exporter
      permissionsBoundary: arn:aws:iam::111122223333:policy/PodLimit
      attachPolicy:
        Version: "2012-10-17"
        Statement:
          Effect: Allow
          Action: s3:PutObject
          Resource: arn:aws:s3:::ledger-exports/${aws:PrincipalAccount}/*
      tags: {data: ledger}
    - metadata: {name: dns}
      wellKnownPolicies: {externalDNS: true}
  podIdentityAssociations:
    - namespace: ledger
      serviceAccountName: reader
      permissionPolicyARNs: [arn:aws:iam::111122223333:policy/ReadLedger]
      targetRoleARN: arn:aws:iam::444455556666:role/Archive
      disableSessionTags: true
    - namespace: ledger
      serviceAccountName: writer
      roleARN: arn:aws:iam::111122223333:role/Writer
managedNodeGroups:
  - name: general
fargateProfiles:
  - name: jobs
    selectors:
      - {namespace: jobs, labels: {size: small}}
    tags: {billing: jobs}
addons:
  - name: coredns
    version: 1.13.2-eksbuild.1
    resolveConflicts: preserve
    configurationValues: '{"replicaCount": 3, "podLabels": {"critical": "true"}}'
    tags: {tier: core}
  - name: aws-ebs-csi-driver
  - name: aws-efs-csi-driver
    useDefaultPodIdentityAssociations: true
  - name: aws-mountpoint-s3-csi-driver
    attachPolicyARNs: [arn:aws:iam::aws:policy/AmazonS3ReadOnlyAccess]
  - name: amazon-cloudwatch-observability
    podIdentityAssociations:
      - serviceAccountName: cloudwatch-agent
        roleARN: arn:aws:iam::111122223333:role/Telemetry
