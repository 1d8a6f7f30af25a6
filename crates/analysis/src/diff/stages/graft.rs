//! Builds a stage's template: one side of a comparison, with a few values from the other.

use eksynth_core::{Json, Template, awaited};
use rustc_hash::FxHashSet;

use crate::diff::compare::{Comparison, same};
use crate::diff::resolve::Side;
use crate::diff::uses::{Use, uses};

pub(super) struct Graft<'a> {
    comparison: &'a Comparison<'a>,
    stock: &'a Side<'a>,
    donor: &'a Side<'a>,
    /// `None` until something is changed.
    template: Option<Template>,
    has_changed: bool,
}

impl<'a> Graft<'a> {
    /// The old template, to bring new values forward into.
    pub fn ahead(comparison: &'a Comparison<'a>) -> Self {
        Self {
            comparison,
            stock: comparison.old,
            donor: comparison.new,
            template: None,
            has_changed: false,
        }
    }

    /// The new template, to hold old values back in.
    pub fn behind(comparison: &'a Comparison<'a>) -> Self {
        Self {
            comparison,
            stock: comparison.new,
            donor: comparison.old,
            template: None,
            has_changed: false,
        }
    }

    /// Takes over the other side's value, unless it needs something that this side lacks.
    pub fn take(&mut self, id: &str, at: &str) -> bool {
        let value_in = |template: &'a Template| {
            template.json()["Resources"][id].pointer(at).unwrap_or(&Json::Null)
        };
        // A parameter may serve several stages, so its value stands in where it is about to change.
        let spellings = [value_in(self.donor.written), value_in(&self.donor.resolved)];
        let Some(value) =
            spellings.into_iter().find(|it| uses(it).into_iter().all(|used| self.offers(used, id)))
        else {
            return false;
        };
        let is_set = self.set(id, at, value.clone());
        for name in uses(value).into_iter().map(Use::name).filter(|_| is_set) {
            let parameter = self.donor.written.section("Parameters").get(name);
            if let Some(parameter) = parameter.filter(|_| self.brings_parameter(name)) {
                self.put(&format!("/Parameters/{name}"), parameter.clone());
            }
        }
        is_set
    }

    /// Sets a resource's value, or with `null` removes it. False if that changes nothing.
    pub fn set(&mut self, id: &str, at: &str, value: Json) -> bool {
        let at = eksynth_core::pointer::child("/Resources", id) + at;
        !same(self.current().json().pointer(&at).unwrap_or(&Json::Null), &value)
            && self.put(&at, value)
    }

    /// Whether any value has been taken or set.
    pub fn has_changed(&self) -> bool {
        self.has_changed
    }

    fn put(&mut self, at: &str, value: Json) -> bool {
        let json = self.template.get_or_insert_with(|| self.stock.written.clone()).json_mut();
        let is_put = match value {
            Json::Null => json.remove_pointer(at).is_some(),
            value => json.pointer_slot(at).map(|slot| *slot = value).is_some(),
        };
        self.has_changed |= is_put;
        is_put
    }

    fn current(&self) -> &Template {
        self.template.as_ref().unwrap_or(self.stock.written)
    }

    fn brings_parameter(&self, name: &str) -> bool {
        let stock = self.stock.written;
        let is_free = !stock.section("Parameters").contains_key(name)
            && !stock.resources().contains_key(name);
        let is_live = self.donor.live_sizes.contains(name) && self.stock.live_sizes.contains(name);
        self.donor.written.section("Parameters").contains_key(name) && (is_free || is_live)
    }

    /// Whether `user` can use this here, and get the value that it gets on the other side.
    fn offers(&self, used: Use<'_>, user: &str) -> bool {
        match used {
            Use::Reference(name, _) if self.brings_parameter(name) => true,
            _ if self.comparison.moves(used) => false,
            Use::Reference(id, _) => !self.waits_for(id, user),
            _ => true,
        }
    }

    fn waits_for(&self, id: &str, other: &str) -> bool {
        let resources = &self.current().json()["Resources"];
        let mut seen = FxHashSet::default();
        let mut open = vec![id];
        while let Some(id) = open.pop() {
            if id == other {
                return true;
            }
            open.extend(awaited(&resources[id]).into_iter().filter(|it| seen.insert(*it)));
        }
        false
    }

    /// The template, without the parameters that only the values given up were using.
    pub fn finish(self) -> Template {
        let Some(mut template) = self.template else { return self.stock.written.clone() };
        let names = |it: &Template| -> FxHashSet<String> {
            uses(it.json()).into_iter().map(|used| used.name().to_owned()).collect()
        };
        if let Some(parameters) = template.json().get("Parameters").and_then(Json::as_object) {
            let before = names(self.stock.written);
            let after = names(&template);
            let mut parameters = parameters.clone();
            let stays = |name: &str| self.donor.written.section("Parameters").contains_key(name);
            parameters
                .retain(|name, _| after.contains(name) || !before.contains(name) || stays(name));
            template.json_mut().remove_pointer("/Parameters");
            if let Some(json) =
                template.json_mut().as_object_mut().filter(|_| !parameters.is_empty())
            {
                json.insert("Parameters", parameters);
            }
        }
        template
    }
}
