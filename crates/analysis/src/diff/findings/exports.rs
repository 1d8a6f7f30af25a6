//! Exports that cannot change while they are imported.

use eksynth_core::{Diagnostic, pointer};
use rustc_hash::FxHashMap;

use crate::diff::compare::Comparison;
use crate::diff::{Deployed, codes, one_line};

pub(super) fn check(
    comparison: &Comparison<'_>,
    deployed: &Deployed,
    findings: &mut Vec<Diagnostic>,
) {
    let outputs = comparison.new.resolved.section("Outputs").values();
    let new: FxHashMap<_, _> = outputs.map(|it| (&it["Export"]["Name"], &it["Value"])).collect();
    for (output, importers) in deployed.importers.iter().filter(|(_, it)| !it.is_empty()) {
        let old = &comparison.old.resolved.json()["Outputs"][output.as_str()];
        let Some(name) = old["Export"].get("Name") else { continue };
        let fate = match new.get(name) {
            Some(value) if comparison.is_steady(&old["Value"], value) => continue,
            Some(_) => "get another value",
            None => "be removed",
        };
        let name = one_line(name);
        let importers = importers.iter().map(|it| format!("`{it}`")).collect::<Vec<_>>().join(", ");
        let message = format!("the export `{name}` would {fate} while imported by {importers}");
        let mut finding = Diagnostic::new(&codes::EXPORT_IN_USE, message)
            .allowable()
            .in_template(comparison.stack, pointer::child("/Outputs", output))
            .note("CloudFormation refuses to change an export that is in use")
            .help(format!(
                "first deploy {importers} without the import, or destroy what is no longer wanted"
            ));
        finding.path = Some(format!("{}/{output}", comparison.stack));
        findings.push(finding);
    }
}
