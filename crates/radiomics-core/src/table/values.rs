//! What a table's text means: numbers, two classes, factors and outcomes.

use std::borrow::Cow;
use std::collections::HashMap;

use unicode_normalization::UnicodeNormalization;

use super::{Cell, Column, Table, TableError};
use crate::{FeatureTable, Outcome};

/// What statistics programs and spreadsheets write for a missing value in any column.
const MISSING: [&str; 9] = ["", ".", "NA", "N/A", "n.a.", "NaN", "<NA>", "null", "#N/A"];
/// These mean a missing number, but elsewhere they can be values: HPV is `+` or `-`, chemotherapy is `None`.
const MISSING_NUMBER: [&str; 12] =
    ["-", "--", "–", "—", "?", "none", "missing", "unknown", "#DIV/0!", "#NUM!", "#VALUE!", "#NULL!"];

fn is_among(spellings: &[&str], text: &str) -> bool {
    spellings.iter().any(|spelling| spelling.eq_ignore_ascii_case(text))
}

/// A column of categories.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Factor {
    /// The distinct values: in numerical order if all are numbers, otherwise alphabetical.
    pub levels: Vec<String>,
    /// Each row's index into `levels`, unless it is missing.
    pub codes: Vec<Option<usize>>,
}

/// A column of events or of two classes.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Binary {
    /// How the table spells the negative and the positive value.
    pub labels: [String; 2],
    /// Whether each row is positive, unless it is missing.
    pub values: Vec<Option<bool>>,
}

impl Cell<'_> {
    /// The number that the cell holds or spells, with NaN for `NA` and its like; `None` for any other text.
    pub fn number(&self) -> Option<f64> {
        match self {
            Self::Missing => Some(f64::NAN),
            Self::Number(number) => Some(*number),
            Self::Text(text) => {
                let text = text.trim();
                let is_missing = || is_among(&MISSING, text) || is_among(&MISSING_NUMBER, text);
                text.parse().ok().or_else(|| is_missing().then_some(f64::NAN))
            }
        }
    }
}

impl Column {
    /// Whether every cell is a number, spells one or is missing.
    pub fn is_numeric(&self) -> bool {
        self.cells().all(|cell| cell.number().is_some())
    }
}

impl Table {
    /// A column as text, exactly as it was written, with a missing cell empty.
    ///
    /// # Errors
    /// Fails if there is no such column.
    pub fn texts(&self, name: &str) -> Result<Vec<Cow<'_, str>>, TableError> {
        Ok(self.column(name)?.texts().collect())
    }

    /// A column as numbers, with NaN for an empty cell, `NA`, `N/A`, `null`, `-` and their like.
    ///
    /// # Errors
    /// Names the first cell that holds other text.
    pub fn numbers(&self, name: &str) -> Result<Vec<f64>, TableError> {
        let column = self.column(name)?;
        let refuse = |row, cell: &Cell<'_>| TableError::NotANumber {
            column: column.name().to_owned(),
            place: self.place(row),
            value: cell.to_string(),
        };
        column.cells().enumerate().map(|(row, cell)| cell.number().ok_or_else(|| refuse(row, &cell))).collect()
    }

    /// The named columns as the input of a model, under the names given here.
    ///
    /// # Errors
    /// Names a column that is missing, or the first cell that is not a number.
    pub fn features(&self, names: &[impl AsRef<str>]) -> Result<FeatureTable, TableError> {
        let mut values = ndarray::Array2::zeros((self.row_count(), names.len()));
        for (name, mut column) in names.iter().zip(values.columns_mut()) {
            column.assign(&ndarray::Array1::from(self.numbers(name.as_ref())?));
        }
        Ok(FeatureTable::new(names.iter().map(AsRef::as_ref), values)?)
    }

    /// A column as categories. `Male` and `male` are one level, as are `1` and `1.0`; the first spelling names it.
    ///
    /// # Errors
    /// Fails if there is no such column.
    pub fn factor(&self, name: &str) -> Result<Factor, TableError> {
        let mut seen = HashMap::new();
        let mut levels = Vec::new();
        // A column repeats a few spellings many times, so each is reduced to its key only once.
        let mut spellings: HashMap<String, usize> = HashMap::new();
        let mut code_of = |text: &str| {
            if let Some(&code) = spellings.get(text) {
                return code;
            }
            let code = *seen.entry(Factor::key(text)).or_insert_with(|| {
                levels.push(text.to_owned());
                levels.len() - 1
            });
            spellings.insert(text.to_owned(), code);
            code
        };
        let cells = self.column(name)?.texts();
        let codes = cells.map(|text| (!is_among(&MISSING, text.trim())).then(|| code_of(text.trim()))).collect();
        Ok(Factor { levels, codes }.sorted())
    }

    /// A column of events or classes. 0/1, true/false and yes/no are understood; any other pair needs `positive`.
    ///
    /// # Errors
    /// Names a third value, and lists the values if it is unclear which is positive.
    pub fn binary(&self, name: &str, positive: Option<&str>) -> Result<Binary, TableError> {
        let column = self.column(name)?.name().to_owned();
        let Factor { levels, codes } = self.factor(name)?;
        let meanings = match positive {
            Some(positive) => {
                let is_positive = |level: &String| Some(Factor::key(level) == Factor::key(positive));
                levels.iter().map(is_positive).collect::<Option<Vec<_>>>().filter(|_| levels.len() <= 2)
            }
            None => levels.iter().map(|level| truth(level)).collect(),
        };
        let Some(meanings) = meanings else {
            return Err(match rarest_of_several(&codes, levels.len()) {
                Some((row, [first, second, third])) => TableError::ThirdValue {
                    column,
                    place: self.place(row),
                    value: levels[third].clone(),
                    others: vec![levels[first].clone(), levels[second].clone()],
                },
                None => TableError::WhichIsPositive { column, values: levels },
            });
        };
        if let Some(positive) = positive.filter(|_| !meanings.contains(&true)) {
            return Err(TableError::NoSuchValue { column, positive: positive.to_owned(), values: levels });
        }
        let labels = [(false, "0"), (true, "1")].map(|(side, unseen)| {
            meanings.iter().position(|&meaning| meaning == side).map_or(unseen, |code| &levels[code]).to_owned()
        });
        Ok(Binary { labels, values: codes.iter().map(|code| code.map(|code| meanings[code])).collect() })
    }

    /// Each row's follow-up, unless its time or its event is missing.
    ///
    /// # Errors
    /// Names a time that is negative or not a number, and fails as [`binary`](Self::binary) does for the events.
    pub fn outcomes(
        &self,
        time: &str,
        event: &str,
        positive: Option<&str>,
    ) -> Result<Vec<Option<Outcome>>, TableError> {
        let column = self.column(time)?.name();
        let (times, events) = (self.numbers(time)?, self.binary(event, positive)?.values);
        let outcome = |(row, (time, event)): (usize, (f64, Option<bool>))| match event {
            Some(event) if !time.is_nan() => Outcome::new(time, event).map(Some).map_err(|_| TableError::Time {
                column: column.to_owned(),
                place: self.place(row),
                value: time.to_string(),
            }),
            _ => Ok(None),
        };
        times.into_iter().zip(events).enumerate().map(outcome).collect()
    }
}

impl Factor {
    /// What two spellings of one level have in common.
    pub fn key(level: &str) -> String {
        let level: String = level.trim().trim_end_matches('.').nfkc().collect();
        level.parse::<f64>().map_or_else(|_| level.to_lowercase(), |number| Cell::Number(number).to_string())
    }

    fn sorted(self) -> Self {
        let mut order: Vec<usize> = (0..self.levels.len()).collect();
        match self.levels.iter().map(|level| level.parse()).collect::<Result<Vec<f64>, _>>() {
            Ok(numbers) => order.sort_by(|&a, &b| numbers[a].total_cmp(&numbers[b])),
            Err(_) => order.sort_by_cached_key(|&code| self.levels[code].to_lowercase()),
        }
        let mut ranks = vec![0; order.len()];
        order.iter().enumerate().for_each(|(rank, &code)| ranks[code] = rank);
        Self {
            levels: order.iter().map(|&code| self.levels[code].clone()).collect(),
            codes: self.codes.iter().map(|code| code.map(|code| ranks[code])).collect(),
        }
    }
}

fn truth(level: &str) -> Option<bool> {
    match Factor::key(level).as_str() {
        "1" | "true" | "yes" | "y" => Some(true),
        "0" | "false" | "no" | "n" => Some(false),
        _ => None,
    }
}

/// Of three or more levels: the first row of the rarest, which is the likeliest slip, and the codes of the two
/// commonest and of the rarest.
fn rarest_of_several(codes: &[Option<usize>], levels: usize) -> Option<(usize, [usize; 3])> {
    let mut counts = vec![0_usize; levels];
    codes.iter().flatten().for_each(|&code| counts[code] += 1);
    let mut order: Vec<usize> = (0..levels).collect();
    order.sort_by_key(|&code| std::cmp::Reverse(counts[code]));
    let [first, second, .., rarest] = order[..] else { return None };
    Some((codes.iter().position(|&code| code == Some(rarest))?, [first, second, rarest]))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn column(cells: &[&str]) -> Table {
        Table::new([Column::text("x", cells)]).unwrap().with_lines((2..2 + cells.len()).collect())
    }

    #[test]
    fn text_among_numbers_is_named_with_its_line() {
        assert!(column(&["NA", "-", "", "#N/A"]).numbers("x").unwrap().iter().all(|number| number.is_nan()));
        let message = column(&["1", ">60"]).numbers("x").unwrap_err().to_string();
        assert!(message.starts_with("column `x`, line 3: `>60` is not a number"), "{message}");
    }

    #[test]
    fn levels_are_sorted_and_merged_across_spellings() {
        let factor = column(&["Male", "female", "ｍale. ", "NA", "None"]).factor("x").unwrap();
        assert_eq!(factor.levels, ["female", "Male", "None"]);
        assert_eq!(factor.codes, [Some(1), Some(0), Some(1), None, Some(2)]);
        assert_eq!(column(&["10", "2", "2.0"]).factor("x").unwrap().levels, ["2", "10"]);
    }

    #[test]
    fn the_positive_value_is_never_guessed() {
        let usual = column(&["TRUE", "no", "1.0", ""]).binary("x", None).unwrap();
        assert_eq!(usual.values, [Some(true), Some(false), Some(true), None]);
        let other = column(&["1", "2"]);
        assert!(matches!(other.binary("x", None), Err(TableError::WhichIsPositive { .. })));
        assert!(matches!(other.binary("x", Some("dead")), Err(TableError::NoSuchValue { .. })));
        assert_eq!(other.binary("x", Some("2")).unwrap().values, [Some(false), Some(true)]);
    }

    #[test]
    fn the_rarest_of_three_values_is_blamed() {
        let message = column(&["2", "0", "1", "0", "1"]).binary("x", Some("1")).unwrap_err().to_string();
        assert!(message.starts_with("column `x`, line 2: `2` is a third value after `0`, `1`"), "{message}");
    }

    #[test]
    fn a_negative_time_is_refused_and_a_missing_one_is_not() {
        let table = |time| Table::new([Column::numbers("t", [time]), Column::numbers("e", [1.0])]).unwrap();
        assert_eq!(table(f64::NAN).outcomes("t", "e", None).unwrap(), [None]);
        assert!(table(-12.0).outcomes("t", "e", None).unwrap_err().to_string().contains("row 1: the time is -12"));
    }
}
