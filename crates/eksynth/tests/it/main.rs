//! The library as its users call it.

mod api;
mod assertions;
mod places;
mod reading;
mod reports;
mod writing;

use std::fs;
use std::path::Path;

use eksynth::cfn::sqs::CfnQueueProps;
use eksynth::{App, Assembly};

/// An assembly with one queue in each of these stacks.
fn queues(stacks: &[&str], delay: i64) -> Assembly {
    let mut app = App::new();
    for name in stacks {
        app.stack(name).add("Queue", CfnQueueProps::new().delay_seconds(delay));
    }
    eksynth::synth(app).unwrap()
}

/// The names in a folder, sorted.
fn names(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).unwrap();
    let mut names: Vec<_> =
        entries.map(|it| it.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

/// Replaces text in a file that must hold it.
fn edit(file: &Path, from: &str, to: &str) {
    let text = fs::read_to_string(file).unwrap();
    assert!(text.contains(from), "{text}");
    fs::write(file, text.replace(from, to)).unwrap();
}
