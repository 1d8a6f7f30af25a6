//! The permissions of well-known controllers, as their own documentation lists them.

use std::collections::BTreeSet;

use eksynth_aws::catalog::Arn;
use eksynth_core::{Diagnostic, Json, Scope, Value, join, pseudo};

use super::policy::{CLUSTER_TAG, allow, grant};
use crate::codes::{INEFFECTIVE_SETTING, INVALID_PRESET_TARGET, MISSING_SETTING};
use crate::given::{List, empty_list};
use crate::support::{keywords, regional_arn as arn};
use crate::{Cluster, PolicyStatement, Role};

keywords! {
    /// The permissions that a well-known controller needs.
    Preset {
        /// The AWS Load Balancer Controller: load balancers, target groups and security groups.
        AwsLoadBalancerController = "aws-load-balancer-controller",
        /// The Cluster Autoscaler: resizes this cluster's Auto Scaling groups, and no others.
        ClusterAutoscaler = "cluster-autoscaler",
        /// ExternalDNS: changes records in the account's Route 53 zones.
        ExternalDns = "external-dns",
        /// cert-manager: answers DNS-01 challenges with TXT records in those zones.
        CertManager = "cert-manager",
        /// The External Secrets Operator: reads some secrets and parameters.
        ExternalSecrets = "external-secrets",
        /// Velero: keeps backups in one bucket, and takes and restores snapshots of EBS volumes.
        Velero = "velero",
    }
}

/// The keys that confine presets.
#[derive(Default)]
pub(crate) struct Reach {
    pub hosted_zone_ids: List<Value<String>>,
    pub secret_names: List<Value<String>>,
    pub backup_bucket: Option<Value<String>>,
}

impl Reach {
    /// Reports a key that confines none of `presets`, or that one of them lacks.
    fn check(&self, scope: &mut Scope<'_>, presets: &[Preset]) {
        let keys: [(_, _, &[_]); 3] = [
            (
                "hostedZoneIds",
                !self.hosted_zone_ids.is_empty(),
                &[Preset::ExternalDns, Preset::CertManager],
            ),
            ("secretNames", !self.secret_names.is_empty(), &[Preset::ExternalSecrets]),
            ("backupBucket", self.backup_bucket.is_some(), &[Preset::Velero]),
        ];
        for (key, is_set, users) in keys {
            if is_set && !users.iter().any(|user| presets.contains(user)) {
                let users: Vec<_> = users.iter().map(|user| user.as_str()).collect();
                let message =
                    format!("`{key}` has no effect: it confines only {}", users.join(" and "));
                let diagnostic = Diagnostic::new(&INEFFECTIVE_SETTING, message);
                scope.report(diagnostic.help("remove it").field(key));
            }
        }
        if self.hosted_zone_ids.is_written_empty() {
            scope.report(empty_list("hostedZoneIds", "every zone of the account"));
        }
        if self.secret_names.is_written_empty() {
            scope.report(empty_list("secretNames", "those under the cluster's name"));
        }
        if presets.contains(&Preset::Velero) && self.backup_bucket.is_none() {
            let diagnostic =
                Diagnostic::new(&MISSING_SETTING, "the preset `velero` needs a bucket")
                    .help("use it under `serviceAccounts`, with `backupBucket`");
            scope.report(diagnostic.field("presets"));
        }
        self.check_targets(scope);
    }

    /// Reports what would end up in an ARN that matches nothing.
    fn check_targets(&self, scope: &mut Scope<'_>) {
        for (index, id) in self.hosted_zone_ids.iter().enumerate() {
            if let Some(text) = id.as_str().filter(|text| !is_zone_id(bare_zone_id(text))) {
                let message = format!("`{text}` is not a hosted zone's ID");
                let diagnostic = Diagnostic::new(&INVALID_PRESET_TARGET, message).help(
                    "write an ID such as `Z0123456789ABCDEFGHIJ`; \
                     `aws route53 list-hosted-zones` shows each domain's",
                );
                scope.report(diagnostic.field(format!("hostedZoneIds/{index}")));
            }
        }
        for (index, name) in self.secret_names.iter().enumerate() {
            let Some(json) = name.to_json() else { continue };
            if let Some(text) = sub_text(&json).filter(|text| !may_become_arn(text)) {
                let message = format!("`{text}` is no ARN, which a function must give here");
                let diagnostic = Diagnostic::new(&INVALID_PRESET_TARGET, message)
                    .help("write the name as plain text, or the whole ARN in `!Sub`");
                scope.report(diagnostic.field(format!("secretNames/{index}")));
            }
        }
        let bucket = self.backup_bucket.as_ref().and_then(Value::as_str);
        if let Some(text) = bucket.filter(|text| text.contains('/')) {
            let message = format!("`{text}` is not a bucket's name or ARN");
            let diagnostic = Diagnostic::new(&INVALID_PRESET_TARGET, message)
                .help("write the name alone, without `s3://` or a folder");
            scope.report(diagnostic.field("backupBucket"));
        }
    }

    fn hosted_zones(&self) -> Value<Vec<String>> {
        if self.hosted_zone_ids.is_empty() {
            return [route53("hostedzone/*")].into();
        }
        Value::set(self.hosted_zone_ids.iter().map(|id| {
            let bare = id.as_str().map(bare_zone_id);
            route53(join!("hostedzone/", bare.map_or(id.clone(), Value::from)))
        }))
    }
}

/// Route 53's own API gives IDs with a prefix.
fn bare_zone_id(id: &str) -> &str {
    id.strip_prefix("/hostedzone/").unwrap_or(id)
}

fn is_zone_id(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|it| it.is_ascii_uppercase() || it.is_ascii_digit())
}

fn sub_text(json: &Json) -> Option<&str> {
    let argument = &json["Fn::Sub"];
    argument.as_str().or(argument[0].as_str())
}

/// A reference at the start of a `Fn::Sub` may give an ARN, but no account, region or stack name does.
fn may_become_arn(text: &str) -> bool {
    text.starts_with("arn:") || (text.starts_with("${") && !text.starts_with("${AWS::"))
}

impl Preset {
    /// For [`grant`](super::grant), which completes the cluster's tag.
    fn statements(self, cluster: &Cluster, reach: &Reach) -> Vec<PolicyStatement> {
        match self {
            Self::AwsLoadBalancerController => load_balancer_controller(),
            Self::ClusterAutoscaler => cluster_autoscaler(),
            Self::ExternalDns => external_dns(reach.hosted_zones()),
            Self::CertManager => cert_manager(reach.hosted_zones()),
            Self::ExternalSecrets => external_secrets(cluster, &reach.secret_names),
            Self::Velero => reach.backup_bucket.iter().flat_map(velero).collect(),
        }
    }

    /// The VPC endpoints that it needs where there is no internet. Route 53 has no regional one.
    pub(crate) fn endpoints(self) -> &'static [&'static str] {
        match self {
            Self::AwsLoadBalancerController => &["elasticloadbalancing"],
            Self::ClusterAutoscaler => &["autoscaling", "eks"],
            Self::ExternalSecrets => &["secretsmanager", "ssm"],
            Self::ExternalDns | Self::CertManager | Self::Velero => &[],
        }
    }
}

/// Gives a role the presets' permissions, and its cluster the endpoints that they need.
pub(crate) fn grant_presets(
    scope: &mut Scope<'_>,
    cluster: &Cluster,
    role: Role,
    presets: &[Preset],
    reach: &Reach,
) {
    reach.check(scope, presets);
    let presets: BTreeSet<_> = presets.iter().collect();
    for service in presets.iter().flat_map(|preset| preset.endpoints()) {
        cluster.require_endpoint(scope, service);
    }
    grant(
        scope,
        cluster,
        role,
        presets.iter().flat_map(|preset| preset.statements(cluster, reach)),
    );
}

fn load_balancer_controller() -> Vec<PolicyStatement> {
    const ELB: &str = "elasticloadbalancing";
    const TAG_IN_REQUEST: &str = "aws:RequestTag/elbv2.k8s.aws/cluster";
    const TAG_ON_RESOURCE: &str = "aws:ResourceTag/elbv2.k8s.aws/cluster";
    let tags_it = |statement: PolicyStatement| statement.when("Null", TAG_IN_REQUEST, "false");
    let owns_it = |statement: PolicyStatement| statement.when("Null", TAG_ON_RESOURCE, "false");
    let keeps_owner = |statement| owns_it(statement).when("Null", TAG_IN_REQUEST, "true");
    let security_groups = || [arn("ec2", "security-group/*")];
    let balancers =
        || ["loadbalancer/app/*/*", "loadbalancer/net/*/*", "targetgroup/*/*"].map(|r| arn(ELB, r));
    let web_acl = "AssociateWebACL DisassociateWebACL GetWebACL GetWebACLForResource";
    vec![
        allow("iam", "CreateServiceLinkedRole").on(["*"]).when(
            "StringEquals",
            "iam:AWSServiceName",
            "elasticloadbalancing.amazonaws.com",
        ),
        allow(
            "ec2",
            "DescribeAccountAttributes DescribeAddresses DescribeAvailabilityZones
             DescribeCoipPools DescribeInstances DescribeInternetGateways DescribeIpamPools
             DescribeNetworkInterfaces DescribeRouteTables DescribeSecurityGroups DescribeSubnets
             DescribeTags DescribeVpcPeeringConnections DescribeVpcs GetCoipPoolUsage
             GetSecurityGroupsForVpc",
        )
        .on(["*"]),
        allow(
            ELB,
            "DescribeCapacityReservation DescribeListenerAttributes DescribeListenerCertificates
             DescribeListeners DescribeLoadBalancerAttributes DescribeLoadBalancers DescribeRules
             DescribeSSLPolicies DescribeTags DescribeTargetGroupAttributes DescribeTargetGroups
             DescribeTargetHealth DescribeTrustStores",
        )
        .on(["*"]),
        allow("acm", "DescribeCertificate ListCertificates").on(["*"]),
        allow("cognito-idp", "DescribeUserPoolClient").on(["*"]),
        allow("iam", "GetServerCertificate ListServerCertificates").on(["*"]),
        allow(
            "shield",
            "CreateProtection DeleteProtection DescribeProtection GetSubscriptionState",
        )
        .on(["*"]),
        allow("waf-regional", web_acl).on(["*"]),
        allow("wafv2", web_acl).on(["*"]),
        // It also opens the nodes' security groups, which it does not own.
        allow(
            "ec2",
            "AuthorizeSecurityGroupIngress CreateSecurityGroup RevokeSecurityGroupIngress",
        )
        .on(["*"]),
        tags_it(allow("ec2", "CreateTags").on(security_groups())).when(
            "StringEquals",
            "ec2:CreateAction",
            "CreateSecurityGroup",
        ),
        keeps_owner(allow("ec2", "CreateTags DeleteTags").on(security_groups())),
        owns_it(allow("ec2", "DeleteSecurityGroup").on(["*"])),
        tags_it(allow(ELB, "CreateLoadBalancer CreateTargetGroup").on(["*"])),
        tags_it(allow(ELB, "AddTags").on(balancers())).when(
            "StringEquals",
            "elasticloadbalancing:CreateAction",
            ["CreateLoadBalancer", "CreateTargetGroup"],
        ),
        keeps_owner(allow(ELB, "AddTags RemoveTags").on(balancers())),
        allow(ELB, "AddTags RemoveTags").on([
            "listener/app",
            "listener/net",
            "listener-rule/app",
            "listener-rule/net",
        ]
        .map(|kind| arn(ELB, format!("{kind}/*/*/*")))),
        owns_it(
            allow(
                ELB,
                "DeleteLoadBalancer DeleteTargetGroup ModifyCapacityReservation ModifyIpPools
                 ModifyListenerAttributes ModifyLoadBalancerAttributes ModifyTargetGroup
                 ModifyTargetGroupAttributes SetIpAddressType SetSecurityGroups SetSubnets",
            )
            .on(["*"]),
        ),
        allow(ELB, "DeregisterTargets RegisterTargets").on([arn(ELB, "targetgroup/*/*")]),
        allow(
            ELB,
            "AddListenerCertificates CreateListener CreateRule DeleteListener DeleteRule
             ModifyListener ModifyRule RemoveListenerCertificates SetRulePriorities SetWebAcl",
        )
        .on(["*"]),
    ]
}

fn cluster_autoscaler() -> Vec<PolicyStatement> {
    vec![
        allow(
            "autoscaling",
            "DescribeAutoScalingGroups DescribeAutoScalingInstances DescribeLaunchConfigurations
             DescribeScalingActivities DescribeTags",
        )
        .on(["*"]),
        allow(
            "ec2",
            "DescribeImages DescribeInstanceTypes DescribeLaunchTemplateVersions
             GetInstanceTypesFromInstanceRequirements",
        )
        .on(["*"]),
        allow("eks", "DescribeNodegroup").on(["*"]),
        // Managed and self-managed groups both carry this tag.
        allow("autoscaling", "SetDesiredCapacity TerminateInstanceInAutoScalingGroup")
            .on(["*"])
            .when("StringEquals", &format!("aws:ResourceTag/{CLUSTER_TAG}"), "owned"),
    ]
}

fn route53(resource: impl Into<Value<String>>) -> Value<String> {
    join!("arn:", pseudo::partition(), ":route53:::", resource.into())
}

fn external_dns(zones: Value<Vec<String>>) -> Vec<PolicyStatement> {
    vec![
        allow(
            "route53",
            "ChangeResourceRecordSets ListResourceRecordSets ListTagsForResource
             ListTagsForResources",
        )
        .on(zones),
        allow("route53", "ListHostedZones").on(["*"]),
    ]
}

fn cert_manager(zones: Value<Vec<String>>) -> Vec<PolicyStatement> {
    vec![
        allow("route53", "GetChange").on([route53("change/*")]),
        allow("route53", "ChangeResourceRecordSets").on(&zones).when(
            "ForAllValues:StringEquals",
            "route53:ChangeResourceRecordSetsRecordTypes",
            ["TXT"],
        ),
        allow("route53", "ListResourceRecordSets").on(zones),
        allow("route53", "ListHostedZonesByName").on(["*"]),
    ]
}

/// Listing takes no resource, and shows names but no values.
fn external_secrets(cluster: &Cluster, names: &[Value<String>]) -> Vec<PolicyStatement> {
    let mut secrets = Vec::new();
    let mut parameters = Vec::new();
    if names.is_empty() {
        let folder = join!(&cluster.facts().given_name, "/*");
        secrets.push(arn("secretsmanager", join!("secret:", &folder)));
        parameters.push(arn("ssm", join!("parameter/", folder)));
    }
    for entry in names {
        match entry.as_str() {
            Some(name) if !name.starts_with("arn:") => {
                // The ARN of a secret ends in six random characters.
                let suffix = if name.ends_with('*') { "" } else { "-??????" };
                secrets.push(arn("secretsmanager", format!("secret:{name}{suffix}")));
                parameters.push(arn("ssm", format!("parameter/{}", name.trim_start_matches('/'))));
            }
            Some(whole) if Arn::parse(whole).is_some_and(|it| it.service == "ssm") => {
                parameters.push(entry.clone())
            }
            Some(_) => secrets.push(entry.clone()),
            // An action applies only to the ARNs of its own service.
            None => {
                secrets.push(entry.clone());
                parameters.push(entry.clone());
            }
        }
    }
    let mut statements = Vec::new();
    if !secrets.is_empty() {
        let read = "DescribeSecret GetResourcePolicy GetSecretValue ListSecretVersionIds";
        statements.push(allow("secretsmanager", read).on(Value::set(secrets)));
        statements.push(allow("secretsmanager", "BatchGetSecretValue ListSecrets").on(["*"]));
    }
    if !parameters.is_empty() {
        let read = "GetParameter GetParameters GetParametersByPath ListTagsForResource";
        statements.push(allow("ssm", read).on(Value::set(parameters)));
        statements.push(allow("ssm", "DescribeParameters").on(["*"]));
    }
    statements
}

/// Whether a value is written as an ARN: as text, in `Fn::Sub`, or as the attribute `Arn`.
fn is_written_as_arn(value: &Value<String>) -> bool {
    let Some(json) = value.to_json() else { return false };
    let attribute = &json["Fn::GetAtt"];
    let text = json.as_str().or(sub_text(&json));
    text.is_some_and(|text| text.starts_with("arn:") || text.ends_with(".Arn}"))
        || attribute[1].as_str() == Some("Arn")
        || attribute.as_str().is_some_and(|path| path.ends_with(".Arn"))
}

fn velero(bucket: &Value<String>) -> Vec<PolicyStatement> {
    let bucket = if is_written_as_arn(bucket) {
        bucket.clone()
    } else {
        join!("arn:", pseudo::partition(), ":s3:::", bucket)
    };
    vec![
        allow(
            "ec2",
            "CreateSnapshot CreateTags CreateVolume DeleteSnapshot DescribeSnapshots
             DescribeVolumes",
        )
        .on(["*"]),
        allow(
            "s3",
            "AbortMultipartUpload DeleteObject GetObject ListMultipartUploadParts PutObject
             PutObjectTagging",
        )
        .on([join!(&bucket, "/*")]),
        allow("s3", "ListBucket").on([bucket]),
    ]
}
