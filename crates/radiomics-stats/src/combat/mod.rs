mod shrink;

use std::collections::BTreeMap;

use ndarray::{Array1, Array2, ArrayView1, Axis};
use radiomics_core::FeatureTable;
use serde::{Deserialize, Serialize};

use self::shrink::{Effect, shrink};
use crate::regression::PivotingCholesky;
use crate::{Moments, StatsError};

/// Where [`ComBat`] takes the prior of a batch's effects from.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum BatchPrior {
    /// A normal and an inverse gamma distribution, fitted to the effects on all columns.
    #[default]
    Parametric,
    /// The effects on the other columns themselves. The time grows with the square of the number of columns.
    Nonparametric,
}

/// ComBat (Johnson, Li and Rabinovic 2007): removes the shift and stretch that each batch, such as a scanner, gives
/// each column. It pools evidence across columns, so give it all the features at once.
///
/// ```
/// # use radiomics_core::FeatureTable;
/// # use radiomics_stats::ComBat;
/// let table = FeatureTable::from_columns([("a", vec![1.0, 3.0, 11.0, 13.0]), ("b", vec![2.0, 6.0, 22.0, 26.0])])?;
/// let model = ComBat { reference: Some("old".into()), ..ComBat::default() }.fit(&table, &["old", "old", "new", "new"])?;
/// let patient = FeatureTable::from_columns([("a", vec![12.0]), ("b", vec![24.0])])?;
/// assert_eq!(model.apply(&patient, &["new"])?.values(), ndarray::array![[2.0, 4.0]]);
/// # Ok::<(), radiomics_stats::StatsError>(())
/// ```
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ComBat {
    /// Parametric by default.
    pub prior: BatchPrior,
    /// Whether to remove shifts only.
    pub mean_only: bool,
    /// The batch that stays as it is, and to which the others are brought. By default all are brought to their average.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reference: Option<String>,
    /// Columns, such as age, whose linear effects are preserved. They pass through unchanged. New patients need them
    /// too, so the outcome must not be one.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub covariates: Vec<String>,
    /// Whether the rows of a batch with too few training rows, or none, pass through unchanged. By default they are an
    /// error. [`ComBatModel::batches`] lists the batches that are adjusted.
    pub skip_unknown: bool,
}

impl ComBat {
    /// Learns the effects of the batches, given each row's batch. A column that is constant within some batch is left
    /// as it is, and [`ComBatModel::unadjusted`] names it.
    ///
    /// # Errors
    /// Names a column with a missing value, a covariate that the batches determine, and a batch of one row (unless
    /// `mean_only`); fails for under two batches or two columns to adjust.
    pub fn fit(&self, table: &FeatureTable, batches: &[impl AsRef<str>]) -> Result<ComBatModel, StatsError> {
        StatsError::check_table(table)?;
        StatsError::check_length("batch labels", batches.len(), table.row_count())?;
        let mut sizes = BTreeMap::<&str, usize>::new();
        batches.iter().for_each(|batch| *sizes.entry(batch.as_ref()).or_default() += 1);
        let usable = |batch: &str| self.mean_only || sizes[batch] > 1;
        if let Some(&name) = sizes.keys().find(|batch| !usable(batch) && !self.skip_unknown) {
            return Err(StatsError::LoneBatch { name: name.to_owned() });
        }
        let (rows, batches): (Vec<usize>, Vec<&str>) =
            batches.iter().map(AsRef::as_ref).enumerate().filter(|(_, batch)| usable(batch)).unzip();
        self.estimate(&table.rows(&rows)?, &batches)
    }

    fn estimate(&self, table: &FeatureTable, batches: &[&str]) -> Result<ComBatModel, StatsError> {
        let design = BatchDesign::new(self, table, batches)?;

        let (mut columns, mut estimates, mut unadjusted) = (Vec::new(), Vec::new(), Vec::new());
        for (name, values) in table.names().iter().zip(table.values().columns()) {
            match (!self.covariates.contains(name)).then(|| design.standardise(name, values)).flatten() {
                Some((column, by_batch)) => {
                    columns.push(column);
                    estimates.push(by_batch);
                }
                None => unadjusted.push(name.clone()),
            }
        }
        StatsError::check_at_least("columns that vary within every batch", columns.len(), 2)?;

        let batches = design.rows.keys().enumerate().map(|(batch, &name)| {
            let effects = if design.reference == Some(batch) {
                vec![Effect::NONE; columns.len()]
            } else {
                shrink(
                    &estimates.iter().map(|by_batch| by_batch[batch]).collect::<Vec<_>>(),
                    self.prior,
                    self.mean_only,
                )
            };
            (name.to_owned(), effects)
        });
        let batches = batches.collect();
        Ok(ComBatModel {
            inputs: table.names().to_vec(),
            covariates: self.covariates.clone(),
            unadjusted,
            skip_unknown: self.skip_unknown,
            columns,
            batches,
        })
    }
}

/// The regression on batches and covariates that every column shares.
struct BatchDesign<'a> {
    rows: BTreeMap<&'a str, Vec<usize>>,
    reference: Option<usize>,
    covariates: Array2<f64>,
    /// The covariates less their batch means, and the factor of their cross products.
    within: Array2<f64>,
    factor: PivotingCholesky,
}

impl<'a> BatchDesign<'a> {
    fn new(settings: &ComBat, table: &FeatureTable, batches: &[&'a str]) -> Result<Self, StatsError> {
        let mut rows = BTreeMap::<_, Vec<usize>>::new();
        batches.iter().enumerate().for_each(|(row, &batch)| rows.entry(batch).or_default().push(row));
        StatsError::check_at_least("batches", rows.len(), 2)?;
        let position = |name: &String| {
            rows.keys().position(|batch| batch == name).ok_or_else(|| StatsError::UnknownBatch { name: name.clone() })
        };
        let reference = settings.reference.as_ref().map(position).transpose()?;

        let covariates = table.select(&settings.covariates)?.values().to_owned();
        let mut within = covariates.clone();
        for mut covariate in within.columns_mut() {
            for rows in rows.values() {
                let mean = moments_of(covariate.view(), rows).mean;
                rows.iter().for_each(|&row| covariate[row] -= mean);
            }
        }
        let factor = PivotingCholesky::new(&within.t().dot(&within));
        if let Some(confounded) = (0..within.ncols()).find(|covariate| !factor.kept().contains(covariate)) {
            return Err(StatsError::Confounded { name: settings.covariates[confounded].clone() });
        }
        Ok(Self { rows, reference, covariates, within, factor })
    }

    /// A column's model without batch effects and the moments of each batch's standardised residuals, if it varies.
    fn standardise(&self, name: &str, values: ArrayView1<'_, f64>) -> Option<(Column, Vec<Moments>)> {
        if self.rows.values().any(|rows| rows.len() > 1 && moments_of(values, rows).is_constant()) {
            return None;
        }
        let overall = Moments::of(values);
        let slopes = Array1::from(self.factor.solve(&self.within.t().dot(&(&values - overall.mean)).to_vec()));
        let residuals = &values - &self.covariates.dot(&slopes);
        let mut by_batch: Vec<Moments> = self.rows.values().map(|rows| moments_of(residuals.view(), rows)).collect();
        let (mean, variance) = match self.reference {
            Some(batch) => (by_batch[batch].mean, by_batch[batch].population_variance()),
            None => (
                Moments::of(&residuals).mean,
                by_batch.iter().map(|batch| batch.sum_of_squares).sum::<f64>() / values.len() as f64,
            ),
        };
        // Nothing is left to adjust if the covariates explain the column.
        let explained =
            |batch: &Moments| batch.count > 1 && batch.population_variance() <= 1e-20 * overall.population_variance();
        if variance == 0.0 || by_batch.iter().any(explained) {
            return None;
        }
        for batch in &mut by_batch {
            batch.mean = (batch.mean - mean) / variance.sqrt();
            batch.sum_of_squares /= variance;
        }
        Some((Column { name: name.to_owned(), mean, scale: variance.sqrt(), slopes: slopes.to_vec() }, by_batch))
    }
}

fn moments_of(values: ArrayView1<'_, f64>, rows: &[usize]) -> Moments {
    Moments::of(&values.select(Axis(0), rows))
}

/// A fitted [`ComBat`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ComBatModel {
    inputs: Vec<String>,
    covariates: Vec<String>,
    unadjusted: Vec<String>,
    skip_unknown: bool,
    columns: Vec<Column>,
    /// Each batch's effect on each of `columns`.
    batches: BTreeMap<String, Vec<Effect>>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Column {
    name: String,
    mean: f64,
    scale: f64,
    /// One for each covariate.
    slopes: Vec<f64>,
}

impl ComBatModel {
    /// The fitted columns of `table`, without the effect of each row's batch.
    ///
    /// # Errors
    /// Names a column that the table lacks or that has a missing value, and a batch that had no training row.
    pub fn apply(&self, table: &FeatureTable, batches: &[impl AsRef<str>]) -> Result<FeatureTable, StatsError> {
        let complete = self.batches.values().all(|effects| effects.len() == self.columns.len())
            && self.columns.iter().all(|column| column.slopes.len() == self.covariates.len());
        if !complete {
            return Err(StatsError::DamagedModel { reason: "its batch effects are incomplete" });
        }
        StatsError::check_length("batch labels", batches.len(), table.row_count())?;
        let no_effects = self.skip_unknown.then(|| vec![Effect::NONE; self.columns.len()]);
        let effects_of = |name: &str| {
            self.batches
                .get(name)
                .or(no_effects.as_ref())
                .ok_or_else(|| StatsError::UnknownBatch { name: name.to_owned() })
        };
        let effects = batches.iter().map(|batch| effects_of(batch.as_ref())).collect::<Result<Vec<_>, _>>()?;
        let (table, covariates) = (table.select(&self.inputs)?, table.select(&self.covariates)?);
        let mut values = table.finite_values()?.to_owned();
        for (index, column) in self.columns.iter().enumerate() {
            let rows = values.column_mut(table.position(&column.name)?).into_iter().zip(&effects);
            for ((value, effects), covariates) in
                rows.zip(covariates.values().rows()).filter(|((_, effects), _)| effects[index] != Effect::NONE)
            {
                let expected =
                    column.mean + covariates.iter().zip(&column.slopes).map(|(x, slope)| x * slope).sum::<f64>();
                let Effect { shift, variance } = effects[index];
                *value = expected + (*value - expected - shift * column.scale) / variance.sqrt();
            }
        }
        let adjusted = table.with_values(values)?;
        adjusted.finite_values()?;
        Ok(adjusted)
    }

    /// The columns that it reads and returns.
    pub fn columns(&self) -> &[String] {
        &self.inputs
    }

    /// The columns that pass through unchanged: the covariates, and any that was constant within a batch.
    pub fn unadjusted(&self) -> &[String] {
        &self.unadjusted
    }

    /// The batches that it knows.
    pub fn batches(&self) -> impl Iterator<Item = &str> {
        self.batches.keys().map(String::as_str)
    }

    /// Forgets the columns that `keep` refuses, but no covariate, so that new tables need only those that a model uses.
    #[must_use]
    pub fn retain(mut self, keep: impl Fn(&str) -> bool) -> Self {
        let is_kept = |name: &String| keep(name) || self.covariates.contains(name);
        for effects in self.batches.values_mut() {
            let mut columns = self.columns.iter();
            effects.retain(|_| columns.next().is_some_and(|column| is_kept(&column.name)));
        }
        self.columns.retain(|column| is_kept(&column.name));
        self.inputs.retain(is_kept);
        self.unadjusted.retain(is_kept);
        self
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Rng;

    /// Two scanners, of which the second reads `3 x + 5`, and a column that tells them apart.
    fn scanned(seed: u64) -> (FeatureTable, Vec<&'static str>) {
        let mut rng = Rng::new(seed, 0);
        let value = |(row, column)| match (row % 2, column) {
            (scanner, 0) => scanner as f64,
            (0, _) => rng.normal(),
            _ => 3.0 * rng.normal() + 5.0,
        };
        let table =
            FeatureTable::new(["scanner", "a", "b", "c", "d"], Array2::from_shape_fn((2000, 5), value)).unwrap();
        (table, ["first", "second"].repeat(1000))
    }

    #[test]
    fn new_rows_lose_the_effect_learnt_from_others() {
        let ((train, batches), (test, _)) = (scanned(0), scanned(1));
        for prior in [BatchPrior::Parametric, BatchPrior::Nonparametric] {
            let model =
                ComBat { prior, reference: Some("first".into()), ..ComBat::default() }.fit(&train, &batches).unwrap();
            assert_eq!(model.unadjusted(), ["scanner"]);
            let reloaded: ComBatModel = serde_json::from_str(&serde_json::to_string(&model).unwrap()).unwrap();
            let adjusted = reloaded.apply(&test, &batches).unwrap();
            assert_eq!(adjusted, model.apply(&test, &batches).unwrap());
            assert_eq!(adjusted.values().row(0), test.values().row(0));
            let second = Moments::of(adjusted.values().slice_move(ndarray::s![1..;2, 1..]));
            assert!(second.mean.abs() < 0.1 && (second.sample_variance() - 1.0).abs() < 0.1, "{second:?}");
        }
    }

    #[test]
    fn errors_name_the_batch_or_covariate() {
        let (table, mut batches) = scanned(0);
        let confounded = ComBat { covariates: vec!["scanner".into()], ..ComBat::default() };
        assert_eq!(confounded.fit(&table, &batches), Err(StatsError::Confounded { name: "scanner".into() }));
        let model = ComBat::default().fit(&table, &batches).unwrap();
        batches[7] = "third";
        assert_eq!(model.apply(&table, &batches), Err(StatsError::UnknownBatch { name: "third".into() }));
        assert_eq!(ComBat::default().fit(&table, &batches), Err(StatsError::LoneBatch { name: "third".into() }));
        assert!(ComBat { mean_only: true, ..ComBat::default() }.fit(&table, &batches).is_ok());
        let lenient = ComBat { skip_unknown: true, ..ComBat::default() }.fit(&table, &batches).unwrap();
        assert_eq!(lenient.batches().collect::<Vec<_>>(), ["first", "second"]);
        assert_eq!(lenient.apply(&table, &batches).unwrap().values().row(7), table.values().row(7));
    }
}
