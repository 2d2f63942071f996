//! Results go to standard output; notes, progress and questions to standard error.

use std::fmt::{Display, Write as _};
use std::io::{self, IsTerminal, Write};

use anyhow::Result;
use clap::{Args, ValueEnum};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde::Serialize;

use crate::exit::Exit;

#[derive(Args, Clone, Copy)]
#[command(next_help_heading = "Global options")]
pub(crate) struct Console {
    /// How to print results
    #[arg(long, global = true, env = "KEMCTL_OUTPUT", value_name = "FORMAT")]
    #[arg(default_value = "table", ignore_case = true)]
    output: Format,

    /// Do not ask before a destructive step
    #[arg(long, short, global = true)]
    yes: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    Table,
    Json,
}

impl Console {
    pub(crate) fn wants_json(&self) -> bool {
        self.output == Format::Json
    }

    /// Prints a result as `json` or as `table`, which has made its own text safe.
    pub(crate) fn show(&self, json: &impl Serialize, table: impl Display) -> Result<()> {
        let text = if self.wants_json() {
            to_json(json)?
        } else {
            table.to_string()
        };
        Ok(io::stdout().write_all(text.as_bytes())?)
    }

    pub(crate) fn note(&self, text: impl Display) {
        say(format_args!("{}\n", printable(text)));
    }

    pub(crate) fn warn(&self, text: impl Display) {
        self.note(format_args!("warning: {text}"));
    }

    pub(crate) fn fail(&self, json: &impl Serialize, text: &str) {
        match to_json(json) {
            Ok(json) if self.wants_json() => say(json),
            _ => self.note(format_args!("error: {text}")),
        }
    }

    /// Goes on only with `--yes`, or if the person at the terminal agrees.
    pub(crate) fn confirm(&self, consequence: impl Display) -> Result<()> {
        if self.yes {
            return Ok(());
        }
        if !io::stdin().is_terminal() {
            return Err(Exit::Invalid.because(format!("{consequence}; pass --yes to confirm")));
        }
        say(format_args!(
            "warning: {}\nGo ahead? [y/N] ",
            printable(consequence)
        ));
        let mut answer = String::new();
        io::stdin().read_line(&mut answer)?;
        match answer.trim().to_lowercase().as_str() {
            "y" | "yes" => Ok(()),
            _ => Err(Exit::Invalid.because("not confirmed; nothing was changed")),
        }
    }

    /// A count of things done. It is drawn only on a terminal, and erased when dropped.
    pub(crate) fn progress(&self, what: &'static str, total: Option<u64>) -> ProgressBar {
        let template = match total {
            Some(_) => "{wide_bar} {human_pos}/{human_len} {msg}, {eta} left",
            None => "{spinner} {human_pos} {msg}",
        };
        bar(total, template).with_message(what)
    }

    /// The same for bytes.
    pub(crate) fn byte_progress(&self, total: Option<u64>) -> ProgressBar {
        match total {
            Some(_) => bar(total, "{wide_bar} {bytes}/{total_bytes}, {eta} left"),
            None => bar(total, "{spinner} {bytes}, {bytes_per_sec}"),
        }
    }
}

/// Indented JSON and a newline, with nothing in it that a terminal would act on.
pub(crate) fn to_json(value: &impl Serialize) -> Result<String> {
    let mut json = String::new();
    for c in serde_json::to_string_pretty(value)?.chars().chain(['\n']) {
        if c != '\n' && steers_terminals(c) {
            write!(json, "\\u{:04x}", u32::from(c))?;
        } else {
            json.push(c);
        }
    }
    Ok(json)
}

/// Text from elsewhere on one line, with nothing in it that a terminal would act on.
pub(crate) fn printable(text: impl Display) -> String {
    let mut safe = String::new();
    for c in text.to_string().chars() {
        if steers_terminals(c) {
            safe.extend(c.escape_default());
        } else {
            safe.push(c);
        }
    }
    safe
}

/// Control characters, line separators, and the marks that reorder or hide text.
fn steers_terminals(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{61c}' | '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{2069}')
}

/// If standard error is gone, there is nowhere left to say so.
fn say(text: impl Display) {
    let _ = write!(io::stderr(), "{text}");
}

fn bar(total: Option<u64>, template: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(template).expect("the templates here are valid");
    let bar = total.map_or_else(ProgressBar::no_length, ProgressBar::new);
    bar.with_style(style).with_finish(ProgressFinish::AndClear)
}

#[cfg(test)]
mod tests {
    use super::*;

    const HOSTILE: &str = "a\u{1b}[2J\r\n\u{9b}\u{202e}é";

    #[test]
    fn text_cannot_steer_a_terminal() {
        assert_eq!(printable(HOSTILE), r"a\u{1b}[2J\r\n\u{9b}\u{202e}é");
    }

    #[test]
    fn json_cannot_either_and_keeps_its_value() {
        let json = to_json(&HOSTILE).unwrap();
        assert_eq!(json.trim(), r#""a\u001b[2J\r\n\u009b\u202eé""#);
        assert_eq!(serde_json::from_str::<String>(&json).unwrap(), HOSTILE);
    }
}
