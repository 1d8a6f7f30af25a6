//! What EKS takes in an access entry. The resource's schema lists neither.

/// The values of `Type`.
pub const ACCESS_ENTRY_TYPES: [&str; 7] = [
    "STANDARD",
    "EC2_LINUX",
    "EC2_WINDOWS",
    "EC2",
    "FARGATE_LINUX",
    "HYBRID_LINUX",
    "HYPERPOD_LINUX",
];

/// What a `Username` may not start with.
pub const RESERVED_USER_PREFIXES: [&str; 5] = ["system:", "eks:", "aws:", "amazon:", "iam:"];
