//! How long the author of a Rust program waits for a template.

use std::fs;

use anyhow::{Result, ensure};

use super::measure::{self, Job, medians, show};
use super::{Bench, table};
use crate::workspace::{self, cargo, read};

/// The instance type in the program that `eksynth init --rust` writes, and the one to edit it to.
const INSTANCE_TYPES: [&str; 2] = ["t3.medium", "m6i.large"];

pub fn run(bench: &Bench) -> Result<String> {
    let root = workspace::root();
    measure::succeed(bench.eksynth("init --rust --path").arg(&root))?;
    // The same versions as ours, and downloaded before the clock starts.
    fs::copy(root.join("Cargo.lock"), bench.folder.join("Cargo.lock"))?;
    measure::succeed(cargo("fetch").current_dir(&bench.folder))?;

    let mut run = cargo("run");
    run.current_dir(&bench.folder).env("CARGO_TARGET_DIR", bench.folder.join("target"));
    run.env("CDK_OUTDIR", "eksynth.out");
    let clean = measure::time(&mut run)?;

    let main = bench.folder.join("src/main.rs");
    let [mut from, mut to] = INSTANCE_TYPES;
    let edit: Job<'_> = Box::new(|| {
        fs::write(&main, read(&main)?.replace(from, to))?;
        let time = measure::time(&mut run)?;
        let template = read(&bench.folder.join("eksynth.out/demo.template.json"))?;
        ensure!(template.contains(to) && !template.contains(from), "the edit had no effect");
        std::mem::swap(&mut from, &mut to);
        Ok(time)
    });
    let edited = medians(vec![edit])?[0];
    let rows = [("From a clean build", clean), ("After an edit", edited)];
    Ok(table(&["`cargo run`", "Time"], rows.map(|(name, time)| vec![name.into(), show(time)])))
}
