#![no_main]

use eksynth_fuzz::TEMPLATE;

libfuzzer_sys::fuzz_target!(init: TEMPLATE.write_corpus(), |input: &[u8]| {
    (TEMPLATE.run)(input);
});
