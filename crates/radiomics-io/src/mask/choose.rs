//! Picks regions by name, pattern, label and layer.

use radiomics_core::{Grid, Region};
use wildmatch::WildMatch;

use crate::{MaskOptions, NamedRegion, ReadProblem};

/// Whether each region is chosen. Their voxels play no part, so a reader can ask before it works those out.
pub(crate) fn chosen(regions: &[NamedRegion], options: &MaskOptions) -> Result<Vec<bool>, ReadProblem> {
    let absent = |wanted| ReadProblem::NoSuchRegion { wanted, available: regions.iter().map(described).collect() };
    let mut chosen = vec![options.roi.is_empty(); regions.len()];
    let mut unmatched_patterns = Vec::new();
    for wanted in &options.roi {
        let matches = matching(regions, wanted)?;
        match (matches.is_empty(), is_pattern(wanted)) {
            (true, false) => return Err(absent(format!("the name {wanted:?}"))),
            (true, true) => unmatched_patterns.push(format!("{wanted:?}")),
            (false, _) => matches.into_iter().for_each(|index| chosen[index] = true),
        }
    }
    if !unmatched_patterns.is_empty() && !chosen.contains(&true) {
        return Err(absent(format!("the pattern {}", unmatched_patterns.join(" or "))));
    }
    for (chosen, named) in chosen.iter_mut().zip(regions) {
        *chosen &= options.label.is_none_or(|label| named.label == Some(label));
        *chosen &= options.layer.is_none_or(|layer| named.layer.unwrap_or(0) == layer);
    }
    match (options.label, options.layer) {
        _ if regions.is_empty() || chosen.contains(&true) => Ok(chosen),
        (Some(label), _) => Err(absent(format!("label {label}"))),
        (None, layer) => Err(absent(format!("layer {}", layer.unwrap_or(0)))),
    }
}

/// The chosen regions, and the others.
pub(super) fn split(
    regions: Vec<NamedRegion>,
    options: &MaskOptions,
) -> Result<(Vec<NamedRegion>, Vec<NamedRegion>), ReadProblem> {
    let mut chosen = chosen(&regions, options)?.into_iter();
    Ok(regions.into_iter().partition(|_| chosen.next().unwrap_or(false)))
}

/// One region in place of several, named after them all.
pub(super) fn united(grid: Grid, regions: Vec<NamedRegion>) -> Vec<NamedRegion> {
    if regions.len() == 1 {
        return regions;
    }
    let spans = regions.iter().filter_map(|named| named.region.as_ref()).flat_map(Region::spans).copied();
    let name = regions.iter().map(ToString::to_string).collect::<Vec<_>>().join("+");
    vec![NamedRegion { name: Some(name), label: None, layer: None, region: Region::from_spans(grid, spans).ok() }]
}

fn is_pattern(wanted: &str) -> bool {
    wanted.contains(['*', '?'])
}

fn matching(regions: &[NamedRegion], wanted: &str) -> Result<Vec<usize>, ReadProblem> {
    let indices_where = |fits: &dyn Fn(&str) -> bool| -> Vec<usize> {
        (0..regions.len()).filter(|&index| fits(&regions[index].to_string())).collect()
    };
    let exact = indices_where(&|name| name == wanted);
    if !exact.is_empty() {
        return Ok(exact);
    }
    let pattern = WildMatch::new_case_insensitive(wanted.trim());
    let loose = indices_where(&|name| pattern.matches(name.trim()));
    if loose.len() > 1 && !is_pattern(wanted) {
        let candidates = loose.iter().map(|&index| described(&regions[index])).collect();
        return Err(ReadProblem::AmbiguousRegion { wanted: wanted.to_owned(), candidates });
    }
    Ok(loose)
}

fn described(named: &NamedRegion) -> String {
    match (&named.name, named.label) {
        (Some(name), Some(label)) => format!("{name:?} (label {label})"),
        (Some(name), None) => format!("{name:?}"),
        (None, _) => named.to_string(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn choose(wanted: &[&str]) -> Result<Vec<bool>, ReadProblem> {
        let named = |name: &str| NamedRegion { name: Some(name.to_owned()), label: None, layer: None, region: None };
        let options = MaskOptions { roi: wanted.iter().map(|name| name.to_string()).collect(), ..Default::default() };
        chosen(&["GTV", "gtv", "GTV-n", "Body", "what?"].map(named), &options)
    }

    #[test]
    fn an_exact_name_wins_and_a_loose_one_must_be_unique() {
        assert_eq!(choose(&["gtv", "BODY", "what?"]).unwrap(), [false, true, false, true, true]);
        assert!(matches!(choose(&["Gtv"]), Err(ReadProblem::AmbiguousRegion { .. })));
        assert!(matches!(choose(&["GTV", "CTV"]), Err(ReadProblem::NoSuchRegion { .. })));
    }

    #[test]
    fn patterns_are_alternatives_of_which_one_must_match() {
        assert_eq!(choose(&["gtv*", "CTV*"]).unwrap(), [true, true, true, false, false]);
        assert!(matches!(choose(&["CTV*"]), Err(ReadProblem::NoSuchRegion { .. })));
    }
}
