//! The driver whose keys live on a token.
//!
//! A blob holds no key, only a reference: format (1) ‖ the private key's `CKA_ID` (20).

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Instant;

use cryptoki::object::{Attribute, ObjectClass, ObjectHandle};
use cryptoki::session::Session;
use kemd_core::{Algorithm, DecapsulationKey, Random, SharedSecret, SystemRandom};
use parking_lot::Mutex;

use super::fault::Fault;
use super::ml_kem::{self, KeyPair, PARAMETER_SETS};
use super::pool::{Lease, PATIENCE};
use super::token::{RECONNECT_INTERVAL, Token};
use crate::handles::HandleTable;
use crate::master_key::Contents;
use crate::{
    Capabilities, DeviceHealth, Driver, Error, Handle, Item, KeyId, Keyring, LoadedKey, WrappedKey,
};

/// Generates ML-KEM keys on a PKCS#11 v3.2 token, and decapsulates there.
pub struct Pkcs11Driver {
    token: Arc<Token>,
    keyring: Arc<Keyring>,
    capabilities: Capabilities,
    keys: HandleTable<TokenKey>,
    decapsulations: AtomicU64,
    /// Dropping this ends the watching thread.
    _watching: mpsc::Sender<()>,
}

impl Pkcs11Driver {
    /// A driver for the parameter sets that the token can generate, which may be none.
    pub fn new(token: Arc<Token>, keyring: Arc<Keyring>) -> Result<Self, Error> {
        let mut algorithms = Vec::new();
        for (algorithm, _) in PARAMETER_SETS {
            if token.run(|lease| can_generate(lease.session, algorithm))? {
                algorithms.push(algorithm);
            }
        }
        Ok(Self {
            capabilities: Capabilities {
                name: "pkcs11",
                algorithms,
                workers: token.sessions,
            },
            _watching: watch(&token)?,
            token,
            keyring,
            keys: HandleTable::new(),
            decapsulations: AtomicU64::new(0),
        })
    }

    /// Has `make` put a lasting key on the token, checks it and wraps a reference to it.
    fn create(
        &self,
        id: &KeyId,
        algorithm: Algorithm,
        make: impl Fn(&Session, &[Attribute]) -> Result<KeyPair, Fault>,
    ) -> Result<WrappedKey, Error> {
        self.capabilities.require(algorithm)?;
        self.token.run(|&Lease { session, .. }| {
            // Drawn for each attempt, in case an earlier one left a key behind.
            let reference = Reference::random()?;
            let storage = [
                Attribute::Token(true),
                Attribute::Id(reference.0.to_vec()),
                Attribute::Label(format!("kemd/{}/{}", id.name, id.version).into_bytes()),
            ];
            let pair = make(session, &storage).map_err(Fault::of_new_key)?;
            let wrapped = pair.check(session).and_then(|()| {
                let reference = reference.encode();
                let wrapped = self.keyring.wrap(
                    id,
                    algorithm,
                    pair.public,
                    Contents::TokenReference,
                    &reference,
                );
                wrapped.map_err(Fault::Final)
            });
            ml_kem::discard_on_error(session, pair.private, wrapped)
        })
    }

    fn reference(&self, key: &WrappedKey) -> Result<Reference, Error> {
        Reference::decode(&self.keyring.unwrap(key, Contents::TokenReference)?)
    }

    fn decapsulate_one(&self, key: &TokenKey, ciphertext: &[u8]) -> Result<SharedSecret, Error> {
        key.algorithm.check_ciphertext(ciphertext)?;
        let secret = self.token.run(|lease| {
            ml_kem::decapsulate(lease.session, key.object(lease)?, ciphertext).or_else(|fault| {
                // The handle may be stale, and a logout shows only as a missing key.
                *key.located.lock() = None;
                lease.check().and(Err(fault))
            })
        })?;
        self.decapsulations.fetch_add(1, Ordering::Relaxed);
        Ok(secret)
    }
}

impl Driver for Pkcs11Driver {
    fn capabilities(&self) -> &Capabilities {
        &self.capabilities
    }

    fn generate(&self, id: &KeyId, algorithm: Algorithm) -> Result<WrappedKey, Error> {
        self.create(id, algorithm, |session, storage| {
            KeyPair::generate(session, algorithm, storage)
        })
    }

    fn import(&self, id: &KeyId, key: &DecapsulationKey) -> Result<WrappedKey, Error> {
        self.create(id, key.algorithm(), |session, storage| {
            KeyPair::import(session, key, storage)
        })
    }

    fn load(&self, key: &WrappedKey) -> Result<LoadedKey, Error> {
        let algorithm = key.algorithm;
        let loaded = TokenKey {
            algorithm,
            reference: self.reference(key)?,
            located: Mutex::new(None),
        };
        self.capabilities.require(algorithm)?;
        // Another key under the same identifier would give wrong secrets and no error.
        self.token.run(|lease| {
            let (private, public) = (loaded.object(lease)?, key.public_key.clone());
            KeyPair {
                algorithm,
                private,
                public,
            }
            .check(lease.session)
        })?;
        Ok(LoadedKey {
            handle: self.keys.insert(loaded),
            memory_size: size_of::<TokenKey>(),
        })
    }

    fn unload(&self, handle: Handle) {
        self.keys.remove(handle);
    }

    fn erase(&self, key: &WrappedKey) -> Result<(), Error> {
        let template = self.reference(key)?.template();
        self.token.run(|lease| {
            let mut objects = lease.find(&template)?.into_iter();
            Ok(objects.try_for_each(|object| lease.session.destroy_object(object))?)
        })
    }

    fn decapsulate(&self, items: &[Item<'_>]) -> Vec<Result<SharedSecret, Error>> {
        // Once one item has waited out a hung token, the others need not.
        let mut hung: Option<Error> = None;
        let decapsulate = |(key, item): (Result<Arc<TokenKey>, Error>, &Item<'_>)| {
            hung.clone().map_or(Ok(()), Err)?;
            let started = Instant::now();
            let secret = self.decapsulate_one(&*key?, item.ciphertext);
            if let (Err(error @ Error::Device(_)), true) = (&secret, started.elapsed() >= PATIENCE)
            {
                hung = Some(error.clone());
            }
            secret
        };
        let keys = self.keys.resolve(items);
        keys.into_iter().zip(items).map(decapsulate).collect()
    }

    fn self_test(&self) -> Result<(), Error> {
        self.capabilities
            .algorithms
            .iter()
            .try_for_each(|&algorithm| {
                self.token.run(|&Lease { session, .. }| {
                    let pair = KeyPair::generate(session, algorithm, &TEMPORARY)?;
                    let outcome = pair.check(session);
                    session.destroy_object(pair.private)?;
                    outcome
                })
            })
    }

    fn health(&self) -> Vec<DeviceHealth> {
        vec![DeviceHealth {
            slots_used: self.keys.len(),
            decapsulations: self.decapsulations.load(Ordering::Relaxed),
            ..self.token.health()
        }]
    }
}

/// Tokens list mechanisms, but not which parameter sets they take, so the only way is to try.
fn can_generate(session: &Session, algorithm: Algorithm) -> Result<bool, Fault> {
    match KeyPair::generate(session, algorithm, &TEMPORARY) {
        Ok(pair) => Ok(session.destroy_object(pair.private).map(|()| true)?),
        Err(Fault::Refused(cause) | Fault::Forbidden(cause)) => {
            tracing::debug!(%algorithm, cause, "the PKCS#11 token lacks an algorithm");
            Ok(false)
        }
        Err(fault) => Err(fault),
    }
}

/// Polls the token, so that its loss and its return are noticed even when no request comes.
fn watch(token: &Arc<Token>) -> Result<mpsc::Sender<()>, Error> {
    let (watching, stopped) = mpsc::channel();
    let token = Arc::downgrade(token);
    let poll = move || {
        while stopped.recv_timeout(RECONNECT_INTERVAL) == Err(RecvTimeoutError::Timeout)
            && let Some(token) = token.upgrade()
        {
            // The outcome shows in the token's health.
            let _ = token.run(|lease| lease.check());
        }
    };
    let spawned = thread::Builder::new()
        .name("pkcs11-watch".into())
        .spawn(poll);
    spawned.map_err(|error| Error::Device(format!("cannot start a thread: {error}")))?;
    Ok(watching)
}

struct TokenKey {
    algorithm: Algorithm,
    reference: Reference,
    /// The object's handle, and the epoch in which it holds.
    located: Mutex<Option<(u64, ObjectHandle)>>,
}

impl TokenKey {
    fn object(&self, lease: &Lease<'_>) -> Result<ObjectHandle, Fault> {
        if let Some((epoch, object)) = *self.located.lock()
            && epoch == lease.epoch()
        {
            return Ok(object);
        }
        let what = format!("private key with CKA_ID {}", hex::encode(self.reference.0));
        let object = lease.find_one(&self.reference.template(), &what)?;
        *self.located.lock() = Some((lease.epoch(), object));
        Ok(object)
    }
}

struct Reference([u8; 20]);

impl Reference {
    fn random() -> Result<Self, Fault> {
        let mut reference = Self(Default::default());
        SystemRandom.fill(&mut reference.0)?;
        Ok(reference)
    }

    fn encode(&self) -> Vec<u8> {
        [&[FORMAT][..], &self.0].concat()
    }

    fn decode(bytes: &[u8]) -> Result<Self, Error> {
        const MALFORMED: Error = Error::Damaged("the token reference is malformed");
        match bytes {
            [FORMAT, id @ ..] => id.try_into().map(Self).or(Err(MALFORMED)),
            &[version, ..] => Err(Error::NewerFormat {
                what: "token reference",
                version,
            }),
            [] => Err(MALFORMED),
        }
    }

    fn template(&self) -> [Attribute; 2] {
        [
            Attribute::Class(ObjectClass::PRIVATE_KEY),
            Attribute::Id(self.0.to_vec()),
        ]
    }
}

const FORMAT: u8 = 1;
const TEMPORARY: [Attribute; 1] = [Attribute::Token(false)];
