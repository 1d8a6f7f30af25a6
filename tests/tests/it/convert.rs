//! `eksynth convert`, run as a user runs it. The config crate tests what each key becomes.

use std::fs::File;
use std::path::PathBuf;

use eksynth_tests::{Outcome, Project, files, root, samples, validate};

const WITH_A_LOSS: &str = "\
apiVersion: eksctl.io/v1alpha5
kind: ClusterConfig
metadata: {name: demo, region: us-west-2, version: '1.36'}
managedNodeGroups:
  - name: general
    ssh: {publicKeyPath: id.pub}
";

/// Converts each fixture with no loss and synthesizes it. Returns the templates.
fn synthesize_fixtures(project: &Project) -> Vec<PathBuf> {
    let fixtures = files(root().join("crates/config/tests/eksctl"), ".yaml");
    assert!(!fixtures.is_empty());
    let synthesize = |(name, path): (String, PathBuf)| {
        let config = project.run(&["convert", path.to_str().unwrap()]).success().stdout;
        project.write("eksynth.yaml", config);
        project.write(name + ".json", project.run(&["synth", "--stdout"]).success().stdout)
    };
    fixtures.into_iter().map(synthesize).collect()
}

#[test]
fn each_converted_fixture_passes_the_checks() {
    let project = Project::new();
    for template in synthesize_fixtures(&project) {
        assert!(project.read(template).contains("AWS::EKS::Cluster"));
    }
}

#[test]
#[ignore = "needs cfn-lint and cloudformation-validate"]
fn each_converted_fixture_passes_the_validators() {
    validate(&synthesize_fixtures(&Project::new()));
}

#[test]
fn a_loss_prints_no_result_unless_lossy() {
    let project = Project::new();
    project.write("cluster.yaml", WITH_A_LOSS);
    let strict = project.run(&["convert", "cluster.yaml"]).exits(1);
    assert_eq!(strict.stdout, "");
    for part in ["error[not-converted]", "cluster.yaml:6:11", "--lossy"] {
        assert!(strict.stderr.contains(part), "{}", strict.stderr);
    }

    let lossy = project.run(&["convert", "cluster.yaml", "--lossy"]).success();
    assert!(lossy.stderr.contains("warning[not-converted]"), "{}", lossy.stderr);
    assert!(lossy.stdout.contains("# Line 6: `managedNodeGroups[0].ssh.publicKeyPath`"));
    project.write("eksynth.yaml", &lossy.stdout);
    assert!(project.synth().contains_key("demo"));

    let input = File::open(project.path("cluster.yaml")).unwrap();
    let piped = Outcome::of(project.eksynth(&["convert", "-", "--lossy"]).stdin(input));
    assert_eq!(piped.success().stdout, lossy.stdout);
}

#[test]
fn lossy_is_not_offered_where_it_would_not_help() {
    let project = Project::new();
    project.write("cluster.yaml", format!("{WITH_A_LOSS}    minSize: two\n"));
    let outcome = project.run(&["convert", "cluster.yaml"]).exits(1);
    assert!(outcome.stderr.contains("error[wrong-value]") && !outcome.stderr.contains("--lossy"));
}

#[test]
fn synth_and_check_point_to_convert() {
    let project = Project::new();
    project.write("cluster.yaml", WITH_A_LOSS);
    for command in ["synth", "check"] {
        let Outcome { stdout, stderr, .. } = project.run(&[command, "-f", "cluster.yaml"]).exits(1);
        assert!((stdout + &stderr).contains("`eksynth convert cluster.yaml`"), "{command}");
    }
}

#[test]
fn the_manual_shows_what_convert_prints() {
    let mut samples = samples(root()).unwrap();
    samples.retain(|sample| sample.place.contains("from-eksctl.md"));
    let block = |info: &str| &samples.iter().find(|sample| sample.info == info).unwrap().code;
    let project = Project::new();
    project.write("cluster.yaml", block("yaml title=\"cluster.yaml\""));
    assert_eq!(&project.run(&["convert", "cluster.yaml"]).success().stdout, block("yaml"));
}
