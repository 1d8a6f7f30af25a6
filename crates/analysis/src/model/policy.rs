//! IAM policy documents, written as objects or as text, with scalars or lists.

use wildmatch::WildMatch;

use super::types::{MANAGED_POLICY, POD_IDENTITY, POLICY, ROLE, ROLE_POLICY};
use crate::eval::{Resource, Stack, Val, has_symbols};

/// A policy that IAM or STS reads, parsed once.
pub(crate) struct Policy<'a> {
    pub written: Val<'a>,
    /// Undecided if it does not parse.
    pub document: Val<'a>,
    /// The parser's complaint.
    pub fault: Option<String>,
    pub is_trust: bool,
}

impl<'a> Policy<'a> {
    fn new(written: Val<'a>, is_trust: bool) -> Self {
        let parsed = written.document();
        let document = *parsed.as_ref().unwrap_or(&written.undecided());
        Self { written, document, fault: parsed.err(), is_trust }
    }

    /// Those that are written in a role, a policy resource or a Pod Identity association.
    pub fn all_of(owner: Resource<'a>) -> &'a [Self] {
        owner.model().policies.get_or_init(|| match owner.type_name() {
            ROLE => {
                let inline = owner
                    .get("Policies")
                    .members()
                    .map(|it| Self::new(it.get("PolicyDocument"), false));
                inline.chain([Self::new(owner.get("AssumeRolePolicyDocument"), true)]).collect()
            }
            POD_IDENTITY => vec![Self::new(owner.get("Policy"), false)],
            _ => vec![Self::new(owner.get("PolicyDocument"), false)],
        })
    }
}

impl<'a> Stack<'a> {
    /// The policies in resources that are certain to be created.
    pub fn policies(&'a self) -> impl Iterator<Item = &'a Policy<'a>> {
        let types = [ROLE, MANAGED_POLICY, POLICY, ROLE_POLICY, POD_IDENTITY];
        types.into_iter().flat_map(|it| self.resources(it)).flat_map(Policy::all_of)
    }

    /// The statements of those that are trust policies.
    pub fn trust_statements(&'a self) -> impl Iterator<Item = Statement<'a>> {
        self.policies()
            .filter(|policy| policy.is_trust)
            .flat_map(|policy| statements(policy.document))
    }
}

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

/// No if any answer is, yes if all are, and else unknown.
pub(super) fn all(answers: impl IntoIterator<Item = Option<bool>>) -> Option<bool> {
    any(answers.into_iter().map(|answer| answer.map(|yes| !yes))).map(|some_no| !some_no)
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
            let matches = |pattern| WildMatch::new_case_insensitive(pattern).matches(action);
            any(patterns.members().map(|it| it.text().map(matches)))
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
                let may_match = service.starts_with(known) || known.starts_with(service);
                return if may_match { None } else { Some(false) };
            }
            Some(text.strip_suffix(".cn").unwrap_or(text).eq_ignore_ascii_case(service))
        }))
    }

    /// The tests in its `Condition`.
    pub fn tests(self) -> impl Iterator<Item = Test<'a>> {
        let operators = self.0.get("Condition").entries();
        operators.flat_map(|(operator, tests)| {
            tests.entries().map(move |(key, values)| Test { operator, key, values })
        })
    }
}

/// One key of a condition, with its operator and the values that pass.
#[derive(Clone, Copy)]
pub(crate) struct Test<'a> {
    pub operator: &'a str,
    pub key: &'a str,
    pub values: Val<'a>,
}

impl Test<'_> {
    /// Whether `*` and `?` are wildcards in its values. `None` unless it tests for a match of text.
    pub fn has_wildcards(self) -> Option<bool> {
        match plain_operator(self.operator) {
            "StringEquals" => Some(false),
            "StringLike" | "ArnLike" | "ArnEquals" => Some(true),
            _ => None,
        }
    }

    /// Whether a request passes that has this value for the key.
    pub fn admits(self, value: &str) -> Option<bool> {
        let has_wildcards = self.has_wildcards()?;
        any(self.values.members().map(|wanted| {
            // IAM fills in `${…}` from the request.
            let wanted = wanted.text().filter(|text| !text.contains("${"))?;
            Some(if has_wildcards {
                WildMatch::new(wanted).matches(value)
            } else {
                wanted == value
            })
        }))
    }
}

/// A condition operator without `ForAnyValue:`, `ForAllValues:` and `IfExists`.
pub(crate) fn plain_operator(operator: &str) -> &str {
    operator.rsplit(':').next().unwrap_or(operator).trim_end_matches("IfExists")
}
