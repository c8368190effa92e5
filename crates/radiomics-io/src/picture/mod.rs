//! Single slices saved as PNG, JPEG or TIFF. They have a spacing of 1 and no position.

mod decode;
mod outline;

use std::collections::BTreeSet;
use std::path::Path;

use decode::Palette;
pub(crate) use decode::PictureFormat;
use radiomics_core::{Grid, Image, Region, VoxelType};

use crate::mask::{Found, regions_of_image};
use crate::sample::{Sample, with_type};
use crate::volume::{Channels, partial_image};
use crate::{ImageFile, MaskOptions, NamedRegion, ReadProblem, ReadWarning, stream};

/// Two channels of 255 that differ by more than this are a colour, and not the noise of compression.
const COLOURED: f64 = 24.0;
/// How far, of 255, red must exceed green and blue. JPEG smears a thin line, so pure red cannot be asked for.
const RED: f64 = 50.0;

struct Picture {
    grid: Grid,
    /// Grey, grey and alpha, RGB or RGBA.
    channels: usize,
    sample: Sample,
    bytes: Vec<u8>,
    lossy: bool,
}

/// The grey values of a picture, or one of its channels.
pub(crate) fn read_image(
    path: &Path,
    format: PictureFormat,
    channel: Option<usize>,
) -> Result<(Image, Vec<ReadWarning>), ReadProblem> {
    let picture = Picture::read(path, format, Palette::Colours)?;
    if channel.is_some() || picture.is_grey() {
        let channel = Channels::new(picture.channels, true)?.choose(channel.or(Some(0)))?;
        return Ok((picture.channel(channel)?, Vec::new()));
    }
    let count = |is_meant: &dyn Fn([f64; 3]) -> bool| picture.colours().filter(|&colour| is_meant(colour)).count();
    let red = count(&|colour| picture.is_red(colour));
    let other_colours = count(&|colour| spread(colour) > COLOURED * picture.scale()) - red;
    let has_line = red > 0 && other_colours <= 3 * red && 4 * red < picture.grid.bounds().voxel_count();
    let has_only_noise = picture.lossy && red + other_colours == 0;
    if !has_line && !has_only_noise {
        return Err(ReadProblem::Colour);
    }
    // JPEG keeps brightness at full resolution, so the line's smeared colour does not reach it.
    let brightness = picture.colours().map(|[r, g, b]| (0.299 * r + 0.587 * g + 0.114 * b).round() as f32);
    let image = partial_image(picture.grid, picture.grid.bounds(), brightness.collect())?;
    Ok((image, Vec::from_iter(has_line.then_some(ReadWarning::DrawnOn))))
}

/// The regions that a picture marks or outlines, laid pixel by pixel on an image of one slice.
pub(crate) fn read_mask(
    path: &Path,
    format: PictureFormat,
    image: &ImageFile,
    options: &MaskOptions,
) -> Result<Found, ReadProblem> {
    let palette = if options.outline.is_some() { Palette::Colours } else { Palette::Indices };
    let picture = Picture::read(path, format, palette)?;
    if picture.grid.size() != image.grid().size() {
        return Err(ReadProblem::PictureSize { mask: picture.grid.size(), image: image.grid().size() });
    }
    let picture = Picture { grid: *image.grid(), ..picture };
    let mut warnings = Vec::from_iter((!image.is_picture()).then_some(ReadWarning::MatchedByIndex));
    let regions = match options.outline {
        Some(outline) => {
            let red: Vec<bool> = picture.colours().map(|colour| picture.is_red(colour)).collect();
            let inside = outline::enclosed(&red, picture.grid.size()[0], outline, &mut warnings)?;
            let whole = Region::from_spans(picture.grid, picture.rows())?;
            vec![NamedRegion { name: None, label: Some(1), layer: None, region: whole.retained(&inside).ok() }]
        }
        None if picture.lossy && options.threshold.is_none() => {
            warnings.push(ReadWarning::LossyMask);
            picture.check_has_two_tones()?;
            regions_of_image(&picture.marks(true)?, &MaskOptions { threshold: Some(127.5), ..options.clone() })?
        }
        None => regions_of_image(&picture.marks(options.threshold.is_some())?, options)?,
    };
    picture.check_is_not_smoothed(&regions, options)?;
    Ok(Found { grid: picture.grid, regions, warnings })
}

impl Picture {
    fn read(path: &Path, format: PictureFormat, palette: Palette) -> Result<Self, ReadProblem> {
        const FILE_LIMIT: usize = 1 << 30;
        format.decode(&stream::read_up_to(&mut stream::open_header(path)?.0, FILE_LIMIT)?, palette)
    }

    fn new(
        [width, height]: [usize; 2],
        channels: usize,
        sample: Sample,
        bytes: Vec<u8>,
        lossy: bool,
    ) -> Result<Self, ReadProblem> {
        let grid = Grid::new([width, height, 1], [1.0; 3])?;
        if bytes.len() == width * height * channels * sample.bytes() {
            Ok(Self { grid, channels, sample, bytes, lossy })
        } else {
            Err(ReadProblem::unsupported("this layout of pixels", "save the picture as PNG"))
        }
    }

    fn rows(&self) -> impl Iterator<Item = radiomics_core::Span> {
        let [length, height, _] = self.grid.size();
        (0..height).map(move |y| radiomics_core::Span { start: [0, y, 0], length })
    }

    fn pixels(&self) -> impl Iterator<Item = &[u8]> {
        self.bytes.chunks_exact(self.channels * self.sample.bytes())
    }

    fn value(&self, pixel: &[u8], channel: usize) -> f64 {
        self.sample.value(&pixel[channel * self.sample.bytes()..])
    }

    fn colours(&self) -> impl Iterator<Item = [f64; 3]> {
        let channels = if self.channels < 3 { [0; 3] } else { [0, 1, 2] };
        self.pixels().map(move |pixel| channels.map(|channel| self.value(pixel, channel)))
    }

    /// One level of 255, in stored units.
    fn scale(&self) -> f64 {
        if self.sample.voxel_type == VoxelType::U16 { 257.0 } else { 1.0 }
    }

    fn is_grey(&self) -> bool {
        self.channels < 3 || self.colours().all(|colour| spread(colour) == 0.0)
    }

    fn is_red(&self, [red, green, blue]: [f64; 3]) -> bool {
        red - green.max(blue) > RED * self.scale()
    }

    fn channel(&self, channel: usize) -> Result<Image, ReadProblem> {
        with_type!(self.sample.voxel_type, T => {
            let mut values = Vec::<T>::new();
            values.try_reserve_exact(self.grid.bounds().voxel_count())?;
            for pixel in self.pixels() {
                self.sample.append(&pixel[channel * size_of::<T>()..][..size_of::<T>()], &mut values);
            }
            partial_image(self.grid, self.grid.bounds(), values)
        })
    }

    /// The picture as a mask: transparent pixels are 0, and each colour is a label unless `by_brightness`.
    fn marks(&self, by_brightness: bool) -> Result<Image, ReadProblem> {
        let is_clear = |pixel: &[u8]| self.channels.is_multiple_of(2) && self.value(pixel, self.channels - 1) == 0.0;
        let visible =
            || self.colours().zip(self.pixels()).map(|(colour, pixel)| if is_clear(pixel) { [0.0; 3] } else { colour });
        let marks: Vec<f64> = if by_brightness || self.is_grey() {
            visible().map(brightest).collect()
        } else {
            let key = |colour: [f64; 3]| colour.map(f64::to_bits);
            let colours: Vec<_> = visible().chain([[0.0; 3]]).map(key).collect::<BTreeSet<_>>().into_iter().collect();
            visible().map(|colour| colours.partition_point(|&other| other < key(colour)) as f64).collect()
        };
        partial_image(self.grid, self.grid.bounds(), marks)
    }

    /// Cutting a photograph at half of full scale would give a region too, but a meaningless one.
    fn check_has_two_tones(&self) -> Result<(), ReadProblem> {
        let count =
            |tones: std::ops::Range<f64>| self.colours().filter(|&colour| tones.contains(&brightest(colour))).count();
        if count(64.0..192.0) > count(192.0..256.0) {
            return Err(ReadProblem::MaskLooksLikeImage { evidence: "it is mostly in middle tones".to_owned() });
        }
        Ok(())
    }

    /// A brush with a soft edge leaves many values, each on a few scattered pixels.
    fn check_is_not_smoothed(&self, regions: &[NamedRegion], options: &MaskOptions) -> Result<(), ReadProblem> {
        let is_scattered = |region: &&Region| 2 * region.spans().len() > region.voxel_count();
        let scattered = regions.iter().filter_map(|named| named.region.as_ref()).filter(is_scattered).count();
        if options.label.is_none() && scattered > 8 && 2 * scattered > regions.len() {
            return Err(ReadProblem::SmoothedMask { values: regions.len() });
        }
        Ok(())
    }
}

fn brightest([red, green, blue]: [f64; 3]) -> f64 {
    red.max(green).max(blue)
}

fn spread(colour @ [red, green, blue]: [f64; 3]) -> f64 {
    brightest(colour) - red.min(green).min(blue)
}
