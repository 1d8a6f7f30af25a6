//! What a node group's instances are: their types, image and operating system.

use eksynth_aws::catalog::{self, AmiType, InstanceType, KubernetesVersion, OsFamily};

use super::{ClusterRef, Compute, ComputeKind, UserData};
use crate::eval::{Stack, Val};

/// What EKS launches for a managed group that names no type.
const DEFAULT_INSTANCE_TYPE: &str = "t3.medium";

/// One of EKS's own images.
#[derive(Clone, Copy)]
pub(crate) struct Image<'a> {
    /// Where it is chosen, or would be.
    pub at: Val<'a>,
    pub ami_type: AmiType,
    /// The Kubernetes version in its SSM path, if it is chosen that way.
    pub version: Option<KubernetesVersion>,
}

impl<'a> Compute<'a> {
    pub fn is_managed(&self) -> bool {
        self.kind == ComputeKind::Managed
    }

    /// Wherever its instance types are written.
    pub fn instance_type_names(&self) -> impl Iterator<Item = Val<'a>> + use<'a> {
        let overrides = self.resource.at("MixedInstancesPolicy/LaunchTemplate/Overrides");
        let is_overridden = !overrides.is_absent();
        let own = self.resource.get("InstanceTypes").members();
        own.chain(overrides.members().map(|it| it.get("InstanceType")))
            .chain((!is_overridden).then(|| self.launch_data.get("InstanceType")))
            .filter(|name| !name.is_absent())
    }

    /// Those of its instance types that the catalog has, each with its place.
    pub fn instance_types(
        &self,
    ) -> impl Iterator<Item = (Val<'a>, &'static InstanceType)> + use<'a> {
        let is_default = self.is_managed() && self.instance_type_names().next().is_none();
        let default =
            is_default.then(|| (self.resource.get("InstanceTypes"), DEFAULT_INSTANCE_TYPE));
        let named = self.instance_type_names().filter_map(|at| Some((at, at.text()?)));
        named.chain(default).filter_map(|(at, name)| Some((at, catalog::instance_type(name)?)))
    }

    /// Whether EKS picks the image, and so merges its own bootstrap into the user data.
    pub fn is_bootstrapped_by_eks(&self) -> Option<bool> {
        let image = self.launch_data.get("ImageId");
        if !self.is_managed() || image.is_set() {
            return Some(false);
        }
        image.is_absent().then_some(true)
    }

    /// The SSM path that its launch template's image is read from at each deploy.
    pub fn image_parameter(&self) -> Option<&'a str> {
        let image = self.launch_data.get("ImageId");
        let written = image.written();
        let parameter = written["Ref"].as_str().and_then(|name| image.stack.parameter(name));
        if let Some(parameter) = parameter {
            let is_ssm = parameter["Type"].as_str()?.starts_with("AWS::SSM::Parameter::Value");
            return parameter["Default"].as_str().filter(|_| is_ssm);
        }
        let text = written.as_str().or(written["Fn::Sub"].as_str())?;
        Some(text.trim_start_matches("{{").strip_prefix("resolve:ssm:")?.trim_end_matches("}}"))
    }

    /// Its image, if that is one of EKS's.
    pub fn image(&self) -> Option<Image<'a>> {
        let image_id = self.launch_data.get("ImageId");
        if self.is_managed() && !image_id.is_set() {
            let at = self.resource.get("AmiType");
            let is_default = at.is_absent() && image_id.is_absent();
            let ami_type = if is_default {
                AmiType::Al2023X86_64Standard
            } else {
                AmiType::parse(at.text()?)?
            };
            return ami_type.os_family().map(|_| Image { at, ami_type, version: None });
        }
        let by_path = self.image_parameter().and_then(image_at_path);
        let (ami_type, version) = by_path.or_else(|| Some((self.recorded_image()?, None)))?;
        Some(Image { at: image_id, ami_type, version })
    }

    /// The image type that a construct has noted on the launch template.
    pub fn recorded_image(&self) -> Option<AmiType> {
        AmiType::parse(self.launch_template?.json()["Metadata"]["eksynth:amiType"].as_str()?)
    }

    /// Its operating system, as its image tells.
    pub fn image_os(&self) -> Option<OsFamily> {
        self.image()?.ami_type.os_family()
    }

    /// Its operating system, as its image or else its user data tells.
    pub fn os(&self) -> Option<OsFamily> {
        self.image_os().or_else(|| UserData::of(self)?.written_for())
    }

    /// The Kubernetes version of its nodes, where it is its own, with its place.
    pub fn own_version(&self) -> Option<(Val<'a>, KubernetesVersion)> {
        let written = self.resource.get("Version");
        let parsed =
            written.text().and_then(|text| text.parse().ok()).map(|version| (written, version));
        parsed.or_else(|| self.image().and_then(|image| Some((image.at, image.version?))))
    }

    /// The Kubernetes version of its nodes.
    pub fn version(&self) -> Option<KubernetesVersion> {
        let follows_cluster = self.resource.get("Version").is_absent();
        self.own_version()
            .map(|(_, version)| version)
            .or(self.cluster.version().filter(|_| follows_cluster))
    }

    /// Its minimum, desired and maximum size.
    pub fn sizes(&self) -> [Val<'a>; 3] {
        match self.kind {
            ComputeKind::SelfManaged => {
                ["MinSize", "DesiredCapacity", "MaxSize"].map(|key| self.resource.get(key))
            }
            _ => ["MinSize", "DesiredSize", "MaxSize"]
                .map(|key| self.resource.get("ScalingConfig").get(key)),
        }
    }

    /// The `Ebs` settings of each device in its launch template, with the device's name.
    pub fn volumes(&self) -> impl Iterator<Item = (Val<'a>, Val<'a>)> + use<'a> {
        let mappings = self.launch_data.get("BlockDeviceMappings").items();
        mappings.map(|mapping| (mapping.get("DeviceName"), mapping.get("Ebs")))
    }

    /// The network interfaces of its launch template that are EFAs.
    pub fn efa_interfaces(&self) -> impl Iterator<Item = Val<'a>> + use<'a> {
        let interfaces = self.launch_data.get("NetworkInterfaces").items();
        interfaces.filter(|it| matches!(it.get("InterfaceType").text(), Some("efa" | "efa-only")))
    }

    /// Whether its launch template asks for reserved capacity.
    pub fn reservation(&self) -> Val<'a> {
        self.launch_data.at("CapacityReservationSpecification/CapacityReservationTarget")
    }
}

/// The device that holds pods' files and images.
pub(crate) fn pod_device(os: OsFamily) -> &'static str {
    match os {
        OsFamily::Bottlerocket => "/dev/xvdb",
        OsFamily::Windows => "/dev/sda1",
        _ => "/dev/xvda",
    }
}

/// The image type and Kubernetes version that one of AWS's public SSM paths stands for.
fn image_at_path(path: &str) -> Option<(AmiType, Option<KubernetesVersion>)> {
    // Where the version is an `Fn::Sub` variable, any will do to tell the type.
    let (path, is_variable) = match path
        .split_once("${")
        .and_then(|(head, rest)| Some((head, rest.split_once('}')?.1)))
    {
        Some((head, tail)) => (format!("{head}{}{tail}", KubernetesVersion::NEWEST), true),
        None => (path.to_owned(), false),
    };
    let version = path.split(['/', '-']).find_map(|part| part.parse().ok())?;
    let family = |path: &str| {
        path.split(['/', ':'])
            .take_while(|part| !part.starts_with("recommended") && *part != "latest")
            .collect::<Vec<_>>()
            .join("/")
    };
    let wanted = family(&path);
    let ami_type = AmiType::ALL
        .iter()
        .find(|known| known.image_parameter(version).is_some_and(|it| family(&it) == wanted))?;
    Some((*ami_type, (!is_variable).then_some(version)))
}

impl<'a> Stack<'a> {
    /// The managed and self-managed node groups that are certain to be created.
    pub fn node_groups(&'a self) -> impl Iterator<Item = &'a Compute<'a>> {
        self.compute().filter(|compute| compute.is_ec2())
    }

    /// Those of them that are managed.
    pub fn managed_groups(&'a self) -> impl Iterator<Item = &'a Compute<'a>> {
        self.compute().filter(|compute| compute.is_managed())
    }

    /// The compute of this stack that may belong to a cluster.
    pub fn compute_of(
        &'a self,
        cluster: ClusterRef<'a>,
    ) -> impl Iterator<Item = &'a Compute<'a>> + Clone {
        let may_belong = move |other: ClusterRef<'a>| {
            other.same(cluster) || (other.cluster.is_none() && cluster.is_here())
        };
        self.possible_compute().iter().filter(move |compute| may_belong(compute.cluster))
    }
}
