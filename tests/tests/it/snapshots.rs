//! One snapshot in `snapshots/` for each stack of each starter, feature fixture and example program.

use std::collections::BTreeSet;

use eksynth_tests::{Outcome, Project, examples, files, read, root, validate};

/// Compares every stack of every project with its snapshot, `KIND-NAME.STACK.snap`.
fn assert_snapshots(kind: &str, projects: impl Iterator<Item = (String, Project)>) {
    let mut settings = insta::Settings::clone_current();
    settings.set_snapshot_path(root().join("snapshots"));
    settings.set_prepend_module_to_snapshot(false);
    settings.set_omit_expression(true);
    let _bound = settings.bind_to_scope();

    let mut seen = BTreeSet::new();
    for (name, project) in projects {
        let templates = project.template_files();
        assert!(!templates.is_empty(), "the {kind} {name} has no stack");
        for (stack, path) in templates {
            let snapshot = format!("{kind}-{name}.{stack}");
            insta::assert_snapshot!(snapshot.as_str(), read(path));
            seen.insert(snapshot);
        }
    }
    assert!(!seen.is_empty(), "there is no {kind}");

    let mut left_over = files("snapshots", ".snap");
    left_over.retain(|(name, _)| name.starts_with(&format!("{kind}-")) && !seen.contains(name));
    assert!(left_over.is_empty(), "nothing produces these any more: {left_over:#?}");
}

fn synthesized(folder: &str) -> impl Iterator<Item = (String, Project)> {
    files(folder, ".yaml").into_iter().map(|(name, path)| {
        println!("{}", path.display());
        let project = Project::with_config(&read(path));
        project.run(&["synth"]).success();
        (name, project)
    })
}

#[test]
fn every_starter_gives_its_snapshots() {
    assert_snapshots("starter", synthesized("templates"));
}

#[test]
fn every_feature_fixture_gives_its_snapshots() {
    assert_snapshots("feature", synthesized("tests/features"));
}

#[test]
fn every_example_gives_its_snapshots() {
    let projects = examples().iter().map(|(name, program)| {
        println!("example {name}");
        let project = Project::new();
        Outcome::of(&mut project.command(program)).success();
        (name.clone(), project)
    });
    assert_snapshots("example", projects);
}

#[test]
#[ignore = "needs the validators; run `cargo xtask test`"]
fn neither_validator_finds_an_error_in_any_snapshot() {
    let folder = Project::new();
    let templates = files("snapshots", ".snap").into_iter().map(|(name, path)| {
        let snapshot = read(path);
        let (_header, template) = snapshot.split_once("\n---\n").expect("insta writes a header");
        folder.write(format!("{name}.json"), template)
    });
    validate(&templates.collect::<Vec<_>>());
}
