//! Each filter on the box of a small and a large tumour, in a scan whose other voxels are only its surroundings.

use std::error::Error;
use std::hint::black_box;

use criterion::Criterion;
use radiomics::filter::{
    Filter, Gabor, Gradient, Laws, Lbp2d, Lbp3d, Log, Mean, Pooling, PyradiomicsWavelet, RadialWavelet, RecursiveLog,
    Source, Wavelet,
};
use radiomics_benches::{cases, use_one_thread};

fn filters() -> Result<Vec<Filter>, Box<dyn Error>> {
    let (bands, level) = (vec!["HHH".parse()?], 2.try_into()?);
    let pooled = Wavelet { wavelet: "db3".parse()?, bands, level, pooling: Some(Pooling::Mean), ..Wavelet::default() };
    let energy = Laws { pooling: Some(Pooling::Max), energy_distance: Some(7.try_into()?), ..Laws::new("L5E5E5")? };
    Ok(vec![
        Filter::Mean(Mean::new(5)?),
        Filter::Log(Log::new(1.5)?),
        Filter::Laws(energy),
        Filter::Gabor(Gabor { angles: 8.try_into()?, three_planes: true, ..Gabor::new(5.0, 2.0)? }),
        Filter::Wavelet(pooled),
        Filter::Simoncelli(RadialWavelet::default()),
        Filter::PyradiomicsWavelet(PyradiomicsWavelet::default()),
        Filter::RecursiveLog(RecursiveLog { sigma_mm: 2.0.try_into()? }),
        Filter::Gradient(Gradient::default()),
        Filter::Lbp2d(Lbp2d::default()),
        Filter::Lbp3d(Lbp3d::default()),
        Filter::Butterworth(Default::default()),
    ])
}

fn main() -> Result<(), Box<dyn Error>> {
    use_one_thread();
    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
    for case in cases() {
        let (grid, wanted) = (case.image.grid(), case.region.bounds());
        for filter in filters()? {
            let input = case.image.patch(filter.input_bounds(grid, grid.bounds(), wanted)?)?;
            let source = Source::new(&input).with_voxel_type(case.image.voxel_type());
            let run =
                || filter.responses(source, wanted)?.into_iter().try_for_each(|r| r.compute().map(black_box).map(drop));
            run()?;
            criterion
                .bench_function(&format!("filter/{}/{}", filter.names()[0], case.name), |bencher| bencher.iter(run));
        }
    }
    criterion.final_summary();
    Ok(())
}
