//! The sender's side: public keys, their cache, and what can be done with one offline.

use std::sync::Arc;
use std::time::{Duration, Instant};

use kemd_core::{Backend, EncapsulationKey, SharedSecret, SystemRandom};
use kemd_formats::hpke::{self, Aead, Kdf, Sealed};
use kemd_formats::session::{Offer, SessionKeys};
use kemd_formats::{Envelope, Fingerprint, KeyName, keys, text};
use quick_cache::sync::{Cache, DefaultLifecycle};
use quick_cache::{DefaultHashBuilder, OptionsBuilder, Weighter};

use super::{Ciphertext, Error};
use crate::{json, v1};

/// The public half of one version of a key. Using it needs no connection.
#[derive(Debug)]
pub struct Recipient {
    name: KeyName,
    version: u32,
    fingerprint: Fingerprint,
    key: EncapsulationKey,
    purpose: String,
}

impl Recipient {
    /// `key` must be the public half of `version` of the key `name`; nothing here can check that.
    pub fn new(name: KeyName, version: u32, key: EncapsulationKey) -> Self {
        Self {
            name,
            version,
            fingerprint: Fingerprint::of(key.as_bytes()),
            key,
            purpose: String::new(),
        }
    }

    /// Reads a saved reply of GetPublicKey, such as `kemctl key public --output json` prints. Fields
    /// from a later release are passed over.
    pub fn from_json(file: &[u8]) -> Result<Self, Error> {
        let saved: v1::PublicKey =
            json::read_saved(&text::decode_text(file)?).map_err(|error| {
                Error::Configuration(format!("the JSON is not a public key: {error}"))
            })?;
        Self::try_from(saved)
    }

    /// Makes a fresh shared secret and the ciphertext that carries it.
    pub fn encapsulate(&self) -> Result<(Ciphertext, SharedSecret), Error> {
        self.refuse_purpose("envelope")?;
        let (bytes, secret) = self.key.encapsulate(&mut SystemRandom)?;
        let ciphertext = Ciphertext::new(self.name.clone(), self.version, bytes);
        Ok((ciphertext.with_fingerprint(self.fingerprint), secret))
    }

    /// Encrypts `plaintext` with the default suite. Opening it takes the same `aad`.
    pub fn seal(&self, aad: &[u8], plaintext: &[u8]) -> Result<Envelope, Error> {
        self.seal_with(Kdf::default(), Aead::default(), aad, plaintext)
    }

    /// [`seal`](Self::seal) with a chosen KDF and AEAD.
    pub fn seal_with(
        &self,
        kdf: Kdf,
        aead: Aead,
        aad: &[u8],
        plaintext: &[u8],
    ) -> Result<Envelope, Error> {
        self.refuse_purpose("decapsulate")?;
        Ok(Envelope::seal(
            &self.name,
            self.version,
            &self.key,
            kdf,
            aead,
            aad,
            plaintext,
        )?)
    }

    /// Makes a bare HPKE message, for a format that names the key and its version by itself.
    pub fn seal_hpke(
        &self,
        kdf: Kdf,
        aead: Aead,
        info: &[u8],
        aad: &[u8],
        plaintext: &[u8],
    ) -> Result<Sealed, Error> {
        self.refuse_purpose("decapsulate")?;
        Ok(hpke::seal(&self.key, kdf, aead, info, aad, plaintext)?)
    }

    /// Makes the keys of a session, and the offer that lets the key's holder derive them too.
    pub fn offer_session(&self, context: &[u8]) -> Result<(Offer, SessionKeys), Error> {
        self.refuse_purpose("decapsulate")?;
        Ok(Offer::new(&self.name, self.version, &self.key, context)?)
    }

    /// The key's name.
    pub fn name(&self) -> &KeyName {
        &self.name
    }

    /// The version's number.
    pub fn version(&self) -> u32 {
        self.version
    }

    /// The version's fingerprint.
    pub fn fingerprint(&self) -> Fingerprint {
        self.fingerprint
    }

    /// The public key itself.
    pub fn key(&self) -> &EncapsulationKey {
        &self.key
    }

    fn refuse_purpose(&self, purpose: &'static str) -> Result<(), Error> {
        if self.purpose == purpose {
            return Err(Error::Purpose(purpose));
        }
        Ok(())
    }
}

/// Takes a reply of GetPublicKey in any format, fresh or saved, and checks its fingerprint.
impl TryFrom<v1::PublicKey> for Recipient {
    type Error = Error;

    fn try_from(reply: v1::PublicKey) -> Result<Self, Error> {
        let algorithm = reply.algorithm.parse()?;
        let key = keys::decode_public_key(&reply.public_key, Some(algorithm), Backend::detect())?;
        let recipient = Self {
            purpose: reply.purpose,
            ..Self::new(reply.name.parse()?, reply.version, key)
        };
        let fault = if recipient.version == 0 {
            "it has no version"
        } else if recipient.fingerprint != reply.fingerprint.parse()? {
            "the public key does not match its fingerprint"
        } else {
            return Ok(recipient);
        };
        Err(kemd_formats::Error::KeyFile(fault.to_owned()).into())
    }
}

/// The primary versions of keys, each kept for as long as the service allows.
#[derive(Debug)]
pub(super) struct Recipients(Cache<KeyName, Entry, ByMemory>);

#[derive(Clone)]
struct Entry {
    recipient: Arc<Recipient>,
    asked_at: Instant,
    lifetime: Duration,
}

impl Recipients {
    pub(super) fn new(bytes: u64) -> Self {
        // One shard, since each gets a share of the memory and one key can take megabytes.
        let options = OptionsBuilder::new()
            .shards(1)
            .estimated_items_capacity(256)
            .weight_capacity(bytes)
            .build()
            .expect("both required options are set");
        let (hasher, lifecycle) = (DefaultHashBuilder::default(), DefaultLifecycle::default());
        Self(Cache::with_options(options, ByMemory, hasher, lifecycle))
    }

    /// Callers that miss together share one `fetch`.
    pub(super) async fn get(
        &self,
        name: &KeyName,
        fetch: impl Future<Output = Result<v1::PublicKey, Error>>,
    ) -> Result<Arc<Recipient>, Error> {
        (self.0).remove_if(name, |entry| entry.asked_at.elapsed() >= entry.lifetime);
        let entry = self.0.get_or_insert_async(name, async {
            let asked_at = Instant::now();
            let reply = fetch.await?;
            let lifetime = reply.cache_lifetime.and_then(|time| time.try_into().ok());
            Ok::<_, Error>(Entry {
                recipient: Arc::new(reply.try_into()?),
                asked_at,
                lifetime: lifetime.unwrap_or_default(),
            })
        });
        Ok(entry.await?.recipient)
    }

    pub(super) fn clear(&self) {
        self.0.clear();
    }
}

#[derive(Clone)]
struct ByMemory;

impl Weighter<KeyName, Entry> for ByMemory {
    fn weight(&self, _: &KeyName, entry: &Entry) -> u64 {
        entry.recipient.key.memory_size() as u64
    }
}
