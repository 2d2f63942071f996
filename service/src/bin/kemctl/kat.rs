//! `kemctl kat`: known answers, to compare with other implementations.

use std::io::{self, BufWriter, Write};

use anyhow::Result;
use clap::Args;
use kemd::BackendChoice;
use kemd_core::{Algorithm, kat};

use crate::console::Console;

#[derive(Args)]
pub(crate) struct Kat {
    /// A name from `kemctl algorithms`
    #[arg(long, short)]
    algorithm: Algorithm,
    /// How many cases
    #[arg(long, value_name = "N", default_value_t = 1)]
    count: usize,
    /// The kernels to use
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    backend: BackendChoice,
}

impl Kat {
    /// Prints JSON, or NIST's response file. Cases can take megabytes, so none is kept.
    pub(crate) fn run(self, console: &Console) -> Result<()> {
        let backend = self.backend.get()?;
        let mut out = BufWriter::new(io::stdout().lock());
        let json = console.wants_json();
        if json {
            write!(out, r#"{{"cases":["#)?;
        } else {
            writeln!(out, "# {}", self.algorithm)?;
        }
        for case in kat::cases(self.algorithm, backend).take(self.count) {
            let kat::Case {
                count,
                seed,
                pk,
                sk,
                ct,
                ss,
                ..
            } = case?;
            let fields = [
                ("seed", seed),
                ("pk", pk),
                ("sk", sk),
                ("ct", ct),
                ("ss", ss),
            ];
            if json {
                let separator = if count == 0 { "" } else { "," };
                write!(out, "{separator}\n{{\"count\":{count}")?;
                for (name, bytes) in fields {
                    write!(out, r#","{name}":"{}""#, hex::encode(bytes))?;
                }
                write!(out, "}}")?;
            } else {
                writeln!(out, "\ncount = {count}")?;
                for (name, bytes) in fields {
                    writeln!(out, "{name} = {}", hex::encode_upper(bytes))?;
                }
            }
        }
        if json {
            writeln!(out, "\n]}}")?;
        }
        Ok(out.flush()?)
    }
}
