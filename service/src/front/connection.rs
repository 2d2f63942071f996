//! The life of one connection: handshake, calls, GOAWAY, and a deadline on each of them.
//!
//! tonic's own server is not used. Its TLS offers only HTTP/2, and its shutdown waits without limit
//! for a stalled peer.

use std::convert::Infallible;
use std::net::SocketAddr;
use std::pin::pin;
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures_util::FutureExt;
use hyper::service::service_fn;
use hyper_util::rt::{TokioExecutor, TokioIo, TokioTimer};
use hyper_util::server::conn::auto;
use parking_lot::Mutex;
use tokio::io::{self, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpStream;
use tokio::time::{sleep, timeout};
use tokio_rustls::TlsAcceptor;
use tokio_rustls::server::TlsStream;
use tokio_util::sync::CancellationToken;
use tokio_util::task::AbortOnDropHandle;

use super::Server;
use super::lobby::Seat;
use crate::access::Session;
use crate::install::settings::Settings;
use crate::limits::Reservation;
use crate::model::identity::Identity;
use crate::model::time::jittered;

pub(super) struct Connection {
    pub(super) server: Arc<Server>,
    pub(super) session: Arc<Session>,
    /// Set when the connection starts to close, so that its streams can end.
    pub(super) closing: CancellationToken,
    state: Mutex<State>,
}

struct State {
    place: Place,
    calls: usize,
    /// When the connection counts as idle, if it then has no calls.
    idle_at: Instant,
}

enum Place {
    Lobby { _seat: Seat },
    Admitted { _share: Reservation<Identity> },
}

/// Keeps its connection from counting as idle.
pub(super) struct Busy(pub(super) Arc<Connection>);

pub(super) async fn serve(server: Arc<Server>, socket: TcpStream, peer: SocketAddr, seat: Seat) {
    let (app, evicted) = (server.app.clone(), seat.evicted.clone());
    let metrics = &app.telemetry.metrics;
    metrics.connections.inc();
    let served = evicted
        .run_until_cancelled(handshake_and_serve(server, socket, peer, seat))
        .await;
    metrics.connections.dec();
    if let Err(cause) = served.unwrap_or(Err("limit")) {
        metrics
            .connections_refused
            .get_or_create(&[("cause", cause)])
            .inc();
    }
}

/// Returns the cause if the connection was refused.
async fn handshake_and_serve(
    server: Arc<Server>,
    socket: TcpStream,
    peer: SocketAddr,
    seat: Seat,
) -> Result<(), &'static str> {
    let (app, timeouts) = (&server.app, &server.app.settings.timeouts);
    let handshake = timeout(
        timeouts.handshake.0,
        TlsAcceptor::from(app.access.tls_config())
            .accept(BufReader::with_capacity(READ_SIZE, socket))
            .into_fallible(),
    );
    let Some(handshake) = server.draining.run_until_cancelled(handshake).await else {
        return Ok(());
    };
    let stream = match handshake.map_err(|_| "timeout")? {
        Ok(stream) => stream,
        Err((error, socket)) => {
            app.access.refusals.record(peer, &error);
            let _ = timeout(QUIET_TIME, linger(socket.into_inner())).await;
            return Err("handshake");
        }
    };

    let tls = stream.get_ref().1;
    // gRPC clients connect ahead of their first call. Others connect in order to make one.
    let patience = if tls.alpn_protocol() == Some(b"h2") {
        timeouts.idle
    } else {
        timeouts.header
    };
    let connection = Arc::new(Connection {
        session: Arc::new(Session::new(
            peer,
            tls.peer_certificates().unwrap_or_default(),
        )),
        closing: server.draining.child_token(),
        state: Mutex::new(State {
            place: Place::Lobby { _seat: seat },
            calls: 0,
            idle_at: Instant::now() + patience.0,
        }),
        server: server.clone(),
    });
    if let Ok(caller) = app.access.authenticate(&connection.session, None)
        && !connection.admit(&caller.identity)
    {
        return Err("limit");
    }
    connection.serve(stream).await;
    Ok(())
}

/// A TLS 1.3 client starts to write before it learns that its certificate was refused. Closing on
/// those bytes would reset the connection, and lose the alert that says why.
async fn linger(mut socket: TcpStream) -> io::Result<u64> {
    socket.shutdown().await?;
    io::copy(&mut socket.take(64 << 10), &mut io::sink()).await
}

impl Connection {
    /// Moves the connection out of the lobby, if the caller's share of connections allows.
    pub(super) fn admit(&self, identity: &Identity) -> bool {
        let mut state = self.state.lock();
        if let Place::Lobby { .. } = state.place {
            let Some(_share) = self.server.connections.reserve(identity, 1) else {
                return false;
            };
            state.place = Place::Admitted { _share };
        }
        true
    }

    async fn serve(self: Arc<Self>, stream: TlsStream<BufReader<TcpStream>>) {
        let settings = &self.server.app.settings;
        let service = service_fn(|request| {
            self.state.lock().calls += 1;
            super::handler::handle(Busy(self.clone()), request).map(Ok::<_, Infallible>)
        });
        let builder = builder(settings);
        let mut http = pin!(builder.serve_connection(TokioIo::new(stream), service));
        // A task of its own, so that its timers are not polled each time the connection is.
        let ending = AbortOnDropHandle::new(tokio::spawn(self.clone().until_old_or_idle()));
        let ended_by_peer = tokio::select! {
            biased;
            _ = &mut http => true,
            _ = ending => false,
        };
        self.closing.cancel();
        if ended_by_peer {
            return;
        }

        http.as_mut().graceful_shutdown();
        // A shutdown has its own, shorter deadline for all connections.
        let grace = settings.timeouts.idle.0.max(settings.timeouts.request.0);
        tokio::select! {
            _ = http => {}
            () = self.until_quiet() => {}
            () = sleep(grace) => {}
        }
    }

    async fn until_old_or_idle(self: Arc<Self>) {
        tokio::select! {
            () = self.closing.cancelled() => {}
            () = sleep(jittered(self.server.app.settings.timeouts.connection_age.0)) => {}
            () = self.until_idle() => {}
        }
    }

    async fn until_idle(&self) {
        let idle = self.server.app.settings.timeouts.idle.0;
        loop {
            let wait = match &*self.state.lock() {
                State {
                    calls: 0, idle_at, ..
                } => idle_at.saturating_duration_since(Instant::now()),
                _ => idle,
            };
            if wait.is_zero() {
                return;
            }
            sleep(wait).await;
        }
    }

    /// A graceful HTTP/2 close waits for the peer to answer a ping. One that has no call in flight
    /// and does not answer is not waited for.
    async fn until_quiet(&self) {
        let mut last = None;
        loop {
            let now = Some(&*self.state.lock())
                .filter(|state| state.calls == 0)
                .map(|state| state.idle_at);
            if now.is_some() && now == last {
                return;
            }
            last = now;
            sleep(QUIET_TIME).await;
        }
    }
}

impl Drop for Busy {
    fn drop(&mut self) {
        let mut state = self.0.state.lock();
        state.calls -= 1;
        state.idle_at = Instant::now() + self.0.server.app.settings.timeouts.idle.0;
    }
}

fn builder(settings: &Settings) -> auto::Builder<TokioExecutor> {
    let mut builder = auto::Builder::new(TokioExecutor::new());
    builder
        .http1()
        .timer(TokioTimer::new())
        .header_read_timeout(settings.timeouts.header.0)
        .max_buf_size(64 << 10);
    builder
        .http2()
        .timer(TokioTimer::new())
        .max_concurrent_streams(settings.limits.streams)
        .max_header_list_size(16 << 10)
        // An unread stream must leave room in the connection's window for the others.
        .initial_stream_window_size(512 << 10)
        .initial_connection_window_size(2 << 20)
        .max_frame_size(256 << 10)
        .max_send_buf_size(64 << 10)
        .auto_date_header(false)
        .keep_alive_interval(Duration::from_secs(60));
    builder
}

/// Left to itself, rustls reads 4 KiB with each system call.
const READ_SIZE: usize = 32 << 10;
const QUIET_TIME: Duration = Duration::from_secs(1);
