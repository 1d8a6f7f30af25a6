//! Runs the rules, and turns what they find into diagnostics.
//!
//! Each stack is evaluated once with its parameters' defaults, and again for each other [`Choice`]
//! of an allowed value. Every rule then adds to [`Findings`]. A [`Finding`] holds a [`Site`], which
//! is only the address of a node, so rules build no pointers: one walk over the template turns all
//! sites into them at the end, and a stack without findings is not walked at all.

use std::collections::BTreeMap;

use eksynth_core::pointer::Step;
use eksynth_core::{
    Code, Diagnostic, Json, Replacement, StackArtifact, Subject, parallel, pointer,
};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::eval::{Assembly, Choice, Cx, Expansion, Site, World};
use crate::rules::{self, Rule};

/// Checks stacks that are deployed together, following imports to each other's exports.
///
/// Each diagnostic names its stack and a JSON Pointer into that stack's template; the pointer ends
/// in a key that is not there when that is the trouble. Allowances are left for the caller to
/// apply. Check unrelated templates one at a time, since their exports may share names.
///
/// ```
/// use eksynth_core::{StackArtifact, Template, json};
///
/// let template = json!({"Resources": {"Topic": {"Type": "AWS::SNS::Topic", "DependsOn": "Topic"}}});
/// let diagnostics = eksynth_analysis::check(&[StackArtifact::new("demo", Template::new(template))]);
/// assert_eq!(diagnostics[0].code.name(), "dependency-cycle");
/// ```
pub fn check(stacks: &[StackArtifact]) -> Vec<Diagnostic> {
    check_with_parameters(stacks, &BTreeMap::new())
}

/// Like [`check`], with these values in place of the defaults of the parameters that they name.
pub fn check_with_parameters(
    stacks: &[StackArtifact],
    parameters: &BTreeMap<String, String>,
) -> Vec<Diagnostic> {
    let mut assembly = Assembly::new(stacks);
    assembly.given =
        parameters.iter().map(|(name, it)| (name.clone(), it.as_str().into())).collect();
    let found = parallel::map(0..stacks.len(), |number| check_stack(&assembly, number));
    // Stacks that share a VPC can each find the same fault in it.
    let mut seen = FxHashSet::default();
    let is_new = |found: &Diagnostic| {
        seen.insert((
            found.code.name(),
            found.stack.clone(),
            found.pointer.clone(),
            found.message.clone(),
        ))
    };
    found.into_iter().flatten().filter(is_new).collect()
}

/// The code of every rule that [`check`] runs.
pub fn rule_codes() -> impl Iterator<Item = &'static Code> {
    rules::all().map(|rule| rule.code)
}

fn check_stack(assembly: &Assembly<'_>, number: usize) -> Vec<Diagnostic> {
    let mut diagnostics = run_rules(assembly, number, None);
    let choices = Choice::all(&assembly.artifacts[number].template, number);
    for choice in choices.filter(|choice| !assembly.given.contains_key(choice.parameter)) {
        for mut found in run_rules(assembly, number, Some(choice)) {
            let is_same = |known: &Diagnostic| {
                known.code.name() == found.code.name() && known.pointer == found.pointer
            };
            // Only a warning, since other parameters may be meant to change along with this one.
            if found.is_error() && !diagnostics.iter().any(is_same) {
                let name = choice.parameter;
                let value = choice.value.as_text().unwrap_or_default();
                found.message = format!("where `{name}` is `{value}`, {}", found.message);
                diagnostics.push(found.into_warning());
            }
        }
    }
    diagnostics
}

fn run_rules(
    assembly: &Assembly<'_>,
    number: usize,
    choice: Option<Choice<'_>>,
) -> Vec<Diagnostic> {
    let world = World::choosing(assembly, choice);
    let stack = world.stack(number);
    collect(stack, |findings| rules::all().for_each(|rule| findings.run(rule, stack)))
}

/// What `check` finds in a stack, or in those that the stack imports from.
pub(crate) fn collect<'a>(stack: Cx<'a>, check: impl FnOnce(&mut Findings<'a>)) -> Vec<Diagnostic> {
    let mut findings = Findings { rule: None, list: Vec::new() };
    check(&mut findings);
    let mut unplaced = findings.list;
    let mut diagnostics = Vec::new();
    for stack in stack.world.opened() {
        place(stack, &mut unplaced, &mut diagnostics);
    }
    diagnostics.extend(unplaced.into_iter().map(|finding| finding.into_diagnostic(stack, "")));
    diagnostics
}

/// What the rules have found in one stack.
pub(crate) struct Findings<'a> {
    rule: Option<&'static Rule>,
    list: Vec<Finding<'a>>,
}

// What reports is kept out of line, as a copy of it in every rule would only slow the build.
impl<'a> Findings<'a> {
    /// Adds what a rule finds in a stack.
    pub fn run(&mut self, rule: &'static Rule, stack: Cx<'a>) {
        self.rule = Some(rule);
        (rule.check)(stack, self);
    }

    /// Reports with the running rule's code, at a value, a resource or a node of the template.
    #[cold]
    #[inline(never)]
    pub fn add(
        &mut self,
        site: impl Into<Site<'a>>,
        message: impl Into<String>,
    ) -> &mut Finding<'a> {
        self.report(self.rule.expect("a rule is running").code, site, message)
    }

    /// Like [`add`](Self::add), for a check that is no rule.
    #[inline(never)]
    pub fn report(
        &mut self,
        code: &'static Code,
        site: impl Into<Site<'a>>,
        message: impl Into<String>,
    ) -> &mut Finding<'a> {
        let diagnostic = Diagnostic::new(code, message).allowable();
        self.list.push(Finding { site: site.into(), diagnostic });
        self.list.last_mut().expect("one was just added")
    }
}

/// How sure a rule is of a fault. Only a certain one is an error.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Certainty {
    Certain,
    Likely,
}

impl From<bool> for Certainty {
    fn from(is_certain: bool) -> Self {
        if is_certain { Self::Certain } else { Self::Likely }
    }
}

/// A diagnostic whose pointer is not yet worked out.
pub(crate) struct Finding<'a> {
    site: Site<'a>,
    diagnostic: Diagnostic,
}

impl<'a> Finding<'a> {
    /// Says why it matters.
    #[inline(never)]
    pub fn note(&mut self, note: impl Into<String>) -> &mut Self {
        self.diagnostic.note = Some(note.into());
        self
    }

    /// Says how to fix it.
    #[inline(never)]
    pub fn help(&mut self, help: impl Into<String>) -> &mut Self {
        self.diagnostic.help = Some(help.into());
        self
    }

    /// Says that the help is to write `meant` in place of `typed`.
    pub fn replacing(&mut self, typed: &str, meant: &str) -> &mut Self {
        self.diagnostic.replacement = Some(Replacement::new(typed, meant).into());
        self
    }

    /// Has an editor offer the candidate that `typed` is a misspelling of, where the help lists all.
    pub fn offer<'c>(
        &mut self,
        typed: &str,
        candidates: impl IntoIterator<Item = &'c str>,
    ) -> &mut Self {
        match eksynth_core::nearest(typed, candidates) {
            Some(nearest) => self.replacing(typed, nearest),
            None => self,
        }
    }

    /// Shows it at the key that holds its site.
    pub fn at_key(&mut self) -> &mut Self {
        self.diagnostic.is_about_key = true;
        self
    }

    /// Names what it is about, where that is not in the template.
    pub fn about(&mut self, subject: Subject) -> &mut Self {
        self.diagnostic.subject = Some(subject);
        self
    }

    /// Offers the candidate that `typed` is a misspelling of, or else the `general` help.
    pub fn suggest<'c>(
        &mut self,
        typed: &str,
        candidates: impl IntoIterator<Item = &'c str>,
        general: impl Into<String>,
    ) -> &mut Self {
        match eksynth_core::nearest(typed, candidates) {
            Some(nearest) => {
                self.help(format!("did you mean `{nearest}`?")).replacing(typed, nearest)
            }
            None => self.help(general),
        }
    }

    /// Lowers it to a warning, for a case that is likely rather than certain.
    pub fn warning(&mut self) -> &mut Self {
        self.certain(Certainty::Likely)
    }

    /// Lowers it to a warning unless the trouble is certain.
    pub fn certain(&mut self, certainty: impl Into<Certainty>) -> &mut Self {
        if certainty.into() == Certainty::Likely {
            self.diagnostic.severity = eksynth_core::Severity::Warning;
        }
        self
    }

    /// Marks an error that no newer data could excuse, so that it cannot be allowed.
    pub fn unallowable(&mut self) -> &mut Self {
        self.diagnostic.allowable = false;
        self
    }

    fn into_diagnostic(self, stack: Cx<'a>, at: &str) -> Diagnostic {
        let at = self.site.missing.map_or_else(|| at.to_owned(), |key| pointer::child(at, key));
        let id = at.strip_prefix("/Resources").and_then(|rest| pointer::segments(rest).next());
        let mut diagnostic = self.diagnostic;
        diagnostic.path = id.and_then(|id| stack.artifact.template.path_of(&id)).map(str::to_owned);
        if let Some(origin) = self.site.node["Ref"].as_str().and_then(|it| origin_of(stack, it)) {
            diagnostic.note =
                Some(diagnostic.note.map_or(origin.clone(), |note| format!("{note}; {origin}")));
        }
        if stack.expansion == Expansion::Anything || !diagnostic.is_error() {
            diagnostic = diagnostic.into_warning();
        }
        // A key inside a parsed document may hold an unknown value.
        diagnostic.in_template(&stack.artifact.name, stack.world.show(&at))
    }
}

/// Says where a parameter's value is from, as the line of its `Ref` does not show it.
fn origin_of(stack: Cx<'_>, name: &str) -> Option<String> {
    let has_default = stack.parameter(name)?.get("Default").is_some();
    if stack.world.assembly.given.contains_key(name) {
        Some(format!("the value is the one given for the parameter `{name}`"))
    } else if has_default && stack.world.chosen(stack.number, name).is_none() {
        Some(format!("the value is the default of the parameter `{name}`"))
    } else {
        None
    }
}

/// Moves the findings that lie in this stack's template to `diagnostics`, in one walk over it.
fn place<'a>(stack: Cx<'a>, findings: &mut Vec<Finding<'a>>, diagnostics: &mut Vec<Diagnostic>) {
    if findings.is_empty() {
        return;
    }
    let address = |finding: &Finding<'_>| std::ptr::from_ref(finding.site.node);
    let documents = stack.world.documents.borrow();
    let texts = documents.iter().map(|(text, _)| std::ptr::from_ref(*text));
    let mut pointers: FxHashMap<_, _> =
        findings.iter().map(address).chain(texts).map(|node| (node, None)).collect();
    record_pointers(stack.json(), "", &mut Vec::new(), &mut pointers);
    for (text, document) in documents.iter() {
        if let Some(root) = pointers[&std::ptr::from_ref(*text)].clone() {
            record_pointers(document, &root, &mut Vec::new(), &mut pointers);
        }
    }
    for finding in std::mem::take(findings) {
        match &pointers[&address(&finding)] {
            Some(pointer) => diagnostics.push(finding.into_diagnostic(stack, pointer)),
            None => findings.push(finding),
        }
    }
}

fn record_pointers<'a>(
    json: &'a Json,
    root: &str,
    path: &mut Vec<Step<'a>>,
    wanted: &mut FxHashMap<*const Json, Option<String>>,
) {
    if let Some(slot) = wanted.get_mut(&std::ptr::from_ref(json)) {
        *slot = Some(pointer::from_steps(root, path));
    }
    let items = json.items().iter().enumerate().map(|(index, item)| (Step::Index(index), item));
    for (step, child) in items.chain(json.entries().map(|(key, value)| (Step::Key(key), value))) {
        path.push(step);
        record_pointers(child, root, path, wanted);
        path.pop();
    }
}
