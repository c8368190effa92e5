//! Each family against its definition, worked out afresh for every pixel.

use std::f64::consts::{PI, TAU};

use nalgebra::{Matrix3, Vector3};
use proptest::prelude::*;
use radiomics_test_support::seeded;

use super::*;

type Voxel = [isize; 3];

#[derive(Debug)]
struct Case {
    image: Patch,
    region: Region,
}

/// Random intensities, and a region that is anything from scattered to solid and may reach the image's edge.
fn cases() -> impl Strategy<Value = Case> {
    ([1..4_usize, 4..30_usize, 4..16_usize], 0.05..1.0, 0..4_usize).prop_flat_map(|(shape, density, inset)| {
        let voxel = (-900..900, prop::bool::weighted(density));
        prop::collection::vec(voxel, shape.iter().product::<usize>()).prop_map(move |voxels| {
            let voxels = Array3::from_shape_vec(shape, voxels).unwrap();
            let image = patch_of(voxels.mapv(|(value, _)| f64::from(value)), [1.0, 1.0, 2.0]);
            let inside = |(z, y, x)| (voxels[(z, y, x)].1 && x.min(y) >= inset) || (z, y, x) == (0, 3, 3);
            Case { region: Region::new(*image.grid(), Array3::from_shape_fn(shape, inside).view()).unwrap(), image }
        })
    })
}

impl Case {
    fn get(&self, voxel: Voxel) -> Option<f64> {
        let [x, y, z] = voxel.map(|index| index as usize);
        self.image.view().get([z, y, x]).copied()
    }

    fn or_zero(&self, voxel: Voxel) -> f64 {
        self.get(voxel).unwrap_or(0.0)
    }

    fn mirrored(&self, voxel: Voxel, extent: Bounds) -> f64 {
        self.or_zero(std::array::from_fn(|axis| {
            let (mut index, start, end) = (voxel[axis], extent.start()[axis] as isize, extent.end()[axis] as isize);
            while !(start..end).contains(&index) {
                index = if index < start { 2 * start - 1 - index } else { 2 * end - 1 - index };
            }
            index
        }))
    }

    fn slope(&self, voxel: Voxel, axis: usize) -> f64 {
        let at = |step| self.get(std::array::from_fn(|other| voxel[other] + if other == axis { step } else { 0 }));
        let known: Vec<f64> = [-1, 0, 1].into_iter().filter_map(at).collect();
        (known[known.len() - 1] - known[0]) / (known.len() - 1).max(1) as f64
    }

    /// Compares the maps, in the family's order, with the values that `expected` gives for each voxel.
    fn check(&self, settings: &str, expected: impl Fn(Voxel) -> Vec<f64>) {
        let expected: Vec<Vec<f64>> =
            self.region.voxels().map(|voxel| expected(voxel.map(|index| index as isize))).collect();
        let found = maps(settings, &self.image, &self.region);
        assert_eq!(expected[0].len(), found.len());
        for (map, name) in family(settings).names().iter().enumerate() {
            assert_close(name, &found[name], &expected.iter().map(|values| values[map]).collect::<Vec<_>>(), 1e-7, 1.0);
        }
    }
}

fn window([x, y, z]: Voxel, reach: isize) -> impl Iterator<Item = Voxel> + Clone {
    (y - reach..=y + reach).flat_map(move |y| (x - reach..=x + reach).map(move |x| [x, y, z]))
}

fn sorted(values: impl Iterator<Item = f64>) -> Vec<f64> {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    values
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

fn variance(values: &[f64]) -> f64 {
    let centre = mean(values);
    mean(&values.iter().map(|value| (value - centre).powi(2)).collect::<Vec<_>>())
}

fn range_and_sd(sorted: &[f64]) -> [f64; 2] {
    let count = sorted.len();
    [sorted[count - 1] - sorted[0], (variance(sorted) * count as f64 / (count - 1) as f64).sqrt()]
}

fn shares(sorted: &[f64]) -> impl Iterator<Item = f64> {
    sorted.chunk_by(|a, b| a == b).map(|equal| equal.len() as f64 / sorted.len() as f64)
}

fn entropy(sorted: &[f64]) -> f64 {
    shares(sorted).map(|share| -share * share.log2()).sum()
}

/// The 13 measures of the window round a voxel, from the list of its ordered pairs.
fn haralick(centre: Voxel, reach: isize, level: impl Fn(Voxel) -> Option<f64>) -> Vec<f64> {
    let pixels: Vec<(Voxel, f64)> = window(centre, reach).filter_map(|voxel| Some((voxel, level(voxel)?))).collect();
    let touch = |a: Voxel, b: Voxel| a[0].abs_diff(b[0]).max(a[1].abs_diff(b[1])) == 1;
    let pairs =
        pixels.iter().flat_map(|&(a, i)| pixels.iter().filter(move |&&(b, _)| touch(a, b)).map(move |&(_, j)| (i, j)));
    let pairs: Vec<(f64, f64)> = pairs.collect();
    let of = |value: fn(f64, f64) -> f64| sorted(pairs.iter().map(|&(i, j)| value(i, j)));
    let (cells, levels, sums, gaps) =
        (of(|i, j| 1e4 * i + j), of(|i, _| i), of(|i, j| i + j), of(|i, j| (i - j).abs()));
    let information = (2.0 * entropy(&levels) - entropy(&cells) - 1e-13).max(0.0);
    let covariance = mean(&of(|i, j| i * j)) - mean(&levels).powi(2);
    let first = [
        entropy(&cells),
        shares(&cells).map(|share| share * share).sum(),
        mean(&of(|i, j| (i - j).powi(2))),
        mean(&of(|i, j| 1.0 / (1.0 + (i - j).powi(2)))),
        if variance(&levels) > 1e-4 { covariance / variance(&levels) } else { 0.0 },
        if entropy(&levels) > 0.0 { -information / entropy(&levels) } else { 0.0 },
        (1.0 - (-2.0 * information).exp()).sqrt(),
    ];
    first.into_iter().chain([sums, gaps].iter().flat_map(|list| [mean(list), variance(list), entropy(list)])).collect()
}

fn check_window_statistics(case: &Case) {
    case.check("type = 'grey'\nwindows = [3, 9]", |voxel| {
        let maps = |reach| {
            let padded = sorted(window(voxel, reach).map(|voxel| case.or_zero(voxel)));
            let [_, sd] =
                range_and_sd(&sorted(window(voxel, reach).map(|voxel| case.mirrored(voxel, case.image.bounds()))));
            let [range, _] = range_and_sd(&sorted(window(voxel, reach).filter_map(|voxel| case.get(voxel))));
            [mean(&padded), padded[padded.len() / 2], sd, range]
        };
        [1, 4].map(maps).concat()
    });
    case.check("type = 'ibex_local'\nbounds = { min = -500, max = 800 }", |voxel| {
        let values = sorted(window(voxel, 4).map(|voxel| case.mirrored(voxel, case.region.bounds())));
        let levels = sorted(values.iter().map(|value| ((value + 500.0) * 255.0 / 1300.0).round().clamp(0.0, 255.0)));
        [&range_and_sd(&values)[..], &[entropy(&levels)]].concat()
    });
}

fn check_gradients(case: &Case) {
    case.check("type = 'gradient'", |voxel @ [x, y, z]| {
        let convolved = |kernel: [i8; 9]| {
            window(voxel, 1).zip(kernel.iter().rev()).map(|(at, &k)| f64::from(k) * case.or_zero(at)).sum()
        };
        let sobel = [
            [-1, 0, 1, -2, 0, 2, -1, 0, 1],
            [1, 2, 1, 0, 0, 0, -1, -2, -1],
            [0, 1, 2, -1, 0, 1, -2, -1, 0],
            [2, 1, 0, 1, 0, -1, 0, -1, -2],
        ];
        let slopes = [0, 1].map(|axis| case.slope(voxel, axis));
        let steps =
            [[x + 1, y, z], [x, y + 1, z], [x + 1, y + 1, z]].map(|other| case.or_zero(voxel) - case.or_zero(other));
        [&sobel.map(convolved)[..], &slopes, &[slopes[0].hypot(slopes[1])], &steps].concat()
    });
}

fn check_laws(case: &Case) {
    let vector = |name: &str| match name {
        "l5" => [1, 4, 6, 4, 1],
        "e5" => [-1, -2, 0, 2, 1],
        "s5" => [-1, 0, 2, 0, -1],
        "w5" => [-1, 2, 0, -2, 1],
        "r5" => [1, -4, 6, -4, 1],
        "l3" => [0, 1, 2, 1, 0],
        "e3" => [0, -1, 0, 1, 0],
        _ => [0, -1, 2, -1, 0],
    };
    let kernel =
        |name: &String| vector(&name[5..7]).map(|down| vector(&name[7..]).map(|across| f64::from(down * across)));
    let kernels: Vec<_> = family("type = 'laws'").names().iter().map(kernel).collect();
    case.check("type = 'laws'", |voxel| {
        kernels
            .iter()
            .map(|kernel| window(voxel, 2).zip(kernel.as_flattened()).map(|(at, k)| k * case.or_zero(at)).sum())
            .collect()
    });
}

fn check_gabor(case: &Case) {
    case.check("type = 'gabor'\nwavelengths_px = [1.2755, 4]\nangles_deg = [30, 90, 0, 150]", |[x, y, z]| {
        let modulus = |wavelength: f64, reach, angle: f64| {
            let (sin, cos) = angle.to_radians().sin_cos();
            let part = |wave: fn(f64) -> f64| {
                window([0; 3], reach)
                    .map(|[a, b, _]| {
                        let envelope = (-((a * a + b * b) as f64) / (2.0 * (0.56 * wavelength).powi(2))).exp();
                        envelope
                            * wave(TAU * (a as f64 * cos - b as f64 * sin) / wavelength)
                            * case.or_zero([x - a, y - b, z])
                    })
                    .sum::<f64>()
            };
            part(f64::cos).hypot(part(f64::sin))
        };
        [(1.2755, 2), (4.0, 8)]
            .map(|(wavelength, reach)| [30.0, 90.0, 0.0, 150.0].map(|angle| modulus(wavelength, reach, angle)))
            .concat()
    });
}

fn check_haralick_measures(case: &Case, levels: u32) {
    let crop = case.image.cropped(case.region.bounds().grown([5, 5, 0], case.image.bounds())).unwrap();
    let slices: Vec<_> = crop.view().outer_iter().map(|slice| sorted(slice.iter().copied())).collect();
    case.check(&format!("type = 'haralick'\nwindows = [3, 5]\nlevels = {levels}"), |voxel| {
        let slice = &slices[voxel[2] as usize - crop.bounds().start()[2]];
        let level = |at| {
            Some(
                ((case.get(at)? - slice[0]) * f64::from(levels - 1)
                    / range_and_sd(&[slice[0], slice[slice.len() - 1]])[0])
                    .round(),
            )
        };
        [1, 2].map(|reach| haralick(voxel, reach, level)).concat()
    });
    let settings = "type = 'haralick'\nwindows = [3]\n\
        discretisation = { method = 'fixed_bounds', bins = 18, bounds = { min = -900, max = 900 } }";
    case.check(settings, |voxel| haralick(voxel, 1, |at| Some(((case.get(at)? + 900.0) / 100.0).floor())));
}

fn check_collage_in_3d(case: &Case) {
    let angles = Array3::from_shape_fn(case.image.bounds().shape(), |(z, y, x)| {
        let cube = (-1..=1).flat_map(|step| window([x as isize, y as isize, z as isize + step], 1));
        let gradients = cube
            .filter(|&at| case.get(at).is_some())
            .map(|at| Vector3::from_fn(|axis, _| case.slope(at, axis) / [1.0, 1.0, 2.0][axis]));
        let eigen = gradients.map(|gradient| gradient * gradient.transpose()).sum::<Matrix3<f64>>().symmetric_eigen();
        let axis = eigen.eigenvectors.column(eigen.eigenvalues.imax()).into_owned();
        let axis = axis * axis.y.signum();
        [axis.y.atan2(axis.x), axis.z.asin() + PI / 2.0].map(|angle| (angle / PI * 16.0).round() % 16.0)
    });
    case.check("type = 'collage'\nform = '3d'\nradii = [1]\nwindow = 5\nlevels = 16", |voxel| {
        let level = |[x, y, z]: Voxel, angle: usize| Some(angles.get([z as usize, y as usize, x as usize])?[angle]);
        [0, 1].map(|angle| haralick(voxel, 2, |at| level(at, angle))).concat()
    });
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn window_statistics(case in cases()) {
        check_window_statistics(&case);
    }

    #[test]
    fn gradients(case in cases()) {
        check_gradients(&case);
    }

    #[test]
    fn laws(case in cases()) {
        check_laws(&case);
    }

    #[test]
    fn gabor(case in cases()) {
        check_gabor(&case);
    }

    #[test]
    fn haralick_measures(case in cases(), levels in prop::sample::select(vec![2, 128, 4096])) {
        check_haralick_measures(&case, levels);
    }

    #[test]
    fn collage_in_3d(case in cases()) {
        check_collage_in_3d(&case);
    }
}
