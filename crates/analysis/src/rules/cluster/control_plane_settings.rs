use crate::rules::prelude::*;

code! {
    /// A setting of the control plane's components cannot be used as it is.
    ///
    /// The controller manager can be tuned only on a scaling tier above `standard`. The range of
    /// node ports runs upwards, and durations have one unit, as `30m` has.
    pub static CODE = Error "control-plane-settings-invalid";
}

const DURATIONS: [&str; 2] = [
    "KubeApiServerConfig/EventTtl",
    "KubeControllerManagerConfig/HorizontalPodAutoscalerControllerConfig/HorizontalPodAutoscalerSyncPeriod",
];

pub fn check<'a>(cx: Cx<'a>, out: &mut Findings<'a>) {
    for cluster in cx.clusters().map(|cluster| cluster.resource) {
        let manager = cluster.get("KubeControllerManagerConfig");
        if manager.entries().any(|(_, setting)| setting.is_set())
            && cluster.at("ControlPlaneScalingConfig/Tier").text_or("standard") == Some("standard")
        {
            out.add(manager, "the controller manager cannot be tuned on the standard tier")
                .help("choose a scaling tier such as `tier-xl`, or remove this");
        }
        let ports = cluster.at("KubeApiServerConfig/ServiceNodePortRange");
        if let Some((min, max)) = ports.get("MinPort").int().zip(ports.get("MaxPort").int())
            && !(0 < min && min <= max && max <= 65535)
        {
            out.add(ports, format!("{min} to {max} is not a range of ports"))
                .help("give the lower port first, both from 1 to 65535");
        }
        let has_one_unit = |text: &str| {
            text.strip_suffix(['s', 'm', 'h']).is_some_and(|count| count.parse::<u32>().is_ok())
        };
        for duration in DURATIONS
            .map(|path| cluster.at(path))
            .into_iter()
            .filter(|it| it.text().is_some_and(|text| !has_one_unit(text)))
        {
            out.add(duration, format!("`{duration}` is not a duration with one unit"))
                .help("write it as `30s`, `30m` or `1h`");
        }
    }
}
