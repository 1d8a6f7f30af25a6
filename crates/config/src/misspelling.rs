//! Help for a name that is near a known one.

use eksynth_core::Diagnostic;
use eksynth_document::quote;

/// Offers `meant`, if there is one, in place of the diagnostic's own help.
pub(crate) fn suggest(diagnostic: Diagnostic, typed: &str, meant: Option<&str>) -> Diagnostic {
    let Some(meant) = meant else { return diagnostic };
    diagnostic.help(format!("did you mean {}?", quote(meant))).replacing(typed, Some(meant))
}
