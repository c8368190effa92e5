//! Images and masks to and from files.
