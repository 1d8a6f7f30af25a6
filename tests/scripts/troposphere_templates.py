"""Writes sound EKS templates with troposphere: `troposphere_templates.py FOLDER VERSION`."""

import sys
from collections.abc import Callable
from pathlib import Path

import troposphere as cfn
from troposphere import autoscaling, ec2, eks, iam

FOLDER, VERSION = Path(sys.argv[1]), sys.argv[2]
NODE_POLICIES = [
    "AmazonEKSWorkerNodePolicy",
    "AmazonEC2ContainerRegistryReadOnly",
    "AmazonEKS_CNI_Policy",
]
NODE_CONFIG = """\
apiVersion: node.eks.aws/v1alpha1
kind: NodeConfig
spec:
  cluster:
    name: ${Cluster}
    apiServerEndpoint: ${Cluster.Endpoint}
    certificateAuthority: ${Cluster.CertificateAuthorityData}
    cidr: 172.20.0.0/16
"""


class Stack:
    def __init__(self) -> None:
        self.template = cfn.Template()

    def add(self, kind: Callable[..., object], name: str, **properties: object) -> object:
        return cfn.Ref(self.template.add_resource(kind(name, **properties)))

    def parameter(self, name: str, kind: str, **settings: object) -> object:
        return cfn.Ref(self.template.add_parameter(cfn.Parameter(name, Type=kind, **settings)))

    def role(self, name: str, service: str, policies: list[str]) -> object:
        trust = {"Effect": "Allow", "Principal": {"Service": service}, "Action": "sts:AssumeRole"}
        arns = [cfn.Sub("arn:${AWS::Partition}:iam::aws:policy/" + it) for it in policies]
        self.add(
            iam.Role, name, AssumeRolePolicyDocument={"Statement": [trust]}, ManagedPolicyArns=arns
        )
        return cfn.GetAtt(name, "Arn")

    def tier(self, name: str, first_block: int, **target: object) -> list[object]:
        """Two subnets whose default route leads to `target`."""
        vpc = cfn.Ref("Vpc")
        table = self.add(ec2.RouteTable, f"{name}Table", VpcId=vpc)
        route = {"RouteTableId": table, "DestinationCidrBlock": "0.0.0.0/0", **target}
        self.add(ec2.Route, f"{name}Route", DependsOn="Attachment", **route)
        blocks = cfn.Cidr(cfn.GetAtt("Vpc", "CidrBlock"), 4, 13)
        for zone in range(2):
            subnet = self.add(
                ec2.Subnet,
                f"{name}{zone}",
                VpcId=vpc,
                CidrBlock=cfn.Select(first_block + zone, blocks),
                AvailabilityZone=cfn.Select(zone, cfn.GetAZs()),
                MapPublicIpOnLaunch="GatewayId" in target,
            )
            association = ec2.SubnetRouteTableAssociation
            self.add(association, f"{name}{zone}Routes", SubnetId=subnet, RouteTableId=table)
        return [cfn.Ref(f"{name}{zone}") for zone in range(2)]

    def public_network(self) -> list[object]:
        cidr = self.parameter("Range", "String", Default="192.168.0.0/16")
        vpc = self.add(ec2.VPC, "Vpc", CidrBlock=cidr, EnableDnsHostnames=True)
        gateway = self.add(ec2.InternetGateway, "Gateway")
        self.add(ec2.VPCGatewayAttachment, "Attachment", VpcId=vpc, InternetGatewayId=gateway)
        return self.tier("Public", 0, GatewayId=gateway)

    def private_network(self) -> list[object]:
        public = self.public_network()
        self.add(ec2.EIP, "Address", Domain="vpc")
        address = cfn.GetAtt("Address", "AllocationId")
        nat = self.add(ec2.NatGateway, "Nat", SubnetId=public[0], AllocationId=address)
        return self.tier("Private", 2, NatGatewayId=nat)

    def cluster(self, subnets: object, **network: object) -> object:
        return self.add(
            eks.Cluster,
            "Cluster",
            Version=self.parameter("Version", "String", Default=VERSION),
            RoleArn=self.role("ClusterRole", "eks.amazonaws.com", ["AmazonEKSClusterPolicy"]),
            AccessConfig=eks.AccessConfig(AuthenticationMode="API_AND_CONFIG_MAP"),
            KubernetesNetworkConfig=eks.KubernetesNetworkConfig(ServiceIpv4Cidr="172.20.0.0/16"),
            ResourcesVpcConfig=eks.ResourcesVpcConfig(SubnetIds=subnets, **network),
        )


def managed(stack: Stack, subnets: object) -> None:
    cluster = stack.cluster(subnets)
    stack.add(
        eks.Nodegroup,
        "Nodes",
        ClusterName=cluster,
        NodeRole=stack.role("NodeRole", "ec2.amazonaws.com", NODE_POLICIES),
        Subnets=subnets,
        ScalingConfig=eks.ScalingConfig(MinSize=1, DesiredSize=2, MaxSize=4),
    )
    dns = {"AddonName": "coredns", "ResolveConflicts": "OVERWRITE"}
    stack.add(eks.Addon, "Dns", ClusterName=cluster, DependsOn="Nodes", **dns)


def fargate(stack: Stack, subnets: object) -> None:
    policies = ["AmazonEKSFargatePodExecutionRolePolicy"]
    stack.add(
        eks.FargateProfile,
        "Profile",
        ClusterName=stack.cluster(subnets),
        PodExecutionRoleArn=stack.role("PodRole", "eks-fargate-pods.amazonaws.com", policies),
        Selectors=[eks.Selector(Namespace=name) for name in ["default", "kube-system"]],
    )


def self_managed(stack: Stack, subnets: object) -> None:
    """With security groups of their own for the nodes and the control plane."""
    control, nodes = (
        stack.add(ec2.SecurityGroup, name, GroupDescription=name, VpcId=cfn.Ref("Vpc"))
        for name in ["ControlGroup", "NodeGroup"]
    )
    for name, to, source, protocol, first, last in [
        ("AmongNodes", nodes, nodes, "-1", 0, 65535),
        ("ToKubelets", nodes, control, "tcp", 1025, 65535),
        ("ToApi", control, nodes, "tcp", 443, 443),
    ]:
        ports = {"IpProtocol": protocol, "FromPort": first, "ToPort": last}
        stack.add(ec2.SecurityGroupIngress, name, GroupId=to, SourceSecurityGroupId=source, **ports)
    cluster = stack.cluster(subnets, SecurityGroupIds=[control], EndpointPrivateAccess=True)
    role = stack.role("NodeRole", "ec2.amazonaws.com", NODE_POLICIES)
    stack.add(eks.AccessEntry, "Entry", ClusterName=cluster, PrincipalArn=role, Type="EC2_LINUX")
    profile = stack.add(iam.InstanceProfile, "Profile", Roles=[cfn.Ref("NodeRole")])
    data = ec2.LaunchTemplateData(
        ImageId=stack.parameter("Image", "AWS::EC2::Image::Id"),
        InstanceType="m6i.large",
        IamInstanceProfile=ec2.IamInstanceProfile(Name=profile),
        SecurityGroupIds=[nodes],
        UserData=cfn.Base64(cfn.Sub(NODE_CONFIG)),
    )
    launch = autoscaling.LaunchTemplateSpecification(
        LaunchTemplateId=stack.add(ec2.LaunchTemplate, "Launch", LaunchTemplateData=data),
        Version=cfn.GetAtt("Launch", "LatestVersionNumber"),
    )
    stack.add(
        autoscaling.AutoScalingGroup,
        "Nodes",
        DependsOn="Entry",
        MinSize=1,
        MaxSize=3,
        LaunchTemplate=launch,
        VPCZoneIdentifier=subnets,
        Tags=[autoscaling.Tag(cfn.Sub("kubernetes.io/cluster/${Cluster}"), "owned", True)],
    )


def given_network(stack: Stack) -> object:
    return stack.parameter("Subnets", "List<AWS::EC2::Subnet::Id>")


def main() -> None:
    FOLDER.mkdir(exist_ok=True)
    for network, compute in [
        (Stack.private_network, managed),
        (Stack.public_network, managed),
        (given_network, managed),
        (Stack.private_network, fargate),
        (Stack.private_network, self_managed),
    ]:
        stack = Stack()
        compute(stack, network(stack))
        name = f"{compute.__name__}-{network.__name__}.template"
        (FOLDER / f"{name}.json").write_text(stack.template.to_json(), encoding="utf-8")
        (FOLDER / f"{name}.yaml").write_text(stack.template.to_yaml(), encoding="utf-8")


if __name__ == "__main__":
    main()
