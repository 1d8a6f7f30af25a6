//! Constructs for Amazon EKS: VPCs, clusters, nodes, add-ons and identity.
