//! The ways forward from an error, as values. The caller knows its own flags and commands.

use eksynth_aws::contract::StalePin;

use crate::{KnownFailure, Protection, StackStatus};

/// What the user can do about an [`Error`](crate::Error).
///
/// A `stack` is named as the command line knows it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Remedy {
    /// Follow advice that another crate has put into words, such as how to sign in.
    Advice(String),
    /// Do what usually helps with this failure.
    Known(KnownFailure),
    /// Check the endpoint and any proxy, since a reply cannot have been AWS's.
    CheckEndpoint,
    /// Approve in advance, since nobody can be asked.
    ApproveInAdvance,
    /// Give two stacks that would be the same one different names, accounts or regions.
    SeparateStacks,
    /// Rename the stack, or say that the foreign one of its name is meant.
    TakeOver {
        /// The stack.
        stack: String,
    },
    /// Go back to the name of the stack that holds the cluster.
    RestoreStackName {
        /// That stack's name in CloudFormation.
        stack_name: String,
    },
    /// Give a value for the parameter of this name.
    GiveParameter(String),
    /// Correct an add-on's name, or give its version so that none is looked up.
    NameAddonVersion,
    /// Name a bucket for large templates.
    GiveBucket,
    /// Check the name of this bucket.
    CheckBucket(String),
    /// Let the caller write to a bucket, or name its real owner.
    AllowUpload {
        /// The bucket's name.
        bucket: String,
        /// The account that was taken to own it.
        owner: String,
    },
    /// Bring the lock in line with the stack.
    RenewPin(Box<StalePin>),
    /// Pin the node images.
    PinImages,
    /// Let what has changed outside the templates arrive in a deploy of its own.
    DeployUnchangedFirst,
    /// Name a resource to skip as the failure did.
    NameSkippedResource,
    /// Name a resource to retain as the failure did.
    NameRetainedResource,
    /// Name the stacks to delete, out of these, or say that all are meant.
    NameStacks(Vec<String>),
    /// Delete the importing stack too, or take its import away.
    ReleaseExport,
    /// Switch this protection off.
    Unprotect(Box<Protection>),
    /// Go on from the status that a failure left.
    Recover {
        /// The stack.
        stack: String,
        /// How.
        recovery: Recovery,
    },
    /// Watch the operation that may be running, or run the same command again.
    Attach {
        /// The stack.
        stack: String,
    },
    /// Run the same command again.
    RunAgain,
}

/// How to go on from the status that a failure left.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Recovery {
    /// Deploy again, which first deletes the empty stack.
    Recreate,
    /// Deploy again; the update was rolled back.
    DeployAgain,
    /// Delete the stack, since it takes nothing else, and then deploy.
    DestroyFirst,
    /// Retry the paused create, or delete the stack.
    RetryCreate,
    /// Retry the paused update, or roll it back.
    RetryUpdate,
    /// Continue the rollback, perhaps past some resources.
    ContinueRollback,
    /// Retry the deletion, perhaps without some resources.
    RetryDeletion,
    /// No safe way is known.
    Unknown,
}

impl Recovery {
    /// The way on from a status, or `None` if no failure leaves it.
    pub(crate) fn from_status(status: &StackStatus) -> Option<Self> {
        Some(match status.as_str() {
            "ROLLBACK_COMPLETE" => Self::Recreate,
            "UPDATE_ROLLBACK_COMPLETE" | "IMPORT_ROLLBACK_COMPLETE" => Self::DeployAgain,
            "ROLLBACK_FAILED" => Self::DestroyFirst,
            "CREATE_FAILED" => Self::RetryCreate,
            "UPDATE_FAILED" => Self::RetryUpdate,
            "UPDATE_ROLLBACK_FAILED" => Self::ContinueRollback,
            "DELETE_FAILED" => Self::RetryDeletion,
            "IMPORT_ROLLBACK_FAILED" => Self::Unknown,
            _ => return None,
        })
    }
}
