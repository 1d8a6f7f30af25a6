use eksynth_aws::schema;

use crate::rules::prelude::*;

code! {
    /// A resource's type looks like a misspelling of one that eksynth knows.
    ///
    /// CloudFormation refuses a type that does not exist, and type names are case-sensitive: it is
    /// `AWS::EKS::Nodegroup`. Types of other services are not checked. An EKS type that is merely
    /// new gives a warning.
    pub static CODE = Error "unknown-resource-type";
}

/// Real types that have no schema here, and are within two letters of one that has.
const NEIGHBOURS: [&str; 3] = ["AWS::EC2::VPNGateway", "AWS::EC2::IPAM", "AWS::IAM::UserPolicy"];

pub fn check<'a>(cx: Cx<'a>, out: &mut Findings<'a>) {
    for resource in cx.declared().filter(|resource| resource.schema().is_none()) {
        let (name, at) = (resource.type_name(), &resource.json()["Type"]);
        let Some((service, kind)) = name.rsplit_once("::") else {
            if !name.is_empty() {
                out.add(at, format!("`{name}` is not a resource type"))
                    .help("a type looks like AWS::EKS::Cluster");
            }
            continue;
        };
        let is_slip = |known: &&str| {
            let (known_service, known_kind) = known.rsplit_once("::").unwrap_or_default();
            let distance = strsim::osa_distance(&kind.to_lowercase(), &known_kind.to_lowercase());
            service.eq_ignore_ascii_case(known_service)
                && distance <= if kind.len() > 8 { 2 } else { 1 }
        };
        let known = || schema::resources().iter().map(|schema| schema.type_name);
        if let Some(meant) = known().find(is_slip).filter(|_| !NEIGHBOURS.contains(&name)) {
            out.add(at, format!("there is no resource type {name}"))
                .help(format!("did you mean {meant}?"));
        } else if service == "AWS::EKS" {
            let eks = known().filter_map(|known| known.strip_prefix("AWS::EKS::"));
            out.add(at, format!("{name} is not a known resource type"))
                .suggest(kind, eks, "if it is a new one, allow this code")
                .warning();
        }
    }
}
