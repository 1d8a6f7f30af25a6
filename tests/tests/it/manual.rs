//! The manual's YAML samples. Its Rust samples are doctests of this crate.

use eksynth_tests::{Project, root, samples};

#[test]
fn every_yaml_sample_synthesizes() {
    let mut samples = samples(root()).unwrap();
    samples.retain(|sample| ["yaml", "yml"].contains(&sample.info.as_str()));
    assert!(!samples.is_empty());
    let failures = samples.iter().filter_map(|sample| {
        let outcome = Project::with_config(&sample.code).run(&["synth"]);
        (outcome.code != Some(0)).then(|| format!("--- {}\n{}", sample.place, outcome.stderr))
    });
    let failures: String = failures.collect();
    assert!(failures.is_empty(), "{failures}");
}
