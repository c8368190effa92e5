//! Steps between an image and its features.
