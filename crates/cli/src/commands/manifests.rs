use anyhow::{Context, ensure};

use crate::aws::AwsArgs;
use crate::exit::{Exit, UsageError};
use crate::kube::{self, manifests};
use crate::source::{self, SourceArgs};
use crate::terminal;

const EXAMPLES: &str = "\
Examples:
  eksynth manifests | kubectl apply --server-side -f -
  eksynth manifests prod > prod.yaml";

/// Print the few objects that only the Kubernetes API can create
///
/// These are storage classes, IRSA service accounts, aws-auth where nodes need it, and a patch
/// for the CNI. AWS is called only if one of them holds a value of the deployed stack.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The stack whose objects to print [default: the only one that has any]
    stack: Option<String>,

    #[command(flatten)]
    source: SourceArgs,

    #[command(flatten)]
    aws: AwsArgs,
}

pub fn run(args: Args) -> anyhow::Result<Exit> {
    let assembly = args.source.load()?;
    let mut stacks = source::select(&assembly, args.stack.as_slice())?;
    stacks.retain(|stack| !manifests::attached(stack).is_empty());
    let stack = match stacks[..] {
        [] => {
            terminal::eprint("There are no Kubernetes objects to create.\n");
            return Ok(Exit::Done);
        }
        [stack] => stack,
        _ => {
            let names: Vec<_> = stacks.iter().map(|stack| stack.name.as_str()).collect();
            let message =
                format!("kubectl applies to one cluster, so name one of {}", names.join(", "));
            return Err(UsageError(message).into());
        }
    };
    ensure!(
        stack.template.resources_of("AWS::EKS::Cluster").count() <= 1,
        "stack `{}` holds several clusters, whose objects would be mixed; give each its own stack",
        stack.name
    );
    let objects = manifests::resolve(stack, || {
        let outputs = kube::deployed_outputs(&args.aws, stack);
        let outputs = outputs.context("the objects hold values of the deployed stack")?;
        outputs.with_context(|| {
            format!("stack `{}` is not deployed; run `eksynth deploy` first", stack.name)
        })
    })?;
    let documents: Vec<_> = objects.iter().map(eksynth_document::to_yaml).collect();
    terminal::print_data(&documents.join("---\n"));
    Ok(Exit::Done)
}
