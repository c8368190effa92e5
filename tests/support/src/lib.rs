//! What the tests of every crate share: the reference data folder and seeded property tests.

use std::path::PathBuf;

use proptest::test_runner::{Config, RngSeed};
use serde_json::Value;

/// The path of a file in the folder that `RADIOMICS_TEST_DATA` names. A test fails if either is missing.
pub fn data(relative: &str) -> PathBuf {
    let root = std::env::var_os("RADIOMICS_TEST_DATA").expect("RADIOMICS_TEST_DATA must name the reference folder");
    // Cargo runs each test in its own crate's folder, while people give paths from the workspace's.
    let path = PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../..").join(root).join(relative);
    path.canonicalize().unwrap_or_else(|error| panic!("reference data {}: {error}", path.display()))
}

/// A JSON file of the reference data.
pub fn json(relative: &str) -> Value {
    serde_json::from_slice(&std::fs::read(data(relative)).expect("a readable file")).expect("valid JSON")
}

/// The shape and values of a NumPy file of the reference data, the last axis running fastest.
pub fn npy(relative: &str) -> (Vec<usize>, Vec<f64>) {
    let bytes = std::fs::read(data(relative)).expect("a readable file");
    let (header, body) = bytes[10..].split_at(usize::from(u16::from_le_bytes([bytes[8], bytes[9]])));
    let header = String::from_utf8_lossy(header);
    assert!(header.contains("'fortran_order': False"), "{relative}: {header}");
    let shape = header.split(['(', ')', ',', ' ']).filter_map(|side| side.parse().ok()).collect();
    let values = match header.split('\'').nth(3) {
        Some("|u1") => body.iter().map(|&byte| f64::from(byte)).collect(),
        Some("<i2") => body.as_chunks().0.iter().map(|&bytes| f64::from(i16::from_le_bytes(bytes))).collect(),
        Some("<u2") => body.as_chunks().0.iter().map(|&bytes| f64::from(u16::from_le_bytes(bytes))).collect(),
        Some("<f4") => body.as_chunks().0.iter().map(|&bytes| f64::from(f32::from_le_bytes(bytes))).collect(),
        _ => body.as_chunks().0.iter().map(|&bytes| f64::from_le_bytes(bytes)).collect(),
    };
    (shape, values)
}

/// Every number in a JSON value, flattened in order, with `null` as NaN.
pub fn numbers(value: &Value) -> Vec<f64> {
    match value {
        Value::Array(items) => items.iter().flat_map(numbers).collect(),
        Value::Object(fields) => fields.values().flat_map(numbers).collect(),
        Value::Null => vec![f64::NAN],
        other => vec![other.as_f64().unwrap_or_else(|| panic!("{other} is not a number"))],
    }
}

/// Asserts that `|found − expected| ≤ tolerance · max(|expected|, floor)` for each pair, NaN matching only NaN.
#[track_caller]
pub fn assert_close(what: &str, found: &[f64], expected: &[f64], tolerance: f64, floor: f64) {
    assert_eq!(found.len(), expected.len(), "{what}: lengths differ");
    for (index, (&found, &expected)) in found.iter().zip(expected).enumerate() {
        let close = found == expected || (found - expected).abs() <= tolerance * expected.abs().max(floor);
        assert!(close || (found.is_nan() && expected.is_nan()), "{what}[{index}]: found {found}, expected {expected}");
    }
}

/// A plain CSV file of the reference data, read without the product's table reader.
pub struct Csv {
    /// The column names.
    pub header: Vec<String>,
    /// The cells, row by row.
    pub rows: Vec<Vec<String>>,
}

impl Csv {
    /// Reads a file of the reference data.
    pub fn read(relative: &str) -> Self {
        let owned = |record: &csv::StringRecord| record.iter().map(str::to_owned).collect();
        let mut reader = csv::Reader::from_path(data(relative)).expect("a readable file");
        let header = owned(reader.headers().expect("a header"));
        Self { header, rows: reader.records().map(|record| owned(&record.expect("valid CSV"))).collect() }
    }

    /// The cells of a column.
    pub fn text(&self, column: &str) -> Vec<&str> {
        let index = self.header.iter().position(|name| name == column).unwrap_or_else(|| panic!("no column {column}"));
        self.rows.iter().map(|row| row[index].as_str()).collect()
    }

    /// The numbers of a column, with an empty cell as NaN.
    pub fn numbers(&self, column: &str) -> Vec<f64> {
        let parse = |cell: &str| if cell.is_empty() { f64::NAN } else { cell.parse().expect("a number") };
        self.text(column).into_iter().map(parse).collect()
    }
}

/// Property test settings that try the same `cases` inputs on every run.
pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(0), failure_persistence: None, ..Config::default() }
}

/// glmnet's cases. One fold of `lung1` holds out a patient far beyond its training rows, which magnifies glmnet's
/// distance from the optimum to 5·10⁻⁴ at four penalties. Those stand here as plain Newton steps on the dense
/// likelihood give them, run until the optimality conditions held to 10⁻¹³.
pub fn glmnet_cases() -> Vec<Value> {
    let mut cases = json("stats/golden/glmnet.json")["cases"].as_array().expect("a list").clone();
    let lung = &mut cases.iter_mut().find(|case| case["data"] == "lung1").expect("the case")["cv"];
    let converged =
        [(13.194_775, 2.935_653), (20.607_073, 10.327_003), (27.680_127, 17.378_565), (35.213_584, 24.886_509)];
    for (step, (mean, error)) in (11..).zip(converged) {
        assert_close("glmnet's mean", &numbers(&lung["cvm"][step]), &[mean], 6e-4, 0.0);
        (lung["cvm"][step], lung["cvsd"][step]) = (mean.into(), error.into());
    }
    cases
}
