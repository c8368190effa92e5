//! What CoLlAGe must not depend on, and the orientations that it must find.

use std::f64::consts::PI;

use ndarray::{Axis, s};

use super::*;

#[test]
fn entropy_and_energy_survive_flips_quarter_turns_negation_and_scaling() {
    type Change = fn(Array3<f64>) -> Array3<f64>;
    let map = |voxels: Array3<f64>, name: &str| {
        let image = patch_of(voxels, [1.0; 3]);
        let region = block(*image.grid(), image.bounds());
        to_patch(&region, &maps("type = 'collage'", &image, &region)[name], 0.0).unwrap().into_array()
    };
    let moves: [Change; 3] = [
        |voxels| voxels.slice_move(s![.., .., ..;-1]),
        |voxels| voxels.slice_move(s![.., ..;-1, ..]),
        |voxels| voxels.permuted_axes([0, 2, 1]).slice_move(s![.., ..;-1, ..]),
    ];
    for name in ["collage_entropy", "collage_energy"] {
        let original = map(noise([1, 30, 26]), name);
        for change in moves {
            assert_eq!(map(change(noise([1, 30, 26])), name), change(original.clone()), "{name}");
        }
        assert_eq!(map(100.0 - 3.0 * noise([1, 30, 26]), name), original, "{name}");
    }
}

#[test]
fn a_pixels_value_does_not_depend_on_the_rest_of_the_region() {
    let image = patch_of(noise([9, 30, 30]), [1.0, 1.2, 2.0]);
    let [whole, part] =
        [image.bounds(), Bounds::new([13, 12, 4], [16, 17, 5])].map(|bounds| block(*image.grid(), bounds));
    let regions = RegionSet::new([&part, &whole]).unwrap();
    for settings in ["type = 'collage'", "type = 'collage'\nform = '3d'\nradii = [2]"] {
        let alone = maps(settings, &image, &part);
        for (name, values) in maps(settings, &image, regions.union()) {
            assert_eq!(regions.split(&values).unwrap().next().unwrap(), alone[&name], "{name}");
        }
    }
}

#[test]
fn the_orientation_of_a_grating_is_recovered_on_unequal_spacings() {
    let spacing_mm = [0.5, 0.7, 1.5];
    for (azimuth, elevation) in [(0, 32), (16, 32), (5, 40), (32, 10), (45, 55), (60, 25), (0, 50), (0, 0)] {
        let [theta, phi] = [azimuth, elevation - 32].map(|level| f64::from(level) * PI / 64.0);
        let normal = [phi.cos() * theta.cos(), phi.cos() * theta.sin(), phi.sin()];
        let normal = normal.map(|share| if share.abs() < 1e-12 { 0.0 } else { share });
        let wave = |(z, y, x): (usize, usize, usize)| {
            let depth_mm: f64 = (0..3).map(|axis| [x, y, z][axis] as f64 * spacing_mm[axis] * normal[axis]).sum();
            (depth_mm / 8.0).sin()
        };
        let image = patch_of(Array3::from_shape_fn([9, 16, 16], wave), spacing_mm);
        let region = block(*image.grid(), Bounds::new([6, 6, 3], [10, 10, 6]));
        let found = maps("type = 'collage'\nform = '3d'\nradii = [2]", &image, &region);
        // Where all pixels have one level, the sum average is twice that level.
        for (angle, level) in [("azimuth", azimuth), ("elevation", elevation)] {
            assert_eq!(found[&format!("collage_{angle}_sum_average")], [f64::from(2 * level); 48], "{angle} {level}");
            assert_eq!(found[&format!("collage_{angle}_entropy")], [0.0; 48]);
        }
        assert_eq!(
            maps("type = 'collage'\nradii = [2]", &image, &region)["collage_sum_average"],
            [f64::from(2 * azimuth); 48]
        );
    }
}

#[test]
fn circular_differences_survive_a_quarter_turn() {
    let inertia = |voxels: Array3<f64>| {
        let image = patch_of(voxels, [1.0; 3]);
        let region = block(*image.grid(), Bounds::new([10, 10, 0], [11, 11, 1]));
        ["false", "true"]
            .map(|flag| maps(&format!("type = 'collage'\ncircular = {flag}"), &image, &region)["collage_inertia"][0])
    };
    let mut turned = noise([1, 21, 21]).permuted_axes([0, 2, 1]);
    turned.invert_axis(Axis(1));
    let ([plain, circular], [turned_plain, turned_circular]) = (inertia(noise([1, 21, 21])), inertia(turned));
    assert_eq!(circular, turned_circular);
    assert_ne!(plain, turned_plain);
}
