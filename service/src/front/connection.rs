//! The life of one connection: handshake, calls, GOAWAY, and a deadline on each of them.
//!
//! tonic's own server is not used. Its TLS offers only HTTP/2, and its shutdown waits without limit
//! for a stalled peer.

use std::convert::Infallible;
use std::net::SocketAddr;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use hyper::service::service_fn;
use hyper_util::rt::{TokioExecutor, TokioIo, TokioTimer};
use hyper_util::server::conn::auto;
use tokio::io::{self, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpStream;
use tokio::time::{sleep, timeout};
use tokio_rustls::TlsAcceptor;
use tokio_rustls::server::TlsStream;
use tokio_util::task::AbortOnDropHandle;

use super::handler;
use super::lobby::Seat;
use super::peer::{Peer, Shared};
use crate::access::Session;
use crate::install::settings::Settings;
use crate::model::time::jittered;

pub(super) async fn serve(server: Arc<Shared>, socket: TcpStream, peer: SocketAddr, seat: Seat) {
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
    server: Arc<Shared>,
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
    let session = Session::new(peer, tls.peer_certificates().unwrap_or_default());
    let open = Open(Peer::new(server.clone(), session, seat, patience.0));
    if let Ok(caller) = app.access.authenticate(&open.0.session, None)
        && !open.0.admit(&caller.identity)
    {
        return Err("limit");
    }
    serve_calls(&open.0, stream).await;
    Ok(())
}

/// Tells the peer's calls when the connection has gone, as it may by eviction at any point.
struct Open(Arc<Peer>);

impl Drop for Open {
    fn drop(&mut self) {
        self.0.leave();
    }
}

/// A TLS 1.3 client starts to write before it learns that its certificate was refused. Closing on
/// those bytes would reset the connection, and lose the alert that says why.
async fn linger(mut socket: TcpStream) -> io::Result<u64> {
    socket.shutdown().await?;
    io::copy(&mut socket.take(64 << 10), &mut io::sink()).await
}

async fn serve_calls(peer: &Arc<Peer>, stream: TlsStream<BufReader<TcpStream>>) {
    let settings = &peer.shared.app.settings;
    let service =
        service_fn(|request| handler::handle(peer.begin_call(), request).map(Ok::<_, Infallible>));
    let builder = builder(settings);
    let mut http = pin!(builder.serve_connection(TokioIo::new(stream), service));
    // A task of its own, so that its timers are not polled each time the connection is.
    let ending = AbortOnDropHandle::new(tokio::spawn(until_old_or_idle(peer.clone())));
    tokio::select! {
        biased;
        _ = &mut http => return,
        _ = ending => peer.closing.cancel(),
    }

    http.as_mut().graceful_shutdown();
    // A shutdown has its own, shorter deadline for all connections.
    let grace = settings.timeouts.idle.0.max(settings.timeouts.request.0);
    tokio::select! {
        _ = http => {}
        // A graceful HTTP/2 close waits for the peer to answer a ping. One that has no call in
        // flight and does not answer is not waited for.
        () = peer.until_quiet(QUIET_TIME) => {}
        () = sleep(grace) => {}
    }
}

async fn until_old_or_idle(peer: Arc<Peer>) {
    tokio::select! {
        () = peer.closing.cancelled() => {}
        () = sleep(jittered(peer.shared.app.settings.timeouts.connection_age.0)) => {}
        () = peer.until_idle() => {}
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
        .max_pending_accept_reset_streams(MAX_UNSEEN_RESETS.max(settings.limits.streams as usize))
        .max_header_list_size(16 << 10)
        // An unread stream must leave room in the connection's window for the others.
        .initial_stream_window_size(512 << 10)
        .initial_connection_window_size(2 << 20)
        .max_frame_size(256 << 10)
        .max_send_buf_size(64 << 10)
        // gRPC has no use for it, and JSON replies bring their own.
        .auto_date_header(false)
        .keep_alive_interval(Duration::from_secs(60));
    builder
}

/// Left to itself, rustls reads 4 KiB with each system call.
const READ_SIZE: usize = 32 << 10;
/// Calls that were given up before we saw them. After a pause of ours, an honest client has sent
/// several rounds of those; past this number it is a flood, and the connection is closed.
const MAX_UNSEEN_RESETS: usize = 2048;
const QUIET_TIME: Duration = Duration::from_secs(1);
