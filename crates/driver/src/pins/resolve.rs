//! Decides what `eksynth lock` writes. What AWS has is asked of a [`PinSource`].

use std::collections::HashMap;

use eksynth_aws::catalog::addon::VPC_CNI;
use eksynth_aws::catalog::{addon_precedence, is_older_release};
use eksynth_aws::contract::{PinKey, PinKind, PinRequest, Pins, StalePin};
use eksynth_config::Lock;
use eksynth_core::StackArtifact;

use super::{entry, id, requests, unused_keys};
use crate::Assembly;

/// The look-ups behind a lock.
#[expect(async_fn_in_trait, reason = "the command runs on one thread, so nothing needs `Send`")]
pub trait PinSource {
    /// A look-up that failed, or a pin that may not move.
    type Error: From<StalePin>;

    /// The region that a stack is deployed to.
    async fn region(&mut self, stack: &StackArtifact) -> Result<String, Self::Error>;

    /// For each request, what its construct runs now, if it is deployed and that meets the request.
    async fn running(
        &mut self,
        stack: &StackArtifact,
        requests: &[&PinRequest],
    ) -> Result<Vec<Option<String>>, Self::Error>;

    /// The newest value, or `None` if AWS publishes none for things of this kind.
    async fn newest(
        &mut self,
        stack: &StackArtifact,
        request: &PinRequest,
    ) -> Result<Option<String>, Self::Error>;

    /// The newest version of the VPC CNI that one update can reach from `pinned`, or else from what
    /// runs. `None` if there is nothing to start from, or no such version.
    async fn next_cni(
        &mut self,
        stack: &StackArtifact,
        request: &PinRequest,
        pinned: Option<&str>,
    ) -> Result<Option<String>, Self::Error>;
}

/// What becomes of the pins that a lock has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// They stay. A missing one takes what runs, or else the newest.
    Keep,
    /// All take the newest.
    Update,
}

/// Where a pin's value is from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// The lock had it.
    Lock,
    /// The cluster runs it.
    Running,
    /// It is the newest that AWS has.
    Newest,
    /// It is the next step of the VPC CNI, which moves one minor at a time. AWS has a newer one.
    NextMinor,
}

/// A pin that is new, has moved, or has learned its region.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Change {
    /// The stack's name.
    pub stack: String,
    /// What the pin holds for.
    pub key: PinKey,
    /// The value that the construct took before.
    pub old: Option<String>,
    /// The value that it takes now.
    pub new: String,
    /// Where that is from.
    pub origin: Origin,
}

/// A new lock, and what to tell the user of it.
#[derive(Debug, Default)]
pub struct Resolution {
    /// The lock to write.
    pub lock: Lock,
    /// How it differs from the old one, but for the pins that were dropped.
    pub changes: Vec<Change>,
    /// The requests that AWS has no value for, with their stacks' names.
    pub unpinned: Vec<(String, PinRequest)>,
    /// The keys that no stack takes. They stay, since another config may share the lock.
    pub unused_keys: Vec<String>,
}

/// The lock that pins all that the `selected` stacks ask for, and leaves other stacks' pins alone.
///
/// # Errors
///
/// If a look-up fails, or if a pin would have to move and `mode` keeps it.
pub async fn resolve<S: PinSource>(
    assembly: &Assembly,
    selected: &[&StackArtifact],
    old: &Lock,
    mode: Mode,
    source: &mut S,
) -> Result<Resolution, S::Error> {
    let resolution = Resolution { lock: old.clone(), ..Resolution::default() };
    let mut resolver = Resolver { source, mode, newest: HashMap::new(), resolution };
    for stack in selected {
        let held = entry(old, stack).map(|(_, pins)| pins.clone()).unwrap_or_default();
        let pins = resolver.resolve_stack(stack, &held).await?;
        let key = key_to_write(stack, assembly, old);

        // A new stack may have taken the name under which a renamed one still has its pins.
        for other in assembly.stacks().iter().filter(|other| other.name != key) {
            let lock = &mut resolver.resolution.lock;
            if other.name != stack.name
                && let Some((shared, theirs)) = entry(lock, other)
                && shared == key
            {
                let theirs = theirs.clone();
                lock.set(&other.name, theirs);
            }
        }
        resolver.resolution.lock.set(&key, pins);
    }
    let mut resolution = resolver.resolution;
    let unused = unused_keys(&resolution.lock, assembly.stacks());
    resolution.unused_keys = unused.into_iter().map(str::to_owned).collect();
    Ok(resolution)
}

/// A stack's `id` outlasts renames, but [`Lock::entry`] tries names first.
fn key_to_write(stack: &StackArtifact, assembly: &Assembly, old: &Lock) -> String {
    match id(stack) {
        Some(id) if !old.stacks().contains_key(&stack.name) && assembly.stack(&id).is_none() => id,
        _ => stack.name.clone(),
    }
}

struct Resolver<'a, S> {
    source: &'a mut S,
    mode: Mode,
    /// By region, so that many stacks ask once.
    newest: HashMap<(String, PinKey), Option<String>>,
    resolution: Resolution,
}

impl<S: PinSource> Resolver<'_, S> {
    async fn resolve_stack(
        &mut self,
        stack: &StackArtifact,
        held: &Pins,
    ) -> Result<Pins, S::Error> {
        let mut requests = requests(stack);
        requests.sort_by_cached_key(|request| general_key(request, None));
        let mut region = stack.settings.region.clone();
        if region.is_none() && requests.iter().any(|request| request.kind.is_regional()) {
            region = Some(self.source.region(stack).await?);
        }
        let mut draft = DraftPins::new(stack, held, region);

        let mut missing = Vec::new();
        let mut upgraded = Vec::new();
        for request in &requests {
            match held.find(request, draft.region.as_deref()) {
                Ok(Some((key, value))) if self.mode == Mode::Keep => {
                    let construct = key.construct.clone();
                    let key = PinKey { construct, ..draft.general_key(request) };
                    draft.insert(request, key, value.to_owned(), Origin::Lock);
                }
                Err(stale) if self.must_refuse(&stale, &draft, request, &requests) => {
                    return Err(stale.into());
                }
                // What runs is of the old version.
                Err(StalePin::Version { .. }) => upgraded.push(request),
                _ => missing.push(request),
            }
        }

        if self.mode == Mode::Keep && !missing.is_empty() {
            let running = self.source.running(stack, &missing).await?;
            for (request, value) in missing.iter().zip(running) {
                if let Some(value) = value {
                    draft.insert_running(request, value);
                }
            }
        }

        for request in missing.into_iter().chain(upgraded) {
            let key = draft.general_key(request);
            if draft.pins.0.contains_key(&key) {
                continue;
            }
            match self.advance(stack, request, held).await? {
                Some((value, origin)) => draft.insert(request, key, value, origin),
                None => self.resolution.unpinned.push((stack.name.clone(), request.clone())),
            }
        }
        self.resolution.changes.append(&mut draft.changes);
        Ok(draft.pins)
    }

    fn must_refuse(
        &self,
        stale: &StalePin,
        draft: &DraftPins<'_>,
        request: &PinRequest,
        requests: &[PinRequest],
    ) -> bool {
        match stale {
            // To follow a new Kubernetes version is to move a pin. If other constructs still take
            // the old version's, it is only to add one.
            StalePin::Version { .. } => {
                let is_needed = |key: &PinKey| {
                    let mut meant = requests.iter().filter(|other| key.is_meant_for(other));
                    meant.any(|other| other.kubernetes_version == key.kubernetes_version)
                };
                let mut keys = draft.held.0.keys().filter(|key| {
                    key.is_meant_for(request) && key.may_hold_in(draft.region.as_deref())
                });
                self.mode == Mode::Keep && !keys.all(is_needed)
            }
            // Synthesis could not choose between the images of two regions.
            StalePin::Region { .. } | StalePin::SeveralRegions { .. } => {
                draft.stack.settings.region.is_none()
            }
        }
    }

    /// The newest value that a deploy can reach from the `held` one. That is never an older one,
    /// though AWS does withdraw releases.
    async fn advance(
        &mut self,
        stack: &StackArtifact,
        request: &PinRequest,
        held: &Pins,
    ) -> Result<Option<(String, Origin)>, S::Error> {
        let meant: Vec<_> = held.0.iter().filter(|(key, _)| key.is_meant_for(request)).collect();
        let Some(mut value) = self.newest(stack, request).await? else { return Ok(None) };
        let mut origin = Origin::Newest;
        if request.kind == PinKind::Addon && request.name == VPC_CNI {
            let pinned = meant.last().map(|(_, pinned)| pinned.as_str());
            if let Some(next) = self.source.next_cni(stack, request, pinned).await?
                && next != value
            {
                value = next;
                origin = Origin::NextMinor;
            }
        }
        for (key, pinned) in meant {
            let goes_back = match request.kind {
                PinKind::Addon => addon_precedence(&value) < addon_precedence(pinned),
                PinKind::ReleaseVersion => is_older_release(&value, pinned),
                // An image ID does not tell its age.
                _ => false,
            };
            if goes_back && key.kubernetes_version == request.kubernetes_version {
                value.clone_from(pinned);
                origin = Origin::Lock;
            }
        }
        Ok(Some((value, origin)))
    }

    async fn newest(
        &mut self,
        stack: &StackArtifact,
        request: &PinRequest,
    ) -> Result<Option<String>, S::Error> {
        let question = (self.source.region(stack).await?, general_key(request, None));
        if let Some(known) = self.newest.get(&question) {
            return Ok(known.clone());
        }
        let value = self.source.newest(stack, request).await?;
        self.newest.insert(question, value.clone());
        Ok(value)
    }
}

/// One stack's new pins.
struct DraftPins<'a> {
    stack: &'a StackArtifact,
    /// Its pins in the old lock.
    held: &'a Pins,
    region: Option<String>,
    pins: Pins,
    changes: Vec<Change>,
}

impl<'a> DraftPins<'a> {
    /// Starts with the images of other regions, which another config in the folder may take.
    fn new(stack: &'a StackArtifact, held: &'a Pins, region: Option<String>) -> Self {
        let mut pins = held.clone();
        pins.0.retain(|key, _| !key.may_hold_in(region.as_deref()));
        Self { stack, held, region, pins, changes: Vec::new() }
    }

    fn general_key(&self, request: &PinRequest) -> PinKey {
        general_key(request, self.region.as_deref())
    }

    /// Constructs share a pin, but for one that runs something else than the first.
    fn insert_running(&mut self, request: &PinRequest, value: String) {
        let mut key = self.general_key(request);
        if self.pins.0.get(&key).is_some_and(|shared| *shared != value) {
            key.construct.clone_from(&request.construct);
        }
        self.insert(request, key, value, Origin::Running);
    }

    fn insert(&mut self, request: &PinRequest, key: PinKey, new: String, origin: Origin) {
        let is_known = [self.held, &self.pins].iter().any(|pins| pins.0.get(&key) == Some(&new));
        if !is_known {
            let old = self.held.find(request, self.region.as_deref()).ok().flatten();
            self.changes.push(Change {
                stack: self.stack.name.clone(),
                key: key.clone(),
                old: old.map(|(_, value)| value.to_owned()),
                new: new.clone(),
                origin,
            });
        }
        self.pins.0.insert(key, new);
    }
}

/// The key of the pin that all constructs with this request share.
fn general_key(request: &PinRequest, region: Option<&str>) -> PinKey {
    let mut key = PinKey::new(request.kind, &request.name, &request.kubernetes_version);
    if request.kind.is_regional() {
        key.region = region.map(str::to_owned);
    }
    key
}
