//! `eksynth.lock`: the versions and images that stay as they are until asked to move.

use std::collections::BTreeMap;

use eksynth_core::{Diagnostic, Json, Scope};
use eksynth_document::{Document, Node, quote, to_yaml};
use eksynth_eks::{PinKind, Pins};
use serde::Deserialize;

use crate::codes::LOCK_FORMAT;

const FORMAT_VERSION: u32 = 1;
const HEADER: &str =
    "# Written by `eksynth lock`. Commit it; `eksynth lock --update` moves the pins.\n";

/// By Kubernetes version, then kind, then name.
type StackPins = BTreeMap<String, BTreeMap<PinKind, BTreeMap<String, String>>>;

/// The add-on versions and images that `eksynth lock` pinned, for every stack.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Lock {
    stacks: BTreeMap<String, StackPins>,
}

/// One pin of a [`Lock`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Pin<'a> {
    /// The stack's key.
    pub stack: &'a str,
    /// What it holds still.
    pub kind: PinKind,
    /// The add-on's name, or the image type.
    pub name: &'a str,
    /// The Kubernetes version that it was looked up for.
    pub kubernetes_version: &'a str,
    /// The version or image ID.
    pub value: &'a str,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct LockFile {
    #[expect(dead_code, reason = "checked before the rest is read")]
    format_version: u32,
    #[serde(default)]
    stacks: BTreeMap<String, StackPins>,
}

impl Lock {
    /// The file's name, beside the config.
    pub const FILE_NAME: &'static str = "eksynth.lock";

    /// A lock with no pins.
    pub fn new() -> Self {
        Self::default()
    }

    /// Reads a lock file's bytes. `name` is how diagnostics call the file.
    ///
    /// # Errors
    /// If it is malformed, or in a format that this release does not know.
    #[doc(hidden)]
    pub fn read(name: impl Into<String>, bytes: &[u8]) -> Result<Self, Vec<Diagnostic>> {
        Self::from_document(&Document::read(name, bytes)?)
    }

    #[doc(hidden)]
    pub fn from_document(document: &Document) -> Result<Self, Vec<Diagnostic>> {
        let name = document.source().name();
        let (message, help) = match document.root().get("formatVersion").and_then(Node::as_str) {
            Some(version) if version.parse() == Ok(FORMAT_VERSION) => {
                let file: LockFile = document.deserialize(document.root())?;
                let mut lock = Self { stacks: file.stacks };
                lock.retain(|_| true);
                return Ok(lock);
            }
            Some(version) => (
                format!(
                    "{name} has format version {}, and this eksynth reads only {FORMAT_VERSION}",
                    quote(version)
                ),
                "upgrade eksynth to the release that wrote it",
            ),
            None => (
                format!("{name} has no `formatVersion`, so it is no lock file"),
                "restore it from version control, or delete it and run `eksynth lock`",
            ),
        };
        Err(vec![
            Diagnostic::new(&LOCK_FORMAT, message).help(help).at(document.locate("/formatVersion")),
        ])
    }

    /// The pinned version or image, if there is one.
    #[doc(hidden)]
    pub fn get(
        &self,
        stack: &str,
        kind: PinKind,
        name: &str,
        kubernetes_version: &str,
    ) -> Option<&str> {
        Some(self.stacks.get(stack)?.get(kubernetes_version)?.get(&kind)?.get(name)?)
    }

    /// Adds a pin, or moves it.
    #[doc(hidden)]
    pub fn insert(
        &mut self,
        stack: &str,
        kind: PinKind,
        name: &str,
        kubernetes_version: &str,
        value: &str,
    ) {
        let by_kind = self
            .stacks
            .entry(stack.into())
            .or_default()
            .entry(kubernetes_version.into())
            .or_default();
        by_kind.entry(kind).or_default().insert(name.into(), value.into());
    }

    /// Every pin, sorted by stack.
    #[doc(hidden)]
    pub fn pins(&self) -> impl Iterator<Item = Pin<'_>> {
        self.stacks.iter().flat_map(|(stack, pins)| pins_of(stack, pins))
    }

    /// Keeps only the pins for which `keep` is true.
    #[doc(hidden)]
    pub fn retain(&mut self, mut keep: impl FnMut(Pin<'_>) -> bool) {
        let before = std::mem::take(self);
        for pin in before.pins().filter(|pin| keep(*pin)) {
            self.insert(pin.stack, pin.kind, pin.name, pin.kubernetes_version, pin.value);
        }
    }

    /// The file's text. Equal locks give the same bytes.
    #[doc(hidden)]
    pub fn to_text(&self) -> String {
        fn object<'a, K: 'a, V: 'a>(
            map: &'a BTreeMap<K, V>,
            entry: impl Fn(&'a K, &'a V) -> (&'a str, Json),
        ) -> Json {
            Json::Object(map.iter().map(|(key, value)| entry(key, value)).collect())
        }
        let names = |names| object(names, |name: &String, value: &String| (name, value.into()));
        let kinds = |kinds| object(kinds, |kind: &PinKind, pins| (kind.as_str(), names(pins)));
        let versions = |versions| object(versions, |version: &String, pins| (version, kinds(pins)));
        let stacks = object(&self.stacks, |stack, pins| (stack, versions(pins)));
        let file = [("formatVersion", FORMAT_VERSION.into()), ("stacks", stacks)];
        HEADER.to_owned() + &to_yaml(&Json::Object(file.into_iter().collect()))
    }

    /// Gives the stack that `scope` is in the pins that are under its name.
    pub fn apply(&self, scope: &mut Scope<'_>) {
        let Some((stack, locked)) = self.stacks.get_key_value(scope.stack().id()) else { return };
        let mut pins = Pins::new();
        for pin in pins_of(stack, locked) {
            pins.insert(pin.kind, pin.name, pin.kubernetes_version, pin.value);
        }
        pins.apply(scope);
    }
}

fn pins_of<'a>(stack: &'a str, pins: &'a StackPins) -> impl Iterator<Item = Pin<'a>> {
    let kinds = pins.iter().flat_map(|(version, kinds)| {
        kinds.iter().map(move |(kind, names)| (version, *kind, names))
    });
    kinds.flat_map(move |(kubernetes_version, kind, names)| {
        names.iter().map(move |(name, value)| Pin { stack, kind, name, kubernetes_version, value })
    })
}
