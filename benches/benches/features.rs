//! The shape and intensity families, each on a small and a large tumour.

use criterion::{Criterion, criterion_group, criterion_main};
use radiomics::features::{
    IbexShape, IntensityHistogram, IntensityVolumeHistogram, IvhLadder, LocalIntensity, Morphology, Statistics,
};
use radiomics::preprocess::{BinContext, Discretisation};
use radiomics::{Feature, FeatureValue};
use radiomics_benches::{Case, cases, use_one_thread};

fn all<T>(features: &[Feature<T>], family: &T) -> Vec<FeatureValue> {
    features.iter().map(|feature| (feature.compute)(family)).collect()
}

/// The parts of morphology that are computed only on demand, each with what it builds on.
fn morphology(criterion: &mut Criterion) {
    use_one_thread();
    for Case { name, image, region } in cases() {
        let patch = image.patch(region.bounds()).expect("the image holds the tumour");
        let new = || Morphology::new(&region).with_intensities(&patch, &region).expect("the patch covers the tumour");
        let mut group = criterion.benchmark_group(format!("morphology/{name}"));
        group.bench_function("all", |bencher| bencher.iter(|| all(Morphology::FEATURES, &new())));
        for part in ["volume", "diam", "diam_slice", "vol_dens_ombb", "vol_dens_mvee", "moran_i"] {
            let feature = Morphology::FEATURES.iter().find(|feature| feature.info.tag == format!("morph_{part}"));
            let compute = feature.expect("the tag exists").compute;
            group.bench_function(part, |bencher| bencher.iter(|| compute(&new())));
        }
        group.bench_function("ibex", |bencher| bencher.iter(|| all(IbexShape::FEATURES, &IbexShape::new(&region))));
    }
}

fn intensity(criterion: &mut Criterion) {
    use_one_thread();
    for Case { name, image, region } in cases() {
        let patch = image.patch(image.bounds()).expect("the image holds itself");
        let whole = patch.values_in(&region).expect("the patch covers the tumour");
        let fractional: Vec<f64> = whole.iter().zip(0..).map(|(value, index)| value + f64::from(index).sin()).collect();
        let levels = Discretisation::default().apply(&region, &whole, BinContext::default()).expect("finite values");
        let local = || LocalIntensity::new(&patch, &region).expect("the patch has the margin");
        let mut group = criterion.benchmark_group(format!("intensity/{name}"));
        group.bench_function("local", |bencher| bencher.iter(|| all(LocalIntensity::FEATURES, &local())));
        group.bench_function("histogram", |bencher| {
            bencher.iter(|| all(IntensityHistogram::FEATURES, &IntensityHistogram::new(&levels)));
        });
        for (kind, values) in [("whole", &whole), ("fractional", &fractional)] {
            group.bench_function(format!("statistics/{kind}"), |bencher| {
                bencher.iter(|| all(&Statistics::FEATURES[..18], &Statistics::new(values.clone())));
            });
            let histogram = || IntensityVolumeHistogram::new(values, IvhLadder::default(), None);
            group.bench_function(format!("volume_histogram/{kind}"), |bencher| {
                bencher.iter(|| all(IntensityVolumeHistogram::FEATURES, &histogram()));
            });
        }
    }
}

criterion_group!(benches, morphology, intensity);
criterion_main!(benches);
