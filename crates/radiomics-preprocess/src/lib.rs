//! Resampling, re-segmentation, discretisation and filters for radiomics.

pub mod fft;
