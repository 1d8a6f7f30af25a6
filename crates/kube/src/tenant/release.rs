//! One Helm release: whether it differs, and bringing it up to date.

use std::time::Duration;

use eksynth_aws::contract::{ChangeKind, KubernetesChange, harm_of, is_load_balancer};
use eksynth_core::Json;

use super::inventory::{Entry, Inventory, Item};
use super::lease::EarlierRun;
use super::{Consent, Edit, Tenant};
use crate::api::{Address, encode, name_of};
use crate::cluster_error::Result;
use crate::helm::Record;
use crate::listener::Patience;
use crate::wanted::WantedRelease;
use crate::{ClusterErrorKind, Wanted};

const SHOWN_EVENTS: usize = 3;

pub(super) fn entry_of(wanted: &Wanted, release: &WantedRelease) -> Entry {
    let namespace = release.settings.namespace.clone();
    Entry {
        path: wanted.path.clone(),
        item: Item::Release { namespace, name: release.name.clone() },
    }
}

impl Tenant<'_> {
    pub(super) async fn record_of(&self, release: &WantedRelease) -> Result<Option<Record>> {
        Record::read(self.api, &release.settings.namespace, &release.name).await
    }

    pub(super) fn release_change(
        &self,
        wanted: &Wanted,
        release: &WantedRelease,
        live: Option<&Record>,
    ) -> Option<KubernetesChange> {
        let Some(live) = live else {
            return Some(wanted.change(ChangeKind::Add, Json::Null, release.description()));
        };
        let (before, after) = live.beside(release);
        if live.owner() != Some(&self.owner) {
            return Some(wanted.change(ChangeKind::TakeOver, before, after));
        }
        (before != after).then(|| wanted.change(ChangeKind::Modify, before, after))
    }

    /// The objects that upgrading a release would take away, of those that are a loss.
    pub(super) async fn dropped_by(
        &self,
        release: &WantedRelease,
        live: &Record,
    ) -> Result<Vec<Json>> {
        let mut before = live.objects();
        before.retain(|object| harm_of(object).is_some());
        if before.is_empty() {
            return Ok(before);
        }
        let after = self.helm.objects_after(self.api, release, live).await?;
        let address = |object: &Json| match object["metadata"]["namespace"] {
            Json::Null => Address { namespace: live.namespace().into(), ..Address::of(object) },
            _ => Address::of(object),
        };
        before.retain(|old| match after.iter().find(|new| address(new).is_same(&address(old))) {
            Some(new) => is_load_balancer(old) && !is_load_balancer(new),
            None => old["metadata"]["annotations"]["helm.sh/resource-policy"] != "keep",
        });
        Ok(before)
    }

    pub(super) async fn apply_release(
        &self,
        wanted: &Wanted,
        release: &WantedRelease,
        consent: &Consent,
        earlier: EarlierRun,
        inventory: &mut Inventory<'_>,
    ) -> Result<Entry> {
        let entry = entry_of(wanted, release);
        let mut live = self.record_of(release).await?;
        let Some(change) = self.release_change(wanted, release, live.as_ref()) else {
            return Ok(entry);
        };
        consent.require(&change, Edit::Whole)?;
        inventory.add(std::slice::from_ref(&entry)).await?;
        if live.as_ref().is_some_and(Record::is_locked) {
            live = self.unlock(release, earlier).await?;
            if self.release_change(wanted, release, live.as_ref()).is_none() {
                return Ok(entry);
            }
        }

        let name = release.full_name();
        if release.upgrades_crds {
            for definition in self.helm.definitions_in(&release.settings.chart).await? {
                self.apply_definition(&definition).await?;
            }
        }
        // The preview had stand-ins for some values, or could not ask Helm at all.
        if let Some(live) = &live {
            consent.require_dropped(&name, &Box::pin(self.dropped_by(release, live)).await?)?;
        }
        let verb = if live.is_some() { "upgrading" } else { "installing" };
        self.listener.note(&format!("{verb} the release {name}"));
        let known_events = self.warnings_in(&release.settings.namespace).await;
        let upgrade =
            self.helm.upgrade(self.api, release, live.as_ref(), &self.owner, self.listener);
        let Err(mut error) = Box::pin(upgrade).await else { return Ok(entry) };

        // Helm itself may have been killed.
        if let Ok(Some(left)) = self.record_of(release).await
            && left.is_locked()
            && !error.message.contains("another operation")
        {
            let _ = left.unlock(self.api).await;
        }
        if error.kind == ClusterErrorKind::Failed {
            // Of a wait that times out, Helm 3 says only that it did, and the rollback takes the pods.
            let mut events = self.warnings_in(&release.settings.namespace).await;
            events.retain(|event| !known_events.contains(event));
            for event in events.iter().take(SHOWN_EVENTS) {
                self.listener.warn(event);
            }
            error = error.about(&format!("the release {name} failed"));
            if error.message.contains("invalid ownership metadata") {
                error = error.with_help(
                    "set the chart's values so that it does not make that object, or remove the \
                     object first: if it is in a manifest, by a deploy of its own",
                );
            }
        }
        Err(error)
    }

    /// Waits for a Helm that may still be at work, and then frees the release if that one has not.
    async fn unlock(&self, release: &WantedRelease, earlier: EarlierRun) -> Result<Option<Record>> {
        // A failure takes the timeout once, and its rollback once more.
        let longest_run = Duration::from_secs(2 * u64::from(release.settings.timeout_seconds));
        let mut patience = Patience::new(self.listener, longest_run);
        let name = release.full_name();
        loop {
            let live = self.record_of(release).await?;
            let Some(locked) = live.as_ref().filter(|it| it.is_locked()) else { return Ok(live) };
            let what = format!("the release {name}, which is {}", locked.status());
            let is_dead = earlier == EarlierRun::WasKilled || locked.age() > longest_run;
            if is_dead || !patience.wait_for(&what).await? {
                self.listener.note(&format!("freeing {what} from a run that was cut short"));
                locked.unlock(self.api).await?;
                return self.record_of(release).await;
            }
        }
    }

    /// The warnings among a namespace's events. They only add to an error, so this cannot fail.
    async fn warnings_in(&self, namespace: &str) -> Vec<String> {
        let path =
            format!("/api/v1/namespaces/{}/events?fieldSelector=type%3DWarning", encode(namespace));
        let line = |event: &Json| {
            let about = &event["involvedObject"];
            let subject = eksynth_core::json!({"kind": about["kind"], "metadata": about});
            format!("{}: {}", name_of(&subject), event["message"].as_str().unwrap_or_default())
        };
        self.api.list(&path).await.unwrap_or_default().iter().map(line).collect()
    }
}
