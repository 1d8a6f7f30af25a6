"""The cluster of cluster.yaml, with troposphere. Usage: troposphere_app.py CLUSTERS FOLDER"""

import json
import os
import sys

from troposphere import GetAtt, Join, Output, Ref, Sub, Tags, Template, ec2, eks, iam, kms, logs

LOG_TYPES = ["api", "audit", "authenticator", "controllerManager", "scheduler"]
NODE_POLICIES = [
    "AmazonEC2ContainerRegistryPullOnly",
    "AmazonEKSWorkerNodePolicy",
    "AmazonEKS_CNI_Policy",
]
NODE_GROUPS = {
    "general": ("m6i.large", "AL2023_x86_64_STANDARD", "/dev/xvda"),
    "bottlerocket": ("m7g.large", "BOTTLEROCKET_ARM_64", "/dev/xvdb"),
    "gpu": ("g5.xlarge", "AL2023_x86_64_NVIDIA", "/dev/xvda"),
}
ANYWHERE = "0.0.0.0/0"


def in_account(resource: str) -> Sub:
    return Sub("arn:${AWS::Partition}:iam::${AWS::AccountId}:" + resource)


def allow(**statement: object) -> dict[str, object]:
    return {"Version": "2012-10-17", "Statement": [{"Effect": "Allow", **statement}]}


def add_role(t: Template, name: str, service: str, policies: list[str]) -> GetAtt:
    actions = ["sts:AssumeRole"] + ["sts:TagSession"] * (service == "pods.eks")
    iam.Role(
        name,
        t,
        AssumeRolePolicyDocument=allow(
            Action=actions, Principal={"Service": f"{service}.amazonaws.com"}
        ),
        ManagedPolicyArns=[Sub("arn:${AWS::Partition}:iam::aws:policy/" + it) for it in policies],
    )
    t.add_output(Output(f"{name}Arn", Value=GetAtt(name, "Arn")))
    return GetAtt(name, "Arn")


def add_route_table(t: Template, name: str) -> Ref:
    return Ref(ec2.RouteTable(f"{name}RouteTable", t, VpcId=Ref("Vpc"), Tags=Tags(Name=name)))


def add_subnet(t: Template, kind: str, zone: int, cidr: str, table: Ref) -> Ref:
    role = {"Public": "elb", "Private": "internal-elb"}.get(kind)
    subnet = ec2.Subnet(
        f"{kind}{zone}",
        t,
        VpcId=Ref("Vpc"),
        AvailabilityZoneId=f"usw2-az{zone + 1}",
        CidrBlock=cidr,
        MapPublicIpOnLaunch=kind == "Public",
        Tags=Tags({f"kubernetes.io/role/{role}": "1"} if role else {}, Name=f"{kind}{zone}"),
    )
    ec2.SubnetRouteTableAssociation(
        f"{kind}{zone}Routing", t, RouteTableId=table, SubnetId=Ref(subnet)
    )
    return Ref(subnet)


def subnets(kind: str) -> list[Ref]:
    return [Ref(f"{kind}{zone}") for zone in range(3)]


def add_vpc(t: Template) -> None:
    vpc = ec2.VPC("Vpc", t, CidrBlock="10.0.0.0/16", EnableDnsHostnames=True, EnableDnsSupport=True)
    gateway = Ref(ec2.InternetGateway("Gateway", t))
    ec2.VPCGatewayAttachment("Attachment", t, VpcId=Ref(vpc), InternetGatewayId=gateway)
    public, isolated = add_route_table(t, "Public"), add_route_table(t, "ControlPlane")
    ec2.Route(
        "PublicRoute",
        t,
        RouteTableId=public,
        DestinationCidrBlock=ANYWHERE,
        GatewayId=gateway,
        DependsOn="Attachment",
    )
    for zone in range(3):
        private = add_route_table(t, f"Private{zone}")
        add_subnet(t, "Private", zone, f"10.0.{32 * zone}.0/19", private)
        add_subnet(t, "ControlPlane", zone, f"10.0.240.{16 * zone}/28", isolated)
        address = ec2.EIP(f"Address{zone}", t, Domain="vpc", DependsOn="Attachment")
        nat = ec2.NatGateway(
            f"Nat{zone}",
            t,
            AllocationId=GetAtt(address, "AllocationId"),
            SubnetId=add_subnet(t, "Public", zone, f"10.0.{224 + 2 * zone}.0/23", public),
            DependsOn=["PublicRoute", f"Public{zone}Routing"],
        )
        ec2.Route(
            f"Private{zone}Route",
            t,
            RouteTableId=private,
            DestinationCidrBlock=ANYWHERE,
            NatGatewayId=Ref(nat),
        )
    t.add_output(Output("VpcId", Value=Ref(vpc)))
    t.add_output(Output("PrivateSubnetIds", Value=Join(",", subnets("Private"))))


def add_cluster(t: Template, name: str) -> None:
    policy = allow(Action="kms:*", Principal={"AWS": in_account("root")}, Resource="*")
    key = kms.Key("Key", t, EnableKeyRotation=True, KeyPolicy=policy, DeletionPolicy="Retain")
    logs.LogGroup("Logs", t, LogGroupName=f"/aws/eks/{name}/cluster", DeletionPolicy="Retain")
    enabled = [eks.LoggingTypeConfig(Type=it) for it in LOG_TYPES]
    provider = eks.Provider(KeyArn=GetAtt(key, "Arn"))
    eks.Cluster(
        "Cluster",
        t,
        Name=name,
        Version="1.36",
        RoleArn=add_role(t, "ClusterRole", "eks", ["AmazonEKSClusterPolicy"]),
        AccessConfig=eks.AccessConfig(
            AuthenticationMode="API", BootstrapClusterCreatorAdminPermissions=False
        ),
        BootstrapSelfManagedAddons=False,
        EncryptionConfig=[eks.EncryptionConfig(Provider=provider, Resources=["secrets"])],
        Logging=eks.Logging(ClusterLogging=eks.ClusterLogging(EnabledTypes=enabled)),
        ResourcesVpcConfig=eks.ResourcesVpcConfig(
            SubnetIds=subnets("ControlPlane"), EndpointPrivateAccess=True
        ),
        DependsOn="Logs",
    )
    t.add_output(Output("ClusterName", Value=Ref("Cluster")))
    attributes = "Arn Endpoint CertificateAuthorityData ClusterSecurityGroupId"
    for attribute in attributes.split():
        t.add_output(Output(attribute, Value=GetAtt("Cluster", attribute)))


def add_access(t: Template, role: str, policy: str, **scope: object) -> None:
    arn = Sub("arn:${AWS::Partition}:eks::aws:cluster-access-policy/" + policy)
    eks.AccessEntry(
        role,
        t,
        ClusterName=Ref("Cluster"),
        PrincipalArn=in_account(f"role/{role}"),
        AccessPolicies=[eks.AccessPolicy(PolicyArn=arn, AccessScope=eks.AccessScope(**scope))],
    )


def add_addon(t: Template, name: str, **more: object) -> str:
    title = name.replace("-", "")
    cluster = Ref("Cluster")
    eks.Addon(title, t, AddonName=name, ClusterName=cluster, ResolveConflicts="OVERWRITE", **more)
    return title


def add_node_group(t: Template, name: str, after: list[str]) -> str:
    instance_type, ami_type, disk = NODE_GROUPS[name]
    volume = ec2.EBSBlockDevice(Encrypted=True, VolumeSize=100, VolumeType="gp3")
    data = ec2.LaunchTemplateData(
        BlockDeviceMappings=[ec2.LaunchTemplateBlockDeviceMapping(DeviceName=disk, Ebs=volume)],
        MetadataOptions=ec2.MetadataOptions(HttpTokens="required", HttpPutResponseHopLimit=1),
        TagSpecifications=[
            ec2.TagSpecifications(ResourceType=kind, Tags=Tags(Name=name))
            for kind in ["instance", "volume"]
        ],
    )
    launch = ec2.LaunchTemplate(f"{name}Template", t, LaunchTemplateData=data)
    group = eks.Nodegroup(
        name,
        t,
        ClusterName=Ref("Cluster"),
        AmiType=ami_type,
        InstanceTypes=[instance_type],
        Labels={"pool": name},
        LaunchTemplate=eks.LaunchTemplateSpecification(
            Id=Ref(launch), Version=GetAtt(launch, "LatestVersionNumber")
        ),
        NodeRole=add_role(t, f"{name}Role", "ec2", NODE_POLICIES),
        ScalingConfig=eks.ScalingConfig(MinSize=1, DesiredSize=2, MaxSize=6),
        Subnets=subnets("Private"),
        DependsOn=after,
    )
    if name == "gpu":
        group.Taints = [eks.Taint(Key="nvidia.com/gpu", Value="true", Effect="NO_SCHEDULE")]
    return name


def template(name: str) -> Template:
    t = Template()
    add_vpc(t)
    add_cluster(t, name)
    add_access(t, "Admin", "AmazonEKSClusterAdminPolicy", Type="cluster")
    add_access(t, "Dev", "AmazonEKSEditPolicy", Type="namespace", Namespaces=["dev"])

    cni = json.dumps({"env": {"ENABLE_PREFIX_DELEGATION": "true"}})
    before_nodes = [
        add_addon(t, "vpc-cni", ConfigurationValues=cni),
        add_addon(t, "kube-proxy"),
        add_addon(t, "eks-pod-identity-agent"),
        *(f"Private{zone}{part}" for zone in range(3) for part in ["Route", "Routing"]),
    ]
    groups = [add_node_group(t, group, before_nodes) for group in NODE_GROUPS]
    add_addon(t, "coredns", DependsOn=groups)
    role = add_role(t, "StorageRole", "pods.eks", ["service-role/AmazonEBSCSIDriverPolicy"])
    identity = eks.PodIdentityAssociationProperty(
        RoleArn=role, ServiceAccount="ebs-csi-controller-sa"
    )
    add_addon(t, "aws-ebs-csi-driver", PodIdentityAssociations=[identity], DependsOn=groups)
    return t


def main() -> None:
    clusters, folder = sys.argv[1:]
    os.makedirs(folder)
    for number in range(int(clusters)):
        with open(f"{folder}/cluster-{number}.template.json", "w") as file:
            file.write(template(f"cluster-{number}").to_json())


if __name__ == "__main__":
    main()
