//! Edits the text of a block-style kubeconfig, so that comments and spelling stay as they were.
//!
//! It goes by lines alone. The caller parses the result to see that it means what it should.

use std::ops::Range;

/// The lines of a YAML file, each with its line ending.
pub struct Lines {
    lines: Vec<String>,
    ending: &'static str,
}

fn is_content(line: &str) -> bool {
    !(line.trim().is_empty() || line.trim_start().starts_with('#'))
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start_matches(' ').len()
}

impl Lines {
    pub fn new(text: &str) -> Self {
        let ending = if text.contains("\r\n") { "\r\n" } else { "\n" };
        let mut lines: Vec<String> = text.split_inclusive('\n').map(Into::into).collect();
        if let Some(last) = lines.last_mut().filter(|last| !last.ends_with('\n')) {
            last.push_str(ending);
        }
        Self { lines, ending }
    }

    pub fn into_text(self) -> String {
        self.lines.concat()
    }

    /// Replaces a top-level key and its value with `yaml`, or adds that at the end.
    pub fn set(&mut self, key: &str, yaml: &str) {
        let end = self.lines.len();
        self.splice(self.section(key).unwrap_or(end..end), yaml, 0);
    }

    /// Replaces item `index` of a top-level list with `yaml`, or adds that after the last item.
    pub fn set_item(&mut self, key: &str, index: usize, yaml: &str) {
        let section = self.section(key).unwrap_or_default();
        let mut content = section.clone().skip(1).filter(|at| is_content(&self.lines[*at]));
        let Some(first) = content.next() else {
            return self.set(key, &format!("{key}:\n{yaml}"));
        };
        let depth = indent(&self.lines[first]);
        let mut starts = (first..section.end)
            .filter(|at| indent(&self.lines[*at]) == depth && is_content(&self.lines[*at]));
        let start = starts.nth(index).unwrap_or(section.end);
        let item = self.without_trailing_comments(start..starts.next().unwrap_or(section.end));
        self.splice(item, yaml, depth);
    }

    fn section(&self, key: &str) -> Option<Range<usize>> {
        let is_key = |line: &String| line.strip_prefix(key).is_some_and(|r| r.starts_with(':'));
        let start = self.lines.iter().position(is_key)?;
        let is_next_key = |line: &str| is_content(line) && !line.starts_with([' ', '-']);
        let end = (start + 1..self.lines.len()).find(|at| is_next_key(&self.lines[*at]));
        Some(self.without_trailing_comments(start..end.unwrap_or(self.lines.len())))
    }

    fn without_trailing_comments(&self, range: Range<usize>) -> Range<usize> {
        let last = range.clone().rev().find(|at| is_content(&self.lines[*at]));
        range.start..last.map_or(range.start, |last| last + 1)
    }

    /// Comment lines within the range are kept, above the new lines.
    fn splice(&mut self, range: Range<usize>, yaml: &str, depth: usize) {
        let comments = self.lines[range.clone()].iter().filter(|line| !is_content(line)).cloned();
        let new = yaml.lines().map(|line| format!("{:depth$}{line}{}", "", self.ending));
        let replacement: Vec<_> = comments.chain(new).collect();
        self.lines.splice(range, replacement);
    }
}
