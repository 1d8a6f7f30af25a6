//! How the stacks of a file name each other: `vpc`, `dependsOn`, and `existing` clusters.

use eksynth_core::{Diagnostic, StackSettings, Value, nearest};
use eksynth_document::limits::MAX_ERRORS;
use eksynth_document::{Document, Entry, Node, quote};
use eksynth_eks::Cluster;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::codes::{DUPLICATE_STACK, INVALID_DEPENDS_ON, UNKNOWN_VPC};
use crate::file::File;
use crate::keys::{BASES, CLUSTERS, DEPENDS_ON, STACK_SECTIONS, STACKS, VPCS};
use crate::misspelling::suggest;

/// Reports two stacks with one key, and each name that is no stack's.
pub(crate) fn check_names(document: &Document, file: &File<'_>, found: &mut Vec<Diagnostic>) {
    let keys = check_keys(document, found);
    check_vpc_names(document, found);
    check_dependencies(document, file, &keys, found);
}

fn section<'a>(document: &'a Document, key: &str) -> &'a [Entry] {
    document.root().get(key).filter(|map| !map.is_function()).map_or(&[], Node::entries)
}

fn noun(section: &str) -> &'static str {
    match section {
        VPCS => "VPC",
        STACKS => "plain stack",
        _ => "cluster",
    }
}

/// Returns the section of each stack, by its key.
fn check_keys<'a>(
    document: &'a Document,
    found: &mut Vec<Diagnostic>,
) -> FxHashMap<&'a str, &'static str> {
    let mut keys = FxHashMap::default();
    for name in STACK_SECTIONS {
        for stack in section(document, name) {
            let Some(earlier) = keys.insert(stack.key(), name).map(noun) else { continue };
            let message =
                format!("{} is both a {earlier} and a {}", quote(stack.key()), noun(name));
            let error = Diagnostic::new(&DUPLICATE_STACK, message)
                .help(format!("give the {earlier} another key"));
            found.push(error.at(document.location(stack.key_node())));
        }
    }
    keys
}

fn check_vpc_names(document: &Document, found: &mut Vec<Diagnostic>) {
    let names: FxHashSet<&str> = section(document, VPCS).iter().map(Entry::key).collect();
    let used = section(document, CLUSTERS).iter().filter_map(|it| it.value().get("vpc"));
    let unknown =
        used.filter_map(|node| Some((node, node.as_str().filter(|name| !names.contains(name))?)));
    for (node, name) in unknown.take(MAX_ERRORS) {
        let near = nearest(name, names.iter().copied());
        let help = if name.starts_with("vpc-") {
            "for a VPC that exists, write `vpc: {id: ID, privateSubnets: [...]}`"
        } else {
            "declare it under `vpcs`, or remove `vpc` to give the cluster its own"
        };
        let error =
            Diagnostic::new(&UNKNOWN_VPC, format!("there is no VPC called {}", quote(name)));
        found.push(suggest(error.help(help), name, near).at(document.location(node)));
    }
}

fn check_dependencies(
    document: &Document,
    file: &File<'_>,
    keys: &FxHashMap<&str, &str>,
    found: &mut Vec<Diagnostic>,
) {
    let without_stack: FxHashSet<&str> =
        file.vpcs.iter().filter(|vpc| !vpc.is_deployed()).map(|vpc| vpc.key).collect();
    let stacks = STACK_SECTIONS.into_iter().flat_map(|key| section(document, key));
    let lists = stacks.filter_map(|stack| Some((stack.key(), stack.value().get(DEPENDS_ON)?)));
    let items = lists.flat_map(|(stack, list)| list.items().iter().map(move |item| (stack, item)));
    let errors = items.filter_map(|(stack, item)| {
        let name = item.as_str()?;
        let mut near = None;
        let (message, help) = if name == stack {
            let help = "remove it; if it is inherited, give this stack a `dependsOn` of its own";
            (format!("{} depends on itself", quote(name)), help)
        } else if let Some(vpc) = [name, stack].into_iter().find(|it| without_stack.contains(it)) {
            (format!("the VPC {} exists already, so it has no stack", quote(vpc)), "remove it")
        } else if !keys.contains_key(name) {
            let is_base = section(document, BASES).iter().any(|base| base.key() == name);
            near = nearest(name, keys.keys().copied()).filter(|_| !is_base);
            let help = if is_base {
                "a base is no stack; name the clusters that extend it"
            } else {
                "name a key under `clusters`, `vpcs` or `stacks`"
            };
            (format!("there is no stack called {}", quote(name)), help)
        } else {
            return None;
        };
        let mut error =
            suggest(Diagnostic::new(&INVALID_DEPENDS_ON, message).help(help), name, near);
        error.stack = Some(stack.into());
        Some(error.at(document.location(item)))
    });
    found.extend(errors.take(MAX_ERRORS));
}

/// A cluster that the file creates, and where it is deployed.
pub(crate) struct Creator<'a> {
    pub key: &'a str,
    pub cluster: Cluster,
    pub settings: StackSettings,
}

/// The entry that creates the cluster which an `existing` one calls `name`, if the file has one.
pub(crate) fn creator_of<'c, 'a>(
    name: &Value<String>,
    own: &StackSettings,
    creators: &'c [Creator<'a>],
) -> Option<&'c Creator<'a>> {
    let name = name.to_json()?;
    if let Some((key, "Cluster" | "Cluster/Resource")) =
        name["Ref"].as_str().and_then(|path| path.split_once('/'))
    {
        return creators.iter().find(|it| it.key == key);
    }
    let namesakes: Vec<_> = creators
        .iter()
        .filter(|it| it.settings.may_share_a_place(own))
        .filter(|it| it.cluster.given_name().to_json().as_ref() == Some(&name))
        .collect();
    // Two profiles may well lead to one account, so they only decide between namesakes.
    let is_deployed_alike = |it: &&Creator<'_>| {
        let other = &it.settings;
        (&other.region, other.evident_account(), &other.profile)
            == (&own.region, own.evident_account(), &own.profile)
    };
    match namesakes[..] {
        [only] => Some(only),
        _ => namesakes.into_iter().find(is_deployed_alike),
    }
}
