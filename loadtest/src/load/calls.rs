//! The calls of one connection.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, Result, bail, ensure};
use futures_util::stream::{self, Stream, StreamExt};
use kemd_proto::client::{self, RawClient};
use kemd_proto::v1::{self, decapsulate_result, stream_decapsulate_response};
use parking_lot::Mutex;
use tokio::sync::Semaphore;
use tonic::{Response, Status};

use super::{Load, Mode, Schedule, Tally, Workload};

pub(super) struct Connection {
    pub(super) client: RawClient,
    pub(super) workload: Workload,
    pub(super) load: Load,
}

impl Connection {
    pub(super) async fn run(self, schedule: Schedule) -> Result<Tally> {
        let mut tally = match self.load.mode {
            Mode::Unary => {
                self.repeat(
                    schedule,
                    |number| self.send_unary(number),
                    Self::check_unary,
                )
                .await
            }
            Mode::Batch => {
                self.repeat(
                    schedule,
                    |number| self.send_batch(number),
                    Self::check_batch,
                )
                .await
            }
            Mode::Stream => self.stream(schedule).await,
        }?;
        if let Some(requests) = schedule.count() {
            tally.unsent = requests * self.load.items_per_request() - tally.answered();
        }
        Ok(tally)
    }

    /// Makes one call for each due time.
    async fn repeat<Reply, Sent: Future<Output = Result<Response<Reply>, Status>>>(
        &self,
        schedule: Schedule,
        send: impl Fn(usize) -> Sent,
        check: impl Fn(&Self, usize, Reply, &mut Tally) -> Result<()>,
    ) -> Result<Tally> {
        let calls = schedule.due_times().enumerate().map(|(number, due)| {
            let reply = send(number);
            async move { (due, number, reply.await) }
        });
        let (mut replies, mut tally) =
            (calls.buffer_unordered(self.load.window()), Tally::default());
        while let Some((due, number, reply)) = replies.next().await {
            let verified = tally.verified;
            match reply {
                Ok(reply) => check(self, number, reply.into_inner(), &mut tally)?,
                Err(status) => tally.refuse_call(status, self.load.items_per_request())?,
            }
            // Refusals are quick, and would flatter the percentiles.
            if tally.verified > verified {
                tally.served(due);
            }
        }
        Ok(tally)
    }

    async fn send_unary(&self, number: usize) -> Result<Response<v1::DecapsulateResponse>, Status> {
        let (key, case) = self.workload.single(number);
        let request = v1::DecapsulateRequest {
            name: key.name.clone(),
            version: key.version,
            ciphertext: case.ciphertext.clone(),
            ..Default::default()
        };
        self.client.clone().decapsulate(request).await
    }

    fn check_unary(
        &self,
        number: usize,
        reply: v1::DecapsulateResponse,
        tally: &mut Tally,
    ) -> Result<()> {
        tally.verify(self.workload.single(number).1, &reply.shared_secret)
    }

    async fn send_batch(
        &self,
        number: usize,
    ) -> Result<Response<v1::BatchDecapsulateResponse>, Status> {
        let (key, cases) = self.workload.request(number);
        let items = cases
            .take(self.load.batch_size as usize)
            .map(|case| v1::DecapsulateItem {
                version: key.version,
                ciphertext: case.ciphertext.clone(),
                ..Default::default()
            });
        let request = v1::BatchDecapsulateRequest {
            name: key.name.clone(),
            items: items.collect(),
        };
        self.client.clone().batch_decapsulate(request).await
    }

    fn check_batch(
        &self,
        number: usize,
        reply: v1::BatchDecapsulateResponse,
        tally: &mut Tally,
    ) -> Result<()> {
        use decapsulate_result::Outcome;
        let (sent, answered) = (self.load.batch_size as usize, reply.results.len());
        ensure!(
            sent == answered,
            "a batch of {sent} items got {answered} results"
        );
        for (result, case) in reply
            .results
            .into_iter()
            .zip(self.workload.request(number).1)
        {
            match result.outcome.context(EMPTY_RESULT)? {
                Outcome::SharedSecret(secret) => tally.verify(case, &secret)?,
                Outcome::Error(error) => tally.refuse(&error.reason, 1),
            }
        }
        Ok(())
    }

    /// Sends one stream item for each due time.
    async fn stream(&self, schedule: Schedule) -> Result<Tally> {
        use stream_decapsulate_response::Outcome;
        let room = Arc::new(Semaphore::new(self.load.window()));
        let unanswered = Arc::new(Mutex::new(HashMap::new()));

        let requests = self.stream_items(schedule, room.clone(), unanswered.clone());
        let replies = self.client.clone().stream_decapsulate(requests).await;
        let (mut replies, mut tally) = (
            replies.map_err(client::Error::from)?.into_inner(),
            Tally::default(),
        );
        while let Some(reply) = replies.message().await.map_err(client::Error::from)? {
            let Some(due) = unanswered.lock().remove(&reply.id) else {
                bail!("stream item {} was answered twice, or never sent", reply.id);
            };
            room.add_permits(1);
            match reply.outcome.context(EMPTY_RESULT)? {
                Outcome::SharedSecret(secret) => {
                    tally.verify(self.workload.single(reply.id as usize).1, &secret)?;
                    tally.served(due);
                }
                Outcome::Error(error) => tally.refuse(&error.reason, 1),
            }
        }
        let lost = unanswered.lock().len();
        ensure!(lost == 0, "the stream ended with {lost} items unanswered");
        Ok(tally)
    }

    fn stream_items(
        &self,
        schedule: Schedule,
        room: Arc<Semaphore>,
        unanswered: Arc<Mutex<HashMap<u64, Instant>>>,
    ) -> impl Stream<Item = v1::StreamDecapsulateRequest> + Send + use<> {
        // Room is awaited first, because a closed loop's item is due from when it is asked for.
        let due_times = stream::unfold(
            (schedule.due_times(), room),
            |(mut times, room)| async move {
                room.acquire().await.ok()?.forget();
                Some((times.next().await?, (times, room)))
            },
        );
        let workload = self.workload.clone();
        due_times.enumerate().map(move |(number, due)| {
            let id = number as u64;
            unanswered.lock().insert(id, due);
            let (key, case) = workload.single(number);
            v1::StreamDecapsulateRequest {
                id,
                name: key.name.clone(),
                version: key.version,
                ciphertext: case.ciphertext.clone(),
                ..Default::default()
            }
        })
    }
}

const EMPTY_RESULT: &str = "a result has neither a secret nor an error";
