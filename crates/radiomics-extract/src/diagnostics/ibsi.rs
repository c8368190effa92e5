//! IBSI's 60 diagnostics, under the tags of its reference sheet.

use radiomics_core::{Grid, Image, Patch, Region};
use radiomics_preprocess::Resampler;

use super::{Columns, Extent};
use crate::ExtractError;
use crate::prepare::Prepared;

pub(super) fn steps(scan: &Image, region: &Region, prepared: &Prepared<'_>) -> Result<Columns, ExtractError> {
    let Prepared { patch, resampled, tumour, .. } = prepared;
    let initial = Resampler::onto(*scan.grid()).region(region)?;
    Ok([
        image("interp", patch.grid(), Extent::of_resampled(prepared)?),
        masks("init", &scan.patch(initial.bounds())?, &initial, &initial)?,
        masks("interp", patch, resampled, resampled)?,
        masks("reseg", patch, &tumour.outline, &tumour.kept)?,
    ]
    .concat())
}

pub(super) fn image(step: &str, grid: &Grid, intensities: Extent) -> Columns {
    let columns = along_axes("img_dim", grid.size().map(|size| size as f64))
        .chain(along_axes("vox_dim", grid.spacing_mm()))
        .chain(summary("", intensities));
    columns.map(|(name, value)| (format!("{name}_{step}_img"), value.into())).collect()
}

fn masks(step: &str, patch: &Patch, outline: &Region, kept: &Region) -> Result<Columns, ExtractError> {
    let sizes = [
        ("int_mask_dim", patch.grid().size()),
        ("int_mask_bb_dim", kept.bounds().size()),
        ("morph_mask_bb_dim", outline.bounds().size()),
    ];
    let counts = [("int_mask_vox_count", kept), ("morph_mask_vox_count", outline)];
    let columns = sizes
        .into_iter()
        .flat_map(|(name, size)| along_axes(name, size.map(|size| size as f64)))
        .chain(counts.map(|(name, region)| (name.to_owned(), region.voxel_count() as f64)))
        .chain(summary("int_mask_", Extent::of_region(patch, kept)?));
    Ok(columns.map(|(name, value)| (format!("{name}_{step}_roi"), value.into())).collect())
}

fn along_axes(name: &str, values: [f64; 3]) -> impl Iterator<Item = (String, f64)> {
    ["x", "y", "z"].map(|axis| format!("{name}_{axis}")).into_iter().zip(values)
}

fn summary(prefix: &str, intensities: Extent) -> impl Iterator<Item = (String, f64)> {
    ["mean", "min", "max"].map(|name| format!("{prefix}{name}_int")).into_iter().zip(intensities.mean_min_max())
}
