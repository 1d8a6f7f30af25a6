//! `aws-auth`, whose fields hold everybody's mappings. It is never applied or deleted as a whole:
//! only the lines that were added here are ever changed.

use eksynth_aws::contract::{ChangeKind, KubernetesChange, UNKNOWN_VALUE};
use eksynth_core::{Json, Map, json, pointer};
use eksynth_document::{Document, to_yaml};

use super::inventory::{CONFIG_MAPS, Entry, Inventory, Item, items_of_others};
use super::{Consent, Edit, Tenant, change_of};
use crate::cluster_error::Result;
use crate::{ClusterError, Wanted};

const FIELDS: [&str; 3] = ["mapAccounts", "mapRoles", "mapUsers"];

/// The ConfigMap as it is, and as it should be.
pub(super) struct Mappings {
    pub change: Option<KubernetesChange>,
    /// Shows the lines that this owner gives up and that stay for another.
    pub handover: Option<KubernetesChange>,
    /// Those of the mappings that are this owner's afterwards.
    pub entries: Vec<Entry>,
    config_map: Json,
}

/// A wanted mapping, and the manifest that has it.
struct Line<'a> {
    mapping: Json,
    item: Item,
    source: &'a Wanted,
}

/// One field as it should be.
#[derive(Default)]
struct Merged<'a> {
    mappings: Vec<Json>,
    entries: Vec<Entry>,
    /// The path of a manifest that overwrites somebody else's line.
    taker: Option<&'a str>,
    /// The lines that are left to another owner.
    handed_over: Vec<Json>,
}

fn mappings_in(config_map: &Json, field: &str) -> Result<Vec<Json>> {
    let value = &config_map["data"][field];
    let text = value.as_str().unwrap_or_default();
    let is_blank = text.lines().map(str::trim).all(|line| line.is_empty() || line.starts_with('#'));
    if value.is_null() || (value.as_str().is_some() && is_blank) {
        return Ok(Vec::new());
    }
    match Document::read_embedded(text) {
        Ok(Json::Array(mappings)) => Ok(mappings),
        _ => {
            Err(ClusterError::failed(format!("`{field}` in aws-auth is no text with a YAML list")))
        }
    }
}

/// The authenticator takes a line's keys in any letter case.
fn value_in<'m>(mapping: &'m Json, key: &str) -> Option<&'m Json> {
    mapping.entries().find(|(name, _)| name.eq_ignore_ascii_case(key)).map(|(_, value)| value)
}

/// The role, user or account that it admits.
fn principal_of(mapping: &Json) -> Option<&str> {
    let forms = [value_in(mapping, "rolearn"), value_in(mapping, "userarn"), Some(mapping)];
    forms.into_iter().flatten().filter_map(Json::as_text).find(|text| !text.is_empty())
}

fn item_of(mapping: &Json) -> Option<Item> {
    principal_of(mapping).map(|principal| Item::Mapping(principal.into()))
}

fn config_map_of(data: Map) -> Json {
    let metadata = json!({"name": "aws-auth", "namespace": "kube-system"});
    json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": data})
}

impl<'a> Tenant<'a> {
    fn sources(&self) -> impl Iterator<Item = (&'a Wanted, &'a Json)> {
        let sources = self.wanted.iter().filter(|it| it.is_aws_auth());
        sources.filter_map(|source| Some((source, source.object()?)))
    }

    /// `None` if this owner has no mapping and wants none.
    pub(super) async fn examine_mappings(&self, listed: &[Entry]) -> Result<Option<Mappings>> {
        let listed_path = listed.iter().find(|it| matches!(it.item, Item::Mapping(_)));
        let wanted_path = self.sources().last().map(|(source, _)| &source.path);
        let Some(path) = wanted_path.or(listed_path.map(|it| &it.path)) else { return Ok(None) };
        let live = self.api.get(&format!("{CONFIG_MAPS}/aws-auth")).await?;
        let mut config_map = live.unwrap_or_else(|| config_map_of(Map::new()));
        let others = items_of_others(self.api, &self.owner).await?;

        let mut before = Map::new();
        let mut after = Map::new();
        let mut entries = Vec::new();
        let mut taker = None;
        let mut handed_over = Vec::new();
        for field in FIELDS {
            let mut texts = self.sources().filter_map(|(_, it)| it["data"][field].as_str());
            if let Some(stand_in) = texts.find(|text| text.starts_with(UNKNOWN_VALUE)) {
                after.insert(field, stand_in);
                continue;
            }
            let lines = self.lines_of(field)?;
            let present = match mappings_in(&config_map, field) {
                Ok(present) => present,
                Err(_) if lines.is_empty() => continue,
                Err(error) => {
                    return Err(error.with_help(
                        "mend it with `kubectl edit --namespace kube-system configmap aws-auth`",
                    ));
                }
            };
            let merged = self.merge(&present, &lines, listed, &others);
            handed_over.extend(merged.handed_over);
            entries.extend(merged.entries);
            taker = taker.or(merged.taker);
            if merged.mappings == present {
                continue;
            }
            let text = to_yaml(&Json::Array(merged.mappings));
            if let Some(slot) = config_map.pointer_slot(&pointer::child("/data", field)) {
                *slot = text.as_str().into();
            }
            before.insert(field, to_yaml(&Json::Array(present)));
            after.insert(field, text);
        }
        let kind = if taker.is_some() { ChangeKind::TakeOver } else { ChangeKind::Modify };
        let change = (!after.is_empty()).then(|| {
            change_of(taker.unwrap_or(path), kind, config_map_of(before), config_map_of(after))
        });
        let handover = (!handed_over.is_empty()).then(|| {
            let mut after = Map::new();
            after.insert("(left to another stack)", to_yaml(&Json::Array(handed_over)));
            change_of(path, ChangeKind::Modify, config_map_of(Map::new()), config_map_of(after))
        });
        Ok(Some(Mappings { change, handover, entries, config_map }))
    }

    /// The user's line for a principal takes the place of an implied one.
    fn lines_of(&self, field: &str) -> Result<Vec<Line<'a>>> {
        let mut lines: Vec<Line<'a>> = Vec::new();
        for (source, config_map) in self.sources() {
            for mapping in mappings_in(config_map, field).map_err(|it| it.about(&source.path))? {
                let Some(item) = item_of(&mapping) else {
                    let message =
                        format!("a line of `{field}` in aws-auth admits nobody: {mapping}");
                    let help =
                        "give a role its `rolearn`, a user its `userarn`, and an account as its ID";
                    return Err(ClusterError::failed(message).with_help(help).about(&source.path));
                };
                lines.retain(|line| line.item != item);
                lines.push(Line { mapping, item, source });
            }
        }
        Ok(lines)
    }

    /// A line that several owners want is listed by each, and goes with the last of them.
    fn merge(
        &self,
        present: &[Json],
        lines: &[Line<'a>],
        listed: &[Entry],
        others: &[Item],
    ) -> Merged<'a> {
        let entry_of =
            |line: &Line<'_>| Entry { path: line.source.path.clone(), item: line.item.clone() };
        let mut merged = Merged::default();
        for mapping in present {
            let Some(item) = item_of(mapping) else {
                merged.mappings.push(mapping.clone());
                continue;
            };
            let own = listed.iter().find(|entry| entry.item == item);
            let is_shared = others.contains(&item);
            let is_ours_alone = own.is_some() && !is_shared;
            let overwrites = |line: &Line<'_>| !line.source.is_implied && line.mapping != *mapping;
            match lines.iter().find(|line| line.item == item) {
                Some(line) if is_ours_alone || overwrites(line) => {
                    if !is_ours_alone {
                        merged.taker = Some(&line.source.path);
                    }
                    merged.mappings.push(line.mapping.clone());
                    merged.entries.push(entry_of(line));
                }
                Some(line) if is_shared => {
                    merged.mappings.push(mapping.clone());
                    merged.entries.push(entry_of(line));
                }
                None if own.is_some() && !self.admits_nodes_in_use(mapping) => {
                    if is_shared {
                        merged.mappings.push(mapping.clone());
                        merged.handed_over.push(mapping.clone());
                    }
                }
                _ => {
                    merged.mappings.push(mapping.clone());
                    merged.entries.extend(own.cloned());
                }
            }
        }
        for line in lines {
            if present.iter().filter_map(item_of).all(|item| item != line.item) {
                merged.mappings.push(line.mapping.clone());
                merged.entries.push(entry_of(line));
            }
        }
        merged
    }

    /// A managed group may have come to share a role that was mapped for another. EKS adds no
    /// second line for it.
    fn admits_nodes_in_use(&self, mapping: &Json) -> bool {
        let name = principal_of(mapping).and_then(|it| it.rsplit('/').next());
        let groups = value_in(mapping, "groups").map(Json::items).unwrap_or_default();
        groups.iter().any(|group| *group == "system:nodes")
            && self.roles_in_use.iter().any(|arn| arn.rsplit('/').next() == name)
    }

    /// Returns the mappings that are this owner's.
    pub(super) async fn apply_mappings(
        &self,
        consent: &Consent,
        inventory: &mut Inventory<'_>,
    ) -> Result<Vec<Entry>> {
        let mut listed = inventory.entries.clone();
        let entries = self.write_mappings(&listed, consent, inventory).await?;
        let mut kept = inventory.entries.clone();
        kept.retain(|it| {
            !matches!(it.item, Item::Mapping(_)) || entries.iter().any(|own| own.item == it.item)
        });
        if kept == inventory.entries {
            return Ok(entries);
        }
        // Two owners that give up a line at once would each leave it to the other. So each looks
        // again once it no longer lists the line.
        inventory.replace(kept).await?;
        listed.extend(entries);
        self.write_mappings(&listed, consent, inventory).await
    }

    async fn write_mappings(
        &self,
        listed: &[Entry],
        consent: &Consent,
        inventory: &mut Inventory<'_>,
    ) -> Result<Vec<Entry>> {
        // EKS edits the same field as node groups come and go. Its edit is never overwritten.
        for _ in 0..5 {
            let Some(mappings) = self.examine_mappings(listed).await? else {
                return Ok(Vec::new());
            };
            let Some(change) = &mappings.change else {
                inventory.add(&mappings.entries).await?;
                return Ok(mappings.entries);
            };
            consent.require(change, Edit::Patch)?;
            inventory.add(&mappings.entries).await?;
            let (method, path) = match mappings.config_map["metadata"]["resourceVersion"] {
                Json::Null => ("POST", CONFIG_MAPS.to_owned()),
                _ => ("PUT", format!("{CONFIG_MAPS}/aws-auth")),
            };
            let reply = self.api.send(method, &path, &mappings.config_map).await?;
            if reply.status != 409 {
                reply.into_body().map_err(|error| error.about("aws-auth"))?;
                self.listener.note("updated the mappings in aws-auth");
                return Ok(mappings.entries);
            }
        }
        Err(ClusterError::failed("somebody else keeps changing aws-auth"))
    }
}
