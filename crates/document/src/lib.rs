//! Reads YAML and JSON for eksynth, keeping positions and spelling.
