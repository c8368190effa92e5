/// The weights of a convolution along one axis.
#[derive(Debug, Clone, PartialEq)]
pub struct Kernel {
    /// Each weight with the step from the output voxel to the input voxel that it multiplies, in the order of summing.
    pub(super) taps: Vec<(isize, f64)>,
    pub(super) overhang_sums_outwards: bool,
}

impl Kernel {
    /// The kernel that gives `out[x] = Σₖ weights[k] · in[x + ⌊n/2⌋ − k]` for `n` weights.
    pub fn new(weights: impl IntoIterator<Item = f64>) -> Self {
        let weights: Vec<f64> = weights.into_iter().collect();
        let steps = (0..).map(|index| (weights.len() / 2) as isize - index);
        let taps = steps.zip(weights.iter().copied()).filter(|&(_, weight)| weight != 0.0).collect();
        Self { taps, overhang_sums_outwards: false }
    }

    /// The kernel whose weights are `weight(x)` for `x` from `−reach` to `reach`.
    pub(in crate::filter) fn sampled(reach: usize, weight: impl Fn(f64) -> f64) -> Self {
        Self::new((0..=2 * reach).map(|index| weight(index as f64 - reach as f64)))
    }

    /// The mirror image, with which a convolution is a correlation.
    pub fn reversed(&self) -> Self {
        Self { taps: self.taps.iter().rev().map(|&(step, weight)| (-step, weight)).collect(), ..*self }
    }

    /// How many voxels the kernel reaches from its centre on its longer side.
    pub fn reach(&self) -> usize {
        self.taps.iter().map(|(step, _)| step.unsigned_abs()).max().unwrap_or(0)
    }

    /// The kernel with its weights `factor` times as far apart.
    pub(in crate::filter) fn dilated(&self, factor: isize) -> Self {
        Self { taps: self.taps.iter().map(|&(step, weight)| (step * factor, weight)).collect(), ..*self }
    }

    /// The kernel moved so that it reads `steps` voxels further on.
    pub(in crate::filter) fn shifted(&self, steps: isize) -> Self {
        Self { taps: self.taps.iter().map(|&(step, weight)| (step + steps, weight)).collect(), ..*self }
    }

    /// The kernel that rounds as PyWavelets does, which sums the taps beyond the image's end from the nearest outwards.
    ///
    /// In a flat area a high-pass band is nothing but rounding error, and its sign picks the grey level.
    pub(in crate::filter) fn summed_like_pywavelets(self) -> Self {
        Self { overhang_sums_outwards: true, ..self }
    }

    /// What a symmetric kernel multiplies a wave of `frequency` radians a voxel by.
    pub(in crate::filter) fn gain(&self, frequency: f64) -> f64 {
        self.taps.iter().map(|&(step, weight)| weight * (frequency * step as f64).cos()).sum()
    }
}
