//! The names that Kubernetes accepts.

const MAX_NAME_LENGTH: usize = 63;
const MAX_SUBDOMAIN_LENGTH: usize = 253;

fn is_word(text: &str, is_letter: fn(&u8) -> bool, punctuation: &[u8]) -> bool {
    let is_alphanumeric = |byte: &u8| byte.is_ascii_digit() || is_letter(byte);
    let bytes = text.as_bytes();
    bytes
        .first()
        .zip(bytes.last())
        .is_some_and(|(first, last)| is_alphanumeric(first) && is_alphanumeric(last))
        && bytes.iter().all(|byte| is_alphanumeric(byte) || punctuation.contains(byte))
}

/// The name of a namespace.
pub(crate) fn is_dns_label(text: &str) -> bool {
    text.len() <= MAX_NAME_LENGTH && is_word(text, u8::is_ascii_lowercase, b"-")
}

/// The name of a service account, or the prefix of a label.
pub(crate) fn is_dns_subdomain(text: &str) -> bool {
    text.len() <= MAX_SUBDOMAIN_LENGTH
        && text.split('.').all(|part| is_word(part, u8::is_ascii_lowercase, b"-"))
}

/// The value of a label or taint.
pub(crate) fn is_label_value(text: &str) -> bool {
    text.is_empty()
        || (text.len() <= MAX_NAME_LENGTH && is_word(text, u8::is_ascii_alphabetic, b"-_."))
}

/// The key of a label or taint.
pub(crate) fn is_label_key(text: &str) -> bool {
    let (prefix, name) =
        text.split_once('/').map_or((None, text), |(prefix, name)| (Some(prefix), name));
    !name.is_empty() && is_label_value(name) && prefix.is_none_or(is_dns_subdomain)
}

/// A name that a pattern with `*` and `?` matches, to be judged in its place.
pub(crate) fn without_wildcards(pattern: &str) -> String {
    pattern.replace(['*', '?'], "x")
}

/// Whether text is free of shell variables and unknown values, and so can be judged.
pub(crate) fn is_literal(text: &str) -> bool {
    !text.contains(['$', '`', '%', '{', '(']) && !crate::eval::has_symbols(text)
}
