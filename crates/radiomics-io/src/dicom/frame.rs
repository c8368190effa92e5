//! Where each frame of a file lies, and what its numbers mean.

use dicom_core::Tag;
use dicom_dictionary_std::tags;
use nalgebra::{Matrix3, Point3, Vector3};
use radiomics_core::Rescale;

use super::data_set::DataSet;
use crate::ReadProblem;

type Geometry = (Point3<f64>, Matrix3<f64>, [f64; 2]);

#[derive(Debug, Clone)]
pub(super) struct Frame {
    /// Its place in its file, from 0.
    pub number: usize,
    pub position_mm: Option<Point3<f64>>,
    /// Along a row, down a column, and the normal to both.
    pub axes: Option<Matrix3<f64>>,
    /// Between columns, then between rows.
    pub spacing_mm: Option<[f64; 2]>,
    pub thickness_mm: Option<f64>,
    pub slice_step_mm: Option<f64>,
    pub rescale: Rescale,
    pub segment: Option<u16>,
}

impl Frame {
    /// The frames of a file, each described by its own functional groups, the shared ones or the file's top level.
    pub(super) fn all(data: &DataSet<'_>, count: usize) -> Result<Vec<Self>, ReadProblem> {
        let shared = data.item(tags::SHARED_FUNCTIONAL_GROUPS_SEQUENCE)?;
        let own = data.items(tags::PER_FRAME_FUNCTIONAL_GROUPS_SEQUENCE)?;
        let describe = |number| Self::of(number, &Groups { own: own.get(number), shared: shared.as_ref(), top: data });
        let mut frames = (0..count).map(describe).collect::<Result<Vec<_>, _>>()?;
        // A dose grid gives one position, and each plane's distance from it.
        let offsets = data.numbers(tags::GRID_FRAME_OFFSET_VECTOR)?;
        for (frame, offset) in frames.iter_mut().zip(&offsets) {
            let moved =
                |(position, axes): (Point3<f64>, Matrix3<f64>)| position + axes.column(2) * (offset - offsets[0]);
            frame.position_mm = frame.position_mm.zip(frame.axes).map(moved);
        }
        Ok(frames)
    }

    fn of(number: usize, groups: &Groups<'_, '_>) -> Result<Self, ReadProblem> {
        let measures = tags::PIXEL_MEASURES_SEQUENCE;
        let spacing = groups.find(measures, |data| data.array(tags::PIXEL_SPACING))?;
        let spacing = spacing.or_else(|| groups.top.array(tags::IMAGER_PIXEL_SPACING).ok().flatten());
        let length = |tag| groups.find(measures, |data| Ok(data.hint(tag).map(f64::abs).filter(|&mm| mm > 0.0)));
        let scaling = |tag| groups.find(tags::PIXEL_VALUE_TRANSFORMATION_SEQUENCE, |data| data.number(tag));
        let slope = groups.top.number(tags::DOSE_GRID_SCALING)?.or(scaling(tags::RESCALE_SLOPE)?).unwrap_or(1.0);
        if slope == 0.0 {
            return Err(ReadProblem::invalid("RescaleSlope", slope));
        }
        let position = groups.find(tags::PLANE_POSITION_SEQUENCE, |data| data.array(tags::IMAGE_POSITION_PATIENT))?;
        let segment = |data: &DataSet<'_>| Ok(data.word(tags::REFERENCED_SEGMENT_NUMBER));
        Ok(Self {
            number,
            position_mm: position.map(Point3::from),
            axes: groups.find(tags::PLANE_ORIENTATION_SEQUENCE, axes)?,
            spacing_mm: spacing.map(|[between_rows, between_columns]| [between_columns, between_rows]),
            thickness_mm: length(tags::SLICE_THICKNESS)?,
            slice_step_mm: length(tags::SPACING_BETWEEN_SLICES)?,
            rescale: Rescale { slope, intercept: scaling(tags::RESCALE_INTERCEPT)?.unwrap_or(0.0) },
            segment: groups.find(tags::SEGMENT_IDENTIFICATION_SEQUENCE, segment)?,
        })
    }

    /// Whether the two have the same orientation and pixel spacing, but for rounding.
    pub(super) fn is_aligned_with(&self, other: &Self) -> bool {
        let same_axes = match (self.axes, other.axes) {
            (Some(own), Some(other)) => (own - other).amax() < 1e-3,
            (own, other) => own == other,
        };
        let [own, other] = [self, other].map(|frame| frame.spacing_mm.unwrap_or_default());
        same_axes && (0..2).all(|axis| (own[axis] - other[axis]).abs() <= 1e-3 * own[axis].abs())
    }

    /// The position, axes and pixel spacing, all of which a frame needs to be part of a volume.
    pub(super) fn geometry(&self) -> Result<Geometry, ReadProblem> {
        Ok((
            self.position_mm.ok_or_else(|| ReadProblem::missing("ImagePositionPatient"))?,
            self.axes.ok_or_else(|| ReadProblem::missing("ImageOrientationPatient"))?,
            self.spacing_mm.ok_or_else(|| ReadProblem::missing("PixelSpacing"))?,
        ))
    }
}

fn axes(data: &DataSet<'_>) -> Result<Option<Matrix3<f64>>, ReadProblem> {
    let Some(cosines) = data.array::<6>(tags::IMAGE_ORIENTATION_PATIENT)? else { return Ok(None) };
    let [row, column] = [&cosines[..3], &cosines[3..]].map(|axis| Vector3::from_row_slice(axis).normalize());
    let axes = Matrix3::from_columns(&[row, column, row.cross(&column).normalize()]);
    if axes.iter().all(|cosine| cosine.is_finite()) {
        Ok(Some(axes))
    } else {
        Err(data.invalid(tags::IMAGE_ORIENTATION_PATIENT))
    }
}

/// The places where a frame's attribute may stand, the most particular first.
struct Groups<'a, 'data> {
    own: Option<&'a DataSet<'data>>,
    shared: Option<&'a DataSet<'data>>,
    top: &'a DataSet<'data>,
}

impl Groups<'_, '_> {
    fn find<T>(
        &self,
        sequence: Tag,
        value: impl Fn(&DataSet<'_>) -> Result<Option<T>, ReadProblem>,
    ) -> Result<Option<T>, ReadProblem> {
        for group in self.own.into_iter().chain(self.shared) {
            if let Some(found) = group.item(sequence)?.map(|item| value(&item)).transpose()?.flatten() {
                return Ok(Some(found));
            }
        }
        value(self.top)
    }
}
