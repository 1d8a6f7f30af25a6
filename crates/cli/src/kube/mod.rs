//! What kubectl reads: kubeconfig files and manifests.

mod edit;
pub mod entry;
pub mod file;
pub mod manifests;
pub mod merge;

use std::collections::BTreeMap;

use eksynth::StackArtifact;

use crate::aws::AwsArgs;

/// A deployed stack's outputs, by name.
pub type Outputs = BTreeMap<String, String>;

/// `None` if the stack is not deployed.
pub fn deployed_outputs(aws: &AwsArgs, stack: &StackArtifact) -> anyhow::Result<Option<Outputs>> {
    let outputs = aws.deployed(stack)?.map(|deployed| deployed.outputs.into_iter());
    Ok(outputs.map(|outputs| outputs.map(|(name, output)| (name, output.value)).collect()))
}
