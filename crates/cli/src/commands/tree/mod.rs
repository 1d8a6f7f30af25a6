mod draw;
mod graph;
mod text;

use std::num::NonZeroUsize;

use crate::exit::Exit;
use crate::source::{self, SourceArgs};
use crate::terminal;
use graph::Graph;

const EXAMPLES: &str = "\
Examples:
  eksynth tree
  eksynth tree demo --logical-ids | grep Nodegroup
  eksynth tree --format mermaid --depth 2
  eksynth tree --format dot | dot -Tsvg > graph.svg";

/// Print the construct tree, or the graph of what waits for what
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The stacks to show [default: all]
    #[arg(value_name = "STACK")]
    stacks: Vec<String>,

    /// What to print
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,

    /// Fold away what lies more than this many levels below a stack
    #[arg(long, value_name = "LEVELS")]
    depth: Option<NonZeroUsize>,

    /// Add each resource's logical ID to the text
    #[arg(long)]
    logical_ids: bool,

    #[command(flatten)]
    source: SourceArgs,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum Format {
    /// The tree, with the paths that overrides and references take
    Text,
    /// The dependency graph as a Mermaid flowchart
    Mermaid,
    /// The dependency graph for Graphviz
    Dot,
}

pub fn run(args: Args) -> anyhow::Result<Exit> {
    let assembly = args.source.synth()?;
    let stacks = source::select(&assembly, &args.stacks)?;
    let depth = args.depth.map_or(usize::MAX, NonZeroUsize::get);
    terminal::print(&match args.format {
        Format::Text => text::draw(&assembly, &stacks, depth, args.logical_ids),
        Format::Mermaid => draw::mermaid(&Graph::new(&stacks, depth)),
        Format::Dot => draw::dot(&Graph::new(&stacks, depth)),
    });
    Ok(Exit::Done)
}
