//! The Rust client.

mod batches;
mod builder;
mod call;
mod credentials;
mod decapsulate;
mod error;
pub mod reason;
mod recipient;
mod replicas;
mod retry;
mod rows;

use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use futures_util::stream::{self, Stream};
pub use kemd_core::{Algorithm, Backend, EncapsulationKey, SharedSecret};
pub use kemd_formats::hpke::{Aead, Kdf, Sealed};
pub use kemd_formats::row::DataKeyId;
pub use kemd_formats::session::{Offer, SessionKeys};
pub use kemd_formats::{Envelope, Error as FormatError, Fingerprint, KeyName};
pub use tonic::Code;
use tonic::metadata::AsciiMetadataValue;
use tonic::service::interceptor::InterceptedService;
use tonic::transport::Channel;
use tonic::{Request, Status};
use zeroize::Zeroizing;

use crate::v1::{self, kem_service_client::KemServiceClient};
pub use batches::RewrapOptions;
pub use builder::Builder;
use call::Effect;
pub use call::{Call, Paged};
pub use credentials::Bearer;
pub use decapsulate::Ciphertext;
pub use error::{Error, Refusal};
pub use recipient::Recipient;
use recipient::Recipients;
use replicas::{Replica, Replicas};
use retry::Budget;
pub use rows::{DataKeyStore, RowCipher};

/// The generated gRPC client, connected and authenticated.
pub type RawClient = KemServiceClient<InterceptedService<Channel, Bearer>>;

/// A client of one kemd service and its replicas. Clones share connections and the key cache.
///
/// Every call has a deadline. Within it, a call is sent again when the service asks for that, when
/// it never arrived, or when the connection broke and repeating it is harmless.
#[derive(Clone, Debug)]
pub struct Client {
    shared: Arc<Shared>,
    timeout: Duration,
    request_id: Option<AsciiMetadataValue>,
}

#[derive(Debug)]
struct Shared {
    replicas: Replicas,
    bearer: Bearer,
    recipients: Recipients,
    max_attempts: u32,
}

impl Client {
    /// Starts to configure a client of the service at `url`, such as `https://localhost:8443`.
    pub fn builder(url: impl Into<String>) -> Builder {
        Builder::new(url.into())
    }

    /// A clone whose calls may take this long, retries included.
    #[must_use]
    pub fn with_timeout(&self, timeout: Duration) -> Self {
        Self {
            timeout,
            ..self.clone()
        }
    }

    /// A clone whose [calls](Self::call) have this id in the audit log. The service makes up its own
    /// unless the id is 1 to 128 visible ASCII characters.
    #[must_use]
    pub fn with_request_id(&self, id: &str) -> Self {
        let request_id = id.parse().ok().filter(|_| id.len() <= 128);
        Self {
            request_id,
            ..self.clone()
        }
    }

    /// Sends any request of kem.v1 that has a single reply. A request that takes an id and has
    /// none is given one, so that it acts once however often it is sent.
    pub async fn call<C: Call>(&self, mut request: C) -> Result<C::Reply, Error> {
        let effect = request.prepare();
        let send = |mut raw, time_left| {
            let mut request = Request::new(request.clone());
            request.set_timeout(time_left);
            if let Some(id) = &self.request_id {
                request.metadata_mut().insert("x-request-id", id.clone());
            }
            async move { Ok(C::send(&mut raw, request).await?.into_inner()) }
        };
        let reply = self.retry(effect, send).await;
        if effect != Effect::Reads {
            self.shared.recipients.clear();
        }
        reply
    }

    /// Sends `request`, then the request for each following page as the stream is read.
    pub fn pages<C: Paged>(
        &self,
        request: C,
    ) -> impl Stream<Item = Result<C::Reply, Error>> + use<C> {
        stream::try_unfold((self.clone(), Some(request)), async |(client, request)| {
            let Some(request) = request else {
                return Ok(None);
            };
            let page = client.call(request.clone()).await?;
            let next = request.after(&page);
            Ok(Some((page, (client, next))))
        })
    }

    /// Creates a key. For more options, [`call`](Self::call) takes a [`v1::CreateKeyRequest`].
    pub async fn create_key(&self, name: &str, algorithm: Algorithm) -> Result<v1::Key, Error> {
        let request = v1::CreateKeyRequest {
            name: name.to_owned(),
            algorithm: algorithm.to_string(),
            ..Default::default()
        };
        self.call(request).await
    }

    /// Adds a version of the same algorithm to a key, and makes it primary.
    pub async fn rotate_key(&self, name: &str) -> Result<v1::Key, Error> {
        let request = v1::RotateKeyRequest {
            name: name.to_owned(),
            ..Default::default()
        };
        self.call(request).await
    }

    /// The public half of a key's primary version. It is cached for as long as the service allows,
    /// or until this client changes a key.
    pub async fn recipient(&self, name: &str) -> Result<Arc<Recipient>, Error> {
        let request = v1::GetPublicKeyRequest {
            name: name.to_owned(),
            ..Default::default()
        };
        let name = name.parse()?;
        // The limit also covers waiting for another caller's fetch.
        let recipient = (self.shared.recipients).get(&name, Box::pin(self.call(request)));
        Budget::new(self).limit(recipient).await
    }

    /// Makes a shared secret and its ciphertext here, with the cached public key.
    pub async fn encapsulate(&self, name: &str) -> Result<(Ciphertext, SharedSecret), Error> {
        self.recipient(name).await?.encapsulate()
    }

    /// Encrypts `plaintext` here, with the cached public key. Opening it takes the same `aad`.
    pub async fn seal(&self, name: &str, aad: &[u8], plaintext: &[u8]) -> Result<Envelope, Error> {
        self.recipient(name).await?.seal(aad, plaintext)
    }

    /// Has the service decrypt an envelope. A wrong key, a wrong `aad` and altered data all give
    /// the reason `OPEN_FAILED`.
    pub async fn open(&self, envelope: &Envelope, aad: &[u8]) -> Result<Zeroizing<Vec<u8>>, Error> {
        let request = v1::OpenRequest {
            envelope: envelope.to_bytes().into(),
            aad: Bytes::copy_from_slice(aad),
            ..Default::default()
        };
        Ok(Zeroizing::new(self.call(request).await?.plaintext.into()))
    }

    /// Has the service move an envelope to its key's primary version. To consent to an imported or
    /// weaker version, [`call`](Self::call) takes a [`v1::RewrapRequest`].
    pub async fn rewrap(&self, envelope: &Envelope, aad: &[u8]) -> Result<Envelope, Error> {
        let request = v1::RewrapRequest {
            envelope: envelope.to_bytes().into(),
            aad: Bytes::copy_from_slice(aad),
            ..Default::default()
        };
        Ok(Envelope::parse(&self.call(request).await?.envelope)?)
    }

    /// Starts a session here, with the cached public key. Send the offer to the other side.
    pub async fn offer_session(
        &self,
        name: &str,
        context: &[u8],
    ) -> Result<(Offer, SessionKeys), Error> {
        self.recipient(name).await?.offer_session(context)
    }

    /// Has the service derive the keys of an offer to the key `name`. With another `context`, or an
    /// altered offer, they differ from the sender's.
    pub async fn accept_session(
        &self,
        name: &str,
        offer: &Offer,
        context: &[u8],
    ) -> Result<SessionKeys, Error> {
        let request = v1::ExportSecretRequest {
            name: name.to_owned(),
            offer: offer.to_bytes().into(),
            context: Bytes::copy_from_slice(context),
            length: SessionKeys::LEN as u32,
            ..Default::default()
        };
        let secret = Zeroizing::new(Vec::from(self.call(request).await?.secret));
        Ok(SessionKeys::from_exported(&secret)?)
    }

    /// Streams a backup. The timeout applies to each chunk; after an error, start again.
    pub async fn backup(
        &self,
    ) -> Result<impl Stream<Item = Result<v1::CreateBackupResponse, Error>> + use<>, Error> {
        let start = |mut raw: RawClient, _| async move {
            Ok(raw
                .create_backup(v1::CreateBackupRequest {})
                .await?
                .into_inner())
        };
        let chunks = self.retry(Effect::Reads, start).await?;
        Ok(stream::try_unfold(
            (self.clone(), chunks),
            async |(client, mut chunks)| {
                let chunk = Budget::new(&client)
                    .limit(async { Ok(chunks.message().await?) })
                    .await?;
                Ok(chunk.map(|chunk| (chunk, (client, chunks))))
            },
        ))
    }

    /// The generated client, on the next replica. It has no deadline and does not retry.
    pub fn raw(&self) -> RawClient {
        self.raw_for(&self.shared.replicas.pick())
    }

    fn raw_for(&self, replica: &Replica) -> RawClient {
        KemServiceClient::with_interceptor(replica.channel.clone(), self.shared.bearer.clone())
            .max_decoding_message_size(MAX_REPLY_BYTES)
    }

    async fn retry<T, F: Future<Output = Result<T, Status>>>(
        &self,
        effect: Effect,
        send: impl Fn(RawClient, Duration) -> F,
    ) -> Result<T, Error> {
        let mut budget = Budget::new(self);
        loop {
            let replica = budget.replica().await;
            // Boxed, because every future that awaits this one would hold copies of its kilobytes.
            let reply = Box::pin(send(self.raw_for(&replica), budget.time_left()));
            match budget.limit(async { Ok(reply.await?) }).await {
                Ok(reply) => return Ok(reply),
                Err(error) => budget.back_off(&replica, effect, error).await?,
            }
        }
    }
}

/// Past gRPC's default of 4 MiB, which the largest public keys exceed.
const MAX_REPLY_BYTES: usize = 2 * crate::MAX_REQUEST_BYTES;
