//! Lists of names: managed policies, access policies and regions.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::model::entries;
use super::read_json;
use crate::workspace::read;

pub fn lists(data: &Path) -> Result<String> {
    let example = read(&data.join("awscli/examples/eks/list-access-policies.rst"))?;
    let policies: BTreeSet<_> = example
        .lines()
        .filter_map(|line| line.trim().strip_prefix("\"name\": \"")?.strip_suffix("\","))
        .collect();
    ensure!(!policies.is_empty(), "the AWS CLI's example lists no access policies");

    let partitions: Value = read_json(&data.join("botocore/data/partitions.json"))?;
    let regions = partitions["partitions"]
        .as_array()
        .context("botocore lists no partitions")?
        .iter()
        .flat_map(|partition| entries(&partition["regions"]).into_keys())
        .map(String::as_str)
        .filter(|region| !region.ends_with("-global"));
    Ok(list("ACCESS_POLICIES", policies) + &list("REGIONS", regions.collect()))
}

/// A sorted static list.
pub fn list(name: &str, items: BTreeSet<&str>) -> String {
    let items: String = items.iter().map(|item| format!("    {item:?},\n")).collect();
    format!("\npub(crate) static {name}: &[&str] = &[\n{items}];\n")
}

/// One sorted `NAME PATH` line for each policy that AWS manages.
pub fn managed_policies(data: &Path) -> Result<String> {
    // A Python string holds the JSON, indented by one space a level.
    let source = read(&data.join("moto/iam/aws_managed_policies.py"))?;
    let mut name = None;
    let mut lines = BTreeSet::new();
    for line in source.lines() {
        if let Some(key) = line.strip_prefix(" \"") {
            ensure!(name.is_none(), "the policy before {key} has no path");
            name = key.strip_suffix("\":{");
        } else if let Some(path) = line.strip_prefix("  \"Path\":\"") {
            let name = name.take().context("a path belongs to no policy")?;
            lines.insert(format!("{name} {}\n", path.trim_end_matches(['"', ','])));
        }
    }
    ensure!(!lines.is_empty(), "moto lists no managed policies");
    Ok(lines.into_iter().collect())
}
