use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use eksynth_aws::catalog;

use crate::rules::prelude::*;

code! {
    /// Bottlerocket's FIPS image starts from ECR's FIPS endpoint, which its nodes cannot reach.
    ///
    /// They never join. Only the US regions and GovCloud have that endpoint, and the usual VPC endpoints
    /// for ECR do not lead to it. To keep the FIPS kernel without it, set `settings.aws.config` to an AWS
    /// config, in Base64, with `use_fips_endpoint=false`.
    pub static CODE = Error "fips-registry-unreachable";
    source: cite!(@ "awsdocs/amazon-eks-user-guide", "53be8c00d1ac", "latest/ug/", "nodes/bottlerocket-fips-amis.adoc", 21);
}

/// `[default]` and `use_fips_endpoint=false`, in Base64.
const WITHOUT_FIPS: &str = "W2RlZmF1bHRdCnVzZV9maXBzX2VuZHBvaW50PWZhbHNlCg==";

pub fn check<'a>(cx: Cx<'a>, out: &mut Findings<'a>) {
    for group in cx.node_groups() {
        let Some(image) = group.image().filter(|it| it.ami_type.is_fips()) else {
            continue;
        };
        if !uses_fips_endpoints(group) {
            continue;
        }
        let turn_off = format!(
            "set Bottlerocket's `settings.aws.config` to `{WITHOUT_FIPS}`, which turns FIPS endpoints off"
        );
        let is_cut_off = |subnet: &&Subnet<'a>| {
            let may_be_fips = |it: &Endpoint<'a>| {
                it.service.is_none_or(|name| name.starts_with("ecr") && name.contains("fips"))
            };
            subnet.is_isolated()
                && subnet.vpc.is_some_and(|vpc| !cx.endpoints(vpc).iter().any(may_be_fips))
        };
        if let Some(region) = cx.evident_region().filter(|it| !catalog::has_fips_registry(it)) {
            out.add(
                image.at,
                format!("a FIPS image starts from ECR's FIPS endpoint, and {region} has none"),
            )
            .help(turn_off);
        } else if let Some(subnet) = group.subnets.iter().find(is_cut_off) {
            let has_proxy = UserData::of(group).is_some_and(|data| data.mentions("proxy"));
            out.add(image.at, format!("a FIPS image starts from ECR's FIPS endpoint, which {subnet} cannot reach"))
                .help(format!("{turn_off}; or add the VPC endpoints `ecr-fips.api` and `ecr-fips.dkr`, where the region offers them"))
                .certain(!has_proxy && !subnet.may_gain_routes(cx));
        }
    }
}

/// Whether the image's own AWS config certainly stays, or one like it.
fn uses_fips_endpoints(group: &Compute<'_>) -> bool {
    let Some(data) = UserData::of(group) else { return group.user_data.is_absent() };
    let Some(Ok(document)) = &data.toml else { return false };
    let Some(encoded) = document["settings"]["aws"]["config"].as_text() else {
        return !data.has_hidden_lines;
    };
    let config = BASE64_STANDARD.decode(encoded).unwrap_or_default();
    String::from_utf8_lossy(&config).replace(' ', "").contains("use_fips_endpoint=true")
}
