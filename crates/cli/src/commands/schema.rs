use crate::exit::Exit;
use crate::terminal;

const EXAMPLES: &str = "\
Examples:
  eksynth schema > eksynth.schema.json";

/// Print the JSON Schema of the config format, for editors
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {}

pub fn run(_: Args) -> anyhow::Result<Exit> {
    terminal::print_data(&eksynth_config::json_schema());
    Ok(Exit::Done)
}
