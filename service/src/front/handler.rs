//! What happens to every request, whatever its protocol: admission, body, deadline, report.

use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use http::header::AUTHORIZATION;
use http::{HeaderMap, HeaderName, HeaderValue, Request, Response};
use hyper::body::Incoming;
use tonic::body::Body;

use super::connection::{Busy, Connection};
use super::{body, grpc, json, status};
use crate::api::{Arrival, Call, Kind, Operation};
use crate::model::error::Result;
use crate::telemetry::TraceParent;

/// Where a request is going.
enum Target {
    Grpc(grpc::Target),
    Json(Result<json::Target>),
}

pub(super) async fn handle(busy: Busy, request: Request<Incoming>) -> Response<Body> {
    let (connection, headers) = (&busy.0, request.headers());
    let server = &connection.server;
    let is_grpc = grpc::is_grpc(headers);
    let (target, protocol) = match is_grpc {
        true => (Target::Grpc(grpc::Target::of(request.uri().path())), "grpc"),
        false => (
            Target::Json(server.routes.find(request.method(), request.uri().path())),
            "http",
        ),
    };
    let (started, longest) = (Instant::now(), server.app.settings.timeouts.request.0);
    let request_id = server.request_ids.of(headers);
    let arrival = Arrival {
        operation: target.operation(),
        protocol,
        request_id: request_id.clone(),
        trace_parent: TraceParent::from_headers(headers),
        session: connection.session.clone(),
        authorization: headers.get(AUTHORIZATION).cloned(),
        started,
        deadline: started + grpc_timeout(headers).map_or(longest, |timeout| timeout.min(longest)),
    };

    let (call, result) = match server.app.admit(arrival).map(Arc::new) {
        Ok(call) => {
            connection.admit(call.identity());
            let result = answer(connection, &call, target, request).await;
            (
                Some(call.clone()),
                result.inspect_err(|error| call.settle(Err(error.reason))),
            )
        }
        Err(error) => (None, Err(body::discard_for(error, request).await)),
    };
    let mut response = result.unwrap_or_else(|error| {
        if is_grpc {
            status::grpc(error).into_http()
        } else {
            status::json(error)
        }
    });
    response.headers_mut().insert(REQUEST_ID, request_id);
    response.map(|body| body::holding(body, (call, busy)))
}

async fn answer(
    connection: &Arc<Connection>,
    call: &Arc<Call>,
    target: Target,
    request: Request<Incoming>,
) -> Result<Response<Body>> {
    let server = &connection.server;
    let target = match target {
        Target::Grpc(target) if target.reads_a_stream() => {
            let request = request.map(Body::new);
            return Box::pin(grpc::dispatch_stream(connection, call, target, request)).await;
        }
        Target::Json(Err(error)) => return Err(body::discard_for(error, request).await),
        target => target,
    };
    let request = body::read(request, call, server.app.settings.timeouts.body.0).await?;

    let (connection, owned_call) = (connection.clone(), call.clone());
    let dispatch = async move {
        match target {
            Target::Grpc(target) => {
                grpc::dispatch_whole(&connection, &owned_call, target, request).await
            }
            // Boxed, as it is as large as the largest call.
            Target::Json(target) => {
                Box::pin(json::dispatch(
                    &connection.server.app,
                    &owned_call,
                    target?,
                    request,
                ))
                .await
            }
        }
    };
    if call.arrival.operation.kind() == Kind::Change {
        // Its record must say what really happened, even if the caller has gone.
        return server.tasks.spawn(dispatch).await?;
    }
    call.in_time(dispatch).await
}

impl Target {
    fn operation(&self) -> Operation {
        match self {
            Self::Grpc(grpc::Target::Kem(operation))
            | Self::Json(Ok(json::Target { operation, .. })) => *operation,
            _ => Operation::Other,
        }
    }
}

/// Gives each request the id that its caller chose, or else a fresh one.
pub(super) struct RequestIds {
    process: u32,
    next: AtomicU64,
}

impl RequestIds {
    pub(super) fn new() -> Self {
        Self {
            process: RandomState::new().hash_one(()) as u32,
            next: AtomicU64::new(1),
        }
    }

    fn of(&self, headers: &HeaderMap) -> HeaderValue {
        let is_plain = |id: &&HeaderValue| {
            (1..=128).contains(&id.len()) && id.as_bytes().iter().all(u8::is_ascii_graphic)
        };
        // Copied, because a header shares the connection's read buffer.
        let mut id = match headers.get(REQUEST_ID).filter(is_plain) {
            Some(id) => HeaderValue::from_bytes(id.as_bytes()),
            None => format!(
                "{:08x}-{}",
                self.process,
                self.next.fetch_add(1, Ordering::Relaxed)
            )
            .try_into(),
        }
        .expect("printable ASCII is a header value");
        // It never repeats, so it should not take a place in HTTP/2's header table.
        id.set_sensitive(true);
        id
    }
}

/// The `grpc-timeout` header: at most 8 digits and a unit.
fn grpc_timeout(headers: &HeaderMap) -> Option<Duration> {
    let text = headers.get("grpc-timeout")?.to_str().ok()?;
    let (digits, unit) = text.split_at_checked(text.len().checked_sub(1)?)?;
    let unit = match unit {
        "H" => Duration::from_hours(1),
        "M" => Duration::from_mins(1),
        "S" => Duration::from_secs(1),
        "m" => Duration::from_millis(1),
        "u" => Duration::from_micros(1),
        "n" => Duration::from_nanos(1),
        _ => return None,
    };
    unit.checked_mul(digits.parse().ok()?)
}

const REQUEST_ID: HeaderName = HeaderName::from_static("x-request-id");
