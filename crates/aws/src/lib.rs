//! CloudFormation resources, their schemas and an EC2 and IAM catalog for eksynth.
