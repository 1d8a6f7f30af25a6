//! Whether a cluster will let in the caller who is to install its releases and objects.

use eksynth_aws::catalog::Arn;
use eksynth_core::{Diagnostic, StackArtifact};

use super::findings::Review;
use super::{Options, codes};
use crate::eval::{Assembly, World, is_symbol};
use crate::model::{AccessEntry, Role};

/// Whether the deploy creates the cluster, which may admit its creator.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ClusterAge {
    /// The caller is about to create it.
    New,
    /// It runs already.
    Running,
}

/// An error if no access entry of `stacks` can be for `caller`, an ARN as STS gives it. The first
/// stack has the releases and objects.
pub fn unadmitted(stacks: &[StackArtifact], caller: &str, age: ClusterAge) -> Option<Diagnostic> {
    let target = stacks.first()?;
    let caller = Arn::parse(caller)?;
    let (kind, name) = principal(caller.resource);
    let assembly = Assembly::new(stacks);
    let world = World::new(&assembly);
    for (number, artifact) in stacks.iter().enumerate() {
        let stack = world.stack(number);
        let mut clusters = stack.clusters();
        let is_admitted_as_creator = age == ClusterAge::New
            && artifact.settings.deploy_role_arn.is_none()
            && clusters.any(|cluster| cluster.admits_creator().bool_or(true) != Some(false));
        let mut entries = stack.possible_entries().iter();
        if is_admitted_as_creator || !stack.is_complete() || entries.any(|it| may_admit(it, caller))
        {
            return None;
        }
    }
    let message = format!("no access entry lets {caller} install anything in the cluster");
    let mut finding = Diagnostic::new(&codes::DEPLOYER_NOT_ADMITTED, message)
        .note("releases and objects are applied as the caller, whom creating a cluster gives no rights")
        .help(match kind {
            "role" | "user" => format!(
                "add `{kind}/{name}` to `admins`, with its path if it has one, or name an admin in \
                 `assumeRoleArn`"
            ),
            _ => "name one of the `admins` in `assumeRoleArn`".to_owned(),
        })
        .allowable();
    finding.stack = Some(target.name.clone());
    Review::of(vec![finding]).finish(target, &Options::default()).0.pop()
}

/// The kind and the name of a principal. A session's ARN drops its role's path, so this does too.
fn principal(resource: &str) -> (&str, &str) {
    let mut parts = resource.split('/');
    match parts.next().unwrap_or_default() {
        "assumed-role" => ("role", parts.next().unwrap_or_default()),
        kind => (kind, parts.next_back().unwrap_or_default()),
    }
}

fn may_admit(entry: &AccessEntry<'_>, caller: Arn<'_>) -> bool {
    let has_groups = entry.resource.get("KubernetesGroups").count() != Some(0);
    if !entry.may_administer() && !has_groups {
        return false;
    }
    let (kind, name) = principal(caller.resource);
    if let Some(role) = Role::from(entry.principal_arn) {
        let own_name = role.resource.get("RoleName");
        return !own_name.is_absent()
            && own_name.text().is_none_or(|it| it.eq_ignore_ascii_case(name));
    }
    let Some(arn) = entry.principal_arn.partial().and_then(Arn::parse) else { return true };
    let (entry_kind, entry_name) = principal(arn.resource);
    let may_be_account = arn.account == caller.account || arn.account.contains(is_symbol);
    let may_be_name = arn.resource.contains(is_symbol)
        || (entry_kind == kind && entry_name.eq_ignore_ascii_case(name));
    may_be_account && may_be_name
}
