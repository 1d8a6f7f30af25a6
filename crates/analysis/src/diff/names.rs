//! What people call the things that a template knows by hashed IDs.

use std::collections::BTreeMap;

use eksynth_aws::contract::metadata::live_size_parameter;
use eksynth_core::Json;

use super::findings::{Context, construct_of};
use super::one_line;
use super::uses::{Use, uses};
use crate::model::types::ACCESS_ENTRY;

/// The words for a stack's resources and imports. Paths and IDs themselves never change, since
/// scripts and flags use them.
#[derive(Clone, Debug, Default)]
pub struct Names {
    /// By the way that [`one_line`] writes a reference, without `${`, the attribute and `}`.
    references: BTreeMap<String, String>,
    /// By the path of a resource or parameter that is named by a hash.
    titles: BTreeMap<String, String>,
}

impl Names {
    pub(super) fn of(context: &Context<'_, '_>) -> Self {
        let comparison = context.comparison;
        let mut names = Self::default();
        for (side, stack) in [(comparison.old, context.old), (comparison.new, context.new)] {
            for (id, resource) in side.resolved.resources().iter() {
                let Some(path) = side.resolved.path_of(id) else { continue };
                let construct = construct_of(path);
                let within = construct.split_once('/').map_or(construct, |(_, within)| within);
                names.references.insert(id.to_owned(), within.to_owned());
                if let Some(parameter) = live_size_parameter(resource) {
                    names.references.insert(parameter.to_owned(), format!("{within}/DesiredSize"));
                    let owner = &stack.artifact.name;
                    let title = format!("{construct}/DesiredSize");
                    names.titles.insert(format!("{owner}/{parameter}"), title);
                }
                if let Some(title) = entry_title(construct, resource) {
                    names.titles.insert(path.to_owned(), title);
                }
            }
            for used in uses(side.resolved.json()) {
                let Use::Import(export) = used else { continue };
                let import = stack.computed(Json::single("Fn::ImportValue", export));
                if let Some((resource, attribute)) = import.reference() {
                    let owner = &resource.stack.artifact.name;
                    let attribute = attribute.map_or_else(String::new, |name| format!(".{name}"));
                    let name = format!("{owner}/{}{attribute}", resource.name());
                    names.references.insert(format!("ImportValue({export})"), name);
                }
            }
        }
        names
    }

    /// What to call the resource at this path.
    pub fn title(&self, path: &str) -> String {
        self.titles.get(path).map_or_else(|| path.to_owned(), |title| self.in_text(title))
    }

    /// The text with a construct's path in each reference, as in `${Cluster/Vpc.CidrBlock}`.
    pub fn in_text(&self, text: &str) -> String {
        let mut pieces = text.split("${");
        let mut shown = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let (target, rest) = piece.split_at(piece.find(['.', '}']).unwrap_or(0));
            shown += "${";
            shown += self.references.get(target).map_or(target, String::as_str);
            shown += rest;
        }
        shown
    }
}

/// An access entry that has no key of its own is known by its principal.
fn entry_title(construct: &str, resource: &Json) -> Option<String> {
    let (parent, id) = construct.rsplit_once('/')?;
    let (_, suffix) = id.rsplit_once('-')?;
    let is_hash = suffix.len() == 8 && suffix.bytes().all(|byte| byte.is_ascii_hexdigit());
    if resource["Type"] != ACCESS_ENTRY || !is_hash {
        return None;
    }
    let principal = one_line(&resource["Properties"]["PrincipalArn"]);
    Some(format!("{parent} for {}", principal.rsplit(':').next()?))
}
