//! The permissions and firewall rules that an update grants and withdraws.

use std::collections::BTreeSet;

use eksynth_core::Json;

use super::compare::Comparison;
use super::readable::{one_line, opened};
use super::{SecurityChange, SecurityKind};
use crate::model::types::*;

pub(super) fn changes(comparison: &Comparison<'_>) -> Vec<SecurityChange> {
    let mut changes = Vec::new();
    for (id, change) in &comparison.resources {
        let old = rules(comparison.old.resource(id));
        let new = rules(comparison.new.resource(id));
        let withdrawn = old.difference(&new).filter(|_| !change.retained).map(|rule| (rule, false));
        for ((kind, rule), added) in withdrawn.chain(new.difference(&old).map(|rule| (rule, true)))
        {
            changes.push(SecurityChange {
                kind: *kind,
                path: change.path.clone(),
                added,
                rule: rule.clone(),
            });
        }
    }
    changes.sort();
    changes
}

fn rules(resource: &Json) -> BTreeSet<(SecurityKind, String)> {
    let type_name = resource["Type"].as_str().unwrap_or_default();
    let properties = &resource["Properties"];
    let iam = permissions(type_name, properties).into_iter().map(|it| (SecurityKind::Iam, it));
    iam.chain(openings(type_name, properties).into_iter().map(|it| (SecurityKind::Network, it)))
        .collect()
}

fn permissions(type_name: &str, properties: &Json) -> Vec<String> {
    let text = |key| one_line(&properties[key]);
    let mut rules = Vec::new();
    let inline = each(&properties["Policies"]).map(|policy| &policy["PolicyDocument"]);
    let documents =
        ["AssumeRolePolicyDocument", "PolicyDocument", "KeyPolicy"].map(|key| &properties[key]);
    let holders =
        ["Roles", "Users", "Groups"].map(|key| clause("held by", &properties[key])).concat();
    let holders = match type_name {
        ROLE_POLICY => clause("held by", &properties["RoleName"]),
        _ => holders,
    };
    for document in inline.chain(documents).filter(|it| !it.is_null()).map(opened) {
        match document.get("Statement") {
            Some(statements) => rules.extend(each(statements).map(|it| statement(it) + &holders)),
            None => rules.push(format!("policy {}{holders}", one_line(&document))),
        }
    }
    let managed = each(&properties["ManagedPolicyArns"]);
    rules.extend(managed.map(|arn| format!("managed policy {}", one_line(arn))));
    let boundary = properties.get("PermissionsBoundary");
    rules.extend(boundary.map(|arn| format!("permissions boundary {}", one_line(arn))));

    let acts_as = |account: String, role: &Json| {
        format!("service account {account} acts as {}", one_line(role))
    };
    match type_name {
        ACCESS_ENTRY => {
            let principal = text("PrincipalArn");
            let kind = clause("as", &properties["Type"])
                + &clause("in groups", &properties["KubernetesGroups"]);
            rules.push(format!("{principal} may sign in{kind}"));
            rules.extend(each(&properties["AccessPolicies"]).map(|policy| {
                let scope = clause("in namespaces", &policy["AccessScope"]["Namespaces"]);
                format!("{principal} has {}{scope}", one_line(&policy["PolicyArn"]))
            }));
        }
        POD_IDENTITY => {
            let account = format!("{}/{}", text("Namespace"), text("ServiceAccount"));
            rules.push(
                acts_as(account, &properties["RoleArn"])
                    + &clause("and then as", &properties["TargetRoleArn"]),
            );
        }
        ADDON => {
            let associations = each(&properties["PodIdentityAssociations"]);
            rules.extend(
                associations.map(|it| acts_as(one_line(&it["ServiceAccount"]), &it["RoleArn"])),
            );
            let role = properties.get("ServiceAccountRoleArn");
            rules.extend(role.map(|role| acts_as(format!("of {}", text("AddonName")), role)));
        }
        _ => {}
    }
    rules
}

fn statement(statement: &Json) -> String {
    if statement.as_object().is_none() {
        return one_line(statement);
    }
    let clauses = [
        ("", "Action"),
        ("all but", "NotAction"),
        ("on", "Resource"),
        ("on all but", "NotResource"),
        ("to", "Principal"),
        ("to all but", "NotPrincipal"),
        ("if", "Condition"),
    ];
    let clauses = clauses.map(|(word, key)| match (key, &statement[key]) {
        ("Principal" | "NotPrincipal", Json::Object(kinds)) => {
            clause(word, &Json::Array(kinds.values().flat_map(each).cloned().collect()))
        }
        (_, value) => clause(word, value),
    });
    one_line(&statement["Effect"]) + &clauses.concat()
}

fn openings(type_name: &str, properties: &Json) -> Vec<String> {
    let on_group = clause("on", properties.get("GroupId").unwrap_or(&properties["GroupName"]));
    match type_name {
        SECURITY_GROUP => {
            let ingress =
                each(&properties["SecurityGroupIngress"]).map(|it| firewall_rule(it, "in", "from"));
            ingress
                .chain(
                    each(&properties["SecurityGroupEgress"])
                        .map(|it| firewall_rule(it, "out", "to")),
                )
                .collect()
        }
        INGRESS_RULE => {
            vec![firewall_rule(properties, "in", "from") + &on_group]
        }
        EGRESS_RULE => vec![firewall_rule(properties, "out", "to") + &on_group],
        CLUSTER => {
            let network = &properties["ResourcesVpcConfig"];
            let anywhere = Json::from("0.0.0.0/0");
            let sources = network.get("PublicAccessCidrs").filter(|it| each(it).next().is_some());
            let is_public = network["EndpointPublicAccess"].as_text() != Some("false");
            let sources = each(sources.unwrap_or(&anywhere)).filter(|_| is_public);
            sources.map(|source| format!("public endpoint from {}", one_line(source))).collect()
        }
        _ => Vec::new(),
    }
}

fn firewall_rule(rule: &Json, direction: &str, preposition: &str) -> String {
    if rule.intrinsic().is_some() {
        return format!("{direction}: {}", one_line(rule));
    }
    let [protocol, from, to] = ["IpProtocol", "FromPort", "ToPort"].map(|key| one_line(&rule[key]));
    let traffic = match protocol.as_str() {
        "-1" => "all traffic".to_owned(),
        _ if rule["FromPort"].is_null() => protocol,
        _ if from == to => format!("{protocol} {from}"),
        _ => format!("{protocol} {from}-{to}"),
    };
    let is_peer =
        |key: &str| ["Cidr", "Source", "Destination"].iter().any(|it| key.starts_with(it));
    let peers =
        rule.entries().filter(|(key, _)| is_peer(key)).map(|(_, peer)| clause(preposition, peer));
    format!("{direction}: {traffic}{}", peers.collect::<String>())
}

/// The items of a list, or the one value that stands in its place.
fn each(json: &Json) -> impl Iterator<Item = &Json> {
    let single = Some(json).filter(|it| !it.is_null() && it.as_array().is_none());
    json.items().iter().chain(single)
}

/// ` WORD a, b`, sorted so that another order is no change; nothing if there is no value.
fn clause(word: &str, values: &Json) -> String {
    let values: BTreeSet<_> = each(values).map(one_line).collect();
    match (values.is_empty(), word) {
        (true, _) => String::new(),
        (false, "") => format!(" {}", Vec::from_iter(values).join(", ")),
        (false, _) => format!(" {word} {}", Vec::from_iter(values).join(", ")),
    }
}
