//! One owner's things in a cluster: the preview of a deploy, and the deploy.

mod aws_auth;
mod inventory;
mod lease;
mod object;
mod owner;
mod prune;
mod release;

use std::fmt;

use eksynth_aws::contract::{ChangeKind, KubernetesChange};
use eksynth_core::Json;

use inventory::{Entry, Inventory, Item};
use lease::EarlierRun;
pub use owner::Neighbour;
use owner::mark_of;

use crate::api::{Address, name_of};
use crate::cluster_error::Result;
use crate::listener::check_interrupt;
use crate::wanted::Content;
use crate::{Api, ClusterError, ClusterErrorKind, Helm, Listener, Wanted};

/// The annotation of an object, and the label of a release, that names its owner.
pub(crate) const OWNER: &str = "eksynth/owner";

/// One owner in one cluster, and what it wants there.
pub struct Tenant<'a> {
    api: &'a Api,
    helm: &'a Helm,
    listener: &'a dyn Listener,
    /// Its name, in a form that labels and objects' names take.
    owner: String,
    wanted: &'a [Wanted],
    /// The ARNs of roles that keep their lines in `aws-auth`, even if those are no longer wanted.
    pub roles_in_use: Vec<String>,
    /// The stacks from which an implied object may have moved here.
    pub neighbours: &'a [Neighbour],
}

/// What the user has agreed to.
#[derive(Clone, Debug, Default)]
pub struct Consent {
    /// The changes that were shown and approved.
    pub reviewed: Vec<KubernetesChange>,
    /// Whether those were read from the cluster. If not, nothing is known of what an edit undoes.
    pub has_seen_cluster: bool,
    /// The paths of the releases and manifests that may take over what somebody else made.
    pub may_take_over: Vec<String>,
    /// Whether a namespace or a CRD stays if its deletion would take others' objects along.
    pub spares_others: bool,
}

/// How far a change to something that exists may reach.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Edit {
    /// It only adds what settings imply, or what nobody else has set.
    Patch,
    Whole,
}

impl Consent {
    fn require(&self, change: &KubernetesChange, edit: Edit) -> Result<()> {
        let is_same = |it: &KubernetesChange| it.name == change.name && it.kind == change.kind;
        let is_given = match change.kind {
            ChangeKind::Add => true,
            // An output may have turned out otherwise than the preview took it to be.
            ChangeKind::Modify => self.has_seen_cluster || edit == Edit::Patch,
            ChangeKind::TakeOver if self.may_take_over.contains(&change.path) => true,
            _ => self.reviewed.iter().any(is_same),
        };
        if is_given {
            return Ok(());
        }
        let fate = match change.kind {
            ChangeKind::Remove => "removed",
            ChangeKind::Replace => "replaced",
            ChangeKind::TakeOver => "taken over",
            _ => "changed",
        };
        Err(unreviewed(&change.name, fate))
    }

    /// The same for the objects that an upgrade of `release` takes away.
    fn require_dropped(&self, release: &str, dropped: &[Json]) -> Result<()> {
        let reviewed = self.reviewed.iter().filter(|it| it.is_release && it.name == release);
        let shown: Vec<_> = reviewed.flat_map(|it| &it.dropped).map(name_of).collect();
        match dropped.iter().map(name_of).find(|name| !shown.contains(name)) {
            Some(name) => Err(unreviewed(&name, "taken away by the upgrade")),
            None => Ok(()),
        }
    }
}

fn unreviewed(name: &str, fate: &str) -> ClusterError {
    let message = format!("{name} would be {fate}, which could not be shown before");
    ClusterError::new(ClusterErrorKind::Unreviewed, message)
}

/// What a look at the cluster has found.
#[derive(Default)]
struct Findings<'a> {
    changes: Vec<KubernetesChange>,
    /// What the inventory should list, if nothing changes.
    entries: Vec<Entry>,
    obstacles: Vec<String>,
    /// The wanted objects that a release holds now, and that Helm may delete with it.
    held_by_helm: Vec<&'a Wanted>,
}

fn change_of(path: &str, kind: ChangeKind, before: Json, after: Json) -> KubernetesChange {
    let name = name_of(&before);
    KubernetesChange { before, after, ..KubernetesChange::new(path, name, kind) }
}

impl<'a> Tenant<'a> {
    /// `owner` is a stack's name in CloudFormation. It must stay the same from run to run.
    pub fn new(
        api: &'a Api,
        helm: &'a Helm,
        listener: &'a dyn Listener,
        owner: &str,
        wanted: &'a [Wanted],
    ) -> Self {
        let owner = mark_of(owner);
        Self { api, helm, listener, owner, wanted, roles_in_use: Vec::new(), neighbours: &[] }
    }

    /// What [`apply`](Self::apply) would do. It writes nothing, and needs no Helm.
    pub async fn preview(&self) -> Result<Vec<KubernetesChange>> {
        let inventory = Inventory::read(self.api, &self.owner).await?;
        Ok(self.examine(&inventory.entries).await?.changes)
    }

    /// Asks Helm which objects each upgrade among `changes` would delete.
    pub async fn find_dropped(&self, changes: &mut [KubernetesChange]) -> Result<()> {
        for release in self.wanted.iter().filter_map(Wanted::release) {
            let name = release.full_name();
            if let Some(change) = changes.iter_mut().find(|it| it.is_release && it.name == name)
                && let Some(live) = self.record_of(release).await?.filter(|it| !it.is_locked())
            {
                match Box::pin(self.dropped_by(release, &live)).await {
                    Ok(dropped) => change.dropped = dropped,
                    Err(ClusterError { message, .. }) => self.listener.warn(&format!(
                        "what an upgrade of {name} deletes is not known yet: {message}"
                    )),
                }
            }
        }
        Ok(())
    }

    /// All but `aws-auth`, which is merged and not applied.
    fn applied(&self) -> impl Iterator<Item = &'a Wanted> {
        self.wanted.iter().filter(|it| !it.is_aws_auth())
    }

    async fn examine(&self, listed: &[Entry]) -> Result<Findings<'a>> {
        let mut found = Findings::default();
        if let Some(mappings) = self.examine_mappings(listed).await? {
            found.changes.extend(mappings.change.or(mappings.handover));
            found.entries.extend(mappings.entries);
        }
        for wanted in self.applied() {
            match &wanted.content {
                Content::Release(release) => {
                    let live = self.record_of(release).await?;
                    found.changes.extend(self.release_change(wanted, release, live.as_ref()));
                    found.entries.push(release::entry_of(wanted, release));
                }
                Content::Object(object) => {
                    let examined = Box::pin(self.examine_object(wanted, object)).await?;
                    found.changes.extend(examined.change);
                    if examined.live.is_some_and(|live| object::is_helms(&live.object)) {
                        found.held_by_helm.push(wanted);
                    }
                    if let Some(why) = examined.obstacle {
                        found
                            .obstacles
                            .push(format!("{} is left as it is: {why}", name_of(object)));
                    }
                    if examined.is_ours {
                        let item = Item::Object(Address::of(object));
                        found.entries.push(Entry { path: wanted.path.clone(), item });
                    }
                }
            }
        }
        found.changes.extend(self.stale(listed).await?.into_iter().map(|stale| stale.change));
        Ok(found)
    }

    /// Makes what is wanted, in order, and then removes what no longer is. With nothing wanted, it
    /// removes all that is this owner's. Wherever it is cut short, the next call finishes it.
    pub async fn apply(&self, consent: &Consent) -> Result<()> {
        let inventory = Inventory::read(self.api, &self.owner).await?;
        let found = self.examine(&inventory.entries).await?;
        found.obstacles.iter().for_each(|obstacle| self.listener.warn(obstacle));
        if found.changes.is_empty() && found.entries == inventory.entries {
            return Ok(());
        }
        let write = async |earlier| self.write(&found, consent, earlier).await;
        lease::hold(self.api, &self.owner, self.listener, write).await
    }

    /// Removes, ahead of [`apply`](Self::apply), the releases and manifests that are no longer
    /// wanted at all.
    pub async fn retire(&self, consent: &Consent) -> Result<()> {
        let is_dropped =
            |stale: &prune::Stale| self.wanted.iter().all(|it| it.path != stale.change.path);
        let prune = async |_| {
            let inventory = Inventory::read(self.api, &self.owner).await?;
            self.prune(&inventory.entries, consent, is_dropped).await
        };
        lease::hold(self.api, &self.owner, self.listener, prune).await
    }

    async fn write(
        &self,
        expected: &Findings<'_>,
        consent: &Consent,
        earlier: EarlierRun,
    ) -> Result<()> {
        // Another run may have written it while this one waited for the lease.
        let mut inventory = Inventory::read(self.api, &self.owner).await?;
        // First, since no pod of a release starts before its nodes have joined.
        let mut entries = Vec::new();
        if !self.wanted.is_empty() {
            entries = self.apply_mappings(consent, &mut inventory).await?;
        }
        self.prune(&inventory.entries, consent, |it| Self::has_successor(it, &expected.changes))
            .await?;
        for wanted in self.applied() {
            check_interrupt(self.listener).await?;
            let applied = match &wanted.content {
                Content::Release(release) => {
                    let work =
                        self.apply_release(wanted, release, consent, earlier, &mut inventory);
                    Box::pin(work).await.map(Some)
                }
                Content::Object(object) => {
                    Box::pin(self.apply_object(wanted, object, consent, &mut inventory)).await
                }
            };
            entries.extend(applied.map_err(|error| error.about(&wanted.path))?);
        }
        self.prune(&inventory.entries, consent, |_| true).await?;
        // An object that has moved here from a release may have gone with that release.
        for wanted in &expected.held_by_helm {
            let Some(object) = wanted.object() else { continue };
            let applied =
                Box::pin(self.apply_object(wanted, object, consent, &mut inventory)).await;
            let entry = applied.map_err(|error| error.about(&wanted.path))?;
            entries.extend(entry.filter(|entry| !entries.contains(entry)));
        }
        // Last where all goes, since the controllers need their nodes until then.
        if self.wanted.is_empty() {
            entries = self.apply_mappings(consent, &mut inventory).await?;
        }
        inventory.replace(entries).await
    }

    async fn prune(
        &self,
        listed: &[Entry],
        consent: &Consent,
        is_due: impl Fn(&prune::Stale) -> bool,
    ) -> Result<()> {
        for stale in self.stale(listed).await?.iter().filter(|stale| is_due(stale)) {
            check_interrupt(self.listener).await?;
            let removal = async {
                consent.require(&stale.change, Edit::Whole)?;
                if consent.spares_others
                    && let Some(other) = self.taken_along_by(stale).await?
                {
                    self.listener.warn(&format!("{} stays, for {other}", stale.change.name));
                    return Ok(());
                }
                self.remove(stale).await
            };
            removal.await.map_err(|error| error.about(&stale.change.path))?;
        }
        Ok(())
    }
}

impl fmt::Debug for Tenant<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Tenant").field("owner", &self.owner).finish_non_exhaustive()
    }
}
