//! The values of a template's parameters, node groups' live sizes among them.

use std::collections::BTreeMap;

use eksynth_analysis::diff;
use eksynth_core::{Json, Map, Template};

use crate::target::Target;
use crate::{DeployedStack, Error, Result};

/// Values by parameter name. `None` keeps the deployed value; one that is absent gets its default.
pub(crate) type Parameters = BTreeMap<String, Option<String>>;

/// A stack that holds resources, and its template.
#[derive(Clone, Debug)]
pub(crate) struct Deployed {
    pub stack: DeployedStack,
    pub template: Template,
}

const NODE_GROUP: &str = "AWS::EKS::Nodegroup";

/// The logical ID and size parameter of each node group that is sized by an autoscaler.
pub(crate) fn autoscaled_groups(template: &Template) -> impl Iterator<Item = (&str, &str)> {
    template.resources_of(NODE_GROUP).filter_map(|(id, group)| {
        let parameter = group["Properties"]["ScalingConfig"]["DesiredSize"]["Ref"].as_str()?;
        let marked = group["Metadata"]["eksynth:liveDesiredSize"].as_text() == Some("true");
        marked.then_some((id, parameter))
    })
}

/// A diff knows a parameter by its default, so given values are shown to it that way. Secret ones
/// are left to the change set.
pub(crate) fn show_as_defaults(
    given: &BTreeMap<String, String>,
    wanted: &mut Template,
    mut baseline: Option<&mut diff::Deployed>,
) {
    for (name, value) in given {
        let Some(new) = declaration(wanted, name) else { continue };
        if new.get("NoEcho").and_then(Json::as_text) == Some("true") {
            continue;
        }
        new.insert("Default", value.as_str());
        if let Some(diff::Deployed { template, parameters, .. }) = baseline.as_deref_mut()
            && let Some((old, value)) = declaration(template, name).zip(parameters.get(name))
        {
            old.insert("Default", value.as_str());
        }
    }
}

/// Undoes [`show_as_defaults`] in a stage's template.
pub(crate) fn restore_defaults(
    given: &BTreeMap<String, String>,
    stage: &mut Template,
    original: &Template,
) {
    for name in given.keys() {
        let original = original.json()["Parameters"][name.as_str()].as_object();
        if let Some((declaration, original)) = declaration(stage, name).zip(original) {
            *declaration = original.clone();
        }
    }
}

fn declaration<'t>(template: &'t mut Template, name: &str) -> Option<&'t mut Map> {
    template.json_mut().get_mut("Parameters")?.get_mut(name)?.as_object_mut()
}

/// The deployed parameters that get neither a value nor a default, and so keep what they have.
pub(crate) fn without_value(
    template: &Template,
    given: &BTreeMap<String, String>,
    deployed: Option<&Deployed>,
) -> Vec<String> {
    let names = deployed.into_iter().flat_map(|deployed| deployed.stack.parameters.keys());
    let has_default = |name: &str| !template.json()["Parameters"][name]["Default"].is_null();
    names.filter(|name| !given.contains_key(*name) && !has_default(name)).cloned().collect()
}

/// The value of each parameter that does not take its default.
pub(crate) fn choose(
    template: &Template,
    given: &BTreeMap<String, String>,
    kept: &[String],
) -> Result<Parameters> {
    let mut parameters = Parameters::new();
    for (name, declaration) in template.section("Parameters").iter() {
        if kept.iter().any(|kept| kept == name) {
            parameters.insert(name.into(), None);
        } else if let Some(value) = given.get(name) {
            parameters.insert(name.into(), Some(value.clone()));
        } else if declaration["Default"].is_null() {
            return Err(Error::refused(format!("parameter {name} has no value"))
                .with_help(format!("pass `--parameter {name}=VALUE`")));
        }
    }
    Ok(parameters)
}

/// Leaves the sizes that are `chosen`, by logical ID and parameter, as they are deployed.
pub(crate) fn keep_sizes(
    parameters: &mut Parameters,
    template: &Template,
    deployed: &Deployed,
    chosen: impl Fn(&str, &str) -> bool,
) {
    for (_, parameter) in autoscaled_groups(template).filter(|(id, name)| chosen(id, name)) {
        if let Some(size) = deployed.stack.parameters.get(parameter) {
            parameters.insert(parameter.into(), Some(size.clone()));
        }
    }
}

/// Sets each autoscaled group's parameter to its size in `sizes`, within the template's bounds.
pub(crate) fn set_sizes(
    parameters: &mut Parameters,
    template: &Template,
    sizes: &BTreeMap<String, i64>,
) {
    for (id, parameter) in autoscaled_groups(template) {
        let Some(&size) = sizes.get(parameter) else { continue };
        let scaling = &template.json()["Resources"][id]["Properties"]["ScalingConfig"];
        let bound = |name: &str| scaling[name].as_text().and_then(|text| text.parse().ok());
        let size = size.min(bound("MaxSize").unwrap_or(size));
        let size = size.max(bound("MinSize").unwrap_or(size));
        parameters.insert(parameter.into(), Some(size.to_string()));
    }
}

impl Target<'_> {
    /// The live size for each size parameter of `template` whose group is deployed.
    pub async fn live_sizes(
        &self,
        template: &Template,
        deployed: &Deployed,
    ) -> Result<BTreeMap<String, i64>> {
        // The parameter outlives a group that is replaced under a new logical ID.
        let tied: BTreeMap<_, _> =
            autoscaled_groups(&deployed.template).map(|(g, p)| (p, g)).collect();
        let groups: Vec<_> = autoscaled_groups(template)
            .map(|(id, parameter)| (tied.get(parameter).copied().unwrap_or(id), parameter))
            .filter(|(id, _)| deployed.template.json()["Resources"][*id]["Type"] == NODE_GROUP)
            .collect();
        let mut sizes = BTreeMap::new();
        if groups.is_empty() {
            return Ok(sizes);
        }
        let unknown = |error: Error| {
            let message = "cannot read the node groups' live sizes, which a deploy would reset";
            let help = error.help().unwrap_or("try again").to_owned();
            Error::new(error.kind(), format!("{message}: {}", error.message())).with_help(help)
        };
        let physical_ids = self.aws.physical_ids(&deployed.stack).await.map_err(unknown)?;
        for (id, parameter) in groups {
            // Without a physical ID it was never created, so it has no size to lose.
            let Some(physical_id) = physical_ids.get(id) else { continue };
            let cluster = &deployed.template.json()["Resources"][id]["Properties"]["ClusterName"];
            let cluster = (cluster.as_str())
                .or_else(|| physical_ids.get(cluster["Ref"].as_str()?).map(String::as_str))
                .or_else(|| deployed.stack.output("ClusterName"));
            let (cluster, group) =
                physical_id.split_once('/').unwrap_or((cluster.unwrap_or_default(), physical_id));
            match self.aws.desired_size(cluster, group).await.map_err(unknown)? {
                Some(size) => drop(sizes.insert(parameter.into(), size)),
                None => self.warn(format!("EKS has no node group {group}, so no size is kept")),
            }
        }
        Ok(sizes)
    }
}
