//! Delimited text and xlsx.
#![no_main]

use radiomics_io::{parse_table, write_csv};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(table) = parse_table(bytes).map_err(|error| error.to_string()) {
        for name in table.names() {
            let _ = (table.numbers(name), table.factor(name));
        }
        write_csv(&table, &mut Vec::new()).unwrap();
    }
});
