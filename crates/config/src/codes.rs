//! The diagnostics of config files, lock files and included templates.

eksynth_core::codes! {
    /// The file is not an eksynth config.
    ///
    /// `eksynth convert FILE` translates an eksctl `ClusterConfig`, and `eksynth check FILE`
    /// checks a CloudFormation template. A config has `clusters` or `vpcs` at its top level.
    pub static NOT_A_CONFIG = Error "not-a-config";

    /// The config describes nothing to deploy.
    ///
    /// Each entry under `clusters` is a stack, and so is each new VPC under `vpcs`. Entries under
    /// `bases` are not. `eksynth init` writes a file to start from.
    pub static NO_STACKS = Error "no-stacks";

    /// A config holds more stacks or entries than eksynth builds.
    ///
    /// The limits are 5,000 stacks and as many bases, and 1,000 entries such as node groups and
    /// administrators in a stack and 50,000 in all, and 100 tags in one map. CloudFormation
    /// itself takes only 500 resources a stack. Split the file.
    pub static CONFIG_LIMIT = Error "config-limit";

    /// `extends` names nothing to start from.
    ///
    /// It takes the key of one entry under `bases` or `clusters`, and following it must not lead
    /// back to where it began.
    pub static INVALID_EXTENDS = Error "invalid-extends";

    /// A line that concerns `extends` has no effect.
    ///
    /// `NAME: false` removes an inherited entry, so a misspelled name leaves that entry in place.
    /// `name`, `stackName` and `id` are never inherited, so a base has no use for them.
    pub static NOT_INHERITED = Warning "not-inherited";

    /// A cluster's `vpc` is not the key of an entry under `vpcs`.
    ///
    /// For a VPC that exists already, write a map with its `id` and its subnets.
    pub static UNKNOWN_VPC = Error "unknown-vpc";

    /// A cluster and a shared VPC have the same key.
    ///
    /// Files and the command line know a stack by its key. Rename one; if it is deployed, keep
    /// its name in CloudFormation with `stackName`.
    pub static DUPLICATE_STACK = Error "duplicate-stack";

    /// An override or `DependsOn` names a construct that the stack does not have.
    ///
    /// It takes a logical ID, or a path as `eksynth tree` prints it. The stack's own name may be
    /// left off the path.
    pub static UNKNOWN_CONSTRUCT = Error "unknown-construct";

    /// The lock file was written in a format that this release does not know.
    ///
    /// Ignoring it would let pinned versions move. Upgrade eksynth, or delete the file and run
    /// `eksynth lock`, which pins the newest versions.
    pub static LOCK_FORMAT = Error "lock-format";

    /// A template cannot be included in a stack.
    ///
    /// It needs a `Resources` map whose entries have a `Type`. Transforms and `Fn::ForEach` run
    /// inside CloudFormation, so what they make cannot be checked or referred to. Include the
    /// output of `aws cloudformation get-template --template-stage Processed` instead.
    pub static INVALID_INCLUDE = Error "invalid-include";

    /// The file given to `eksynth convert` is not an eksctl `ClusterConfig`.
    ///
    /// Such a file has `apiVersion: eksctl.io/v1alpha5` and `kind: ClusterConfig`. If you made the
    /// cluster with flags, `eksctl create cluster --dry-run` with the same flags prints one.
    pub static NOT_AN_EKSCTL_FILE = Error "not-an-eksctl-file";

    /// A key of an eksctl file cannot be carried over.
    ///
    /// It needs a look-up in AWS, a local file or the Kubernetes API, or `convert` does not know
    /// it. Change or remove it. Or pass `--lossy`, which leaves it out and lists it in a comment
    /// at the top of the result.
    pub static NOT_CONVERTED = Error "not-converted";

    /// `eksynth convert` chose a value that eksctl would look up or decide as it runs.
    ///
    /// An eksynth file gives the same template on every machine and day, so the value is written
    /// down. Check it before the first deploy.
    pub static ASSUMED_VALUE = Warning "assumed-value";
}
