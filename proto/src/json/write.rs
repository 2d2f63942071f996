//! How each type of field is written.

use base64::display::Base64Display;
use bytes::Bytes;
use chrono::{DateTime, SecondsFormat};
use pbjson_types::{Duration, Timestamp};
use serde::ser::{Error, Serialize, SerializeStruct, Serializer};

use super::encoding::BASE64;

/// Writes a field. One that can be absent is left out if it is, and any other is always written.
pub(super) fn field<S: SerializeStruct>(
    object: &mut S,
    name: &'static str,
    value: &impl Writable,
) -> Result<(), S::Error> {
    if value.is_present() {
        object.serialize_field(name, &Mapped(value))
    } else {
        object.skip_field(name)
    }
}

/// A type that a field can have.
pub(super) trait Writable {
    fn write<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error>;

    fn is_present(&self) -> bool {
        true
    }
}

struct Mapped<'a, T>(&'a T);

impl<T: Writable> Serialize for Mapped<'_, T> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        self.0.write(out)
    }
}

macro_rules! written_by_serde {
    ($($type:ty),*) => {$(
        impl $crate::json::write::Writable for $type {
            fn write<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
                self.serialize(out)
            }
        }
    )*};
}
pub(super) use written_by_serde;

written_by_serde!(bool, u32, String, Duration);

impl Writable for u64 {
    fn write<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_str(self)
    }
}

impl Writable for f64 {
    fn write<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match *self {
            Self::INFINITY => out.serialize_str("Infinity"),
            Self::NEG_INFINITY => out.serialize_str("-Infinity"),
            value if value.is_nan() => out.serialize_str("NaN"),
            value => out.serialize_f64(value),
        }
    }
}

impl Writable for Bytes {
    fn write<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_str(&Base64Display::new(self, &*BASE64))
    }
}

impl Writable for Timestamp {
    fn write<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let time = DateTime::try_from(*self).map_err(S::Error::custom)?;
        out.serialize_str(&time.to_rfc3339_opts(SecondsFormat::AutoSi, true))
    }
}

impl<T: Writable> Writable for Vec<T> {
    fn write<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_seq(self.iter().map(Mapped))
    }
}

impl<T: Writable> Writable for Option<T> {
    fn write<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match self {
            Some(value) => value.write(out),
            None => out.serialize_none(),
        }
    }

    fn is_present(&self) -> bool {
        self.is_some()
    }
}
