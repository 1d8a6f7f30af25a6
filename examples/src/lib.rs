//! Programs that use the eksynth library.
