//! One stack that grows to CloudFormation's limit of 500 resources.

use std::fs;
use std::time::Duration;

use anyhow::{Result, ensure};

use super::measure::{self, Job, medians, show};
use super::{Bench, input, output, remove, table};
use crate::workspace::read;

const TEAMS: [usize; 4] = [0, 8, 16, 24];
const APPS_PER_TEAM: usize = 5;
const COMMANDS: usize = 3;

/// The benchmark's cluster, and for each team a node group and some apps with a role and a queue.
/// From `revision` 0 to 1, each of those node groups and roles changes.
fn config(teams: usize, revision: usize) -> Result<String> {
    // The file ends within `managedNodeGroups`.
    let mut config = read(&input("cluster.yaml"))?;
    for team in 0..teams {
        config += &format!("      team-{team}: {{diskSize: {}}}\n", 100 + revision);
    }
    let mut accounts = String::from("    serviceAccounts:\n");
    let mut queues = String::from("    resources:\n");
    for app in 0..teams * APPS_PER_TEAM {
        let action = ["sqs:SendMessage", "sqs:ReceiveMessage"][revision];
        let statement = format!("Effect: Allow, Action: '{action}', Resource: !GetAtt Q{app}.Arn");
        accounts += &format!("      apps/app-{app}: {{policyStatements: [{{{statement}}}]}}\n");
        queues += &format!("      Q{app}: {{Type: AWS::SQS::Queue}}\n");
    }
    Ok(config + &accounts + &queues)
}

/// Returns the stack's number of resources, and the jobs that synthesize, check and diff it.
fn prepare(bench: &Bench, teams: usize) -> Result<(usize, [Job<'_>; COMMANDS])> {
    let [old, new] = ["old", "new"].map(|name| format!("{name}-{teams}"));
    for (revision, name) in [&old, &new].into_iter().enumerate() {
        fs::write(bench.folder.join(format!("{name}.yaml")), config(teams, revision)?)?;
        measure::succeed(&mut bench.eksynth(&format!("synth -f {name}.yaml -o {name}")))?;
    }
    let template = format!("{new}/cluster-0.template.json");
    let resources = output::census(&bench.folder.join(&template))?.values().sum();

    let mut synth = bench.eksynth(&format!("synth -f {new}.yaml -o scratch"));
    let mut check = bench.eksynth(&format!("check {template}"));
    let mut diff = bench.eksynth(&format!("diff -f {new}.yaml --against {old}"));
    let listing = String::from_utf8(measure::succeed(&mut diff)?.stdout)?;
    ensure!((0..teams).all(|team| listing.contains(&format!("team-{team}"))), "{listing}");
    let jobs: [Job<'_>; COMMANDS] = [
        Box::new(move || {
            remove(&bench.folder.join("scratch"))?;
            measure::time(&mut synth)
        }),
        Box::new(move || measure::time(&mut check)),
        Box::new(move || measure::time(&mut diff)),
    ];
    Ok((resources, jobs))
}

pub fn run(bench: &Bench) -> Result<String> {
    let stacks = TEAMS.into_iter().map(|teams| prepare(bench, teams));
    let (sizes, jobs): (Vec<_>, Vec<_>) = stacks.collect::<Result<_>>()?;
    let times = medians(jobs.into_iter().flatten().collect())?;
    let times: Vec<&[Duration]> = times.chunks(COMMANDS).collect();

    let rows = sizes.iter().zip(&times).map(|(size, row)| {
        let cells = row.iter().zip(times[0]).flat_map(|(time, smallest)| {
            let slope = (*size > sizes[0]).then(|| {
                let added = time.saturating_sub(*smallest) / (size - sizes[0]) as u32;
                format!("{} µs", added.as_micros())
            });
            [show(*time), slope.unwrap_or_default()]
        });
        [size.to_string()].into_iter().chain(cells).collect()
    });
    let each = "Per added resource";
    Ok(table(&["Resources", "`synth`", each, "`check`", each, "`diff`", each], rows))
}
