//! Joins the work inside clusters to `deploy`, `diff` and `destroy`. The deploy crate knows no
//! Kubernetes and the kube crate no stacks, so this is where outputs become values.

mod deploying;
mod destroying;
mod leaving;
mod offline;
mod readiness;
mod site;
mod stack;

use std::cell::{OnceCell, RefCell};
use std::collections::{HashMap, HashSet};

use eksynth::Assembly;
use eksynth_aws::contract::{ClusterRef, outputs};
use eksynth_deploy::{Error, LiveCluster, Remedy};
use eksynth_kube::{Api, ClusterError, ClusterErrorKind, Helm, Neighbour};

pub use destroying::Clearing;
pub use offline::add_offline_changes;

use deploying::Review;
use leaving::Departures;
use site::{Site, literal_output};
use stack::Stack;

use crate::aws::AwsArgs;
use crate::console::Advisor;

/// The flag that leaves clusters alone.
#[derive(Clone, Debug, clap::Args)]
#[command(about = None, long_about = None)]
pub struct KubernetesArgs {
    /// Leave out all that is inside the cluster, as for a private endpoint or GitOps
    #[arg(long)]
    pub no_kubernetes: bool,
}

/// The Kubernetes step of one run.
pub struct Kubernetes<'a> {
    assembly: &'a Assembly,
    profile: Option<&'a str>,
    advisor: &'a Advisor,
    helm: Helm,
    /// The latest preview for each stack and cluster, which is the one that gets approved.
    reviews: RefCell<HashMap<(String, ClusterRef), Review>>,
    /// The same for the clusters that each stack deletes or leaves.
    departures: RefCell<HashMap<String, Departures>>,
    /// The names of the stacks whose objects have been applied.
    applied: RefCell<HashSet<String>>,
    /// The names of the stacks whose changes have been shown, and not made.
    unapplied: RefCell<HashSet<String>>,
    neighbours: OnceCell<Vec<Neighbour>>,
}

impl<'a> Kubernetes<'a> {
    pub fn new(assembly: &'a Assembly, aws: &'a AwsArgs, advisor: &'a Advisor) -> Self {
        Self {
            assembly,
            profile: aws.profile.as_deref(),
            advisor,
            helm: Helm::default(),
            reviews: RefCell::default(),
            departures: RefCell::default(),
            applied: RefCell::default(),
            unapplied: RefCell::default(),
            neighbours: OnceCell::new(),
        }
    }

    /// One site for each cluster that a stack is in, or is leaving in this run.
    async fn sites(&self, stack: Stack<'_>) -> Result<Vec<Site>, Error> {
        let mut sites = Site::all(stack.artifact)?;
        sites.extend(self.departures_of(stack).left);
        if sites.len() < 2 {
            return Ok(sites);
        }
        let stacks = self.assembly.stacks();
        let mut named = Vec::new();
        for site in sites {
            let name = match site.literal_name(stacks) {
                Some(name) => Some(name.to_owned()),
                None => self.resolve(stack, &site).await.map_err(explained)?.map(|(name, _)| name),
            };
            named.push((name, site));
        }
        // A visit with nothing wanted removes all that the stack has there.
        let may_be_any = |(name, site): &(Option<String>, Site)| {
            name.is_none() && !site.plan.steps.is_empty() && site.resource(stacks).is_none()
        };
        if named.iter().any(may_be_any) {
            named
                .retain(|(_, site)| !site.plan.steps.is_empty() || site.resource(stacks).is_some());
        }
        Ok(Site::joined(named, stacks))
    }

    /// The cluster's name, and the ID that its tokens are for if the outputs tell. `None` while its
    /// stack has neither.
    async fn resolve(
        &self,
        stack: Stack<'_>,
        site: &Site,
    ) -> Result<Option<(String, Option<String>)>, ClusterError> {
        if let Some(name) = &site.former_name {
            return Ok(Some((name.clone(), None)));
        }
        let Some(home) = self.assembly.stack(&site.cluster.stack) else { return Ok(None) };
        let deployed = if home.name == stack.artifact.name {
            stack.deployed.cloned()
        } else {
            stack
                .aws
                .stack(&home.stack_name)
                .await
                .map_err(|it| ClusterError::failed(it.message()))?
        };
        let output = |name: &str| {
            let name = site.output_name(name);
            literal_output(home, &name).or(deployed.as_ref().and_then(|it| it.output(&name)))
        };
        let Some(name) = output(outputs::CLUSTER_NAME) else { return Ok(None) };
        let token_id = output(outputs::LOCAL_CLUSTER_ID).unwrap_or(name);
        Ok(Some((name.into(), Some(token_id.into()))))
    }

    /// The cluster's API server, once it has let the caller in. `None` if there is no cluster.
    async fn connect(&self, stack: Stack<'_>, site: &Site) -> Result<Option<Api>, ClusterError> {
        let Some((name, token_id)) = &self.resolve(stack, site).await? else { return Ok(None) };
        let Some(live) = running_cluster(stack, name).await? else { return Ok(None) };
        self.reach(stack, &live, token_id.as_deref()).await.map(Some)
    }

    async fn reach(
        &self,
        stack: Stack<'_>,
        live: &LiveCluster,
        token_id: Option<&str>,
    ) -> Result<Api, ClusterError> {
        let token_id = token_id.or(live.id.as_deref()).unwrap_or(&live.name);
        let command = stack.token_command(self.profile, token_id);
        let reach = async {
            let api = Api::new(stack.aws.client(), live, token_id, &command)?;
            api.probe().await?;
            Ok::<_, ClusterError>(api)
        };
        let api = Box::pin(reach).await;
        api.map_err(|error| error.about(&format!("cannot reach the cluster {}", live.name)))
    }
}

async fn running_cluster(
    stack: Stack<'_>,
    name: &str,
) -> Result<Option<LiveCluster>, ClusterError> {
    let live = stack.aws.client().cluster(name).await?;
    Ok(live.filter(|it| !matches!(&*it.status, "DELETING" | "FAILED")))
}

/// Whether the cluster is closed to this caller, from this machine.
fn is_out_of_reach(error: &ClusterError) -> bool {
    use ClusterErrorKind::{Denied, NoEndpoint, Unreachable};
    matches!(error.kind, Denied | NoEndpoint | Unreachable)
}

/// The same error, with advice that names this program's flags and keys.
fn explained(error: ClusterError) -> Error {
    let advice = match error.kind {
        ClusterErrorKind::Interrupted => return Error::stopped(error.message),
        ClusterErrorKind::Unreviewed => Some("run the same command again, to review it"),
        ClusterErrorKind::Denied => Some(
            "add the caller to `admins`, name an admin in `assumeRoleArn`, or pass `--no-kubernetes`",
        ),
        ClusterErrorKind::NoEndpoint | ClusterErrorKind::Unreachable => Some(
            "run this where the endpoint can be reached (see `endpointPublicAccess` and \
             `publicAccessCidrs`), or pass `--no-kubernetes`",
        ),
        ClusterErrorKind::Failed => error.help.as_deref(),
    };
    match advice {
        Some(advice) => Error::failed(&error.message).with_remedy(Remedy::Advice(advice.into())),
        None => Error::failed(&error.message),
    }
}
