//! The plain HTTP port: `/metrics`, `/healthz`, `/readyz` and `grpc.health.v1`.

use std::convert::Infallible;
use std::sync::Arc;

use futures_util::FutureExt;
use http::{Request, Response, StatusCode};
use hyper::body::Incoming;
use hyper::service::service_fn;
use hyper_util::rt::{TokioExecutor, TokioIo};
use hyper_util::server::conn::auto;
use tokio::sync::Semaphore;

use super::grpc::health;
use super::lobby::Lobby;
use super::peer::{MAX_HEALTH_CHECKS, Shared};
use super::reply::{self, Outgoing, Reply};
use crate::api::App;

pub(super) async fn serve(shared: Arc<Shared>, lobby: Lobby) {
    let mut builder = auto::Builder::new(TokioExecutor::new());
    builder.http1().keep_alive(false).max_buf_size(16 << 10);
    builder
        .http2()
        .max_concurrent_streams(MAX_STREAMS)
        .max_header_list_size(16 << 10)
        .initial_connection_window_size(64 << 10);
    loop {
        let (socket, _, seat) = lobby.accept().await;
        let (shared, builder) = (shared.clone(), builder.clone());
        tokio::spawn(async move {
            let room = Arc::new(Semaphore::new(MAX_HEALTH_CHECKS));
            let service = service_fn(|request| {
                handle(shared.clone(), room.clone(), request).map(Ok::<_, Infallible>)
            });
            let connection = builder.serve_connection(TokioIo::new(socket), service);
            let connection =
                tokio::time::timeout(shared.app.settings.timeouts.header.0, connection);
            seat.evicted.run_until_cancelled(connection).await;
        });
    }
}

async fn handle(
    shared: Arc<Shared>,
    room: Arc<Semaphore>,
    request: Request<Incoming>,
) -> Response<Outgoing<()>> {
    let reply = match health::Check::of(&request) {
        // Checks go on during a drain, and then say NOT_SERVING.
        Some(check) => {
            (check.answer(&shared, &room, &Default::default(), request.into_body())).await
        }
        None => reply::for_method(request.method(), answer(&shared.app, request.uri().path())),
    };
    reply.map(|content| Outgoing::new(content, ()))
}

fn answer(app: &App, path: &str) -> Reply {
    let (code, text) = match path {
        "/metrics" => (StatusCode::OK, app.metrics()),
        // Liveness ignores the store and the devices: a restart would not mend them.
        "/healthz" => (StatusCode::OK, "ok\n".into()),
        "/readyz" => match app.why_unready() {
            None => (StatusCode::OK, "ready\n".into()),
            Some(cause) => (
                StatusCode::SERVICE_UNAVAILABLE,
                format!("not ready: {cause}\n"),
            ),
        },
        _ => (
            StatusCode::NOT_FOUND,
            "try /metrics, /healthz or /readyz\n".into(),
        ),
    };
    let mut response = reply::typed("text/plain; version=0.0.4; charset=utf-8", text);
    *response.status_mut() = code;
    response
}

/// Each could be holding an unread page of metrics.
const MAX_STREAMS: u32 = 2;
