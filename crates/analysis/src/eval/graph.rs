//! The order in which CloudFormation creates a stack's resources.

use eksynth_core::{Json, for_each_reference};

use super::Resource;
use super::stack::Stack;

impl<'a> Stack<'a> {
    /// For each resource, the positions of those that it refers to or names in `DependsOn`.
    pub fn edges(&'a self) -> &'a [Vec<usize>] {
        self.edges.get_or_init(|| self.declared().map(direct_prerequisites).collect())
    }
}

fn direct_prerequisites(resource: Resource<'_>) -> Vec<usize> {
    let mut edges = Vec::new();
    let mut add = |id| edges.extend(resource.stack.resource(id).map(|found| found.index));
    for_each_reference(resource.json(), &mut |reference| add(reference.target));
    resource.depends_on().iter().filter_map(Json::as_str).for_each(add);
    edges
}

impl<'a> Resource<'a> {
    /// What its `DependsOn` lists.
    pub fn depends_on(self) -> &'a [Json] {
        let written = self.json().get("DependsOn");
        written.map_or(&[], |json| json.as_array().unwrap_or(std::slice::from_ref(json)))
    }

    /// Whether it is created only after `other`. A resource of another stack is there already.
    pub fn waits_for(self, other: Self) -> bool {
        let reached = || {
            let edges = self.stack.edges();
            let mut reached = vec![false; edges.len()];
            let mut pending = edges[self.index].clone();
            while let Some(next) = pending.pop() {
                if !std::mem::replace(&mut reached[next], true) {
                    pending.extend(&edges[next]);
                }
            }
            reached
        };
        self.stack.number != other.stack.number
            || self.entry().prerequisites.get_or_init(reached)[other.index]
    }
}
