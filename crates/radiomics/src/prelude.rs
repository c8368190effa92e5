//! The types that most programs need: `use radiomics::prelude::*`.

pub use crate::extract::{Case, Cohort, CohortRun, Extractor, Features, Settings};
pub use crate::io::{ImageFile, ImageOptions, MaskOptions, read_image, read_regions};
#[cfg(feature = "modelling")]
pub use crate::survival::{Concordance, Cox, KaplanMeier, RankTest};
pub use crate::table::{Table, read_table, write_table};
pub use crate::{FeatureTable, Grid, Image, Outcome, Region};
