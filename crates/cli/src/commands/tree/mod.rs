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
  eksynth tree --format mermaid
  eksynth tree --format dot --depth 9 | dot -Tsvg > graph.svg";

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

    /// Fold away what lies more than this many levels below a stack [default: nothing in text;
    /// in a graph, enough to keep it readable]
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
    let depth = args.depth.map(NonZeroUsize::get);
    let draw = match args.format {
        Format::Mermaid => draw::mermaid,
        Format::Dot => draw::dot,
        Format::Text => {
            let depth = depth.unwrap_or(usize::MAX);
            terminal::print(&text::draw(&assembly, &stacks, depth, args.logical_ids));
            return Ok(Exit::Done);
        }
    };
    let graph = Graph::new(&stacks, depth);
    terminal::print(&draw(&graph));
    if graph.is_folded && depth.is_none() {
        terminal::eprint(
            "Some constructs are folded to keep this readable; `--depth 9` opens them\n",
        );
    }
    Ok(Exit::Done)
}
