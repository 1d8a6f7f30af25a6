//! Command lines that users give as one string.

/// The words of `line`, each with its quotes and backslashes still in it.
pub fn as_typed(line: &str) -> impl Iterator<Item = &str> {
    let mut quote = None;
    let mut is_escaped = false;
    let ends_word = move |c: char| {
        match (std::mem::take(&mut is_escaped), quote, c) {
            (true, ..) => {}
            (_, None | Some('"'), '\\') => is_escaped = true,
            (_, None, '"' | '\'') => quote = Some(c),
            (_, None, ' ' | '\t' | '\n') => return true,
            _ if quote == Some(c) => quote = None,
            _ => {}
        }
        false
    };
    line.split(ends_word).filter(|word| !word.is_empty())
}

/// The words as a shell would pass them on, with nothing expanded. `None` if a quote is left open.
pub fn unquoted(line: &str) -> Option<Vec<String>> {
    let words = as_typed(line).filter(|word| *word != "\\\n");
    // The empty quotes keep a leading `#` from starting a comment.
    words.map(|word| shlex::split(&format!("''{word}"))?.pop()).collect()
}

/// Whether `line` sets the long option `flag`.
pub fn has_flag(line: &str, flag: &str) -> bool {
    as_typed(line).any(|word| word.split('=').next() == Some(flag))
}
