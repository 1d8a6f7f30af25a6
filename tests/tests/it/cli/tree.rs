use eksynth_tests::Project;

use super::{ONE_CLUSTER, THREE_STACKS, assert_has};

#[test]
fn every_printed_path_of_a_resource_takes_an_override() {
    let project = Project::with_config(ONE_CLUSTER);
    let tree = project.run(&["tree", "--logical-ids"]).success().stdout;
    let rows = tree.lines().filter(|line| line.contains(" AWS::"));
    let rows: Vec<Vec<&str>> =
        rows.map(|line| line.rsplit(' ').filter(|it| !it.is_empty()).collect()).collect();
    let overrides =
        rows.iter().map(|row| format!("      '{0}': {{/Metadata/Seen: '{0}'}}\n", row[2]));
    project.write(
        "eksynth.yaml",
        format!("{ONE_CLUSTER}    overrides:\n{}", overrides.collect::<String>()),
    );

    let resources = &project.synth()["demo"]["Resources"];
    assert_eq!(resources.as_object().unwrap().len(), rows.len());
    for row in rows {
        assert_eq!(resources[row[0]]["Metadata"]["Seen"], row[2]);
    }
}

#[test]
fn an_assembly_on_disk_gives_the_same_tree() {
    let project = Project::with_config(THREE_STACKS);
    project.run(&["synth"]).success();
    let tree = project.run(&["tree", "--logical-ids"]).success().stdout;
    assert_has(&tree, "\na  (after shared)\n");
    assert_eq!(
        project.run(&["tree", "--logical-ids", "--app", "eksynth.out"]).success().stdout,
        tree
    );
}

#[test]
fn a_graph_groups_by_construct_and_leaves_out_implied_arrows() {
    let project = Project::new();
    let topic = |path: &str, after: &[&str]| serde_json::json!({"Type": "AWS::SNS::Topic", "DependsOn": after, "Metadata": {"aws:cdk:path": path}});
    let template = serde_json::json!({"Resources": {
        "A": topic("s/Part/Resource", &[]),
        "B": topic("s/Part/Second", &["A"]),
        "C": topic("s/Last/Resource", &["A", "B"]),
    }});
    project.write("out/s.json", template.to_string());
    let stack = r#"{"type": "aws:cloudformation:stack", "properties": {"templateFile": "s.json"}}"#;
    project.write(
        "out/manifest.json",
        format!(r#"{{"version": "36.0.0", "artifacts": {{"s": {stack}}}}}"#),
    );

    let graph =
        |more: &[&str]| project.run(&[&["tree", "--app", "out"], more].concat()).success().stdout;
    insta::assert_snapshot!(graph(&["--format", "mermaid"]), @r#"
    flowchart LR
      subgraph n1["s"]
        n2["Last<br>SNS::Topic"]
        subgraph n3["Part"]
          n4["Part<br>SNS::Topic"]
          n5["Second<br>SNS::Topic"]
        end
      end
      n4 --> n5
      n5 --> n2
    "#);
    let folded = graph(&["--format", "dot", "--depth", "1"]);
    assert!(
        folded.ends_with("n3 [label=\"Part\\n2 resources\"];\n  }\n  n3 -> n2;\n}\n"),
        "{folded}"
    );
}
