#![no_main]

use eksynth_fuzz::EKSCTL;

libfuzzer_sys::fuzz_target!(init: EKSCTL.write_corpus(), |input: &[u8]| {
    (EKSCTL.run)(input);
});
