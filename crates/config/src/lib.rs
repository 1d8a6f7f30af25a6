//! The eksynth.yaml front end and the eksctl converter.
