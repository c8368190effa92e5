//! Resampling, z-scoring, re-segmentation, discretisation and rings.

use criterion::{BenchmarkId, Criterion, criterion_group, criterion_main};
use radiomics::preprocess::{
    BinContext, BinOrigin, Discretisation, IntensityRange, Interpolation, Positive, Precision, PreprocessError,
    Resampling, Resegmentation, Rings, TargetSpacing, ZScore,
};
use radiomics_benches::{Case, cases, use_one_thread};

fn run(criterion: &mut Criterion, Case { name, image, region }: &Case) -> Result<(), PreprocessError> {
    let mut group = criterion.benchmark_group("preprocess");
    let id = |step: &str| BenchmarkId::new(step, name);

    let resamplings = [
        ("linear_2mm", Resampling::to([2.0; 3])?),
        ("spline_1mm", Resampling::pyradiomics(TargetSpacing::new([1.0; 3])?, Interpolation::MirroredCubicSpline, 5)),
        ("spline_0.9mm", Resampling { interpolation: Interpolation::CubicSpline, ..Resampling::to([0.9; 3])? }),
    ];
    for (step, resampling) in resamplings {
        let resampler = resampling.plan(image.grid(), region)?;
        let resample = || resampler.patch(image, resampler.region(region)?.bounds());
        resample()?;
        group.bench_function(id(step), |bencher| bencher.iter(resample));
    }
    group.bench_function(id("z_score"), |bencher| bencher.iter(|| ZScore::default().measure(image, region)));

    let (rings, patch) = (Rings::default(), image.patch(image.bounds())?);
    group.bench_function(id("three_rings"), |bencher| bencher.iter(|| rings.around(region, &patch, &[])));
    let outliers = Resegmentation { sigma_range: Some(IntensityRange::new(-2.0, 2.0)?), ..Default::default() };
    group.bench_function(id("outliers"), |bencher| bencher.iter(|| outliers.apply(&patch, region, Precision::Double)));

    let values = patch.values_in(region)?;
    let multiples = Discretisation::FixedBinSize { width: Positive::new(25.0)?, origin: BinOrigin::Multiple };
    for (step, bins) in [("bin_number", Discretisation::default()), ("bin_size", multiples)] {
        group.bench_function(id(step), |bencher| bencher.iter(|| bins.apply(region, &values, BinContext::default())));
    }
    Ok(())
}

fn preprocess(criterion: &mut Criterion) {
    use_one_thread();
    for case in cases() {
        run(criterion, &case).expect("the settings suit the case");
    }
}

criterion_group!(benches, preprocess);
criterion_main!(benches);
