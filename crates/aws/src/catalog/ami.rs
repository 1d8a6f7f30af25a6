use std::fmt;

use super::Accelerator::{self, Neuron, Nvidia};
use super::Architecture::{self, Arm64, X86_64};
use super::KubernetesVersion;
use OsFamily::{AmazonLinux2, AmazonLinux2023, Bottlerocket, Windows};

/// An operating system for nodes. Each has its own form of user data.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum OsFamily {
    /// Configured by nodeadm.
    AmazonLinux2023,
    /// Configured by `bootstrap.sh`. It ends at Kubernetes 1.32.
    AmazonLinux2,
    /// Configured in TOML.
    Bottlerocket,
    /// Configured in PowerShell.
    Windows,
}

struct Image {
    os: OsFamily,
    architecture: Architecture,
    drivers: &'static [Accelerator],
    /// The part of its SSM path that tells it from the rest of its family.
    variant: &'static str,
}

macro_rules! ami_types {
    ($($type:ident $name:literal $os:ident $architecture:ident $drivers:tt $variant:literal;)*) => {
        /// A value of a managed node group's `AmiType`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum AmiType {
            $(#[doc = concat!("`", $name, "`")] $type,)*
            /// `CUSTOM`: the launch template names the image, and nothing is known about it.
            Custom,
        }

        impl AmiType {
            /// Every type.
            pub const ALL: &'static [Self] = &[$(Self::$type,)* Self::Custom];

            /// Its name in a template, such as `AL2023_x86_64_STANDARD`.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$type => $name,)*
                    Self::Custom => "CUSTOM",
                }
            }

            fn image(self) -> Option<Image> {
                match self {
                    $(Self::$type => Some(Image {
                        os: $os,
                        architecture: $architecture,
                        drivers: &$drivers,
                        variant: $variant,
                    }),)*
                    Self::Custom => None,
                }
            }
        }
    };
}

// `select` takes the first that fits, so the order within a family decides users' images.
ami_types! {
    Al2023X86_64Standard "AL2023_x86_64_STANDARD" AmazonLinux2023 X86_64 [] "amazon-linux-2023/x86_64/standard";
    Al2023Arm64Standard "AL2023_ARM_64_STANDARD" AmazonLinux2023 Arm64 [] "amazon-linux-2023/arm64/standard";
    Al2023X86_64Nvidia "AL2023_x86_64_NVIDIA" AmazonLinux2023 X86_64 [Nvidia] "amazon-linux-2023/x86_64/nvidia";
    Al2023Arm64Nvidia "AL2023_ARM_64_NVIDIA" AmazonLinux2023 Arm64 [Nvidia] "amazon-linux-2023/arm64/nvidia";
    Al2023X86_64Neuron "AL2023_x86_64_NEURON" AmazonLinux2023 X86_64 [Neuron] "amazon-linux-2023/x86_64/neuron";
    Al2X86_64 "AL2_x86_64" AmazonLinux2 X86_64 [] "amazon-linux-2";
    Al2Arm64 "AL2_ARM_64" AmazonLinux2 Arm64 [] "amazon-linux-2-arm64";
    Al2X86_64Gpu "AL2_x86_64_GPU" AmazonLinux2 X86_64 [Nvidia, Neuron] "amazon-linux-2-gpu";
    BottlerocketX86_64 "BOTTLEROCKET_x86_64" Bottlerocket X86_64 [Neuron] "/x86_64";
    BottlerocketArm64 "BOTTLEROCKET_ARM_64" Bottlerocket Arm64 [Neuron] "/arm64";
    BottlerocketX86_64Nvidia "BOTTLEROCKET_x86_64_NVIDIA" Bottlerocket X86_64 [Nvidia] "-nvidia/x86_64";
    BottlerocketArm64Nvidia "BOTTLEROCKET_ARM_64_NVIDIA" Bottlerocket Arm64 [Nvidia] "-nvidia/arm64";
    BottlerocketX86_64Fips "BOTTLEROCKET_x86_64_FIPS" Bottlerocket X86_64 [Neuron] "-fips/x86_64";
    BottlerocketArm64Fips "BOTTLEROCKET_ARM_64_FIPS" Bottlerocket Arm64 [Neuron] "-fips/arm64";
    BottlerocketX86_64NvidiaFips "BOTTLEROCKET_x86_64_NVIDIA_FIPS" Bottlerocket X86_64 [Nvidia] "-nvidia-fips/x86_64";
    BottlerocketArm64NvidiaFips "BOTTLEROCKET_ARM_64_NVIDIA_FIPS" Bottlerocket Arm64 [Nvidia] "-nvidia-fips/arm64";
    WindowsCore2022 "WINDOWS_CORE_2022_x86_64" Windows X86_64 [] "2022-English-Core";
    WindowsFull2022 "WINDOWS_FULL_2022_x86_64" Windows X86_64 [] "2022-English-Full";
    WindowsCore2019 "WINDOWS_CORE_2019_x86_64" Windows X86_64 [] "2019-English-Core";
    WindowsFull2019 "WINDOWS_FULL_2019_x86_64" Windows X86_64 [] "2019-English-Full";
    WindowsCore2025 "WINDOWS_CORE_2025_x86_64" Windows X86_64 [] "2025-English-Core";
    WindowsFull2025 "WINDOWS_FULL_2025_x86_64" Windows X86_64 [] "2025-English-Full";
}

impl AmiType {
    /// The type of this exact name.
    pub fn parse(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|known| known.name() == name)
    }

    /// The plain type (not FIPS; Core 2022 for Windows) for instances of this kind.
    ///
    /// Returns `None` when the family lacks the architecture, or the NVIDIA or Neuron driver that
    /// is needed. No image has a driver for other accelerators, so those get the standard one.
    pub fn select(
        os: OsFamily,
        architecture: Architecture,
        accelerator: Option<Accelerator>,
    ) -> Option<Self> {
        let driver = accelerator.filter(|accelerator| matches!(accelerator, Nvidia | Neuron));
        Self::ALL.iter().copied().find(|known| {
            known.os_family() == Some(os)
                && known.architecture() == Some(architecture)
                && driver.is_none_or(|driver| known.drivers().contains(&driver))
        })
    }

    /// Its operating system, unless it is [`Custom`](Self::Custom).
    pub fn os_family(self) -> Option<OsFamily> {
        Some(self.image()?.os)
    }

    /// Its architecture, unless it is [`Custom`](Self::Custom).
    pub fn architecture(self) -> Option<Architecture> {
        Some(self.image()?.architecture)
    }

    /// The accelerators that it has drivers for. Plain Bottlerocket has Neuron's.
    pub fn drivers(self) -> &'static [Accelerator] {
        self.image().map_or(&[], |image| image.drivers)
    }

    /// Whether it is a variant made for accelerated instances.
    pub fn is_accelerated(self) -> bool {
        self.drivers().contains(&Nvidia) || self == Self::Al2023X86_64Neuron
    }

    /// Whether it uses FIPS-validated cryptography.
    pub fn is_fips(self) -> bool {
        self.name().ends_with("_FIPS")
    }

    /// The first Kubernetes version that it exists for, if a supported version is too old.
    pub fn first_version(self) -> Option<KubernetesVersion> {
        matches!(self, Self::WindowsCore2025 | Self::WindowsFull2025)
            .then_some(KubernetesVersion::new(1, 35))
    }

    /// The last Kubernetes version that it exists for, if it has ended.
    pub fn last_version(self) -> Option<KubernetesVersion> {
        (self.os_family() == Some(AmazonLinux2)).then_some(KubernetesVersion::new(1, 32))
    }

    /// Whether AWS publishes it for this Kubernetes version.
    pub fn exists_for(self, version: KubernetesVersion) -> bool {
        self.first_version().is_none_or(|first| first <= version)
            && self.last_version().is_none_or(|last| version <= last)
    }

    /// The public SSM parameter that holds the ID of the newest image.
    pub fn image_parameter(self, version: KubernetesVersion) -> Option<String> {
        Some(self.parameter_folder(version)? + "/image_id")
    }

    /// The public SSM parameter that holds the newest `ReleaseVersion`. None is known for Windows.
    pub fn release_version_parameter(self, version: KubernetesVersion) -> Option<String> {
        let name = match self.os_family()? {
            AmazonLinux2023 | AmazonLinux2 => "/release_version",
            Bottlerocket => "/image_version",
            Windows => return None,
        };
        Some(self.parameter_folder(version)? + name)
    }

    fn parameter_folder(self, version: KubernetesVersion) -> Option<String> {
        let Image { os, variant, .. } = self.image()?;
        Some(match os {
            AmazonLinux2023 | AmazonLinux2 => {
                format!("/aws/service/eks/optimized-ami/{version}/{variant}/recommended")
            }
            Bottlerocket => format!("/aws/service/bottlerocket/aws-k8s-{version}{variant}/latest"),
            Windows => format!(
                "/aws/service/ami-windows-latest/Windows_Server-{variant}-EKS_Optimized-{version}"
            ),
        })
    }
}

impl fmt::Display for AmiType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
