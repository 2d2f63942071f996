//! Aligned text for people. Every cell is made safe for terminals.

use std::fmt::{self, Display};
use std::time::{Duration, UNIX_EPOCH};

use crate::console::printable;

#[derive(Default)]
pub(crate) struct Table(Vec<Vec<String>>);

impl Table {
    /// A table with a row of headings.
    pub(crate) fn new(headings: &[&str]) -> Self {
        Self(vec![
            headings
                .iter()
                .map(|heading| heading.to_uppercase())
                .collect(),
        ])
    }

    /// A table of names and their values.
    pub(crate) fn fields(fields: &[(&str, &dyn Display)]) -> Self {
        let mut table = Self::default();
        for (name, value) in fields {
            table.field(name, value);
        }
        table
    }

    pub(crate) fn field(&mut self, name: &str, value: impl Display) {
        self.row(&[&format_args!("{name}:"), &value]);
    }

    pub(crate) fn row(&mut self, cells: &[&dyn Display]) {
        self.0.push(cells.iter().map(printable).collect());
    }
}

impl Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut widths = vec![0; self.0.iter().map(Vec::len).max().unwrap_or(0)];
        for row in &self.0 {
            for (width, cell) in widths.iter_mut().zip(row) {
                *width = cell.chars().count().min(WIDEST_PADDING).max(*width);
            }
        }
        for row in &self.0 {
            let cells = row.iter().zip(&widths);
            let line: String = cells
                .map(|(cell, width)| format!("{cell:width$}  "))
                .collect();
            writeln!(f, "{}", line.trim_end())?;
        }
        Ok(())
    }
}

/// A value that may be absent.
pub(crate) fn or_dash(value: Option<impl Display>) -> String {
    value.map_or_else(|| "-".to_owned(), |value| value.to_string())
}

pub(crate) fn yes_or_no(answer: bool) -> &'static str {
    if answer { "yes" } else { "no" }
}

/// A time in UTC, to the second.
pub(crate) fn time(time: Option<pbjson_types::Timestamp>) -> String {
    let seconds = time.and_then(|time| u64::try_from(time.seconds).ok());
    let time = seconds.filter(|&seconds| seconds < YEAR_10000);
    or_dash(time.map(|seconds| {
        humantime::format_rfc3339_seconds(UNIX_EPOCH + Duration::from_secs(seconds))
    }))
}

/// A length of time to the second, in days where it is whole days.
pub(crate) fn duration(duration: Option<pbjson_types::Duration>) -> String {
    let seconds = duration.and_then(|duration| u64::try_from(duration.seconds).ok());
    or_dash(seconds.map(|seconds| kemd::in_days(Duration::from_secs(seconds))))
}

/// Room for the longest key name. A longer cell overflows its column.
const WIDEST_PADDING: usize = 128;
const YEAR_10000: u64 = 253_402_300_800;
