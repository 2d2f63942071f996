//! `kemctl session`: both sides of a key exchange.

use std::path::PathBuf;

use anyhow::Result;
use base64ct::{Base64, Encoding};
use clap::{Args, Subcommand};
use kemd_formats::session::{Offer, SessionKeys};
use kemd_formats::{KeyName, text};
use kemd_proto::connection::Connection;
use serde_json::json;

use crate::console::Console;
use crate::exit::Exit;
use crate::files::{self, Access, Output};
use crate::public_key::Address;
use crate::table::Table;

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Print the keys of a new session, and write the offer for the other side
    Offer {
        #[command(flatten)]
        address: Address,
        /// Where to write the offer
        #[arg(long, short, value_name = "FILE")]
        out: PathBuf,
        #[command(flatten)]
        binding: Binding,
    },
    /// Print the keys of a session that the other side has offered
    Accept {
        /// The key that the offer must be for
        name: KeyName,
        /// The offer, as raw bytes, hex or base64
        #[arg(long = "in", short, value_name = "FILE", default_value = "-")]
        input: PathBuf,
        #[command(flatten)]
        binding: Binding,
    },
}

#[derive(Args)]
pub(crate) struct Binding {
    /// Text that is not sent, and must be the same on both sides
    #[arg(
        long,
        value_name = "TEXT",
        default_value = "",
        hide_default_value = true
    )]
    context: String,
}

impl Command {
    pub(crate) async fn run(self, connection: &Connection, console: &Console) -> Result<()> {
        match self {
            Self::Offer { out, .. } if files::is_standard(&out) => {
                Err(Exit::Invalid.because("the keys are printed, so --out must name a file"))
            }
            Self::Offer {
                address,
                out,
                binding,
            } => {
                let recipient = address.recipient(connection).await?;
                let (offer, keys) = recipient.offer_session(binding.context.as_bytes())?;
                Output::create(&out, Access::Usual)?.finish_with(&offer.to_bytes())?;
                show(&keys, console)
            }
            Self::Accept {
                name,
                input,
                binding,
            } => {
                let offer = Offer::parse(&text::decode_binary(&files::read(&input)?, &[])?)?;
                let (client, context) = (connection.client()?, binding.context.as_bytes());
                let keys = client.accept_session(name.as_str(), &offer, context);
                show(&keys.await?, console)
            }
        }
    }
}

fn show(keys: &SessionKeys, console: &Console) -> Result<()> {
    let [to_server, to_client] =
        [keys.to_server(), keys.to_client()].map(|key| Base64::encode_string(key));
    let table = Table::fields(&[("To server", &to_server), ("To client", &to_client)]);
    console.show(
        &json!({"toServer": to_server, "toClient": to_client}),
        table,
    )
}
