use eksynth_core::{App, CfnResourceProps, Diagnostic, Value, codes, json, object};

use crate::{messages, template, thing};

#[test]
fn overrides_set_append_and_remove_whatever_their_order() {
    let json = template(|stack| {
        let it = stack.add("It", thing().property("List", ["a"]).property("Gone", 1));
        stack
            .at(&it)
            .set_override("/Properties/New/Deep", true)
            .set_override("/Properties/New", object! { "Other" => 1 })
            .set_override("/Properties/List/-", "b")
            .set_override("/Properties/a~1b", "slash")
            .remove_property("/Properties/Gone");
    });
    let expected = json!({"List": ["a", "b"], "New": {"Deep": true, "Other": 1}, "a/b": "slash"});
    assert_eq!(json["Resources"]["It"]["Properties"], expected);
}

#[test]
fn an_override_on_a_construct_reaches_its_resource_and_wins() {
    let json = template(|stack| {
        let outer = stack.add("Outer", ());
        stack.at(&outer).set_override("/Properties/Size", "user's");
        let inner = stack.at(&outer).add("Default", thing());
        stack.at(&inner).set_override("/Properties/Size", "construct's");
    });
    assert_eq!(json["Resources"]["Outer"]["Properties"]["Size"], "user's");
}

#[test]
fn an_override_with_nowhere_to_go_is_an_error() {
    for (pointer, problem) in [
        ("Properties.Name", "is not a JSON Pointer"),
        ("/Name", "starts with a key that no resource has"),
        ("/Properties/Name/Inner", "leads through text"),
        ("/Properties/List/5", "leads through text"),
    ] {
        let found = messages(|app| {
            let it =
                app.stack("main").add("It", thing().property("Name", "x").property("List", ["a"]));
            app.stack("main").at(&it).set_override(pointer, 1);
        });
        assert!(matches!(&found[..], [only] if only.contains(problem)), "{pointer}: {found:?}");
    }
    let found = messages(|app| _ = app.stack("main").set_override("/Properties/Name", 1));
    assert!(matches!(&found[..], [only] if only.contains("no single resource")), "{found:?}");
}

#[test]
fn raw_references_may_name_construct_paths() {
    let json = template(|stack| {
        let outer = stack.add("a.b", ());
        let inner = stack.at(&outer).add("Resource", thing());
        stack.at(&inner).override_logical_id("Target");
        let references = json!([
            {"Ref": "main/a.b/Resource"},
            {"Ref": "a.b"},
            {"Fn::GetAtt": "a.b/Resource.Config.Arn"},
            {"Fn::Sub": "${a.b.Arn}/${Target}/${!a.b}"},
            {"Ref": "Unknown"}
        ]);
        stack.add("User", thing().property("All", Value::<()>::raw(references)));
    });
    let all = &json["Resources"]["User"]["Properties"]["All"];
    assert_eq!(
        [0, 1, 4].map(|index| all[index]["Ref"].as_str().unwrap()),
        ["Target", "Target", "Unknown"]
    );
    assert_eq!(all[2], json!({"Fn::GetAtt": ["Target", "Config.Arn"]}));
    let (variable, value) = all[3]["Fn::Sub"][1].entries().next().unwrap();
    assert_eq!(*value, json!({"Fn::GetAtt": ["Target", "Arn"]}));
    assert_eq!(all[3]["Fn::Sub"][0], format!("${{{variable}}}/${{Target}}/${{!a.b}}").as_str());
}

#[test]
fn an_aspect_sees_what_is_added_after_it() {
    let json = template(|stack| {
        stack.add_aspect(|scope| {
            if let Some(props) = scope.props_as::<CfnResourceProps>() {
                props.set_default("Owner", "aspect");
            }
        });
        stack.add("Plain", thing());
        stack.add("Own", thing().property("Owner", "own"));
    });
    assert_eq!(json["Resources"]["Plain"]["Properties"]["Owner"], "aspect");
    assert_eq!(json["Resources"]["Own"]["Properties"]["Owner"], "own");
}

#[test]
fn a_finding_in_a_template_is_traced_to_its_field() {
    let mut app = App::new();
    let mut stack = app.stack("main");
    let group = stack.set_field("/clusters/main").add_from("groups/a", "Group", ());
    let it = stack.at(&group).add("Default", thing());
    stack.at(&it).trace(&[
        ("/Properties", ""),
        ("/Properties/Types", "instanceTypes"),
        ("/Properties/Version", "../../version"),
    ]);
    let tree = app.render().tree;
    for (within, field) in [
        ("/Properties/Types/1", "/clusters/main/groups/a/instanceTypes/1"),
        ("/Properties/TypesOther", "/clusters/main/groups/a/TypesOther"),
        ("/Properties/Version", "/clusters/main/version"),
        ("/DependsOn", "/clusters/main/groups/a"),
    ] {
        let mut finding = Diagnostic::new(&codes::INVALID_ID, "")
            .in_template("main", format!("/Resources/Group{within}"));
        tree.locate(&mut finding);
        assert_eq!(
            (finding.field.as_deref(), finding.path.as_deref()),
            (Some(field), Some("main/Group/Default"))
        );
    }
}

#[test]
fn an_allowance_covers_its_construct_and_only_what_may_be_allowed() {
    let mut app = App::new();
    let group = app.stack("main").add("Group", ());
    app.stack("main").at(&group).allow("invalid-id");
    let stack = app.render().stacks.remove(0);
    let at = |path: &str| {
        let mut finding = Diagnostic::new(&codes::INVALID_ID, "");
        finding.path = Some(path.into());
        finding
    };
    assert!(stack.allows(&at("main/Group/Role").allowable()));
    assert!(!stack.allows(&at("main/Group2").allowable()));
    assert!(!stack.allows(&at("main/Group/Role")));
}
