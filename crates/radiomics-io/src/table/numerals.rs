//! Numbers as different countries write them, rewritten in the one form that [`Table`](radiomics_core::Table) reads.

use radiomics_core::{Cell, Column};

use super::TableFault;

/// A decimal mark.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Mark {
    Point,
    Comma,
}

/// The decimal marks under which every cell of a column is a number.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Fits {
    Neither,
    Only(Mark),
    Either,
}

/// Rewrites each column of numbers with a decimal point and no thousands separator. A column that fits either mark,
/// such as one of `1,234` and `56`, follows the other columns, or else `usual_mark`.
pub(super) fn standardise(columns: &mut [Column], lines: &[usize], usual_mark: Option<Mark>) -> Result<(), TableFault> {
    let fits: Vec<Fits> = columns.iter().map(fits).collect();
    let shared_mark = match [Mark::Point, Mark::Comma].map(|mark| fits.contains(&Fits::Only(mark))) {
        [true, false] => Some(Mark::Point),
        [false, true] => Some(Mark::Comma),
        _ => None,
    };
    for (column, fits) in columns.iter_mut().zip(fits) {
        let mark = match (fits, shared_mark) {
            (Fits::Neither, _) => continue,
            (Fits::Only(mark), _) | (Fits::Either, Some(mark)) => mark,
            (Fits::Either, None) => assumed_mark(column, lines, usual_mark)?,
        };
        if mark == Mark::Comma || column.cells().any(|cell| !is_plain(&cell)) {
            let cells = column.texts().map(|text| rewritten(&text, mark).map_or(text, Into::into));
            *column = Column::text(column.name(), cells);
        }
    }
    Ok(())
}

/// The mark of a column that nothing in the table decides, provided that it is safe to assume one.
fn assumed_mark(column: &Column, lines: &[usize], usual_mark: Option<Mark>) -> Result<Mark, TableFault> {
    let is_doubtful = |text: &str| {
        (text.contains(',') || (text.contains('.') && usual_mark.is_none())) && rewritten(text, Mark::Point).is_some()
    };
    match column.texts().zip(lines).find(|(text, _)| is_doubtful(text)) {
        Some((value, &line)) => {
            Err(TableFault::AmbiguousNumber { column: column.name().to_owned(), line, value: value.into_owned() })
        }
        None => Ok(Mark::Point),
    }
}

fn fits(column: &Column) -> Fits {
    let (mut point, mut comma) = (true, true);
    for cell in column.cells() {
        let Cell::Text(text) = &cell else { continue };
        let is_plain = is_plain(&cell);
        if is_plain && (!comma || !text.contains('.') || cell.number().is_some_and(f64::is_nan)) {
            continue;
        }
        point = point && (is_plain || rewritten(text, Mark::Point).is_some());
        comma = comma && rewritten(text, Mark::Comma).is_some();
        if !point && !comma {
            return Fits::Neither;
        }
    }
    match (point, comma) {
        (true, true) => Fits::Either,
        (true, false) => Fits::Only(Mark::Point),
        (false, _) => Fits::Only(Mark::Comma),
    }
}

fn is_plain(cell: &Cell<'_>) -> bool {
    cell.number().is_some()
}

/// The plain form of a number that is written with this decimal mark, if it is one.
fn rewritten(text: &str, mark: Mark) -> Option<String> {
    let (decimal, thousands) = if mark == Mark::Point { ('.', ',') } else { (',', '.') };
    let (sign, unsigned) = text.strip_prefix(['-', '−']).map_or(("", text), |rest| ("-", rest));
    let (whole, fraction) = unsigned.split_once(decimal).map_or((unsigned, None), |(whole, rest)| (whole, Some(rest)));
    let groups: Vec<&str> = whole.split([thousands, ' ', '\u{a0}', '\u{202f}', '\'', '’']).collect();
    if let [first, rest @ ..] = &groups[..]
        && !rest.is_empty()
    {
        let are_digits = groups.iter().all(|group| group.bytes().all(|byte| byte.is_ascii_digit()));
        let leads = (1..=3).contains(&first.len()) && !first.starts_with('0');
        if !(are_digits && leads && rest.iter().all(|group| group.len() == 3)) {
            return None;
        }
    }
    let point = if fraction.is_some() { "." } else { "" };
    let plain = [sign, &groups.concat(), point, &fraction.unwrap_or("").replace('−', "-")].concat();
    plain.parse::<f64>().is_ok().then_some(plain)
}
