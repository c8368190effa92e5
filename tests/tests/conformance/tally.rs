//! A conformance table.

use std::fmt::Write;

#[derive(Default)]
pub struct Tally {
    /// Each group's name, matches and values.
    groups: Vec<(String, usize, usize)>,
    misses: Vec<String>,
}

impl Tally {
    pub fn count(&mut self, group: &str, matches: bool, describe_miss: impl FnOnce() -> String) {
        let index = self.groups.iter().position(|(name, ..)| name == group).unwrap_or_else(|| {
            self.groups.push((group.to_owned(), 0, 0));
            self.groups.len() - 1
        });
        self.groups[index].1 += usize::from(matches);
        self.groups[index].2 += 1;
        if !matches {
            self.misses.push(format!("{group}: {}", describe_miss()));
        }
    }

    /// Prints the table, and fails unless there were `expected` values and all matched.
    pub fn finish(self, title: &str, expected: usize) {
        let total: usize = self.groups.iter().map(|(.., values)| values).sum();
        let mut table = format!("\n| {title:48} | matched | values |\n|{}|--------:|-------:|\n", "-".repeat(50));
        for (name, matches, values) in self.groups.iter().chain([&("all".to_owned(), total - self.misses.len(), total)])
        {
            writeln!(table, "| {name:48} | {matches:7} | {values:6} |").unwrap();
        }
        println!("{table}");
        assert!(self.misses.is_empty(), "{} values differ:\n{}", self.misses.len(), self.misses.join("\n"));
        assert_eq!(total, expected, "the reference has another number of values");
    }
}
