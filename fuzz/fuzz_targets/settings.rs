//! Settings as TOML, as a pyradiomics parameter file and as an override.
#![no_main]

use radiomics_extract::{Extractor, Override, Settings};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let overrides = Vec::from_iter(text.parse::<Override>());
    let overridden = Settings::from_pyradiomics("setting: {}", &overrides);
    for settings in [Settings::from_toml(text), Settings::from_pyradiomics(text, &[]), overridden] {
        let _ = settings.map(Extractor::new).map_err(|error| error.to_string());
    }
});
