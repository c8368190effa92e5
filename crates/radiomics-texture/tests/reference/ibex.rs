//! IBEX's neighbourhood intensity difference, by hand.

use ndarray::array;
use radiomics_core::{Grid, Patch, Region};
use radiomics_texture::{Nid, NidSettings, Tone};

fn nid_settings(text: &str) -> NidSettings {
    toml::from_str(&format!("bounds = {{ min = 0, max = 2000 }}\n{text}")).unwrap()
}

#[test]
fn windows_leave_the_region_only_if_edges_are_included() {
    let grid = Grid::new([4, 3, 1], [1.0; 3]).unwrap();
    let values = array![[[10.0, 10.0, 10.0, 90.0], [10.0, 150.0, 10.0, 10.0], [10.0, 10.0, 10.0, 10.0]]];
    let region = Region::new(grid, values.mapv(|value| value != 90.0).view()).unwrap();
    let patch = Patch::new(grid, grid.bounds(), values).unwrap();
    let nid =
        |more: &str| Nid::new(&patch, &region, &nid_settings(&format!("window = 3\ncentres = 21\n{more}"))).unwrap();
    // 150 lies halfway between two centres and goes to the lower.
    let (whole, at_edge) =
        (Tone { level: 100.0, count: 1, difference: 140.0 }, Tone { level: 0.0, count: 1, difference: 27.5 });
    assert_eq!(nid("").tones(), Ok(&[whole][..]));
    assert_eq!(nid("include_edge = true").tones(), Ok(&[at_edge, whole][..]));
    assert!(nid("across_slices = true").coarseness().is_err());
}
