//! Results and refusals in Vault's shapes, with Vault's statuses.

use base64ct::{Base64, Encoding};
use bytes::Bytes;
use http::StatusCode;
use kemd_proto::v1;
use serde::Serialize;
use serde_json::json;
use zeroize::Zeroizing;

use super::request::{Body, Item};
use crate::api::Operation;
use crate::front::json::{refusal_with, serialized};
use crate::front::reply::Reply;
use crate::model::error::{Error, Reason, Result};

/// What one item came to.
pub(super) struct Answer {
    pub(super) plaintext: Option<Bytes>,
    /// A version, and an envelope that is sealed to it.
    pub(super) sealed: Option<(u32, Bytes)>,
}

pub(super) fn answers(request: &Body, mut answers: Vec<Result<Answer>>) -> Result<Reply> {
    #[derive(Serialize)]
    struct Batch<'a> {
        batch_results: Vec<Fields<'a>>,
    }

    let len = answers.iter().flatten().map(Answer::len).sum();
    if !request.is_batch {
        let answer = answers.pop().expect("one result for one item")?;
        return Ok(data(Fields::of(&request.items[0], &Ok(answer)), len));
    }
    let fields =
        (request.items.iter().zip(&answers)).map(|(item, answer)| Fields::of(item, answer));
    let mut reply = data(
        Batch {
            batch_results: fields.collect(),
        },
        len + 32 * answers.len(),
    );
    let errors = answers.iter().filter_map(|answer| answer.as_ref().err());
    if let Some(worst) = errors.map(|error| status(error.reason)).max() {
        let is_partial = answers.iter().any(Result::is_ok) && worst == StatusCode::BAD_REQUEST;
        *reply.status_mut() = request
            .partial_failure
            .filter(|_| is_partial)
            .unwrap_or(worst);
    }
    Ok(reply)
}

pub(super) fn key(key: &v1::Key) -> Reply {
    let seals = key.purpose != "decapsulate";
    let description = json!({
        "name": key.name,
        "type": key.algorithm,
        // To Vault's clients this is the version that encrypt uses, so not a staged one.
        "latest_version": key.primary_version,
        "auto_rotate_period": key.rotation_period.map_or(0, |period| period.seconds),
        "supports_encryption": seals,
        "supports_decryption": seals,
        "supports_derivation": false,
        "supports_signing": false,
        "derived": false,
        "exportable": false,
        "deletion_allowed": false,
    });
    data(description, 0)
}

pub(super) fn refusal(error: &Error, operation: Operation) -> Reply {
    let mut reply = refusal_with(error, &json!({"errors": [describe(error)]}));
    if (error.reason, operation) != (Reason::KeyNotFound, Operation::GetKey) {
        *reply.status_mut() = status(error.reason);
    }
    reply
}

/// Vault has no 401 or 409, and its clients take a 404 to mean that there is no such route.
fn status(reason: Reason) -> StatusCode {
    match (reason, reason.http_status()) {
        (Reason::Unauthenticated, _) => StatusCode::FORBIDDEN,
        (Reason::KeyNotFound | Reason::VersionNotFound, _) | (_, StatusCode::CONFLICT) => {
            StatusCode::BAD_REQUEST
        }
        (_, status) => status,
    }
}

fn describe(error: &Error) -> String {
    format!("{error} ({})", error.reason.name())
}

fn data(data: impl Serialize, len: usize) -> Reply {
    #[derive(Serialize)]
    struct Success<T> {
        data: T,
    }

    serialized(&Success { data }, len)
}

impl Answer {
    fn len(&self) -> usize {
        let envelope = self.sealed.as_ref().map(|(_, envelope)| envelope);
        self.plaintext.iter().chain(envelope).map(Bytes::len).sum()
    }
}

#[derive(Default, Serialize)]
struct Fields<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    plaintext: Option<Zeroizing<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    ciphertext: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    key_version: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reference: Option<&'a str>,
}

impl<'a> Fields<'a> {
    fn of(item: &'a Item, answer: &Result<Answer>) -> Self {
        let mut fields = Self {
            reference: item.reference.as_deref(),
            ..Self::default()
        };
        match answer {
            Ok(Answer { plaintext, sealed }) => {
                fields.plaintext = plaintext
                    .as_ref()
                    .map(|bytes| Base64::encode_string(bytes).into());
                if let Some((version, envelope)) = sealed {
                    fields.ciphertext = Some(format!(
                        "vault:v{version}:{}",
                        Base64::encode_string(envelope)
                    ));
                    fields.key_version = Some(*version);
                }
            }
            Err(error) => fields.error = Some(describe(error)),
        }
        fields
    }
}
