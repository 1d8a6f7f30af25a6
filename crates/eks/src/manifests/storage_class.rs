//! Storage classes for EBS volumes.

use bon::Builder;
use eksynth_aws::catalog::Arn;
use eksynth_core::{
    Construct, Diagnostic, Json, Node, Phase, Scope, SubPart, Value, json, object, sub_parts,
};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{NameKind, check_name};
use crate::addons::require_block_storage;
use crate::codes::{CONFLICTING_SETTINGS, MISSING_SETTING};
use crate::identity::allow;
use crate::support::{keywords, next_step, refuse_beside};
use crate::{Cluster, OnCluster};

keywords! {
    /// The type of the EBS volumes that a storage class makes.
    StorageType {
        /// General-purpose SSD, with performance set apart from size.
        Gp3 = "gp3",
        /// The earlier general-purpose SSD.
        Gp2 = "gp2",
        /// SSD with provisioned IOPS.
        Io1 = "io1",
        /// More durable SSD with provisioned IOPS.
        Io2 = "io2",
        /// Hard disk for throughput.
        St1 = "st1",
        /// Hard disk for cold data.
        Sc1 = "sc1",
    }
}

keywords! {
    /// What happens to a volume when its claim is deleted.
    ReclaimPolicy {
        /// It is deleted too.
        Delete = "Delete",
        /// It is kept.
        Retain = "Retain",
    }
}

/// A storage class for EBS volumes. Kubernetes lets only `default` change once it is applied.
#[derive(Clone, Debug, Default, Builder, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, default)]
pub struct StorageClassProps {
    /// The volumes' type. Default: `gp3`; on an Outpost, `gp2`.
    #[serde(rename = "type")]
    storage_type: Option<StorageType>,
    /// Whether claims that name no class get this one. Default: `false`.
    #[serde(rename = "default")]
    #[builder(default)]
    is_default: bool,
    /// Whether volumes are encrypted. Default: `true`.
    encrypted: Option<bool>,
    /// The ARN of the KMS key that encrypts them. The driver's role is allowed to use it.
    /// Default: the account's key for EBS.
    #[builder(into)]
    kms_key_arn: Option<Value<String>>,
    /// What happens to a volume when its claim is deleted. Default: `Delete`.
    reclaim_policy: Option<ReclaimPolicy>,
    /// Each volume's IOPS. Required for `io1` and `io2`. Default: 3000 for `gp3`.
    iops: Option<u32>,
    /// Each `gp3` volume's throughput, in MiB/s. Default: 125.
    throughput: Option<u32>,
    /// The construct ID. No AWS resource depends on it. Default: its key.
    #[builder(into)]
    id: Option<String>,
}

impl Cluster {
    /// Adds a storage class to what `eksynth manifests` prints, and the EBS CSI driver for it.
    #[track_caller]
    pub fn add_storage_class(
        &self,
        scope: &mut Scope<'_>,
        name: &str,
        props: StorageClassProps,
    ) -> Node {
        self.attach(scope, "storageClasses", name, props.id.clone(), props)
    }
}

#[derive(Default)]
struct DefaultClass(Option<String>);

impl Construct for OnCluster<StorageClassProps> {
    type Handle = Node;

    fn build(self, scope: &mut Scope<'_>) -> Node {
        let Self { cluster, key, props } = self;
        check_name(scope, NameKind::Object, &key, "");
        let on_outpost = cluster.facts().outpost.is_some();
        let default_type = if on_outpost { StorageType::Gp2 } else { StorageType::Gp3 };
        let storage_type = props.storage_type.unwrap_or(default_type);
        props.check_performance(scope, storage_type);
        if props.encrypted == Some(false) {
            let keys = [("kmsKeyArn", props.kms_key_arn.is_some())];
            refuse_beside(scope, "encrypted: false", "only encrypted volumes have a key", &keys);
        }
        scope.defer(Phase::Gather, move |scope| {
            if props.is_default {
                claim_default(scope, &cluster, &key);
            }
            let is_auto_mode = require_block_storage(scope, &cluster);
            if let Some(arn) = &props.kms_key_arn {
                grant_key(scope, &cluster, arn, is_auto_mode);
            }
            super::add(scope, &cluster, props.manifest(&key, storage_type, is_auto_mode));
        });
        scope.node()
    }
}

/// Lets whatever creates the volumes use their key. Auto Mode does so with the cluster's role.
fn grant_key(scope: &mut Scope<'_>, cluster: &Cluster, arn: &Value<String>, is_auto_mode: bool) {
    if let Some(text) =
        arn.as_str().filter(|text| !text.starts_with("arn:") || !text.contains(":key/"))
    {
        let diagnostic = Diagnostic::new(&MISSING_SETTING, format!("`{text}` is not a key's ARN"))
            .note("an IAM policy cannot name a key by its ID or alias")
            .help("write `arn:aws:kms:REGION:ACCOUNT:key/ID`");
        return scope.report(diagnostic.field("kmsKeyArn"));
    }
    check_key_region(scope, arn);
    if arn.as_str().is_none() {
        let id = scope.id().to_owned();
        cluster.output(scope, &[&id, "VolumeKeyArn"], arn.clone());
    }
    let role = if is_auto_mode { cluster.role() } else { cluster.needs(scope).ebs_driver_role };
    let Some(role) = role else {
        return next_step(
            scope,
            "Allow the role that creates EBS volumes to use the KMS key of the storage classes.",
        );
    };
    let statements = [
        allow("kms", "CreateGrant ListGrants RevokeGrant").on([arn]).when(
            "Bool",
            "kms:GrantIsForAWSResource",
            "true",
        ),
        allow("kms", "Decrypt DescribeKey Encrypt GenerateDataKey* ReEncrypt*").on([arn]),
    ];
    role.add_policy_statements(scope, statements);
}

/// With a key that EBS cannot use, each volume is deleted as soon as it is made.
fn check_key_region(scope: &mut Scope<'_>, arn: &Value<String>) {
    let text = spelled_out(&scope.outline(arn));
    let key = Arn::parse(&text).filter(|key| key.service == "kms" && !key.region.contains(UNKNOWN));
    if let Some(theirs) = key.map(|key| key.region)
        && let Some(ours) = scope.region()
        && theirs != ours
    {
        let message = format!("the key is in {theirs}, and the volumes in {ours}");
        let diagnostic = Diagnostic::new(&CONFLICTING_SETTINGS, message)
            .help("use a key in the cluster's region, or a multi-region key's replica there");
        scope.report(diagnostic.field("kmsKeyArn"));
    }
}

/// Stands for a part of an ARN that only a deploy can tell.
const UNKNOWN: &str = "?";

/// The text of a value, as far as a `Fn::Sub` or a `Fn::Join` spells it out.
fn spelled_out(value: &Json) -> String {
    match value.intrinsic() {
        Some(("Fn::Sub", argument)) => {
            let text = argument.as_str().or(argument[0].as_str()).unwrap_or(UNKNOWN);
            let spell = |part| match part {
                SubPart::Text(text) => text,
                SubPart::Variable(_) => UNKNOWN,
            };
            sub_parts(text).map(spell).collect()
        }
        Some(("Fn::Join", arguments)) if arguments[1].as_array().is_some() => {
            let parts: Vec<_> = arguments[1].items().iter().map(spelled_out).collect();
            parts.join(&spelled_out(&arguments[0]))
        }
        _ => value.as_text().unwrap_or(UNKNOWN).to_owned(),
    }
}

fn claim_default(scope: &mut Scope<'_>, cluster: &Cluster, name: &str) {
    if let Some(other) = scope.state_mut::<DefaultClass>(cluster).0.replace(name.into()) {
        let message = format!("`{other}` and `{name}` are both the default storage class");
        let diagnostic = Diagnostic::new(&CONFLICTING_SETTINGS, message);
        scope.report(diagnostic.help("remove `default` from one of them").field("default"));
    }
}

impl StorageClassProps {
    fn check_performance(&self, scope: &mut Scope<'_>, storage_type: StorageType) {
        let is_provisioned = matches!(storage_type, StorageType::Io1 | StorageType::Io2);
        let is_gp3 = storage_type == StorageType::Gp3;
        let keys = [
            ("iops", self.iops.is_some() && !is_gp3 && !is_provisioned),
            ("throughput", self.throughput.is_some() && !is_gp3),
        ];
        let type_key = format!("type: {}", storage_type.as_str());
        refuse_beside(scope, &type_key, "EBS has no such setting for that type", &keys);
        if is_provisioned && self.iops.is_none() {
            let message = format!("{} volumes need `iops`", storage_type.as_str());
            let diagnostic = Diagnostic::new(&MISSING_SETTING, message);
            scope.report(diagnostic.help("add `iops: 3000`, or what you need").field("type"));
        }
    }

    fn manifest(&self, name: &str, storage_type: StorageType, is_auto_mode: bool) -> Value {
        let annotations = object! { "storageclass.kubernetes.io/is-default-class" => "true" };
        let auto_mode_nodes = json!([{
            "matchLabelExpressions": [{"key": "eks.amazonaws.com/compute-type", "values": ["auto"]}],
        }]);
        object! {
            "allowVolumeExpansion" => true,
            "allowedTopologies" => is_auto_mode.then_some(auto_mode_nodes),
            "apiVersion" => "storage.k8s.io/v1",
            "kind" => "StorageClass",
            "metadata" => object! {
                "annotations" => self.is_default.then_some(annotations),
                "name" => name,
            },
            "parameters" => object! {
                "encrypted" => self.encrypted.unwrap_or(true).to_string(),
                "iops" => self.iops.map(|iops| iops.to_string()),
                "kmsKeyId" => &self.kms_key_arn,
                "throughput" => self.throughput.map(|throughput| throughput.to_string()),
                "type" => storage_type.as_str(),
            },
            "provisioner" => if is_auto_mode { "ebs.csi.eks.amazonaws.com" } else { "ebs.csi.aws.com" },
            "reclaimPolicy" => self.reclaim_policy.unwrap_or(ReclaimPolicy::Delete).as_str(),
            // A volume lives in one zone, so it is made where its pod is scheduled.
            "volumeBindingMode" => "WaitForFirstConsumer",
        }
    }
}
