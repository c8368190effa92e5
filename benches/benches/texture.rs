//! Texture features and voxel maps, on a small and a large tumour.

use criterion::{Criterion, criterion_group, criterion_main};
use radiomics::DiscretisedRegion;
use radiomics::texture::{Aggregation, Family, Texture, TextureSettings, VoxelMaps};
use radiomics_benches::{Case, cases, use_one_thread};

/// The tumour in bins of the given width, counted from below its lowest intensity.
fn discretised(case: &Case, width: f64) -> DiscretisedRegion {
    let patch = case.image.patch(case.region.bounds()).expect("the image holds the tumour");
    let values = patch.values_in(&case.region).expect("the patch holds the tumour");
    let levels = values.iter().map(|value| ((value + 300.0) / width) as u16 + 1).collect();
    DiscretisedRegion::new(case.region.clone(), levels).expect("each voxel has a level")
}

fn ibsi_tags(family: Family) -> Vec<&'static str> {
    family.features().iter().filter(|feature| feature.ibsi_code.is_some()).map(|feature| feature.tag).collect()
}

fn regions(criterion: &mut Criterion) {
    use_one_thread();
    let (settings, tags) = (TextureSettings::default(), Family::ALL.map(ibsi_tags));
    for case in cases() {
        for (levels_name, width) in [("50_levels", 10.0), ("500_levels", 1.0)] {
            let levels = discretised(&case, width);
            let mut group = criterion.benchmark_group(format!("texture/{}/{levels_name}", case.name));
            let alone = |family, tags: &[&str]| {
                Texture::new(&levels, &settings).features(family, Aggregation::Averaged3d, tags)
            };
            for (family, tags) in Family::ALL.into_iter().zip(&tags) {
                group.bench_function(format!("{family:?}"), |bencher| bencher.iter(|| alone(family, tags)));
            }
            group.bench_function("mcc", |bencher| bencher.iter(|| alone(Family::Glcm, &["cm_mcc"])));
            for aggregation in [Aggregation::Averaged2d, Aggregation::Averaged3d, Aggregation::Merged3d] {
                let all = || {
                    let texture = Texture::new(&levels, &settings);
                    let families = Family::ALL.into_iter().zip(&tags);
                    families.map(|(family, tags)| texture.features(family, aggregation, tags)).collect::<Vec<_>>()
                };
                group.bench_function(format!("all/{aggregation:?}"), |bencher| bencher.iter(all));
            }
        }
    }
}

fn voxel_maps(criterion: &mut Criterion) {
    use_one_thread();
    for case in cases() {
        let levels = discretised(&case, 25.0);
        let mut group = criterion.benchmark_group(format!("voxel_maps/{}", case.name));
        group.sample_size(10);
        for radius in [1, 2] {
            let maps =
                VoxelMaps::new(&levels, &case.region, radius, Aggregation::Averaged3d, &TextureSettings::default())
                    .expect("the radius is valid");
            for family in Family::ALL.into_iter().filter(|&family| family != Family::Gldzm) {
                let tags = ibsi_tags(family);
                group.bench_function(format!("{family:?}/radius_{radius}"), |bencher| {
                    bencher.iter(|| maps.texture(family, &tags))
                });
            }
        }
    }
}

criterion_group!(benches, regions, voxel_maps);
criterion_main!(benches);
