//! Whole extractions from memory, with each preset.

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use radiomics::extract::{Extractor, Preset};
use radiomics_benches::{cases, use_one_thread};

fn presets(criterion: &mut Criterion) {
    use_one_thread();
    let mut group = criterion.benchmark_group("extract");
    group.sample_size(10);
    for case in cases() {
        // Throughput gives each preset's time for one voxel of the tumour.
        group.throughput(Throughput::Elements(case.region.voxel_count() as u64));
        for preset in Preset::ALL.iter().filter(|preset| preset.name() != "ibsi-phantom") {
            let mut settings = preset.settings(&[]).unwrap();
            settings.diagnostics = false;
            let extractor = Extractor::new(settings).unwrap();
            group.bench_function(format!("{}/{}", preset.name(), case.name), |bencher| {
                bencher.iter(|| extractor.extract(&case.image, &case.region).unwrap());
            });
        }
    }
}

criterion_group!(benches, presets);
criterion_main!(benches);
