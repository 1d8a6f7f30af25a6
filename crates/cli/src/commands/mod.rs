//! The command line. Each command is a file with its `Args` and a `run` function.

use clap::builder::Styles;
use clap::{Parser, Subcommand};

use crate::exit::Exit;
use crate::terminal::{BOLD, GOOD};

mod check;
mod completions;
mod convert;
mod deploy;
mod destroy;
pub mod diff;
mod drift;
mod explain;
mod import;
mod init;
mod kubeconfig;
mod lock;
mod lsp;
mod manifests;
mod schema;
mod status;
mod synth;
mod token;
mod tree;

/// The forms in which `diff` and `drift` print their result.
#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
enum Format {
    Text,
    Json,
    Markdown,
}

/// Declares each command once. A command's help is the doc comment of its `Args`.
macro_rules! commands {
    ($($variant:ident => $module:ident,)+) => {
        #[derive(Subcommand)]
        enum Command {
            $($variant($module::Args),)+
        }

        impl Cli {
            pub fn run(self) -> anyhow::Result<Exit> {
                match self.command {
                    $(Command::$variant(args) => $module::run(args),)+
                }
            }
        }
    };
}

// In the order of `--help`.
commands! {
    Init => init,
    Synth => synth,

    Check => check,
    Explain => explain,
    Tree => tree,

    Diff => diff,
    Deploy => deploy,
    Status => status,
    Drift => drift,
    Destroy => destroy,
    Lock => lock,

    Kubeconfig => kubeconfig,
    Token => token,
    Manifests => manifests,

    Import => import,
    Convert => convert,
    Lsp => lsp,
    Schema => schema,
    Completions => completions,
}

const EXAMPLES: &str = "\
Examples:
  eksynth init                       Write a starter eksynth.yaml
  eksynth synth                      Check it and write the templates to eksynth.out
  eksynth diff                       Show what a deploy would change
  eksynth deploy                     Review a change set, then execute it
  eksynth deploy --app 'cargo run'   The same for a Rust program

Exit codes:
  0 done, 1 error or refusal, 2 wrong usage, 3 changes found (--exit-code),
  4 contact lost or detached";

/// Checked, deterministic CloudFormation for Amazon EKS
#[derive(Parser)]
#[command(
    name = "eksynth",
    version,
    after_help = EXAMPLES,
    max_term_width = 100,
    styles = Styles::styled().header(GOOD).usage(GOOD).literal(BOLD)
)]
pub struct Cli {
    #[command(subcommand)]
    command: Command,

    // These two may stand anywhere. The commands that use them declare and describe them.
    #[arg(long, global = true, hide = true)]
    profile: Option<String>,
    #[arg(long, global = true, hide = true)]
    region: Option<String>,
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    #[test]
    fn the_arguments_are_consistent() {
        super::Cli::command().debug_assert();
    }

    #[test]
    fn every_command_has_a_summary_and_examples() {
        for command in super::Cli::command().get_subcommands() {
            let examples = command.get_after_help().or(command.get_after_long_help());
            let call = format!("eksynth {}", command.get_name());
            assert!(command.get_about().is_some(), "{call}");
            assert!(examples.is_some_and(|text| text.to_string().contains(&call)), "{call}");
        }
    }
}
