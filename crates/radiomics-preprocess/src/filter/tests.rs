use std::array::from_fn;

use proptest::prelude::*;
use radiomics_core::{Bounds, Grid, Patch, Region, VoxelType};
use radiomics_test_support::{assert_close, seeded};
use rayon::prelude::*;

use super::*;

const BOUNDARIES: [Boundary; 5] =
    [Boundary::Zero, Boundary::Nearest, Boundary::Periodic, Boundary::Mirror, Boundary::MirrorAboutVoxel];

/// One of each kind, as the fields of a TOML table.
const FILTERS: [&str; 24] = [
    "type = 'mean', support = 5, boundary = 'periodic'",
    "type = 'log', sigma_mm = 0.8",
    "type = 'log', sigma_mm = 0.8, dimensions = '2d', riesz = [1, 0, 0]",
    "type = 'laws', kernels = 'E3L5W5', pooling = 'max', energy_distance = 1",
    "type = 'gabor', sigma_mm = 1, wavelength_mm = 3, gamma = 1.5, angles = 2, three_planes = true",
    "type = 'wavelet', wavelet = 'haar', level = 2, bands = ['HL', 'LLH', 'LHH']",
    "type = 'wavelet', wavelet = 'db2', bands = ['HLL'], pooling = 'mean', boundary = 'periodic'",
    "type = 'simoncelli', riesz = [0, 1, 1]",
    "type = 'shannon', dimensions = '2d', boundary = 'nearest'",
    "type = 'pyradiomics_wavelet'",
    "type = 'pyradiomics_wavelet', wavelet = 'haar', levels = 2, start_level = 1, plane = 'xz'",
    "type = 'recursive_log', sigma_mm = 0.9",
    "type = 'square'",
    "type = 'square_root'",
    "type = 'logarithm'",
    "type = 'exponential'",
    "type = 'gradient'",
    "type = 'lbp_2d', radius = 1.5, plane = 'yz'",
    "type = 'lbp_3d', subdivisions = 0",
    "type = 'butterworth', cutoff = 300",
    "type = 'ibex_log'",
    "type = 'wiener'",
    "type = 'bit_depth', low = -100, high = 100",
    "type = 'window'",
];

fn parse(fields: &str) -> Result<Filter, toml::de::Error> {
    toml::from_str::<toml::Table>(&format!("filter = {{ {fields} }}"))?["filter"].clone().try_into()
}

fn voxels(bounds: Bounds) -> impl Iterator<Item = [usize; 3]> {
    let ([x0, y0, z0], [x1, y1, z1]) = (bounds.start(), bounds.end());
    (z0..z1).flat_map(move |z| (y0..y1).flat_map(move |y| (x0..x1).map(move |x| [x, y, z])))
}

fn image_of(size: [usize; 3], spacing_mm: [f64; 3], value: impl Fn([f64; 3]) -> f64) -> Patch {
    let grid = Grid::new(size, spacing_mm).unwrap();
    let values = voxels(grid.bounds()).map(|voxel| value(voxel.map(|index| index as f64)));
    Patch::from_vec(grid, grid.bounds(), values.collect()).unwrap()
}

fn noise(size: [usize; 3]) -> Patch {
    image_of(size, [1.0, 1.25, 2.0], |[x, y, z]| 100.0 * (x * x + 7.3 * y * y + 31.7 * z + x * y * z).sin())
}

fn only_response(fields: &str, image: &Patch) -> Patch {
    parse(fields).unwrap().apply(image).unwrap().remove(0)
}

fn at(patch: &Patch, voxel: [usize; 3]) -> f64 {
    patch.as_slice()[patch.bounds().offset_of(voxel)]
}

/// Walks an index back into `0..len` one reflection or wrap at a time.
fn naive_index(boundary: Boundary, index: isize, len: isize) -> Option<usize> {
    let before = index < 0;
    let next = match boundary {
        _ if (0..len).contains(&index) => return Some(index as usize),
        Boundary::Zero => return None,
        Boundary::Nearest => index.clamp(0, len - 1),
        Boundary::Periodic => index + if before { len } else { -len },
        Boundary::Mirror => -1 - index + if before { 0 } else { 2 * len },
        Boundary::MirrorAboutVoxel if len == 1 => 0,
        Boundary::MirrorAboutVoxel => -index + if before { 0 } else { 2 * len - 2 },
    };
    naive_index(boundary, next, len)
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn a_pass_equals_its_defining_sum(
        size in [1..45_usize, 1..7, 1..7],
        weights in prop::collection::vec(-1.0..1.0, 1..16),
        (axis, rule, inset) in (0..3_usize, 0..5_usize, 0..3_usize),
    ) {
        let (image, kernel) = (noise(size), Kernel::new(weights.iter().copied()));
        let wanted = Bounds::new(size.map(|len| inset.min(len - 1)), size);
        let window = Window::new(*image.grid(), image.bounds(), wanted, BOUNDARIES[rule]).unwrap();
        let input = window.grown(from_fn(|other| if other == axis { kernel.reach() } else { 0 }));
        let found: Field = Field::<f64>::read(&image, &input).unwrap().along(axis, &kernel, &window).unwrap();
        let expected = voxels(wanted).map(|voxel| {
            let term = |(k, weight): (usize, &f64)| {
                let index = (voxel[axis] + weights.len() / 2) as isize - k as isize;
                let index = naive_index(BOUNDARIES[rule], index, size[axis] as isize)?;
                Some(weight * at(&image, from_fn(|other| if other == axis { index } else { voxel[other] })))
            };
            weights.iter().enumerate().filter_map(term).sum()
        });
        assert_close("pass", found.as_slice(), &expected.collect::<Vec<_>>(), 1e-12, 1.0);
    }
}

#[test]
fn a_box_of_each_response_needs_only_its_input_box() {
    let (image, extent) = (noise([37, 14, 11]), Bounds::new([2, 1, 1], [37, 13, 10]));
    let (whole, region) =
        (image.cropped(extent).unwrap(), Region::new(*image.grid(), image.view().map(|&v| v > 0.0).view()));
    let region = region.unwrap();
    let compute = |filter: &Filter, patch: &Patch, wanted| {
        let source = Source::new(patch).with_extent(extent).with_region(&region);
        let responses = filter.responses(source.with_largest_magnitude(100.0), wanted).unwrap();
        responses.into_par_iter().map(|response| response.compute().unwrap()).collect::<Vec<_>>()
    };
    for filter in FILTERS.map(|fields| parse(fields).unwrap()) {
        let expected = compute(&filter, &whole, extent);
        assert_eq!(expected.len(), filter.names().len());
        for wanted in [Bounds::new([2, 5, 4], [6, 8, 6]), Bounds::new([30, 12, 8], [37, 13, 10])] {
            let input = image.cropped(filter.input_bounds(image.grid(), extent, wanted).unwrap()).unwrap();
            for ((found, expected), name) in compute(&filter, &input, wanted).iter().zip(&expected).zip(filter.names())
            {
                assert_close(&name, found.as_slice(), expected.cropped(wanted).unwrap().as_slice(), 1e-7, 1.0);
            }
        }
    }
}

#[test]
fn a_voxel_that_is_not_finite_spoils_only_its_surroundings() {
    for bad in [f64::NAN, f64::INFINITY] {
        let mut image = noise([40, 6, 5]);
        let offset = image.bounds().offset_of([10, 3, 2]);
        image.as_mut_slice()[offset] = bad;
        for fields in FILTERS.into_iter().filter(|fields| !fields.contains("ibex")) {
            for response in parse(fields).unwrap().apply(&image).unwrap() {
                assert!(at(&response, [28, 3, 2]).is_finite(), "{fields}");
                assert!(bad.is_infinite() || response.as_slice().iter().any(|value| value.is_nan()), "{fields}");
            }
        }
    }
}

#[test]
fn images_one_voxel_thick_are_filtered_or_refused_by_name() {
    for image in [[1, 1, 1], [5, 1, 1], [1, 3, 2]].map(noise) {
        for fields in FILTERS {
            let result = parse(fields).unwrap().apply(&image);
            assert!(
                matches!(result, Ok(_) | Err(FilterError::ImageTooSmall { .. } | FilterError::NoRegion)),
                "{fields}"
            );
        }
    }
}

#[test]
fn settings_survive_a_round_trip_and_name_their_responses_apart() {
    let filters = FILTERS.map(|fields| parse(fields).unwrap());
    for filter in &filters {
        assert_eq!(toml::from_str::<Filter>(&toml::to_string(filter).unwrap()).unwrap(), *filter);
    }
    let names: Vec<String> = filters.iter().flat_map(Filter::names).collect();
    assert_eq!(names.iter().collect::<std::collections::HashSet<_>>().len(), names.len());
    assert_eq!(names[..2], ["mean_5_periodic", "log_0.8mm"]);
    let bands = ["-LH", "-HL", "-HH", "2-LH", "2-HL", "2-HH", "2-LL"].map(|band| format!("wavelet{band}"));
    assert_eq!(filters[10].pyradiomics_names().unwrap(), bands);
}

#[test]
fn bad_settings_are_refused_with_their_cause() {
    for (fields, cause) in [
        ("type = 'mean', support = 4", "odd"),
        ("type = 'log', sigma_mm = nan", "above 0"),
        ("type = 'log', sigma = 1", "sigma_mm"),
        ("type = 'square', level = 1", "level"),
        ("type = 'laws', kernels = 'L5'", "two or three"),
        ("type = 'wavelet', wavelet = 'db99'", "db38"),
        ("type = 'log', sigma_mm = 1e30", "limit 4096"),
        ("type = 'gabor', sigma_mm = 900, wavelength_mm = 1, angles = 99", "in memory"),
        ("type = 'simoncelli', dimensions = '2d', riesz = [0, 0, 1]", "ends in 0"),
        ("type = 'wavelet', bands = ['LH', 'lh']", "none twice"),
        ("type = 'recursive_log', sigma_mm = 9", "too small"),
    ] {
        let applied = |filter: Filter| filter.apply(&noise([8; 3])).unwrap_err().to_string();
        let message = parse(fields).map_or_else(|error| error.to_string(), applied);
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn the_largest_magnitude_is_never_taken_from_part_of_the_image() {
    let part = noise([8; 3]).cropped(Bounds::new([0; 3], [4; 3])).unwrap();
    let response = Filter::Square {}.responses(Source::new(&part), part.bounds()).unwrap().remove(0);
    assert!(matches!(response.compute(), Err(FilterError::Geometry(_))));
}

#[test]
fn both_laplacians_of_a_bowl_are_round_in_millimetres() {
    let bowl = image_of([81, 61, 41], [0.5, 0.75, 1.0], |[x, y, z]| {
        ((x - 40.0) * 0.5).powi(2) + 2.0 * ((y - 30.0) * 0.75).powi(2) + 3.0 * (z - 20.0).powi(2)
    });
    let centre = |fields| at(&only_response(fields, &bowl), [40, 30, 20]);
    assert_close("sampled", &[centre("type = 'log', sigma_mm = 1.5, cutoff_sigmas = 7")], &[12.0 * 0.25], 1e-6, 0.0);
    assert_close("recursive", &[centre("type = 'recursive_log', sigma_mm = 1.5")], &[12.0 * 2.25], 1e-4, 0.0);
}

#[test]
fn gabor_equals_its_defining_sum_on_unequal_spacings() {
    let image = noise([9, 7, 1]);
    let fields = "type = 'gabor', sigma_mm = 2, wavelength_mm = 5, gamma = 0.5, angle_deg = 30, boundary = 'zero'";
    let (sin, cos) = 30_f64.to_radians().sin_cos();
    let expected = voxels(image.bounds()).map(|[x, y, _]| {
        let term = |from: [usize; 3]| {
            let (x, y) = (x as f64 - from[0] as f64, 1.25 * (y as f64 - from[1] as f64));
            let (u, v) = (x * cos + y * sin, y * cos - x * sin);
            nalgebra::Complex::new(-(u * u + v * v / 4.0) / 8.0, std::f64::consts::TAU * u / 5.0).exp()
                * at(&image, from)
        };
        voxels(image.bounds()).map(term).sum::<nalgebra::Complex<f64>>().norm()
    });
    assert_close("gabor", only_response(fields, &image).as_slice(), &expected.collect::<Vec<_>>(), 1e-10, 1.0);
}

#[test]
fn butterworth_halves_a_wave_at_its_cutoff_and_shannon_keeps_only_its_band() {
    let wave = |cycles: f64, x: f64| (std::f64::consts::TAU * cycles * x / 512.0).cos();
    let image = image_of([512, 512, 1], [1.0; 3], |[x, ..]| 50.0 + 8.0 * wave(100.0, x) + 17.0 * wave(200.0, x));
    let row = |fields| only_response(fields, &image).as_slice()[..512].to_vec();
    let expected = |value: &dyn Fn(f64) -> f64| (0..512).map(|x| value(f64::from(x))).collect::<Vec<_>>();
    let smooth = expected(&|x| 50.0 + 4.0 * wave(100.0, x) + wave(200.0, x));
    assert_close("butterworth", &row("type = 'butterworth'"), &smooth, 1e-10, 1.0);
    assert_close("shannon", &row("type = 'shannon'"), &expected(&|x| 17.0 * wave(200.0, x)), 1e-10, 1.0);
}

#[test]
fn wiener_and_the_intensity_scales_match_sums_done_by_hand() {
    // The windows have means 1, 1, 3, 2 and variances 8, 8, 36, 32, so the noise is 21.
    let image = image_of([4, 1, 1], [1.0; 3], |[x, ..]| [0.0, 9.0, 0.0, 18.0][x as usize]);
    assert_close("wiener", only_response("type = 'wiener'", &image).as_slice(), &[1.0, 1.0, 1.75, 7.5], 1e-12, 1.0);
    let source = Source::new(&image).with_voxel_type(VoxelType::U16);
    let rounded = Filter::Wiener(Wiener::default()).responses(source, image.bounds()).unwrap().remove(0).compute();
    assert_eq!(rounded.unwrap().as_slice(), [1.0, 1.0, 2.0, 8.0]);

    let image = image_of([4, 1, 1], [1.0; 3], |[x, ..]| [-1000.0, 0.0, 40.0, 4096.0][x as usize]);
    assert_eq!(only_response("type = 'window'", &image).as_slice(), [0.0, 98.0, 128.0, 255.0]);
    assert_eq!(only_response("type = 'bit_depth'", &image).as_slice()[1..], [1.0, 3.0, 256.0]);
}

#[test]
fn spherical_patterns_match_pyradiomics() {
    let image = image_of([6, 5, 4], [1.0; 3], |[x, y, z]| (x * x * 7.0 + y * 31.0 + z * z * y * 13.0) % 50.0);
    let source = Source::new(&image).with_voxel_type(VoxelType::I16);
    let responses = parse("type = 'lbp_3d', levels = 3").unwrap().responses(source, image.bounds()).unwrap();
    let maps = responses.into_iter().map(|response| response.compute().unwrap());
    let found: Vec<f64> = maps.flat_map(|map| [at(&map, [2, 2, 1]), at(&map, [5, 1, 0])]).collect();
    // From pyradiomics 3.0.1: m1, m2, m3 and k, inside the image and at its edge.
    let expected = [
        19.0816754654,
        7.7358143779,
        15.4987345305,
        11.7749490278,
        19.4975554643,
        8.9259417887,
        -0.2373810884,
        -0.0715242462,
    ];
    assert_close("m1, m2, m3, k", &found, &expected, 1e-9, 1.0);
}
