//! Request messages from JSON bodies, queries and paths, as people write them.

use bytes::Bytes;
use http::{Method, Request};
use kemd_proto::MAX_BATCH_ITEMS;
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::Value;
use zeroize::Zeroizing;

use crate::api::refuse_large_batch;
use crate::model::error::{Error, Reason, Result};
use crate::model::quoting::quoted;

pub(super) fn parse<T: DeserializeOwned>(request: &Request<Bytes>) -> Result<T> {
    let query = request.uri().query().unwrap_or_default();
    if request.method() == Method::GET {
        let fields =
            form_urlencoded::parse(query.as_bytes()).filter(|(_, value)| !value.is_empty());
        let fields = fields.map(|(name, value)| (name.into_owned(), Value::from(value)));
        return serde_path_to_error::deserialize(Value::Object(fields.collect()))
            .map_err(|error| malformed("query", &error));
    }
    // A dryRun that was overlooked here would not be a dry run.
    if !query.is_empty() {
        return Err(Reason::MalformedRequest
            .because("a POST takes its fields in the JSON body, not in the query"));
    }
    parse_body(request.body())
}

pub(crate) fn parse_body<T: DeserializeOwned>(body: &[u8]) -> Result<T> {
    let body = match body
        .strip_prefix(BYTE_ORDER_MARK)
        .unwrap_or(body)
        .trim_ascii()
    {
        b"" => b"{}",
        body => body,
    };
    if body.iter().filter(|&&byte| byte == b'{').count() <= MAX_BATCH_ITEMS + 1
        && let Ok(message) = serde_json::from_slice(body)
    {
        return Ok(message);
    }

    #[derive(Deserialize)]
    struct Batch {
        #[serde(default)]
        items: Vec<IgnoredAny>,
    }
    let body = unwrap_base64(body);
    let batch: Batch =
        serde_json::from_slice(&body).map_err(|error| malformed("JSON body", &error))?;
    refuse_large_batch(batch.items.len())?;
    serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_slice(&body))
        .map_err(|error| malformed("JSON body", &error))
}

/// A field that the path may give as well as the body.
pub(super) trait FromPath: Sized {
    fn or_path(self, field: &str, path: Option<&str>) -> Result<Self>;
}

impl<T: Default + PartialEq + std::str::FromStr> FromPath for T {
    fn or_path(self, field: &str, path: Option<&str>) -> Result<Self> {
        let Some(text) = path else { return Ok(self) };
        match text.parse() {
            Ok(value) if self == T::default() || self == value => Ok(value),
            Ok(_) => Err(Reason::InvalidArgument.because(format!(
                "the {field} in the path differs from the one in the request"
            ))),
            Err(_) => Err(Reason::InvalidArgument.because(format!(
                "the {field} in the path, {}, is not a number",
                quoted(text)
            ))),
        }
    }
}

/// Takes line breaks and spaces, escaped or not, out of the values of the fields that hold base64.
fn unwrap_base64(mut json: &[u8]) -> Zeroizing<Vec<u8>> {
    let mut out = Zeroizing::new(Vec::with_capacity(json.len()));
    let mut last_string: &[u8] = b"";
    while let Some(quote) = json.iter().position(|&byte| byte == b'"') {
        let is_base64 = json[..quote].trim_ascii() == b":" && BYTES_FIELDS.contains(&last_string);
        out.extend_from_slice(&json[..=quote]);
        let string = &json[quote + 1..];
        json = string;
        loop {
            let (len, keep) = match json {
                [] | [b'"', ..] => break,
                [b'\\', escaped, ..] => (2, !b"nrt".contains(escaped)),
                [byte, ..] => (1, !byte.is_ascii_whitespace()),
            };
            if keep || !is_base64 {
                out.extend_from_slice(&json[..len]);
            }
            json = &json[len..];
        }
        last_string = &string[..string.len() - json.len()];
        let (closing_quote, rest) = json.split_at(json.len().min(1));
        out.extend_from_slice(closing_quote);
        json = rest;
    }
    out.extend_from_slice(json);
    out
}

fn malformed(what: &str, error: &impl std::fmt::Display) -> Error {
    let cause = error.to_string();
    // serde quotes a string of the wrong type, and that could be a secret in the wrong place.
    let cause = match (cause.split_once("string \""), cause.rsplit_once('"')) {
        (Some((before, _)), Some((_, after))) => format!("{before}a string{after}"),
        _ if [
            "Invalid symbol",
            "Invalid last symbol",
            "Invalid input length",
            "Invalid padding",
        ]
        .iter()
        .any(|text| cause.contains(text)) =>
        {
            format!(
                "{} is not base64",
                cause.split(':').next().unwrap_or_default()
            )
        }
        _ => cause,
    };
    Reason::MalformedRequest.because(format!("the {what} is wrong: {cause}"))
}

const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";
const BYTES_FIELDS: [&[u8]; 7] = [
    b"ciphertext",
    b"enc",
    b"info",
    b"aad",
    b"envelope",
    b"privateKey",
    b"private_key",
];
