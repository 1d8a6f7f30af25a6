//! Versions and images that a lock file holds still.

use std::collections::BTreeMap;

use eksynth_core::{Diagnostic, Scope, object};

use crate::codes::STALE_LOCK;
use crate::support::keywords;

keywords! {
    /// What a pin holds still.
    PinKind {
        /// An add-on's version, by the add-on's name.
        Addon = "addon",
        /// A managed node group's release version, by image type.
        ReleaseVersion = "releaseVersion",
        /// A self-managed node group's image ID, by image type.
        Image = "image",
    }
}

/// One stack's pins. Constructs use a pin wherever their props name no version or image.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Pins(BTreeMap<(PinKind, String), BTreeMap<String, String>>);

impl Pins {
    /// No pins.
    pub fn new() -> Self {
        Self::default()
    }

    /// Pins `name` to `value` for one Kubernetes version.
    pub fn insert(&mut self, kind: PinKind, name: &str, kubernetes_version: &str, value: &str) {
        let by_version = self.0.entry((kind, name.to_owned())).or_default();
        by_version.insert(kubernetes_version.to_owned(), value.to_owned());
    }

    /// Makes these the pins of the stack that `scope` is in.
    pub fn apply(self, scope: &mut Scope<'_>) {
        *scope.state_mut(&scope.node().stack()) = self;
    }
}

/// The pinned value, if any. Also tells `eksynth lock` to look it up. Call it in a deferred step.
pub(crate) fn pinned(
    scope: &mut Scope<'_>,
    kind: PinKind,
    name: &str,
    kubernetes_version: &str,
) -> Option<String> {
    let request = object! { "kind" => kind.as_str(), "kubernetesVersion" => kubernetes_version, "name" => name };
    scope.attach("pins", request);
    let by_version = scope.state::<Pins>(&scope.node().stack())?.0.get(&(kind, name.to_owned()))?;
    if let Some(value) = by_version.get(kubernetes_version) {
        return Some(value.clone());
    }
    let locked_for = by_version.keys().next_back()?;
    let message = format!(
        "eksynth.lock pins {name} for Kubernetes {locked_for}, but it is needed for {kubernetes_version}"
    );
    let stale = Diagnostic::new(&STALE_LOCK, message).help("run `eksynth lock --update`");
    // Without the pin the template is sound, and `eksynth lock` must be able to run a program.
    scope.report(stale.allowable());
    None
}
