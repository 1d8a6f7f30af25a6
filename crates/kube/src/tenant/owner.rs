//! The mark of a stack in a cluster, and the other stacks that are deployed with it.

use super::Tenant;
use crate::{Wanted, sha256};

/// A stack's name as a label's value.
pub(super) fn mark_of(stack: &str) -> String {
    let readable = stack.chars().filter(|it| it.is_ascii_alphanumeric() || *it == '-').take(40);
    let readable = readable.collect::<String>().to_ascii_lowercase();
    format!("{readable}-{}", &sha256(stack)[..8])
}

/// A stack of the same config or program.
#[derive(Debug)]
pub struct Neighbour {
    mark: String,
    wanted: Vec<Wanted>,
}

impl Neighbour {
    /// `stack` is its name in CloudFormation.
    pub fn new(stack: &str, wanted: Vec<Wanted>) -> Self {
        Self { mark: mark_of(stack), wanted }
    }
}

impl Tenant<'_> {
    /// Whether `mark` is that of a neighbour who no longer wants the object, and so would delete it.
    pub(super) fn is_given_up(&self, mark: &str, object: &Wanted) -> bool {
        // Stacks in several regions may have one name.
        let owners: Vec<_> = self.neighbours.iter().filter(|it| it.mark == mark).collect();
        let is_wanted = owners.iter().flat_map(|it| &it.wanted).any(|it| it.is_same(object));
        !owners.is_empty() && !is_wanted
    }
}
