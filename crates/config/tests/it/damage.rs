//! The starters, damaged at random as an edit might damage them.

use eksynth_config::Config;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

const VALUES: &[&str] = &[
    "",
    "false",
    "true",
    "0",
    "-1",
    "99999999999",
    "1.5",
    "''",
    "x",
    "\u{e9}/..",
    "[]",
    "[~]",
    "[[a]]",
    "{}",
    "{a: }",
    "{extends: a}",
    "{id: a}",
    "!Ref Cluster",
    "!Sub '${'",
    "!GetAtt a",
    "'{{resolve:'",
    "0.0.0.0/0",
    "*a",
];

fn starters() -> Vec<String> {
    let folder =
        std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../../templates")).unwrap();
    let paths = folder
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.extension().is_some_and(|it| it == "yaml"));
    let mut starters: Vec<_> = paths.map(|path| std::fs::read_to_string(path).unwrap()).collect();
    starters.sort();
    starters
}

/// Gives one line another value and drops what stood below it, or else moves it to the left.
fn damage(lines: &mut Vec<String>, at: Index, value: Option<&str>) {
    let at = at.index(lines.len());
    let indent = |line: &str| line.len() - line.trim_start().len();
    match (lines[at].split_once(':'), value) {
        (Some((key, _)), Some(value)) => {
            let below =
                lines[at + 1..].iter().take_while(|line| indent(line) > indent(key)).count();
            lines.splice(at..=at + below, [format!("{key}: {value}")]);
        }
        _ => lines[at] = lines[at].replacen("  ", "", 1),
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_damaged_starter_renders_or_every_diagnostic_has_a_line(
        starter in select(starters()),
        edits in prop::collection::vec((any::<Index>(), prop::option::weighted(0.9, select(VALUES))), 1..3),
    ) {
        let is_content = |line: &&str| !line.trim().is_empty() && !line.trim().starts_with('#');
        let mut lines = starter.lines().filter(is_content).map(String::from).collect();
        edits.into_iter().for_each(|(at, value)| damage(&mut lines, at, value));
        let text = lines.join("\n");

        let rendered = Config::read("eksynth.yaml", text.as_bytes()).and_then(|config| {
            let mut diagnostics = config.app(None)?.render().diagnostics;
            diagnostics.iter_mut().for_each(|diagnostic| config.locate(diagnostic));
            Ok(diagnostics)
        });
        for diagnostic in rendered.unwrap_or_else(|errors| errors) {
            let file = diagnostic.location.as_ref().map(|at| at.file.as_str());
            prop_assert_eq!(file, Some("eksynth.yaml"), "{}\n{}", diagnostic, text);
        }
    }
}
