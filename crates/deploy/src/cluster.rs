use std::time::SystemTime;

use eksynth_core::Json;

use crate::stack::system_time;
use crate::{Connection, DeployedStack, Error, Result};

/// A cluster as EKS describes it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LiveCluster {
    /// Its name.
    pub name: String,
    /// Its status, such as `ACTIVE`.
    pub status: Option<String>,
    /// Its Kubernetes version.
    pub version: Option<String>,
    /// Its EKS platform version, such as `eks.7`.
    pub platform_version: Option<String>,
    /// When it was created.
    pub created: Option<SystemTime>,
    /// Whether EKS refuses to delete it.
    pub deletion_protection: Option<bool>,
}

impl Connection {
    /// The cluster that a stack's resource stands for.
    pub(crate) async fn cluster_in(
        &self,
        stack: &DeployedStack,
        logical_id: &str,
        resource: &Json,
    ) -> Result<Option<LiveCluster>> {
        let name = match resource["Properties"]["Name"].as_str() {
            Some(name) => Some(name.to_owned()),
            None => self.physical_ids(stack).await?.remove(logical_id),
        };
        match name {
            Some(name) => self.cluster(&name).await,
            None => Ok(None),
        }
    }

    /// The cluster of this name, or `None` if there is none.
    pub(crate) async fn cluster(&self, name: &str) -> Result<Option<LiveCluster>> {
        let answer = self.call("eks:DescribeCluster", async |aws| {
            aws_sdk_eks::Client::new(&aws.config).describe_cluster().name(name).send().await
        });
        let cluster = match answer.await {
            Ok(answer) => answer.cluster,
            Err(error) if error.has_code("ResourceNotFoundException") => None,
            Err(error) => return Err(error),
        };
        Ok(cluster.map(|cluster| LiveCluster {
            name: name.into(),
            status: cluster.status.map(|status| status.as_str().into()),
            version: cluster.version,
            platform_version: cluster.platform_version,
            created: system_time(cluster.created_at),
            deletion_protection: cluster.deletion_protection,
        }))
    }

    /// A managed node group's desired size, or `None` if there is no such group.
    pub(crate) async fn desired_size(&self, cluster: &str, group: &str) -> Result<Option<i64>> {
        let answer = self.call("eks:DescribeNodegroup", async |aws| {
            let request = aws_sdk_eks::Client::new(&aws.config).describe_nodegroup();
            request.cluster_name(cluster).nodegroup_name(group).send().await
        });
        match answer.await {
            Ok(answer) => match answer.nodegroup.and_then(|g| g.scaling_config?.desired_size) {
                Some(size) => Ok(Some(size.into())),
                None => Err(Error::failed(format!("EKS gave no size for node group {group}"))),
            },
            Err(error) if error.has_code("ResourceNotFoundException") => Ok(None),
            Err(error) => Err(error),
        }
    }
}
