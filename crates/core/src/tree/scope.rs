use std::collections::BTreeMap;
use std::collections::hash_map::Entry;
use std::fmt;
use std::panic::Location;

use super::{App, Attached, Construct, Element, Extras, Handle, Node, NodeData, StackData};
use crate::codes::{DUPLICATE_ID, INVALID_ID};
use crate::{Diagnostic, Section, StackSettings, Text, ToValue, Value, logical_id};

/// The one mutable cursor into the tree. It stands at a stack or at a construct.
pub struct Scope<'app> {
    pub(crate) app: &'app mut App,
    pub(crate) node: Node,
    /// Inside a construct, the call that added it: the line that its user can change.
    pub(crate) caller: Option<&'static Location<'static>>,
}

impl<'app> Scope<'app> {
    pub(crate) fn new(
        app: &'app mut App,
        node: Node,
        caller: Option<&'static Location<'static>>,
    ) -> Self {
        Self { app, node, caller }
    }

    pub(crate) fn data(&self) -> &NodeData {
        self.app.tree.node(self.node)
    }

    pub(crate) fn data_mut(&mut self) -> &mut NodeData {
        self.app.tree.node_mut(self.node)
    }

    pub(crate) fn extras(&mut self) -> &mut Extras {
        self.data_mut().extras_mut()
    }

    pub(crate) fn stack_data(&self) -> &StackData {
        self.app.tree.stack(self.node)
    }

    /// Adds a construct under this one, and returns its handle.
    ///
    /// The ID is part of every logical ID below it: changing it replaces those resources.
    #[track_caller]
    pub fn add<C: Construct>(&mut self, id: &str, props: C) -> C::Handle {
        self.add_from("", id, props)
    }

    /// Like [`add`](Self::add), for props that stand at `field` within this construct's own,
    /// such as `managedNodeGroups/general`. Diagnostics then point at that part of a config file.
    #[track_caller]
    #[doc(hidden)]
    pub fn add_from<C: Construct>(&mut self, field: &str, id: &str, props: C) -> C::Handle {
        props.build(&mut self.new_child(field, id, Location::caller()))
    }

    fn new_child(&mut self, field: &str, id: &str, call: &'static Location<'static>) -> Scope<'_> {
        let caller = self.caller.unwrap_or(call);
        let id: Text =
            if id.contains(['/', '\n']) { id.replace(['/', '\n'], "--").into() } else { id.into() };
        let parent = self.node.index;
        let stack = self.app.tree.stack_mut(self.node);
        let index = stack.nodes.len() as u32;
        // A refused node is still built, so that its handle works, but it joins no parent.
        let refusal = match stack.child_index.entry((parent, id.clone())) {
            _ if id.is_empty() => Some(
                Diagnostic::new(&INVALID_ID, "a construct's ID is empty")
                    .help("give it a name with a letter or digit in it"),
            ),
            Entry::Occupied(_) => Some(
                Diagnostic::new(
                    &DUPLICATE_ID,
                    format!("`{}` already holds a `{id}`", stack.path(parent)),
                )
                .help("give one of the two another ID"),
            ),
            Entry::Vacant(entry) => {
                entry.insert(index);
                stack.nodes[parent as usize].children.push(index);
                None
            }
        };
        stack.nodes.push(NodeData { field: field.into(), ..NodeData::new(id, parent, caller) });
        let mut child = Scope::new(self.app, self.node.sibling(index), Some(caller));
        if let Some(diagnostic) = refusal {
            child.report(diagnostic);
        }
        child
    }

    /// A cursor at another construct, in any stack.
    #[track_caller]
    pub fn at(&mut self, handle: &impl Handle) -> Scope<'_> {
        let node = self.usable(handle.node());
        Scope::new(self.app, node, self.caller)
    }

    /// A cursor at the stack that holds this construct.
    pub fn stack(&mut self) -> Scope<'_> {
        self.at(&self.node.stack())
    }

    /// Where this cursor stands.
    pub fn node(&self) -> Node {
        self.node
    }

    /// The construct above this one; none for a stack.
    pub fn parent(&self) -> Option<Node> {
        (self.node.index != 0).then(|| self.node.sibling(self.data().parent))
    }

    /// This construct's ID; a stack's is its name.
    pub fn id(&self) -> &str {
        &self.data().id
    }

    /// The IDs from the stack down to here, joined with `/`.
    pub fn path(&self) -> String {
        self.path_of(&self.node)
    }

    /// The path of another construct.
    pub fn path_of(&self, handle: &impl Handle) -> String {
        self.app.tree.path(handle.node())
    }

    /// The child with this ID.
    pub fn child(&self, id: &str) -> Option<Node> {
        Some(self.node.sibling(self.stack_data().child(self.node.index, id)?))
    }

    /// The construct at a path below this one, or at a whole path that starts with a stack's name.
    pub fn find(&self, path: &str) -> Option<Node> {
        self.app.tree.find(self.node, path)
    }

    /// This construct and all below it, sorted by path.
    pub fn descendants(&self) -> Vec<Node> {
        let stack = self.stack_data();
        let mut indexes = stack.subtree(self.node.index);
        indexes.sort_by_cached_key(|index| stack.path(*index));
        indexes.into_iter().map(|index| self.node.sibling(index)).collect()
    }

    /// The settings of the stack that holds this construct.
    pub fn settings(&mut self) -> &mut StackSettings {
        &mut self.app.tree.stack_mut(self.node).settings
    }

    /// The stack's region, if one is set. Constructs read it in a [deferred](Self::defer) step,
    /// since it may be set after they are added.
    pub fn region(&self) -> Option<&str> {
        let own = self.stack_data().settings.region.as_deref();
        own.or(self.app.tree.defaults.region.as_deref())
    }

    /// The stack's account, if one is set. See [`region`](Self::region).
    pub fn account(&self) -> Option<&str> {
        let own = self.stack_data().settings.account.as_deref();
        own.or(self.app.tree.defaults.account.as_deref())
    }

    /// Gives the stack a name in CloudFormation other than its name here.
    pub fn set_stack_name(&mut self, stack_name: impl Into<String>) -> &mut Self {
        self.app.tree.stack_mut(self.node).stack_name = Some(stack_name.into());
        self
    }

    /// Sets the `Description` of the stack's template.
    pub fn set_stack_description(&mut self, description: impl Into<String>) -> &mut Self {
        self.app.tree.stack_mut(self.node).description = Some(description.into());
        self
    }

    /// Tags every resource at or below this construct that takes tags. The nearest tag wins.
    pub fn tag(&mut self, key: impl Into<Text>, value: impl Into<Value<String>>) -> &mut Self {
        self.extras().tags.insert(key.into(), value.into().0);
        self
    }

    /// Keeps a tag from further up off this construct.
    pub fn remove_tag(&mut self, key: impl Into<Text>) -> &mut Self {
        self.tag(key, Value::<String>::absent())
    }

    /// The tags in force here, inherited ones included. Read them in a [deferred](Self::defer) step.
    pub fn tags(&self) -> BTreeMap<String, Value<String>> {
        let tags = self.app.tree.tags(self.node).into_iter();
        tags.map(|(key, value)| (key.to_string(), Value::new(value.clone()))).collect()
    }

    /// Accepts a diagnostic code at and below this construct.
    pub fn allow(&mut self, code: impl Into<String>) -> &mut Self {
        self.extras().allowed.push(code.into());
        self
    }

    /// Records a diagnostic about this construct. Building goes on, so that all are found at once.
    pub fn report(&mut self, mut diagnostic: Diagnostic) {
        self.stack_data().place(self.node.index, &mut diagnostic);
        self.app.diagnostics.push(diagnostic);
    }

    /// Says where this construct's props stand in a config file: a JSON Pointer, or a path
    /// relative to its parent's props.
    #[doc(hidden)]
    pub fn set_field(&mut self, field: impl Into<Text>) -> &mut Self {
        self.data_mut().field = field.into();
        self
    }

    /// Says which props each part of this resource came from, as pairs such as
    /// `("/Properties/Version", "version")`, so that a finding points at the user's line.
    ///
    /// The longest match wins, and the rest of the finding's pointer is appended to the field.
    /// A field may climb with `..`.
    #[doc(hidden)]
    pub fn trace(&mut self, pairs: &'static [(&'static str, &'static str)]) -> &mut Self {
        self.data_mut().traces = pairs;
        self
    }

    /// Adds one pair to those of [`trace`](Self::trace), and wins a tie with them.
    #[doc(hidden)]
    pub fn trace_one(&mut self, pointer: impl Into<String>, field: impl Into<String>) -> &mut Self {
        self.extras().traces.push((pointer.into(), field.into()));
        self
    }

    /// Passes a value to commands by way of the assembly, outside the template. The values of
    /// one `kind` are listed in the order of their constructs' paths.
    #[doc(hidden)]
    pub fn attach(&mut self, kind: &'static str, value: impl ToValue) -> &mut Self {
        self.extras().attachments.push((kind, Attached::Value(value.into_value().0)));
        self
    }

    /// Like [`attach`](Self::attach), for data in which nothing is a reference.
    #[doc(hidden)]
    pub fn attach_data(&mut self, kind: &'static str, data: crate::Json) -> &mut Self {
        self.extras().attachments.push((kind, Attached::Data(data)));
        self
    }

    /// Makes a `Ref` to this construct's path, from any stack, give `value`, which may be a list.
    #[doc(hidden)]
    pub fn stand_for(&mut self, value: impl ToValue) -> &mut Self {
        self.extras().stands_for = Some(value.into_value().0);
        self
    }

    /// What the construct at a path, as a `Ref` names it, [stands for](Self::stand_for).
    #[doc(hidden)]
    pub fn value_at(&self, path: &str) -> Option<Value> {
        let node = self.app.tree.find(self.node.stack(), path)?;
        self.app.tree.node(node).extras.as_ref()?.stands_for.clone().map(Value::new)
    }

    /// Whether a value is a reference to an attribute or parameter that holds a list.
    #[doc(hidden)]
    pub fn refers_to_list(&self, value: &Value) -> bool {
        crate::synth::refers_to_list(&self.app.tree, self.node.stack, &value.0)
    }

    /// Whether the stack has any resource so far.
    #[doc(hidden)]
    pub fn has_resources(&self) -> bool {
        let stack = self.stack_data();
        // Not `nodes`, which also holds the stand-ins that are outside the tree.
        stack.subtree(0).into_iter().any(|index| stack.node(index).resource().is_some())
    }

    /// Whether the stack has an output of this name so far.
    #[doc(hidden)]
    pub fn has_output(&self, name: &str) -> bool {
        let is_output =
            |node: &&NodeData| matches!(node.element, Element::Entry(Section::Outputs, _));
        self.stack_data().nodes.iter().filter(is_output).any(|node| {
            match node.extras.as_ref().and_then(|extras| extras.logical_id.as_ref()) {
                Some(id) => id == name,
                None => node.parent == 0 && logical_id(&[&node.id]).is_some_and(|id| id == name),
            }
        })
    }

    /// Keeps the exports that another stack would need to use `value`, even while none does.
    ///
    /// CloudFormation refuses to drop an export that is still imported, and producers deploy
    /// first, so keep an export until its last consumer has been deployed without it.
    pub fn keep_exports(&mut self, value: impl ToValue) -> &mut Self {
        self.app.tree.stack_mut(self.node).kept_exports.push(value.into_value().0);
        self
    }

    /// Text that identifies a value whatever the order of calls, for deriving IDs and names.
    /// A literal string is itself, and constructs appear as their paths below their stack.
    #[doc(hidden)]
    pub fn describe(&self, value: impl ToValue) -> String {
        crate::synth::describe(&self.app.tree, value.into_value().0)
    }

    /// A value as a template would hold it, but with constructs as their paths below their stack.
    #[doc(hidden)]
    pub fn outline(&self, value: impl ToValue) -> crate::Json {
        crate::synth::outline(&self.app.tree, value.into_value().0)
    }

    /// Whether a value is made from a parameter with `NoEcho`, of this stack or of another.
    #[doc(hidden)]
    pub fn uses_hidden_parameter(&self, value: impl ToValue) -> bool {
        crate::synth::uses_hidden_parameter(&self.app.tree, self.node.stack(), value.into_value().0)
    }
}

impl Handle for Scope<'_> {
    fn node(&self) -> Node {
        self.node
    }
}

impl fmt::Debug for Scope<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Scope").field(&self.path()).finish()
    }
}
