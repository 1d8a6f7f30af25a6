use std::fmt;

use crate::{Json, Text};

/// A JSON object, sorted by key.
#[derive(Clone, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Map(Vec<(Text, Json)>);

/// Up to this many entries, comparing lengths first beats a binary search.
const SCAN_LIMIT: usize = 16;

impl Map {
    /// An empty object.
    pub const fn new() -> Self {
        Self(Vec::new())
    }

    pub(crate) fn from_sorted(entries: Vec<(Text, Json)>) -> Self {
        Self(entries)
    }

    /// The number of entries.
    #[inline]
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether there are no entries.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Where `key` stands in the order of [`iter`](Self::iter).
    #[inline]
    pub fn position(&self, key: &str) -> Option<usize> {
        if self.len() <= SCAN_LIMIT {
            self.0.iter().position(|(name, _)| name == key)
        } else {
            self.search(key).ok()
        }
    }

    fn search(&self, key: &str) -> Result<usize, usize> {
        self.0.binary_search_by(|(name, _)| name.as_str().cmp(key))
    }

    /// The value under `key`.
    #[inline]
    pub fn get(&self, key: &str) -> Option<&Json> {
        self.position(key).map(|index| &self.0[index].1)
    }

    /// The value under `key`, for editing.
    pub fn get_mut(&mut self, key: &str) -> Option<&mut Json> {
        self.position(key).map(|index| &mut self.0[index].1)
    }

    /// The value under `key` for editing, added as `null` if it is missing.
    #[doc(hidden)]
    pub fn slot(&mut self, key: &str) -> &mut Json {
        let index = self.search(key).unwrap_or_else(|index| {
            self.0.insert(index, (key.into(), Json::Null));
            index
        });
        &mut self.0[index].1
    }

    /// Whether `key` is present.
    pub fn contains_key(&self, key: &str) -> bool {
        self.position(key).is_some()
    }

    /// Sets `key`, replacing any earlier value. To build a large object, `collect` instead.
    pub fn insert(&mut self, key: impl AsRef<str>, value: impl Into<Json>) {
        *self.slot(key.as_ref()) = value.into();
    }

    /// Takes `key` out.
    pub fn remove(&mut self, key: &str) -> Option<Json> {
        self.position(key).map(|index| self.0.remove(index).1)
    }

    /// Keeps only the entries for which `keep` is true.
    pub fn retain(&mut self, mut keep: impl FnMut(&str, &mut Json) -> bool) {
        self.0.retain_mut(|(key, value)| keep(key, value));
    }

    /// The entries in key order.
    #[inline]
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&str, &Json)> + Clone {
        self.0.iter().map(|(key, value)| (key.as_str(), value))
    }

    /// The entries in key order, for editing.
    pub fn iter_mut(&mut self) -> impl Iterator<Item = (&str, &mut Json)> {
        self.0.iter_mut().map(|(key, value)| (key.as_str(), value))
    }

    /// The keys in order.
    pub fn keys(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        self.iter().map(|(key, _)| key)
    }

    /// The values in key order.
    pub fn values(&self) -> impl ExactSizeIterator<Item = &Json> + Clone {
        self.iter().map(|(_, value)| value)
    }
}

/// Sorts entries by key. Of two with one key, the later wins.
pub(crate) fn sort_entries<V>(entries: &mut Vec<(Text, V)>) {
    if entries.is_sorted_by(|a, b| a.0.as_str() < b.0.as_str()) {
        return;
    }
    entries.reverse();
    entries.sort_by(|a, b| a.0.as_str().cmp(b.0.as_str()));
    entries.dedup_by(|a, b| a.0 == b.0);
}

impl<K: Into<Text>, V: Into<Json>> FromIterator<(K, V)> for Map {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(entries: I) -> Self {
        let entries = entries.into_iter();
        let mut entries = entries.map(|(k, v)| (k.into(), v.into())).collect();
        sort_entries(&mut entries);
        Self(entries)
    }
}

impl IntoIterator for Map {
    type Item = (Text, Json);
    type IntoIter = std::vec::IntoIter<(Text, Json)>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}

impl fmt::Debug for Map {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.iter()).finish()
    }
}
