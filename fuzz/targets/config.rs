#![no_main]

use eksynth_fuzz::CONFIG;

libfuzzer_sys::fuzz_target!(init: CONFIG.write_corpus(), |input: &[u8]| {
    (CONFIG.run)(input);
});
