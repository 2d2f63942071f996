//! `kemctl seal`.

use std::io::Write;

use anyhow::Result;
use base64::prelude::*;
use bytes::Bytes;
use clap::Args;
use kemd_formats::hpke::{Aead, Kdf};
use kemd_formats::sealed_file::{self, DataKey};
use kemd_formats::{Envelope, text};
use kemd_proto::connection::Connection;
use kemd_proto::{MAX_BATCH_ITEMS, v1};
use zeroize::Zeroizing;

use super::input::{Pipe, with_progress};
use crate::console::Console;
use crate::exit::Exit;
use crate::files::{self, Access, Input, Output};
use crate::public_key::Address;

#[derive(Args)]
pub(crate) struct Seal {
    #[command(flatten)]
    address: Address,
    #[command(flatten)]
    pipe: Pipe,
    /// Write a bare envelope, as the Open call takes it, for up to 4 MiB
    #[arg(long)]
    envelope: bool,
    /// Have the service make the envelope. It then needs the seal right, not public-key
    #[arg(long, conflicts_with = "public_key")]
    remote: bool,
    /// Have the service seal each line apart, and print each envelope as a line of base64
    #[arg(long, requires = "remote", conflicts_with_all = ["version", "fingerprint", "kdf", "aead"])]
    lines: bool,
    /// hkdf-sha256, hkdf-sha384, hkdf-sha512, shake128, shake256, turboshake128 or turboshake256
    #[arg(long, default_value_t)]
    kdf: Kdf,
    /// The envelope's cipher: aes-256-gcm, aes-128-gcm or chacha20-poly1305
    #[arg(long, default_value_t)]
    aead: Aead,
}

impl Seal {
    pub(crate) async fn run(self, connection: &Connection, console: &Console) -> Result<()> {
        if self.lines {
            return self.seal_lines(connection).await;
        }
        let mut input = Input::open(&self.pipe.input)?;
        let mut output = Output::create_binary(&self.pipe.out, Access::Usual)?;
        let recipient = match self.remote {
            true => None,
            false => Some(self.address.recipient(connection).await?),
        };
        let seal = async |aad: &[u8], plaintext: &[u8]| match &recipient {
            Some(recipient) => Ok(recipient.seal_with(self.kdf, self.aead, aad, plaintext)?),
            None => self.seal_remotely(connection, aad, plaintext).await,
        };
        let context = self.pipe.context.as_bytes();

        if self.envelope {
            let plaintext = input.read_rest(&[])?;
            if plaintext.len() > MAX_ENVELOPE_PLAINTEXT {
                return Err(
                    Exit::Invalid.because("an envelope holds at most 4 MiB; leave out --envelope")
                );
            }
            return output.finish_with(&seal(context, &plaintext).await?.to_bytes());
        }
        let data_key = DataKey::generate();
        let envelope = seal(&sealed_file::envelope_aad(context), data_key.as_bytes()).await?;
        sealed_file::write_header(&envelope, &mut output)?;
        data_key.seal_body(with_progress(input, &output, console), &mut output)?;
        output.commit()
    }

    async fn seal_remotely(
        &self,
        connection: &Connection,
        aad: &[u8],
        plaintext: &[u8],
    ) -> Result<Envelope> {
        let request = v1::SealRequest {
            name: self.name(),
            plaintext: Bytes::from_owner(Zeroizing::new(plaintext.to_vec())),
            aad: Bytes::copy_from_slice(aad),
            version: self.address.version.unwrap_or_default(),
            kdf: self.kdf.to_string(),
            aead: self.aead.to_string(),
        };
        let envelope = Envelope::parse(&connection.client()?.call(request).await?.envelope)?;
        self.address.check_fingerprint(envelope.fingerprint())?;
        Ok(envelope)
    }

    async fn seal_lines(&self, connection: &Connection) -> Result<()> {
        let text = Bytes::from_owner(text::decode_text(&files::read(&self.pipe.input)?)?);
        let mut output = Output::create(&self.pipe.out, Access::Usual)?;
        let (client, aad) = (connection.client()?, Bytes::from(self.pipe.context.clone()));
        let item = |line: &str| (text.slice_ref(line.as_bytes()), aad.clone());
        let mut lines = str::from_utf8(&text)?.lines();
        // A batch at a time, since an envelope is far longer than most lines.
        while let items @ [_, ..] =
            &Vec::from_iter(lines.by_ref().take(MAX_BATCH_ITEMS).map(item))[..]
        {
            for envelope in client.seal_all(&self.name(), items).await? {
                writeln!(output, "{}", BASE64_STANDARD.encode(envelope?.to_bytes()))?;
            }
        }
        output.commit()
    }

    fn name(&self) -> String {
        let name = self.address.name.as_ref();
        name.map(ToString::to_string).unwrap_or_default()
    }
}

/// So that the envelope fits in an Open request on either protocol.
const MAX_ENVELOPE_PLAINTEXT: usize = 4 << 20;
