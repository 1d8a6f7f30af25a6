//! Checked stacks, and their form on disk: a cloud assembly as the CDK defines it.

mod folder;
mod manifest;
mod outline;
mod read;
mod write;

use std::path::Path;

use eksynth_core::{Json, StackArtifact, Tree};

use crate::Report;
pub use outline::{Outline, outline};
pub use read::{read, read_stacks};
pub use write::{WriteOptions, write};

/// Where an assembly goes unless the user says otherwise.
pub const DEFAULT_FOLDER: &str = "eksynth.out";

/// Stacks that have passed the checks. [`synth`](crate::synth) makes one.
#[derive(Debug)]
pub struct Assembly {
    stacks: Vec<StackArtifact>,
    constructs: Constructs,
    warnings: Report,
}

#[derive(Debug)]
enum Constructs {
    Rendered(Tree),
    /// The content of `tree.json`, or `null` if there is none.
    Read(Json),
}

impl Assembly {
    /// The only way to make an assembly, so that none holds an error.
    fn new(
        stacks: Vec<StackArtifact>,
        constructs: Constructs,
        report: Report,
    ) -> Result<Self, Report> {
        match report.has_errors() {
            true => Err(report),
            false => Ok(Self { stacks, constructs, warnings: report }),
        }
    }

    pub(crate) fn rendered(
        stacks: Vec<StackArtifact>,
        tree: Tree,
        report: Report,
    ) -> Result<Self, Report> {
        Self::new(stacks, Constructs::Rendered(tree), report)
    }

    /// Reads an assembly that eksynth or the CDK wrote, and runs the checks on it.
    ///
    /// # Errors
    ///
    /// If the folder holds no assembly, one of a newer format, or one that fails the checks.
    pub fn read(folder: impl AsRef<Path>) -> Result<Self, Report> {
        read(folder.as_ref(), &[], None)
    }

    /// Writes `STACK.template.json` for each stack, `tree.json` and `manifest.json`.
    ///
    /// Files that an earlier call wrote and this one does not are removed; all others are left
    /// alone. Several processes may write to one folder at once.
    ///
    /// # Errors
    ///
    /// If the folder cannot be written. It then holds what it held before.
    pub fn write(&self, folder: impl AsRef<Path>) -> Result<(), Report> {
        write(self, folder.as_ref(), &WriteOptions::default()).map(drop)
    }

    /// The stacks, each after those that it depends on.
    pub fn stacks(&self) -> &[StackArtifact] {
        &self.stacks
    }

    /// The stack of this name.
    pub fn stack(&self, name: &str) -> Option<&StackArtifact> {
        self.stacks.iter().find(|stack| stack.name == name)
    }

    /// The warnings that were not allowed.
    pub fn warnings(&self) -> &Report {
        &self.warnings
    }
}
