#![no_main]

use eksynth_fuzz::USER_DATA;

libfuzzer_sys::fuzz_target!(init: USER_DATA.write_corpus(), |input: &[u8]| {
    (USER_DATA.run)(input);
});
