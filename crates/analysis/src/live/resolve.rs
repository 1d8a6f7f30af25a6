//! A template's resources with the values that they have, or would have, in an account.

use std::collections::BTreeSet;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use eksynth_aws::catalog::partition;
use eksynth_aws::contract::{EksKind, metadata};
use eksynth_core::{Json, StackArtifact, Template, json};

use super::running::name_in;
use super::{Observation, Running, RunningCluster, compare, mapping};
use crate::diff::with_values;
use crate::eval::{Assembly, Resource, Symbol, Val, World, is_symbol};
use crate::model::types::{
    CLUSTER, INSTANCE_PROFILE, KMS_KEY, LAUNCH_TEMPLATE, ROLE, SECURITY_GROUP,
};

/// Holds what a value is made from, and the logical ID of the resource that it waits for, if any.
const UNKNOWN: &str = "Fn::Unknown";

/// A resource of an EKS type, or a launch template, as its template has it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Declared {
    /// Its logical ID.
    pub logical_id: String,
    /// Its construct's path, or else its logical ID.
    pub path: String,
    /// Its type; `None` for a launch template.
    pub kind: Option<EksKind>,
    /// Its properties, evaluated. A size that an autoscaler owns is left out.
    pub properties: Json,
    /// The name of its cluster, if that is known.
    pub cluster: Option<String>,
    /// What [`Running::name`] would be, if that is known.
    pub name: Option<String>,
    /// The parameter that stands for an autoscaler's size.
    pub size_parameter: Option<String>,
}

impl Declared {
    /// Whether it describes this resource.
    pub fn is(&self, running: &Running) -> bool {
        self.kind == Some(running.kind)
            && self.cluster.as_ref() == Some(&running.cluster)
            && self.name.as_ref() == Some(&running.name)
    }
}

pub(super) fn unknown(source: &str, resource: Option<&str>) -> Json {
    Json::single(UNKNOWN, vec![source.into(), resource.map_or(Json::Null, Json::from)])
}

pub(super) fn is_unknown(value: &Json) -> bool {
    value.get(UNKNOWN).is_some()
}

/// The logical ID of a resource that an unknown part of the value would come from.
pub(super) fn awaited_resource(value: &Json) -> Option<&str> {
    let at = value.find(&|part| !part[UNKNOWN][1].is_null())?;
    value.pointer(&at)?[UNKNOWN][1].as_str()
}

/// The value with each unknown part as `Fn::Sub` would write it.
pub(super) fn shown(value: &Json) -> Json {
    match value {
        _ if is_unknown(value) => value[UNKNOWN][0].clone(),
        Json::Array(items) => Json::Array(items.iter().map(shown).collect()),
        Json::Object(map) => Json::Object(map.iter().map(|(key, it)| (key, shown(it))).collect()),
        scalar => scalar.clone(),
    }
}

impl Observation {
    /// The template's resources of EKS's types, and its launch templates.
    pub fn declared(&self, template: &Template) -> Vec<Declared> {
        let mut artifact = StackArtifact::new("", with_values(template.clone(), &self.parameters));
        artifact.settings.account = Some(self.account.clone());
        artifact.settings.region = Some(self.region.clone());
        let artifacts = [artifact];
        let assembly = Assembly::new(&artifacts);
        let world = World::new(&assembly);
        let resolver = Resolver { observation: self, world: &world };
        let types = EksKind::ALL.map(EksKind::type_name).into_iter().chain([LAUNCH_TEMPLATE]);
        let resources = types.flat_map(|type_name| world.stack(0).possible(type_name));
        resources.map(|resource| resolver.declared(resource, template)).collect()
    }

    /// The names of the clusters that the template holds or adds to.
    pub fn cluster_names(&self, template: &Template) -> BTreeSet<String> {
        self.declared(template).into_iter().filter_map(|declared| declared.cluster).collect()
    }

    pub(super) fn cluster(&self, name: &str) -> Option<&RunningCluster> {
        self.clusters.get(name)?.as_ref().ok()?.as_ref()
    }

    /// What runs in a resource's place, or why that is not known.
    pub(super) fn running(&self, declared: &Declared) -> Result<Option<&Running>, String> {
        let names = declared.kind.zip(declared.cluster.as_ref().zip(declared.name.as_ref()));
        let (kind, (cluster, name)) = names.ok_or("its name is known only to CloudFormation")?;
        let found = self.clusters.get(cluster).ok_or("its cluster was not read")?;
        let Some(cluster) = found.as_ref().map_err(Clone::clone)? else { return Ok(None) };
        match cluster.why_unread(kind) {
            Some(reason) => Err(reason.to_owned()),
            None => Ok(cluster.find(kind, name)),
        }
    }
}

/// The versions of a launch template by number, the newest first, each as properties.
pub(super) fn newest_first(versions: &[Json]) -> Vec<(u64, Json)> {
    let number = |version: &Json| version["versionNumber"].as_text()?.parse().ok();
    let numbered = |version| Some((number(version)?, mapping::launch_template(version)));
    let mut versions: Vec<(u64, _)> = versions.iter().filter_map(numbered).collect();
    versions.sort_by_key(|(number, _)| std::cmp::Reverse(*number));
    versions
}

/// Takes the evaluator's symbols the last step, to the values that the account gives them.
struct Resolver<'o, 'a> {
    observation: &'o Observation,
    world: &'a World<'a>,
}

impl<'a> Resolver<'_, 'a> {
    fn declared(&self, resource: Resource<'a>, template: &Template) -> Declared {
        let id = resource.id();
        let kind = EksKind::of_type(resource.type_name());
        let mut properties = match kind {
            Some(_) => self.value(resource.properties()),
            None => self.launch_template(resource),
        };
        let written = resource.json();
        let size_parameter = metadata::live_size_parameter(written).map(str::to_owned);
        if size_parameter.is_some() {
            properties.remove_pointer("/ScalingConfig/DesiredSize");
        }

        // CloudFormation's own choice of a name ends the physical ID.
        let physical_id = self.observation.physical_ids.get(id);
        let chosen = physical_id.and_then(|id| id.rsplit(['/', '|']).next()).map(str::to_owned);
        let name = kind.and_then(|kind| match kind {
            EksKind::Cluster | EksKind::NodeGroup | EksKind::FargateProfile => {
                name_in(kind, &properties).or(chosen)
            }
            _ => name_in(kind, &properties),
        });
        let cluster = match kind {
            Some(EksKind::Cluster) => name.clone(),
            _ => properties["ClusterName"].as_str().map(str::to_owned),
        };
        let path = template.path_of(id).unwrap_or(id).to_owned();
        Declared { logical_id: id.into(), path, kind, properties, cluster, name, size_parameter }
    }

    fn launch_template(&self, template: Resource<'a>) -> Json {
        json!({"LaunchTemplateData": self.value(template.get("LaunchTemplateData"))})
    }

    fn value(&self, value: Val<'a>) -> Json {
        if value.is_absent() {
            return Json::Null;
        }
        if value.is_list() {
            return Json::Array(value.items().map(|item| self.value(item)).collect());
        }
        if value.is_object() {
            return Json::Object(value.entries().map(|(key, it)| (key, self.value(it))).collect());
        }
        if let Some(scalar) = value.known() {
            return scalar.clone();
        }
        if let Some(symbol) = value.symbol() {
            return self.symbol(symbol);
        }
        let Some(partial) = value.partial() else { return unknown("${…}", None) };
        let mut text = String::new();
        for character in partial.chars() {
            let Some(symbol) = self.world.symbol(character).filter(|_| is_symbol(character)) else {
                text.push(character);
                continue;
            };
            let part = self.symbol(symbol);
            match part.as_text() {
                Some(part) => text.push_str(part),
                None => return unknown(&self.world.show(partial), awaited_resource(&part)),
            }
        }
        text.into()
    }

    fn text(&self, value: Val<'a>) -> Option<String> {
        self.value(value).as_text().map(str::to_owned)
    }

    fn symbol(&self, symbol: Symbol<'a>) -> Json {
        let known = match symbol {
            Symbol::Resource(resource, attribute) => {
                let known = self.attribute(resource, attribute);
                return known
                    .map_or_else(|| unknown(&symbol.to_string(), Some(resource.id())), Json::from);
            }
            Symbol::Issuer(cluster) => {
                let url = self.attribute(cluster, Some("OpenIdConnectIssuerUrl"));
                url.map(|url| url.trim_start_matches("https://").into())
            }
            // The evaluator takes an empty value for a gap.
            Symbol::Parameter(_, name) => {
                self.observation.parameters.get(name).filter(|it| it.is_empty()).map(Json::from)
            }
            Symbol::Other(_, call) => self.call(call),
            Symbol::Pseudo(_) | Symbol::Zone(_) => None,
        };
        known.unwrap_or_else(|| unknown(&symbol.to_string(), None))
    }

    /// The functions that the evaluator leaves alone, or could not finish without the account.
    fn call(&self, call: &'a Json) -> Option<Json> {
        let (function, argument) = call.intrinsic()?;
        let argument = self.value(self.world.stack(0).value(argument));
        match function {
            "Fn::Base64" if is_unknown(&argument) => Some(argument),
            "Fn::Base64" => Some(STANDARD.encode(argument.as_text()?).into()),
            "Fn::ImportValue" => self.observation.exports.get(argument.as_str()?).map(Json::from),
            "Fn::Split" => {
                let parts = argument[1].as_str()?.split(argument[0].as_str()?);
                Some(parts.collect::<Vec<_>>().into())
            }
            "Fn::Select" => {
                argument[1].items().get(argument[0].as_text()?.parse::<usize>().ok()?).cloned()
            }
            _ => None,
        }
    }

    /// What `Ref` gives for `None`, and otherwise `Fn::GetAtt`.
    fn attribute(&self, resource: Resource<'a>, attribute: Option<&str>) -> Option<String> {
        let Observation { account, region, physical_ids, .. } = self.observation;
        let physical_id = physical_ids.get(resource.id()).cloned();
        let partition = partition(region);
        let iam_arn = |kind: &str| {
            let path = resource.get("Path");
            let path = if path.is_absent() { "/".into() } else { self.text(path)? };
            Some(format!("arn:{partition}:iam::{account}:{kind}{path}{}", physical_id.as_ref()?))
        };
        match (resource.type_name(), attribute) {
            (CLUSTER, None) => self.text(resource.get("Name")).or(physical_id),
            (CLUSTER, Some(attribute)) => {
                let cluster = self.observation.cluster(&self.attribute(resource, None)?)?;
                cluster.attributes.get(attribute).cloned()
            }
            (LAUNCH_TEMPLATE, Some("LatestVersionNumber")) => self.deployed_version(resource),
            (ROLE, Some("Arn")) => iam_arn("role"),
            (INSTANCE_PROFILE, Some("Arn")) => iam_arn("instance-profile"),
            (KMS_KEY, Some("Arn")) => {
                Some(format!("arn:{partition}:kms:{region}:{account}:key/{}", physical_id?))
            }
            (SECURITY_GROUP, Some("GroupId")) | (_, None) => physical_id,
            (_, Some(attribute)) => {
                let is_identifier =
                    resource.schema()?.primary_identifier == [format!("/{attribute}")];
                physical_id.filter(|_| is_identifier)
            }
        }
    }

    /// No version can be edited, so the deployed one is as the template says. A rollback makes a
    /// copy of it and leaves the group on the original, so one that is in use comes before the newest.
    fn deployed_version(&self, template: Resource<'a>) -> Option<String> {
        let versions = self.observation.launch_templates.get(template.id())?.as_ref().ok()?;
        let declared = self.launch_template(template);
        let is_same = |live: &Json| {
            compare::properties(None, &declared, live, &Default::default()).differences.is_empty()
        };
        let same = newest_first(versions).into_iter().filter(|(_, live)| is_same(live));
        let numbers: Vec<_> = same.map(|(number, _)| number.to_string()).collect();
        let id = self.observation.physical_ids.get(template.id())?;
        numbers.iter().find(|number| self.is_in_use(id, number)).or(numbers.first()).cloned()
    }

    fn is_in_use(&self, launch_template: &str, version: &str) -> bool {
        let clusters = self.observation.clusters.values().flatten().flatten();
        clusters.flat_map(|cluster| &cluster.resources).any(|running| {
            let used = &running.properties["LaunchTemplate"];
            used["Id"] == launch_template && used["Version"] == version
        })
    }
}
