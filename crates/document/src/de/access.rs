//! Hands out the children of lists and maps, and gives their errors a place.

use std::any::type_name;
use std::cell::Cell;
use std::slice;

use serde::de::{DeserializeSeed, Error as _, MapAccess, SeqAccess};

use super::error::Problem;
use super::{Error, LeftOut, Reader};
use crate::{Entry, Node};

pub(super) struct Items<'a> {
    pub(super) rest: slice::Iter<'a, Node>,
    pub(super) left_out: &'a LeftOut,
}

impl<'de> SeqAccess<'de> for Items<'_> {
    type Error = Error;

    fn next_element_seed<T: DeserializeSeed<'de>>(
        &mut self,
        seed: T,
    ) -> Result<Option<T::Value>, Error> {
        let Some(item) = self.rest.find(|item| !self.left_out.has(item)) else { return Ok(None) };
        seed.deserialize(Reader::new(item, self.left_out))
            .map(Some)
            .map_err(|error| error.within(item, None))
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.rest.len())
    }
}

pub(super) struct Entries<'a> {
    rest: slice::Iter<'a, Entry>,
    left_out: &'a LeftOut,
    known: Option<&'static [&'static str]>,
    /// The entry whose key was read and, if that names a struct's field, the key's type.
    current: Option<(&'a Entry, Option<&'static str>)>,
}

impl<'a> Entries<'a> {
    pub(super) fn new(
        map: &'a Node,
        left_out: &'a LeftOut,
        known: Option<&'static [&'static str]>,
    ) -> Self {
        Self { rest: map.entries().iter(), left_out, known, current: None }
    }

    /// The next entry that is not left out, or the error that its key is unknown.
    fn next_entry(&mut self, key_type: &str) -> Result<Option<&'a Entry>, Error> {
        let is_left_out = |entry: &Entry| {
            let mut fields = self.left_out.when_empty.iter();
            self.left_out.has(&entry.value)
                || (entry.value.is_null()
                    && fields.any(|(owner, key)| *owner == key_type && key == entry.key()))
        };
        let Some(entry) = self.rest.find(|entry| !is_left_out(entry)) else { return Ok(None) };
        match self.known {
            Some(known) if !known.contains(&entry.key()) => {
                Err(Error::unknown_field(entry.key(), known).within_key(&entry.key, &entry.value))
            }
            _ => Ok(Some(entry)),
        }
    }
}

/// Gives the error in an entry's value its place. `field_of` is the key's type, if it names a field.
fn in_value(error: Error, entry: &Entry, field_of: Option<&'static str>) -> Error {
    let error = match (field_of, error.into_parts()) {
        (Some(owner), (problem, _))
            if entry.value.is_null() && !matches!(problem, Problem::UnknownKey(..)) =>
        {
            Error::new(Problem::EmptyField((owner, entry.key().into())))
        }
        (_, parts) => Error::from_parts(parts),
    };
    error.within(&entry.value, Some(&entry.key))
}

// These are compiled again for each type that is read, so they hold only what depends on it.
impl<'de> MapAccess<'de> for Entries<'_> {
    type Error = Error;

    fn next_key_seed<K: DeserializeSeed<'de>>(
        &mut self,
        seed: K,
    ) -> Result<Option<K::Value>, Error> {
        let key_type = type_name::<K>();
        let Some(entry) = self.next_entry(key_type)? else { return Ok(None) };
        let is_field = Cell::new(false);
        let key = seed.deserialize(Reader::key(&entry.key, self.left_out, &is_field));
        self.current = Some((entry, is_field.get().then_some(key_type)));
        key.map(Some).map_err(|error| error.within_key(&entry.key, &entry.value))
    }

    // Inlined, all the props of a cluster become one function, which takes a minute to optimize.
    #[inline(never)]
    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, seed: V) -> Result<V::Value, Error> {
        let (entry, field_of) = self.current.take().ok_or_else(|| Error::expected("a key"))?;
        let reader = Reader::value(&entry.value, self.left_out, field_of.is_some());
        seed.deserialize(reader).map_err(|error| in_value(error, entry, field_of))
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.rest.len())
    }
}
