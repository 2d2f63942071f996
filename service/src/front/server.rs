//! Accepts connections on each port, and drains them at the end.

use std::sync::Arc;

use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use super::capacity::Capacity;
use super::grpc::health;
use super::lobby::Lobby;
use super::peer::Shared;
use super::{connection, probes, public};
use crate::api::App;
use crate::limits::Budget;

pub(crate) struct Server(Arc<Shared>);

impl Server {
    pub(crate) fn start(
        app: Arc<App>,
        api: TcpListener,
        probes: TcpListener,
        public: Option<TcpListener>,
    ) -> anyhow::Result<Self> {
        let capacity = Capacity::of_this_process(&app.settings)?;
        let shared = Arc::new(Shared {
            readiness: health::follow(app.clone()),
            connections: Budget::new(capacity.identified),
            draining: CancellationToken::new(),
            tasks: TaskTracker::new(),
            app,
        });
        tokio::spawn(probes::serve(
            shared.clone(),
            Lobby::new(probes, capacity.probes),
        ));
        if let Some(listener) = public {
            let serving =
                public::serve(shared.app.clone(), Lobby::new(listener, capacity.strangers));
            tokio::spawn(shared.draining.clone().run_until_cancelled_owned(serving));
        }
        let serving = serve(shared.clone(), Lobby::new(api, capacity.unidentified));
        tokio::spawn(shared.draining.clone().run_until_cancelled_owned(serving));
        Ok(Self(shared))
    }

    /// Takes no more connections, and asks the open ones to finish. Returns when they have.
    pub(crate) async fn drain(&self) {
        self.0.draining.cancel();
        self.0.tasks.close();
        self.0.tasks.wait().await;
    }
}

async fn serve(shared: Arc<Shared>, lobby: Lobby) {
    loop {
        let (socket, peer, seat) = lobby.accept().await;
        (shared.tasks).spawn(connection::serve(shared.clone(), socket, peer, seat));
    }
}
