//! Runs every rule over its cases in `fixtures/`, and keeps the reference in step with the rules.

mod fixture;
mod reference;

use std::fmt::Write;

use eksynth_core::{Diagnostic, Severity};

use self::fixture::{Case, Verdict};

/// `RULE=part-of-a-code cargo test` runs only the cases of the rules that match.
#[test]
fn every_rule_trips_on_its_mistakes_and_passes_its_near_misses() {
    let filter = std::env::var("RULE").unwrap_or_default();
    let mut faults = Vec::new();
    let mut snapshots = Vec::new();
    for code in crate::rule_codes().map(|code| code.name()).filter(|code| code.contains(&filter)) {
        let cases = Case::all_of(code);
        let near_misses = cases.iter().filter(|case| case.verdict == Verdict::Ok).count();
        if near_misses == 0 || near_misses == cases.len() {
            faults.push(format!("{code} needs a case that trips it and one that does not"));
        }
        let mut snapshot = String::new();
        for case in &cases {
            let (own, others): (Vec<_>, Vec<_>) =
                crate::check(&case.stacks).into_iter().partition(|found| found.code.name() == code);
            let expected = match case.verdict {
                Verdict::Error => Some(Severity::Error),
                Verdict::Warning => Some(Severity::Warning),
                Verdict::Ok => None,
            };
            // A near miss is a sound template, so no other rule may refuse it either.
            let refused = expected.is_none() && others.iter().any(Diagnostic::is_error);
            if own.iter().map(|found| found.severity).max() != expected || refused {
                let found: String =
                    own.iter().chain(&others).map(|found| format!("\n    {found}")).collect();
                faults.push(format!("{code}: {}{found}", case.title));
            }
            if own.iter().any(|found| found.help.is_none()) {
                faults.push(format!("{code}: {}: a finding names no fix", case.title));
            }
            describe(&mut snapshot, case, &own);
        }
        snapshots.push((code, snapshot));
    }
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
    let path = fixture::directory().join("snapshots");
    insta::with_settings!({snapshot_path => path, prepend_module_to_snapshot => false, omit_expression => true}, {
        for (code, snapshot) in snapshots {
            insta::assert_snapshot!(code, snapshot);
        }
    });
}

fn describe(snapshot: &mut String, case: &Case, diagnostics: &[Diagnostic]) {
    if !diagnostics.is_empty() {
        writeln!(snapshot, "# {}", case.title).unwrap();
    }
    for found in diagnostics {
        writeln!(snapshot, "{}: {}", found.severity, found.message).unwrap();
        for (label, text) in [("at", &found.pointer), ("note", &found.note), ("help", &found.help)]
        {
            text.iter().for_each(|text| writeln!(snapshot, "  {label}: {text}").unwrap());
        }
    }
}

#[test]
fn the_base_template_has_no_finding_and_its_parts_no_error() {
    assert_eq!(crate::check(&fixture::stacks("{}")), []);
    for part in fixture::names_in("parts") {
        let found = crate::check(&fixture::stacks(&format!("with: {part}")));
        let errors: Vec<_> =
            found.iter().filter(|found| found.is_error()).map(ToString::to_string).collect();
        assert_eq!(errors, [""; 0], "{part}");
    }
}

#[test]
fn every_file_of_cases_belongs_to_one_rule() {
    let mut codes: Vec<_> = crate::rule_codes().map(|code| code.name()).collect();
    codes.sort_unstable();
    assert_eq!(fixture::names_in("rules"), codes);
}
