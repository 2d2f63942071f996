//! The receiver's side: one ciphertext, or a stream of them that outlives its connections.

use std::collections::VecDeque;
use std::pin::Pin;

use bytes::Bytes;
use futures_util::stream::{self, Fuse, Stream, StreamExt};
use kemd_core::SharedSecret;
use kemd_formats::{Fingerprint, KeyName};
use tokio::sync::mpsc;
use tonic::Streaming;

use super::call::Effect;
use super::replicas::Replica;
use super::retry::Budget;
use super::{Client, Error};
use crate::v1::{self, stream_decapsulate_response::Outcome};

/// A KEM ciphertext and the key version it was made for. Store all of it: under any other
/// version, the bytes give a wrong secret and no error.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Ciphertext {
    /// The key's name.
    pub name: KeyName,
    /// The version's number.
    pub version: u32,
    /// If present, the service checks that the version has this fingerprint.
    pub fingerprint: Option<Fingerprint>,
    /// The ciphertext itself.
    pub bytes: Bytes,
}

impl Ciphertext {
    /// A ciphertext without a fingerprint.
    pub fn new(name: KeyName, version: u32, bytes: impl Into<Bytes>) -> Self {
        Self {
            name,
            version,
            fingerprint: None,
            bytes: bytes.into(),
        }
    }

    /// Adds the fingerprint, which guards against a version number that recurs after a restore.
    #[must_use]
    pub fn with_fingerprint(mut self, fingerprint: Fingerprint) -> Self {
        self.fingerprint = Some(fingerprint);
        self
    }

    fn fingerprint_text(&self) -> String {
        (self.fingerprint.as_ref()).map_or_else(String::new, Fingerprint::to_string)
    }
}

impl Client {
    /// Recovers a shared secret. An altered ciphertext gives an unrelated secret and no error, so
    /// authenticate whatever the secret protects, or use [`seal`](Self::seal).
    pub async fn decapsulate(&self, ciphertext: &Ciphertext) -> Result<SharedSecret, Error> {
        let request = v1::DecapsulateRequest {
            name: ciphertext.name.to_string(),
            version: ciphertext.version,
            ciphertext: ciphertext.bytes.clone(),
            fingerprint: ciphertext.fingerprint_text(),
        };
        shared_secret(&self.call(request).await?.shared_secret)
    }

    /// Decapsulates any number of ciphertexts of any keys, and gives one result for each, in order.
    ///
    /// Up to 256 are in flight at once. If a replica drains or dies, those it left unanswered go
    /// to the next. The timeout and the limit on attempts apply to each result as it is awaited.
    pub fn decapsulate_stream<S: Stream<Item = Ciphertext>>(
        &self,
        ciphertexts: S,
    ) -> impl Stream<Item = Result<SharedSecret, Error>> + use<S> {
        let session = Session {
            input: Box::pin(ciphertexts).fuse(),
            window: VecDeque::new(),
            first_id: 0,
            link: None,
        };
        stream::unfold((self.clone(), session), async |(client, mut session)| {
            let result = session.next(&client).await?;
            Some((result, (client, session)))
        })
    }
}

struct Session<S> {
    input: Fuse<Pin<Box<S>>>,
    /// The items whose results have not been handed out. Their ids count from `first_id`.
    window: VecDeque<Item>,
    first_id: u64,
    link: Option<Link>,
}

struct Item {
    request: v1::StreamDecapsulateRequest,
    result: Option<Result<SharedSecret, Error>>,
}

/// One StreamDecapsulate call. The window bounds what `requests` holds.
struct Link {
    replica: Replica,
    requests: mpsc::UnboundedSender<v1::StreamDecapsulateRequest>,
    replies: Streaming<v1::StreamDecapsulateResponse>,
}

impl<S: Stream<Item = Ciphertext>> Session<S> {
    async fn next(&mut self, client: &Client) -> Option<Result<SharedSecret, Error>> {
        if self.window.is_empty() {
            let ciphertext = self.input.next().await?;
            self.push(ciphertext);
        }
        let result = match self.window[0].result.take_if(|result| is_final(result)) {
            Some(result) => result,
            None => self.settle_first(client).await,
        };
        self.window.pop_front();
        self.first_id += 1;
        Some(result)
    }

    /// Retries the first item, and the link, for as long as that is worth it.
    async fn settle_first(&mut self, client: &Client) -> Result<SharedSecret, Error> {
        let mut budget = Budget::new(client);
        loop {
            let replica = match &self.link {
                Some(link) => link.replica.clone(),
                None => budget.replica().await,
            };
            match budget.limit(self.first_result(client, &replica)).await {
                Ok(Ok(secret)) => return Ok(secret),
                Ok(Err(refusal)) => {
                    budget.back_off(&replica, Effect::Reads, refusal).await?;
                    self.resend_refused();
                }
                Err(error) => {
                    self.link = None;
                    let waited = budget.back_off(&replica, Effect::Reads, error).await;
                    waited.inspect_err(|error| self.fail_unanswered(error))?;
                }
            }
        }
    }

    /// Sends and receives until the first item has its answer. The outer error is the link's.
    async fn first_result(
        &mut self,
        client: &Client,
        replica: &Replica,
    ) -> Result<Result<SharedSecret, Error>, Error> {
        loop {
            if let Some(result) = self.window[0].result.take() {
                return Ok(result);
            }
            let link = match &mut self.link {
                Some(link) => link,
                None => self
                    .link
                    .insert(Link::open(client, replica, &self.window).await?),
            };
            tokio::select! {
                biased;
                Some(ciphertext) = self.input.next(), if self.window.len() < WINDOW => {
                    self.push(ciphertext);
                }
                reply = link.replies.message() => self.record(reply?)?,
            }
        }
    }

    fn push(&mut self, ciphertext: Ciphertext) {
        let request = v1::StreamDecapsulateRequest {
            id: self.first_id + self.window.len() as u64,
            name: ciphertext.name.to_string(),
            version: ciphertext.version,
            fingerprint: ciphertext.fingerprint_text(),
            ciphertext: ciphertext.bytes,
        };
        if let Some(link) = &self.link {
            link.send(&request);
        }
        self.window.push_back(Item {
            request,
            result: None,
        });
    }

    fn record(&mut self, reply: Option<v1::StreamDecapsulateResponse>) -> Result<(), Error> {
        let reply = reply.ok_or_else(|| Error::Disconnected("the stream ended".to_owned()))?;
        let index = reply
            .id
            .checked_sub(self.first_id)
            .and_then(|index| index.try_into().ok());
        let (Some(item), Some(outcome)) = (
            index.and_then(|index| self.window.get_mut(index)),
            reply.outcome,
        ) else {
            return Err(Error::Protocol("an answer to no request".to_owned()));
        };
        item.result = Some(match outcome {
            Outcome::SharedSecret(secret) => shared_secret(&secret),
            Outcome::Error(error) => Err(error.into()),
        });
        Ok(())
    }

    /// Sends the first item again, and with it all others that were told to come back later.
    fn resend_refused(&mut self) {
        for (index, item) in self.window.iter_mut().enumerate() {
            if index == 0 || item.result.as_ref().is_some_and(|result| !is_final(result)) {
                item.result = None;
                self.link.iter().for_each(|link| link.send(&item.request));
            }
        }
    }

    fn fail_unanswered(&mut self, error: &Error) {
        for item in &mut self.window {
            item.result.get_or_insert_with(|| Err(error.clone()));
        }
    }
}

impl Link {
    async fn open(
        client: &Client,
        replica: &Replica,
        window: &VecDeque<Item>,
    ) -> Result<Self, Error> {
        let unanswered = window.iter().filter(|item| item.result.is_none());
        let unanswered: Vec<_> = unanswered.map(|item| item.request.clone()).collect();
        let (requests, mut later) = mpsc::unbounded_channel();
        let later = stream::poll_fn(move |context| later.poll_recv(context));
        let mut raw = client.raw_for(replica);
        let replies = raw.stream_decapsulate(stream::iter(unanswered).chain(later));
        Ok(Self {
            replica: replica.clone(),
            requests,
            replies: replies.await?.into_inner(),
        })
    }

    fn send(&self, request: &v1::StreamDecapsulateRequest) {
        // If the call is over, `replies` says why, and the request goes out on the next link.
        let _ = self.requests.send(request.clone());
    }
}

/// An item's own retryable refusal is not final. A link that failed has had its retries.
fn is_final(result: &Result<SharedSecret, Error>) -> bool {
    !matches!(result, Err(Error::Refused(refusal)) if refusal.code.is_none() && refusal.retry_delay.is_some())
}

fn shared_secret(bytes: &[u8]) -> Result<SharedSecret, Error> {
    SharedSecret::from_bytes(bytes)
        .filter(|_| bytes.len() >= MIN_SECRET_LEN)
        .ok_or_else(|| Error::Protocol(format!("a shared secret of {} bytes", bytes.len())))
}

const WINDOW: usize = 256;
const MIN_SECRET_LEN: usize = 16;
