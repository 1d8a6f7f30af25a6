use eksynth_core::StackArtifact;
use eksynth_document::Document;

use super::{Assembly, World};

const TEMPLATE: &str = r#"
Parameters:
  Stage: {Type: String, Default: prod}
  Zones: {Type: CommaDelimitedList, Default: "a, b"}
  Empty: {Type: String, Default: ""}
  Given: {Type: String}
  Stored: {Type: "AWS::SSM::Parameter::Value<String>", Default: /path}
Mappings:
  Sizes: {prod: {Disk: 100, Type: gp3}, test: {Disk: 20, Type: gp3}}
Conditions:
  IsProd: !Equals [!Ref Stage, prod]
  HasEmpty: !Not [!Equals [!Ref Empty, ""]]
  IsGiven: !Equals [!Ref Given, x]
  Either: !Or [{Condition: IsGiven}, {Condition: IsProd}]
  Both: !And [{Condition: IsGiven}, {Condition: IsProd}]
  Loop: !Not [{Condition: Loop}]
Resources:
  Vpc: {Type: AWS::EC2::VPC, Properties: {CidrBlock: 10.0.0.0/16}}
  Itself: {Type: AWS::EC2::VPC, Properties: {CidrBlock: !Sub "${Itself.CidrBlock}${Itself.CidrBlock}"}}
Outputs:
  Range: {Value: !GetAtt Vpc.CidrBlock, Export: {Name: !Sub "${AWS::StackName}-range"}}
  Loop: {Value: !ImportValue loop, Export: {Name: loop}}
"#;

/// The text of an expression, if it is wholly known, and how a message shows it.
fn evaluate(expression: &str) -> (Option<String>, String) {
    let yaml = format!("{TEMPLATE}Metadata:\n  Value: {expression}\n");
    let template = Document::read("template", yaml.as_bytes()).unwrap().to_template();
    let mut artifacts = [StackArtifact::new("main", template)];
    artifacts[0].settings.region = Some("cn-north-1".into());
    let assembly = Assembly::new(&artifacts);
    let world = World::new(&assembly);
    let stack = world.stack(0);
    let value = stack.value(&stack.json()["Metadata"]["Value"]);
    (value.text().map(str::to_owned), value.to_string())
}

#[test]
fn functions_give_what_cloudformation_would_with_the_defaults() {
    for (expression, expected) in [
        ("!Select [1, !Ref Zones]", "b"),
        ("!Sub ['${Stage}-${!Stage}-${Own}', {Own: !Ref AWS::Partition}]", "prod-${Stage}-aws-cn"),
        ("!Join ['.', [ec2, !Ref AWS::NoValue, !Ref AWS::URLSuffix]]", "ec2.amazonaws.com.cn"),
        ("!Select [1, !Split ['/', !GetAtt Vpc.CidrBlock]]", "16"),
        ("!Select [2, !Cidr [!GetAtt Vpc.CidrBlock, 4, 12]]", "10.0.32.0/20"),
        ("!FindInMap [Sizes, !Ref Stage, Disk]", "100"),
        ("!FindInMap [Sizes, !Ref Given, Type]", "gp3"),
        ("!If [HasEmpty, a, b]", "b"),
        ("!If [Either, a, b]", "a"),
        ("!ImportValue main-range", "10.0.0.0/16"),
    ] {
        assert_eq!(evaluate(expression).0.as_deref(), Some(expected), "{expression}");
    }
}

#[test]
fn what_only_a_deployment_can_tell_is_unknown() {
    for expression in [
        "!Ref Given",
        "!Ref Empty",
        "!Ref Stored",
        "'{{resolve:ssm:/path}}'",
        "!ImportValue elsewhere",
        "!If [Both, a, b]",
        "!FindInMap [Sizes, !Ref Given, Disk]",
        "!Select [1, !Split [',', !Sub '${Given},b']]",
        "!Select [0, !GetAZs '']",
    ] {
        assert_eq!(evaluate(expression).0, None, "{expression}");
    }
}

#[test]
fn values_that_lead_back_to_themselves_are_unknown() {
    for expression in ["!If [Loop, a, b]", "!ImportValue loop", "!GetAtt Itself.CidrBlock"] {
        assert_eq!(evaluate(expression).0, None, "{expression}");
    }
}

#[test]
fn text_keeps_its_known_parts_around_unknown_ones() {
    let (_, shown) = evaluate("!Join ['-', [!Ref Stage, !Ref Given, !GetAtt Vpc.VpcId]]");
    assert_eq!(shown, "prod-${Given}-${Vpc.VpcId}");
}
