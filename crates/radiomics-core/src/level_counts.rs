/// How often each grey level occurs in a list, from the lowest that does to the highest.
///
/// ```
/// let counts = radiomics_core::LevelCounts::new(&[5, 3, 5]);
/// assert_eq!((counts.lowest(), counts.highest(), counts.as_slice()), (3, 5, &[1, 0, 2][..]));
/// ```
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct LevelCounts {
    lowest: u16,
    counts: Vec<u32>,
}

impl LevelCounts {
    /// Counts fewer than 2³² levels. An empty list has level 0, no times.
    pub fn new(levels: &[u16]) -> Self {
        let (lowest, highest) =
            levels.iter().fold((u16::MAX, 0), |(low, high), &level| (low.min(level), high.max(level)));
        let lowest = lowest.min(highest);
        // Neighbours often share a level; counting them apart spares each from waiting for the last one's sum.
        let mut counts = vec![[0; 4]; usize::from(highest - lowest) + 1];
        let mut add = |levels: &[u16]| {
            levels.iter().enumerate().for_each(|(part, level)| counts[usize::from(level - lowest)][part] += 1);
        };
        let (fours, rest) = levels.as_chunks::<4>();
        fours.iter().for_each(|four| add(four));
        add(rest);
        Self { lowest, counts: counts.iter().map(|parts| parts.iter().sum()).collect() }
    }

    /// The lowest level.
    pub fn lowest(&self) -> u16 {
        self.lowest
    }

    /// The highest level.
    pub fn highest(&self) -> u16 {
        self.lowest + (self.counts.len() - 1) as u16
    }

    /// The count of each level from the lowest to the highest.
    pub fn as_slice(&self) -> &[u32] {
        &self.counts
    }
}
