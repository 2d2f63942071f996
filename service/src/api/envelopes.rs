//! Opening HPKE messages and envelopes, and moving envelopes to the primary version.

use bytes::Bytes;
use kemd_core::{Algorithm, SharedSecret, Status};
use kemd_formats::KeyName;
use kemd_formats::envelope::Envelope;
use kemd_formats::hpke::{self, Aead, Kdf, Suite};
use kemd_proto::v1;
use kemd_proto::v1::open_result::Outcome;
use zeroize::Zeroizing;

use super::app::App;
use super::call::Call;
use super::decapsulate::{limit_batch, refuse_whole};
use super::fields;
use super::recover::{Recovered, Wanted};
use crate::model::error::{Error, Reason, Result};
use crate::model::record::{Purpose, VersionRecord};

/// Something sealed, with the associated data that its sender gave.
enum Message {
    Envelope {
        envelope: Envelope,
        aad: Bytes,
        len: usize,
    },
    Hpke {
        item: v1::OpenItem,
        kdf: Kdf,
        aead: Aead,
    },
}

impl App {
    pub(crate) async fn open(
        &self,
        call: &Call,
        request: v1::OpenRequest,
    ) -> Result<v1::OpenResponse> {
        let v1::OpenRequest {
            name,
            version,
            enc,
            ciphertext,
            info,
            aad,
            kdf,
            aead,
            fingerprint,
            envelope,
        } = request;
        let message = Message::new(v1::OpenItem {
            version,
            enc,
            ciphertext,
            info,
            aad,
            kdf,
            aead,
            fingerprint,
            envelope,
        });
        let (name, version) = match &message {
            Ok(Message::Envelope { envelope, .. }) if name.is_empty() => {
                (call.key(envelope.key_name().as_str())?, envelope.version())
            }
            Ok(Message::Envelope { envelope, .. }) => (call.key(&name)?, envelope.version()),
            Err(error) if name.is_empty() => return call.require_right().and(Err(error.clone())),
            _ => (call.key(&name)?, version),
        };
        let plaintext = self
            .open_all(call, &name, &[message])
            .await?
            .pop()
            .expect("one result for one item")?;
        Ok(v1::OpenResponse {
            plaintext,
            name: name.to_string(),
            version,
        })
    }

    pub(crate) async fn batch_open(
        &self,
        call: &Call,
        request: v1::BatchOpenRequest,
    ) -> Result<v1::BatchOpenResponse> {
        let name = call.key(&request.name)?;
        limit_batch(call, request.items.len())?;
        let plaintexts = self
            .open_all(
                call,
                &name,
                &request
                    .items
                    .into_iter()
                    .map(Message::new)
                    .collect::<Vec<_>>(),
            )
            .await?;
        let result = |plaintext: Result<Bytes>| v1::OpenResult {
            outcome: Some(
                plaintext.map_or_else(|error| Outcome::Error(error.into()), Outcome::Plaintext),
            ),
        };
        Ok(v1::BatchOpenResponse {
            results: plaintexts.into_iter().map(result).collect(),
        })
    }

    pub(crate) async fn rewrap(
        &self,
        call: &Call,
        request: v1::RewrapRequest,
    ) -> Result<v1::RewrapResponse> {
        call.require_right()?;
        let envelope = Envelope::parse(&request.envelope).map_err(|_| open_failed())?;
        let name = call.key_version(envelope.key_name().as_str(), envelope.version())?;
        let suite = envelope.suite();

        let (cache, lookup) = (&self.keys.cache, call.lookup());
        let source = cache.private(&name, envelope.version(), lookup).await;
        let source = source.map_err(blame_envelope)?;
        let target = cache.public(&name, None, lookup).await?;
        require_consent(&source.record, &target.record, &request)?;

        let message = Message::Envelope {
            envelope,
            aad: request.aad.clone(),
            len: request.envelope.len() + request.aad.len(),
        };
        let plaintext = self
            .open_all(call, &name, &[Ok(message)])
            .await?
            .pop()
            .expect("one result for one item")?;
        let sealed = self.with_public_key(call, &target, move |target| {
            let VersionRecord { name, version, .. } = &target.record;
            Envelope::seal(
                name,
                *version,
                &target.half,
                suite.kdf(),
                suite.aead(),
                &request.aad,
                &plaintext,
            )
        });
        Ok(v1::RewrapResponse {
            envelope: sealed.await?.to_bytes().into(),
            name: name.to_string(),
            version: target.record.version,
        })
    }

    async fn open_all(
        &self,
        call: &Call,
        name: &KeyName,
        messages: &[Result<Message>],
    ) -> Result<Vec<Result<Bytes>>> {
        let bytes: usize = messages.iter().flatten().map(Message::len).sum();
        call.hold(bytes)?;
        if bytes >= BYTES_PER_WORK {
            call.spend((bytes / BYTES_PER_WORK) as u64)?;
        }
        let wanted: Vec<_> = messages
            .iter()
            .map(|message| message.as_ref().map_err(Clone::clone)?.wanted(name))
            .collect();
        let recovered = self
            .recover(call, Purpose::Envelope, Some(name), &wanted)
            .await;

        let open = |(
            message,
            Recovered {
                subject, secret, ..
            },
        ): (&Result<Message>, &Recovered)| match (
            message,
            secret,
            subject.algorithm,
        ) {
            (Ok(message), Ok(secret), Some(algorithm)) => {
                message.open(algorithm, secret).map(Bytes::from_owner)
            }
            (Ok(Message::Envelope { .. }), Err(error), _) => Err(blame_envelope(error.clone())),
            (_, secret, _) => Err(secret.clone().err().unwrap_or_else(open_failed)),
        };
        let plaintexts: Vec<_> = messages.iter().zip(&recovered).map(open).collect();
        let fared = recovered.iter().zip(&plaintexts);
        call.tally(fared.map(|(item, plaintext)| item.fared(plaintext)));
        refuse_whole(plaintexts.iter())?;
        Ok(plaintexts)
    }
}

impl Message {
    fn new(item: v1::OpenItem) -> Result<Self> {
        if item.envelope.is_empty() {
            return Ok(Self::Hpke {
                kdf: fields::or_default(&item.kdf)?,
                aead: fields::or_default(&item.aead)?,
                item,
            });
        }
        if item
            != (v1::OpenItem {
                envelope: item.envelope.clone(),
                aad: item.aad.clone(),
                ..Default::default()
            })
        {
            return Err(Reason::InvalidArgument
                .because("an envelope says everything but the aad; leave the other fields out"));
        }
        let envelope = Envelope::parse(&item.envelope).map_err(|_| open_failed())?;
        Ok(Self::Envelope {
            envelope,
            len: item.envelope.len() + item.aad.len(),
            aad: item.aad,
        })
    }

    fn wanted(&self, name: &KeyName) -> Result<Wanted> {
        match self {
            Self::Hpke { item, .. } if item.enc.is_empty() => Ok(Wanted {
                is_joined: true,
                ..Wanted::new(
                    name,
                    item.version,
                    &item.fingerprint,
                    item.ciphertext.clone(),
                )?
            }),
            Self::Hpke { item, .. } => {
                Wanted::new(name, item.version, &item.fingerprint, item.enc.clone())
            }
            Self::Envelope { envelope, .. } if envelope.key_name() != name => Err(open_failed()),
            Self::Envelope { envelope, .. } => Ok(Wanted {
                name: name.clone(),
                version: envelope.version(),
                fingerprint: Some(envelope.fingerprint()),
                ciphertext: Bytes::copy_from_slice(envelope.enc()),
                is_joined: false,
            }),
        }
    }

    fn open(&self, algorithm: Algorithm, secret: &SharedSecret) -> Result<Zeroizing<Vec<u8>>> {
        let opened = match self {
            Self::Hpke { item, kdf, aead } => {
                let joined_enc = if item.enc.is_empty() {
                    algorithm.info().ciphertext_len
                } else {
                    0
                };
                let ciphertext = item.ciphertext.get(joined_enc..).unwrap_or_default();
                let suite = Suite::new(algorithm, *kdf, *aead);
                hpke::open(suite, secret, &item.info, &item.aad, ciphertext)
            }
            Self::Envelope { envelope, .. } if envelope.suite().algorithm() != algorithm => {
                return Err(open_failed());
            }
            Self::Envelope { envelope, aad, .. } => envelope.open(secret, aad),
        };
        opened.map_err(|_| open_failed())
    }

    /// Roughly; the bytes that the AEAD and the key schedule will pass over.
    fn len(&self) -> usize {
        match self {
            Self::Hpke { item, .. } => item.ciphertext.len() + item.aad.len() + item.info.len(),
            Self::Envelope { len, .. } => *len,
        }
    }
}

/// Whoever imported a private key may still hold it, and would be able to read what is moved to it.
fn require_consent(
    source: &VersionRecord,
    target: &VersionRecord,
    request: &v1::RewrapRequest,
) -> Result<()> {
    let VersionRecord {
        name,
        version,
        algorithm,
        ..
    } = target;
    let refuse = |why: String, flag: &str| {
        Err(Reason::ConsentRequired.because(format!(
            "version {version}, the primary version of key {name}, {why}; to go ahead, pass {flag}"
        )))
    };
    if target.imported && source.version != target.version && !request.allow_imported {
        return refuse(
            "was made outside the service".into(),
            "--allow-imported (allowImported)",
        );
    }
    if is_weaker(*algorithm, source.algorithm) && !request.allow_weaker {
        return refuse(
            format!("is {algorithm}, which is weaker than {}", source.algorithm),
            "--allow-weaker (allowWeaker)",
        );
    }
    Ok(())
}

/// X-Wing holds ML-KEM-768 whole, so a draft ranks with a standard.
fn is_weaker(target: Algorithm, source: Algorithm) -> bool {
    let standing = |algorithm: Algorithm| match algorithm.info().status {
        Status::Standard | Status::Draft => 2,
        Status::Research => 1,
        _ => 0,
    };
    standing(target) < standing(source)
        || target.info().claimed_category < source.info().claimed_category
}

/// An envelope that names no key pair of ours has been altered, or is somebody else's.
fn blame_envelope(error: Error) -> Error {
    match error.reason {
        Reason::KeyNotFound
        | Reason::VersionNotFound
        | Reason::FingerprintMismatch
        | Reason::WrongCiphertextLength => open_failed(),
        _ => error,
    }
}

fn open_failed() -> Error {
    Reason::OpenFailed.because("the message does not open: it was altered, or sealed to another key or with other info or aad")
}

/// What an AEAD gets through in one unit of work.
const BYTES_PER_WORK: usize = 2048;
