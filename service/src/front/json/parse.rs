//! Request messages from JSON bodies, queries and paths, as people write them.

use std::borrow::Cow;
use std::str::FromStr;

use encoding_rs::{Encoding, UTF_8};
use kemd_proto::json::{self, Message};
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::api::refuse_large_batch;
use crate::model::error::{Error, Reason, Result};
use crate::model::quoting::quoted;

/// Where a request has the fields that are not in its path.
#[derive(Clone, Copy)]
pub(super) enum Fields<'a> {
    Body(&'a [u8]),
    Query(&'a str),
}

impl Fields<'_> {
    pub(super) fn parse<M: Message + DeserializeOwned>(self) -> Result<M> {
        match self {
            Self::Body(body) => parse_body(body),
            Self::Query(query) => parse_query(query),
        }
    }
}

pub(crate) fn parse_body<M: Message>(body: &[u8]) -> Result<M> {
    json::read_request(&body_text(body)?).or_else(|error| {
        if let json::Error::TooManyItems(items) = error {
            refuse_large_batch(items)?;
        }
        Err(malformed("JSON body", error))
    })
}

/// No body at all stands for an empty object.
pub(in crate::front) fn body_text(body: &[u8]) -> Result<Cow<'_, str>> {
    let (encoding, mark_len) = Encoding::for_bom(body).unwrap_or((UTF_8, 0));
    let text = (encoding.decode_without_bom_handling_and_without_replacement(&body[mark_len..]))
        .ok_or_else(|| malformed("JSON body", format_args!("it is not {}", encoding.name())))?;
    Ok(match text {
        _ if text.trim_ascii().is_empty() => "{}".into(),
        Cow::Borrowed(text) => text.trim_ascii().into(),
        Cow::Owned(text) => text.trim_ascii().to_owned().into(),
    })
}

fn parse_query<M: DeserializeOwned>(query: &str) -> Result<M> {
    let fields = form_urlencoded::parse(query.as_bytes())
        .filter(|(_, value)| !value.is_empty())
        .map(|(name, value)| (name.into_owned(), Value::from(value)));
    M::deserialize(Value::Object(fields.collect())).map_err(|error| malformed("query", error))
}

/// Sets a field from the path's variable, if there is one. The body may repeat it.
pub(super) fn fill_from_path<T: Default + PartialEq + FromStr>(
    field: &mut T,
    name: &str,
    variable: Option<&str>,
) -> Result<()> {
    let Some(text) = variable else { return Ok(()) };
    let value = text.parse().map_err(|_| {
        let text = quoted(text);
        Reason::InvalidArgument.because(format!("the {name} in the path, {text}, is not a number"))
    })?;
    if *field != T::default() && *field != value {
        return Err(Reason::InvalidArgument.because(format!(
            "the {name} in the path differs from the one in the request"
        )));
    }
    *field = value;
    Ok(())
}

pub(in crate::front) fn malformed(what: &str, cause: impl std::fmt::Display) -> Error {
    Reason::MalformedRequest.because(format!("the {what} is wrong: {cause}"))
}
