use radiomics_preprocess::filter::{Field, Kernel, LawsKernels};
use serde::{Deserialize, Serialize};

use super::MapError;
use super::canvas::{Canvas, Sink};
use super::family::Maps;

const VECTORS: [&[&str]; 2] = [&["l5", "e5", "s5", "w5", "r5"], &["l3", "e3", "s3"]];

/// The correlation of each slice with Laws's kernels, in an image that is 0 beyond its edges.
///
/// In `laws_e5l5`, E5 runs along y and L5 along x. The responses are signed and raw; the IBSI filter of that name
/// scales its kernels and can average them into energies.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct LawsMaps {
    /// Whether the nine 3 × 3 kernels follow the twenty-five 5 × 5 ones, as they do by default.
    pub with_3x3: bool,
}

impl Default for LawsMaps {
    fn default() -> Self {
        Self { with_3x3: true }
    }
}

impl LawsMaps {
    /// Each vector along x, with the vectors along y that go with it.
    fn groups(&self) -> impl Iterator<Item = (&'static str, &'static [&'static str])> {
        VECTORS[..1 + usize::from(self.with_3x3)].iter().flat_map(|&vectors| vectors.iter().map(move |&x| (x, vectors)))
    }
}

fn kernel(vector: &str) -> Result<Kernel, MapError> {
    let weights = vector.repeat(2).parse::<LawsKernels>()?.weights().next().unwrap_or_default();
    Ok(Kernel::new(weights.iter().copied()).reversed())
}

impl Maps for LawsMaps {
    fn names(&self) -> Vec<String> {
        self.groups().flat_map(|(x, ys)| ys.iter().map(move |y| format!("laws_{y}{x}"))).collect()
    }

    fn margin(&self) -> [usize; 3] {
        [2, 2, 0]
    }

    fn make(&self, canvas: &Canvas<'_>, sink: &mut Sink<'_>) -> Result<(), MapError> {
        self.groups().try_for_each(|(x, ys)| {
            let (x, ys) = (kernel(x)?, ys.iter().map(|y| kernel(y)).collect::<Result<Vec<_>, _>>()?);
            let reach = [x.reach(), x.reach(), 0];
            canvas.emit(reach, sink, |slice| {
                let wanted = canvas.window(slice.bounds)?;
                let rows = Field::<f64>::read(&canvas.patch, &wanted.grown(reach))?.along_x(&x, &wanted)?;
                ys.iter().map(|y| Ok(slice.pick(rows.along_y(y, &wanted)?.as_slice()))).collect()
            })
        })
    }
}
