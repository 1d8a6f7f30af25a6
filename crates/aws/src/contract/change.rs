//! What a deploy would change inside a cluster. It is found in the cluster, and judged by the diff.

use eksynth_core::Json;

/// How the text starts that stands for a value which only the deploy will tell.
pub const UNKNOWN_VALUE: &str = "(known after the deploy";

/// Whether some text in `json` holds an [`UNKNOWN_VALUE`].
pub fn has_unknown_value(json: &Json) -> bool {
    json.find(&|value| value.as_str().is_some_and(|text| text.contains(UNKNOWN_VALUE))).is_some()
}

/// A change to one Helm release or one object. It holds secrets as they are.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct KubernetesChange {
    /// The path of the release or the manifest.
    pub path: String,
    /// `KIND/NAMESPACE/NAME`, or `KIND/NAME`. A release has `NAMESPACE/NAME`.
    pub name: String,
    /// Whether it is to a release.
    pub is_release: bool,
    /// What happens.
    pub kind: ChangeKind,
    /// The object, or the release's chart and values; `null` if there is none.
    pub before: Json,
    /// The same afterwards.
    pub after: Json,
    /// The objects of a release that its upgrade deletes, where that is known.
    pub dropped: Vec<Json>,
    /// Why the cluster, as it is now, would not take the object.
    pub refusal: Option<String>,
    /// The object's namespace, if the cluster has none of that name now.
    pub missing_namespace: Option<String>,
}

impl KubernetesChange {
    /// A change of which nothing is known but what it is to, and what happens.
    pub fn new(path: &str, name: String, kind: ChangeKind) -> Self {
        Self {
            path: path.into(),
            name,
            is_release: false,
            kind,
            before: Json::Null,
            after: Json::Null,
            dropped: Vec::new(),
            refusal: None,
            missing_namespace: None,
        }
    }
}

/// What happens to a release or an object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ChangeKind {
    /// It is made.
    Add,
    /// It is edited in place.
    Modify,
    /// It is deleted and made again, since a field cannot change.
    Replace,
    /// It is deleted.
    Remove,
    /// Somebody else made it. It is edited, and is this stack's from then on.
    TakeOver,
}
