use ndarray::Axis;
use radiomics_core::FeatureTable;
use radiomics_stats::{Rng, StatsError};
use rayon::prelude::*;

/// For each column, the mean fall in `score` when its values are shuffled among the rows, over `repeats` shuffles.
///
/// `score` may run a whole fitted pipeline, so this also ranks the inputs of a model that sees only components. Give it
/// held-out rows.
///
/// ```
/// # use radiomics_core::FeatureTable;
/// let table = FeatureTable::from_columns([("used", vec![1.0, 2.0, 3.0, 4.0]), ("unused", vec![4.0, 3.0, 2.0, 1.0])])?;
/// let score = |table: &FeatureTable| radiomics_stats::auc(&table.column("used")?.to_vec(), &[false, false, true, true]);
/// let importance = radiomics_learn::permutation_importance(&table, 20, 0, score)?;
/// assert!(importance[0] > 0.2 && importance[1] == 0.0);
/// # Ok::<(), radiomics_stats::StatsError>(())
/// ```
///
/// # Errors
/// Fails for no repeats or a score that is not finite, and passes on the errors of `score`.
pub fn permutation_importance(
    table: &FeatureTable,
    repeats: usize,
    seed: u64,
    score: impl Fn(&FeatureTable) -> Result<f64, StatsError> + Sync,
) -> Result<Vec<f64>, StatsError> {
    StatsError::check_at_least("repeats", repeats, 1)?;
    let intact = score(table)?;
    let importance = |column: usize| {
        let (mut rng, mut fall) = (Rng::new(seed, column), 0.0);
        let mut shuffled = table.values().column(column).to_vec();
        for _ in 0..repeats {
            rng.shuffle(&mut shuffled);
            let mut values = table.values().to_owned();
            values.index_axis_mut(Axis(1), column).assign(&ndarray::aview1(&shuffled));
            fall += intact - score(&table.with_values(values)?)?;
        }
        Ok(fall / repeats as f64)
    };
    let results: Vec<Result<f64, StatsError>> = (0..table.names().len()).into_par_iter().map(importance).collect();
    let importance = results.into_iter().collect::<Result<Vec<_>, _>>()?;
    StatsError::check_finite("importances", &importance)?;
    Ok(importance)
}
