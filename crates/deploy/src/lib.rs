//! Deploys eksynth's templates as CloudFormation change sets.
