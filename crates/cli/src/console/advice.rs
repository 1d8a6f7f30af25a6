//! The words for the deploy crate's remedies: the flags, commands and config keys that they take.

use eksynth_deploy::{KnownFailure, Protection, Recovery, Remedy};

use crate::aws::AwsArgs;
use crate::source::SourceArgs;

/// Writes advice whose commands mean the same stacks and caller as this run.
pub struct Advisor {
    /// This run's source and AWS flags, each with a space in front.
    flags: String,
    profile: Option<String>,
}

impl Advisor {
    pub fn new(source: &SourceArgs, aws: &AwsArgs) -> Self {
        let file = source.file.as_ref().map(|file| file.to_string_lossy());
        let flags = [
            flag("-f", file.as_deref()),
            flag("--app", source.app.as_deref()),
            flag("--profile", aws.profile.as_deref()),
            flag("--region", aws.region.as_deref()),
        ];
        Self { flags: flags.concat(), profile: aws.profile.clone() }
    }

    pub fn flags(&self) -> &str {
        &self.flags
    }

    /// An `eksynth` command, in backquotes.
    fn command(&self, name: &str, arguments: &str) -> String {
        let line = format!("eksynth {name}{} {arguments}", self.flags);
        format!("`{}`", line.trim_end())
    }

    pub fn remedy(&self, remedy: &Remedy) -> String {
        match remedy {
            Remedy::Advice(advice) => advice.clone(),
            Remedy::Known(failure) => self.hint(*failure),
            Remedy::CheckEndpoint => {
                "check `AWS_ENDPOINT_URL` and any proxy, then try again".into()
            }
            Remedy::ApproveInAdvance => "pass `--yes` to approve without being asked".into(),
            Remedy::SeparateStacks => "give each its own `stackName`, `account` or `region`".into(),
            Remedy::TakeOver { stack } => format!(
                "check the account and region, or give your stack another `stackName`; if that \
                 very stack is meant, pass `--take-over {stack}`"
            ),
            Remedy::RestoreStackName { stack_name } => format!(
                "a stack cannot be renamed: set `stackName: {stack_name}` to go on with that one, \
                 or give the new cluster another `name`"
            ),
            Remedy::GiveParameter(name) => format!("pass `--parameter {name}=VALUE`"),
            Remedy::NameAddonVersion => "check the name, or set `addonVersion`".into(),
            Remedy::GiveBucket => {
                "pass `--bucket NAME` with an S3 bucket that you can write to".into()
            }
            Remedy::CheckBucket(name) => format!("check that `--bucket {name}` names your bucket"),
            Remedy::AllowUpload { bucket, owner } => format!(
                "allow `s3:PutObject` for the caller; if account {owner} does not own the bucket, \
                 name its owner: `--bucket {bucket}@ACCOUNT`"
            ),
            Remedy::RenewPin(stale) => stale.help().into(),
            Remedy::PinImages => {
                format!("pin the images with {}, and deploy again", self.command("lock", ""))
            }
            Remedy::DeployUnchangedFirst => {
                "first deploy without the edit behind that stage, and then with it".into()
            }
            Remedy::NameSkippedResource => {
                "give `--skip` the whole path that the failure named".into()
            }
            Remedy::NameRetainedResource => {
                "give `--retain` the path that the failure named; before a first try, deploy the \
                 resource with `DeletionPolicy: Retain` instead"
                    .into()
            }
            Remedy::NameStacks(stacks) => {
                format!("name the stacks to delete ({}), or pass `--all`", stacks.join(", "))
            }
            Remedy::ReleaseExport => {
                "destroy that stack too, or deploy it without the import first".into()
            }
            Remedy::Unprotect(protection) => self.unprotect(protection),
            Remedy::Recover { stack, recovery } => self.recover(stack, *recovery),
            Remedy::Attach { stack } => format!(
                "{} attaches; the same command again finishes what is left",
                self.command("status", &format!("--watch {stack}"))
            ),
            Remedy::RunAgain => "run the same command again".into(),
        }
    }

    /// The `aws` commands are always given, because a config that breaks a rule takes no deploy.
    fn unprotect(&self, protection: &Protection) -> String {
        let profile = self.profile.as_deref().or(protection.profile.as_deref());
        let caller = flag("--region", Some(&protection.region)) + &flag("--profile", profile);
        let mut keys = Vec::new();
        let mut calls = Vec::new();
        if let Some(id) = &protection.protected_stack_id {
            keys.push("`terminationProtection: false`");
            calls.push(format!(
                "`aws cloudformation update-termination-protection \
                 --no-enable-termination-protection --stack-name {id}{caller}`"
            ));
        }
        if !protection.protected_clusters.is_empty() {
            keys.push("`deletionProtection: false`");
        }
        for name in &protection.protected_clusters {
            calls.push(format!(
                "`aws eks update-cluster-config --name {name} --no-deletion-protection{caller}`"
            ));
        }
        let calls = calls.join(" and ");
        if !protection.yields_to_deploy {
            return format!("run {calls}, then try again");
        }
        let deploy = self.command("deploy", &protection.stack);
        format!("set {} and run {deploy}, or run {calls}; then try again", keys.join(" and "))
    }

    fn recover(&self, stack: &str, recovery: Recovery) -> String {
        let destroy = self.command("destroy", stack);
        let roll_back = self.command("deploy", &format!("--rollback {stack}"));
        match recovery {
            Recovery::Recreate => {
                "fix the cause and deploy again, which deletes the empty stack first".into()
            }
            Recovery::DeployAgain => {
                "the update was rolled back; fix the cause and deploy again".into()
            }
            Recovery::DestroyFirst => format!(
                "resources may have survived, and the stack can only be deleted: run {destroy}, \
                 then deploy again"
            ),
            Recovery::RetryCreate => format!(
                "the stack is paused with live resources: fix the cause and deploy again, or run \
                 {destroy}"
            ),
            Recovery::RetryUpdate => {
                format!("the update is paused: fix the cause and deploy again, or run {roll_back}")
            }
            Recovery::ContinueRollback => format!(
                "fix the cause, then run {roll_back}; add `--skip PATH` for a resource that cannot \
                 go back"
            ),
            Recovery::RetryDeletion => format!(
                "remove what is in the way and run {destroy}; add `--retain PATH` to leave a \
                 resource behind"
            ),
            Recovery::Unknown => {
                "eksynth knows no safe way on: look at the stack in the CloudFormation console"
                    .into()
            }
        }
    }

    /// What usually helps with a known failure.
    pub fn hint(&self, failure: KnownFailure) -> String {
        let hint = match failure {
            KnownFailure::NodesDidNotJoin => {
                "nodes could not join: check that their subnets reach the cluster's endpoint, ECR and S3, \
                 and that custom user data bootstraps them"
            }
            KnownFailure::NodeNotDrained => {
                "a node could not be drained: relax the PodDisruptionBudget that blocks it, or set \
                 `forceUpdateVersion: true` on the group"
            }
            KnownFailure::ZoneRefused => {
                "EKS takes no control plane in this zone: choose other `zones`"
            }
            KnownFailure::VcpuQuota => {
                "the account's EC2 vCPU quota is used up: raise it in Service Quotas, or run fewer nodes"
            }
            KnownFailure::NoCapacity => {
                "EC2 could not launch the instances: try more instance types or zones, and check that \
                 Auto Scaling may use the disk's KMS key"
            }
            KnownFailure::NoAddresses => {
                "the subnets have no free addresses: free some, or move the group to larger subnets"
            }
            KnownFailure::ElasticIpQuota => {
                "the Elastic IP quota is used up: raise it, or set `natGateways: single`"
            }
            KnownFailure::VpcQuota => {
                "the region's VPC quota is used up: raise it, or share one VPC under `vpcs`"
            }
            KnownFailure::AddonConflict => {
                "the add-on's objects were edited in the cluster: set `resolveConflicts: OVERWRITE`"
            }
            KnownFailure::AddonUnscheduled => {
                "the add-on's pods have no node to run on: add compute whose taints they tolerate"
            }
            KnownFailure::AddonVersion => &format!(
                "choose an `addonVersion` for this Kubernetes version; {} finds one",
                self.command("lock", "--update")
            ),
            KnownFailure::CombinedClusterUpdates => {
                "EKS takes one kind of cluster update at a time: deploy these edits one by one"
            }
            KnownFailure::CombinedGroupUpdates => {
                "EKS rolls a node group only on its own: deploy the group's other edits separately"
            }
            KnownFailure::VersionSkipped => {
                "the control plane moves up one minor version at a time: set `version` to what the \
                 cluster runs now, or to the next"
            }
            KnownFailure::NamedReplacement => {
                "a replacement is created before the old resource is deleted, so it needs another name: \
                 change the name, or leave it out"
            }
            KnownFailure::ReplacementWhilePaused => &format!(
                "a paused stack takes no replacement: run {}",
                self.command("deploy", "--rollback")
            ),
            KnownFailure::ExportInUse => {
                "another stack imports this export: deploy that stack without the import first"
            }
            KnownFailure::ExportMissing => "deploy the stack that exports it first",
            KnownFailure::VpcInUse => {
                "something made outside the stack is still in the VPC, often a load balancer, security \
                 group or network interface that Kubernetes made: delete it"
            }
            KnownFailure::RoleInUse => {
                "the role has policies that were attached outside the stack: detach them"
            }
            KnownFailure::DeletionProtected => {
                "switch the resource's deletion protection off, then try again; for a cluster that is \
                 `aws eks update-cluster-config --name NAME --no-deletion-protection`"
            }
            KnownFailure::NameTaken => &format!(
                "something of that name exists outside the stack, and may be in use: choose \
                 another name. What has a fixed name and is in no other stack can be adopted with {}",
                self.command("deploy", "--import-existing")
            ),
            KnownFailure::SessionExpired => {
                "the session that CloudFormation borrowed expired: set `deployRoleArn`, so that long \
                 operations do not depend on it"
            }
            KnownFailure::NotAuthorized => {
                "grant this to the role in `deployRoleArn`, or to the caller if there is none"
            }
            KnownFailure::CloudFormationQuota => {
                "a CloudFormation quota is used up: delete old stacks or change sets"
            }
        };
        hint.into()
    }
}

/// A flag with its value quoted for a shell and a space in front, or nothing without a value.
fn flag(name: &str, value: Option<&str>) -> String {
    let quoted = value.and_then(|value| shlex::try_quote(value).ok());
    quoted.map(|value| format!(" {name} {value}")).unwrap_or_default()
}
