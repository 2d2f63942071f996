//! The network: TLS connections, the two protocols on them, and the plain port for probes.

mod body;
mod connection;
mod grpc;
mod handler;
mod health;
mod json;
mod lobby;
mod probes;
mod status;

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use tokio::net::{TcpListener, TcpStream};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

#[cfg(any(test, feature = "fuzzing"))]
pub(crate) use self::json::parse_body;
use self::lobby::Lobby;
use crate::api::App;
use crate::limits::Budget;
use crate::model::identity::Identity;

pub(crate) struct Server {
    app: Arc<App>,
    grpc: grpc::Services,
    routes: json::Router,
    request_ids: handler::RequestIds,
    lobby: Arc<Lobby>,
    /// The connections whose caller is known.
    connections: Arc<Budget<Identity>>,
    draining: CancellationToken,
    /// Connections, and changes that outlive them.
    tasks: TaskTracker,
}

impl Server {
    pub(crate) fn start(
        app: Arc<App>,
        api: TcpListener,
        probes: TcpListener,
    ) -> anyhow::Result<Arc<Self>> {
        let limit = app.settings.limits.connections;
        let server = Arc::new(Self {
            grpc: grpc::Services::new()?,
            routes: json::Router::new()?,
            request_ids: handler::RequestIds::new(),
            lobby: Lobby::new(limit as usize / 2),
            connections: Budget::new(limit),
            draining: CancellationToken::new(),
            tasks: TaskTracker::new(),
            app,
        });
        tokio::spawn(probes::serve(probes, server.app.clone()));
        tokio::spawn(
            server
                .draining
                .clone()
                .run_until_cancelled_owned(server.clone().serve(api)),
        );
        Ok(server)
    }

    /// Takes no more connections, and asks the open ones to finish. Returns when they have.
    pub(crate) async fn drain(&self) {
        self.draining.cancel();
        self.tasks.close();
        self.tasks.wait().await;
    }

    async fn serve(self: Arc<Self>, listener: TcpListener) {
        loop {
            let (socket, peer) = accept(&listener).await;
            self.tasks.spawn(connection::serve(
                self.clone(),
                socket,
                peer,
                self.lobby.enter(),
            ));
        }
    }
}

async fn accept(listener: &TcpListener) -> (TcpStream, SocketAddr) {
    loop {
        match listener.accept().await {
            Ok((socket, peer)) if socket.set_nodelay(true).is_ok() => return (socket, peer),
            Ok(_) => {}
            // Such as running out of files, which passes when a connection closes.
            Err(error) => {
                tracing::warn!(%error, "cannot accept a connection");
                tokio::time::sleep(Duration::from_millis(100)).await;
            }
        }
    }
}
