//! Shared keys that exclude or need each other, or that the operating system cannot take.

use eksynth_aws::catalog::{AmiType, OsFamily, instance_type};
use eksynth_core::{Diagnostic, Scope, pointer};

use super::codes::{INVALID_NODE_SETTING, UNSUPPORTED_BY_OS};
use super::keys::SharedKeys;
use super::user_data::words;
use super::{CapacityType, OperatingSystem, PlacementGroup};
use crate::codes::{CONFLICTING_SETTINGS, MISSING_SETTING};

const IN_USER_DATA: &[&str] = &[
    "kubeletExtraArgs",
    "kubeletConfig",
    "maxPods",
    "preBootstrapCommands",
    "bootstrapExtraArgs",
    "nodeadmExtraOptions",
    "bottlerocketSettings",
];

const IN_LAUNCH_TEMPLATE: &[&str] = &[
    "amiId",
    "capacityReservationId",
    "diskSize",
    "diskType",
    "diskIops",
    "diskThroughput",
    "diskKmsKeyId",
    "diskDeviceName",
    "securityGroupIds",
    "remoteAccess",
    "enableIMDSv2",
    "imdsHopLimit",
    "enableDetailedMonitoring",
    "userData",
    "enableEfaSupport",
    "placementGroup",
];

pub(super) const OWN_TEMPLATE: &str = "eksynth does not edit your own launch template";
pub(super) const OWN_IMAGE: &str = "your own image decides it";
pub(super) const OWN_ROLE: &str = "eksynth does not edit your own role";
const OWN_USER_DATA: &str = "`userData` replaces all generated user data";

/// A key, the keys that it excludes, and why.
const EXCLUSIONS: &[(&str, &[&str], &str)] = &[
    ("launchTemplate", IN_LAUNCH_TEMPLATE, OWN_TEMPLATE),
    ("launchTemplate", IN_USER_DATA, OWN_TEMPLATE),
    ("userData", IN_USER_DATA, OWN_USER_DATA),
    ("amiId", &["gpu", "amiType", "version"], OWN_IMAGE),
    ("nodeRoleArn", &["managedPolicies", "policyStatements", "presets"], OWN_ROLE),
    ("subnetIds", &["zones", "subnetType"], "both choose the subnets"),
    ("placementGroupAvailabilityZone", &["zones"], "both choose the zones"),
];

/// An error at `key` that names both.
pub(super) fn conflict(key: &str, other: &str, why: &str) -> Diagnostic {
    Diagnostic::new(&CONFLICTING_SETTINGS, format!("`{key}` cannot be used with `{other}`"))
        .field(field_of(key))
        .note(why)
        .help("remove one of the two")
}

/// An error at `key`, for the lack of `needed`.
pub(super) fn missing(key: &str, needed: &str, help: &str) -> Diagnostic {
    Diagnostic::new(&MISSING_SETTING, format!("`{key}` needs `{needed}`"))
        .field(field_of(key))
        .help(help)
}

pub(super) fn invalid(field: impl Into<String>, message: &str, help: &str) -> Diagnostic {
    Diagnostic::new(&INVALID_NODE_SETTING, message).field(field).help(help)
}

/// From `a.b: value` to `a/b`.
fn field_of(key: &str) -> String {
    key.split(':').next().unwrap_or(key).replace('.', "/")
}

pub(super) fn check(scope: &mut Scope<'_>, keys: &SharedKeys, is_managed: bool) {
    for (key, excluded, why) in EXCLUSIONS.iter().filter(|(key, ..)| keys.has(key)) {
        for other in excluded.iter().filter(|other| keys.has(other)) {
            scope.report(conflict(other, key, why));
        }
    }
    check_image(scope, keys);
    check_capacity(scope, keys);
    check_placement(scope, keys);
    check_text(scope, keys);
    let own_boot = ["launchTemplate", "userData"].into_iter().find(|key| keys.has(key));
    match own_boot {
        None => check_operating_system(scope, keys, is_managed && keys.ami_id.is_none()),
        Some(key) if !is_managed => {
            for other in ["labels", "taints"].into_iter().filter(|other| keys.has(other)) {
                scope.report(conflict(
                    other,
                    key,
                    "a self-managed node gets them in its user data",
                ));
            }
        }
        Some(_) => {}
    }
}

fn check_image(scope: &mut Scope<'_>, keys: &SharedKeys) {
    if keys.has("amiId") && !keys.has("operatingSystem") && !keys.has("userData") {
        let help = "say what the image runs, such as `operatingSystem: AL2023`, or give `userData`";
        scope.report(missing("amiId", "operatingSystem", help));
    }
    let Some(ami_type) = keys.ami_type().filter(|_| !keys.has("amiId")) else { return };
    let named = format!("amiType: {ami_type}");
    if ami_type == AmiType::Custom {
        if !keys.has("launchTemplate") {
            scope.report(missing(&named, "launchTemplate", "to name an image here, use `amiId`"));
        }
        for key in ["gpu", "version"].into_iter().filter(|key| keys.has(key)) {
            scope.report(conflict(key, &named, OWN_IMAGE));
        }
        return;
    }
    if let Some(os) = keys.operating_system.filter(|os| Some(os.family()) != ami_type.os_family()) {
        let key = format!("operatingSystem: {}", os.as_str());
        scope.report(conflict(&key, &named, "that image has another operating system"));
    }
    match keys.gpu {
        Some(true) if ami_type.drivers().is_empty() => {
            scope.report(conflict("gpu: true", &named, "that image has no accelerator drivers"));
        }
        Some(false) if ami_type.is_accelerated() => {
            scope.report(conflict("gpu: false", &named, "that image has accelerator drivers"));
        }
        _ => {}
    }
}

fn check_capacity(scope: &mut Scope<'_>, keys: &SharedKeys) {
    let block = "capacityType: CAPACITY_BLOCK";
    let is_block = keys.capacity_type == Some(CapacityType::CapacityBlock);
    if is_block && !keys.has("launchTemplate") && keys.instance_types.len() != 1 {
        scope.report(missing(block, "instanceTypes", "list only the block's one type"));
    }
}

fn check_placement(scope: &mut Scope<'_>, keys: &SharedKeys) {
    let needs_zone = match (keys.has_efa(), &keys.placement_group) {
        (true, _) => Some("enableEfaSupport"),
        (_, Some(PlacementGroup::New)) => Some("placementGroup: true"),
        _ => None,
    };
    if let Some(key) = needs_zone.filter(|_| !keys.has("placementGroupAvailabilityZone")) {
        let help = "name the one zone of the VPC that the nodes are to be in";
        scope.report(missing(key, "placementGroupAvailabilityZone", help));
    }
    match keys.efa_interface_count {
        Some(_) if !keys.has_efa() => {
            scope.report(missing("efaInterfaceCount", "enableEfaSupport", "set it to `true`"));
        }
        None if keys.has_efa()
            && keys.instance_types.iter().any(|it| instance_type(it).is_none()) =>
        {
            let help = "the catalog lacks an instance type, so say how many EFAs it takes";
            let is_named = keys.has("amiType") || keys.has("amiId");
            if is_named {
                scope.report(missing("enableEfaSupport", "efaInterfaceCount", help));
            }
        }
        Some(0) => {
            let help = "give at least 1, or remove `enableEfaSupport`";
            scope.report(invalid("efaInterfaceCount", "EFA needs an interface", help));
        }
        _ => {}
    }
}

/// Free text that would undo another key, or break out of its place.
fn check_text(scope: &mut Scope<'_>, keys: &SharedKeys) {
    let kubelet_args = keys.kubelet_extra_args.as_deref().unwrap_or_default();
    let bootstrap_args = keys.bootstrap_extra_args.as_deref().unwrap_or_default();
    for (key, line) in [("kubeletExtraArgs", kubelet_args), ("bootstrapExtraArgs", bootstrap_args)]
    {
        if words::unquoted(line).is_none() {
            let message = "a quote is never closed, or a backslash ends the text";
            scope.report(invalid(key, message, "write the arguments as on a command line"));
        }
    }
    for (flag, key) in [("--max-pods", "maxPods"), ("--register-with-taints", "taints")] {
        if keys.has(key) && words::has_flag(kubelet_args, flag) {
            scope.report(conflict(&format!("kubeletExtraArgs: {flag}"), key, "kubelet keeps one"));
        }
    }
    if keys.has("maxPods") && keys.kubelet_config.contains_key("maxPods") {
        scope.report(conflict("kubeletConfig.maxPods", "maxPods", "kubelet keeps one"));
    }
    if words::has_flag(bootstrap_args, "--kubelet-extra-args") {
        let message = "`--kubelet-extra-args` would replace the generated flags, labels and taints";
        scope.report(invalid("bootstrapExtraArgs", message, "move them to `kubeletExtraArgs`"));
    }
    for (index, part) in keys.nodeadm_extra_options.iter().enumerate() {
        let text = part.content_type();
        if !text.contains('/') || !text.bytes().all(|byte| matches!(byte, b' '..=b'~')) {
            let field = format!("nodeadmExtraOptions/{index}/contentType");
            let help = "use one such as `application/node.eks.aws` or `text/x-shellscript`";
            scope.report(invalid(field, "this is not a MIME type", help));
        }
    }
    for (key, value) in &keys.bottlerocket_settings {
        if key != "settings" || value.entries().is_none() {
            let field = format!("bottlerocketSettings{}", pointer::child("", key));
            let help = "write `bottlerocketSettings: {settings: {kubernetes: …}}`";
            scope.report(invalid(field, "Bottlerocket reads only a map under `settings`", help));
        }
    }
}

fn check_operating_system(scope: &mut Scope<'_>, keys: &SharedKeys, eks_bootstraps: bool) {
    use OsFamily::{AmazonLinux2, AmazonLinux2023, Bottlerocket, Windows};

    let os = keys.os();
    for key in IN_USER_DATA.iter().filter(|key| keys.has(key)) {
        let (case, help) = match (*key, os) {
            ("bottlerocketSettings", Bottlerocket) => continue,
            ("bottlerocketSettings", _) => ("", "set `operatingSystem: Bottlerocket`"),
            ("maxPods", Bottlerocket) => continue,
            ("preBootstrapCommands", Bottlerocket) => {
                ("", "use `settings.bootstrap-containers` in `bottlerocketSettings`")
            }
            (_, Bottlerocket) => ("", "use `settings.kubernetes` in `bottlerocketSettings`"),
            ("bootstrapExtraArgs", AmazonLinux2023) => {
                ("", "use a `NodeConfig` in `nodeadmExtraOptions`")
            }
            ("preBootstrapCommands", _) | (_, AmazonLinux2023) => continue,
            ("nodeadmExtraOptions", _) => ("", "use `preBootstrapCommands`, or AL2023"),
            ("kubeletConfig", _) => ("", "use `kubeletExtraArgs`, or AL2023"),
            ("bootstrapExtraArgs", Windows) => ("", "call the bootstrap script in `userData`"),
            (_, AmazonLinux2 | Windows) if eks_bootstraps => {
                (" when EKS picks the image", "name an image with `amiId`, or use `nodeGroups`")
            }
            _ => continue,
        };
        let message = format!("{} takes no `{key}`{case}", OperatingSystem::of(os).as_str());
        scope.report(Diagnostic::new(&UNSUPPORTED_BY_OS, message).field(*key).help(help));
    }
}

/// Nodes of an EBS-backed local cluster authenticate with its ID, which only Amazon Linux is told.
pub(super) fn check_local_cluster(scope: &mut Scope<'_>, keys: &SharedKeys) {
    let is_generated = !keys.has("userData") && !keys.has("launchTemplate");
    if is_generated && matches!(keys.os(), OsFamily::Bottlerocket | OsFamily::Windows) {
        let os = OperatingSystem::of(keys.os()).as_str();
        let message = format!("{os} nodes cannot join a local cluster that is backed by EBS");
        let key = if keys.has("amiType") { "amiType" } else { "operatingSystem" };
        scope.report(Diagnostic::new(&UNSUPPORTED_BY_OS, message).field(key).help("use AL2023"));
    }
}
