use std::ops::Range;

use ndarray::Array2;
use radiomics_core::FeatureTable;

use super::{Columns, Maximum, Standardisation};
use crate::linear_model::level_of;
use crate::{Coefficient, Effect, Factors, LinearModel, StatsError, Status, Term};

/// The standardised columns of a regression: ones for an intercept if it has one, then each term's.
#[derive(Debug, Clone)]
pub struct Design {
    columns: Columns,
    names: Vec<String>,
    standardisations: Vec<Standardisation>,
    intercept: bool,
    terms: Vec<TermColumns>,
}

#[derive(Debug, Clone)]
struct TermColumns {
    name: String,
    columns: Range<usize>,
    /// A factor's levels, and which of them has no column because the others are compared with it.
    levels: Option<(Vec<String>, usize)>,
}

impl Design {
    /// The most coefficients a regression may have.
    pub const MAX_COEFFICIENTS: usize = 4096;

    /// The design of the given `rows` of a table, with a term for each column that is not `set_aside`.
    ///
    /// # Errors
    /// Names a column that is absent, holds a missing value or holds a code that is not a level of its factor.
    pub fn new(
        table: &FeatureTable,
        rows: &[usize],
        factors: &Factors,
        set_aside: &[&str],
        intercept: bool,
    ) -> Result<Self, StatsError> {
        StatsError::check_at_least("rows", rows.len(), 1)?;
        factors.keys().try_for_each(|name| table.position(name).map(drop))?;
        let values = table.finite_values()?;
        let mut names: Vec<String> = intercept.then(|| "(intercept)".to_owned()).into_iter().collect();
        let (mut sources, mut codes, mut terms) = (vec![None; names.len()], vec![None; names.len()], Vec::new());
        for (position, name) in table.names().iter().enumerate().filter(|(_, name)| !set_aside.contains(&name.as_str()))
        {
            let first = names.len();
            let levels = match factors.get(name) {
                Some(levels) => {
                    StatsError::check_at_most("levels of a factor", levels.len(), Self::MAX_COEFFICIENTS)?;
                    let reference = rows.iter().try_fold(usize::MAX, |lowest, &row| {
                        level_of(values[[row, position]], levels.len(), name, row).map(|level| level.min(lowest))
                    })?;
                    for (code, level) in levels.iter().enumerate().filter(|&(code, _)| code != reference) {
                        names.push(format!("{name}={level}"));
                        codes.push(Some(code as f64));
                    }
                    Some((levels.clone(), reference))
                }
                None => {
                    names.push(name.clone());
                    codes.push(None);
                    None
                }
            };
            sources.resize(names.len(), Some(position));
            terms.push(TermColumns { name: name.clone(), columns: first..names.len(), levels });
        }

        let mut columns = Columns::gather(values, rows, &sources);
        let mut standardisations = vec![Standardisation::NONE; usize::from(intercept)];
        for index in standardisations.len()..names.len() {
            let column = columns.column_mut(index);
            if let Some(code) = codes[index] {
                column.iter_mut().for_each(|value| *value = f64::from(*value == code));
            }
            standardisations.push(Standardisation::apply(column, &names[index])?);
        }
        Ok(Self { columns, names, standardisations, intercept, terms })
    }

    /// The standardised columns.
    pub fn columns(&self) -> &Columns {
        &self.columns
    }

    /// The name of each column.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// How each column was standardised.
    pub fn standardisations(&self) -> &[Standardisation] {
        &self.standardisations
    }

    /// The name and columns of each term.
    pub fn terms(&self) -> impl Iterator<Item = (&str, Range<usize>)> {
        self.terms.iter().map(|term| (term.name.as_str(), term.columns.clone()))
    }

    /// The columns `which` for the rows of another table, standardised as the training rows were.
    ///
    /// # Errors
    /// Names a column that the table lacks.
    pub fn standardise(&self, table: &FeatureTable, which: &[usize]) -> Result<Array2<f64>, StatsError> {
        let mut values = Array2::ones((table.row_count(), self.names.len()));
        for term in &self.terms {
            for (place, column) in term.columns.clone().enumerate() {
                let code = term.levels.as_ref().map(|&(_, reference)| (place + usize::from(place >= reference)) as f64);
                let Standardisation { centre, scale, .. } = self.standardisations[column];
                let standardise = |value: f64| (code.map_or(value, |code| f64::from(value == code)) - centre) / scale;
                values.column_mut(column).assign(&table.column(&term.name)?.mapv(standardise));
            }
        }
        Ok(values.select(ndarray::Axis(1), which))
    }

    /// The rows of a regression table for a run of columns, given a maximum and a covariance of its coefficients.
    pub fn coefficients(&self, columns: Range<usize>, maximum: &Maximum, covariance: &Array2<f64>) -> Vec<Coefficient> {
        let row = |column: usize| {
            let (name, Standardisation { scale, constant, .. }) = (&self.names[column], self.standardisations[column]);
            let Ok(place) = maximum.columns.binary_search(&column) else {
                return Coefficient::without_estimate(
                    name,
                    if constant { Status::Constant } else { Status::Collinear },
                );
            };
            // A slope is one standardised coefficient. The intercept also takes in what centring took from the others.
            let mut parts = vec![(place, 1.0)];
            if self.intercept && column == 0 {
                let others = maximum.columns.iter().map(|&other| self.standardisations[other]).enumerate().skip(1);
                parts.extend(others.map(|(place, other)| (place, -other.centre / other.scale)));
            }
            let combine =
                |value: &dyn Fn(usize) -> f64| parts.iter().map(|&(place, part)| part * value(place)).sum::<f64>();
            if combine(&|place| maximum.runaway[place]).abs() > Maximum::RUNNING_AWAY {
                return Coefficient::without_estimate(name, Status::Infinite);
            }
            let variance = combine(&|row| combine(&|column| covariance[[row, column]]));
            Coefficient::new(name, combine(&|place| maximum.coefficients[place]) / scale, variance.sqrt() / scale)
        };
        columns.map(row).collect()
    }

    /// The linear predictor at a maximum, in the table's units. Without an intercept, it is 0 at the mean row.
    pub fn model(&self, maximum: &Maximum) -> LinearModel {
        let (mut slopes, mut at_mean) = (vec![0.0; self.names.len()], 0.0);
        for (&column, coefficient) in maximum.columns.iter().zip(&maximum.coefficients) {
            slopes[column] = coefficient / self.standardisations[column].scale;
            at_mean += slopes[column] * self.standardisations[column].centre;
        }
        let intercept = if self.intercept { slopes[0] } else { 0.0 } - at_mean;
        let term = |term: &TermColumns| {
            let effect = match &term.levels {
                None => Effect::Slope(slopes[term.columns.start]),
                Some((levels, reference)) => {
                    let mut effects = slopes[term.columns.clone()].to_vec();
                    effects.insert(*reference, 0.0);
                    Effect::Levels(levels.iter().cloned().zip(effects).collect())
                }
            };
            Term { column: term.name.clone(), effect }
        };
        LinearModel { intercept, terms: self.terms.iter().map(term).collect() }
    }
}
