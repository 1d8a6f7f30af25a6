//! Values that only a deployment can tell.
//!
//! Within text, each is one character of Unicode's plane 15, which is for private use. So text with
//! unknown parts can be split, compared, and parsed as JSON, YAML or TOML like any other.

use std::fmt;

use eksynth_aws::schema::AttributeKind;
use eksynth_core::{Json, any_word};

use super::{Resource, World};

const FIRST: u32 = 0xF_0000;
/// Stands for any symbol once the plane is used up.
const LAST: u32 = 0xF_FFFD;
/// The first byte of every such character in UTF-8.
const LEAD_BYTE: u8 = 0xF3;

/// An unknown value. Equal symbols have equal values; different ones may or may not.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Symbol<'a> {
    /// `Ref` to a resource, or one of its attributes.
    Resource(Resource<'a>, Option<&'a str>),
    /// A cluster's OIDC issuer without `https://`.
    Issuer(Resource<'a>),
    /// A pseudo parameter that is the same in every stack, such as `AWS::Region`.
    Pseudo(&'a str),
    /// A parameter of the stack of this number.
    Parameter(usize, &'a str),
    /// An item of `Fn::GetAZs`.
    Zone(usize),
    /// Any other function call or dynamic reference in the stack of this number.
    Other(usize, &'a Json),
}

/// Whether a character of [partial](super::Val::partial) text stands for an unknown value.
pub(crate) fn is_symbol(character: char) -> bool {
    (FIRST..=LAST).contains(&character.into())
}

/// Whether [partial](super::Val::partial) text has unknown parts.
pub(crate) fn has_symbols(text: &str) -> bool {
    any_word(text, |word| word.has(LEAD_BYTE)) && text.contains(is_symbol)
}

impl<'a> World<'a> {
    pub(super) fn character(&self, symbol: Symbol<'a>) -> char {
        let (index, _) = self.symbols.borrow_mut().insert_full(symbol);
        let code = u32::try_from(index).map_or(LAST, |index| FIRST.saturating_add(index).min(LAST));
        char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER)
    }

    /// What a character of partial text stands for.
    pub fn symbol(&self, character: char) -> Option<Symbol<'a>> {
        let index =
            u32::from(character).checked_sub(FIRST).filter(|index| *index < LAST - FIRST)?;
        self.symbols.borrow().get_index(index as usize).copied()
    }

    /// Partial text for people to read, with its unknown parts as `Fn::Sub` would write them.
    pub fn show(&self, text: &str) -> String {
        let shown = |c| self.symbol(c).map_or_else(|| c.to_string(), |symbol| symbol.to_string());
        if has_symbols(text) { text.chars().map(shown).collect() } else { text.to_owned() }
    }
}

impl<'a> Symbol<'a> {
    pub(super) fn is_list(self, world: &'a World<'a>) -> Option<bool> {
        match self {
            Self::Resource(resource, Some(name)) => {
                match resource.schema()?.attribute(name)?.kind {
                    AttributeKind::Other => None,
                    kind => Some(kind == AttributeKind::StringList),
                }
            }
            Self::Parameter(_, "AWS::NotificationARNs") => Some(true),
            Self::Parameter(stack, name) => {
                Some(world.stack(stack).parameter(name)?["Type"].as_str()?.contains("List"))
            }
            Self::Other(_, call) => match call.intrinsic()?.0 {
                "Fn::Split" | "Fn::GetAZs" | "Fn::Cidr" => Some(true),
                "Fn::Sub" | "Fn::Join" | "Fn::Base64" | "Fn::ImportValue" => Some(false),
                _ => None,
            },
            Self::Resource(_, None) | Self::Issuer(_) | Self::Pseudo(_) | Self::Zone(_) => {
                Some(false)
            }
        }
    }
}

impl fmt::Display for Symbol<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Resource(resource, None) => write!(f, "${{{}}}", resource.id()),
            Self::Resource(resource, Some(name)) => write!(f, "${{{}.{name}}}", resource.id()),
            Self::Issuer(cluster) => write!(f, "${{issuer of {}}}", cluster.id()),
            Self::Pseudo(name) | Self::Parameter(_, name) => write!(f, "${{{name}}}"),
            Self::Zone(index) => write!(f, "item {index} of Fn::GetAZs"),
            Self::Other(_, Json::String(reference)) => f.write_str(reference),
            Self::Other(_, call) => {
                write!(f, "${{{}}}", call.intrinsic().map_or("…", |call| call.0))
            }
        }
    }
}
