//! The arguments that narrow down which image and which regions are read.

use std::path::Path;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use radiomics::io::{ImageOptions, MaskOptions, Outline, Suv, UnevenSlices};

#[derive(clap::Args)]
#[command(next_help_heading = "Inputs")]
pub(crate) struct InputArgs {
    /// Take the region of this name, or all that match a pattern such as 'GTV*'; may be repeated
    #[arg(long, value_name = "NAME")]
    roi: Vec<String>,

    /// Take the region with this voxel value or segment number
    #[arg(long, value_name = "N")]
    label: Option<u32>,

    /// Take this layer or channel of the mask, counted from 0
    #[arg(long, value_name = "N")]
    layer: Option<usize>,

    /// Join the chosen regions into one
    #[arg(long)]
    unite: bool,

    /// Take the voxels of the mask that are at or above this value
    #[arg(long, value_name = "X", allow_negative_numbers = true)]
    mask_threshold: Option<f64>,

    /// Take what a line of this colour encloses on the picture
    #[arg(long, value_name = "COLOUR", value_parser = PossibleValuesParser::new(["red"]).map(|_| Outline::Red))]
    outline: Option<Outline>,

    /// Read the DICOM series with this SeriesInstanceUID
    #[arg(long, value_name = "UID")]
    series: Option<String>,

    /// Read this time point or colour of the image, counted from 0
    #[arg(long, value_name = "N")]
    channel: Option<usize>,

    /// Convert PET from DICOM to SUV by body weight, or leave it as stored [default: bw]
    #[arg(long, value_name = "UNIT", value_parser = PossibleValuesParser::new(["bw", "none"]).map(suv))]
    suv: Option<Suv>,

    /// Interpolate missing, uneven or tilted DICOM slices onto a regular grid instead of refusing them
    #[arg(long)]
    resample_slices: bool,
}

fn suv(unit: String) -> Suv {
    if unit == "none" { Suv::None } else { Suv::BodyWeight }
}

impl InputArgs {
    pub(crate) fn image_options(&self) -> ImageOptions {
        self.image_options_over(ImageOptions::default())
    }

    pub(crate) fn mask_options(&self) -> MaskOptions {
        self.mask_options_over(MaskOptions::default())
    }

    /// Stored options, with whatever the command line gives in their place.
    pub(crate) fn image_options_over(&self, stored: ImageOptions) -> ImageOptions {
        ImageOptions {
            series: self.series.clone().or(stored.series),
            channel: self.channel.or(stored.channel),
            suv: self.suv.unwrap_or(stored.suv),
            uneven_slices: if self.resample_slices { UnevenSlices::Resample } else { stored.uneven_slices },
        }
    }

    /// Stored options, with whatever the command line gives in their place. A name or a label replaces both.
    pub(crate) fn mask_options_over(&self, stored: MaskOptions) -> MaskOptions {
        let chooses = !self.roi.is_empty() || self.label.is_some();
        let (roi, label) = if chooses { (self.roi.clone(), self.label) } else { (stored.roi, stored.label) };
        MaskOptions {
            roi,
            label,
            layer: self.layer.or(stored.layer),
            threshold: self.mask_threshold.or(stored.threshold),
            outline: self.outline.or(stored.outline),
            unite: self.unite || stored.unite,
        }
    }

    /// The mask that was named, or else the picture itself if an outline is drawn on it.
    pub(crate) fn mask_path<'a>(&self, image: &'a Path, mask: Option<&'a Path>) -> Option<&'a Path> {
        mask.or(self.outline.map(|_| image))
    }
}

/// Whether a file's name ends in one of the `extensions`, in any letter case.
pub(crate) fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|own| extensions.iter().any(|other| own.eq_ignore_ascii_case(other)))
}
