//! The plain HTTP port: `/metrics`, `/healthz` and `/readyz`.

use std::convert::Infallible;
use std::future::ready;
use std::sync::Arc;

use http::{Response, StatusCode};
use http_body_util::Full;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use tokio::net::TcpListener;
use tonic::body::Body;

use super::lobby::Lobby;
use super::{accept, status};
use crate::api::App;

pub(super) async fn serve(listener: TcpListener, app: Arc<App>) {
    let lobby = Lobby::new(MAX_CONNECTIONS);
    loop {
        let (socket, _) = accept(&listener).await;
        let (seat, app) = (lobby.enter(), app.clone());
        tokio::spawn(async move {
            let service = service_fn(|request| {
                ready(Ok::<_, Infallible>(answer(&app, request.uri().path())))
            });
            let connection = http1::Builder::new()
                .keep_alive(false)
                .max_buf_size(16 << 10)
                .serve_connection(TokioIo::new(socket), service);
            seat.evicted
                .run_until_cancelled(tokio::time::timeout(
                    app.settings.timeouts.header.0,
                    connection,
                ))
                .await;
        });
    }
}

fn answer(app: &App, path: &str) -> Response<Body> {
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
    let mut response = status::reply(
        "text/plain; version=0.0.4; charset=utf-8",
        Body::new(Full::from(text)),
    );
    *response.status_mut() = code;
    response
}

const MAX_CONNECTIONS: usize = 128;
