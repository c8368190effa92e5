//! Descriptions of the image and the region after each step, by which two tools can find where they part ways.

mod ibsi;
mod pyradiomics;

use radiomics_core::{Cell, Image, Patch, Region};
use radiomics_texture::Convention;

use crate::prepare::Prepared;
use crate::{ExtractError, Settings};

type Columns = Vec<(String, Cell<'static>)>;

/// The diagnostics that all regions of a scan share.
pub(crate) struct ScanDiagnostics {
    columns: Columns,
}

impl ScanDiagnostics {
    /// `labels` are the mask's own voxels, where it came from a file.
    pub(crate) fn new(settings: &Settings, image: &Image, labels: Option<&Image>) -> Self {
        let columns = match settings.convention {
            _ if !settings.diagnostics => Vec::new(),
            Convention::Pyradiomics => pyradiomics::scan(image, labels),
            _ => ibsi::image("init", image.grid(), Extent::of_image(image)),
        };
        Self { columns }
    }

    /// These, followed by those of one region.
    pub(crate) fn of_region(
        &self,
        settings: &Settings,
        image: &Image,
        region: &Region,
        prepared: &Prepared<'_>,
    ) -> Result<Columns, ExtractError> {
        let own = match settings.convention {
            _ if !settings.diagnostics => Vec::new(),
            Convention::Pyradiomics => pyradiomics::steps(settings, region, prepared)?,
            _ => ibsi::steps(image, region, prepared)?,
        };
        Ok(self.columns.iter().cloned().chain(own).collect())
    }
}

/// The mean, minimum and maximum of the finite values seen so far.
#[derive(Clone, Copy)]
struct Extent {
    count: f64,
    sum: f64,
    min: f64,
    max: f64,
}

impl Extent {
    const EMPTY: Self = Self { count: 0.0, sum: 0.0, min: f64::INFINITY, max: f64::NEG_INFINITY };

    fn of_image(image: &Image) -> Self {
        image.slices().fold(Self::EMPTY, |extent, slice| extent.with(slice.as_slice()))
    }

    fn of_resampled(prepared: &Prepared<'_>) -> Result<Self, ExtractError> {
        let mut extent = Self::EMPTY;
        prepared.for_each_slab(|slab| extent = extent.with(slab.as_slice()))?;
        Ok(extent)
    }

    fn of_region(patch: &Patch, region: &Region) -> Result<Self, ExtractError> {
        Ok(Self::EMPTY.with(&patch.values_in(region)?))
    }

    fn with(self, values: &[f64]) -> Self {
        values.iter().filter(|value| value.is_finite()).fold(self, |extent, &value| Self {
            count: extent.count + 1.0,
            sum: extent.sum + value,
            min: if value < extent.min { value } else { extent.min },
            max: if value > extent.max { value } else { extent.max },
        })
    }

    fn mean_min_max(self) -> [f64; 3] {
        if self.count > 0.0 { [self.sum / self.count, self.min, self.max] } else { [f64::NAN; 3] }
    }
}
