//! The function calls of a template, and the order that they put its resources in.

use eksynth_core::{Json, any_word, for_each_name};

use super::{Resource, Stack};

/// What one walk over the resources, outputs and conditions finds, in every branch.
#[derive(Default)]
pub(crate) struct Calls<'a> {
    /// Each `Ref`, and each object with a key that starts with `Fn::`.
    pub calls: Vec<&'a Json>,
    pub references: Vec<Reference<'a>>,
    /// Each text that holds `${`, other than what an `Fn::Sub` fills in.
    pub unsubstituted: Vec<&'a Json>,
    /// For each resource, the positions of those that it refers to or names in `DependsOn`.
    pub edges: Vec<Vec<usize>>,
}

/// A name in a `Ref`, `Fn::GetAtt` or `Fn::Sub`.
pub(crate) struct Reference<'a> {
    pub name: &'a str,
    pub attribute: Option<&'a str>,
    /// The resource of that name.
    pub target: Option<Resource<'a>>,
    pub call: &'a Json,
    pub holder: Holder<'a>,
    /// Whether it lies in no `Fn::If`, or only in branches that are certainly taken.
    pub taken: bool,
}

#[derive(Clone, Copy)]
pub(crate) enum Holder<'a> {
    Resource(Resource<'a>),
    Output(&'a Json),
    Condition,
}

impl<'a> Stack<'a> {
    pub fn calls(&'a self) -> &'a Calls<'a> {
        self.calls.get_or_init(|| {
            let mut found = Calls::default();
            for resource in self.declared() {
                let first = found.references.len();
                self.walk(resource.json(), Holder::Resource(resource), true, &mut found);
                let referred = found.references[first..].iter().filter_map(|it| it.target);
                let named =
                    resource.depends_on().iter().filter_map(|id| self.resource(id.as_str()?));
                found.edges.push(referred.chain(named).map(|target| target.index).collect());
            }
            let written = |section: &str| {
                self.json()[section].entries().filter(|(id, _)| !id.starts_with("Fn::"))
            };
            for (_, output) in written("Outputs") {
                self.walk(output, Holder::Output(output), true, &mut found);
            }
            for (_, condition) in written("Conditions") {
                self.walk(condition, Holder::Condition, true, &mut found);
            }
            found
        })
    }

    fn walk(&'a self, json: &'a Json, holder: Holder<'a>, taken: bool, found: &mut Calls<'a>) {
        let map = match json {
            Json::Object(map) => map,
            Json::Array(items) => {
                return items.iter().for_each(|item| self.walk(item, holder, taken, found));
            }
            Json::String(text) if any_word(text, |word| word.has(b'$')) && text.contains("${") => {
                return found.unsubstituted.push(json);
            }
            _ => return,
        };
        for (key, value) in map.iter() {
            if key.starts_with("Fn::") || (key == "Ref" && map.len() == 1) {
                if key.starts_with("Fn::ForEach") || key == "Fn::Transform" {
                    continue;
                }
                found.calls.push(json);
                for_each_name(key, value, |name, attribute| {
                    let target = self.resource(name);
                    found.references.push(Reference {
                        name,
                        attribute,
                        target,
                        call: json,
                        holder,
                        taken,
                    });
                });
            }
            match (key, value) {
                ("Fn::If", Json::Array(arguments)) => {
                    let condition = value[0].as_str().and_then(|name| self.condition(name));
                    for (index, branch) in arguments.iter().enumerate() {
                        self.walk(branch, holder, taken && condition == Some(index == 1), found);
                    }
                }
                ("Fn::Sub", Json::String(_)) => {}
                ("Fn::Sub", Json::Array(arguments)) => {
                    let others = arguments.iter().filter(|it| it.as_str().is_none());
                    others.for_each(|argument| self.walk(argument, holder, taken, found));
                }
                _ => self.walk(value, holder, taken, found),
            }
        }
    }
}

impl<'a> Resource<'a> {
    /// What its `DependsOn` lists.
    pub fn depends_on(self) -> &'a [Json] {
        eksynth_core::depends_on(self.json())
    }

    /// Whether it is created only after `other`. A resource of another stack is there already.
    pub fn waits_for(self, other: Self) -> bool {
        let reached = || {
            let edges = &self.stack.calls().edges;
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
