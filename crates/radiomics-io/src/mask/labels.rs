//! Turns the voxel values of a mask into regions, in one pass and without holding the voxels.

use std::collections::BTreeMap;

use radiomics_core::{Grid, Image, Region, Rescale, Span, VoxelType};

use super::Found;
use crate::sample::Sample;
use crate::volume::{Volume, partial_image};
use crate::{MaskOptions, NamedRegion, ReadProblem};

pub(super) fn read(volume: &Volume, options: &MaskOptions) -> Result<Found, ReadProblem> {
    let count = volume.channels.count();
    let layers = match options.layer {
        Some(_) => volume.channels.choose(options.layer).map(|layer| layer..layer + 1)?,
        None => 0..count,
    };
    let mut scanners: Vec<_> = layers.clone().map(|_| Scanner::new(options.threshold)).collect();
    volume.for_each_row(layers.clone(), 0..volume.grid.size()[2], &mut |row| {
        scanners[row.channel - layers.start].scan(row.bytes, volume.storage.sample, volume.rescale, [row.y, row.z])
    })?;
    let mut regions = Vec::new();
    for (layer, scanner) in layers.zip(scanners) {
        regions.extend(scanner.into_regions(volume.grid, (count > 1).then_some(layer), options)?);
    }
    let regions = with_names(&volume.segments, regions);
    Ok(Found { grid: volume.grid, regions, warnings: volume.warnings.clone() })
}

/// The regions of a mask that is already in memory.
pub(crate) fn regions_of_image(image: &Image, options: &MaskOptions) -> Result<Vec<NamedRegion>, ReadProblem> {
    let mut scanner = Scanner::new(options.threshold);
    for (z, slice) in image.slices().enumerate() {
        for (y, row) in slice.as_slice().chunks(image.grid().size()[0]).enumerate() {
            scanner.scan(bytemuck::cast_slice(row), Sample::native(VoxelType::F64), None, [y, z])?;
        }
    }
    scanner.into_regions(*image.grid(), None, options)
}

/// The segments that a header names, with their voxels, and then any labels that it does not name.
fn with_names(segments: &[NamedRegion], found: Vec<NamedRegion>) -> Vec<NamedRegion> {
    let key = |named: &NamedRegion| (named.layer.unwrap_or(0), named.label.unwrap_or(1));
    let mut unnamed: BTreeMap<_, _> = found.into_iter().map(|named| (key(&named), named)).collect();
    let filled = |segment: &NamedRegion| {
        let (layer, label) = key(segment);
        let labels =
            if segment.label.is_some() { (layer, label)..=(layer, label) } else { (layer, 0)..=(layer, u32::MAX) };
        let own = unnamed.range(labels).next().map(|(&key, _)| key).and_then(|key| unnamed.remove(&key));
        NamedRegion { label: Some(label), region: own.and_then(|own| own.region), ..segment.clone() }
    };
    let named: Vec<_> = segments.iter().map(filled).collect();
    named.into_iter().chain(unnamed.into_values()).collect()
}

/// Gathers the spans of each label of one layer.
pub(crate) struct Scanner {
    threshold: Option<f64>,
    spans: BTreeMap<u32, Vec<Span>>,
    /// A value that is no label, which only a mask with no other value may hold.
    odd_value: Option<f64>,
    span_count: usize,
    voxel_count: usize,
}

impl Scanner {
    /// Where the spans of [`Self::odd_value`] are kept.
    const ODD: u32 = 0;

    pub(crate) fn new(threshold: Option<f64>) -> Self {
        Self { threshold, spans: BTreeMap::new(), odd_value: None, span_count: 0, voxel_count: 0 }
    }

    pub(crate) fn scan(
        &mut self,
        row: &[u8],
        sample: Sample,
        rescale: Option<Rescale>,
        [y, z]: [usize; 2],
    ) -> Result<(), ReadProblem> {
        let (width, mut rest, mut x) = (sample.bytes(), row, 0);
        while rest.len() >= width {
            // A run of equal samples is where the bytes match themselves one sample on, whatever their type.
            let length = 1 + (common_prefix(rest, &rest[width..]) >> width.ilog2());
            let stored = sample.value(rest);
            let value = rescale.map_or(stored, |rescale| stored * rescale.slope + rescale.intercept);
            if let Some(label) = self.label_of(value) {
                self.add(label, value, Span { start: [x, y, z], length })?;
            }
            (x, rest) = (x + length, &rest[length * width..]);
        }
        // Refusing early keeps a whole scan from being turned into spans.
        if self.span_count > 1 << 20 { self.check_is_mask() } else { Ok(()) }
    }

    /// `None` for the background, which NaN is part of.
    fn label_of(&self, value: f64) -> Option<u32> {
        match self.threshold {
            Some(threshold) => (value >= threshold).then_some(1),
            None if value == 0.0 || value.is_nan() => None,
            None => {
                let label = (value + 0.5) as u32;
                Some(if (value - f64::from(label)).abs() < 1e-3 { label } else { Self::ODD })
            }
        }
    }

    fn add(&mut self, label: u32, value: f64, span: Span) -> Result<(), ReadProblem> {
        let spans = self.spans.entry(label).or_default();
        match spans.last_mut() {
            Some(last) if span.start == [last.start[0] + last.length, last.start[1], last.start[2]] => {
                last.length += span.length;
            }
            _ => {
                spans.try_reserve(1)?;
                spans.push(span);
                self.span_count += 1;
            }
        }
        self.voxel_count += span.length;
        let second_odd_value = label == Self::ODD && *self.odd_value.get_or_insert(value) != value;
        match self.odd_value.filter(|_| second_odd_value || self.spans.len() > 1) {
            Some(example) if example > 0.0 => Err(ReadProblem::FractionalMask { example }),
            Some(example) => {
                Err(ReadProblem::MaskLooksLikeImage { evidence: format!("it holds negative values such as {example}") })
            }
            None => Ok(()),
        }
    }

    /// An atlas has many values too, but only in a scan do most voxels differ from their neighbour.
    fn check_is_mask(&self) -> Result<(), ReadProblem> {
        let values = self.spans.len();
        if values > 128 && self.span_count > 2 * values && 2 * self.span_count > self.voxel_count {
            return Err(ReadProblem::MaskLooksLikeImage { evidence: format!("it holds {values} distinct values") });
        }
        Ok(())
    }

    /// The spans of each label so far, after which the scanner starts afresh.
    #[cfg(feature = "dicom")]
    pub(crate) fn take_spans(&mut self) -> impl Iterator<Item = (u32, Vec<Span>)> {
        (self.span_count, self.voxel_count) = (0, 0);
        std::mem::take(&mut self.spans).into_iter().map(|(label, spans)| (label.max(1), spans))
    }

    /// The regions in the order of their labels.
    pub(crate) fn into_regions(
        self,
        grid: Grid,
        layer: Option<usize>,
        options: &MaskOptions,
    ) -> Result<Vec<NamedRegion>, ReadProblem> {
        if options.label.is_none() {
            self.check_is_mask()?;
        }
        let named = |(label, spans): (u32, Vec<Span>)| {
            Ok(NamedRegion {
                name: None,
                label: Some(label.max(1)),
                layer,
                region: Some(Region::from_spans(grid, spans)?),
            })
        };
        self.spans.into_iter().map(named).collect()
    }
}

/// How many bytes at the start of both are equal.
fn common_prefix(a: &[u8], b: &[u8]) -> usize {
    let blocks = a.as_chunks::<16>().0.iter().zip(b.as_chunks::<16>().0);
    let equal = 16 * blocks.take_while(|(a, b)| a == b).count();
    equal + a[equal..].iter().zip(&b[equal..]).take_while(|(a, b)| a == b).count()
}

/// The labels of the regions in the smallest box that holds them all. Where they overlap, the last one shows.
pub(super) fn paint<'a>(grid: Grid, regions: impl Iterator<Item = &'a NamedRegion>) -> Result<Image, ReadProblem> {
    let regions: Vec<_> =
        regions.filter_map(|named| Some((named.label.unwrap_or(1), named.region.as_ref()?))).collect();
    let bounds = regions.iter().map(|(_, region)| region.bounds()).reduce(|a, b| a.union(b)).unwrap_or(grid.bounds());
    let mut labels = Vec::new();
    labels.try_reserve_exact(bounds.voxel_count())?;
    labels.resize(bounds.voxel_count(), 0_u32);
    for (label, region) in regions {
        region.spans().iter().for_each(|span| labels[span.offsets_in(bounds)].fill(label));
    }
    partial_image(grid, bounds, labels)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use radiomics_test_support::seeded;

    use super::*;

    fn regions(row: &[f32], threshold: Option<f64>) -> Result<Vec<(u32, Vec<usize>)>, ReadProblem> {
        let mut scanner = Scanner::new(threshold);
        scanner.scan(bytemuck::cast_slice(row), Sample::native(VoxelType::F32), None, [0, 0])?;
        let regions = scanner.into_regions(Grid::new([row.len(), 1, 1], [1.0; 3])?, None, &MaskOptions::default())?;
        let xs = |region: Region| region.voxels().map(|[x, ..]| x).collect();
        Ok(regions.into_iter().map(|named| (named.label.unwrap(), xs(named.region.unwrap()))).collect())
    }

    proptest! {
        #![proptest_config(seeded(64))]

        #[test]
        fn each_label_gets_exactly_its_voxels(runs in prop::collection::vec((0..4_u32, 1..12_usize), 1..20)) {
            let labels: Vec<u32> = runs.into_iter().flat_map(|(label, length)| vec![label; length]).collect();
            let voxels_of = |label| (label, (0..labels.len()).filter(|&x| labels[x] == label).collect::<Vec<_>>());
            let expected: Vec<_> = (1..4).map(voxels_of).filter(|(_, voxels)| !voxels.is_empty()).collect();
            let row: Vec<f32> = labels.iter().map(|&label| label as f32).collect();
            prop_assert_eq!(regions(&row, None).unwrap(), expected);
        }
    }

    #[test]
    fn a_lone_value_is_a_region_but_several_fractions_need_a_threshold() {
        assert_eq!(regions(&[0.0, 0.004, f32::NAN, 0.004], None).unwrap(), [(1, vec![1, 3])]);
        assert_eq!(regions(&[0.999_999_9, 1.0, 2.0], None).unwrap(), [(1, vec![0, 1]), (2, vec![2])]);
        assert!(matches!(regions(&[1.0, 0.5], None), Err(ReadProblem::FractionalMask { .. })));
        assert_eq!(regions(&[0.2, 0.5, 0.9], Some(0.5)).unwrap(), [(1, vec![1, 2])]);
    }

    #[test]
    fn a_scan_is_not_taken_for_a_mask() {
        let noise: Vec<f32> = (0..2000).map(|x| (x * 37 % 200) as f32).collect();
        assert!(matches!(regions(&noise, None), Err(ReadProblem::MaskLooksLikeImage { .. })));
        assert!(matches!(regions(&[-1000.0, 40.0], None), Err(ReadProblem::MaskLooksLikeImage { .. })));
    }
}
