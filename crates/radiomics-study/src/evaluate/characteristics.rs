//! The table that opens a clinical paper.

use radiomics_core::{Cell, Factor, Table};
use radiomics_stats::{Contingency, Continuity, Moments, Variances, anova};

use crate::StudyError;
use crate::sample::{Roles, Sample};
use crate::wording::short;

type Groups = [(String, Vec<usize>)];

pub(super) fn table(sample: &Sample, roles: &Roles, groups: &Groups) -> Result<Table, StudyError> {
    let mut rows = Vec::new();
    if let Some([time, _]) = &roles.survival {
        let times: Vec<f64> =
            sample.survival.iter().map(|outcome| outcome.map_or(f64::NAN, |outcome| outcome.time())).collect();
        rows.push(number_row(time, &times, groups));
    }
    for name in sample.context.names() {
        let factor = sample.context.factor(name)?;
        if roles.categorical.iter().chain(&roles.scanner).any(|other| other == name) {
            rows.extend(factor_rows(name, &factor, groups));
        } else {
            rows.push(number_row(name, &sample.context.numbers(name)?, groups));
        }
        let missing = |rows: &[usize]| rows.iter().filter(|&&row| factor.codes[row].is_none()).count();
        if factor.codes.contains(&None) {
            rows.push(row(format!("{name}: missing"), groups.iter().map(|(_, rows)| share(missing(rows), rows)), None));
        }
    }
    let sizes = groups.iter().map(|(name, rows)| format!("{name} (n = {})", rows.len()));
    Ok(Table::from_rows(["Characteristic".to_owned()].into_iter().chain(sizes).chain(["p".to_owned()]), rows)?)
}

fn row(name: String, cells: impl Iterator<Item = String>, p: Option<f64>) -> Vec<Cell<'static>> {
    [name].into_iter().chain(cells).map(Cell::from).chain([p.into()]).collect()
}

fn number_row(name: &str, values: &[f64], groups: &Groups) -> Vec<Cell<'static>> {
    let known = |rows: &[usize]| rows.iter().map(|&row| values[row]).filter(|value| value.is_finite()).collect();
    let values: Vec<Vec<f64>> = groups.iter().map(|(_, rows)| known(rows)).collect();
    let cells = values.iter().map(Moments::of).map(|moments| match moments.count {
        0 => String::new(),
        _ => format!("{} ({})", short(moments.mean), short(moments.sample_variance().sqrt())),
    });
    row(name.to_owned(), cells, anova(&values, Variances::Equal).ok().map(|test| test.p))
}

fn factor_rows(name: &str, factor: &Factor, groups: &Groups) -> Vec<Vec<Cell<'static>>> {
    const LEAST_EXPECTED: f64 = 5.0;
    let mut counts = vec![vec![0; groups.len()]; factor.levels.len()];
    for (group, (_, rows)) in groups.iter().enumerate() {
        rows.iter().filter_map(|&row| factor.codes[row]).for_each(|code| counts[code][group] += 1);
    }
    let mut p = Contingency::new(&counts).ok().and_then(|table| {
        let exact =
            table.least_expected().is_ok_and(|least| least < LEAST_EXPECTED).then(|| table.fisher().ok()).flatten();
        exact.or_else(|| Some(table.chi_square(Continuity::None).ok()?.p))
    });
    let share = |(&count, (_, rows)): (&usize, &(String, Vec<usize>))| share(count, rows);
    let levels = factor.levels.iter().zip(&counts);
    levels
        .map(|(level, counts)| row(format!("{name}: {level}"), counts.iter().zip(groups).map(share), p.take()))
        .collect()
}

fn share(count: usize, rows: &[usize]) -> String {
    format!("{count} ({:.0}%)", 100.0 * count as f64 / rows.len().max(1) as f64)
}
