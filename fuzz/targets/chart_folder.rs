#![no_main]

include!("../src/entry.rs");
