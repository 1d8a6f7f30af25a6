//! The parts of a template other than resources.

use std::collections::BTreeMap;
use std::marker::PhantomData;

use super::resource::typed_reference;
use super::{Construct, Element, Handle, Node, Scope};
use crate::value::Expr;
use crate::{Text, ToValue, Value, object};

/// A section of a template that maps names to entries.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each is named as in a template")]
pub enum Section {
    Conditions,
    Mappings,
    Metadata,
    Outputs,
    Parameters,
    Resources,
    Rules,
}

impl Section {
    /// Its key in a template.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Conditions => "Conditions",
            Self::Mappings => "Mappings",
            Self::Metadata => "Metadata",
            Self::Outputs => "Outputs",
            Self::Parameters => "Parameters",
            Self::Resources => "Resources",
            Self::Rules => "Rules",
        }
    }
}

/// One entry of a template section, written as it is given. For a resource, use
/// [`CfnResourceProps`](crate::CfnResourceProps), which also takes part in ordering and tagging.
#[derive(Clone, Debug)]
pub struct ElementProps {
    section: Section,
    body: Value,
}

impl ElementProps {
    /// An entry of `section`.
    pub fn new(section: Section, body: impl ToValue) -> Self {
        Self { section, body: body.into_value() }
    }
}

impl Construct for ElementProps {
    type Handle = Node;

    fn build(self, scope: &mut Scope<'_>) -> Node {
        scope.data_mut().element = Element::Entry(self.section, self.body.0);
        scope.node()
    }
}

macro_rules! handles {
    ($($(#[$doc:meta])* $name:ident;)+) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub struct $name(Node);

        impl Handle for $name {
            fn node(&self) -> Node {
                self.0
            }
        }
    )+};
}

handles! {
    /// The handle of a condition.
    Condition;
    /// The handle of a mapping.
    Mapping;
    /// The handle of an output.
    Output;
}

/// A template parameter whose value is a `T`.
#[derive(Clone, Debug)]
pub struct ParameterProps<T = String> {
    keys: BTreeMap<&'static str, Value>,
    value_type: PhantomData<fn() -> T>,
}

impl ParameterProps<String> {
    /// A `String` parameter.
    pub fn string() -> Self {
        Self::of_type("String")
    }
}

impl ParameterProps<i64> {
    /// A `Number` parameter.
    pub fn number() -> Self {
        Self::of_type("Number")
    }
}

impl ParameterProps<Vec<String>> {
    /// A `CommaDelimitedList` parameter.
    pub fn list() -> Self {
        Self::of_type("CommaDelimitedList")
    }
}

macro_rules! parameter_keys {
    ($($setter:ident($type:ty) => $key:literal;)+) => {$(
        #[doc = concat!("Sets `", $key, "`.")]
        #[must_use]
        pub fn $setter(mut self, value: $type) -> Self {
            self.keys.insert($key, value.into_value());
            self
        }
    )+};
}

impl<T> ParameterProps<T> {
    /// A parameter of any type, such as `AWS::EC2::VPC::Id`.
    pub fn of_type(parameter_type: &str) -> Self {
        Self { keys: [("Type", parameter_type.into())].into(), value_type: PhantomData }
    }

    parameter_keys! {
        allowed_pattern(&str) => "AllowedPattern";
        allowed_values(impl ToValue) => "AllowedValues";
        constraint_description(&str) => "ConstraintDescription";
        default_value(impl ToValue) => "Default";
        description(&str) => "Description";
        max_length(u32) => "MaxLength";
        max_value(i64) => "MaxValue";
        min_length(u32) => "MinLength";
        min_value(i64) => "MinValue";
        no_echo(bool) => "NoEcho";
    }
}

impl<T> Construct for ParameterProps<T> {
    type Handle = Parameter<T>;

    fn build(self, scope: &mut Scope<'_>) -> Parameter<T> {
        Parameter(ElementProps::new(Section::Parameters, self.keys).build(scope), PhantomData)
    }
}

/// The handle of a parameter.
#[derive(Clone, Debug)]
pub struct Parameter<T = String>(Node, PhantomData<fn() -> T>);

impl<T: 'static> Parameter<T> {
    /// The value that it is deployed with.
    pub fn value(&self) -> Value<T> {
        typed_reference(Expr::call("Ref", Expr::LogicalId(self.0)))
    }
}

impl<T> Handle for Parameter<T> {
    fn node(&self) -> Node {
        self.0
    }
}

/// A named condition, built from [`equals`](crate::intrinsic::equals) and its kin.
#[derive(Clone, Debug)]
pub struct ConditionProps(Value<bool>);

impl ConditionProps {
    /// The condition that `expression` is true.
    pub fn new(expression: Value<bool>) -> Self {
        Self(expression)
    }
}

impl Construct for ConditionProps {
    type Handle = Condition;

    fn build(self, scope: &mut Scope<'_>) -> Condition {
        Condition(ElementProps::new(Section::Conditions, self.0).build(scope))
    }
}

impl Condition {
    /// Whether it holds, for use within another condition.
    pub fn value(&self) -> Value<bool> {
        Value::new(Expr::call("Condition", Expr::LogicalId(self.0)))
    }
}

/// A table with two levels of keys.
#[derive(Clone, Debug, Default)]
pub struct MappingProps(BTreeMap<Text, BTreeMap<Text, Value>>);

impl MappingProps {
    /// An empty table.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets one cell.
    #[must_use]
    pub fn entry(mut self, key: &str, name: &str, value: impl ToValue) -> Self {
        self.0.entry(key.into()).or_default().insert(name.into(), value.into_value());
        self
    }
}

impl Construct for MappingProps {
    type Handle = Mapping;

    fn build(self, scope: &mut Scope<'_>) -> Mapping {
        Mapping(ElementProps::new(Section::Mappings, self.0).build(scope))
    }
}

impl Mapping {
    /// `Fn::FindInMap`.
    pub fn find<T>(
        &self,
        key: impl Into<Value<String>>,
        name: impl Into<Value<String>>,
    ) -> Value<T> {
        let arguments = vec![Expr::LogicalId(self.0), key.into().0, name.into().0];
        Value::new(Expr::call("Fn::FindInMap", Expr::Array(arguments)))
    }
}

/// An output of the stack.
#[derive(Clone, Debug)]
pub struct OutputProps {
    value: Value<String>,
    description: Option<String>,
    export_name: Option<Value<String>>,
}

impl OutputProps {
    /// An output with this value.
    pub fn new(value: impl Into<Value<String>>) -> Self {
        Self { value: value.into(), description: None, export_name: None }
    }

    /// Sets `Description`.
    #[must_use]
    pub fn description(mut self, description: impl Into<String>) -> Self {
        self.description = Some(description.into());
        self
    }

    /// Exports it under this name, for `Fn::ImportValue`.
    #[must_use]
    pub fn export_name(mut self, name: impl Into<Value<String>>) -> Self {
        self.export_name = Some(name.into());
        self
    }
}

impl Construct for OutputProps {
    type Handle = Output;

    fn build(self, scope: &mut Scope<'_>) -> Output {
        let body = object! {
            "Description" => self.description,
            "Export" => self.export_name.map(|name| object! { "Name" => name }),
            "Value" => self.value,
        };
        Output(ElementProps::new(Section::Outputs, body).build(scope))
    }
}

impl Scope<'_> {
    /// Adds an output. Directly under a stack, `id` is its name.
    #[track_caller]
    pub fn output(&mut self, id: &str, value: impl Into<Value<String>>) -> Output {
        self.add(id, OutputProps::new(value))
    }
}
