//! Texture maps. Throughput is in pixels, and the `window` groups show how the time for one grows with the window.

use std::hint::black_box;

use criterion::{BenchmarkId, Criterion, Throughput, criterion_group, criterion_main};
use radiomics::maps::{CollageForm, CollageMaps, GreyMaps, HaralickMaps, MapFamily, Statistic, summarise};
use radiomics_benches::{Case, case, cases, use_one_thread};

fn time(criterion: &mut Criterion, name: &str, id: BenchmarkId, family: &MapFamily, case: &Case) {
    let patch = case.image.patch(family.input_bounds(&case.region)).expect("the box lies in the image");
    let mut group = criterion.benchmark_group(name);
    group.sample_size(10).throughput(Throughput::Elements(case.region.voxel_count() as u64));
    let consume = |_: &str, map: &[f64]| drop(black_box(summarise(map.to_vec(), &Statistic::USUAL)));
    group.bench_function(id, |bencher| bencher.iter(|| family.compute(&patch, &case.region, consume).expect("maps")));
}

fn families(criterion: &mut Criterion) {
    use_one_thread();
    let collage = |form| MapFamily::Collage(CollageMaps { form, ..Default::default() });
    let families = [
        ("grey", MapFamily::Grey(Default::default())),
        ("gradient", MapFamily::Gradient {}),
        ("haralick", MapFamily::Haralick(Default::default())),
        ("laws", MapFamily::Laws(Default::default())),
        ("gabor", MapFamily::Gabor(Default::default())),
        ("collage_2d", collage(CollageForm::Planar)),
        ("collage_3d", collage(CollageForm::Volume)),
        ("ibex_local", MapFamily::IbexLocal(Default::default())),
    ];
    for case in cases() {
        for (name, family) in &families {
            time(criterion, "maps", BenchmarkId::new(*name, case.name), family, &case);
        }
    }
}

fn windows(criterion: &mut Criterion) {
    use_one_thread();
    let case = case("medium", 25.0);
    for side in [3, 7, 15, 31] {
        let windows = vec![side.try_into().expect("an odd side")];
        let radii = vec![(side / 2).try_into().expect("a radius above 0")];
        let families = [
            ("grey", MapFamily::Grey(GreyMaps { windows: windows.clone() })),
            ("haralick", MapFamily::Haralick(HaralickMaps { windows, ..Default::default() })),
            ("collage", MapFamily::Collage(CollageMaps { radii, ..Default::default() })),
        ];
        for (name, family) in &families {
            time(criterion, "window", BenchmarkId::new(*name, side), family, &case);
        }
    }
}

criterion_group!(benches, families, windows);
criterion_main!(benches);
