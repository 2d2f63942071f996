//! `kemctl seal`, `open` and `rewrap`. Of a sealed file, only the envelope goes to the service.

use std::io::{self, BufReader, Read};
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Args;
use indicatif::{ProgressBar, ProgressBarIter};
use kemd_formats::hpke::{Aead, Kdf};
use kemd_formats::sealed_file::{self, DataKey};
use kemd_formats::stream::CHUNK_LEN;
use kemd_formats::{Envelope, text};
use kemd_proto::v1;

use crate::connection::Connection;
use crate::console::Console;
use crate::exit::Exit;
use crate::files::{Access, Input, Output};
use crate::public_key::Address;

#[derive(Args)]
struct Pipe {
    /// What to read
    #[arg(long = "in", short, value_name = "FILE", default_value = "-")]
    input: PathBuf,
    /// Where to write. A file is replaced only once all has gone well, so it may be the input
    #[arg(long, short, value_name = "FILE", default_value = "-")]
    out: PathBuf,
    /// Text that is not stored, and must be the same to seal, open and rewrap. Not a secret
    #[arg(
        long,
        visible_alias = "aad",
        value_name = "TEXT",
        default_value = "",
        hide_default_value = true
    )]
    context: String,
}

#[derive(Args)]
pub(crate) struct Seal {
    #[command(flatten)]
    address: Address,
    #[command(flatten)]
    pipe: Pipe,
    /// Write a bare envelope, as the Open call takes it, for up to 4 MiB
    #[arg(long)]
    envelope: bool,
    /// hkdf-sha256, hkdf-sha384, hkdf-sha512, shake128, shake256, turboshake128 or turboshake256
    #[arg(long, default_value_t)]
    kdf: Kdf,
    /// The envelope's cipher: aes-256-gcm, aes-128-gcm or chacha20-poly1305
    #[arg(long, default_value_t)]
    aead: Aead,
}

impl Seal {
    pub(crate) async fn run(self, connection: &Connection, console: &Console) -> Result<()> {
        let mut input = Input::open(&self.pipe.input)?;
        let mut output = Output::create_binary(&self.pipe.out, Access::Usual)?;
        let recipient = self.address.recipient(connection).await?;
        let seal =
            |aad: &[u8], plaintext: &[u8]| recipient.seal_with(self.kdf, self.aead, aad, plaintext);
        let context = self.pipe.context.as_bytes();

        if self.envelope {
            let plaintext = input.read_rest(&[])?;
            if plaintext.len() > MAX_ENVELOPE_PLAINTEXT {
                return Err(
                    Exit::Invalid.because("an envelope holds at most 4 MiB; leave out --envelope")
                );
            }
            return output.finish_with(&seal(context, &plaintext)?.to_bytes());
        }
        let data_key = DataKey::generate();
        let envelope = seal(&sealed_file::envelope_aad(context), data_key.as_bytes())?;
        sealed_file::write_header(&envelope, &mut output)?;
        data_key.seal_body(with_progress(input, &output, console), &mut output)?;
        output.commit()
    }
}

#[derive(Args)]
pub(crate) struct Open {
    #[command(flatten)]
    pipe: Pipe,
}

impl Open {
    pub(crate) async fn run(self, connection: &Connection, console: &Console) -> Result<()> {
        let sealed = Sealed::read(&self.pipe)?;
        let mut output = Output::create(&self.pipe.out, Access::Private)?;
        let plaintext = connection
            .client()?
            .open(&sealed.envelope, &sealed.aad)
            .await?;
        let Some(body) = sealed.body else {
            return output.finish_with(&plaintext);
        };
        let body = with_progress(body, &output, console);
        copy(
            DataKey::from_plaintext(&plaintext)?.open_body(body),
            &mut output,
        )?;
        output.commit()
    }
}

#[derive(Args)]
pub(crate) struct Rewrap {
    #[command(flatten)]
    pipe: Pipe,
    /// Consent to a primary version whose private key was made outside the service
    #[arg(long)]
    allow_imported: bool,
    /// Consent to a primary version whose algorithm has a lower status or category
    #[arg(long)]
    allow_weaker: bool,
    /// Check that the service would do it, and write nothing
    #[arg(long)]
    dry_run: bool,
}

impl Rewrap {
    pub(crate) async fn run(self, connection: &Connection, console: &Console) -> Result<()> {
        let sealed = Sealed::read(&self.pipe)?;
        let request = v1::RewrapRequest {
            envelope: sealed.envelope.to_bytes().into(),
            aad: sealed.aad.into(),
            allow_imported: self.allow_imported,
            allow_weaker: self.allow_weaker,
        };
        let envelope = Envelope::parse(&connection.client()?.call(request).await?.envelope)?;
        let [from, to] = [&sealed.envelope, &envelope].map(|envelope| {
            format!(
                "version {} ({})",
                envelope.version(),
                envelope.suite().algorithm()
            )
        });
        let name = envelope.key_name();
        if self.dry_run {
            console.note(format_args!(
                "dry run: would move from {from} to {to} of {name}"
            ));
            return Ok(());
        }

        let mut output = Output::create_binary(&self.pipe.out, Access::Usual)?;
        if let Some(body) = sealed.body {
            sealed_file::write_header(&envelope, &mut output)?;
            copy(with_progress(body, &output, console), &mut output)?;
            output.commit()?;
        } else {
            output.finish_with(&envelope.to_bytes())?;
        }
        console.note(format_args!("moved from {from} to {to} of {name}"));
        Ok(())
    }
}

/// A sealed file read up to its body, or a bare envelope as raw bytes, hex or base64.
struct Sealed {
    envelope: Envelope,
    aad: Vec<u8>,
    body: Option<Input>,
}

impl Sealed {
    fn read(pipe: &Pipe) -> Result<Self> {
        let mut input = Input::open(&pipe.input)?;
        let mut start = Vec::new();
        (&mut input)
            .take(sealed_file::MAGIC.len() as u64)
            .read_to_end(&mut start)?;
        let context = pipe.context.as_bytes();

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

fn with_progress(input: Input, output: &Output, console: &Console) -> ProgressBarIter<Input> {
    // A bar would overwrite plaintext that goes to the same terminal.
    let bar = if output.is_terminal() {
        ProgressBar::hidden()
    } else {
        console.byte_progress(input.len())
    };
    bar.wrap_read(input)
}

fn copy(input: impl Read, output: &mut Output) -> io::Result<u64> {
    io::copy(&mut BufReader::with_capacity(CHUNK_LEN, input), output)
}

const NOT_SEALED: &str = "it is not a sealed file";
/// So that the envelope fits in an Open request on either protocol.
const MAX_ENVELOPE_PLAINTEXT: usize = 4 << 20;
