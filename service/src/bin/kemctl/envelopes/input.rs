//! Sealed files and envelopes, as the commands that take them read them.

use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::Args;
use indicatif::{ProgressBar, ProgressBarIter};
use kemd_formats::stream::CHUNK_LEN;
use kemd_formats::{Envelope, sealed_file, text};

use crate::console::Console;
use crate::exit::Exit;
use crate::files::{Input, Output};

#[derive(Args)]
pub(super) struct Pipe {
    /// What to read
    #[arg(long = "in", short, value_name = "FILE", default_value = "-")]
    pub(super) input: PathBuf,
    /// Where to write. A file is replaced only once all has gone well, so it may be the input
    #[arg(long, short, value_name = "FILE", default_value = "-")]
    pub(super) out: PathBuf,
    /// Text that is not stored, and must be the same to seal, open and rewrap. Not a secret
    #[arg(
        long,
        visible_alias = "aad",
        value_name = "TEXT",
        default_value = "",
        hide_default_value = true
    )]
    pub(super) context: String,
}

/// A sealed file read up to its body, or a bare envelope as raw bytes, hex or base64.
pub(super) struct Sealed {
    pub(super) envelope: Envelope,
    pub(super) aad: Vec<u8>,
    pub(super) body: Option<Input>,
}

impl Sealed {
    pub(super) fn read(path: &Path, context: &str) -> Result<Self> {
        let mut input = Input::open(path)?;
        let mut start = Vec::new();
        (&mut input)
            .take(sealed_file::MAGIC.len() as u64)
            .read_to_end(&mut start)?;
        let context = context.as_bytes();

        if start == sealed_file::MAGIC {
            let envelope = sealed_file::read_header(start.chain(&mut input));
            return Ok(Self {
                envelope: envelope.with_context(|| format!("cannot use {}", input.name))?,
                aad: sealed_file::envelope_aad(context),
                body: Some(input),
            });
        }
        let bytes = input.read_rest(&start).context(NOT_SEALED)?;
        let envelope = text::decode_binary(&bytes, &[]).and_then(|bytes| Envelope::parse(&bytes));
        let envelope = envelope.map_err(|error| {
            Exit::Damaged.because(format!(
                "cannot use {}: {NOT_SEALED}, nor an envelope ({error})",
                input.name
            ))
        })?;
        Ok(Self {
            envelope,
            aad: context.to_vec(),
            body: None,
        })
    }
}

pub(super) fn with_progress(
    input: Input,
    output: &Output,
    console: &Console,
) -> ProgressBarIter<Input> {
    // A bar would overwrite plaintext that goes to the same terminal.
    let bar = if output.is_terminal() {
        ProgressBar::hidden()
    } else {
        console.byte_progress(input.len())
    };
    bar.wrap_read(input)
}

pub(super) fn copy(input: impl Read, output: &mut Output) -> io::Result<u64> {
    io::copy(&mut BufReader::with_capacity(CHUNK_LEN, input), output)
}

const NOT_SEALED: &str = "it is not a sealed file";
