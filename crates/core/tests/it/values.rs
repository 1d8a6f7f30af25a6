use eksynth_core::{Json, Number, ToValue, Value, intrinsic, join, json, object, pseudo};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::{messages, template, thing};

fn rendered(value: impl ToValue) -> Json {
    let json = template(|stack| _ = stack.add("It", thing().property("Value", value)));
    json["Resources"]["It"]["Properties"]["Value"].clone()
}

/// What CloudFormation makes of a string or a join of strings and `AWS::Region`.
fn evaluated(json: &Json) -> String {
    match json.intrinsic() {
        Some(("Ref", name)) if *name == "AWS::Region" => "us-west-2".into(),
        Some(("Fn::Join", arguments)) => {
            let parts: Vec<_> = arguments[1].items().iter().map(evaluated).collect();
            parts.join(arguments[0].as_str().unwrap())
        }
        _ => json.as_str().unwrap().into(),
    }
}

#[test]
fn join_folds_literals_and_flattens_nested_joins() {
    let inner = join!("b", pseudo::region(), "c");
    let expected = json!({"Fn::Join": ["", ["ab", {"Ref": "AWS::Region"}, "c${d}"]]});
    assert_eq!(rendered(join!("a", inner, "", "${d}")), expected);
}

#[test]
fn each_intrinsic_has_the_form_that_cloudformation_documents() {
    let zones = || intrinsic::availability_zones("");
    let cases = [
        (intrinsic::base64("x").into_value(), json!({"Fn::Base64": "x"})),
        (
            intrinsic::cidr("10.0.0.0/16", 4, 8).into_value(),
            json!({"Fn::Cidr": ["10.0.0.0/16", 4, 8]}),
        ),
        (
            intrinsic::select(1, zones()).into_value(),
            json!({"Fn::Select": [1, {"Fn::GetAZs": ""}]}),
        ),
        (
            intrinsic::join(",", zones()).into_value(),
            json!({"Fn::Join": [",", {"Fn::GetAZs": ""}]}),
        ),
        (intrinsic::join(",", ["a", "b"]).into_value(), json!("a,b")),
        (intrinsic::split(",", "a,b").into_value(), json!({"Fn::Split": [",", "a,b"]})),
        (intrinsic::import_value("x").into_value(), json!({"Fn::ImportValue": "x"})),
        (intrinsic::sub("${AWS::Region}", []).into_value(), json!({"Fn::Sub": "${AWS::Region}"})),
        (
            intrinsic::sub("${A}", [("A", "x".into())]).into_value(),
            json!({"Fn::Sub": ["${A}", {"A": "x"}]}),
        ),
        (intrinsic::dynamic_reference("ssm:/a").into_value(), json!("{{resolve:ssm:/a}}")),
        (
            intrinsic::stack_output("net", "VpcId", Some("eu-west-1".into()), None).into_value(),
            json!({"Fn::GetStackOutput": {"OutputName": "VpcId", "Region": "eu-west-1", "StackName": "net"}}),
        ),
    ];
    for (value, expected) in cases {
        assert_eq!(rendered(value), expected);
    }
}

#[test]
fn a_set_is_sorted_and_has_no_repeats() {
    assert_eq!(rendered(Value::<Vec<String>>::set(["b", "a", "b"])), json!(["a", "b"]));
}

#[test]
fn merging_replaces_lists_and_functions_but_descends_into_objects() {
    let base =
        object! { "env" => object! { "A" => "1", "B" => pseudo::region() }, "list" => ["x"] };
    let over = object! { "env" => object! { "B" => object! { "C" => true } }, "list" => ["y"] };
    assert_eq!(
        rendered(base.merge(over)),
        json!({"env": {"A": "1", "B": {"C": true}}, "list": ["y"]})
    );
}

#[test]
fn a_number_that_json_would_respell_is_written_as_text() {
    let number = |text| Value::<f64>::raw(Number::parse(text).unwrap());
    assert_eq!(rendered([number("1.30"), number("1.3"), number("7")]), json!(["1.30", 1.3, 7]));
    assert_eq!(rendered(intrinsic::json_string([number("1.30")])), "[1.30]");
    assert_eq!(["012", "+1", "1.", "1e999", " 1", "0x1"].map(Number::parse), [const { None }; 6]);
}

#[test]
fn a_dynamic_reference_in_plain_text_is_refused_even_in_pieces_or_keys() {
    let texts = [
        Value::from("a {{resolve:ssm:/secret}}"),
        join!("{{res", "olve:ssm:/secret}}").into_value(),
        Value::object([("{{resolve:ssm:/secret}}", "x")]),
        intrinsic::json_string(["{{resolve:ssm:/secret}}"]).into_value(),
    ];
    for text in texts {
        let found =
            messages(|app| _ = app.stack("main").add("It", thing().property("Label", &text)));
        assert_eq!(
            found,
            ["error[dynamic-reference-in-text]: plain text holds `{{resolve:`"],
            "{text:?}"
        );
    }
}

#[test]
fn a_computed_key_needs_json_string() {
    let computed = || Value::computed_object([(join!(pseudo::region(), ":aud"), "sts")]);
    assert_eq!(
        evaluated(&rendered(intrinsic::json_string(computed()))),
        r#"{"us-west-2:aud":"sts"}"#
    );
    let found =
        messages(|app| _ = app.stack("main").add("It", thing().property("Policy", computed())));
    assert_eq!(found, ["error[unrenderable-value]: a key is known only at deploy time"]);
}

#[test]
fn json_string_escapes_the_text_that_a_function_passes_on() {
    let text = rendered(intrinsic::json_string([intrinsic::sub("say \"${AWS::Region}\"", [])]));
    assert_eq!(text["Fn::Join"][1][1], json!({"Fn::Sub": r#"say \"${AWS::Region}\""#}));
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn json_string_gives_back_any_text_around_a_reference(key in "\\PC{1,8}", before in "(?s).{0,12}", after in "[\"\\\\\n\t$a{}]{0,8}") {
        let document = Value::object([(format!("k{key}"), [join!(&before, pseudo::region(), &after)])]);
        let parsed: Json = evaluated(&rendered(intrinsic::json_string(document))).parse().unwrap();
        prop_assert_eq!(parsed, json!({format!("k{key}"): [format!("{before}us-west-2{after}")]}));
    }
}
