//! Fields of requests into our types, and our records into the messages of replies.

use std::fmt::Display;
use std::str::FromStr;
use std::time::Duration;

use kemd_core::{Algorithm, Status};
use kemd_proto::v1;

use crate::model::error::{Reason, Result};
use crate::model::labels;
use crate::model::record::{KeyRecord, VersionRecord};
use crate::store::{Event, Usage};

/// `None` if the field is empty.
pub(super) fn optional<T: FromStr<Err: Display>>(text: &str) -> Result<Option<T>> {
    let parse = || {
        text.parse()
            .map_err(|error| Reason::InvalidArgument.because(error))
    };
    (!text.trim().is_empty()).then(parse).transpose()
}

pub(super) fn or_default<T: Default + FromStr<Err: Display>>(text: &str) -> Result<T> {
    Ok(optional(text)?.unwrap_or_default())
}

pub(super) fn algorithm(text: &str) -> Result<Option<Algorithm>> {
    optional(text).map_err(|error| Reason::UnknownAlgorithm.because(error))
}

pub(super) fn consent_to(algorithm: Algorithm, allow_weak: bool) -> Result<()> {
    if algorithm.info().status == Status::Weak && !allow_weak {
        return Err(Reason::WeakAlgorithm.because(format!(
            "{algorithm} is weak: honest ciphertexts fail too often, and each failure leaks the private key; \
             to use it anyway, pass --allow-weak (allowWeak)"
        )));
    }
    Ok(())
}

pub(super) fn duration(field: &str, value: pbjson_types::Duration) -> Result<Duration> {
    match (u64::try_from(value.seconds), u32::try_from(value.nanos)) {
        (Ok(seconds @ ..=MAX_SECONDS), Ok(nanos @ ..1_000_000_000)) => {
            Ok(Duration::new(seconds, nanos))
        }
        _ => Err(Reason::InvalidArgument
            .because(format!("{field} must be from zero to a hundred years"))),
    }
}

/// `None` if it is not given, and `Some(None)` for zero, which means no schedule.
pub(super) fn rotation_period(
    value: Option<pbjson_types::Duration>,
) -> Result<Option<Option<Duration>>> {
    let Some(value) = value else { return Ok(None) };
    match duration("rotationPeriod", value)? {
        Duration::ZERO => Ok(Some(None)),
        period if period.as_secs() == 0 => {
            Err(Reason::InvalidArgument.because("rotationPeriod must be at least a second"))
        }
        period => Ok(Some(Some(period))),
    }
}

/// The length of a data key or an exported secret.
pub(super) fn secret_len(length: u32) -> Result<usize> {
    match length {
        0 => Ok(32),
        16..=1024 => Ok(length as usize),
        _ => Err(Reason::InvalidArgument.because("length must be from 16 to 1,024 bytes")),
    }
}

pub(super) fn request_id(text: &str) -> Result<&str> {
    if text.len() > MAX_REQUEST_ID_LEN || text.contains(char::is_control) {
        return Err(Reason::InvalidArgument.because(format!(
            "requestId must be at most {MAX_REQUEST_ID_LEN} bytes of printable text"
        )));
    }
    Ok(text)
}

impl From<KeyRecord> for v1::Key {
    fn from(key: KeyRecord) -> Self {
        Self {
            name: key.name.to_string(),
            algorithm: key.algorithm.name().into(),
            primary_version: key.primary_version,
            latest_version: key.latest_version,
            purpose: key.purpose.to_string(),
            placement: key.placement.to_string(),
            owner: key.owner,
            create_time: Some(key.created.into()),
            update_time: Some(key.updated.into()),
            rotation_period: key.rotation_period.map(Into::into),
            next_rotation_time: key.next_rotation.map(Into::into),
            use_budget: key.use_budget,
            labels: labels::written(&key.labels),
            description: key.description,
            disabled: key.disabled,
            archived: key.archived,
        }
    }
}

pub(super) fn describe_version(
    key: &KeyRecord,
    version: &VersionRecord,
    usage: Usage,
) -> v1::KeyVersion {
    v1::KeyVersion {
        name: key.name.to_string(),
        version: version.version,
        algorithm: version.algorithm.name().into(),
        state: version.state.to_string(),
        primary: version.version == key.primary_version,
        fingerprint: version.fingerprint.to_string(),
        imported: version.imported,
        create_time: Some(version.created.into()),
        destroy_time: version.destruction.map(Into::into),
        last_use_time: usage.last.map(Into::into),
        use_count: usage.count,
    }
}

impl From<Event> for v1::KeyEvent {
    fn from(event: Event) -> Self {
        let Event {
            time,
            actor,
            action,
            version,
            request_id,
            detail,
        } = event;
        Self {
            time: Some(time.into()),
            actor,
            action,
            version,
            request_id,
            detail,
        }
    }
}

const MAX_SECONDS: u64 = 100 * 366 * 24 * 3600;
const MAX_REQUEST_ID_LEN: usize = 128;
