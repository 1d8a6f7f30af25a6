// Writes sound EKS stacks with aws-cdk-lib: `node cdk_templates.js FOLDER KUBERNETES_VERSION`.

const cdk = require("aws-cdk-lib");
const ec2 = require("aws-cdk-lib/aws-ec2");
const legacy = require("aws-cdk-lib/aws-eks");
const eks = require("aws-cdk-lib/aws-eks-v2");
const iam = require("aws-cdk-lib/aws-iam");
const kms = require("aws-cdk-lib/aws-kms");
const lambda = require("aws-cdk-lib/aws-lambda");

const [outdir, minor] = process.argv.slice(2);
const app = new cdk.App({ outdir, analyticsReporting: false });
const version = eks.KubernetesVersion.of(minor);
const { AL2023_ARM_64_STANDARD, AL2023_X86_64_NVIDIA, AL2023_X86_64_STANDARD, BOTTLEROCKET_X86_64 } =
  eks.NodegroupAmiType;

const stack = (name) => new cdk.Stack(app, name);
const types = (...names) => names.map((name) => new ec2.InstanceType(name));

function kubectl(scope) {
  const arn = scope.formatArn({ service: "lambda", resource: "layer:kubectl:1" });
  return { kubectlLayer: lambda.LayerVersion.fromLayerVersionArn(scope, "Kubectl", arn) };
}

function withGroups(scope, props = {}) {
  const cluster = new eks.Cluster(scope, "Cluster", {
    version,
    defaultCapacityType: eks.DefaultCapacityType.NODEGROUP,
    defaultCapacity: 0,
    ...props,
  });
  cluster.addNodegroupCapacity("General", { amiType: AL2023_X86_64_STANDARD, instanceTypes: types("m6i.large") });
  return cluster;
}

new eks.Cluster(stack("auto-mode"), "Cluster", { version });
withGroups(stack("two-stacks"), { vpc: new ec2.Vpc(stack("network"), "Vpc", { natGateways: 1 }) });

withGroups(stack("hybrid"), {
  endpointAccess: eks.EndpointAccess.PRIVATE,
  remoteNodeNetworks: [{ cidrs: ["172.16.0.0/20"] }],
  remotePodNetworks: [{ cidrs: ["172.21.0.0/16"] }],
});

{
  const scope = stack("fargate");
  new eks.FargateCluster(scope, "Cluster", { version, kubectlProviderOptions: kubectl(scope) });
}

{
  const scope = stack("managed");
  const cluster = withGroups(scope, {
    clusterLogging: [eks.ClusterLoggingTypes.API, eks.ClusterLoggingTypes.AUDIT],
    endpointAccess: eks.EndpointAccess.PUBLIC_AND_PRIVATE.onlyFrom("198.51.100.0/24"),
    mastersRole: new iam.Role(scope, "Admin", { assumedBy: new iam.AccountRootPrincipal() }),
    secretsEncryptionKey: new kms.Key(scope, "Key"),
    serviceIpv4Cidr: "172.20.0.0/16",
  });
  cluster.addNodegroupCapacity("Arm", {
    amiType: AL2023_ARM_64_STANDARD,
    capacityType: eks.CapacityType.SPOT,
    instanceTypes: types("m7g.large", "m6g.large"),
  });
  cluster.addNodegroupCapacity("Gpu", {
    amiType: AL2023_X86_64_NVIDIA,
    instanceTypes: types("g5.xlarge"),
    labels: { accelerator: "nvidia" },
    taints: [{ key: "nvidia.com/gpu", value: "true", effect: eks.TaintEffect.NO_SCHEDULE }],
  });
  const launch = new ec2.LaunchTemplate(scope, "Launch", {
    blockDevices: [{ deviceName: "/dev/xvdb", volume: ec2.BlockDeviceVolume.ebs(100) }],
    requireImdsv2: true,
  });
  cluster.addNodegroupCapacity("Bottlerocket", {
    amiType: BOTTLEROCKET_X86_64,
    instanceTypes: types("c6i.xlarge"),
    launchTemplateSpec: { id: launch.launchTemplateId, version: launch.latestVersionNumber },
  });
  new eks.Addon(scope, "Agent", { cluster, addonName: "eks-pod-identity-agent" });
  cluster.addFargateProfile("Batch", { selectors: [{ namespace: "batch" }] });
}

withGroups(stack("self-managed")).addAutoScalingGroupCapacity("Own", {
  instanceType: new ec2.InstanceType("m6i.large"),
  machineImageType: eks.MachineImageType.BOTTLEROCKET,
});

{
  const scope = stack("isolated");
  const subnetType = ec2.SubnetType.PRIVATE_ISOLATED;
  const vpc = new ec2.Vpc(scope, "Vpc", { subnetConfiguration: [{ name: "Nodes", subnetType }] });
  vpc.addGatewayEndpoint("S3", { service: ec2.GatewayVpcEndpointAwsService.S3 });
  for (const name of ["EC2", "ECR", "ECR_DOCKER", "STS"]) {
    vpc.addInterfaceEndpoint(name, { service: ec2.InterfaceVpcEndpointAwsService[name] });
  }
  const cluster = new eks.Cluster(scope, "Cluster", {
    version,
    vpc,
    vpcSubnets: [{ subnetType }],
    defaultCapacityType: eks.DefaultCapacityType.NODEGROUP,
    defaultCapacity: 0,
  });
  cluster.addNodegroupCapacity("General", { amiType: AL2023_X86_64_STANDARD, subnets: { subnetType } });
}

{
  const scope = stack("ipv6");
  const vpc = new ec2.Vpc(scope, "Vpc", { ipProtocol: ec2.IpProtocol.DUAL_STACK });
  withGroups(scope, { vpc, ipFamily: eks.IpFamily.IP_V6 });
}

{
  // The older library creates the cluster with a custom resource.
  const scope = stack("custom-resource");
  const cluster = new legacy.Cluster(scope, "Cluster", {
    version: legacy.KubernetesVersion.of(minor),
    ...kubectl(scope),
    defaultCapacity: 0,
  });
  cluster.addNodegroupCapacity("General", { amiType: AL2023_X86_64_STANDARD });
  cluster.addServiceAccount("App");
}

app.synth();
