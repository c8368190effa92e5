//! The texture matrices and the formulas of their features.

mod glcm;
mod glcm_summary;
mod lanczos;
mod maximal_correlation;
mod ngtdm;
mod size;
mod size_features;

pub use glcm::Glcm;
pub(crate) use glcm_summary::{GlcmRules, Spread, Summary};
pub(crate) use maximal_correlation::maximal_correlation;
pub use ngtdm::{Ngtdm, Tone};
pub use size::{Gldzm, Glrlm, Glszm, Glzlm, Ngldm, SizeMatrix, kind};

/// An entry of a texture matrix that is not zero.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Cell {
    /// The grey level.
    pub row: u32,
    /// The partner's grey level in a GLCM, and otherwise the length, size, distance or dependence.
    pub column: u32,
    /// How often the two occur together. It is a whole number unless directions were weighted.
    pub count: f64,
}

impl Cell {
    pub(crate) fn position(&self) -> u64 {
        u64::from(self.row) << 32 | u64::from(self.column)
    }

    /// The transposed matrix, with its cells in order of position.
    pub(crate) fn transposed(cells: &[Self]) -> Vec<Self> {
        let mut cells: Vec<Self> =
            cells.iter().map(|cell| Self { row: cell.column, column: cell.row, ..*cell }).collect();
        cells.sort_unstable_by_key(Self::position);
        cells
    }

    /// `sum + weight × addend`, for matrices whose cells are in order of position.
    pub(crate) fn add_weighted(sum: &[Self], addend: &[Self], weight: f64) -> Vec<Self> {
        let mut merged = Vec::with_capacity(sum.len().max(addend.len()));
        let mut rest = sum;
        for cell in addend {
            let (earlier, later) =
                rest.split_at(rest.iter().take_while(|old| old.position() < cell.position()).count());
            merged.extend(earlier.iter().copied());
            let (old_count, later) = match later {
                [old, later @ ..] if old.position() == cell.position() => (old.count, later),
                _ => (0.0, later),
            };
            merged.push(Self { count: old_count + weight * cell.count, ..*cell });
            rest = later;
        }
        merged.extend_from_slice(rest);
        merged
    }
}
