use eksynth_core::{App, Diagnostic, Rendered};

use crate::review::review;
use crate::{Assembly, Report};

/// Renders an app's stacks and runs every check on them. It touches neither disk nor network.
///
/// # Errors
///
/// All errors and warnings at once, if any error is not allowed. Without errors, the warnings
/// are in [`Assembly::warnings`].
///
/// # Examples
///
/// ```
/// use eksynth::App;
/// use eksynth::cfn::sqs::CfnQueueProps;
///
/// let mut app = App::new();
/// app.stack("jobs").add("Queue", CfnQueueProps::new().delay_seconds(5));
/// let assembly = eksynth::synth(app)?;
///
/// let template = &assembly.stacks()[0].template;
/// assert_eq!(template.json()["Resources"]["Queue"]["Properties"]["DelaySeconds"], 5);
/// # Ok::<(), eksynth::Report>(())
/// ```
pub fn synth(app: App) -> Result<Assembly, Report> {
    synth_with(app, Vec::new(), &[], Report::new)
}

/// [`synth`] for a front end, which has `found` some diagnostics itself, accepts the codes in
/// `allow` everywhere, and knows how to place diagnostics in its files.
pub(crate) fn synth_with(
    app: App,
    mut found: Vec<Diagnostic>,
    allow: &[String],
    report: impl FnOnce(Vec<Diagnostic>) -> Report,
) -> Result<Assembly, Report> {
    let Rendered { mut stacks, diagnostics, tree, .. } = app.render();
    found.extend(diagnostics);
    let report = report(review(&mut stacks, found, allow, |_, finding| tree.locate(finding)));
    Assembly::rendered(stacks, tree, report)
}
