mod json;
mod prose;

use eksynth_analysis::live::StackDrift;

use super::Format;
use crate::aws::AwsArgs;
use crate::console::Approval;
use crate::exit::Exit;
use crate::session::Session;
use crate::source::SourceArgs;
use crate::terminal;

const EXAMPLES: &str = "\
It compares with the deployed templates, so edits that are not deployed yet do not show.

Examples:
  eksynth drift
  eksynth drift prod --format markdown
  eksynth drift --exit-code --format json";

/// Show what was changed outside the stacks
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The stacks to compare [default: all]
    #[arg(value_name = "STACK")]
    stacks: Vec<String>,

    /// The form of the result
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,

    /// Exit with 3 if there is drift
    #[arg(long)]
    exit_code: bool,

    #[command(flatten)]
    source: SourceArgs,

    #[command(flatten)]
    aws: AwsArgs,
}

pub fn run(args: Args) -> anyhow::Result<Exit> {
    let assembly = args.source.load_unchecked()?;
    let Session { stacks, mut connector, console } =
        Session::new(&assembly, &args.stacks, &args.source, &args.aws, Approval::AtPrompt)?;
    let reports = console.run(eksynth_deploy::drift(&stacks, &mut connector, &console))?;
    match args.format {
        Format::Text => {
            terminal::print(&reports.iter().map(prose::text).collect::<Vec<_>>().join("\n"))
        }
        Format::Json => terminal::print_data(&json::document(&reports)?),
        Format::Markdown => {
            terminal::print_data(
                &reports.iter().map(prose::markdown).collect::<Vec<_>>().join("\n"),
            );
        }
    }

    let drifts =
        || reports.iter().filter_map(|report| Some((&report.stack, report.drift.as_ref()?)));
    // A scheduled check that has lost its permissions must not pass for ever.
    let is_blind = |drift: &StackDrift| {
        drift.checked == 0 && drift.unchecked.iter().any(|it| it.is_failed_lookup)
    };
    if let Some((stack, _)) = drifts().find(|(_, drift)| is_blind(drift)) {
        anyhow::bail!("nothing of {stack} could be checked");
    }
    let has_drifted = drifts().any(|(_, drift)| drift.has_drifted());
    Ok(if args.exit_code && has_drifted { Exit::Changes } else { Exit::Done })
}
