mod json;
mod listing;
mod markdown;
mod tags;
mod text;

use std::path::PathBuf;

use eksynth::Diagnostic;
use eksynth_analysis::account::Bucket;
use eksynth_analysis::diff::{self, Options, StackDiff};

pub use markdown::span;
pub use text::text;

use super::Format;
use crate::aws::{AwsArgs, BucketArgs};
use crate::console::Approval;
use crate::exit::{Exit, UsageError};
use crate::kubernetes::{Kubernetes, KubernetesArgs, add_offline_changes};
use crate::session::{Session, TakeOverArgs};
use crate::source::SourceArgs;
use crate::terminal;

const EXAMPLES: &str = "\
Examples:
  eksynth diff
  eksynth diff demo --allow-destroy Cluster/ManagedNodeGroups/general
  eksynth diff --against main.out --format markdown
  eksynth diff --exit-code --format json";

/// Show what a deploy would change, what it would destroy, and in which stages
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The stacks to compare [default: all]
    #[arg(value_name = "STACK")]
    stacks: Vec<String>,

    /// Compare offline with an earlier assembly, not with the deployed stacks
    #[arg(long, value_name = "DIR", value_hint = clap::ValueHint::DirPath)]
    against: Option<PathBuf>,

    /// The form of the result; Markdown suits a pull request
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,

    /// Exit with 3 if there are changes and no errors
    #[arg(long)]
    exit_code: bool,

    /// Accept the loss of the construct at this path; may be repeated
    #[arg(long, value_name = "PATH")]
    allow_destroy: Vec<String>,

    #[command(flatten)]
    take_over: TakeOverArgs,

    #[command(flatten)]
    bucket: BucketArgs,

    #[command(flatten)]
    kubernetes: KubernetesArgs,

    #[command(flatten)]
    source: SourceArgs,

    #[command(flatten)]
    aws: AwsArgs,
}

pub fn run(args: Args) -> anyhow::Result<Exit> {
    let mut options = Options::default();
    options.allow_destroy = args.allow_destroy;
    options.allow = args.source.allow.clone();
    // Read first, in case the source is a program that writes to the same folder.
    let earlier = args.against.as_ref().map(eksynth_driver::read_stacks).transpose()?;
    let assembly = args.source.synth()?;
    let mut diffs = match earlier {
        Some(earlier) => {
            let mut diffs = diff::assemblies(&earlier, assembly.stacks(), &options);
            if !args.kubernetes.no_kubernetes {
                add_offline_changes(&mut diffs, &earlier, assembly.stacks(), &options)?;
            }
            select(diffs, &args.stacks)?
        }
        None => {
            let Session { stacks, mut connector, console } =
                Session::new(&assembly, &args.stacks, &args.source, &args.aws, Approval::AtPrompt)?;
            let take_over = args.take_over.among(&stacks)?;
            let inspection = args.bucket.inspection(Bucket::Undecided);
            console.run(async {
                let (deployed, of_account) = eksynth_deploy::baselines(
                    &stacks,
                    &mut connector,
                    &take_over,
                    &inspection,
                    &console,
                )
                .await?;
                let pairs = deployed.iter().map(Option::as_ref).zip(stacks.iter().copied());
                let mut diffs = diff::stacks(pairs, &options);
                for diff in &mut diffs {
                    let own = of_account.iter().filter(|it| it.stack.as_ref() == Some(&diff.name));
                    diff.findings.extend(own.cloned());
                }
                if !args.kubernetes.no_kubernetes {
                    Kubernetes::new(&assembly, &args.aws, &console.advisor)
                        .add_live_changes(&mut diffs, &stacks, &mut connector, &options, &console)
                        .await?;
                }
                Ok(diffs)
            })?
        }
    };

    for error in diff::ambiguous_paths(&diffs, &options) {
        if let Some(diff) = diffs.iter_mut().find(|diff| error.stack.as_ref() == Some(&diff.name)) {
            diff.findings.insert(0, error);
        }
    }

    let findings = diffs.iter().flat_map(|diff| &diff.findings);
    // A document holds every finding. Errors are repeated so that a log says why the job failed.
    let shown = findings.filter(|finding| args.format == Format::Text || finding.is_error());
    let mut shown: Vec<Diagnostic> = shown.cloned().collect();
    shown.extend(diff::unmatched_paths(&diffs, &options));
    match args.format {
        Format::Text => terminal::print(&diffs.iter().map(text).collect::<Vec<_>>().join("\n")),
        Format::Json => terminal::print_data(&json::document(&diffs)?),
        Format::Markdown => terminal::print_data(&markdown::document(&diffs)),
    }
    if !shown.is_empty() {
        terminal::eprint("\n");
        terminal::show(&eksynth_driver::locate(&assembly, shown));
    }

    Ok(if diffs.iter().any(StackDiff::has_errors) {
        Exit::Failed
    } else if args.exit_code && diffs.iter().any(|diff| diff.action.is_some()) {
        Exit::Changes
    } else {
        Exit::Done
    })
}

/// The named stacks, which may be ones that only the earlier assembly has.
fn select(mut diffs: Vec<StackDiff>, names: &[String]) -> Result<Vec<StackDiff>, UsageError> {
    if let Some(name) = names.iter().find(|name| diffs.iter().all(|diff| diff.name != **name)) {
        return Err(UsageError::unknown(
            "stack",
            name,
            diffs.iter().map(|diff| diff.name.as_str()),
        ));
    }
    diffs.retain(|diff| names.is_empty() || names.contains(&diff.name));
    Ok(diffs)
}
