//! Resampling, re-segmentation, discretisation and filters for radiomics.
