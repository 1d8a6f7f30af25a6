//! Turns a construct tree into checked, deterministic CloudFormation for Amazon EKS.
