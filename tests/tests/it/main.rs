//! The end-to-end tests, in one binary so that they link once.

mod dependencies;
mod harness;
mod snapshots;
