//! A KMS v2 plugin: encrypts a Kubernetes cluster's Secrets under a key that kemd holds.

mod key;
mod monitoring;
mod plugin;
mod socket;

#[allow(missing_docs, unreachable_pub, clippy::all, clippy::unwrap_used)]
mod v2 {
    include!(concat!(env!("OUT_DIR"), "/v2.rs"));
}

use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result};
use clap::Parser;
use kemd_proto::client::KeyName;
use kemd_proto::connection::Connection;
use tokio::net::TcpListener;
use tokio::signal::unix::{SignalKind, signal};
use tokio_stream::wrappers::UnixListenerStream;
use tonic::transport::Server;

use crate::key::Key;
use crate::monitoring::Monitoring;
use crate::plugin::Plugin;
use crate::v2::key_management_service_server::KeyManagementServiceServer;

/// Encrypts a Kubernetes cluster's Secrets under a key that kemd holds (KMS v2).
#[derive(Parser)]
// Two tries fit in the API server's default of 3 s.
#[command(version, mut_arg("timeout", |timeout| timeout.default_value("1200ms")))]
struct Arguments {
    /// The key's name
    #[arg(long, value_name = "NAME")]
    key: KeyName,
    /// The Unix socket that the API server calls
    #[arg(long, value_name = "PATH", default_value = "/run/kemd-kms/kms.sock")]
    socket: PathBuf,
    /// Where to serve /healthz, /readyz and /metrics
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:9465")]
    metrics_listen: SocketAddr,
    #[command(flatten)]
    connection: Connection,
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let Arguments {
        key,
        socket,
        metrics_listen,
        connection,
    } = Arguments::parse();
    tracing_subscriber::fmt()
        .with_ansi(false)
        .with_writer(std::io::stderr)
        .init();
    let (mut terminate, mut interrupt) = (
        signal(SignalKind::terminate())?,
        signal(SignalKind::interrupt())?,
    );

    let monitoring = Arc::new(Monitoring::new());
    let plugin = Plugin::new(Key::new(connection.client()?, key), monitoring.clone());
    let probes = (TcpListener::bind(metrics_listen).await)
        .with_context(|| format!("cannot listen on {metrics_listen}"))?;
    let listener = (socket::bind(&socket).await)
        .with_context(|| format!("cannot listen on {}", socket.display()))?;
    tokio::spawn(monitoring.serve(probes));
    tracing::info!(?socket, "listening");

    let service = KeyManagementServiceServer::new(plugin).max_decoding_message_size(MAX_REQUEST);
    // No call changes anything, so none needs to finish.
    tokio::select! {
        result = Server::builder().serve_with_incoming(service, UnixListenerStream::new(listener)) => result?,
        _ = terminate.recv() => {}
        _ = interrupt.recv() => {}
    }
    Ok(())
}

/// Above the API server's limits on a ciphertext, a key id and annotations together.
const MAX_REQUEST: usize = 64 << 10;
