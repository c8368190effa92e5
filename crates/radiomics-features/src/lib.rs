//! Shape and intensity features for radiomics.
