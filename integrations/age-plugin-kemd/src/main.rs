//! Lets age and sops decrypt with an `x-wing` key that kemd holds.

mod address;
mod service;
mod stanza;
mod unwrap;
mod wrap;

use std::io;

use age_plugin::PluginHandler;
use clap::Parser;
use kemd_proto::client::KeyName;
use kemd_proto::connection::Connection;

use crate::address::Address;
use crate::service::Service;
use crate::unwrap::Unwrapper;
use crate::wrap::Wrapper;

/// Lets age and sops decrypt with an x-wing key that kemd holds.
///
/// age starts the plugin without flags, so name the service in the KEMCTL_ variables.
#[derive(Parser)]
#[command(version, arg_required_else_help = true)]
struct Arguments {
    /// Print an identity file for this key, with its short recipient. Neither is secret
    #[arg(long, value_name = "NAME", required_unless_present = "age_plugin")]
    identity: Option<KeyName>,
    /// Use this version alone, in place of trying each
    #[arg(long, value_name = "N", requires = "identity")]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    key_version: Option<u32>,
    /// The exchange that age wants to have
    #[arg(long, hide = true, conflicts_with = "identity")]
    age_plugin: Option<String>,
    #[command(flatten)]
    connection: Connection,
}

fn main() -> anyhow::Result<()> {
    let arguments = Arguments::parse();
    if let Some(name) = arguments.identity {
        let version = arguments.key_version;
        let address = Address { name, version }.to_bytes();
        age_plugin::print_new_identity("kemd", &address, &address);
        return Ok(());
    }
    let exchange = arguments.age_plugin.unwrap_or_default();
    Ok(age_plugin::run_state_machine(
        &exchange,
        Service::new(arguments.connection)?,
    )?)
}

impl PluginHandler for Service {
    type RecipientV1 = Wrapper;
    type IdentityV1 = Unwrapper;

    fn recipient_v1(self) -> io::Result<Wrapper> {
        Ok(Wrapper::new(self))
    }

    fn identity_v1(self) -> io::Result<Unwrapper> {
        Ok(Unwrapper::new(self))
    }
}
