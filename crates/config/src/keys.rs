//! The keys that belong to a stack rather than to the construct in it.

use std::collections::BTreeMap;

use eksynth_core::{Json, StackSettings, Value};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::raw::{RawOutput, RawResource};

/// The top-level key of the clusters.
pub const CLUSTERS: &str = "clusters";
/// The top-level key of the VPCs that have stacks of their own.
pub const VPCS: &str = "vpcs";
pub(crate) const STACKS: &str = "stacks";
/// The top-level key of what clusters extend.
pub const BASES: &str = "bases";
pub(crate) const VARS: &str = "vars";
pub(crate) const DEPENDS_ON: &str = "dependsOn";

/// The top-level keys whose entries are stacks.
pub const STACK_SECTIONS: [&str; 3] = [STACKS, VPCS, CLUSTERS];
/// All top-level keys that are no settings.
pub const SECTIONS: [&str; 4] = [CLUSTERS, VPCS, STACKS, BASES];

/// A stack of plain CloudFormation resources.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct PlainStack {}

/// Declares a struct that reads some of a map's keys, and `KEYS`, which says which.
macro_rules! keys {
    ($(#[$doc:meta])* $name:ident { $($(#[$field_doc:meta])* $key:literal => $field:ident: $type:ty,)+ }) => {
        $(#[$doc])*
        #[derive(Debug, Default, Deserialize, JsonSchema)]
        #[serde(default, deny_unknown_fields)]
        pub(crate) struct $name {
            $($(#[$field_doc])* #[serde(rename = $key)] pub $field: $type,)+
        }

        impl $name {
            pub(crate) const KEYS: &[&str] = &[$($key),+];
        }
    };
}

keys! {
    /// At the top level, these are the defaults of every stack. A stack or base may set its own.
    Settings {
        /// The only region that the stack is deployed to. Required wherever zones are a count.
        "region" => region: Option<String>,
        /// The only account that the stack is deployed to, as twelve digits.
        "account" => account: Option<String>,
        /// The AWS profile that deploys the stack. Default: the SDK's own choice.
        "profile" => profile: Option<String>,
        /// A role that the caller assumes before it deploys.
        "assumeRoleArn" => assume_role_arn: Option<String>,
        /// CloudFormation's service role. Default: CloudFormation acts as the caller.
        "deployRoleArn" => deploy_role_arn: Option<String>,
        /// Tags for the stack and for each resource that takes tags. A stack's own add to the top
        /// level's.
        #[schemars(transform = eksynth_core::de::tags)]
        "tags" => tags: BTreeMap<String, Value<String>>,
        /// Diagnostic codes to accept. A stack's own add to the top level's.
        "allow" => allow: Vec<String>,
        /// The permissions boundary of every role: an ARN, `policy/NAME` in the stack's own
        /// account, or the name of an AWS managed policy.
        "permissionsBoundary" => permissions_boundary: Option<Value<String>>,
        /// The path of every role, such as `/platform/`. Changing it replaces the roles, and so
        /// the cluster, and so does adding or removing the line `rolePath: /`. Default: `/`.
        "rolePath" => role_path: Option<String>,
        /// Whether CloudFormation refuses to delete the stack. Default: left as it is deployed.
        "terminationProtection" => termination_protection: Option<bool>,
        /// Values of any type by name, for `!Var NAME` and for `${var.NAME}` in `!Sub`. The
        /// nearest definition wins, and `--var` over all.
        "vars" => vars: BTreeMap<String, Json>,
    }
}

impl Settings {
    /// Where and as whom a stack with these settings is deployed, given the top level's.
    pub(crate) fn place(&self, defaults: &Self) -> StackSettings {
        let either =
            |get: fn(&Self) -> &Option<String>| get(self).clone().or(get(defaults).clone());
        let mut place = StackSettings::default();
        place.region = either(|it| &it.region);
        place.account = either(|it| &it.account);
        place.profile = either(|it| &it.profile);
        place.assume_role_arn = either(|it| &it.assume_role_arn);
        place.deploy_role_arn = either(|it| &it.deploy_role_arn);
        place
    }
}

keys! {
    /// Every cluster, shared VPC and entry of `stacks` takes these.
    Contents {
        /// The stack's name in CloudFormation. Default: its key.
        "stackName" => stack_name: Option<String>,
        /// The keys of the stacks that must have been deployed first, in any account and region.
        /// A reference to another stack needs no entry here.
        "dependsOn" => depends_on: Vec<String>,
        /// Further resources in plain CloudFormation, by logical ID.
        "resources" => resources: BTreeMap<String, RawResource>,
        /// Further outputs in plain CloudFormation, by logical ID.
        "outputs" => outputs: BTreeMap<String, RawOutput>,
        /// Edits of the rendered template: construct path, then JSON Pointer, then the value.
        /// `null` removes.
        "overrides" => overrides: BTreeMap<String, BTreeMap<String, Json>>,
    }
}

keys! {
    /// What only a config file says of a cluster.
    Lineage {
        /// The base or cluster to start from. Maps merge at every depth, lists replace, and
        /// `false` removes an inherited map such as a node group.
        "extends" => extends: Option<String>,
        /// The key that the cluster had before it was renamed. It stands in for the key as the
        /// default of `name` and `stackName`, so nothing is replaced. Default: its key.
        "id" => id: Option<String>,
    }
}
