//! Separable filters, as they stand or pooled over their right-angle rotations.

use super::{Field, FilterError, Kernel, Pooling, Window};

/// Kernels that act one after another along one axis, each with the boundary applied afresh.
pub(super) type Cascade = Vec<Kernel>;

/// A cascade for x, one for y and, in 3D, one for z.
pub(super) struct Separable {
    pub(super) cascades: Vec<Cascade>,
    pub(super) pooling: Option<Pooling>,
}

impl Separable {
    /// How far the filter reaches along each axis in any rotation.
    pub(super) fn reach(&self) -> [usize; 3] {
        let longest = self.cascades.iter().map(|cascade| reach(cascade)).max().unwrap_or(0);
        let along = |cascade: &Cascade| if self.pooling.is_some() { longest } else { reach(cascade) };
        [0, 1, 2].map(|axis| self.cascades.get(axis).map_or(0, along))
    }

    /// The response in `wanted`, from a field that holds that window grown by the reach.
    pub(super) fn apply(&self, input: &Field, wanted: &Window) -> Result<Field, FilterError> {
        let arrangements = if self.pooling.is_some() { self.rotations() } else { vec![self.cascades.clone()] };
        let pooling = self.pooling.unwrap_or_default();
        let mut pooled = pool(input, 0, &arrangements.iter().collect::<Vec<_>>(), pooling, wanted)?;
        pooling.finish(pooled.as_mut_slice(), arrangements.len());
        Ok(pooled)
    }

    /// The distinct ways to turn the filter by right angles. Each stands for equally many of the 4 or 24 rotations.
    fn rotations(&self) -> Vec<Vec<Cascade>> {
        const ORDERS: [([usize; 3], u32); 6] =
            [([0, 1, 2], 0), ([1, 0, 2], 1), ([0, 2, 1], 1), ([2, 1, 0], 1), ([1, 2, 0], 2), ([2, 0, 1], 2)];
        let (axes, mut rotations) = (self.cascades.len(), Vec::new());
        for (order, swaps) in ORDERS.into_iter().filter(|(order, _)| axes == 3 || order[2] == 2) {
            // An odd number of swaps and reversals would be a reflection.
            for reversals in (0..1_u32 << axes).filter(|reversals| (reversals.count_ones() + swaps) % 2 == 0) {
                let turned = |axis: usize| match &self.cascades[order[axis]] {
                    cascade if reversals >> axis & 1 == 1 => cascade.iter().map(Kernel::reversed).collect(),
                    cascade => cascade.clone(),
                };
                let rotation: Vec<Cascade> = (0..axes).map(turned).collect();
                if !rotations.contains(&rotation) {
                    rotations.push(rotation);
                }
            }
        }
        rotations
    }
}

fn reach(cascade: &[Kernel]) -> usize {
    cascade.iter().map(Kernel::reach).sum()
}

/// Pools the responses to arrangements that agree before `axis`. Those that agree along it too share its passes.
fn pool(
    input: &Field,
    axis: usize,
    arrangements: &[&Vec<Cascade>],
    pooling: Pooling,
    wanted: &Window,
) -> Result<Field, FilterError> {
    let cascade = &arrangements[0][axis];
    let (alike, others): (Vec<_>, Vec<_>) = arrangements.iter().partition(|other| other[axis] == *cascade);
    let mut response = run_cascade(input, axis, cascade, wanted)?;
    if axis + 1 < arrangements[0].len() {
        response = pool(&response, axis + 1, &alike, pooling, wanted)?;
    }
    if !others.is_empty() {
        pooling.add(response.as_mut_slice(), pool(input, axis, &others, pooling, wanted)?.as_slice());
    }
    Ok(response)
}

fn run_cascade(input: &Field, axis: usize, cascade: &[Kernel], wanted: &Window) -> Result<Field, FilterError> {
    match cascade {
        [] => Ok(input.clone()),
        [last] => input.along(axis, last, wanted),
        [first, later @ ..] => {
            run_cascade(&input.along(axis, first, &wanted.grown([reach(later); 3]))?, axis, later, wanted)
        }
    }
}
