use anyhow::{Context, bail};
use eksynth_aws::catalog::Arn;
use eksynth_aws::contract::outputs;
use eksynth_client::ClusterToken;
use eksynth_core::Json;

use crate::aws::{AwsArgs, block_on, deployed};
use crate::exit::{Exit, UsageError};
use crate::source::{self, SourceArgs};
use crate::terminal;

const EXAMPLES: &str = "\
Examples:
  eksynth token
  eksynth token prod --role role/Admin
  eksynth token --cluster-name demo --region us-west-2   Reads no config, and no stack

`eksynth kubeconfig --exec eksynth` makes kubectl and Helm run this in place of the AWS CLI.";

/// Print a token for a cluster, as the ExecCredential that kubectl reads
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The stack whose cluster it is for [default: the only one that has a cluster]
    stack: Option<String>,

    /// The cluster itself, in place of a stack: its name, or the ID of a local cluster
    #[arg(
        long,
        visible_alias = "cluster-id",
        value_name = "NAME",
        conflicts_with_all = ["stack", "file", "app"]
    )]
    cluster_name: Option<String>,

    /// The role to act as: an ARN or role/NAME [default: the stack's assumeRoleArn]
    #[arg(long, visible_alias = "role-arn", value_name = "ROLE", value_parser = super::kubeconfig::role)]
    role: Option<String>,

    #[command(flatten)]
    source: SourceArgs,

    #[command(flatten)]
    aws: AwsArgs,
}

pub fn run(args: Args) -> anyhow::Result<Exit> {
    let token = match &args.cluster_name {
        Some(name) => {
            if args.role.as_deref().is_some_and(|role| Arn::parse(role).is_none()) {
                return Err(UsageError("with --cluster-name, give the role's ARN".into()).into());
            }
            let AwsArgs { profile, region } = args.aws;
            block_on(async { Ok(ClusterToken::new(name, profile, region, args.role).await?) })?
        }
        None => of_stack(&args)?,
    };
    // kubectl says which version it reads, and refuses any other.
    let request = std::env::var("KUBERNETES_EXEC_INFO").unwrap_or_default();
    let request: Json = request.parse().unwrap_or_default();
    let version = request["apiVersion"].as_str().unwrap_or("client.authentication.k8s.io/v1beta1");
    terminal::print_data(&(token.to_exec_credential(version) + "\n"));
    Ok(Exit::Done)
}

fn of_stack(args: &Args) -> anyhow::Result<ClusterToken> {
    let assembly = args.source.load_unchecked()?;
    let stacks = source::select(&assembly, args.stack.as_slice())?;
    let clusters: Vec<_> = stacks
        .iter()
        .flat_map(|stack| outputs::own_clusters(stack).map(move |it| (*stack, it)))
        .collect();
    let (stack, cluster) = match &clusters[..] {
        [] => bail!("there is no cluster to make a token for"),
        [only] => only,
        _ => {
            let names: Vec<_> = clusters.iter().map(|(stack, _)| stack.name.as_str()).collect();
            let message = format!(
                "a token is for one cluster, so name one of {}, or give --cluster-name",
                names.join(", ")
            );
            return Err(UsageError(message).into());
        }
    };
    block_on(async {
        let connection = args.aws.connector().connect(stack).await?;
        let deployed = deployed(&connection, stack).await?;
        let output =
            |name: &str| deployed.as_ref()?.output(&format!("{}{name}", cluster.output_prefix));
        let id = output(outputs::LOCAL_CLUSTER_ID).or(output(outputs::CLUSTER_NAME));
        let id = id.with_context(|| {
            format!("stack `{}` is not deployed; run `eksynth deploy` first", stack.name)
        })?;
        let aws = connection.client();
        let Some(role) = &args.role else { return Ok(aws.cluster_token(id).await?) };
        let role = match Arn::parse(role) {
            Some(_) => role.clone(),
            None => format!("arn:{}:iam::{}:{role}", aws.partition(), aws.account()),
        };
        let profile = args.aws.profile.clone().or(stack.settings.profile.clone());
        Ok(ClusterToken::new(id, profile, Some(aws.region().into()), Some(role)).await?)
    })
}
