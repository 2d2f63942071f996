//! How each type of field is read.

use std::fmt;
use std::marker::PhantomData;

use base64::Engine;
use bytes::Bytes;
use chrono::DateTime;
use kemd_formats::text::decode_base64;
use pbjson_types::{Duration, Timestamp};
use serde::de::{self, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};

use super::encoding::BASE64;
use super::place::Place;

/// A message of kem.v1.
pub trait Message: Default {
    /// Each field's JSON name, and its name in `kem.proto`. There are at most 64.
    const FIELDS: &[(&str, &str)];
    /// Whether its bytes must be decoded in constant time, and wiped.
    const HOLDS_SECRETS: bool;

    /// Reads the next value of `map` into the field with this JSON name.
    fn read_field<'de, A: MapAccess<'de>>(
        &mut self,
        name: &str,
        map: &mut A,
        place: Place<'_>,
    ) -> Result<(), A::Error>;
}

pub(super) fn message<'de, M: Message, D: Deserializer<'de>>(
    source: D,
    place: Place<'_>,
) -> Result<M, D::Error> {
    source.deserialize_any(Reader::<M>(place, PhantomData))
}

/// The next value of `map`. A `null` is the same as leaving the field out.
pub(super) fn field<'de, T: Readable, A: MapAccess<'de>>(
    map: &mut A,
    place: Place<'_>,
) -> Result<Option<T>, A::Error> {
    map.next_value_seed(OrNull(Reader(place, PhantomData)))
}

/// A type that a field can have. It says which kinds of JSON value it can be made from.
pub(super) trait Readable: Sized {
    /// Goes on from "must be".
    const EXPECTED: &str;
    const IS_BASE64: bool = false;

    fn from_bool(_: bool) -> Option<Self> {
        None
    }

    fn from_integer(value: u64) -> Option<Self> {
        Self::from_float(value as f64)
    }

    fn from_float(_: f64) -> Option<Self> {
        None
    }

    fn from_text(_: &str) -> Option<Self> {
        None
    }

    fn from_base64<E: de::Error>(_: &[u8], place: Place<'_>) -> Result<Self, E> {
        Err(mismatch::<Self, E>(place))
    }

    fn from_list<'de, A: SeqAccess<'de>>(_: A, place: Place<'_>) -> Result<Self, A::Error> {
        Err(mismatch::<Self, _>(place))
    }

    fn from_object<'de, A: MapAccess<'de>>(_: A, place: Place<'_>) -> Result<Self, A::Error> {
        Err(mismatch::<Self, _>(place))
    }
}

fn mismatch<T: Readable, E: de::Error>(place: Place<'_>) -> E {
    place.error(format_args!("must be {}", T::EXPECTED))
}

impl Readable for bool {
    const EXPECTED: &str = "true or false";

    fn from_bool(value: bool) -> Option<Self> {
        Some(value)
    }
}

impl Readable for String {
    const EXPECTED: &str = "a string";

    fn from_text(text: &str) -> Option<Self> {
        Some(text.into())
    }
}

macro_rules! unsigned {
    ($type:ty, $expected:literal) => {
        impl Readable for $type {
            const EXPECTED: &str = $expected;

            fn from_integer(value: u64) -> Option<Self> {
                value.try_into().ok()
            }

            fn from_float(value: f64) -> Option<Self> {
                // The cast saturates, and so leaves a number that is too large too large.
                (value.fract() == 0.0).then(|| (value as i128).try_into().ok())?
            }

            fn from_text(text: &str) -> Option<Self> {
                (text.parse().ok()).or_else(|| Self::from_float(text.parse().ok()?))
            }
        }
    };
}
unsigned!(u32, "a whole number from 0 to 4294967295");
unsigned!(u64, "a whole number from 0 to 18446744073709551615");

impl Readable for f64 {
    const EXPECTED: &str = "a number";

    fn from_float(value: f64) -> Option<Self> {
        Some(value)
    }

    fn from_text(text: &str) -> Option<Self> {
        text.parse().ok()
    }
}

impl Readable for Bytes {
    const EXPECTED: &str = "a string of base64";
    const IS_BASE64: bool = true;

    fn from_base64<E: de::Error>(text: &[u8], place: Place<'_>) -> Result<Self, E> {
        // The vector decoder is many times faster, but takes only the usual form, and uses tables.
        if !place.holds_secrets
            && let Ok(bytes) = BASE64.decode(text)
        {
            return Ok(bytes.into());
        }
        let bytes = str::from_utf8(text).ok().map(decode_base64);
        match bytes {
            Some(Ok(bytes)) => Ok(Self::from_owner(bytes)),
            _ => Err(place.error("is not base64")),
        }
    }
}

impl Readable for Duration {
    const EXPECTED: &str = "a number of seconds in a string, such as \"3600s\"";

    fn from_text(text: &str) -> Option<Self> {
        let text = text.strip_prefix('+').unwrap_or(text);
        let prost_types::Duration { seconds, nanos } = text.parse().ok()?;
        Some(Self { seconds, nanos })
    }
}

impl Readable for Timestamp {
    const EXPECTED: &str = "a time such as \"2030-01-31T12:00:00Z\"";

    fn from_text(text: &str) -> Option<Self> {
        Some(DateTime::parse_from_rfc3339(text).ok()?.to_utc().into())
    }
}

impl<T: Readable> Readable for Vec<T> {
    const EXPECTED: &str = "a list";

    fn from_list<'de, A: SeqAccess<'de>>(mut list: A, place: Place<'_>) -> Result<Self, A::Error> {
        let (mut items, mut len) = (Self::new(), 0);
        while let Some(item) = list.next_element_seed(Reader(place.item(len), PhantomData))? {
            len += 1;
            if len <= place.rules.max_items {
                items.push(item);
            }
        }
        (place.rules.longest_list).update(|longest| longest.max(len));
        Ok(items)
    }
}

impl<M: Message> Readable for M {
    const EXPECTED: &str = "an object";

    fn from_object<'de, A: MapAccess<'de>>(mut map: A, place: Place<'_>) -> Result<Self, A::Error> {
        const { assert!(M::FIELDS.len() <= 64) };
        let (mut message, mut seen) = (Self::default(), 0u64);
        while let Some(index) = map.next_key_seed(FieldName(place, M::FIELDS))? {
            let Some(index) = index else {
                map.next_value::<IgnoredAny>()?;
                continue;
            };
            let (name, _) = M::FIELDS[index];
            let place = place.field(name, M::HOLDS_SECRETS);
            if seen & (1 << index) != 0 {
                return Err(place.error("is given twice"));
            }
            seen |= 1 << index;
            message.read_field(name, &mut map, place)?;
        }
        Ok(message)
    }
}

/// Takes every kind of value itself, since serde's own errors would quote it.
struct Reader<'a, T>(Place<'a>, PhantomData<T>);

impl<T: Readable> Reader<'_, T> {
    fn require<E: de::Error>(self, value: Option<T>) -> Result<T, E> {
        value.ok_or_else(|| mismatch::<T, E>(self.0))
    }
}

impl<'de, T: Readable> DeserializeSeed<'de> for Reader<'_, T> {
    type Value = T;

    fn deserialize<D: Deserializer<'de>>(self, source: D) -> Result<T, D::Error> {
        if T::IS_BASE64 && self.0.rules.takes_raw_strings {
            source.deserialize_bytes(self)
        } else {
            source.deserialize_any(self)
        }
    }
}

impl<'de, T: Readable> Visitor<'de> for Reader<'_, T> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} to be {}", self.0, T::EXPECTED)
    }

    fn visit_unit<E: de::Error>(self) -> Result<T, E> {
        self.require(None)
    }

    fn visit_bool<E: de::Error>(self, value: bool) -> Result<T, E> {
        self.require(T::from_bool(value))
    }

    fn visit_u64<E: de::Error>(self, value: u64) -> Result<T, E> {
        self.require(T::from_integer(value))
    }

    fn visit_i64<E: de::Error>(self, value: i64) -> Result<T, E> {
        match value.try_into() {
            Ok(value) => self.visit_u64(value),
            Err(_) => self.visit_f64(value as f64),
        }
    }

    fn visit_f64<E: de::Error>(self, value: f64) -> Result<T, E> {
        self.require(T::from_float(value))
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<T, E> {
        if T::IS_BASE64 {
            return self.visit_bytes(text.as_bytes());
        }
        self.require(T::from_text(text))
    }

    fn visit_bytes<E: de::Error>(self, text: &[u8]) -> Result<T, E> {
        T::from_base64(text, self.0)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<T, A::Error> {
        T::from_list(list, self.0)
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<T, A::Error> {
        T::from_object(map, self.0)
    }
}

struct OrNull<'a, T>(Reader<'a, T>);

impl<'de, T: Readable> DeserializeSeed<'de> for OrNull<'_, T> {
    type Value = Option<T>;

    fn deserialize<D: Deserializer<'de>>(self, source: D) -> Result<Option<T>, D::Error> {
        source.deserialize_option(self)
    }
}

impl<'de, T: Readable> Visitor<'de> for OrNull<'_, T> {
    type Value = Option<T>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.expecting(f)
    }

    fn visit_none<E: de::Error>(self) -> Result<Option<T>, E> {
        Ok(None)
    }

    fn visit_unit<E: de::Error>(self) -> Result<Option<T>, E> {
        Ok(None)
    }

    fn visit_some<D: Deserializer<'de>>(self, source: D) -> Result<Option<T>, D::Error> {
        self.0.deserialize(source).map(Some)
    }
}

/// Finds a key among a message's fields. `None` is an unknown one that may be passed over.
struct FieldName<'a>(Place<'a>, &'static [(&'static str, &'static str)]);

impl<'de> DeserializeSeed<'de> for FieldName<'_> {
    type Value = Option<usize>;

    fn deserialize<D: Deserializer<'de>>(self, source: D) -> Result<Option<usize>, D::Error> {
        source.deserialize_identifier(self)
    }
}

impl Visitor<'_> for FieldName<'_> {
    type Value = Option<usize>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the name of a field")
    }

    fn visit_str<E: de::Error>(self, key: &str) -> Result<Option<usize>, E> {
        let Self(place, fields) = self;
        let index = (fields.iter()).position(|&(json, proto)| key == json || key == proto);
        if index.is_some() || place.rules.skips_unknown_fields {
            return Ok(index);
        }
        let known: Vec<_> = fields.iter().map(|&(json, _)| json).collect();
        let known = if known.is_empty() {
            "none".into()
        } else {
            known.join(", ")
        };
        Err(match key.len() {
            ..=MAX_QUOTED_NAME => {
                place.error(format_args!("has no field {key:?} (it has {known})"))
            }
            _ => place.error(format_args!("has an unknown field (it has {known})")),
        })
    }
}

/// Less than a 32-byte secret takes in base64.
const MAX_QUOTED_NAME: usize = 32;
