//! Tells configs and templates from all the other YAML and JSON that an editor opens.
//!
//! `eksynth check` takes any file that it is given for one of the two. An editor gives every file,
//! so here each must show what it is.

use std::path::Path;

use eksynth_analysis::vocabulary::{OTHER_KEYS, SECTIONS};
use eksynth_config::{Lock, Place, SECTIONS as CONFIG_SECTIONS};
use eksynth_core::nearest;

use crate::sketch::{Mark, Sketch};

/// Top-level keys of Kubernetes objects, kubeconfigs, eksctl files, workflows and JSON Schemas.
const FOREIGN_KEYS: [&str; 5] = ["apiVersion", "kind", "jobs", "runs", "$schema"];

/// Keys of a stack that other tools' lists of clusters and stacks have too.
const COMMON_KEYS: [&str; 6] = ["name", "description", "region", "account", "tags", "version"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Config,
    Template,
}

impl Kind {
    /// `before` is what the file was before its last edit.
    pub fn of(path: &Path, sketch: &Sketch<'_>, before: Option<Self>) -> Option<Self> {
        let root = sketch.root();
        let has_any = |keys: &[&str]| keys.iter().any(|key| root.get(key).is_some());
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if name == Lock::FILE_NAME {
            return None;
        }
        let stem = [".yaml", ".yml", ".json"].iter().find_map(|it| name.strip_suffix(it));
        let last_word = stem.and_then(|stem| stem.rsplit('.').next());
        let is_new_template = last_word == Some("template") && has_only_sections(root);
        if !has_any(&CONFIG_SECTIONS) && (is_new_template || is_template(root)) {
            return Some(Self::Template);
        }
        let is_named_so = last_word == Some("eksynth");
        let reads_so = || {
            has_mostly_known_keys(root)
                && (before == Some(Self::Config) || stacks(root).any(has_telling_key))
        };
        if has_any(&CONFIG_SECTIONS) && (is_named_so || reads_so()) {
            Some(Self::Config)
        } else if has_any(&CONFIG_SECTIONS) || has_any(&FOREIGN_KEYS) {
            None
        } else if is_named_so {
            Some(Self::Config)
        } else {
            // The key that showed what it is may be half retyped.
            before
        }
    }
}

fn is_template(root: Mark<'_>) -> bool {
    if root.get("AWSTemplateFormatVersion").is_some() {
        return true;
    }
    let Some(resources) = root.get("Resources") else { return false };
    let mut types = resources.keys().filter_map(|resource| resource.get("Type")?.value());
    types.any(|name| name.starts_with("AWS::") || name.starts_with("Custom::"))
        || (has_only_sections(root) && !resources.is_list())
}

fn has_only_sections(root: Mark<'_>) -> bool {
    let is_section = |key: &str| SECTIONS.contains(&key) || OTHER_KEYS.contains(&key);
    !root.is_list() && root.keys().map(Mark::text).all(is_section)
}

fn stacks(root: Mark<'_>) -> impl Iterator<Item = Mark<'_>> {
    CONFIG_SECTIONS.into_iter().filter_map(move |key| root.get(key)).flat_map(Mark::keys)
}

/// Whether a stack has a key that is eksynth's alone, or a `version` and no stranger beside it.
fn has_telling_key(stack: Mark<'_>) -> bool {
    let declared: Vec<_> = Place::at(&stack.path()).keys().map(|(key, _)| key).collect();
    // A slip counts, but not a part of a key, such as `endpoint`.
    let meant = |key: &str| {
        nearest(key, declared.iter().copied()).filter(|it| it.len().abs_diff(key.len()) <= 1)
    };
    let keys: Vec<_> = stack.keys().map(Mark::text).map(meant).collect();
    keys.iter().flatten().any(|key| !COMMON_KEYS.contains(key))
        || (keys.contains(&Some("version")) && !keys.contains(&None))
}

/// Other tools have `clusters` and `stacks` too, with other keys in and beside them.
fn has_mostly_known_keys(root: Mark<'_>) -> bool {
    let mut sections = CONFIG_SECTIONS.iter().filter_map(|key| root.get(key));
    if sections.any(|section| section.is_list()) || root.get("apiVersion").is_some() {
        return false;
    }
    let first_stacks = CONFIG_SECTIONS.iter().filter_map(|key| root.get(key)?.keys().next());
    let mut known = 0;
    let mut unknown = 0;
    for map in first_stacks.chain([root]) {
        let declared: Vec<_> = Place::at(&map.path()).keys().map(|(key, _)| key).collect();
        for key in map.keys().map(Mark::text).filter(|key| !key.starts_with("x-") && *key != "<<") {
            match nearest(key, declared.iter().copied()) {
                Some(_) => known += 1,
                None => unknown += 1,
            }
        }
    }
    known > unknown
}
