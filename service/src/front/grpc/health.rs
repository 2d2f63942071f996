//! `grpc.health.v1`, answering what `/readyz` does.
//!
//! It is not admitted like a call. A channel that checks health sends no token with the check, and
//! a caller that is past its rate limit must not conclude that the server is down.

use std::sync::Arc;
use std::time::Duration;

use futures_util::stream::{self, StreamExt};
use http::Request;
use hyper::body::Incoming;
use tokio::sync::{Semaphore, watch};
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;
use tonic::Status;
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::{HealthCheckRequest, HealthCheckResponse};

use super::messages::Messages;
use super::{framing, head, replies};
use crate::api::App;
use crate::front::body::too_slow;
use crate::front::gzip::Coding;
use crate::front::peer::Shared;
use crate::front::reply::Reply;
use crate::model::error::{Reason, Result};

/// Follows the replica's readiness, with one timer for all who watch it.
pub(in crate::front) fn follow(app: Arc<App>) -> watch::Receiver<bool> {
    let (sender, receiver) = watch::channel(app.is_ready());
    tokio::spawn(async move {
        while !sender.is_closed() {
            tokio::time::sleep(WATCH_INTERVAL).await;
            let is_ready = app.is_ready();
            sender.send_if_modified(|last| std::mem::replace(last, is_ready) != is_ready);
        }
    });
    receiver
}

pub(in crate::front) struct Check {
    is_watch: bool,
    coding: Coding,
}

impl Check {
    /// `None` unless the request is a proper call of `Check` or `Watch`.
    pub(in crate::front) fn of<B>(request: &Request<B>) -> Option<Self> {
        let is_watch = match request.uri().path() {
            "/grpc.health.v1.Health/Check" => false,
            "/grpc.health.v1.Health/Watch" => true,
            _ => return None,
        };
        head::check(request)?.ok()?;
        let coding = head::coding(request);
        Some(Self { is_watch, coding })
    }

    /// `room` bounds the checks of one connection, and `closing` ends its watches.
    pub(in crate::front) async fn answer(
        self,
        shared: &Shared,
        room: &Arc<Semaphore>,
        closing: &CancellationToken,
        body: Incoming,
    ) -> Reply {
        let result = self.try_answer(shared, room, closing, body).await;
        replies::finish(result, &self.coding)
    }

    async fn try_answer(
        &self,
        shared: &Shared,
        room: &Arc<Semaphore>,
        closing: &CancellationToken,
        body: Incoming,
    ) -> Result<Reply> {
        let permit = room.clone().try_acquire_owned().map_err(|_| {
            Reason::Overloaded.because("this connection has too many health checks under way")
        })?;
        let patience = shared.app.settings.timeouts.body.0;
        let request = timeout(patience, self.read(body)).await;
        let service = request.map_err(|_| too_slow(patience))??.service;
        let is_known = matches!(service.as_str(), "" | "kem.v1.KemService");
        let response = move |is_ready| HealthCheckResponse {
            status: match (is_known, is_ready) {
                (false, _) => ServingStatus::ServiceUnknown,
                (true, false) => ServingStatus::NotServing,
                (true, true) => ServingStatus::Serving,
            }
            .into(),
        };

        if !self.is_watch {
            return Ok(match is_known {
                true => replies::one(&response(shared.app.is_ready())),
                false => Status::not_found("the only service is kem.v1.KemService").into_http(),
            });
        }
        let mut readiness = shared.readiness.clone();
        readiness.mark_changed();
        let changes = stream::unfold(
            (readiness, permit),
            move |(mut readiness, permit)| async move {
                readiness.changed().await.ok()?;
                let is_ready = *readiness.borrow_and_update();
                Some((Ok(response(is_ready)), (readiness, permit)))
            },
        );
        Ok(replies::many(
            changes.take_until(closing.clone().cancelled_owned()),
        ))
    }

    async fn read(&self, body: Incoming) -> Result<HealthCheckRequest> {
        let never = CancellationToken::new();
        let mut messages = Messages::new(body, self.coding.clone(), MAX_REQUEST, never);
        match (messages.next().await?, messages.next().await?) {
            (Some(message), None) => framing::decode(message),
            _ => {
                Err(Reason::MalformedRequest
                    .because("the request must be exactly one gRPC message"))
            }
        }
    }
}

const WATCH_INTERVAL: Duration = Duration::from_millis(250);
const MAX_REQUEST: usize = 1024;
