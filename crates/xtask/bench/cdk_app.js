// The cluster of cluster.yaml, with the CDK's constructs. Usage: cdk_app.js CLUSTERS FOLDER

// Submodules are loaded one by one, which is the quickest way to start the CDK.
const { App, CfnOutput, Fn, Stack } = require("aws-cdk-lib/core");
const ec2 = require("aws-cdk-lib/aws-ec2");
const eks = require("aws-cdk-lib/aws-eks-v2");
const iam = require("aws-cdk-lib/aws-iam");
const kms = require("aws-cdk-lib/aws-kms");
const logs = require("aws-cdk-lib/aws-logs");

const NODE_GROUPS = [
  { name: "general", type: "m6i.large", amiType: "AL2023_X86_64_STANDARD", disk: "/dev/xvda" },
  { name: "bottlerocket", type: "m7g.large", amiType: "BOTTLEROCKET_ARM_64", disk: "/dev/xvdb" },
  {
    name: "gpu",
    type: "g5.xlarge",
    amiType: "AL2023_X86_64_NVIDIA",
    disk: "/dev/xvda",
    taints: [{ key: "nvidia.com/gpu", value: "true", effect: eks.TaintEffect.NO_SCHEDULE }],
  },
];

function addCluster(stack) {
  const vpc = new ec2.Vpc(stack, "Vpc", {
    ipAddresses: ec2.IpAddresses.cidr("10.0.0.0/16"),
    availabilityZones: ["us-west-2a", "us-west-2b", "us-west-2c"],
    subnetConfiguration: [
      { name: "Private", subnetType: ec2.SubnetType.PRIVATE_WITH_EGRESS, cidrMask: 19 },
      { name: "Public", subnetType: ec2.SubnetType.PUBLIC, cidrMask: 23 },
      { name: "ControlPlane", subnetType: ec2.SubnetType.PRIVATE_ISOLATED, cidrMask: 28 },
    ],
  });
  const logGroup = new logs.LogGroup(stack, "LogGroup", {
    logGroupName: `/aws/eks/${stack.stackName}/cluster`,
  });
  const cluster = new eks.Cluster(stack, "Cluster", {
    clusterName: stack.stackName,
    version: eks.KubernetesVersion.V1_36,
    vpc,
    vpcSubnets: [{ subnetGroupName: "ControlPlane" }],
    clusterLogging: Object.values(eks.ClusterLoggingTypes),
    secretsEncryptionKey: new kms.Key(stack, "Key", { enableKeyRotation: true }),
    defaultCapacityType: eks.DefaultCapacityType.NODEGROUP,
    defaultCapacity: 0,
    bootstrapSelfManagedAddons: false,
    bootstrapClusterCreatorAdminPermissions: false,
  });
  cluster.node.defaultChild.node.addDependency(logGroup);

  const role = (name) =>
    stack.formatArn({ service: "iam", region: "", resource: "role", resourceName: name });
  cluster.grantClusterAdmin("Admin", role("Admin"));
  cluster.grantAccess("Developers", role("Dev"), [
    eks.AccessPolicy.fromAccessPolicyName("AmazonEKSEditPolicy", {
      accessScopeType: eks.AccessScopeType.NAMESPACE,
      namespaces: ["dev"],
    }),
  ]);
  return cluster;
}

function addNodeGroup(stack, cluster, { name, type, amiType, disk, taints }) {
  const volume = ec2.BlockDeviceVolume.ebs(100, {
    encrypted: true,
    volumeType: ec2.EbsDeviceVolumeType.GP3,
  });
  const template = new ec2.LaunchTemplate(stack, `${name}Template`, {
    blockDevices: [{ deviceName: disk, volume }],
    requireImdsv2: true,
    httpPutResponseHopLimit: 1,
  });
  return cluster.addNodegroupCapacity(name, {
    instanceTypes: [new ec2.InstanceType(type)],
    amiType: eks.NodegroupAmiType[amiType],
    subnets: { subnetGroupName: "Private" },
    minSize: 1,
    desiredSize: 2,
    maxSize: 6,
    labels: { pool: name },
    taints,
    launchTemplateSpec: { id: template.launchTemplateId, version: template.latestVersionNumber },
  });
}

function addStack(app, name) {
  const stack = new Stack(app, name, { env: { region: "us-west-2" } });
  const cluster = addCluster(stack);
  const addon = (addonName, configurationValues) =>
    new eks.Addon(stack, addonName, { cluster, addonName, configurationValues });

  const beforeNodes = [
    addon("vpc-cni", { env: { ENABLE_PREFIX_DELEGATION: "true" } }),
    addon("kube-proxy"),
    addon("eks-pod-identity-agent"),
  ];
  const groups = NODE_GROUPS.map((group) => addNodeGroup(stack, cluster, group));
  groups.forEach((group) => group.node.defaultChild.node.addDependency(...beforeNodes));
  addon("coredns").node.addDependency(...groups);

  const storageRole = new iam.Role(stack, "StorageRole", {
    assumedBy: new iam.ServicePrincipal("pods.eks.amazonaws.com").withSessionTags(),
    managedPolicies: [
      iam.ManagedPolicy.fromAwsManagedPolicyName("service-role/AmazonEBSCSIDriverPolicy"),
    ],
  });
  const storage = addon("aws-ebs-csi-driver");
  storage.node.addDependency(...groups);
  storage.node.defaultChild.podIdentityAssociations = [
    { roleArn: storageRole.roleArn, serviceAccount: "ebs-csi-controller-sa" },
  ];

  const outputs = {
    ClusterName: cluster.clusterName,
    ClusterArn: cluster.clusterArn,
    ClusterEndpoint: cluster.clusterEndpoint,
    CertificateAuthorityData: cluster.clusterCertificateAuthorityData,
    ClusterSecurityGroupId: cluster.clusterSecurityGroupId,
    OidcIssuerUrl: cluster.clusterOpenIdConnectIssuerUrl,
    VpcId: cluster.vpc.vpcId,
    PrivateSubnetIds: Fn.join(",", cluster.vpc.privateSubnets.map((subnet) => subnet.subnetId)),
    StorageRoleArn: storageRole.roleArn,
  };
  groups.forEach((group, n) => (outputs[`${NODE_GROUPS[n].name}RoleArn`] = group.role.roleArn));
  Object.entries(outputs).forEach(([id, value]) => new CfnOutput(stack, id, { value }));
}

const [clusters, outdir] = process.argv.slice(2);
// The `cdk` command turns path metadata on, and eksynth writes it too.
const app = new App({ outdir, stackTraces: false, context: { "aws:cdk:enable-path-metadata": true } });
for (let number = 0; number < Number(clusters); number++) {
  addStack(app, `cluster-${number}`);
}
app.synth();
