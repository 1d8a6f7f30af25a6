use eksynth_core::{App, Json, Scope, logical_id};

use crate::{messages, template, thing};

/// Paths with the IDs that aws-cdk-lib 2.278.0 gave them; `null` where it refused.
const FROM_CDK: &str = include_str!("logical_ids.json");

fn add_at(scope: &mut Scope<'_>, path: &[&str]) {
    match path {
        [id] => _ = scope.add(id, thing()),
        [id, rest @ ..] => {
            let parent = scope.add(id, ());
            add_at(&mut scope.at(&parent), rest);
        }
        [] => {}
    }
}

#[test]
fn logical_ids_match_those_of_cdk() {
    let cases: Json = FROM_CDK.parse().unwrap();
    assert_eq!(cases.items().len(), 60);
    for case in cases.items() {
        let path: Vec<_> = case["path"].items().iter().map(|id| id.as_str().unwrap()).collect();
        let expected = case["logicalId"].as_str();
        assert_eq!(logical_id(&path).as_deref(), expected, "{path:?}");

        let mut app = App::new();
        add_at(&mut app.stack("main"), &path);
        let rendered = app.render();
        assert_eq!(rendered.stacks[0].template.resources().keys().next(), expected, "{path:?}");
        assert_eq!(rendered.diagnostics.is_empty(), expected.is_some(), "{path:?}");
    }
}

#[test]
fn a_duplicate_id_is_an_error_at_the_second_call() {
    let mut app = App::new();
    app.stack("main").add("Bucket", thing());
    app.stack("main").add("Bucket", thing());
    let line = line!() - 1;
    let [found] = &app.render().diagnostics[..] else { panic!("expected one diagnostic") };
    assert_eq!(found.to_string(), "error[duplicate-id]: `main` already holds a `Bucket`");
    let location = found.location.as_ref().unwrap();
    assert_eq!((location.file.as_str(), location.line), (file!(), line));
}

#[test]
fn ids_that_differ_only_in_punctuation_collide() {
    let found = messages(|app| {
        app.stack("main").add("ab", thing());
        app.stack("main").add("a-b", thing());
    });
    assert_eq!(
        found,
        ["error[logical-id-collision]: `main/a-b` and `main/ab` both get the logical ID `ab`"]
    );
}

#[test]
fn an_overridden_id_is_used_by_earlier_references() {
    let json = template(|stack| {
        let key = stack.add("Key", thing());
        stack.add("User", thing().property("Key", key.reference()));
        stack.at(&key).override_logical_id("OldKey");
    });
    assert!(json["Resources"].get("OldKey").is_some());
    assert_eq!(json["Resources"]["User"]["Properties"]["Key"]["Ref"], "OldKey");
}

#[test]
fn an_overridden_id_must_be_alphanumeric() {
    let found = messages(|app| {
        let key = app.stack("main").add("Key", thing());
        app.stack("main").at(&key).override_logical_id("my-key");
    });
    assert_eq!(found, ["error[invalid-id]: `my-key` cannot be a logical ID"]);
}
