//! Encrypts many small values under a few data keys, which the application stores beside them.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use kemd_core::{Random, SystemRandom};
use kemd_formats::row::{self, DataKeyId, RowKey};
use kemd_formats::sealed_file::DataKey;
use kemd_formats::{Envelope, OpenError};
use quick_cache::sync::Cache;
use tokio::sync::Mutex;
use tokio::time::Instant;
use zeroize::Zeroizing;

use super::{Client, Error};
use crate::v1;

/// Where a [`RowCipher`] keeps the envelopes of its data keys, such as a table of two columns.
pub trait DataKeyStore: Send + Sync {
    /// What can go wrong in it.
    type Error: fmt::Display;

    /// The envelope with this id, if there is one.
    fn get(
        &self,
        id: DataKeyId,
    ) -> impl Future<Output = Result<Option<Vec<u8>>, Self::Error>> + Send;

    /// Adds or replaces an envelope. It must be committed on return, or values would be lost with it.
    fn put(
        &self,
        id: DataKeyId,
        envelope: Vec<u8>,
    ) -> impl Future<Output = Result<(), Self::Error>> + Send;

    /// Every id, with its envelope.
    fn all(&self) -> impl Future<Output = Result<Vec<(DataKeyId, Vec<u8>)>, Self::Error>> + Send;
}

/// Encrypts the values of one column, with 45 bytes of overhead each.
///
/// It encrypts only under data keys that it has made itself, so a key planted in the store reveals
/// nothing.
pub struct RowCipher<S> {
    client: Client,
    name: String,
    context: Vec<u8>,
    store: S,
    max_age: Duration,
    max_uses: u32,
    /// The key for new values, and how many more it may take.
    current: Mutex<Option<(Held, u32)>>,
    opened: Cache<DataKeyId, Held>,
}

#[derive(Clone)]
struct Held {
    key: Arc<RowKey>,
    since: Instant,
}

impl<S: DataKeyStore> RowCipher<S> {
    /// Seals data keys to the key `name`. `context` names the column, and each context needs a
    /// `store` of its own.
    pub fn new(client: &Client, name: &str, store: S, context: &[u8]) -> Self {
        Self {
            client: client.clone(),
            name: name.into(),
            context: context.into(),
            store,
            max_age: Duration::from_hours(1),
            max_uses: 1 << 24,
            current: Mutex::default(),
            opened: Cache::new(OPENED_KEYS),
        }
    }

    /// How long a data key is used before another is made or, to decrypt, before the service is
    /// asked again. An hour by default.
    #[must_use]
    pub fn max_age(self, max_age: Duration) -> Self {
        Self { max_age, ..self }
    }

    /// How many values one data key encrypts. 2²⁴ by default.
    #[must_use]
    pub fn max_uses(self, max_uses: u32) -> Self {
        Self { max_uses, ..self }
    }

    /// Encrypts a value. Decrypting it takes the same `row`, such as the primary key.
    pub async fn encrypt(&self, row: &[u8], plaintext: &[u8]) -> Result<Vec<u8>, Error> {
        let mut current = self.current.lock().await;
        let (held, left) = match current.take() {
            Some((held, left @ 1..)) if self.is_fresh(&held) => (held, left),
            _ => (self.make_key().await?, self.max_uses),
        };
        *current = Some((held.clone(), left.saturating_sub(1)));
        drop(current);
        Ok(held.key.encrypt(row, plaintext)?)
    }

    /// A wrong row, a wrong context and altered data all give the reason `OPEN_FAILED`.
    pub async fn decrypt(&self, row: &[u8], value: &[u8]) -> Result<Zeroizing<Vec<u8>>, Error> {
        let id = row::key_id(value)?;
        self.opened.remove_if(&id, |held| !self.is_fresh(held));
        let held = self.opened.get_or_insert_async(&id, self.open_key(id));
        Ok(held.await?.key.decrypt(row, value)?)
    }

    /// Moves every stored data key to the primary version, and returns their number. The values stay
    /// as they are. If one cannot be moved the rest still are, and its error is returned.
    pub async fn rewrap(&self) -> Result<usize, Error> {
        self.move_keys(false).await
    }

    /// As [`rewrap`](Self::rewrap), also off versions that are disabled. It needs the rescue right.
    pub async fn rescue(&self) -> Result<usize, Error> {
        self.move_keys(true).await
    }

    async fn move_keys(&self, is_rescue: bool) -> Result<usize, Error> {
        let stored = self.store.all().await.map_err(store_failed)?;
        let item = |(id, envelope): &(DataKeyId, Vec<u8>)| {
            (Bytes::copy_from_slice(envelope), self.aad(id).into())
        };
        let items: Vec<_> = stored.iter().map(item).collect();
        let results = match is_rescue {
            true => self.client.rescue_all(&items, &Default::default()).await?,
            false => self.client.rewrap_all(&items, &Default::default()).await?,
        };

        let mut outcome = Ok(stored.len());
        for ((id, _), result) in stored.into_iter().zip(results) {
            match result {
                Ok(envelope) => self.put(id, &envelope).await?,
                Err(error) => outcome = outcome.and(Err(error)),
            }
        }
        outcome
    }

    async fn make_key(&self) -> Result<Held, Error> {
        let (mut id, key) = (DataKeyId::default(), DataKey::generate());
        SystemRandom.fill(&mut id)?;
        let aad = self.aad(&id);
        let envelope = self.client.seal(&self.name, &aad, key.as_bytes()).await?;
        self.put(id, &envelope).await?;
        let held = Held::new(id, &key);
        self.opened.insert(id, held.clone());
        Ok(held)
    }

    async fn open_key(&self, id: DataKeyId) -> Result<Held, Error> {
        let envelope = self.store.get(id).await.map_err(store_failed)?;
        // By name, so that a data key sealed to some other key is not taken for one of ours.
        let request = v1::OpenRequest {
            name: self.name.clone(),
            envelope: (envelope.filter(|it| !it.is_empty()))
                .ok_or(OpenError::default())?
                .into(),
            aad: self.aad(&id).into(),
            ..Default::default()
        };
        let key = Zeroizing::new(Vec::from(self.client.call(request).await?.plaintext));
        Ok(Held::new(id, &DataKey::from_plaintext(&key)?))
    }

    async fn put(&self, id: DataKeyId, envelope: &Envelope) -> Result<(), Error> {
        let stored = self.store.put(id, envelope.to_bytes());
        stored.await.map_err(store_failed)
    }

    fn aad(&self, id: &DataKeyId) -> Vec<u8> {
        row::envelope_aad(id, &self.context)
    }

    fn is_fresh(&self, held: &Held) -> bool {
        held.since.elapsed() < self.max_age
    }
}

impl Held {
    fn new(id: DataKeyId, key: &DataKey) -> Self {
        Self {
            key: Arc::new(RowKey::new(id, key)),
            since: Instant::now(),
        }
    }
}

fn store_failed(error: impl fmt::Display) -> Error {
    Error::DataKeyStore(error.to_string())
}

const OPENED_KEYS: usize = 1024;
