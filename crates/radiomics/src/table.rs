//! Tables of text and numbers, to and from files.
//!
//! [`read_table`] reads CSV and its kin, and xlsx, as people save them. Cells stay text until a column is asked for as
//! numbers, classes or outcomes, and an error then names the column, the line and the value.
//!
//! ```
//! use radiomics::table::parse_table;
//!
//! let table = parse_table("ID;Months;Died;Volume\n007;12,5;yes;3,1\n7;40;no;NA\n".as_bytes())?;
//! assert_eq!(table.texts("id")?, ["007", "7"]);
//! assert_eq!(table.outcomes("months", "died", None)?[0].map(|outcome| outcome.time()), Some(12.5));
//! assert!(table.features(&["volume"])?.column("volume")?[1].is_nan());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub use radiomics_core::{Binary, Cell, Column, ColumnError, Factor, Place, Table, TableError};
pub use radiomics_io::{
    ReadTableError, TableFault, parse_table, read_table, read_text, write_atomically, write_csv, write_table,
};
