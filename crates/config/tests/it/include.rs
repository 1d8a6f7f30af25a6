use eksynth_config::TemplateIncludeProps;
use eksynth_core::{App, CfnResourceProps, json};
use eksynth_document::Document;

use crate::summaries;

const TEMPLATE: &str = "\
AWSTemplateFormatVersion: '2010-09-09'
Metadata: {AWS::CloudFormation::Interface: {ParameterGroups: []}}
Parameters: {Name: {Type: String}}
Rules: {Named: {Assertions: [{Assert: !Not [!Equals [!Ref Name, '']]}]}}
Mappings: {Sizes: {a: {b: 1}}}
Conditions: {Queue: !Equals [!Ref Name, x]}
Resources:
  Queue:
    Type: AWS::SQS::Queue
    Condition: Queue
    DependsOn: [Topic]
    Properties: {FifoQueue: yes, QueueName: !Sub '${Name}-${Topic.TopicName}'}
  Topic:
    Type: AWS::SNS::Topic
    Properties: !If [Queue, {TopicName: !Ref Name}, {}]
Outputs: {Queue: {Value: !Ref Queue, Condition: Queue}}
";

#[test]
fn an_included_template_comes_out_as_it_went_in() {
    let mut app = App::new();
    app.stack("old").add("Old", TemplateIncludeProps::new("old.yaml", TEMPLATE));
    let mut rendered = app.render();
    assert_eq!(rendered.diagnostics, []);
    let template = &mut rendered.stacks[0].template;
    for id in ["Queue", "Topic"] {
        template.json_mut().remove_pointer(&format!("/Resources/{id}/Metadata")).unwrap();
    }
    assert_eq!(*template, Document::read("", TEMPLATE.as_bytes()).unwrap().to_template());
}

#[test]
fn included_resources_are_given_values_overridden_and_used_from_other_stacks() {
    let mut app = App::new();
    let mut old = app.stack("old");
    let key = old.add("Key", CfnResourceProps::new("AWS::KMS::Key"));
    let included = old.add(
        "Old",
        TemplateIncludeProps::new("old.yaml", TEMPLATE).parameter("Name", key.reference()),
    );
    let topic = included.resource("Topic").unwrap();
    old.at(&topic).set_condition(&included.condition("Queue").unwrap());
    app.stack("new").output("Topic", topic.reference());

    let rendered = app.render();
    let template = rendered.stacks[0].template.json();
    assert_eq!(template.get("Parameters"), None);
    let name = json!({"Fn::Sub": ["${Name}-${Topic.TopicName}", {"Name": {"Ref": "Key"}}]});
    assert_eq!(template["Resources"]["Queue"]["Properties"]["QueueName"], name);
    assert_eq!(
        template["Resources"]["Topic"]["Properties"]["Fn::If"][1],
        json!({"TopicName": {"Ref": "Key"}})
    );
    assert_eq!(template["Resources"]["Topic"]["Condition"], "Queue");
    assert_eq!(rendered.stacks[1].dependencies, ["old"]);
}

#[test]
fn what_would_be_lost_is_refused_on_its_line() {
    let text = "Transform: AWS::LanguageExtensions\nOutput: {}\nResources:\n  Fn::ForEach::A: []\n  B: {}\n";
    let mut app = App::new();
    app.stack("old").add("Old", TemplateIncludeProps::new("old.yaml", text).parameter("C", 1));
    let mut found: Vec<_> = summaries(&app.render().diagnostics)
        .iter()
        .map(|it| it.split(" |").next().unwrap().to_owned())
        .collect();
    found.sort();
    let expected = [
        "1:1 invalid-include: a template with a `Transform` cannot be included",
        "1:1 invalid-include: the template has no parameter `C`",
        "2:1 invalid-include: the section `Output` cannot be included",
        "4:3 invalid-include: `Fn::ForEach::A` cannot be included",
        "5:3 invalid-include: `B` has no `Type`",
    ];
    assert_eq!(found, expected);
}
