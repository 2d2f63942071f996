//! The command-line client of kemd.

#[expect(clippy::disallowed_types, reason = "domain keys are used offline")]
mod backup;
#[expect(clippy::disallowed_types, reason = "its keys are its own")]
mod bench;
#[expect(clippy::disallowed_types, reason = "domain keys are used offline")]
mod card;
mod console;
mod credentials;
mod envelopes;
mod exit;
mod files;
mod fleet;
mod information;
mod inspect;
mod kat;
mod kem;
mod key;
mod master_key;
mod policy;
mod public_key;
mod session;
mod table;

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};
use kemd_proto::connection::Connection;

use console::Console;

/// Manage and use the keys of a kemd service.
#[derive(Parser)]
#[command(name = "kemctl", version, max_term_width = 100, after_long_help = exit::HELP)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    connection: Connection,
    #[command(flatten)]
    console: Console,
}

#[derive(Subcommand)]
enum Command {
    /// Create, inspect, rotate and retire keys
    #[command(subcommand)]
    Key(key::Command),
    /// Make the keys match a file; it never destroys anything
    Apply(fleet::Apply),
    /// Write the keys' settings as a file for `apply`
    Export(fleet::Export),
    /// Say which keys and versions need attention, or who may use a key
    Report(fleet::Report),
    /// Check or explain a policy file (offline)
    #[command(subcommand)]
    Policy(policy::Command),
    /// Make a shared secret and its ciphertext
    Encapsulate(kem::Encapsulate),
    /// Recover the shared secret in a ciphertext
    Decapsulate(kem::Decapsulate),
    /// Encrypt a file or pipe of any size to a key
    Seal(envelopes::Seal),
    /// Decrypt a sealed file or an envelope
    Open(envelopes::Open),
    /// Move sealed files or envelopes to a primary version
    Rewrap(envelopes::Rewrap),
    /// Have the service make a random key, and its envelope
    DataKey(envelopes::DataKey),
    /// Derive the same keys on two sides
    #[command(subcommand)]
    Session(session::Command),
    /// Say what an envelope, a sealed file or a key file is, and whose (offline)
    Inspect(inspect::Inspect),
    /// Make, verify and restore backups
    #[command(subcommand)]
    Backup(backup::Command),
    /// Generate and rotate the key that protects stored keys
    #[command(subcommand)]
    MasterKey(master_key::Command),
    /// Issue, renew and revoke certificates of the local CA (offline)
    #[command(subcommand)]
    Credentials(credentials::Command),
    /// Enrol cards for sealed keys (offline)
    #[command(subcommand)]
    Card(card::Command),
    /// Show the health of the service and its devices
    Status,
    /// Show who the service takes you for, and what you may do
    Whoami,
    /// List the algorithms with their sizes, standing and known weaknesses
    Algorithms,
    /// Print known answers from NIST's generator (offline)
    Kat(kat::Kat),
    /// Time the software driver on this machine (offline)
    Bench(bench::Bench),
    /// Print a completion script for a shell
    Completions {
        /// The shell to complete for
        shell: clap_complete::Shell,
    },
}

fn main() -> ExitCode {
    let cli = Cli::parse();
    let console = cli.console;
    exit::report(&console, run(cli))
}

/// Commands do blocking I/O on this thread; one worker serves connections and signals meanwhile.
#[tokio::main(worker_threads = 1)]
async fn run(cli: Cli) -> Result<()> {
    files::clean_up_on_signal()?;
    let (connection, console) = (&cli.connection, &cli.console);
    match cli.command {
        Command::Key(command) => command.run(connection, console).await,
        Command::Apply(command) => command.run(&connection.client()?, console).await,
        Command::Export(command) => command.run(&connection.client()?).await,
        Command::Report(command) => command.run(&connection.client()?, console).await,
        Command::Policy(command) => command.run(console),
        Command::Encapsulate(command) => command.run(connection, console).await,
        Command::Decapsulate(command) => command.run(connection, console).await,
        Command::Seal(command) => command.run(connection, console).await,
        Command::Open(command) => command.run(connection, console).await,
        Command::Rewrap(command) => command.run(connection, console).await,
        Command::DataKey(command) => command.run(&connection.client()?, console).await,
        Command::Session(command) => command.run(connection, console).await,
        Command::Inspect(command) => command.run(console),
        Command::Backup(command) => command.run(connection, console).await,
        Command::MasterKey(command) => command.run(connection, console).await,
        Command::Credentials(command) => command.run(console),
        Command::Status => information::status(&connection.client()?, console).await,
        Command::Whoami => information::whoami(&connection.client()?, console).await,
        Command::Algorithms => information::algorithms(&connection.client()?, console).await,
        Command::Card(command) => command.run(console),
        Command::Kat(command) => command.run(console),
        Command::Bench(command) => command.run(console),
        Command::Completions { shell } => {
            // The generator panics if it cannot write, so it does not get the pipe itself.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "kemctl", &mut script);
            Ok(io::stdout().write_all(&script)?)
        }
    }
}
