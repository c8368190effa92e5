//! Each recipe from a feature table to its results, at its paper's size, and the reading of large tables.

use std::hint::black_box;

use criterion::{Criterion, SamplingMode};
use radiomics::stats::Rng;
use radiomics::study::{Columns, Dataset, Recipe, Study};
use radiomics::table::{Column, Table, parse_table, write_csv};
use radiomics_benches::use_one_thread;

/// Each recipe with its paper's numbers of training patients, held-out patients and features, and its share of events
/// or of the positive class. Without held-out patients the recipe cross-validates.
const PAPERS: [(&str, [usize; 3], f64); 6] = [
    ("lasso", [137, 0, 105], 0.54),
    ("song-2021", [180, 282, 2149], 0.56),
    ("sarac-2023", [190, 48, 1130], 0.86),
    ("mdacc-2018", [255, 210, 11_000], 0.07),
    ("wu-2019", [206, 0, 670], 0.61),
    ("chen-2020", [96, 40, 36], 0.15),
];

/// Features in correlated blocks of five, of which the first block bears on both outcomes.
fn table([training, held_out, features]: [usize; 3], share: f64) -> Table {
    let (rows, mut rng) = (training + held_out, Rng::new(0, 0));
    let mut normals = || (0..rows).map(|_| rng.normal()).collect::<Vec<f64>>();
    let blocks: Vec<Vec<f64>> = (0..features.div_ceil(5)).map(|_| normals()).collect();
    let feature = |index: usize| {
        let values = blocks[index / 5].iter().zip(normals()).map(|(shared, own)| shared + 0.4 * own);
        Column::numbers(format!("f{index}_stat_mean"), values)
    };
    let mut columns: Vec<Column> = (0..features).map(feature).collect();
    let mut outcome = |risk: &f64| f64::from(rng.uniform() < 1.0 / (1.0 + (1.0 / share - 1.0) * (-risk).exp()));
    columns.extend(["class", "event"].map(|name| Column::numbers(name, blocks[0].iter().map(&mut outcome))));
    columns.push(Column::numbers("time", blocks[0].iter().map(|risk| (rng.normal() - 0.5 * risk).exp())));
    columns.extend(["age", "volume"].map(|name| Column::numbers(name, (0..rows).map(|_| rng.normal()))));
    columns.push(Column::text("stage", (0..rows).map(|row| ["I", "II", "III"][row % 3])));
    columns.push(Column::text("set", (0..rows).map(|row| if row < training { "train" } else { "test" })));
    Table::new(columns).expect("the names differ and the lengths agree")
}

fn recipes(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("study");
    group.sample_size(10).sampling_mode(SamplingMode::Flat);
    for (name, size, share) in PAPERS {
        let columns = Columns {
            class: Some("class".to_owned()),
            clinical: vec!["age".to_owned(), "stage".to_owned()],
            split: (size[1] > 0).then(|| "set".to_owned()),
            ..Columns::survival("time", "event")
        };
        let study = Study::new(Recipe::named(name).expect("a shipped recipe"), columns);
        let data = Dataset::from(table(size, share));
        group.bench_function(name, |bencher| bencher.iter(|| study.run(black_box(&data)).expect("the study runs")));
    }
}

fn tables(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("read_table");
    group.sample_size(10).sampling_mode(SamplingMode::Flat);
    for (name, size) in [("small", [137, 0, 105]), ("wide", [1000, 0, 2000]), ("long", [1_000_000, 0, 1])] {
        let mut bytes = Vec::new();
        write_csv(&table(size, 0.5), &mut bytes).expect("memory can be written to");
        group.bench_function(name, |bencher| bencher.iter(|| parse_table(black_box(&bytes)).expect("valid CSV")));
    }
}

fn main() {
    use_one_thread();
    let mut criterion = Criterion::default().configure_from_args();
    recipes(&mut criterion);
    tables(&mut criterion);
    criterion.final_summary();
}
