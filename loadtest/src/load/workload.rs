//! Ciphertexts made in advance, with the secrets that they must give.

use std::sync::Arc;

use anyhow::{Result, ensure};
use bytes::Bytes;
use kemd_proto::Client;
use kemd_proto::client::{Ciphertext, Recipient, SharedSecret};

use crate::floor;

/// What to send. Requests take turns among the keys, and items among each key's ciphertexts.
#[derive(Clone)]
pub struct Workload {
    keys: Arc<[KeyCases]>,
}

#[derive(Clone)]
pub(super) struct KeyCases {
    pub(super) name: String,
    pub(super) version: u32,
    cases: Vec<Case>,
}

#[derive(Clone)]
pub(super) struct Case {
    pub(super) ciphertext: Bytes,
    pub(super) secret: Bytes,
}

impl Workload {
    /// Fetches the public keys and encapsulates to them here.
    pub async fn for_keys(client: &Client, names: &[String]) -> Result<Self> {
        let mut recipients = Vec::new();
        for name in names {
            recipients.push(client.recipient(name).await?);
        }
        let encapsulate = |recipient: &Arc<Recipient>| {
            (0..CASES)
                .map(|_| recipient.encapsulate())
                .collect::<Result<Vec<_>, _>>()
        };
        Self::new(
            recipients
                .iter()
                .map(encapsulate)
                .collect::<Result<_, _>>()?,
        )
    }

    /// Takes a list of ciphertexts for each key version.
    pub fn new(keys: Vec<Vec<(Ciphertext, SharedSecret)>>) -> Result<Self> {
        ensure!(
            !keys.is_empty() && !keys.iter().any(Vec::is_empty),
            "there is nothing to send"
        );
        let case = |(ciphertext, secret): &(Ciphertext, SharedSecret)| Case {
            ciphertext: ciphertext.bytes.clone(),
            secret: Bytes::copy_from_slice(secret.as_bytes()),
        };
        let keys = keys.iter().map(|cases| KeyCases {
            name: cases[0].0.name.to_string(),
            version: cases[0].0.version,
            cases: cases.iter().map(case).collect(),
        });
        Ok(Self {
            keys: keys.collect(),
        })
    }

    /// The same requests, expecting the floor's answers.
    #[must_use]
    pub fn for_floor(&self) -> Self {
        let mut keys = self.keys.to_vec();
        for case in keys.iter_mut().flat_map(|key| &mut key.cases) {
            case.secret = floor::secret_of(&case.ciphertext);
        }
        Self { keys: keys.into() }
    }

    /// The key of a request, and an endless supply of items for it.
    pub(super) fn request(&self, number: usize) -> (&KeyCases, impl Iterator<Item = &Case>) {
        let (round, key) = (number / self.keys.len(), number % self.keys.len());
        let key = &self.keys[key];
        (
            key,
            (round..).map(|index| &key.cases[index % key.cases.len()]),
        )
    }

    /// The key and the item of a request that has only one.
    pub(super) fn single(&self, number: usize) -> (&KeyCases, &Case) {
        let (key, mut cases) = self.request(number);
        (key, cases.next().expect("the supply is endless"))
    }
}

/// A prime, so that a reply that is out of place by any usual batch size has the wrong secret.
const CASES: usize = 251;
