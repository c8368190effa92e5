//! Medical images, masks and tables to and from files.

mod atomic;
mod table;

pub use atomic::write_atomically;
pub use table::{ReadTableError, TableFault, parse_table, read_table, write_csv, write_table};
