//! The clusters that a stack puts things into, and the way to each.

use std::collections::BTreeMap;

use eksynth_analysis::diff::{Action, Change, StackDiff, one_line};
use eksynth_aws::contract::{ClusterRef, KubernetesPlan, UNKNOWN_VALUE, outputs};
use eksynth_core::{DYNAMIC_REFERENCE, Json, StackArtifact};
use eksynth_deploy::{Error, Result};
use eksynth_kube::{Neighbour, Wanted};

pub fn changes_output(diff: &StackDiff, name: &str) -> bool {
    diff.changes
        .iter()
        .any(|change| change.type_name == Change::OUTPUT && change.logical_id == name)
}

/// One cluster, and what one stack wants in it.
#[derive(Clone)]
pub struct Site {
    pub cluster: ClusterRef,
    pub plan: KubernetesPlan,
    /// The name of a cluster that the stack is leaving, to which the assembly no longer leads.
    pub former_name: Option<String>,
}

impl Site {
    /// A stack's own clusters are among them even if it wants nothing there, since it may have
    /// before.
    pub fn all(stack: &StackArtifact) -> Result<Vec<Self>> {
        let plans = KubernetesPlan::of(stack).map_err(|error| Error::refused(error.to_string()))?;
        let own: Vec<_> = outputs::own_clusters(stack).collect();
        let mut sites = Vec::new();
        for plan in plans {
            // An assembly of format 1 does not say which cluster its objects are for.
            let only_one = own.first().filter(|_| own.len() == 1);
            if let Some(cluster) = plan.cluster.as_ref().or(only_one).cloned() {
                sites.push(Self { cluster, plan, former_name: None });
            }
        }
        for cluster in own {
            if sites.iter().all(|site| site.cluster != cluster) {
                sites.push(Self::empty(cluster));
            }
        }
        Ok(sites)
    }

    /// A cluster in which nothing is wanted.
    pub fn empty(cluster: ClusterRef) -> Self {
        let plan = KubernetesPlan { cluster: None, steps: Vec::new() };
        Self { cluster, plan, former_name: None }
    }

    /// Joins the sites that `named` shows to be one cluster. A stack has one inventory there, so a
    /// visit with only a part of what it wants would remove the rest.
    pub fn joined(mut named: Vec<(Option<String>, Self)>, stacks: &[StackArtifact]) -> Vec<Self> {
        // The first stands for all, and the one that creates the cluster knows the most about it.
        named
            .sort_by_key(|(_, site)| (site.resource(stacks).is_none(), site.plan.steps.is_empty()));
        let mut joined: Vec<(Option<String>, Self)> = Vec::new();
        for (name, site) in named {
            match joined.iter_mut().find(|(other, _)| name.is_some() && *other == name) {
                Some((_, first)) => first.plan.steps.extend(site.plan.steps),
                None => joined.push((name, site)),
            }
        }
        joined.into_iter().map(|(_, site)| site).collect()
    }

    fn home<'s>(&self, stacks: &'s [StackArtifact]) -> Option<&'s StackArtifact> {
        stacks.iter().find(|stack| stack.name == self.cluster.stack)
    }

    /// The cluster's resource, if one of `stacks` creates it.
    pub fn resource<'s>(&self, stacks: &'s [StackArtifact]) -> Option<&'s Json> {
        let template = self.home(stacks)?.template.json();
        Some(&template["Resources"][self.logical_id(template)?])
    }

    /// The cluster's name, if `stacks` spell it out.
    pub fn literal_name<'s>(&self, stacks: &'s [StackArtifact]) -> Option<&'s str> {
        match self.resource(stacks) {
            Some(cluster) => literal(&cluster["Properties"]["Name"]),
            None => literal_output(self.home(stacks)?, &self.output_name(outputs::CLUSTER_NAME)),
        }
    }

    /// The name of one of the cluster's [`outputs`] in its stack.
    pub fn output_name(&self, name: &str) -> String {
        format!("{}{name}", self.cluster.output_prefix)
    }

    /// The logical ID of the cluster, if `template` creates it.
    pub fn logical_id<'t>(&self, template: &'t Json) -> Option<&'t str> {
        let id = template["Outputs"][&*self.output_name(outputs::CLUSTER_NAME)]["Value"]["Ref"]
            .as_str()?;
        template["Resources"].get(id).map(|_| id)
    }

    /// Whether `diff` makes the cluster, or puts a new one in its place.
    pub fn is_made_by(&self, stack: &StackArtifact, diff: &StackDiff) -> bool {
        let id =
            self.logical_id(stack.template.json()).filter(|_| self.cluster.stack == stack.name);
        let mut changes = diff.changes.iter();
        changes.any(|it| Some(&*it.logical_id) == id && it.action != Action::Modify)
    }

    /// Whether `diff` gives a declared cluster another name, which only the deploy will tell.
    pub fn is_renamed_by(&self, stack: &StackArtifact, diff: &StackDiff) -> bool {
        let name = self.output_name(outputs::CLUSTER_NAME);
        let is_declared_here = self.cluster.stack == stack.name
            && self.former_name.is_none()
            && self.logical_id(stack.template.json()).is_none();
        is_declared_here && literal_output(stack, &name).is_none() && changes_output(diff, &name)
    }

    /// What is wanted, with a stand-in for each output that is not among `known`.
    pub fn wanted(&self, stack: &StackArtifact, known: &BTreeMap<String, String>) -> Vec<Wanted> {
        Wanted::all(&self.plan, |name| {
            let known = known.get(name).map(String::as_str).or(literal_output(stack, name));
            known.map_or_else(
                || format!("{UNKNOWN_VALUE}: {})", expression(stack, name)),
                Into::into,
            )
        })
    }
}

/// What gives an output its value, such as `${Vpc}`.
pub fn expression(stack: &StackArtifact, output: &str) -> String {
    one_line(&stack.template.json()["Outputs"][output]["Value"])
}

pub fn literal_output<'a>(stack: &'a StackArtifact, name: &str) -> Option<&'a str> {
    literal(&stack.template.json()["Outputs"][name]["Value"])
}

fn literal(value: &Json) -> Option<&str> {
    value.as_str().filter(|text| !text.contains(DYNAMIC_REFERENCE))
}

/// What each stack wants, in whichever cluster. One whose plan cannot be read is left out.
pub fn neighbours(stacks: &[StackArtifact]) -> Vec<Neighbour> {
    let neighbour = |stack: &StackArtifact| {
        let sites = Site::all(stack).ok()?;
        let wanted = sites.iter().flat_map(|site| site.wanted(stack, &BTreeMap::new()));
        Some(Neighbour::new(&stack.stack_name, wanted.collect()))
    };
    stacks.iter().filter_map(neighbour).collect()
}
