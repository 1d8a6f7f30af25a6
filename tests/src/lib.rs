//! End-to-end tests of eksynth.
