use std::fmt;
use std::str::FromStr;

use radiomics_core::{Bounds, Patch};
use serde::{Deserialize, Serialize};

use super::mean::box_mean;
use super::method::SingleMethod;
use super::rotations::Separable;
use super::source::Frame;
use super::{Boundary, Count, Field, FilterError, Kernel, MAX_REACH, Pooling, Source};

/// Laws kernels (IBSI `JTXT`), each scaled to unit length, and their texture energy.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Laws {
    /// The kernel along each axis.
    pub kernels: LawsKernels,
    /// Pools the signed responses to all right-angle rotations of the kernels.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pooling: Option<Pooling>,
    /// Gives the energy instead: the mean absolute response within this many voxels, after any pooling.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub energy_distance: Option<Count<0, MAX_REACH>>,
    /// Mirror by default.
    #[serde(default)]
    pub boundary: Boundary,
}

impl Laws {
    /// The plain response to kernels such as `"E5L5S5"`, with a mirror boundary.
    ///
    /// # Errors
    /// Fails if the text is not two or three kernels' names.
    pub fn new(kernels: &str) -> Result<Self, FilterError> {
        Ok(Self { kernels: kernels.parse()?, pooling: None, energy_distance: None, boundary: Boundary::Mirror })
    }

    fn separable(&self) -> Separable {
        let unit = |weights: &[f64]| {
            let length = weights.iter().map(|weight| weight * weight).sum::<f64>().sqrt();
            vec![Kernel::new(weights.iter().map(|weight| weight / length))]
        };
        Separable { cascades: self.kernels.weights().map(unit).collect(), pooling: self.pooling }
    }

    fn energy_reach(&self) -> [usize; 3] {
        self.kernels.0.map(|kernel| kernel.and(self.energy_distance).map_or(0, Count::get))
    }
}

impl SingleMethod for Laws {
    fn name(&self) -> String {
        let (kernels, pooling) = (self.kernels.to_string().to_lowercase(), self.pooling.map_or("", Pooling::suffix));
        let energy = self.energy_distance.map(|distance| format!("_energy{}", distance.0)).unwrap_or_default();
        format!("laws_{kernels}{pooling}{energy}{}", self.boundary.suffix(Boundary::Mirror))
    }

    fn input_box(&self, frame: &Frame) -> Result<Bounds, FilterError> {
        Ok(frame.window(self.boundary)?.grown(self.energy_reach()).grown(self.separable().reach()).bounds())
    }

    fn compute(&self, source: &Source<'_>, frame: &Frame) -> Result<Patch, FilterError> {
        let (wanted, separable) = (frame.window(self.boundary)?, self.separable());
        let averaged = wanted.grown(self.energy_reach());
        let mut response =
            separable.apply(&Field::read(source.patch, &averaged.grown(separable.reach()))?, &averaged)?;
        if self.energy_distance.is_some() {
            response.as_mut_slice().iter_mut().for_each(|value| *value = value.abs());
            response = box_mean(response, self.energy_reach(), &wanted)?;
        }
        response.into_patch()
    }
}

const VECTORS: [(&str, &[f64]); 8] = [
    ("L3", &[1.0, 2.0, 1.0]),
    ("E3", &[-1.0, 0.0, 1.0]),
    ("S3", &[-1.0, 2.0, -1.0]),
    ("L5", &[1.0, 4.0, 6.0, 4.0, 1.0]),
    ("E5", &[-1.0, -2.0, 0.0, 2.0, 1.0]),
    ("S5", &[-1.0, 0.0, 2.0, 0.0, -1.0]),
    ("W5", &[-1.0, 2.0, 0.0, -2.0, 1.0]),
    ("R5", &[1.0, -4.0, 6.0, -4.0, 1.0]),
];

/// One of L3, E3, S3, L5, E5, S5, W5 and R5 for x, one for y and, in 3D, one for z; written like `"E5L5S5"`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct LawsKernels([Option<usize>; 3]);

impl LawsKernels {
    /// The whole-number weights of each kernel, before scaling.
    pub fn weights(&self) -> impl Iterator<Item = &'static [f64]> + use<> {
        self.0.into_iter().flatten().map(|index| VECTORS[index].1)
    }
}

impl FromStr for LawsKernels {
    type Err = FilterError;

    fn from_str(text: &str) -> Result<Self, FilterError> {
        let find = |part: &[u8]| VECTORS.iter().position(|(name, _)| name.as_bytes().eq_ignore_ascii_case(part));
        match text.as_bytes().chunks(2).map(find).collect::<Vec<_>>()[..] {
            [x @ Some(_), y @ Some(_)] => Ok(Self([x, y, None])),
            [x @ Some(_), y @ Some(_), z @ Some(_)] => Ok(Self([x, y, z])),
            _ => Err(FilterError::setting(text, "two or three of L3, E3, S3, L5, E5, S5, W5 and R5, as in \"E5L5S5\"")),
        }
    }
}

impl fmt::Display for LawsKernels {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.into_iter().flatten().try_for_each(|index| formatter.write_str(VECTORS[index].0))
    }
}

super::settings::stored_as_text!(LawsKernels);
