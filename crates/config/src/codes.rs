//! The diagnostics of config files, lock files and included templates.

eksynth_core::codes! {
    /// The file is not an eksynth config.
    ///
    /// `eksynth convert FILE` translates an eksctl `ClusterConfig`, and `eksynth check FILE`
    /// checks a CloudFormation template. A config has `clusters`, `vpcs` or `stacks` at its top.
    pub static NOT_A_CONFIG = Error "not-a-config";

    /// The config describes nothing to deploy.
    ///
    /// Each entry under `clusters` or `stacks` is a stack, and so is each new VPC under `vpcs`.
    /// Entries under `bases` are not. `eksynth init` writes a file to start from.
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

    /// Two of `clusters`, `vpcs` and `stacks` have an entry with the same key.
    ///
    /// Files and the command line know a stack by its key. Rename one; if it is deployed, keep
    /// its name in CloudFormation with `stackName`.
    pub static DUPLICATE_STACK = Error "duplicate-stack";

    /// An entry of a stack's `dependsOn` names no other stack.
    ///
    /// It takes keys under `clusters`, `vpcs` and `stacks`. A base has no stack, and neither has a
    /// VPC that exists already.
    pub static INVALID_DEPENDS_ON = Error "invalid-depends-on";

    /// A variable is used but not set, or `--var` sets one that the file does not have.
    ///
    /// A stack sees its own `vars`, those of its bases and of the top level, and `--var`. It does
    /// not see another stack's. A misspelled `--var` would deploy the default, so it is refused.
    pub static UNKNOWN_VARIABLE = Error "unknown-variable";

    /// A variable cannot be defined or used as it is written.
    ///
    /// A name has letters, digits, `_` and `-`. A value may use other variables, but not itself.
    /// `${var.NAME}` takes text, a number or a function; use `!Var` for a list or a map.
    pub static INVALID_VARIABLE = Error "invalid-variable";

    /// Nothing in the file uses a variable.
    ///
    /// If its name is misspelled, the value that it was meant to replace still holds.
    /// `${var.NAME}` is a use only inside `!Sub`; anywhere else it is text.
    pub static UNUSED_VARIABLE = Warning "unused-variable";

    /// A look-up is in a place where its account or region is not known.
    ///
    /// `synth` stays offline, so it cannot learn them from credentials. Give the stack its `account`
    /// and, for a VPC or subnets, its `region`. The top level's settings take no look-up.
    pub static INVALID_LOOKUP = Error "invalid-lookup";

    /// The lock has no answer to a look-up, for the stack's account and region.
    ///
    /// Only `eksynth lock` asks AWS, so that a file gives the same templates on every machine and
    /// day. Run it, and commit `eksynth.lock`. Edited tags make a new look-up.
    pub static LOOKUP_MISSING = Error "lookup-missing";

    /// An override or `DependsOn` names a construct that the stack does not have.
    ///
    /// It takes a logical ID, or a path as `eksynth tree` prints it. The stack's own name may be
    /// left off the path.
    pub static UNKNOWN_CONSTRUCT = Error "unknown-construct";

    /// The lock file was written in a format that this release does not know.
    ///
    /// Ignoring it would let pinned versions move. Upgrade eksynth, or delete the file and run
    /// `eksynth lock`, which pins what runs, or else the newest.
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

    /// An eksctl file holds a placeholder such as `${CLUSTER_NAME}` or `<vpc-id>`.
    ///
    /// Neither eksctl nor eksynth fills it in. Run `envsubst` on the file first, or type the
    /// values. It is an error where a placeholder stands for anything but text.
    pub static UNFILLED_PLACEHOLDER = Warning "unfilled-placeholder";

    /// `eksynth convert` chose a value that eksctl would look up or decide as it runs.
    ///
    /// An eksynth file gives the same template on every machine and day, so the value is written
    /// down. Check it before the first deploy.
    pub static ASSUMED_VALUE = Warning "assumed-value";
}
