//! A diff for a pull request.
//!
//! Whatever came from a file stands in a code span or block, where it makes no markup, link or
//! mention.

use eksynth_analysis::diff::StackDiff;
use eksynth_core::Diagnostic;

use super::listing::{self, Line};
use crate::terminal::safe;

/// A longer block is folded, so that the findings above it stay in view.
const MAX_OPEN_LINES: usize = 40;

pub fn document(diffs: &[StackDiff]) -> String {
    let blocks: Vec<_> = diffs.iter().flat_map(stack).collect();
    blocks.join("\n")
}

fn stack(diff: &StackDiff) -> Vec<String> {
    let mut blocks = vec![format!("## Stack {}: {}\n", span(&diff.name), listing::summary(diff))];
    blocks.extend(diff.findings.iter().map(finding));
    let stages = listing::stages(diff);
    if !stages.is_empty() {
        let lines = (1..).zip(stages).map(|(number, stage)| format!("{number}. {}\n", safe(stage)));
        blocks.push(format!("### Stages\n\n{}", fenced("text", &lines.collect::<String>())));
    }
    let sections = [("Changes", listing::changes(diff))].into_iter().chain(listing::security(diff));
    blocks.extend(
        sections
            .filter(|(_, lines)| !lines.is_empty())
            .map(|(title, lines)| section(title, &lines)),
    );
    blocks
}

fn finding(finding: &Diagnostic) -> String {
    let remarks = [("note", &finding.note), ("help", &finding.help)];
    let remarks = remarks
        .into_iter()
        .filter_map(|(label, text)| Some(format!("{label}: {}\n", safe(text.as_ref()?))));
    let text = format!("{}\n{}", safe(&finding.message), remarks.collect::<String>());
    let severity = if finding.is_error() { "Error" } else { "Warning" };
    format!("**{severity}** `{}`\n\n{}", finding.code, fenced("text", &text))
}

fn section(title: &str, lines: &[Line]) -> String {
    // The sign comes first, which is where a diff is coloured by it.
    let plain =
        |line: &Line| format!("{} {}{}\n", line.mark.sign(), "  ".repeat(line.depth), line.text);
    let block = fenced("diff", &lines.iter().map(plain).collect::<String>());
    match lines.len() {
        ..=MAX_OPEN_LINES => format!("### {title}\n\n{block}"),
        length => format!(
            "### {title}\n\n<details><summary>{length} lines</summary>\n\n{block}\n</details>\n"
        ),
    }
}

/// More backticks than any run of them in `text`, and at least `least`.
fn ticks(text: &str, least: usize) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(least.max(longest + 1))
}

fn fenced(language: &str, text: &str) -> String {
    let fence = ticks(text, 3);
    format!("{fence}{language}\n{text}{fence}\n")
}

fn span(text: &str) -> String {
    let (ticks, padding) = (ticks(text, 1), if text.contains('`') { " " } else { "" });
    format!("{ticks}{padding}{}{padding}{ticks}", safe(text))
}
