//! What a diff is made from, and what it is made of.

use std::collections::BTreeMap;

use eksynth_core::{Diagnostic, Json, Template, pointer};

use super::{Names, readable};

/// A stack as it stands.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Deployed {
    /// Its template.
    pub template: Template,
    /// The tags of the stack itself.
    pub tags: BTreeMap<String, String>,
    /// Its parameters' values; for an SSM type, the parameter's name. Others have their defaults.
    pub parameters: BTreeMap<String, String>,
    /// The names of the stacks that import each of its exports, by the output's logical ID.
    pub importers: BTreeMap<String, Vec<String>>,
    /// Whether the template has `?` for every non-ASCII character, as `GetTemplate` returns it.
    pub ascii_only: bool,
    /// How many nodes each node group runs, by logical ID, where that is known.
    pub node_counts: BTreeMap<String, u32>,
    /// The image that each launch template of a [floating group](super::floating_groups) has
    /// resolved to, by logical ID, where that is known.
    pub images: BTreeMap<String, String>,
}

impl Deployed {
    /// A stack of which only the exact template is known.
    pub fn new(template: Template) -> Self {
        Self { template, ..Self::default() }
    }
}

/// What the user gives and accepts.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// The constructs whose loss is accepted, by path, with or without the stack's name.
    pub allow_destroy: Vec<String>,
    /// The codes that are accepted besides the stack's own allowances. No code accepts a loss.
    pub allow: Vec<String>,
    /// The values given for parameters. They win over defaults and deployed values.
    pub parameters: BTreeMap<String, String>,
}

/// Everything that an update does to one stack.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct StackDiff {
    /// The name that files and the command line know the stack by.
    pub name: String,
    /// What happens to the stack as a whole; `None` if nothing does.
    pub action: Option<Action>,
    /// Resources in the order of their paths, then the rest of the template.
    pub changes: Vec<Change>,
    /// Errors, then warnings, without those that are accepted.
    pub findings: Vec<Diagnostic>,
    /// What the update destroys that needs consent, whether or not it has it.
    pub losses: Vec<Loss>,
    /// Permissions and firewall rules that come and go.
    pub security: Vec<SecurityChange>,
    /// The updates to run in turn. The last holds the target; there is none without changes.
    pub stages: Vec<Stage>,
    /// The words for its logical IDs and imports.
    pub names: Names,
}

impl StackDiff {
    /// Whether a finding forbids the update.
    pub fn has_errors(&self) -> bool {
        self.findings.iter().any(Diagnostic::is_error)
    }
}

/// What happens to a resource.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Action {
    /// It is created.
    Add,
    /// It leaves the stack.
    Remove,
    /// It is edited in place.
    Modify,
    /// A new one takes its place.
    Replace,
}

impl Action {
    /// `add`, `remove`, `modify` or `replace`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Add => "add",
            Self::Remove => "remove",
            Self::Modify => "modify",
            Self::Replace => "replace",
        }
    }
}

/// A change to one resource, to another entry of the template, or to the stack's own settings.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Change {
    /// Its key in the template; for the stack's own settings, the stack's name.
    pub logical_id: String,
    /// Its construct path, or `STACK/LOGICAL_ID` where the template records none.
    pub path: String,
    /// A resource's type; else `Output`, `Parameter`, `Condition`, `Mapping` or `Stack`.
    pub type_name: String,
    /// What happens to it.
    pub action: Action,
    /// Whether the group stays but its nodes are exchanged.
    pub rolls_nodes: bool,
    /// Whether the removed or replaced resource is left in the account.
    pub retained: bool,
    /// What differs. Empty for an addition or a removal.
    pub properties: Vec<PropertyChange>,
}

impl Change {
    /// The type of a change to an output.
    pub const OUTPUT: &str = "Output";
    /// The type of a change to the stack's own settings, such as its tags.
    pub const STACK: &str = "Stack";

    pub(super) fn new(logical_id: &str, path: String, type_name: &str, action: Action) -> Self {
        Self {
            logical_id: logical_id.to_owned(),
            path,
            type_name: type_name.to_owned(),
            action,
            rolls_nodes: false,
            retained: false,
            properties: Vec::new(),
        }
    }

    /// Whether it is a change to a resource.
    pub fn is_resource(&self) -> bool {
        self.type_name.contains("::")
    }

    /// Whether something differs at, above or below this pointer.
    pub(super) fn touches(&self, at: &str) -> bool {
        self.properties.iter().any(|property| property.overlaps(at))
    }
}

/// One value that differs, or that reads the same and will resolve to something else.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PropertyChange {
    /// A JSON Pointer from the top of the resource, such as `/Properties/Version`.
    pub pointer: String,
    /// The old value, with secrets masked; `null` if there was none.
    pub before: Json,
    /// The new value, with secrets masked; `null` if there is none.
    pub after: Json,
    /// For a value that reads the same, what changes it: a resource's or parameter's path, or the
    /// name of an export, condition or mapping.
    pub cause: Option<String>,
    /// Whether this alone would replace the resource.
    pub replaces: bool,
}

impl PropertyChange {
    /// Both values as lines to compare: user data decoded, JSON in a string opened up, and
    /// references written as `${Cluster.Endpoint}`. A missing value is empty.
    pub fn readable(&self) -> (String, String) {
        let is_user_data = self.pointer.ends_with("/UserData");
        (readable::lines(&self.before, is_user_data), readable::lines(&self.after, is_user_data))
    }

    /// Whether it lies at, above or below this pointer, in which `*` is any item of a list.
    pub(super) fn overlaps(&self, at: &str) -> bool {
        let mut steps = pointer::segments(&self.pointer).zip(pointer::segments(at));
        steps.all(|(own, other)| own == other || other == "*")
    }
}

/// A resource whose removal or replacement needs consent.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Loss {
    /// The resource.
    pub logical_id: String,
    /// The path that accepts the loss: its own construct's, or that of the cluster or VPC that
    /// takes it along.
    pub path: String,
    /// Whether [`Options::allow_destroy`] accepts it.
    pub accepted: bool,
    /// The path of its own construct.
    pub(super) construct: String,
    /// Every spelling of that path.
    pub(super) names: Vec<String>,
}

/// A permission or firewall rule that an update grants or withdraws.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct SecurityChange {
    /// Which table it belongs in.
    pub kind: SecurityKind,
    /// The path of the resource that holds it.
    pub path: String,
    /// Whether it comes or goes.
    pub added: bool,
    /// The rule on one line, such as `Allow s3:GetObject on *`.
    pub rule: String,
}

/// What a [`SecurityChange`] governs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum SecurityKind {
    /// IAM policies and trust, and access to the Kubernetes API.
    Iam,
    /// Security group rules, and the cluster's public endpoint.
    Network,
}

/// One stack update of several.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stage {
    /// What it does.
    pub description: String,
    /// The logical IDs of its changes.
    pub logical_ids: Vec<String>,
    /// The whole template to deploy.
    pub template: Template,
    /// The whole set of stack tags to deploy it with: the old ones until their turn comes.
    pub tags: BTreeMap<String, String>,
    /// The parameters to deploy with `UsePreviousValue`. The others take the given value, or
    /// else their defaults.
    pub kept_parameters: Vec<String>,
    /// The managed node groups that it rolls. Nothing else about them may change in this stage,
    /// not even a parameter that holds the desired size.
    pub rolled_groups: Vec<String>,
    /// Whether it is split off because nothing else may happen beside it.
    pub stands_alone: bool,
}
