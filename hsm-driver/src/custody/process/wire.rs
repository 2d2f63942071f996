//! How values travel in a frame. Each is bounded and checked as it is read.

use std::fmt::{self, Display};
use std::marker::PhantomData;
use std::str::FromStr;

use kemd_core::{Algorithm, SharedSecret};
use kemd_formats::KeyName;
use serde::de::{Error as _, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use zeroize::Zeroizing;

use crate::{DeviceHealth, KeyId, WrappedKey};

/// A value that travels by name.
#[derive(Clone, Copy)]
pub(super) struct Named<T>(pub(super) T);

impl<T: Display> Serialize for Named<T> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        by_name::serialize(&self.0, to)
    }
}

impl<'a, T: FromStr> Deserialize<'a> for Named<T> {
    fn deserialize<D: Deserializer<'a>>(from: D) -> Result<Self, D::Error> {
        by_name::deserialize(from).map(Self)
    }
}

mod by_name {
    use super::*;

    pub(super) fn serialize<S: Serializer>(value: &impl Display, to: S) -> Result<S::Ok, S::Error> {
        to.serialize_str(&value.to_string())
    }

    pub(super) fn deserialize<'a, D: Deserializer<'a>, T: FromStr>(from: D) -> Result<T, D::Error> {
        let name = Some(<&str>::deserialize(from)?).filter(|name| name.len() <= KeyName::MAX_LEN);
        let value = name.and_then(|name| name.parse().ok());
        value.ok_or_else(|| D::Error::custom("an unknown name"))
    }
}

/// Another process's words, cut short and made fit for a log or a terminal.
pub(super) fn line<'a, D: Deserializer<'a>>(from: D) -> Result<String, D::Error> {
    let letters = <&str>::deserialize(from)?.chars().take(MAX_LINE_LEN);
    Ok(letters
        .map(|c| if c.is_control() { ' ' } else { c })
        .collect())
}

/// A bounded vector, which is allocated once, so that it leaves no copy of a secret behind.
#[derive(Clone, Serialize)]
pub(super) struct List<T>(pub(super) Vec<T>);

impl<T> FromIterator<T> for List<T> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Self(items.into_iter().collect())
    }
}

impl<'a, T: Deserialize<'a>> Deserialize<'a> for List<T> {
    fn deserialize<D: Deserializer<'a>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_seq(ListVisitor(PhantomData))
    }
}

struct ListVisitor<T>(PhantomData<T>);

impl<'a, T: Deserialize<'a>> Visitor<'a> for ListVisitor<T> {
    type Value = List<T>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "at most {MAX_ITEMS} items")
    }

    fn visit_seq<A: SeqAccess<'a>>(self, mut items: A) -> Result<List<T>, A::Error> {
        let len = items.size_hint().filter(|&len| len <= MAX_ITEMS);
        let mut list = Vec::with_capacity(len.ok_or_else(|| A::Error::custom("too many items"))?);
        while let Some(item) = items.next_element()? {
            list.push(item);
        }
        Ok(List(list))
    }
}

/// A shared secret.
pub(super) struct Shared(pub(super) SharedSecret);

impl Serialize for Shared {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.serialize_bytes(self.0.as_bytes())
    }
}

impl<'a> Deserialize<'a> for Shared {
    fn deserialize<D: Deserializer<'a>>(from: D) -> Result<Self, D::Error> {
        let secret = SharedSecret::from_bytes(<&[u8]>::deserialize(from)?).map(Self);
        secret.ok_or_else(|| D::Error::custom("too long a secret"))
    }
}

/// Any other secret.
#[derive(Clone)]
pub(super) struct Wiped(pub(super) Zeroizing<Vec<u8>>);

impl Wiped {
    pub(super) fn new(bytes: &[u8]) -> Self {
        Self(Zeroizing::new(bytes.to_vec()))
    }

    pub(super) fn to_key(&self) -> Option<Zeroizing<[u8; 32]>> {
        self.0[..].try_into().ok().map(Zeroizing::new)
    }
}

impl Serialize for Wiped {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.serialize_bytes(&self.0)
    }
}

impl<'a> Deserialize<'a> for Wiped {
    fn deserialize<D: Deserializer<'a>>(from: D) -> Result<Self, D::Error> {
        <&[u8]>::deserialize(from).map(Self::new)
    }
}

// These mirror public types, which would otherwise have to implement serde's traits for good.

#[derive(Serialize, Deserialize)]
pub(super) struct Id(#[serde(with = "KeyIdFields")] pub(super) KeyId);

#[derive(Serialize, Deserialize)]
#[serde(remote = "KeyId")]
struct KeyIdFields {
    #[serde(with = "by_name")]
    name: KeyName,
    version: u32,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Key(#[serde(with = "WrappedKeyFields")] pub(super) WrappedKey);

#[derive(Serialize, Deserialize)]
#[serde(remote = "WrappedKey")]
struct WrappedKeyFields {
    #[serde(with = "KeyIdFields")]
    id: KeyId,
    #[serde(with = "by_name")]
    algorithm: Algorithm,
    #[serde(with = "serde_bytes")]
    public_key: Vec<u8>,
    #[serde(with = "serde_bytes")]
    blob: Vec<u8>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Health(#[serde(with = "DeviceHealthFields")] pub(super) DeviceHealth);

#[derive(Serialize, Deserialize)]
#[serde(remote = "DeviceHealth")]
struct DeviceHealthFields {
    #[serde(deserialize_with = "line")]
    name: String,
    healthy: bool,
    #[serde(deserialize_with = "line")]
    detail: String,
    slots_used: usize,
    slots: usize,
    decapsulations: u64,
    faults: u64,
    resets: u64,
}

const MAX_ITEMS: usize = 1 << 16;
const MAX_LINE_LEN: usize = 2000;
