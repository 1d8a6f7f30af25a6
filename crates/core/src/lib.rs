//! The construct tree, values, synthesis and diagnostics of eksynth.
