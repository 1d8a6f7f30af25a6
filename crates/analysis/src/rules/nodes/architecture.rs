use crate::rules::prelude::*;

code! {
    /// An instance type has another processor architecture than the image, or than the group's other types.
    ///
    /// EKS refuses the node group, but only after the control plane is built. Without an `AmiType` it
    /// takes an x86_64 image. Use an image of the types' architecture, and one group for each architecture.
    pub static CODE = Error "instance-architecture-mismatch";
}

pub fn check<'a>(cx: Cx<'a>, out: &mut Findings<'a>) {
    for group in cx.node_groups() {
        let Some((_, first)) = group.instance_types().next() else { continue };
        let mut overrides =
            group.resource.at("MixedInstancesPolicy/LaunchTemplate/Overrides").items();
        if overrides.any(|it| !it.get("LaunchTemplateSpecification").is_absent()) {
            continue;
        }
        if let Some((at, other)) =
            group.instance_types().find(|(_, it)| it.architecture() != first.architecture())
        {
            let message = format!(
                "{} is {}, but {} is {}",
                other.name(),
                other.architecture(),
                first.name(),
                first.architecture()
            );
            out.add(at, message)
                .note("a node group has one image")
                .help("use one node group for each architecture");
        } else if let Some(image) = group.image()
            && let Some(wanted) =
                image.ami_type.architecture().filter(|it| *it != first.architecture())
            && let Some((at, _)) = group.instance_types().next()
        {
            let fitting = image.ami_type.os_family().and_then(|os| {
                eksynth_aws::catalog::AmiType::select(os, first.architecture(), first.accelerator())
            });
            let help = fitting.map_or(format!("choose an {wanted} instance type"), |it| {
                format!("use the image type {}", it.name())
            });
            out.add(
                if at.is_absent() { image.at } else { at },
                format!("{} is {}, but the image is {wanted}", first.name(), first.architecture()),
            )
            .note("EKS would refuse the node group only after the control plane is built")
            .help(help);
        }
    }
}
