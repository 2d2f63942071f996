//! Decapsulation as a stream.
//!
//! Whatever has arrived is handled as one group, which is admitted like a call of its own. So a
//! long stream obeys changes to the policy, revocations and expiry, and leaves audit records.
//! Input is read only while replies are being taken.

use std::sync::Arc;
use std::time::Instant;

use futures_util::{Stream, StreamExt, TryFutureExt, stream};
use kemd_formats::KeyName;
use kemd_proto::v1::stream_decapsulate_response::Outcome;
use kemd_proto::v1::{StreamDecapsulateRequest as Request, StreamDecapsulateResponse as Response};
use tokio_util::task::AbortOnDropHandle;

use super::app::App;
use super::call::{Arrival, Call, ITEM_OVERHEAD, parse_key_name};
use super::recover::Wanted;
use crate::model::error::{Reason, Result};

impl App {
    /// An error in `requests` is passed on after the replies to everything before it.
    pub(crate) fn stream_decapsulate<S>(
        self: Arc<Self>,
        call: &Call,
        requests: S,
    ) -> Result<impl Stream<Item = Result<Response>> + use<S>>
    where
        S: Stream<Item = Result<Request>>,
    {
        call.require_right()?;
        call.hold(STREAM_OVERHEAD)?;
        let arrival = call.arrival.clone();
        let answer = move |group| {
            let (app, started) = (self.clone(), Instant::now());
            let arrival = Arrival {
                started,
                deadline: started + app.settings.timeouts.request.0,
                ..arrival.clone()
            };
            // A task of its own. This stream stops being polled when its reader stalls, and a group
            // left half-way could be holding a turn to load keys.
            let task = AbortOnDropHandle::new(tokio::spawn(async move {
                app.answer_group(arrival, group).await
            }));
            task.unwrap_or_else(|error| vec![Err(error.into())])
        };
        Ok(requests
            .ready_chunks(GROUP_ITEMS)
            .map(answer)
            .buffered(GROUPS_IN_FLIGHT)
            .flat_map(stream::iter))
    }

    async fn answer_group(
        &self,
        arrival: Arrival,
        group: Vec<Result<Request>>,
    ) -> Vec<Result<Response>> {
        let mut requests = Vec::with_capacity(group.len());
        let end = group
            .into_iter()
            .try_for_each(|request| request.map(|request| requests.push(request)))
            .err();
        if requests.is_empty() {
            return end.map(Err).into_iter().collect();
        }

        let secrets = match self.admit(arrival) {
            Ok(call) => call.settled(call.in_time(self.decapsulate_group(&call, &requests)).await),
            Err(error) if error.reason == Reason::Unauthenticated => return vec![Err(error)],
            Err(error) => Err(error),
        };
        let secrets = secrets.unwrap_or_else(|error| vec![Err(error); requests.len()]);
        let reply = |(request, secret): (&Request, Result<_>)| {
            let outcome =
                secret.map_or_else(|error| Outcome::Error(error.into()), Outcome::SharedSecret);
            Ok(Response {
                id: request.id,
                outcome: Some(outcome),
            })
        };
        requests
            .iter()
            .zip(secrets)
            .map(reply)
            .chain(end.map(Err))
            .collect()
    }

    async fn decapsulate_group(
        &self,
        call: &Call,
        requests: &[Request],
    ) -> Result<Vec<Result<bytes::Bytes>>> {
        call.hold(
            requests
                .iter()
                .map(|request| request.ciphertext.len() + request.name.len() + ITEM_OVERHEAD)
                .sum(),
        )?;
        let mut last: Option<KeyName> = None;
        let wanted = |request: &Request| {
            let name = match last.take() {
                Some(name) if name.as_str() == request.name => name,
                _ => parse_key_name(&request.name)?,
            };
            Wanted::new(
                last.insert(name),
                request.version,
                &request.fingerprint,
                request.ciphertext.clone(),
            )
        };
        self.shared_secrets(call, None, &requests.iter().map(wanted).collect::<Vec<_>>())
            .await
    }
}

const GROUP_ITEMS: usize = 128;
const GROUPS_IN_FLIGHT: usize = 4;
/// The transport's buffers for one stream.
const STREAM_OVERHEAD: usize = 192 << 10;
