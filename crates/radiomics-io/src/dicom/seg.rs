//! DICOM SEG: binary, fractional and label-map segmentations, placed frame by frame.

use std::collections::BTreeMap;

use dicom_dictionary_std::tags;
use nalgebra::{Point3, Vector3};
use radiomics_core::{Grid, Region, Rescale, Span};

use super::Target;
use super::data_set::DataSet;
use super::file::DicomFile;
use super::frame::Frame;
use super::pixels::Pixels;
use super::planes::shown_on_slices;
use super::stack::SAME_POSITION_MM;
use crate::mask::{Found, Scanner, chosen};
use crate::sample::Sample;
use crate::{MaskOptions, NamedRegion, ReadProblem};

/// The segments, still without their voxels.
pub(super) fn segments(data: &DataSet<'_>) -> Result<Vec<NamedRegion>, ReadProblem> {
    let character_set = data.character_set();
    let named = |item: &DataSet<'_>| NamedRegion {
        name: item.name(tags::SEGMENT_LABEL, character_set.as_ref()),
        label: item.word(tags::SEGMENT_NUMBER).map(u32::from),
        layer: None,
        region: None,
    };
    // A label map describes its background as segment 0.
    Ok(data.items(tags::SEGMENT_SEQUENCE)?.iter().map(named).filter(|named| named.label != Some(0)).collect())
}

pub(super) fn read(mut file: DicomFile<'_>, target: &Target<'_>, options: &MaskOptions) -> Result<Found, ReadProblem> {
    let (pixels, data) = (Pixels::of(&mut file)?, &file.data);
    let warnings = Vec::from_iter(target.check_frame(data.text(tags::FRAME_OF_REFERENCE_UID))?);
    let (frames, mut regions) = (Frame::all(data, pixels.frame_count)?, segments(data)?);
    let layout = Layout::of(&frames, &pixels, target)?;
    let chosen = regions.iter().zip(chosen(&regions, options)?).filter(|(_, chosen)| *chosen);
    let mut spans: BTreeMap<u32, Vec<Span>> =
        chosen.filter_map(|(named, _)| Some((named.label?, Vec::new()))).collect();

    let kind = data.text(tags::SEGMENTATION_TYPE).unwrap_or("BINARY");
    let owner = |frame: &Frame| match (kind, frame.segment, &regions[..]) {
        ("LABELMAP", ..) => Ok(None),
        (_, Some(segment), _) => Ok(Some(u32::from(segment))),
        (_, None, [only]) => Ok(only.label),
        _ => Err(ReadProblem::missing("ReferencedSegmentNumber")),
    };
    let owners = frames.iter().map(owner).collect::<Result<Vec<_>, _>>()?;
    let wanted: Vec<bool> = owners.iter().map(|owner| owner.is_none_or(|label| spans.contains_key(&label))).collect();
    let maximum = data.word(tags::MAXIMUM_FRACTIONAL_VALUE).filter(|_| kind == "FRACTIONAL");
    let mut scanner = Scanner::new(options.threshold.filter(|_| kind == "FRACTIONAL"));
    let rescale = maximum.map(|maximum| Rescale { slope: 1.0 / f64::from(maximum.max(1)), intercept: 0.0 });
    let sample = Sample::native(pixels.voxel_type());
    pixels.for_each_frame(&wanted, |frame, bytes| {
        for (y, row) in bytes.chunks(pixels.width * sample.bytes()).enumerate() {
            scanner.scan(row, sample, rescale, [y, 0])?;
        }
        for (value, found) in scanner.take_spans() {
            if let Some(spans) = spans.get_mut(&owners[frame].unwrap_or(value)) {
                spans.extend(layout.moved(frame, &found));
            }
        }
        Ok(())
    })?;
    for named in &mut regions {
        let own = named.label.and_then(|label| spans.remove(&label));
        named.region = own.and_then(|spans| Region::from_spans(layout.grid, spans).ok());
    }
    Ok(Found { grid: layout.grid, regions, warnings })
}

/// The grid that the frames lie on, and where each does.
struct Layout {
    grid: Grid,
    corners: Vec<[usize; 2]>,
    slices: Vec<std::ops::Range<usize>>,
}

impl Layout {
    fn of(frames: &[Frame], pixels: &Pixels, target: &Target<'_>) -> Result<Self, ReadProblem> {
        let first = frames.first().ok_or(ReadProblem::Truncated)?;
        if let Some(other) = frames.iter().find(|frame| !frame.is_aligned_with(first)) {
            return Err(ReadProblem::MixedSlices {
                slices: [1, other.number + 1].map(|number| format!("frame {number}")),
            });
        }
        let (origin, mut axes, [x_mm, y_mm]) = first.geometry()?;
        let positions = frames.iter().map(|frame| Ok(frame.geometry()?.0)).collect::<Result<Vec<_>, ReadProblem>>()?;
        let image_normal = target.grid.direction().column(2).into_owned();
        let is_parallel = axes.column(2).dot(&image_normal).abs() > 1.0 - 1e-6;
        let acquired = target.acquired.as_deref().filter(|_| is_parallel);
        let (origin, step_mm) = if acquired.is_some() {
            axes.set_column(2, &image_normal);
            let step_mm = target.grid.spacing_mm()[2];
            (origin - image_normal * target.grid.index_at(origin)[2] * step_mm, step_mm)
        } else {
            let image = is_parallel.then_some(target.grid);
            (origin, slice_step_mm(&positions, axes.column(2).into_owned(), first, image)?)
        };
        let unbounded = Grid::new([1; 3], [x_mm, y_mm, step_mm])?.placed(origin, axes)?;
        let exact: Vec<Vector3<f64>> = positions.iter().map(|&position| unbounded.index_at(position).into()).collect();
        let whole = || exact.iter().map(|index| index.map(f64::round));
        let (mut low, mut high) =
            whole().fold((Vector3::zeros(), Vector3::zeros()), |(low, high), at| (at.inf(&low), at.sup(&high)));
        if acquired.is_some() {
            (low.z, high.z) = (0.0, target.grid.size()[2] as f64 - 1.0);
        }
        let size =
            (high - low + Vector3::new(pixels.width as f64, pixels.height as f64, 1.0)).map(|size| size as usize);
        let grid = Grid::new(size.into(), unbounded.spacing_mm())?.placed(unbounded.position_mm(low.into()), axes)?;
        let placed = || whole().map(|index| (index - low).map(|index| index as usize));
        let slices = match acquired {
            Some(acquired) => resampled_slices(&exact, acquired, size.z),
            None => placed().map(|index| index.z..index.z + 1).collect(),
        };
        Ok(Self { grid, corners: placed().map(|index| [index.x, index.y]).collect(), slices })
    }

    /// The spans of a frame, from its own pixels to the voxels of the grid.
    fn moved<'a>(&'a self, frame: usize, spans: &'a [Span]) -> impl Iterator<Item = Span> + 'a {
        let [left, top] = self.corners[frame];
        self.slices[frame].clone().flat_map(move |z| {
            spans.iter().map(move |&Span { start: [x, y, _], length }| Span { start: [left + x, top + y, z], length })
        })
    }
}

/// The slices of a resampled image that show each frame.
fn resampled_slices(frames: &[Vector3<f64>], acquired: &[f64], depth: usize) -> Vec<std::ops::Range<usize>> {
    let slices_of = |frame: &Vector3<f64>| {
        let shown = shown_on_slices(&[frame.z], 0.5, Some(acquired), depth);
        let first = shown.iter().take_while(|plane| plane.is_none()).count();
        first..first + shown.iter().flatten().count()
    };
    frames.iter().map(slices_of).collect()
}

/// The step between the slices that were segmented. Frames without content may be left out, so the smallest step
/// between frames alone does not tell it.
fn slice_step_mm(
    positions: &[Point3<f64>],
    normal: Vector3<f64>,
    frame: &Frame,
    parallel_image: Option<&Grid>,
) -> Result<f64, ReadProblem> {
    let mut depths: Vec<f64> = positions.iter().map(|position| position.coords.dot(&normal)).collect();
    depths.sort_by(f64::total_cmp);
    depths.dedup_by(|next, kept| *next - *kept < SAME_POSITION_MM);
    let is_whole = |steps: f64| (steps - steps.round()).abs() < 0.2;
    let length_mm = depths[depths.len() - 1] - depths[0];
    // Spread over the whole length, a rounded step does not add up to a drift.
    let refined =
        |step_mm: f64| if length_mm > 0.0 { length_mm / (length_mm / step_mm).round().max(1.0) } else { step_mm };
    let fits = |step_mm: &f64| depths.iter().all(|depth| is_whole((depth - depths[0]) / step_mm));

    let smallest = depths.array_windows().map(|[a, b]| b - a).reduce(f64::min);
    let declared = frame.slice_step_mm.or(frame.thickness_mm);
    let confirmed =
        smallest.filter(|smallest| frame.slice_step_mm.is_some_and(|step| (step / smallest - 1.0).abs() < 0.1));
    let image = parallel_image.filter(|grid| positions.iter().all(|&position| is_whole(grid.index_at(position)[2])));
    let candidates =
        [confirmed, image.map(|grid| grid.spacing_mm()[2]), declared, smallest, smallest.is_none().then_some(1.0)];
    let uneven =
        ReadProblem::unsupported("a segmentation with uneven slices", "read its own series with resampled slices");
    candidates.into_iter().flatten().map(refined).find(fits).ok_or(uneven)
}
