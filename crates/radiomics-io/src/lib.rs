//! Medical images, masks and tables to and from files.
