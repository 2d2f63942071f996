//! `/healthz`, `/readyz` and `/metrics`, and the counts behind them.

use std::convert::Infallible;
use std::future::ready;
use std::sync::Arc;
use std::time::{Duration, Instant};

use http::header::CONTENT_TYPE;
use http::{Request, Response, StatusCode};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use prometheus_client::encoding::prometheus_text::encode;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;
use tokio::net::TcpListener;
use tokio::sync::Semaphore;
use tokio::time::{sleep, timeout};
use tonic::{Code, Status};

pub(crate) struct Monitoring {
    registry: Registry,
    calls: Family<[(&'static str, String); 2], Counter>,
    durations: Family<[(&'static str, &'static str); 1], Histogram>,
    version: Gauge,
}

impl Monitoring {
    pub(crate) fn new() -> Self {
        let mut this = Self {
            registry: Registry::with_prefix("kemd_kms"),
            calls: Family::default(),
            durations: Family::new_with_constructor(|| {
                Histogram::new(exponential_buckets(0.001, 4.0, 7))
            }),
            version: Gauge::default(),
        };
        let Self {
            registry,
            calls,
            durations,
            version,
        } = &mut this;
        registry.register("requests", "Calls from the API server", calls.clone());
        registry.register("request_duration_seconds", "Their time", durations.clone());
        registry.register(
            "key_version",
            "The version in use; 0 unless the last Status succeeded",
            version.clone(),
        );
        this
    }

    pub(crate) async fn observe<T>(
        &self,
        operation: &'static str,
        call: impl Future<Output = Result<T, Status>>,
    ) -> Result<T, Status> {
        let started = Instant::now();
        let result = call.await;
        let code = result.as_ref().err().map_or(Code::Ok, Status::code);
        let labels = [
            ("operation", operation.into()),
            ("code", format!("{code:?}")),
        ];
        self.calls.get_or_create(&labels).inc();
        let seconds = started.elapsed().as_secs_f64();
        self.durations
            .get_or_create(&[("operation", operation)])
            .observe(seconds);
        result.inspect_err(|error| tracing::warn!(operation, cause = error.message(), "refused"))
    }

    pub(crate) fn set_version(&self, version: Option<u32>) {
        self.version.set(version.unwrap_or_default().into());
    }

    pub(crate) async fn serve(self: Arc<Self>, listener: TcpListener) {
        let room = Arc::new(Semaphore::new(MAX_CONNECTIONS));
        while let Ok(permit) = room.clone().acquire_owned().await {
            let Ok((socket, _)) = listener.accept().await else {
                sleep(PATIENCE).await;
                continue;
            };
            let this = self.clone();
            tokio::spawn(async move {
                let answer = |request: Request<_>| {
                    ready(Ok::<_, Infallible>(this.answer(request.uri().path())))
                };
                let mut builder = http1::Builder::new();
                let connection = (builder.keep_alive(false).max_buf_size(16 << 10))
                    .serve_connection(TokioIo::new(socket), service_fn(answer));
                drop((timeout(PATIENCE, connection).await, permit));
            });
        }
    }

    fn answer(&self, path: &str) -> Response<String> {
        let mut text = String::new();
        let (status, line) = match path {
            // Liveness ignores kemd: a restart would not bring it back.
            "/healthz" => (StatusCode::OK, "ok\n"),
            "/readyz" if self.version.get() > 0 => (StatusCode::OK, "ready\n"),
            "/readyz" => (
                StatusCode::SERVICE_UNAVAILABLE,
                "not ready: the last Status failed, or none has come\n",
            ),
            "/metrics" if encode(&mut text, &self.registry).is_ok() => (StatusCode::OK, ""),
            _ => (StatusCode::NOT_FOUND, "try /metrics, /healthz or /readyz\n"),
        };
        let reply = Response::builder().status(status);
        let reply = reply.header(CONTENT_TYPE, "text/plain; version=0.0.4; charset=utf-8");
        reply.body(text + line).expect("its parts are constants")
    }
}

const MAX_CONNECTIONS: usize = 16;
const PATIENCE: Duration = Duration::from_secs(2);
