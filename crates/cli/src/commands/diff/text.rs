//! A diff for a terminal.

use anstyle::{AnsiColor, Style};
use eksynth_analysis::diff::StackDiff;

use super::listing::{self, Line, Mark};
use crate::terminal::{BOLD, DIM, ERROR, safe};

/// One stack's changes, security summary and stages, styled. Findings are reported apart.
pub fn text(diff: &StackDiff) -> String {
    let mut text =
        format!("{BOLD}Stack {}{BOLD:#}: {}\n", safe(&diff.name), listing::summary(diff));
    text.extend(listing::changes(diff).iter().map(styled));
    for (title, lines) in listing::security(diff) {
        text += &format!("\n{BOLD}{title}{BOLD:#}\n");
        text.extend(lines.iter().map(styled));
    }
    let stages = listing::stages(diff);
    if !stages.is_empty() {
        text += &format!("\n{BOLD}Stages{BOLD:#}\n");
        text.extend(
            (1..).zip(stages).map(|(number, stage)| format!("  {number}. {}\n", safe(stage))),
        );
    }
    text
}

fn styled(line: &Line) -> String {
    let style = match line.mark {
        Mark::Added => AnsiColor::Green.on_default(),
        Mark::Removed => AnsiColor::Red.on_default(),
        Mark::Edited => AnsiColor::Yellow.on_default(),
        Mark::Replaced => ERROR,
        Mark::Detail => Style::new(),
        Mark::Context => DIM,
    };
    let text = format!("{}{} {}", "  ".repeat(line.depth + 1), line.mark.sign(), line.text);
    let text = if line.text.is_empty() { text.trim_end() } else { &text };
    format!("{style}{text}{style:#}\n")
}
