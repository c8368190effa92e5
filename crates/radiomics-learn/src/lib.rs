//! Discriminant analysis, neighbours, trees, forests and PCA for radiomics.
