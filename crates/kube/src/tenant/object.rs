//! One object: what a server-side apply would do to it, and doing that.

use std::time::Duration;

use eksynth_aws::contract::{ChangeKind, KubernetesChange, has_unknown_value};
use eksynth_core::{Json, pointer};

use super::inventory::{Entry, Inventory, Item};
use super::{Consent, Edit, OWNER, Tenant};
use crate::api::{Address, Found, Reply, name_of};
use crate::cluster_error::Result;
use crate::listener::Patience;
use crate::wanted::as_stored;
use crate::{ClusterError, Wanted};

/// How long a new CRD, or a webhook whose pod has just started, may take to serve.
const SETTLING_TIME: Duration = Duration::from_secs(30);
const APPLY: &str = "fieldManager=eksynth&fieldValidation=Strict";

pub(super) struct Examined {
    pub change: Option<KubernetesChange>,
    /// Why an implied object is left as it is, though it differs.
    pub obstacle: Option<String>,
    /// Whether it is this owner's afterwards.
    pub is_ours: bool,
    pub live: Option<Found>,
    body: Json,
}

pub(super) fn owner_of(object: &Json) -> Option<&str> {
    object["metadata"]["annotations"][OWNER].as_str()
}

/// Whether a Helm release has made it.
pub(super) fn is_helms(object: &Json) -> bool {
    !object["metadata"]["annotations"]["meta.helm.sh/release-name"].is_null()
}

fn marked(object: &Json, owner: Option<&str>) -> Json {
    let mut object = object.clone();
    if let Some(owner) = owner
        && let Some(mark) = object.pointer_slot(&pointer::child("/metadata/annotations", OWNER))
    {
        *mark = owner.into();
    }
    object
}

/// An object without what the server, kubectl and eksynth note on it.
pub(super) fn essence(object: &Json) -> Json {
    let mut object = object.clone();
    object.remove_pointer("/status");
    for key in ["creationTimestamp", "generation", "managedFields", "resourceVersion", "uid"] {
        object.remove_pointer(&pointer::child("/metadata", key));
    }
    let notes = [
        OWNER,
        "deprecated.daemonset.template.generation",
        "kubectl.kubernetes.io/last-applied-configuration",
    ];
    for key in notes {
        object.remove_pointer(&pointer::child("/metadata/annotations", key));
    }
    if object["metadata"]["annotations"].entries().next().is_none() {
        object.remove_pointer("/metadata/annotations");
    }
    object
}

/// What `live` would be with the fields of `wanted`, for when the server will not say.
fn overlaid(live: &Json, wanted: &Json) -> Json {
    let (Some(fields), Some(_)) = (live.as_object(), wanted.as_object()) else {
        return wanted.clone();
    };
    let mut fields = fields.clone();
    for (key, value) in wanted.entries() {
        fields.insert(key, overlaid(&live[key], value));
    }
    fields.into()
}

/// Whether the object itself is at fault, and not a missing namespace or a webhook that is down.
fn is_invalid(reply: &Reply) -> bool {
    matches!(reply.status, 400 | 422) || reply.message().contains("failed to create typed patch")
}

fn lacks_namespace(reply: &Reply) -> bool {
    reply.status == 404 && reply.body["details"]["kind"] == "namespaces"
}

/// Whether all that is wrong is an edit to fields that cannot change.
fn needs_replacement(reply: &Reply) -> bool {
    let is_about_editing = |cause: &str| {
        let words =
            ["immutable", "updates to ", "cannot change roleRef", "may not change once set"];
        words.iter().any(|word| cause.contains(word))
    };
    reply.status == 422 && reply.causes().next().is_some() && reply.causes().all(is_about_editing)
}

fn complaint(reply: &Reply, body: &Json) -> ClusterError {
    ClusterError::failed(reply.message()).without_secrets_of(body)
}

impl Tenant<'_> {
    async fn try_out(&self, path: &str, body: &Json) -> Result<Reply> {
        self.api.send("PATCH", &format!("{path}?{APPLY}&force=true&dryRun=All"), body).await
    }

    pub(super) async fn examine_object(&self, wanted: &Wanted, object: &Json) -> Result<Examined> {
        let address = Address::of(object);
        let is_known = !has_unknown_value(object);
        let stored = as_stored(object);
        let may_own = !wanted.is_left_behind();
        let mut examined = Examined {
            change: None,
            obstacle: None,
            is_ours: may_own,
            live: self.api.find(&address).await?,
            body: marked(&stored, may_own.then_some(self.owner.as_str())),
        };
        let live = examined.live.as_ref().filter(|live| !live.is_leaving());
        let live = live.map(|live| live.object.clone());
        let mark = live.as_ref().and_then(owner_of);
        // Nobody wrote an implied object, so it follows its setting to another stack unasked.
        let has_moved_here =
            wanted.is_implied && mark.is_some_and(|it| self.is_given_up(it, wanted));
        let is_foreign = live.is_some() && mark != Some(&self.owner) && !has_moved_here;
        // The mark of somebody else's object is left alone until it is taken over.
        let trial = match &live {
            Some(live) if is_foreign => marked(&stored, owner_of(live)),
            _ => examined.body.clone(),
        };
        let path = self.api.path_of(&address).await?;
        let reply = match &path {
            Some(path) => Some(self.try_out(path, &trial).await?),
            None => None,
        };
        let mut refusal = match &reply {
            None => Some(format!("it has no kind {} in {}", address.kind, address.api_version)),
            Some(reply) if is_known && is_invalid(reply) => Some(complaint(reply, &trial).message),
            Some(_) => None,
        };

        let before = live.as_ref().map(essence).unwrap_or_default();
        let outcome = reply.as_ref().filter(|reply| reply.is_success());
        let after = outcome.map_or_else(|| overlaid(&before, &stored), |it| essence(&it.body));
        // The other stack would delete it one day, though this one wants it.
        let is_another_stacks =
            has_moved_here || (is_foreign && !wanted.is_implied && mark.is_some());
        if before == after && (outcome.is_some() || is_foreign) && !is_another_stacks {
            examined.is_ours = !is_foreign && may_own;
            return Ok(examined);
        }
        // A namespace holds everybody's things, so one that exists is labelled but never owned.
        let may_share = is_foreign && (wanted.is_implied || address.is_namespace());
        let mut claim = None;
        if let Some(path) = path.as_ref().filter(|_| may_share && address.kind != "DaemonSet") {
            claim = self.other_claim(path, &trial).await?;
        }
        let kind = if live.is_none() {
            ChangeKind::Add
        } else if may_share && (wanted.is_implied || claim.is_none()) {
            refusal = refusal.or(claim);
            examined.is_ours = false;
            examined.body = trial;
            ChangeKind::Modify
        } else if is_foreign {
            ChangeKind::TakeOver
        } else if reply.as_ref().is_some_and(needs_replacement) {
            refusal = None;
            ChangeKind::Replace
        } else {
            ChangeKind::Modify
        };
        // The user did not write it, so it cannot be mended in the file, and must stop no deploy.
        if wanted.is_implied && (is_foreign || !may_own) && refusal.is_some() {
            examined.obstacle = refusal;
            return Ok(examined);
        }
        let is_homeless = !wanted.is_implied && reply.as_ref().is_some_and(lacks_namespace);
        let missing_namespace = is_homeless.then_some(address.namespace);
        let change = wanted.change(kind, before, after);
        examined.change = Some(KubernetesChange { refusal, missing_namespace, ..change });
        Ok(examined)
    }

    /// Why a shared object's fields are somebody else's to set. Those that came from
    /// `kubectl apply --server-side` are not: that is how printed manifests are applied.
    async fn other_claim(&self, path: &str, body: &Json) -> Result<Option<String>> {
        if let Some(other) = owner_of(body) {
            return Ok(Some(format!("it belongs to the stack {other}")));
        }
        let reply = self.api.send("PATCH", &format!("{path}?{APPLY}&dryRun=All"), body).await?;
        let is_claimed =
            reply.status == 409 && !reply.causes().all(|it| it.contains("\"kubectl\""));
        Ok(is_claimed.then(|| reply.message().replace('\n', " ")))
    }

    /// Brings a CRD of a chart up to date. It stays nobody's, as Helm leaves it, and one that a
    /// manifest or a release manages is theirs to upgrade.
    pub(super) async fn apply_definition(&self, definition: &Json) -> Result<()> {
        let address = Address::of(definition);
        let live = self.api.find(&address).await?;
        if live.is_some_and(|it| owner_of(&it.object).is_some() || is_helms(&it.object)) {
            return Ok(());
        }
        let Some(path) = self.api.path_of(&address).await? else { return Ok(()) };
        let path = format!("{path}?fieldManager=eksynth&force=true");
        let reply = self.api.send("PATCH", &path, &essence(definition)).await?;
        reply.into_body().map(drop).map_err(|error| error.about(&name_of(definition)))
    }

    /// Returns its entry if the object is this owner's.
    pub(super) async fn apply_object(
        &self,
        wanted: &Wanted,
        object: &Json,
        consent: &Consent,
        inventory: &mut Inventory<'_>,
    ) -> Result<Option<Entry>> {
        let address = Address::of(object);
        let name = name_of(object);
        let mut patience = Patience::new(self.listener, SETTLING_TIME);
        let path = loop {
            if let Some(path) = self.api.path_of(&address).await? {
                break path;
            }
            let kind = format!("{} in {}", address.kind, address.api_version);
            if !patience.wait_for(&format!("the cluster to serve {kind}")).await? {
                return Err(ClusterError::failed(format!("the cluster has no kind {kind}"))
                    .with_help("if a release brings its CRD, name that release in `dependsOn`"));
            }
        };
        let examined = self.examine_object(wanted, object).await?;
        let entry = Entry { path: wanted.path.clone(), item: Item::Object(address) };
        let entry = examined.is_ours.then_some(entry);
        let Some(change) = &examined.change else { return Ok(entry) };
        let edit = if wanted.is_implied || !examined.is_ours { Edit::Patch } else { Edit::Whole };
        consent.require(change, edit)?;
        inventory.add(entry.as_slice()).await?;

        let is_in_the_way = |live: &&Found| change.kind == ChangeKind::Replace || live.is_leaving();
        if let Some(live) = examined.live.as_ref().filter(is_in_the_way) {
            self.api.delete(live).await?;
            self.api.wait_until_gone(live, self.listener).await?;
        }
        let path = format!("{path}?{APPLY}&force=true");
        loop {
            let reply = self.api.send("PATCH", &path, &examined.body).await?;
            if reply.is_success() {
                self.listener.note(&format!("applied {name}"));
                return Ok(entry);
            }
            let is_early = reply.message().contains("failed calling webhook");
            if !is_early || !patience.wait_for(&format!("a webhook to take {name}")).await? {
                return Err(complaint(&reply, &examined.body).about(&name));
            }
        }
    }
}
