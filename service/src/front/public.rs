//! The port for callers with no identity. It gives out published public keys, and nothing else.
//!
//! It is a port of its own, so that the API can go on demanding a certificate in its handshake, and
//! so that strangers cannot take the API's connections.

use std::convert::Infallible;
use std::net::IpAddr;
use std::sync::Arc;

use futures_util::FutureExt;
use http::header::{ACCESS_CONTROL_ALLOW_ORIGIN, ORIGIN, VARY};
use http::{HeaderValue, Request, Response};
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use tokio::net::TcpStream;
use tokio_rustls::TlsAcceptor;

use super::json::{Json, message};
use super::lobby::Lobby;
use super::protocol::Protocol;
use super::reply::Outgoing;
use crate::api::App;
use crate::limits::Reservation;
use crate::model::identity::Identity;
use crate::telemetry::outcome_name;

pub(super) async fn serve(app: Arc<App>, lobby: Lobby) {
    loop {
        let (socket, peer, seat) = lobby.accept().await;
        if !app.admit_handshake(peer.ip()) {
            continue;
        }
        let patience = app.settings.timeouts.header.0;
        let connection =
            tokio::time::timeout(patience, answer_once(app.clone(), socket, peer.ip()));
        tokio::spawn(async move {
            let seat = seat;
            seat.evicted.run_until_cancelled(connection).await;
        });
    }
}

async fn answer_once(app: Arc<App>, socket: TcpStream, address: IpAddr) -> anyhow::Result<()> {
    let acceptor = TlsAcceptor::from(app.access.public_tls_config());
    let stream = TokioIo::new(acceptor.accept(socket).await?);
    let service = service_fn(|request| handle(&app, address, request).map(Ok::<_, Infallible>));
    let mut http = http1::Builder::new();
    http.keep_alive(false).max_buf_size(16 << 10);
    Ok(http.serve_connection(stream, service).await?)
}

async fn handle(
    app: &App,
    address: IpAddr,
    request: Request<Incoming>,
) -> Response<Outgoing<Option<Reservation<Identity>>>> {
    let json = Json::of(&request);
    let result = async {
        app.admit_stranger(address)?;
        app.published_key(json.public_key_request()?).await
    };
    let result = result.await;
    let outcome = outcome_name(result.as_ref().map(drop).map_err(|error| error.reason));
    let counters = &app.telemetry.metrics.public_requests;
    counters.get_or_create(&[("outcome", outcome)]).inc();

    let (mut reply, memory) = match result {
        Ok((key, memory)) => (json.respond(Ok(message(&key))), Some(memory)),
        Err(error) => (json.respond(Err(error)), None),
    };
    let is_named = |origin: &&HeaderValue| {
        let mut named = app.settings.public.origins.iter();
        named.any(|named| named.0.as_bytes() == origin.as_bytes())
    };
    if let Some(origin) = request.headers().get(ORIGIN).filter(is_named) {
        (reply.headers_mut()).insert(ACCESS_CONTROL_ALLOW_ORIGIN, origin.clone());
    }
    (reply.headers_mut()).insert(VARY, HeaderValue::from_static("Origin"));
    reply.map(|content| Outgoing::new(content, memory))
}
