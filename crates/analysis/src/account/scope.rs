//! What a check of one stack can see.

use eksynth_aws::account::Inquiry;
use wildmatch::WildMatch;

use super::{Inspection, Prior, Run};
use crate::eval::{Cx, Resource, Val, is_symbol};
use crate::model::Subnet;

#[derive(Clone, Copy)]
pub(super) struct Scope<'s, 'a> {
    pub inspection: &'s Inspection<'s>,
    pub aws: &'s Inquiry<'s>,
    /// The stack that is checked.
    pub cx: Cx<'a>,
    /// All the run's stacks.
    pub new: &'s [Cx<'a>],
    /// What is deployed in the place of each.
    pub old: &'s [Cx<'a>],
}

impl<'s, 'a> Scope<'s, 'a> {
    pub fn run(self) -> &'s Run<'s> {
        &self.inspection.run
    }

    /// Whether it is known what is deployed in the place of the resource's stack.
    pub fn knows_prior(self, resource: Resource<'a>) -> bool {
        !matches!(self.run().stacks[resource.stack.number].prior, Prior::Unknown)
    }

    /// The resource as it is deployed.
    pub fn former(self, resource: Resource<'a>) -> Option<Resource<'a>> {
        let former = self.old[resource.stack.number].resource(resource.id())?;
        (former.exists() != Some(false)).then_some(former)
    }

    /// Whether the run certainly adds the resource.
    pub fn adds(self, resource: Resource<'a>) -> bool {
        self.knows_prior(resource) && self.former(resource).is_none()
    }

    /// Whether the run adds or edits the resource.
    pub fn changes(self, resource: Resource<'a>) -> bool {
        !resource.stack.is_account()
            && self.inspection.changes(resource.stack.number, resource.id())
    }

    pub fn may_adopt(self, resource: Resource<'a>) -> bool {
        self.run().stacks[resource.stack.number].adoptable.iter().any(|id| id == resource.id())
    }

    /// Whether a stack of the run may create something of this name.
    pub fn provides(self, type_name: &str, property: &'static str, name: &str) -> bool {
        may_hold(self.new, type_name, property, name)
    }

    /// Whether a stack of the run may hold something of this name already.
    pub fn holds(self, type_name: &str, property: &'static str, name: &str) -> bool {
        may_hold(self.old, type_name, property, name)
    }

    /// The ID of a zone that is given by name or by ID.
    pub fn zone_id(self, zone: &str) -> Option<&'s str> {
        let zones = self.aws.zones()?;
        zones.iter().find(|it| it.id == zone || it.name == zone).map(|it| it.id.as_str())
    }

    pub fn zone_of(self, subnet: &Subnet<'a>) -> Option<&'s str> {
        self.zone_id(subnet.zone?.0.text()?)
    }

    /// A zone for people to read: its name, and then its ID.
    pub fn show_zone(self, id: &str) -> String {
        let zone = self.aws.zones().into_iter().flatten().find(|zone| zone.id == id);
        zone.map_or_else(|| id.to_owned(), |zone| format!("{} ({id})", zone.name))
    }

    /// The account and region, for a message.
    pub fn place(self) -> String {
        format!("account {}, {}", self.run().account, self.run().region)
    }
}

fn may_hold(stacks: &[Cx<'_>], type_name: &str, property: &'static str, name: &str) -> bool {
    let may_be_it = |own: Val<'_>| match own.partial() {
        Some(own) => WildMatch::new_case_insensitive(&own.replace(is_symbol, "*")).matches(name),
        None => own.is_unknown(),
    };
    stacks.iter().flat_map(|stack| stack.possible(type_name)).any(|it| may_be_it(it.get(property)))
}

impl<'a> Val<'a> {
    /// The ID or ARN of something that exists already, whether or not it has a stand-in.
    pub(super) fn existing_id(self) -> Option<&'a str> {
        match self.reference() {
            Some((resource, None)) if resource.stack.is_account() => Some(resource.id()),
            _ => self.text(),
        }
    }
}
