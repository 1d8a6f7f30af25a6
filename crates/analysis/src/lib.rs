//! Checks, diffs and rollout stages for CloudFormation templates that hold Amazon EKS.
