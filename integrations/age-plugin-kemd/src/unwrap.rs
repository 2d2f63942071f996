//! Decrypting. A stanza names no key or version, so they are tried, the likeliest first.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::io;
use std::pin::pin;

use age_core::format::{FILE_KEY_BYTES, FileKey, Stanza};
use age_plugin::Callbacks;
use age_plugin::identity::{Error, IdentityPluginV1};
use anyhow::{Result, bail, ensure};
use futures_util::TryStreamExt;
use kemd_proto::client::{self, Algorithm, reason};
use kemd_proto::v1::open_result::Outcome;
use kemd_proto::{Client, v1};
use zeroize::Zeroizing;

use crate::address::Address;
use crate::service::Service;
use crate::stanza;

pub(crate) struct Unwrapper {
    service: Service,
    keys: Vec<Address>,
}

impl Unwrapper {
    pub(crate) fn new(service: Service) -> Self {
        Self {
            service,
            keys: Vec::new(),
        }
    }

    /// `notes` gets what may explain a miss.
    fn unwrap(
        &self,
        file_index: usize,
        stanzas: &[Stanza],
        notes: &mut Vec<String>,
    ) -> Result<Option<FileKey>, Error> {
        let parse = |(stanza_index, stanza)| {
            let blame = |message: &str| Error::Stanza {
                file_index,
                stanza_index,
                message: message.into(),
            };
            Some(stanza::parse(stanza)?.map_err(blame))
        };
        let stanzas: Vec<_> = stanzas
            .iter()
            .enumerate()
            .filter_map(parse)
            .collect::<Result<_, _>>()?;
        if stanzas.is_empty() {
            return Ok(None);
        }
        let search = self.service.run(async |client| {
            // One key's trouble must not hide another that opens the file.
            let mut trouble = None;
            for key in &self.keys {
                match search(client, key, &stanzas, notes).await {
                    Ok(None) => {}
                    Ok(found) => return Ok(found),
                    Err(error) => trouble = trouble.or(Some(error)),
                }
            }
            trouble.map_or(Ok(None), Err)
        });
        search.map_err(|message| Error::Internal { message })
    }
}

impl IdentityPluginV1 for Unwrapper {
    fn add_identity(&mut self, index: usize, _: &str, bytes: &[u8]) -> Result<(), Error> {
        self.keys
            .push(Address::parse(bytes).map_err(|message| Error::Identity { index, message })?);
        Ok(())
    }

    fn unwrap_file_keys(
        &mut self,
        files: Vec<Vec<Stanza>>,
        mut age: impl Callbacks<Error>,
    ) -> io::Result<HashMap<usize, Result<FileKey, Vec<Error>>>> {
        let mut unwrapped = HashMap::new();
        for (index, stanzas) in files.iter().enumerate() {
            let mut notes = Vec::new();
            match self.unwrap(index, stanzas, &mut notes).transpose() {
                Some(result) => drop(unwrapped.insert(index, result.map_err(|error| vec![error]))),
                // A miss is no error, which would keep age from trying its other identities.
                None => {
                    notes.dedup();
                    for note in notes {
                        let _shown = age.message(&note.replace(char::is_control, "?"))?;
                    }
                }
            }
        }
        Ok(unwrapped)
    }
}

async fn search(
    client: &Client,
    key: &Address,
    stanzas: &[v1::OpenItem],
    notes: &mut Vec<String>,
) -> Result<Option<FileKey>> {
    let name = &key.name;
    let versions = match key.version {
        Some(version) => vec![version],
        None => versions_to_try(client, name.as_str(), notes).await?,
    };
    if versions.len() * stanzas.len() > MAX_TRIALS {
        notes.push(format!(
            "key {name} gets at most {MAX_TRIALS} trials of a version and a recipient; for an older \
             version, use `age-plugin-kemd --identity {name} --key-version N`"
        ));
    }
    let with_version = |&version: &u32| {
        (stanzas.iter()).map(move |stanza| v1::OpenItem {
            version,
            ..stanza.clone()
        })
    };
    let mut trials = versions.iter().flat_map(with_version).take(MAX_TRIALS);
    let mut trouble = None;
    // Each trial counts as a use of its version, so the batches start small.
    for size in (0..).map(|round| stanzas.len() << round) {
        let items: Vec<_> = trials.by_ref().take(size).collect();
        if items.is_empty() {
            break;
        }
        let request = v1::BatchOpenRequest {
            name: name.to_string(),
            items,
        };
        for result in client.call(request).await?.results {
            match result.outcome {
                Some(Outcome::Plaintext(bytes)) => return file_key(bytes.into()).map(Some),
                Some(Outcome::Error(error)) if error.reason == reason::OPEN_FAILED => {}
                Some(Outcome::Error(error)) if error.reason == reason::VERSION_NOT_ENABLED => {
                    notes.push(error.message)
                }
                Some(Outcome::Error(error)) => {
                    trouble = trouble.or(Some(client::Error::from(error)))
                }
                None => bail!("the service left a trial unanswered"),
            }
        }
    }
    trouble.map_or(Ok(None), |error| Err(error.into()))
}

/// The enabled `x-wing` versions: the primary one, then the newest first.
async fn versions_to_try(client: &Client, name: &str, notes: &mut Vec<String>) -> Result<Vec<u32>> {
    let request = v1::ListVersionsRequest {
        name: name.into(),
        page_size: 1000,
        ..Default::default()
    };
    let (mut pages, mut enabled, mut others) =
        (pin!(client.pages(request)), Vec::new(), Vec::new());
    while let Some(page) = pages.try_next().await? {
        others.extend(page.damaged_versions);
        for version in page
            .versions
            .iter()
            .filter(|it| it.algorithm == Algorithm::XWing.name())
        {
            match version.state.as_str() {
                "enabled" => enabled.push(Reverse((version.primary, version.version))),
                _ => others.push(version.version),
            }
        }
    }
    ensure!(
        enabled.len() + others.len() > 0,
        "age needs an x-wing key, and {name} has no such version"
    );
    if let Some(newest) = others.iter().max() {
        notes.push(format!(
            "version {newest} of key {name} is not enabled, so it was not tried; \
             `kemctl key show {name}` shows every version's state"
        ));
    }
    enabled.sort_unstable();
    Ok(enabled
        .into_iter()
        .map(|Reverse((_, version))| version)
        .collect())
}

fn file_key(bytes: Vec<u8>) -> Result<FileKey> {
    let bytes = Zeroizing::new(bytes);
    ensure!(
        bytes.len() == FILE_KEY_BYTES,
        "the service returned no file key"
    );
    Ok(FileKey::init_with_mut(|key| key.copy_from_slice(&bytes)))
}

/// For each key and file.
const MAX_TRIALS: usize = 256;
