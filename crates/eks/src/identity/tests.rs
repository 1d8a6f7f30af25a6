use eksynth_core::{Json, Template, json};

use crate::testing::*;

const ROLE: &str = "ServiceAccounts/shop--api/Role";
const ASSOCIATION: &str = "ServiceAccounts/shop--api/PodIdentity";

fn cluster(account: &str, keys: &str) -> String {
    format!("{{version: '1.36', serviceAccounts: {{shop/api: {{{account}}}}}, {keys}}}")
}

fn trust(template: &Template) -> Json {
    document(&properties(template, ROLE)["AssumeRolePolicyDocument"])["Statement"].clone()
}

fn count(template: &Template, resource_type: &str) -> usize {
    template.resources_of(resource_type).count()
}

#[test]
fn pod_identity_trusts_one_service_account_of_one_cluster() {
    let keys = "roleName: api, targetRoleArn: far, managedPolicies: [ReadOnlyAccess], tags: {t: v}, \
                policyStatements: [{Action: [s3:GetObject]}]";
    let template = template(&cluster(keys, ""));
    let expected = json!([{
        "Action": ["sts:AssumeRole", "sts:TagSession"],
        "Condition": {"StringEquals": {
            "aws:RequestTag/eks-cluster-arn": {"Fn::GetAtt": [id_at(&template, ""), "Arn"]},
            "aws:RequestTag/kubernetes-namespace": "shop",
            "aws:RequestTag/kubernetes-service-account": "api",
        }},
        "Effect": "Allow",
        "Principal": {"Service": "pods.eks.amazonaws.com"},
    }]);
    assert_eq!(trust(&template), expected);
    let association = properties(&template, ASSOCIATION);
    for (key, value) in [("Namespace", "shop"), ("ServiceAccount", "api"), ("TargetRoleArn", "far")]
    {
        assert_eq!(association[key], value);
    }
    assert_eq!(association["Tags"][0]["Key"], "t");
    assert_eq!(association["RoleArn"], template.json()["Outputs"]["ShopApiRoleArn"]["Value"]);
    assert_eq!(properties(&template, ROLE)["RoleName"], "api");
    assert_eq!(managed_policies(&template, ROLE), ["ReadOnlyAccess"]);
    assert_eq!(statements_with(&template, ROLE, "sts:TagSession")[0]["Resource"], json!(["far"]));
    assert_eq!(statements_with(&template, ROLE, "s3:GetObject").len(), 1);
    assert_eq!(count(&template, "AWS::IAM::OIDCProvider"), 0);
}

#[test]
fn irsa_trusts_one_subject_and_audience_through_a_provider_of_the_stack() {
    let template = template(&cluster("via: IRSA", ""));
    let expected = json!([{
        "Action": "sts:AssumeRoleWithWebIdentity",
        "Condition": {"StringEquals": {"?:aud": "sts.amazonaws.com", "?:sub": "system:serviceaccount:shop:api"}},
        "Effect": "Allow",
        "Principal": {"Federated": "?"},
    }]);
    assert_eq!(trust(&template), expected);
    assert!(comes_after(&template, ROLE, "OidcProvider"));
    assert!(template.section("Outputs").contains_key("OidcProviderArn"));
    assert_eq!(count(&template, "AWS::EKS::PodIdentityAssociation"), 0);
}

#[test]
fn moving_between_the_two_or_renaming_keeps_the_role() {
    let both = template(&cluster("via: [podIdentity, irsa]", ""));
    assert_eq!(trust(&both).items().len(), 2);
    assert_eq!(id_at(&both, ROLE), id_at(&template(&cluster("via: [irsa]", "")), ROLE));
    let renamed = template("{version: '1.36', serviceAccounts: {shop/web: {id: shop/api}}}");
    assert_eq!(id_at(&both, ROLE), id_at(&renamed, ROLE));
    assert_eq!(properties(&renamed, ASSOCIATION)["ServiceAccount"], "web");
}

#[test]
fn an_existing_clusters_provider_is_used_and_never_guessed() {
    let arn = "arn:aws:iam::111122223333:oidc-provider/oidc.example.com/id/A";
    let template =
        template(&cluster("via: irsa", &format!("existing: {{oidcProviderArn: '{arn}'}}")));
    assert_eq!(trust(&template)[0]["Principal"]["Federated"], arn);
    assert!(
        !trust(&template)[0]["Condition"]["StringEquals"]["oidc.example.com/id/A:sub"].is_null()
    );
    assert_eq!(count(&template, "AWS::IAM::OIDCProvider"), 0);
    assert!(diagnostics(&cluster("via: irsa, roleArn: own", "existing: {}")).is_empty());
}

#[test]
fn the_provider_can_be_asked_for_without_any_use() {
    let template = template("{version: '1.36', createOidcProvider: true}");
    assert_eq!(properties(&template, "OidcProvider")["ClientIdList"], json!(["sts.amazonaws.com"]));
}

#[test]
fn a_vpc_without_internet_gets_the_endpoints_that_credentials_and_presets_need() {
    let keys =
        "via: [podIdentity, irsa], presets: [aws-load-balancer-controller, cluster-autoscaler]";
    let template = template(&cluster(keys, "vpc: {natGateways: none}"));
    for service in ["eks-auth", "sts", "elasticloadbalancing", "autoscaling"] {
        let endpoint = properties(&template, &format!("Vpc/Endpoints/{service}"));
        assert_eq!(endpoint["VpcEndpointType"], "Interface");
    }
}

#[test]
fn presets_are_confined_fit_one_role_together_and_name_no_partition() {
    let presets =
        "presets: [aws-load-balancer-controller, cluster-autoscaler, external-dns, cert-manager]";
    let literal = template(&cluster(presets, ""));
    let policy = properties(&literal, ROLE)["Policies"].to_string();
    // Each reference here is longer than its value, and IAM allows 10,240 characters.
    assert!(policy.len() < 10_240, "{}", policy.len());
    assert!(!policy.contains("arn:aws") && !policy.contains(":*\"],\"Effect"));

    let condition =
        |template, action| statements_with(template, ROLE, action)[0]["Condition"].clone();
    let resize = "autoscaling:SetDesiredCapacity";
    let owned = |name| json!({"StringEquals": {format!("aws:ResourceTag/kubernetes.io/cluster/{name}"): "owned"}});
    assert_eq!(condition(&literal, resize), owned("demo"));
    let imported = template(&cluster(presets, "name: {Fn::ImportValue: n}"));
    assert_eq!(condition(&imported, resize), owned("?"));
    let delete = condition(&literal, "elasticloadbalancing:DeleteLoadBalancer");
    assert_eq!(delete, json!({"Null": {"aws:ResourceTag/elbv2.k8s.aws/cluster": "false"}}));
    let certificates = template(&cluster("presets: [cert-manager]", ""));
    assert!(
        condition(&certificates, "route53:ChangeResourceRecordSets").to_string().contains("TXT")
    );
}

#[test]
fn settings_that_cannot_hold_are_reported_at_their_key() {
    let at = "/demo/serviceAccounts/shop~1api";
    for (cluster, expected) in [
        (
            cluster("roleArn: a, presets: [cert-manager]", ""),
            format!("conflicting-settings {at}/presets"),
        ),
        (
            cluster("via: irsa, targetRoleArn: a", ""),
            format!("conflicting-settings {at}/targetRoleArn"),
        ),
        (cluster("via: irsa", "existing: {}"), format!("missing-setting {at}")),
        (
            cluster("via: irsa", "createOidcProvider: false"),
            "conflicting-settings /demo/createOidcProvider".into(),
        ),
        (
            cluster("", "existing: {}, createOidcProvider: true"),
            "conflicting-settings /demo/createOidcProvider".into(),
        ),
    ] {
        assert_eq!(diagnostics(&cluster), [expected], "{cluster}");
    }
    for key in ["api", "Shop/api", "a.b/api", "shop/", "shop/*", "shop/a/b", "shop/-a", "shop/é"] {
        let accounts = format!("{{'{key}': {{via: irsa, roleArn: role/api}}}}");
        let found = diagnostics(&format!("{{version: '1.36', serviceAccounts: {accounts}}}"));
        assert!(
            found.len() == 1 && found[0].starts_with("invalid-kubernetes-name"),
            "{key}: {found:?}"
        );
    }
}

/// The resources of the statement that allows an action, with `?` for what a deploy fills in.
fn reach(template: &Template, role: &str, action: &str) -> Vec<String> {
    let text = |arn: &Json| -> String {
        let parts = arn["Fn::Join"][1].as_array().unwrap_or(std::slice::from_ref(arn));
        parts.iter().map(|part| part.as_str().unwrap_or("?")).collect()
    };
    let statements = statements_with(template, role, action);
    statements.iter().flat_map(|it| it["Resource"].items()).map(text).collect()
}

#[test]
fn the_dns_presets_and_the_add_on_change_only_the_zones_that_are_named() {
    let change = "route53:ChangeResourceRecordSets";
    let zones = "hostedZoneIds: [Z1, /hostedzone/Z2]";
    let expected = ["arn:?:route53:::hostedzone/Z1", "arn:?:route53:::hostedzone/Z2"];
    for preset in ["external-dns", "cert-manager"] {
        let template = template(&cluster(&format!("presets: [{preset}], {zones}"), ""));
        assert_eq!(reach(&template, ROLE, change), expected);
    }
    let template = template(&with_nodes(&format!("addons: {{external-dns: {{{zones}}}}}")));
    assert_eq!(reach(&template, "Addons/external-dns/Role", change), expected);
}

#[test]
fn external_secrets_reads_under_the_clusters_name_unless_told_otherwise() {
    let (secret, parameter) = ("secretsmanager:GetSecretValue", "ssm:GetParameter");
    let usual = template(&cluster("presets: [external-secrets]", ""));
    assert_eq!(reach(&usual, ROLE, secret), ["arn:?:secretsmanager:?:?:secret:demo/*"]);
    assert_eq!(reach(&usual, ROLE, parameter), ["arn:?:ssm:?:?:parameter/demo/*"]);

    let arn = "arn:aws:secretsmanager:us-west-2:111122223333:secret:a-AbCdEf";
    let keys = format!("presets: [external-secrets], secretNames: [/shop/db, '{arn}']");
    let named = template(&cluster(&keys, ""));
    assert_eq!(
        reach(&named, ROLE, secret),
        [arn, "arn:?:secretsmanager:?:?:secret:/shop/db-??????"]
    );
    assert_eq!(reach(&named, ROLE, parameter), ["arn:?:ssm:?:?:parameter/shop/db"]);
}

#[test]
fn velero_writes_to_one_bucket_and_a_key_that_confines_nothing_is_reported() {
    let template = template(&cluster("presets: [velero], backupBucket: backups", ""));
    assert_eq!(reach(&template, ROLE, "s3:PutObject"), ["arn:?:s3:::backups/*"]);
    for (keys, code, key) in [
        ("presets: [velero]", "missing-setting", "presets"),
        ("backupBucket: backups", "ineffective-setting", "backupBucket"),
        ("presets: [external-dns], hostedZoneIds: []", "empty-list", "hostedZoneIds"),
    ] {
        let expected = format!("{code} /demo/serviceAccounts/shop~1api/{key}");
        assert_eq!(diagnostics(&cluster(keys, "")), [expected]);
    }
}

#[test]
fn a_zone_secret_or_bucket_that_no_call_would_match_is_refused() {
    for (keys, key) in [
        ("presets: [external-dns], hostedZoneIds: [Z1, example.com]", "hostedZoneIds/1"),
        ("presets: [cert-manager], hostedZoneIds: [/hostedzone/]", "hostedZoneIds/0"),
        ("presets: [external-secrets], secretNames: [!Sub '${AWS::StackName}/*']", "secretNames/0"),
        (
            "presets: [external-secrets], secretNames: [!Sub 'arn:aws:ssm:${AWS::Region}:*:parameter/a', !Sub 'a/${AWS::Region}']",
            "secretNames/1",
        ),
        ("presets: [velero], backupBucket: 's3://backups'", "backupBucket"),
        ("presets: [velero], backupBucket: backups/prod", "backupBucket"),
    ] {
        let expected = format!("invalid-preset-target /demo/serviceAccounts/shop~1api/{key}");
        assert_eq!(diagnostics(&cluster(keys, "")), [expected]);
    }
}

#[test]
fn velero_makes_an_arn_only_of_a_bucket_that_is_none_yet() {
    for (bucket, expected) in [
        ("!Ref Backups", "arn:?:s3:::?"),
        ("!GetAtt Backups.Arn", "?"),
        ("!GetAtt [Backups, Arn]", "?"),
        ("!Sub '${Backups.Arn}'", "?"),
        ("!Sub 'arn:${AWS::Partition}:s3:::backups'", "?"),
        ("'arn:aws:s3:::backups'", "arn:aws:s3:::backups"),
    ] {
        let keys = format!("presets: [velero], backupBucket: {bucket} ");
        let mut rendered = crate::testing::render_in("us-west-2", &cluster(&keys, ""));
        let template = rendered.stacks.remove(0).template;
        assert_eq!(reach(&template, ROLE, "s3:ListBucket"), [expected], "{bucket}");
    }
}

#[test]
fn whatever_creates_volumes_may_use_the_key_of_a_storage_class() {
    let key = "arn:aws:kms:us-west-2:111122223333:key/1";
    let classes = format!("storageClasses: {{fast: {{kmsKeyArn: '{key}'}}}}");
    for (cluster, role) in [
        (with_nodes(&classes), "Addons/aws-ebs-csi-driver/Role"),
        (format!("{{version: '1.36', autoMode: true, {classes}}}"), "Role"),
    ] {
        assert_eq!(reach(&template(&cluster), role, "kms:CreateGrant"), [key]);
        assert_eq!(objects(&cluster)[0]["parameters"]["kmsKeyId"], key);
    }
    let alias = with_nodes("storageClasses: {fast: {kmsKeyArn: alias/disks}}");
    assert_eq!(diagnostics(&alias), ["missing-setting /demo/storageClasses/fast/kmsKeyArn"]);
}

#[test]
fn the_key_of_a_storage_class_must_be_in_the_clusters_region() {
    let with = |key: &str| {
        diagnostics(&with_nodes(&format!("storageClasses: {{fast: {{kmsKeyArn: {key} }}}}")))
    };
    let refused = ["conflicting-settings /demo/storageClasses/fast/kmsKeyArn"];
    assert_eq!(with("'arn:aws:kms:eu-west-1:111122223333:key/1'"), refused);
    assert_eq!(with("!Sub 'arn:aws:kms:eu-west-1:${AWS::AccountId}:key/1'"), refused);
    assert_eq!(with("!Sub 'arn:aws:kms:${AWS::Region}:111122223333:key/1'"), [""; 0]);
    assert_eq!(with("!Join ['', ['arn:aws:kms:', !Ref AWS::Region, ':1:key/1']]"), [""; 0]);
    assert_eq!(with("!Sub 'arn:${AWS::Partition}:kms:eu-west-1:1:key/1'"), refused);
    assert_eq!(
        with("!Join [':', [arn, !Ref AWS::Partition, kms, eu-west-1, '1', key/1]]"),
        refused
    );
    assert_eq!(with("!ImportValue 'shared:kms:ebs:arn'"), [""; 0]);
    assert_eq!(with("'{{resolve:secretsmanager:kms:SecretString:arn}}'"), [""; 0]);
}
