use eksynth_core::{
    ConditionProps, DeletionPolicy, MappingProps, OutputProps, ParameterProps, Tagging, Value,
    intrinsic, json, object, pseudo,
};

use crate::{template, thing};

#[test]
fn parameters_conditions_mappings_and_outputs_refer_to_each_other() {
    let json = template(|stack| {
        let stage = stack.add(
            "Stage",
            ParameterProps::string().default_value("dev").allowed_values(["dev", "prod"]),
        );
        let is_prod =
            stack.add("IsProd", ConditionProps::new(intrinsic::equals(stage.value(), "prod")));
        stack.add("IsDev", ConditionProps::new(intrinsic::not(is_prod.value())));
        let sizes = stack.add("Sizes", MappingProps::new().entry("prod", "nodes", 9));
        let size = intrinsic::if_else::<i64>(
            &is_prod,
            sizes.find(stage.value(), "nodes"),
            pseudo::no_value(),
        );
        let it = stack.add("It", thing().property("Size", size));
        stack
            .at(&it)
            .set_condition(&is_prod)
            .set_deletion_policy(DeletionPolicy::RetainExceptOnCreate);
        stack.at(&it).set_update_replace_policy(DeletionPolicy::RetainExceptOnCreate);
        stack.add("Name", OutputProps::new(it.reference()).export_name("name"));
    });
    let expected = json!({
        "AWSTemplateFormatVersion": "2010-09-09",
        "Parameters": {"Stage": {"Type": "String", "Default": "dev", "AllowedValues": ["dev", "prod"]}},
        "Conditions": {
            "IsProd": {"Fn::Equals": [{"Ref": "Stage"}, "prod"]},
            "IsDev": {"Fn::Not": [{"Condition": "IsProd"}]}
        },
        "Mappings": {"Sizes": {"prod": {"nodes": 9}}},
        "Resources": {"It": {
            "Type": "Test::Service::Thing",
            "Condition": "IsProd",
            "DeletionPolicy": "RetainExceptOnCreate",
            "UpdateReplacePolicy": "Retain",
            "Metadata": {"aws:cdk:path": "main/It"},
            "Properties": {"Size": {"Fn::If": [
                "IsProd", {"Fn::FindInMap": ["Sizes", {"Ref": "Stage"}, "nodes"]}, {"Ref": "AWS::NoValue"}
            ]}}
        }},
        "Outputs": {"Name": {"Value": {"Ref": "It"}, "Export": {"Name": "name"}}}
    });
    assert_eq!(json, expected);
}

#[test]
fn the_nearest_tag_wins_in_the_form_that_each_resource_wants() {
    let json = template(|stack| {
        let own = [object! { "Key" => "team", "Value" => "own" }];
        stack.add("List", thing().property("Tags", own).tags_in(Tagging::list("Tags")));
        let map = stack.add("Map", thing().tags_in(Tagging::map("Tags")));
        let group = stack.add("Group", thing().tags_in(Tagging::auto_scaling("Tags")));
        stack.add("Untaggable", thing());
        let function = Value::<()>::raw(json!({"Ref": "AWS::NoValue"}));
        stack.add("Function", thing().property("Tags", function).tags_in(Tagging::map("Tags")));
        stack.at(&map).tag("team", "near");
        stack.at(&group).remove_tag("team");
        stack.tag("team", "far").tag("env", "prod");
    });
    let tags = |id: &str| &json["Resources"][id]["Properties"]["Tags"];
    assert_eq!(
        *tags("List"),
        json!([{"Key": "env", "Value": "prod"}, {"Key": "team", "Value": "own"}])
    );
    assert_eq!(*tags("Map"), json!({"env": "prod", "team": "near"}));
    assert_eq!(*tags("Group"), json!([{"Key": "env", "Value": "prod", "PropagateAtLaunch": true}]));
    assert_eq!(*tags("Function"), json!({"Ref": "AWS::NoValue"}));
    assert!(tags("Untaggable").is_null());
}
