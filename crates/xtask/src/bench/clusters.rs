//! Many copies of one cluster: against other tools, and against ourselves.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

use super::measure::{self, Job, medians, show, show_ratio};
use super::output::{self, Census};
use super::{Bench, input, remove, table};
use crate::tools;
use crate::workspace::read;

/// A program that writes a template for each of some clusters.
struct Contender {
    name: String,
    clusters: usize,
    command: Command,
    output: PathBuf,
}

impl Contender {
    /// The command is given the output folder as its last argument.
    fn new(bench: &Bench, name: &str, clusters: usize, mut command: Command) -> Self {
        let folder = format!("{name} {clusters}").replace([',', ' '], "-");
        let output = bench.folder.join(folder);
        command.arg(&output);
        Self { name: name.into(), clusters, command, output }
    }

    fn eksynth(bench: &Bench, clusters: usize) -> Result<Self> {
        let file = format!("{clusters}.yaml");
        fs::write(bench.folder.join(&file), config(clusters)?)?;
        Ok(Self::new(bench, "eksynth", clusters, bench.eksynth(&format!("synth -f {file} -o"))))
    }

    fn troposphere(bench: &Bench, clusters: usize) -> Self {
        let mut python = tools::command("python");
        python.arg(input("troposphere_app.py")).arg(clusters.to_string());
        Self::new(bench, "troposphere", clusters, python)
    }

    fn cdk(bench: &Bench, clusters: usize, validates: bool) -> Self {
        let mut node = Command::new("node");
        node.arg(input("cdk_app.js")).arg(clusters.to_string());
        node.env("NODE_PATH", tools::node_modules()).env("CDK_VALIDATION", validates.to_string());
        let name = if validates { "CDK, validation on" } else { "CDK, validation off" };
        Self::new(bench, name, clusters, node)
    }

    /// A first run, which fills the caches. Checks what it wrote, and returns its peak memory.
    fn warm_up(&self, expected: &Census) -> Result<f64> {
        remove(&self.output)?;
        let memory = measure::peak_memory(&self.command)?;
        output::check(&self.output, self.clusters, expected)?;
        Ok(memory)
    }

    /// Each run starts without output, since eksynth would skip files that are up to date.
    fn job(&mut self) -> Job<'_> {
        Box::new(|| {
            remove(&self.output)?;
            measure::time(&mut self.command)
        })
    }
}

/// Every cluster is written out in full, so that there is as much to read as there can be.
fn config(clusters: usize) -> Result<String> {
    let file = read(&input("cluster.yaml"))?;
    let (head, body) = file.split_once("  cluster-0:").context("no `cluster-0`")?;
    let entries = (0..clusters).map(|number| format!("  cluster-{number}:{body}"));
    Ok(head.to_owned() + &entries.collect::<String>())
}

/// The resources that eksynth makes for the cluster, and so every contender must.
fn expected(bench: &Bench) -> Result<Census> {
    let mut eksynth = Contender::eksynth(bench, 1)?;
    measure::succeed(&mut eksynth.command)?;
    output::census(&eksynth.output.join("cluster-0.template.json"))
}

/// Starts the binary, then writes the files of `assembly` one after the other.
fn floor<'a>(bench: &'a Bench, assembly: &Path) -> Result<Job<'a>> {
    let files = output::files(assembly)?;
    let folder = bench.folder.join("floor");
    Ok(Box::new(move || {
        remove(&folder)?;
        let start = Instant::now();
        measure::succeed(&mut bench.eksynth("--version"))?;
        fs::create_dir(&folder)?;
        files.iter().try_for_each(|(name, content)| fs::write(folder.join(name), content))?;
        Ok(start.elapsed())
    }))
}

fn cells(time: Duration, base: Duration, memory: f64) -> [String; 3] {
    [show(time), show_ratio(time, base), format!("{memory:.0} MiB")]
}

pub fn compare(bench: &Bench) -> Result<String> {
    tools::install_packages()?;
    let expected = expected(bench)?;
    let mut rows: Vec<Vec<String>> = Vec::new();
    for clusters in [1, 100] {
        let mut contenders = [
            Contender::eksynth(bench, clusters)?,
            Contender::troposphere(bench, clusters),
            Contender::cdk(bench, clusters, false),
            Contender::cdk(bench, clusters, true),
        ];
        if rows.is_empty() {
            let names = contenders.iter().map(|it| it.name.as_str()).chain(["The floor"]);
            rows.extend(names.map(|name| vec![name.to_owned()]));
        }
        let memory = contenders.iter().map(|it| it.warm_up(&expected));
        let mut memory = memory.collect::<Result<Vec<_>>>()?;
        memory.push(measure::peak_memory(&bench.eksynth("--version"))?);

        let floor = floor(bench, &contenders[0].output)?;
        let times = medians(contenders.iter_mut().map(Contender::job).chain([floor]).collect())?;
        for ((row, time), memory) in rows.iter_mut().zip(&times).zip(memory) {
            row.extend(cells(*time, times[0], memory));
        }
    }
    let headings = ["", "1 cluster", "Ratio", "Memory", "100 clusters", "Ratio", "Memory"];
    let resources: usize = expected.values().sum();
    Ok(format!("Each cluster is a stack of {resources} resources.\n\n{}", table(&headings, rows)))
}

pub fn scale(bench: &Bench) -> Result<String> {
    let expected = expected(bench)?;
    let mut runs = [Contender::eksynth(bench, 100)?, Contender::eksynth(bench, 1000)?];
    let memory = runs.iter().map(|it| it.warm_up(&expected)).collect::<Result<Vec<_>>>()?;
    let times = medians(runs.iter_mut().map(Contender::job).collect())?;
    let rows = runs.iter().zip(&times).zip(memory).map(|((run, time), memory)| {
        [run.clusters.to_string()].into_iter().chain(cells(*time, times[0], memory)).collect()
    });
    Ok(table(&["Clusters", "Time", "Ratio", "Memory"], rows))
}
