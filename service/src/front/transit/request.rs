//! Transit's request bodies. What Vault would act on is honoured or refused, never overlooked.

use std::fmt;

use bytes::Bytes;
use http::StatusCode;
use kemd_formats::{Envelope, text};
use serde::Deserialize;
use serde::de::IgnoredAny;
use zeroize::Zeroizing;

use super::route::Action;
use super::values::{Batch, Lenient};
use crate::api::refuse_large_batch;
use crate::front::json::{body_text, malformed};
use crate::model::error::{Error, Reason, Result};

/// A request as a batch, which a lone item is too.
pub(crate) struct Body {
    pub(super) items: Vec<Item>,
    pub(super) is_batch: bool,
    /// In bytes.
    pub(super) len: usize,
    /// 0 for the primary version.
    pub(super) version: u32,
    pub(super) data_key_len: u32,
    pub(super) partial_failure: Option<StatusCode>,
}

/// Defines the body's two levels, which share an item's fields. Clients send null for any of them.
macro_rules! levels {
    ($($name:ident: $type:ty,)* ; $($outer:ident: $outer_type:ty,)*) => {
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields)]
        pub(super) struct Item { $(pub(super) $name: Option<$type>,)* }

        #[derive(Deserialize)]
        #[serde(deny_unknown_fields)]
        struct Outer { $($name: Option<$type>,)* $($outer: Option<$outer_type>,)* }

        const FIELDS: &[&str] = &[$(stringify!($name),)* $(stringify!($outer),)*];

        impl Outer {
            fn take_item(&mut self) -> Item {
                Item { $($name: self.$name.take(),)* }
            }
        }
    };
}

levels! {
    plaintext: Zeroizing<String>,
    ciphertext: String,
    associated_data: String,
    context: String,
    nonce: String,
    key_version: Lenient<u32>,
    reference: String,
    ;
    batch_input: Batch<Item>,
    bits: Lenient<u32>,
    convergent_encryption: Lenient<bool>,
    partial_failure_response_code: Lenient<u32>,
    // Vault uses it only to create a missing key, which kemd never does.
    r#type: IgnoredAny,
}

impl Body {
    pub(super) fn parse(body: &[u8], action: Action) -> Result<Self> {
        let mut outer: Outer = serde_json::from_str(&body_text(body)?).map_err(unreadable)?;
        let (lone, _) = (outer.take_item(), outer.r#type);
        if !matches!(outer.convergent_encryption, None | Some(Lenient(false))) {
            return Err(invalid("kemd has no convergent encryption"));
        }
        let fallback = lone.key_version.unwrap_or(Lenient(0));
        let (is_batch, items) = match outer.batch_input {
            None => (false, vec![lone]),
            Some(_) if !matches!(action, Action::Encrypt | Action::Decrypt | Action::Rewrap) => {
                return Err(invalid("only encrypt, decrypt and rewrap take batch_input"));
            }
            Some(Batch { len: 0, .. }) => return Err(invalid("batch_input is empty")),
            Some(_) if !lone.aad()?.is_empty() => {
                return Err(invalid(
                    "beside batch_input, give context and associated_data in each item",
                ));
            }
            Some(Batch { items, len }) => refuse_large_batch(len).map(|()| (true, items))?,
        };

        let mut versions = Vec::from_iter(
            items
                .iter()
                .map(|item| item.key_version.unwrap_or(fallback)),
        );
        versions.dedup();
        let version = match versions[..] {
            [Lenient(0)] => 0,
            [Lenient(version)] if action == Action::Encrypt => version,
            _ => {
                return Err(invalid(
                    "only encrypt takes key_version, and one for a whole batch",
                ));
            }
        };
        let data_key_len = match outer.bits {
            None => 32,
            Some(Lenient(bits @ (128 | 256 | 512))) => bits / 8,
            Some(_) => return Err(invalid("bits must be 128, 256 or 512")),
        };
        let status = |Lenient(code): Lenient<u32>| {
            let status = u16::try_from(code)
                .ok()
                .filter(|code| (200..600).contains(code));
            (status.and_then(|code| StatusCode::from_u16(code).ok()))
                .ok_or_else(|| invalid("partial_failure_response_code must be from 200 to 599"))
        };
        Ok(Self {
            items,
            is_batch,
            len: body.len(),
            version,
            data_key_len,
            partial_failure: outer
                .partial_failure_response_code
                .map(status)
                .transpose()?,
        })
    }

    /// Reads every field of a body, and says how many items it has.
    #[cfg(any(test, feature = "fuzzing"))]
    pub(crate) fn read_all(body: &[u8]) -> usize {
        let items = Self::parse(body, Action::Encrypt).map_or(Vec::new(), |body| body.items);
        (items.iter()).for_each(|item| drop((item.aad(), item.plaintext(), item.envelope("k"))));
        items.len()
    }
}

impl Item {
    pub(super) fn plaintext(&self) -> Result<Bytes> {
        let text = self
            .plaintext
            .as_ref()
            .ok_or_else(|| invalid("plaintext is missing"))?;
        decode("plaintext", text)
    }

    /// The envelope in `vault:vN:BASE64`, which must be sealed to version N of `key`.
    pub(super) fn envelope(&self, key: &str) -> Result<Bytes> {
        let text = self
            .ciphertext
            .as_ref()
            .ok_or_else(|| invalid("ciphertext is missing"))?;
        let parts = text
            .trim()
            .strip_prefix("vault:v")
            .and_then(|rest| rest.split_once(':'));
        let (version, text) =
            parts.ok_or_else(|| invalid("ciphertext must start with vault:vN:"))?;
        let bytes = decode("ciphertext", text)?;
        let envelope = Envelope::parse(&bytes).map_err(|_| {
            Reason::OpenFailed.because("the ciphertext is damaged, or Vault made it and not kemd")
        })?;
        if envelope.key_name().as_str() != key || version.parse() != Ok(envelope.version()) {
            return Err(Reason::OpenFailed.because("the ciphertext is of another key or version"));
        }
        Ok(bytes)
    }

    /// Both `context` and `associated_data`, so that no other pair gives the same. Associated data
    /// alone stays as it is, and the envelope then opens through `kem.v1` too.
    pub(super) fn aad(&self) -> Result<Bytes> {
        if self.nonce.as_ref().is_some_and(|nonce| !nonce.is_empty()) {
            return Err(invalid("kemd takes no nonce from its callers"));
        }
        let field = |name, text: &Option<String>| decode(name, text.as_deref().unwrap_or_default());
        let context = field("context", &self.context)?;
        let data = field("associated_data", &self.associated_data)?;
        if context.is_empty() && !data.starts_with(WITH_CONTEXT) {
            return Ok(data);
        }
        let len = (context.len() as u32).to_be_bytes();
        Ok([WITH_CONTEXT, &len, &context, &data].concat().into())
    }
}

/// serde would quote a value of the wrong type, which may be a plaintext.
fn unreadable(error: serde_json::Error) -> Error {
    if !error.is_data() {
        return malformed("JSON body", error);
    }
    let (line, column, fields) = (
        error.line(),
        error.column(),
        FIELDS.join(", ").replace("r#", ""),
    );
    let cause = format!(
        "the field at line {line} column {column} is repeated, has the wrong type, or is none of {fields}"
    );
    malformed("JSON body", cause)
}

fn decode(field: &str, text: &str) -> Result<Bytes> {
    let bytes =
        text::decode_base64(text).map_err(|_| invalid(format!("{field} must be base64")))?;
    Ok(Bytes::from_owner(bytes))
}

fn invalid(message: impl fmt::Display) -> Error {
    Reason::InvalidArgument.because(message)
}

/// A name and a format version.
const WITH_CONTEXT: &[u8] = b"KEMT\x01";
