//! Text in figures: escaped, measured and wrapped.

use unicode_width::UnicodeWidthChar;

/// These fonts share their widths, and every system has one of them.
pub(crate) const FONT_FAMILY: &str = "Arial,Helvetica,'Liberation Sans',Arimo,sans-serif";
pub(crate) const FONT_SIZE: f64 = 13.0;
pub(crate) const LINE_HEIGHT: f64 = 16.0;

/// A label longer than this loses its middle, since names differ most at their ends.
const MOST_CHARACTERS: usize = 160;

/// The widths of the printable ASCII characters in [`FONT_FAMILY`], in hundredths of the font size.
const ASCII_WIDTHS: [u8; 95] = [
    28, 28, 35, 56, 56, 89, 67, 19, 33, 33, 39, 58, 28, 33, 28, 28, 56, 56, 56, 56, 56, 56, 56, 56, 56, 56, 28, 28, 58,
    58, 58, 56, 102, 67, 67, 72, 72, 67, 61, 78, 72, 28, 50, 67, 56, 83, 72, 78, 67, 78, 72, 67, 61, 72, 67, 94, 67,
    67, 61, 28, 28, 28, 47, 56, 33, 56, 56, 50, 56, 56, 28, 56, 56, 22, 22, 50, 22, 83, 56, 56, 56, 56, 33, 50, 28, 56,
    50, 72, 50, 50, 50, 33, 26, 33, 58,
];

/// Text that stays text in an XML element. What XML cannot hold at all becomes a space.
pub(crate) fn escaped(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '&' => escaped.push_str("&amp;"),
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '"' => escaped.push_str("&quot;"),
            _ => escaped.push(printable(character)),
        }
    }
    escaped
}

fn printable(character: char) -> char {
    if character.is_control() || matches!(character, '\u{fffe}' | '\u{ffff}') { ' ' } else { character }
}

/// The width of a line. Beyond ASCII the reader's system picks the font, so the estimate is generous.
pub(crate) fn width(text: &str) -> f64 {
    text.chars().map(character_width).sum()
}

fn character_width(character: char) -> f64 {
    let ems = match (printable(character), character.width()) {
        (ascii @ ' '..='~', _) => f64::from(ASCII_WIDTHS[ascii as usize - ' ' as usize]) / 100.0,
        (_, Some(0)) => 0.0,
        ('−' | '–' | '±' | '≤' | '≥', _) => 0.6,
        // Accented Latin, Greek and Cyrillic.
        (..='\u{52f}', _) if character.is_lowercase() => 0.7,
        ('\u{1f000}'..='\u{1faff}', _) => 1.3,
        _ => 1.0,
    };
    ems * FONT_SIZE
}

/// Text broken into lines.
pub(crate) struct Block {
    pub lines: Vec<String>,
}

impl Block {
    /// Breaks after spaces and after the separators in feature names, and inside a word only if it fills a line.
    pub(crate) fn new(text: &str, most_width: f64) -> Self {
        let text = shortened(text);
        let (mut lines, mut line) = (Vec::new(), String::new());
        let mut add = |piece: &str| {
            let added = width(piece.trim_end());
            if added > 0.0 && !line.is_empty() && width(&line) + added > most_width {
                lines.push(std::mem::take(&mut line).trim_end().to_owned());
            }
            line.push_str(piece);
        };
        for word in text.split_inclusive([' ', '_']) {
            if width(word.trim_end()) <= most_width {
                add(word);
            } else {
                word.split_inclusive(|_| true).for_each(&mut add);
            }
        }
        lines.push(line.trim_end().to_owned());
        Self { lines }
    }

    /// This block with another under it.
    pub(crate) fn over(mut self, other: Self) -> Self {
        self.lines.extend(other.lines);
        self
    }

    pub(crate) fn width(&self) -> f64 {
        self.lines.iter().map(|line| width(line)).fold(0.0, f64::max)
    }

    pub(crate) fn height(&self) -> f64 {
        self.lines.len() as f64 * LINE_HEIGHT
    }
}

fn shortened(text: &str) -> String {
    let characters: Vec<char> = text.trim().chars().map(printable).collect();
    if characters.len() <= MOST_CHARACTERS {
        return characters.into_iter().collect();
    }
    let (start, end) = (&characters[..MOST_CHARACTERS / 2], &characters[characters.len() - MOST_CHARACTERS / 2..]);
    start.iter().chain(&['…']).chain(end).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn feature_names_break_at_their_separators() {
        let block = Block::new("wavelet-LLH_glszm_LargeAreaHighGrayLevelEmphasis", 220.0);
        assert_eq!(block.lines, ["wavelet-LLH_glszm_", "LargeAreaHighGrayLevelEmphasis"]);
    }

    #[test]
    fn text_without_separators_breaks_anywhere_but_before_an_accent() {
        assert_eq!(Block::new("腫瘍の体積", 3.0 * FONT_SIZE).lines, ["腫瘍の", "体積"]);
        assert_eq!(Block::new("e\u{301}e\u{301}", 1.0).lines, ["e\u{301}", "e\u{301}"]);
    }

    #[test]
    fn a_very_long_label_keeps_both_ends() {
        let text = Block::new(&format!("first{}last", "x".repeat(100_000)), 300.0).lines.concat();
        assert!(text.starts_with("first") && text.ends_with("last") && text.chars().count() == MOST_CHARACTERS + 1);
    }
}
