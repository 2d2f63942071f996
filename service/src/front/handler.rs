//! What happens to every request, whatever its protocol: admission, deadline, report.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use http::{HeaderMap, HeaderName, HeaderValue, Request, Response};
use hyper::body::Incoming;

use super::body::RequestBody;
use super::exchange::Exchange;
use super::grpc::{Grpc, health};
use super::json::Json;
use super::peer::{Busy, Peer};
use super::protocol::Protocol;
use super::reply::{Outgoing, Reply};
use super::transit::Transit;
use crate::api::{Arrival, Call, Kind};
use crate::model::error::Result;
use crate::telemetry::TraceParent;

/// The call stays accounted for, and its connection busy, until the reply has been sent.
type Unsent = (Option<Arc<Call>>, Busy);

pub(super) async fn handle(busy: Busy, request: Request<Incoming>) -> Response<Outgoing<Unsent>> {
    let (peer, id) = (&busy.0, request_id(request.headers()));
    let access = &peer.shared.app.access;
    if !access.fetched_issuers().is_empty() {
        let names = ["authorization", "x-vault-token"];
        for token in names
            .map(|name| request.headers().get(name).cloned())
            .iter()
            .flatten()
        {
            Box::pin(access.await_key_of(token.as_bytes())).await;
        }
    }
    // All but gRPC is boxed, so that it adds nothing to the size of the commonest calls.
    let (call, mut reply) = if let Some(check) = health::Check::of(&request) {
        let (room, closing) = (&peer.health_checks, &peer.closing);
        let reply = check.answer(&peer.shared, room, closing, request.into_body());
        (None, Box::pin(reply).await)
    } else if let Some(grpc) = Grpc::of(&request) {
        serve(peer, grpc, &id, request).await
    } else if let Some(transit) = Transit::of(&request, &peer.shared.app.settings) {
        Box::pin(serve(peer, transit, &id, request)).await
    } else {
        Box::pin(serve(peer, Json::of(&request), &id, request)).await
    };
    reply.headers_mut().insert(REQUEST_ID, id);
    reply.map(|content| Outgoing::new(content, (call, busy)))
}

/// Not an `async fn`, whose future would keep the whole head of the request.
fn serve<P: Protocol>(
    peer: &Peer,
    protocol: P,
    id: &HeaderValue,
    request: Request<Incoming>,
) -> impl Future<Output = (Option<Arc<Call>>, Reply)> {
    let (app, headers) = (&peer.shared.app, request.headers());
    let (started, longest) = (Instant::now(), app.settings.timeouts.request.0);
    let admitted = app.admit(Arrival {
        operation: protocol.operation(),
        protocol: P::NAME,
        request_id: id.clone(),
        trace_parent: TraceParent::from_headers(headers),
        session: peer.session.clone(),
        authorization: protocol.authorization(headers),
        started,
        deadline: started + grpc_timeout(headers).map_or(longest, |timeout| timeout.min(longest)),
    });
    let admitted = admitted.map(Arc::new);
    let mut body = RequestBody::new(request, protocol.may_stream());

    async move {
        let (call, result) = match admitted {
            Ok(call) => {
                peer.admit(call.identity());
                let mut exchange = Exchange::new(peer, &call, &mut body);
                let result = answer(&protocol, &mut exchange).await;
                match result.as_ref().err().map(|error| error.reason) {
                    None => exchange.served(),
                    Some(reason) => exchange.refused(reason).await,
                }
                (Some(call), result)
            }
            Err(error) => {
                body.discard().await;
                (None, Err(error))
            }
        };
        (call, protocol.respond(result))
    }
}

async fn answer(protocol: &impl Protocol, exchange: &mut Exchange<'_>) -> Result<Reply> {
    let work = protocol.read(exchange).await?;
    let call = exchange.call;
    if call.arrival.operation.kind() == Kind::Change {
        // Its record must say what really happened, even if the caller has gone.
        return exchange.peer.shared.tasks.spawn(work).await?;
    }
    call.in_time(work).await
}

/// The id that the caller chose, or else a fresh one.
fn request_id(headers: &HeaderMap) -> HeaderValue {
    static PROCESS: LazyLock<u32> = LazyLock::new(|| fastrand::u32(..));
    static NEXT: AtomicU64 = AtomicU64::new(1);

    let is_plain = |id: &&HeaderValue| {
        (1..=128).contains(&id.len()) && id.as_bytes().iter().all(u8::is_ascii_graphic)
    };
    // Copied, because a header shares the connection's read buffer.
    let mut id = match headers.get(REQUEST_ID).filter(is_plain) {
        Some(id) => HeaderValue::from_bytes(id.as_bytes()),
        None => format!("{:08x}-{}", *PROCESS, NEXT.fetch_add(1, Ordering::Relaxed)).try_into(),
    }
    .expect("printable ASCII is a header value");
    // It never repeats, so it should not take a place in HTTP/2's header table.
    id.set_sensitive(true);
    id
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
