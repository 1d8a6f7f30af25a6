//! What is wrong or risky about an update.

mod cluster;
mod collisions;
mod dropped;
mod exports;
mod losses;
mod node_access;
mod nodes;
mod staging;
mod versions;

use std::cmp::Reverse;

use eksynth_core::{Code, Diagnostic, StackArtifact, pointer};

pub(super) use cluster::{AUTHENTICATION_MODE, AuthenticationMode, SUBNETS, has_auto_mode};
pub(super) use losses::unmatched_paths;
pub(super) use staging::{in_stage, mangled_text};
pub(super) use versions::version_step;

use super::compare::Comparison;
use super::{Change, Deployed, Loss, Options, PropertyChange};

pub(super) struct Review {
    pub findings: Vec<Diagnostic>,
    losses: Vec<Loss>,
}

impl Review {
    pub fn run(comparison: &Comparison<'_>, deployed: &Deployed, options: &Options) -> Self {
        let mut findings = Vec::new();
        let losses = losses::check(comparison, options, &mut findings);
        collisions::check(comparison, &mut findings);
        cluster::check(comparison, &mut findings);
        dropped::check(comparison, &mut findings);
        versions::check(comparison, &mut findings);
        nodes::check(comparison, &mut findings);
        node_access::check(comparison, &mut findings);
        exports::check(comparison, deployed, &mut findings);
        Self { findings, losses }
    }

    /// Drops what is allowed, and puts errors first.
    pub fn finish(
        mut self,
        target: &StackArtifact,
        options: &Options,
    ) -> (Vec<Diagnostic>, Vec<Loss>) {
        self.findings.retain(|finding| {
            let by_option =
                finding.allowable && options.allow.iter().any(|it| it == finding.code.name());
            !by_option && !target.allows(finding)
        });
        self.findings.sort_by_key(|finding| Reverse(finding.severity));
        (self.findings, self.losses)
    }
}

impl Comparison<'_> {
    /// A finding about a resource, which allowing its code silences. `at` points into the resource.
    fn finding(&self, code: &'static Code, id: &str, at: &str, message: String) -> Diagnostic {
        let at = pointer::child("/Resources", id) + at;
        let mut finding = Diagnostic::new(code, message).allowable().in_template(self.stack, at);
        finding.path = Some(self.path(id));
        finding
    }

    /// What messages call a resource: the path of the construct that it stands for.
    fn name(&self, id: &str) -> String {
        construct_of(&self.path(id)).to_owned()
    }
}

/// The changed properties that `counts`, in words, with what changes them from afar.
fn reasons(change: &Change, counts: impl Fn(&PropertyChange) -> bool) -> String {
    let reasons = change.properties.iter().filter(|it| counts(it)).map(|property| {
        let steps = pointer::segments(property.pointer.trim_start_matches("/Properties"));
        let name: Vec<_> =
            steps.take_while(|step| step.parse::<usize>().is_err()).take(2).collect();
        (name.join("."), property.cause.as_deref())
    });
    let mut reasons: Vec<_> = reasons.collect();
    reasons.dedup_by(|a, b| a.0 == b.0);
    let words = reasons.into_iter().map(|(name, cause)| match cause {
        Some(cause) => format!("{name} (through `{}`)", construct_of(cause)),
        None => name,
    });
    words.collect::<Vec<_>>().join(", ")
}

/// A construct's main resource is its child of one of these names.
fn construct_of(path: &str) -> &str {
    let parent = path.strip_suffix("/Resource").or(path.strip_suffix("/Default"));
    parent.filter(|parent| parent.contains('/')).map_or(path, construct_of)
}
