use clap::CommandFactory;
use clap_complete::Shell;

use super::Cli;
use crate::exit::Exit;
use crate::terminal;

const EXAMPLES: &str = "\
Examples:
  eksynth completions bash > ~/.local/share/bash-completion/completions/eksynth
  eksynth completions zsh > ~/.zfunc/_eksynth
  eksynth completions fish > ~/.config/fish/completions/eksynth.fish";

/// Print a completion script for a shell
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The shell that will load it
    shell: Shell,
}

pub fn run(args: Args) -> anyhow::Result<Exit> {
    // The generator panics when a write fails, so it gets memory to write to.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "eksynth", &mut script);
    terminal::print_data(&String::from_utf8(script)?);
    Ok(Exit::Done)
}
