//! IAM policy documents, written as objects or as text, with scalars or lists.

use crate::eval::{Val, has_symbols};

/// One statement of a policy. Its questions give `None` where an unknown value decides.
#[derive(Clone, Copy)]
pub(crate) struct Statement<'a>(pub Val<'a>);

/// The statements of a document. One that cannot be read has one undecided statement.
pub(crate) fn statements(document: Val<'_>) -> impl Iterator<Item = Statement<'_>> + Clone {
    let document = document.document().unwrap_or(document.undecided());
    document.get("Statement").members().map(Statement)
}

/// Yes if any answer is, no if all are, and else unknown.
pub(super) fn any(answers: impl IntoIterator<Item = Option<bool>>) -> Option<bool> {
    let mut result = Some(false);
    for answer in answers {
        match answer {
            Some(true) => return answer,
            Some(false) => {}
            None => result = None,
        }
    }
    result
}

/// No if either answer is, yes if both are, and else unknown.
pub(super) fn both(first: Option<bool>, second: impl FnOnce() -> Option<bool>) -> Option<bool> {
    if first == Some(false) {
        first
    } else {
        second().and_then(|second| if second { first } else { Some(false) })
    }
}

impl<'a> Statement<'a> {
    /// Whether its effect is `Allow` and its actions cover this one.
    pub fn allows(self, action: &str) -> Option<bool> {
        let covers = |patterns: Val<'a>| {
            any(patterns.members().map(|it| Some(wildcard_matches(it.text()?, action))))
        };
        both(self.0.get("Effect").text().map(|effect| effect == "Allow"), || {
            match self.0.get("NotAction") {
                excluded if excluded.is_absent() => covers(self.0.get("Action")),
                excluded => covers(excluded).map(|covered| !covered),
            }
        })
    }

    /// Its principals of one kind: `Service`, `AWS` or `Federated`.
    pub fn principals(self, kind: &'a str) -> impl Iterator<Item = Val<'a>> + Clone {
        self.0.get("Principal").get(kind).members()
    }

    /// Whether it names a service, such as `eks.amazonaws.com`. China's suffix is taken too.
    pub fn names_service(self, service: &str) -> Option<bool> {
        any(self.principals("Service").map(|principal| {
            let text = principal.partial()?;
            if has_symbols(text) {
                let known = text.split(crate::eval::is_symbol).next().unwrap_or_default();
                return (!service.starts_with(known) && !known.starts_with(service))
                    .then_some(false);
            }
            Some(text.strip_suffix(".cn").unwrap_or(text).eq_ignore_ascii_case(service))
        }))
    }

    /// Its conditions as operator, key and value.
    pub fn conditions(self) -> impl Iterator<Item = (&'a str, &'a str, Val<'a>)> {
        let operators = self.0.get("Condition").entries();
        operators.flat_map(|(operator, tests)| {
            tests.entries().map(move |(key, value)| (operator, key, value))
        })
    }
}

/// Whether text matches a pattern with `*` and `?`, in any letter case.
pub(crate) fn wildcard_matches(pattern: &str, text: &str) -> bool {
    let (pattern, text) = (pattern.as_bytes(), text.as_bytes());
    let (mut at, mut read, mut last_star) = (0, 0, None);
    while let Some(byte) = text.get(read) {
        match (pattern.get(at), last_star) {
            (Some(b'*'), _) => (at, last_star) = (at + 1, Some((at + 1, read))),
            (Some(wanted), _) if *wanted == b'?' || wanted.eq_ignore_ascii_case(byte) => {
                (at, read) = (at + 1, read + 1);
            }
            (_, Some((after, taken))) => {
                (at, read, last_star) = (after, taken + 1, Some((after, taken + 1)))
            }
            (_, None) => return false,
        }
    }
    pattern[at..].iter().all(|byte| *byte == b'*')
}

#[cfg(test)]
mod tests {
    use super::wildcard_matches;

    #[test]
    fn wildcards_match_as_iam_matches_actions() {
        for pattern in ["*", "sts:*", "STS:assumerole", "sts:*Role", "s?s:Assume*e*"] {
            assert!(wildcard_matches(pattern, "sts:AssumeRole"), "{pattern}");
        }
        for pattern in ["", "sts:Assume", "sts:AssumeRole?", "ec2:*", "*Identity"] {
            assert!(!wildcard_matches(pattern, "sts:AssumeRole"), "{pattern}");
        }
    }
}
