//! The look-ups for pins: what a deployed stack runs, and the newest that AWS has.

use std::collections::BTreeMap;

use eksynth_aws::autoscaling::CfnAutoScalingGroup;
use eksynth_aws::catalog::addon::VPC_CNI;
use eksynth_aws::catalog::{AmiType, cni_skips_a_minor};
use eksynth_aws::contract::{PinKind, PinRequest, metadata};
use eksynth_aws::eks::CfnCluster;
use eksynth_client::Client;
use eksynth_core::{Json, StackArtifact, Template, for_each_reference};

use crate::baseline::cluster_of;
use crate::{Connection, DeployedStack, Error, Remedy, Result};

impl Connection {
    /// The newest value for a pin, or `None` if AWS publishes none for things of its kind.
    pub async fn newest_pin(&self, request: &PinRequest) -> Result<Option<String>> {
        let PinRequest { name, kubernetes_version: version, .. } = request;
        let region = self.region();
        if request.kind == PinKind::Addon {
            let Some(newest) = self.client().newest_addon_version(name, version).await? else {
                let message =
                    format!("EKS has no add-on `{name}` for Kubernetes {version} in {region}");
                return Err(Error::failed(message).with_remedy(Remedy::NameAddonVersion));
            };
            return Ok(Some(newest));
        }
        let Some(parameter) = ssm_parameter(request) else { return Ok(None) };
        let Some(newest) = self.client().ssm_parameter(&parameter).await? else {
            return Err(Error::failed(format!(
                "SSM has no {parameter} in {region}, so there may be no {name} image for \
                 Kubernetes {version} yet"
            )));
        };
        Ok(Some(newest))
    }

    /// The newest version of the VPC CNI that is at most one minor on from `pinned`, or else from
    /// what runs. `None` if that is unknown, or EKS offers no such version.
    pub async fn next_cni(
        &self,
        artifact: &StackArtifact,
        request: &PinRequest,
        pinned: Option<&str>,
    ) -> Result<Option<String>> {
        let client = self.client();
        let from = match (pinned, cluster_name(artifact, request)) {
            (Some(pinned), _) => Some(pinned.to_owned()),
            // A cluster that is not there, or may not be read, has no version to start from.
            (None, Some(cluster)) => client.addon_version(cluster, VPC_CNI).await.ok().flatten(),
            (None, None) => None,
        };
        let Some(from) = from else { return Ok(None) };
        let offers = client.addon_versions(VPC_CNI, &request.kubernetes_version).await?;
        let mut newest_first = offers.into_iter().rev().map(|offer| offer.version);
        Ok(newest_first.find(|version| !cni_skips_a_minor(&from, version)))
    }

    /// For each request, what its construct runs. `None` if the construct is not deployed, or is
    /// about to change its Kubernetes version or image type.
    pub async fn running_pins(
        &self,
        artifact: &StackArtifact,
        requests: &[&PinRequest],
    ) -> Result<Vec<Option<String>>> {
        let nothing = || Ok(vec![None; requests.len()]);
        let Some(stack) = self.stack(&artifact.stack_name).await? else { return nothing() };
        let Some(template) = self.template(&stack).await? else { return nothing() };
        let physical_ids = self.physical_ids(&stack).await?;
        let running = Running { client: self.client(), artifact, stack, template, physical_ids };
        let mut values = Vec::new();
        for request in requests {
            values.push(running.value(request).await?);
        }
        Ok(values)
    }
}

/// The name of the cluster that a request's add-on is for, if the template spells it out.
fn cluster_name<'a>(artifact: &'a StackArtifact, request: &PinRequest) -> Option<&'a str> {
    let resources = &artifact.template.json()["Resources"];
    let cluster = &resources[request.logical_id(artifact)?]["Properties"]["ClusterName"];
    cluster.as_str().or_else(|| resources[cluster["Ref"].as_str()?]["Properties"]["Name"].as_str())
}

/// Where AWS publishes the newest image or release.
fn ssm_parameter(request: &PinRequest) -> Option<String> {
    let ami_type = AmiType::parse(&request.name)?;
    let version = request.kubernetes_version.parse().ok()?;
    match request.kind {
        PinKind::Image => ami_type.image_parameter(version),
        PinKind::ReleaseVersion => ami_type.release_version_parameter(version),
        PinKind::Addon => None,
    }
}

/// A deployed stack, beside the one that is to replace it.
struct Running<'a> {
    client: &'a Client,
    artifact: &'a StackArtifact,
    stack: DeployedStack,
    template: Template,
    physical_ids: BTreeMap<String, String>,
}

impl Running<'_> {
    async fn value(&self, request: &PinRequest) -> Result<Option<String>> {
        let Some(id) = self.logical_id(request) else { return Ok(None) };
        match request.kind {
            PinKind::Addon => self.addon_version(id, request).await,
            PinKind::ReleaseVersion => self.release_version(id, request).await,
            PinKind::Image => self.image(id, request).await,
        }
    }

    /// The deployed resource. Its ID differs from the new one's if the deploy is to replace it.
    fn logical_id(&self, request: &PinRequest) -> Option<&str> {
        if request.construct.is_some() {
            let id = request.logical_id(self.artifact)?;
            return self.physical_ids.get_key_value(id).map(|(id, _)| id.as_str());
        }
        // An assembly of format 1 names no construct, so the first of the request's name stands in.
        let mut resources = self.template.resources_of(request.kind.resource_type());
        let found = resources.find(|(_, resource)| {
            let name = match request.kind {
                PinKind::Addon => &resource["Properties"]["AddonName"],
                PinKind::ReleaseVersion => &resource["Properties"]["AmiType"],
                PinKind::Image => &resource["Metadata"][metadata::AMI_TYPE],
            };
            *name == request.name.as_str()
        });
        found.map(|(id, _)| id)
    }

    fn resource(&self, id: &str) -> &Json {
        &self.template.json()["Resources"][id]
    }

    /// The cluster's name and the resource's own, of an add-on or a managed node group.
    fn names(&self, id: &str) -> Option<(&str, &str)> {
        let physical_id = self.physical_ids.get(id)?;
        if let Some(names) = physical_id.split_once(['|', '/']) {
            return Some(names);
        }
        Some((cluster_of(self.resource(id), &self.stack, &self.physical_ids)?, physical_id))
    }

    async fn addon_version(&self, id: &str, request: &PinRequest) -> Result<Option<String>> {
        let Some((cluster, _)) = self.names(id) else { return Ok(None) };
        let version = self.client.cluster(cluster).await?.and_then(|cluster| cluster.version);
        if version.as_ref() != Some(&request.kubernetes_version) {
            return Ok(None);
        }
        Ok(self.client.addon_version(cluster, &request.name).await?)
    }

    async fn release_version(&self, id: &str, request: &PinRequest) -> Result<Option<String>> {
        let Some((cluster, name)) = self.names(id) else { return Ok(None) };
        let Some(group) = self.client.node_group(cluster, name).await? else { return Ok(None) };
        let meets_request = group.version.as_ref() == Some(&request.kubernetes_version)
            && group.ami_type.as_ref() == Some(&request.name);
        if !meets_request {
            return Ok(None);
        }
        Ok(group.release_version)
    }

    async fn image(&self, id: &str, request: &PinRequest) -> Result<Option<String>> {
        let launch_template = self.resource(id);
        let image = launch_template.pointer(request.kind.property()).and_then(Json::as_str);
        let Some(image) = image else { return Ok(None) };
        if image.starts_with("ami-") {
            let is_same_type = launch_template["Metadata"][metadata::AMI_TYPE] == *request.name;
            if !is_same_type || self.changes_version() {
                return Ok(None);
            }
            return Ok(Some(image.to_owned()));
        }
        if !ssm_parameter(request).is_some_and(|parameter| image.contains(&parameter)) {
            return Ok(None);
        }
        match self.scaling_group_of(id) {
            Some(group) => Ok(self.client.scaling_group_image(group).await?),
            None => Ok(None),
        }
    }

    /// Whether the deploy moves a cluster to another Kubernetes version.
    fn changes_version(&self) -> bool {
        let declared =
            |template: &Template| template.json()["Metadata"][metadata::EXISTING_CLUSTERS].clone();
        let mut clusters = self.artifact.template.resources_of(CfnCluster::TYPE);
        declared(&self.template) != declared(&self.artifact.template)
            || clusters.any(|(id, cluster)| {
                cluster["Properties"]["Version"] != self.resource(id)["Properties"]["Version"]
            })
    }

    /// The name of the Auto Scaling group that starts from a launch template.
    fn scaling_group_of(&self, launch_template: &str) -> Option<&str> {
        let mut groups = self.template.resources_of(CfnAutoScalingGroup::TYPE);
        let (id, _) = groups.find(|(_, group)| {
            let mut uses_it = false;
            for_each_reference(group, &mut |to| uses_it |= to.target == launch_template);
            uses_it
        })?;
        self.physical_ids.get(id).map(String::as_str)
    }
}
