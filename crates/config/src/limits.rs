//! How much a config may ask to be built. A short line can stand for many resources.

use eksynth_core::Diagnostic;
use eksynth_document::{Document, Entry, Node};

use crate::codes::CONFIG_LIMIT;
use crate::keys::{BASES, CLUSTERS, NAMED_MAPS, VPCS};

const MAX_STACKS: usize = 5_000;
const MAX_ENTRIES_IN_STACK: usize = 1_000;
const MAX_ENTRIES: usize = 50_000;

/// The error for the first limit that a config is past.
pub(crate) fn refusal(document: &Document) -> Option<Diagnostic> {
    let section = |key| document.root().get(key).map_or(&[][..], Node::entries);
    let refuse = |entry: &Entry, problem: String| {
        Some(
            Diagnostic::new(&CONFIG_LIMIT, problem)
                .help("split it")
                .at(document.location(entry.key_node())),
        )
    };
    if let Some(base) = section(BASES).get(MAX_STACKS) {
        return refuse(base, format!("the file has more than {MAX_STACKS} bases"));
    }
    let mut in_all = 0;
    for (position, stack) in section(VPCS).iter().chain(section(CLUSTERS)).enumerate() {
        let in_stack = entries(stack.value());
        in_all += in_stack;
        if position == MAX_STACKS {
            return refuse(stack, format!("the file has more than {MAX_STACKS} stacks"));
        } else if in_stack > MAX_ENTRIES_IN_STACK {
            return refuse(
                stack,
                format!("the stack has more than {MAX_ENTRIES_IN_STACK} entries"),
            );
        } else if in_all > MAX_ENTRIES {
            return refuse(
                stack,
                format!("the file's stacks have more than {MAX_ENTRIES} entries"),
            );
        }
    }
    None
}

/// The number of a stack's entries that each make resources.
fn entries(stack: &Node) -> usize {
    let count = |entry: &Entry| match entry.key() {
        "vpc" => entries(entry.value()),
        key if key == "addons" || NAMED_MAPS.contains(&key) => entry.value().entries().len(),
        _ => entry.value().items().len(),
    };
    stack.entries().iter().map(count).sum()
}
