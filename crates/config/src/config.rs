use std::collections::BTreeMap;
use std::path::Path;

use eksynth_core::codes::STACK_CYCLE;
use eksynth_core::{App, Diagnostic, Location, Subject, pointer};
use eksynth_document::codes::MISSING_KEY;
use eksynth_document::{Document, Entry, Node, Source};

use crate::build::AddClusters;
use crate::codes::{INVALID_LOOKUP, INVALID_VARIABLE, NO_STACKS, NOT_A_CONFIG, UNKNOWN_VARIABLE};
use crate::file::File;
use crate::keys::{CLUSTERS, DEPENDS_ON, STACK_SECTIONS, Settings};
use crate::lookups::{self, LookupRequest, OnMissing};
use crate::vars::{Uses, Variables};
use crate::{FileKind, Lock, build, extends, file};

/// An `eksynth.yaml`, with variables and `extends` worked out. It makes an [`App`], and leads
/// that app's diagnostics back to their lines.
#[derive(Clone, Debug)]
pub struct Config {
    /// Each cluster is whole here, and each inherited value keeps its place in its base.
    document: Document,
    written: Document,
    uses: Uses,
    on_missing: OnMissing,
    found: Vec<Diagnostic>,
}

impl Config {
    /// Reads a file's bytes. `name` is how diagnostics call the file, and the path beside which
    /// its manifests and charts are.
    ///
    /// # Errors
    /// If it is not well-formed YAML or JSON. Other faults are found by [`app`](Self::app).
    pub fn read(name: impl Into<String>, bytes: &[u8]) -> Result<Self, Vec<Diagnostic>> {
        Document::read(name, bytes).map(Self::from_document)
    }

    /// Takes a file that is parsed already.
    pub fn from_document(document: Document) -> Self {
        Self::with_vars(&document, &BTreeMap::new())
    }

    /// Like [`from_document`](Self::from_document), with the values of `--var` by name.
    pub fn with_vars(document: &Document, vars: &BTreeMap<String, String>) -> Self {
        let mut found = Vec::new();
        let mut variables = Variables::new(document, vars);
        let root = extends::resolve(document, &mut variables, &mut found);
        let (root, uses) = variables.finish(root, &mut found);
        Self {
            document: document.with_root(root),
            written: document.clone(),
            uses,
            on_missing: OnMissing::Report,
            found,
        }
    }

    /// Like [`with_vars`](Self::with_vars), for values that are meant for many files. One that
    /// this file has no variable for is ignored.
    pub fn with_shared_vars(document: &Document, vars: &BTreeMap<String, String>) -> Self {
        let known = crate::vars::known_names(document.root());
        let mut own = vars.clone();
        own.retain(|name, _| known.contains(name.as_str()));
        Self::with_vars(document, &own)
    }

    /// Makes a look-up that the lock lacks an unknown value rather than an error, for commands
    /// that send no template anywhere.
    #[must_use]
    pub fn despite_missing_lookups(self) -> Self {
        Self { on_missing: OnMissing::LeaveUnknown, ..self }
    }

    /// The look-ups of these stacks and of the VPCs that they share, or all if none is named.
    pub fn lookups(&self, stacks: &[String]) -> Vec<LookupRequest> {
        let clusters = self.document.root().get(CLUSTERS);
        let vpc_of = |stack: &str| clusters?.get(stack)?.get("vpc")?.as_str();
        let mut requests = lookups::requests(&self.document);
        requests.retain(|request| {
            let is_for = |stack: &String| {
                *stack == request.stack || vpc_of(stack) == Some(request.stack.as_str())
            };
            stacks.is_empty() || stacks.iter().any(is_for)
        });
        requests
    }

    /// The file's name and decoded text.
    pub fn source(&self) -> &Source {
        self.document.source()
    }

    /// The files and folders that its manifests and charts may be read from, as it names them.
    pub fn paths(&self) -> Vec<&str> {
        fn values<'a>(map: &'a Node, key: &str) -> impl Iterator<Item = &'a Node> + use<'a> {
            map.get(key).map_or(&[][..], Node::entries).iter().map(Entry::value)
        }
        let clusters = || values(self.document.root(), CLUSTERS);
        let manifests = clusters().flat_map(|cluster| values(cluster, "manifests"));
        let files = manifests.filter_map(|it| it.get("files")).flat_map(Node::items);
        let releases = clusters().flat_map(|cluster| values(cluster, "helmReleases"));
        let controllers = clusters().flat_map(|cluster| values(cluster, "controllers"));
        let charts = releases.chain(controllers).filter_map(|release| release.get("chart"));
        files.chain(charts).filter_map(Node::as_str).collect()
    }

    /// The file as it is written, before variables and `extends`.
    #[doc(hidden)]
    pub fn written(&self) -> &Document {
        &self.written
    }

    /// Builds the construct tree, with the pins of `lock`.
    ///
    /// # Errors
    /// Every key and value that cannot be read, in the file's order. What the constructs find is
    /// reported when the app is rendered.
    pub fn app(&self, lock: Option<&Lock>) -> Result<App, Vec<Diagnostic>> {
        self.with_file(lock, |file, warnings| {
            build::app(file, self.folder(), lock, warnings, AddClusters::Now)
        })
    }

    /// Like [`app`](Self::app), for a caller that only renders the result. Unless its stacks use
    /// each other's constructs, they are built side by side.
    ///
    /// # Errors
    /// As for [`app`](Self::app).
    #[doc(hidden)]
    pub fn final_app(&self, lock: Option<&Lock>) -> Result<App, Vec<Diagnostic>> {
        let app = self.with_file(lock, |file, warnings| {
            if file.passes_handles() {
                return Some(build::app(file, self.folder(), lock, warnings, AddClusters::Now));
            }
            build::app(file, self.folder(), lock, warnings, AddClusters::Deferred).settle_apart()
        })?;
        app.map_or_else(|| self.app(lock), Ok)
    }

    fn folder(&self) -> Option<&Path> {
        Path::new(self.source().name()).parent()
    }

    /// Reads the file into props, and hands them and the warnings to `build` if there is no error.
    fn with_file<T>(
        &self,
        lock: Option<&Lock>,
        build: impl FnOnce(File<'_>, Vec<Diagnostic>) -> T,
    ) -> Result<T, Vec<Diagnostic>> {
        self.check_kind()?;
        let mut found = self.found.clone();
        let document = lookups::settle(&self.document, lock, self.on_missing, &mut found);
        let file = file::read(&document, &mut found);
        let unexpanded = [&UNKNOWN_VARIABLE, &INVALID_VARIABLE, &INVALID_LOOKUP];
        if found.iter().any(|it| unexpanded.contains(&it.code)) {
            // What could not be expanded was left out.
            found.retain(|it| ![&MISSING_KEY, &NO_STACKS].contains(&it.code));
        }
        for diagnostic in &mut found {
            self.uses.explain(&self.document, diagnostic, &[]);
            diagnostic.stack = None;
        }
        // What is wrong in a base is found once for each cluster that extends it.
        found.sort_by_cached_key(|it| {
            let place = it.location.as_ref().map(|at| (at.line, at.column));
            (place, it.message.clone(), it.note.clone())
        });
        found.dedup_by(|a, b| {
            a.location == b.location && a.message == b.message && a.note == b.note
        });
        if found.iter().any(Diagnostic::is_error) {
            found.truncate(eksynth_document::limits::MAX_ERRORS);
            return Err(found);
        }
        Ok(build(file, found))
    }

    fn check_kind(&self) -> Result<(), Vec<Diagnostic>> {
        let name = self.source().name();
        let (what, help) = match FileKind::of(&self.document) {
            FileKind::Config => return Ok(()),
            FileKind::Template => {
                ("a CloudFormation template", format!("check it with `eksynth check {name}`"))
            }
            FileKind::Eksctl => {
                ("an eksctl ClusterConfig", format!("translate it with `eksynth convert {name}`"))
            }
        };
        let error =
            Diagnostic::new(&NOT_A_CONFIG, format!("{name} is {what}, not an eksynth config"));
        Err(vec![error.help(help).at(self.document.locate(""))])
    }

    /// Gives a diagnostic the line of its [`field`](Diagnostic::field), unless it has a line, and
    /// names the definitions of the variables that are used there.
    pub fn locate(&self, diagnostic: &mut Diagnostic) {
        if *diagnostic.code == STACK_CYCLE {
            self.point_at_depends_on(diagnostic);
        }
        if let (None, Some(field)) = (&diagnostic.location, &diagnostic.field) {
            let field = self.written_elsewhere(field).unwrap_or_else(|| field.clone());
            let texts = match &diagnostic.subject {
                Some(Subject::Item(texts)) => texts.as_slice(),
                _ => &[],
            };
            let field = self.with_item(&field, texts).unwrap_or(field);
            diagnostic.location = Some(self.document.locate_for(diagnostic, &field));
        }
        if let Some(field) = &diagnostic.field {
            let related = self.numbers_beside(field);
            self.uses.explain(&self.document, diagnostic, &related);
        }
    }

    /// The values of a map of numbers that `field` is in. Those are judged together, as a minimum
    /// and a maximum are, and a finding is shown at only one of them.
    fn numbers_beside(&self, field: &str) -> Vec<&Node> {
        let parent =
            field.rsplit_once('/').and_then(|(parent, _)| self.document.root().pointer(parent));
        let values: Vec<_> =
            parent.map_or(&[][..], Node::entries).iter().map(Entry::value).collect();
        let is_number = |value: &&Node| value.as_str().is_some_and(|it| it.parse::<i64>().is_ok());
        if values.iter().all(is_number) { values } else { Vec::new() }
    }

    fn point_at_depends_on(&self, cycle: &mut Diagnostic) {
        let field = cycle.field.as_ref().map(|stack| pointer::child(stack, DEPENDS_ON));
        if field.as_ref().is_some_and(|field| self.document.root().pointer(field).is_some()) {
            cycle.field = field;
            cycle.help =
                Some("remove an entry of `dependsOn`, or a reference, that leads back".into());
        }
    }

    /// A list that is sorted for the template is traced to `list/*`. This picks the item that
    /// holds most of `texts`, or else the only one, and in it the key that the field ends in.
    fn with_item(&self, field: &str, texts: &[String]) -> Option<String> {
        let (list, rest) =
            field.split_once("/*/").or_else(|| Some((field.strip_suffix("/*")?, "")))?;
        let items = self.document.root().pointer(list)?.items();
        let shared = items.iter().map(|item| shared_length(item, texts)).enumerate().rev();
        let (index, length) = shared.max_by_key(|(_, length)| *length)?;
        if length == 0 && items.len() > 1 {
            return None;
        }
        let item = format!("{list}/{index}");
        let rest = format!("/{rest}");
        Some(match pointer::segments(&rest).last() {
            Some(key) if items[index].get(&key).is_some() => pointer::child(&item, &key),
            _ => item,
        })
    }

    /// Where a stack's field really is, if it comes from the top level or from a shared VPC.
    fn written_elsewhere(&self, field: &str) -> Option<String> {
        let root = self.document.root();
        let mut segments = pointer::segments(field);
        let stack = root.get(&segments.next()?)?.get(&segments.next()?)?;
        let below_stack = &field[field.match_indices('/').nth(2)?.0..];
        let key = segments.next()?;
        if key == "vpc" {
            let within =
                pointer::strip_prefix(below_stack, "/vpc").filter(|within| !within.is_empty())?;
            return Some(pointer::child("/vpcs", stack.get("vpc")?.as_str()?) + within);
        }
        let is_default = Settings::KEYS.contains(&key.as_ref())
            && stack.pointer(below_stack).is_none()
            && root.pointer(below_stack).is_some();
        is_default.then(|| below_stack.to_owned())
    }

    /// Where the tag `key` is set, in the nearest `tags` at or above a field.
    pub fn locate_tag(&self, field: &str, key: &str) -> Option<Location> {
        let ends = field.match_indices('/').map(|(slash, _)| slash).chain([field.len()]);
        let mut owners = ends.rev().filter_map(|end| self.document.root().pointer(&field[..end]));
        let tag = owners.find_map(|owner| owner.get("tags")?.entry(key))?;
        Some(self.document.location(tag.key_node()))
    }

    /// Where `code` stands in the `allow` list of a stack, or else in that of the top level.
    pub fn locate_allowed(&self, stack: &str, code: &str) -> Option<Location> {
        let root = self.document.root();
        let stacks = STACK_SECTIONS.into_iter().filter_map(|section| root.get(section)?.get(stack));
        let mut allowed =
            stacks.chain([root]).filter_map(|owner| owner.get("allow")).flat_map(Node::items);
        allowed.find(|item| item.as_str() == Some(code)).map(|item| self.document.location(item))
    }
}

/// How many bytes of a value's scalars are among `texts`, or end one as a name ends its ARN.
fn shared_length(node: &Node, texts: &[String]) -> usize {
    let is_shared = |own: &&str| {
        let mut starts = texts.iter().filter_map(|text| text.strip_suffix(*own));
        starts.any(|start| start.is_empty() || start.ends_with(['/', ':']))
    };
    let own = node.as_str().filter(is_shared).map_or(0, str::len);
    let children = node.items().iter().chain(node.entries().iter().map(Entry::value));
    own + children.map(|child| shared_length(child, texts)).sum::<usize>()
}
