//! What waits for what, grouped by construct and without the arrows that others imply.

use std::collections::{BTreeSet, HashMap};

use eksynth::StackArtifact;
use eksynth::internal::{Outline, awaited};

use crate::terminal::count;

/// Each edge runs from what is created first to what waits for it.
#[derive(Default)]
pub(super) struct Graph {
    pub stacks: Vec<Item>,
    pub edges: Vec<(usize, usize)>,
    pub stack_edges: Vec<(usize, usize)>,
    items: usize,
}

/// A frame around other items, or else a box: a resource, or a construct that is folded.
pub(super) struct Item {
    pub number: usize,
    pub title: String,
    /// A box's type, or how many resources it holds.
    pub detail: String,
    pub children: Vec<Item>,
}

/// The number of the box that holds each logical ID.
type Boxes<'a> = HashMap<&'a str, usize>;

impl Graph {
    pub fn new(stacks: &[&StackArtifact], depth: usize) -> Self {
        let mut graph = Self::default();
        let mut numbers = HashMap::new();
        for stack in stacks {
            let number = graph.next_number();
            let outline = Outline::of_template(stack);
            let mut boxes = Boxes::new();
            let children = graph.children(&outline, depth, &mut boxes);
            let (title, detail) = (stack.name.clone(), count(boxes.len(), "resource"));
            graph.stacks.push(Item { number, title, detail, children });

            let edges = boxes.iter().flat_map(|(id, to)| {
                awaited(&stack.template, id).into_iter().map(|first| (boxes[first], *to))
            });
            graph.edges.extend(reduce(edges.filter(|(from, to)| from != to).collect()));
            numbers.insert(&stack.name, number);
            let earlier = stack.dependencies.iter().filter_map(|name| numbers.get(name));
            graph.stack_edges.extend(earlier.map(|first| (*first, number)));
        }
        graph.stack_edges = reduce(graph.stack_edges.into_iter().collect());
        graph
    }

    fn next_number(&mut self) -> usize {
        self.items += 1;
        self.items
    }

    fn children<'a>(
        &mut self,
        node: &Outline<'a>,
        depth: usize,
        boxes: &mut Boxes<'a>,
    ) -> Vec<Item> {
        node.children.iter().map(|(id, child)| self.item(id, child, depth, boxes)).collect()
    }

    fn item<'a>(
        &mut self,
        id: &str,
        node: &Outline<'a>,
        depth: usize,
        boxes: &mut Boxes<'a>,
    ) -> Item {
        let number = self.next_number();
        let mut item =
            Item { number, title: id.into(), detail: String::new(), children: Vec::new() };
        let mut resources = Vec::new();
        list_resources(node, &mut resources);
        if depth > 1 && resources.len() > 1 {
            let own = Outline { children: Default::default(), ..*node };
            item.children.extend(own.logical_id.map(|_| self.item(id, &own, 1, boxes)));
            item.children.extend(self.children(node, depth - 1, boxes));
            for child in item.children.iter_mut().filter(|child| child.title == "Resource") {
                child.title = id.into();
            }
            return item;
        }
        item.detail = match resources.as_slice() {
            [(_, resource_type)] => resource_type.trim_start_matches("AWS::").into(),
            _ => count(resources.len(), "resource"),
        };
        boxes.extend(resources.into_iter().map(|(logical_id, _)| (logical_id, number)));
        item
    }
}

fn list_resources<'a>(node: &Outline<'a>, found: &mut Vec<(&'a str, &'a str)>) {
    found.extend(node.logical_id.map(|id| (id, node.resource_type.unwrap_or_default())));
    node.children.values().for_each(|child| list_resources(child, found));
}

/// Drops each edge whose ends stay connected without it. One at a time, since folded constructs
/// can wait for each other, and in a circle every edge may seem to be implied.
fn reduce(mut edges: BTreeSet<(usize, usize)>) -> Vec<(usize, usize)> {
    for (from, to) in edges.clone() {
        edges.remove(&(from, to));
        let (mut pending, mut reached) = (vec![from], BTreeSet::new());
        while let Some(node) = pending.pop().filter(|_| !reached.contains(&to)) {
            let next = edges.range((node, 0)..=(node, usize::MAX)).map(|(_, next)| *next);
            pending.extend(next.filter(|next| reached.insert(*next)));
        }
        if !reached.contains(&to) {
            edges.insert((from, to));
        }
    }
    edges.into_iter().collect()
}

#[cfg(test)]
mod tests {
    use super::reduce;

    #[test]
    fn an_implied_edge_is_dropped() {
        assert_eq!(reduce([(1, 2), (2, 3), (3, 4), (1, 4)].into()), [(1, 2), (2, 3), (3, 4)]);
    }

    #[test]
    fn what_leads_into_a_circle_stays_connected() {
        assert_eq!(reduce([(1, 2), (1, 3), (2, 3), (3, 2)].into()), [(1, 3), (2, 3), (3, 2)]);
    }
}
