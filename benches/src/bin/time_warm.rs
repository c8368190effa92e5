//! Prints the median seconds that the library takes on one case, warm and on one thread, as the peers are timed.
//!
//! Usage: `time_warm extract|maps IMAGE MASK SETTINGS_FILE`

use std::error::Error;
use std::hint::black_box;
use std::time::{Duration, Instant};

use radiomics::extract::{Case, ExtractError, Extractor, LoadedCase, Settings};
use radiomics_benches::use_one_thread;

const REPEATS: usize = 9;
const BUDGET: Duration = Duration::from_secs(1);

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [command, image, mask, settings] = arguments.as_slice() else {
        return Err("usage: time_warm extract|maps IMAGE MASK SETTINGS_FILE".into());
    };
    use_one_thread();
    let compute = if command == "maps" { maps } else { features };
    let extractor = Extractor::new(Settings::read(settings, &[])?)?;
    let case = extractor.read(&Case::new(image, mask))?;
    compute(&extractor, &case)?;

    let mut times: Vec<Duration> = Vec::new();
    while times.len() < REPEATS && times.iter().sum::<Duration>() < BUDGET {
        let start = Instant::now();
        compute(&extractor, &case)?;
        times.push(start.elapsed());
    }
    times.sort_unstable();
    println!("{}", times[times.len() / 2].as_secs_f64());
    Ok(())
}

fn features(extractor: &Extractor, case: &LoadedCase) -> Result<(), ExtractError> {
    extractor.extract_case(case)?.into_iter().try_for_each(|features| black_box(features).map(drop))
}

fn maps(extractor: &Extractor, case: &LoadedCase) -> Result<(), ExtractError> {
    let mut regions = case.regions.iter().flat_map(|named| &named.region);
    regions.try_for_each(|region| extractor.for_each_map(case, region, |map| black_box(Ok(map)).map(drop)))
}
