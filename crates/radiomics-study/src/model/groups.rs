use serde::{Deserialize, Serialize};

/// Cut-offs that sort scores into named groups. A score that equals a cut-off is in the group above it.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Groups {
    pub cut_offs: Vec<f64>,
    /// One more than there are cut-offs, from the lowest scores up.
    pub names: Vec<String>,
}

impl Groups {
    pub(crate) const MIDDLE: &str = "intermediate risk";

    pub(crate) fn of_risk(cut_offs: Vec<f64>) -> Self {
        let names = (0..=cut_offs.len()).map(|group| Self::risk_name(group, cut_offs.len() + 1)).collect();
        Self { cut_offs, names }
    }

    fn risk_name(group: usize, count: usize) -> String {
        match (group, count) {
            (_, 1) | (1, 3) => Self::MIDDLE.to_owned(),
            (0, _) => "low risk".to_owned(),
            _ if group + 1 == count => "high risk".to_owned(),
            _ => format!("{} {group}", Self::MIDDLE),
        }
    }

    pub(crate) fn is_sound(&self) -> bool {
        self.names.len() == self.cut_offs.len() + 1 && self.cut_offs.is_sorted()
    }

    pub(crate) fn index_of(&self, score: f64) -> usize {
        self.cut_offs.partition_point(|&cut_off| cut_off <= score)
    }

    pub(crate) fn name_of(&self, score: f64) -> Option<&str> {
        self.names.get(self.index_of(score)).filter(|_| !score.is_nan()).map(String::as_str)
    }
}
