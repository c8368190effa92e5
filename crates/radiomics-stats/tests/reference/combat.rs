use radiomics_core::FeatureTable;
use radiomics_stats::{BatchPrior, ComBat};
use radiomics_test_support::{assert_close, numbers};

use crate::{data, golden};

#[test]
#[ignore = "needs RADIOMICS_TEST_DATA"]
fn five_modes_match_sva() {
    let (csv, expected, default) = (data("batches"), golden("combat"), ComBat::default);
    let (features, batches) = (&csv.header[2..], csv.text("batch"));
    for (mode, settings) in [
        ("parametric", default()),
        ("keep_group", ComBat { covariates: vec!["group".into()], ..default() }),
        ("reference_batch_1", ComBat { reference: Some("1".into()), ..default() }),
        ("mean_only", ComBat { mean_only: true, ..default() }),
        ("nonparametric", ComBat { prior: BatchPrior::Nonparametric, ..default() }),
    ] {
        let table = FeatureTable::from_columns(
            features.iter().chain(&settings.covariates).map(|name| (name, csv.numbers(name))),
        )
        .unwrap();
        let adjusted =
            settings.fit(&table, &batches).unwrap().apply(&table, &batches).unwrap().select(features).unwrap();
        assert_close(
            mode,
            &adjusted.values().iter().copied().collect::<Vec<_>>(),
            &numbers(&expected[mode]),
            1e-4,
            0.0,
        );
    }
}
