//! Two kinds of JSON value that serde's own types would read wrongly, or at too high a cost.

use std::fmt;
use std::marker::PhantomData;
use std::str::FromStr;

use kemd_proto::MAX_BATCH_ITEMS;
use serde::de::{Error, IgnoredAny, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

/// Vault's command line and some of its clients send every value as a string.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Lenient<T>(pub(super) T);

impl<'de, T: FromStr<Err: fmt::Display>> Deserialize<'de> for Lenient<T> {
    fn deserialize<D: Deserializer<'de>>(json: D) -> Result<Self, D::Error> {
        json.deserialize_any(Scalar(PhantomData))
    }
}

struct Scalar<T>(PhantomData<T>);

impl<T: FromStr<Err: fmt::Display>> Visitor<'_> for Scalar<T> {
    type Value = Lenient<T>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a whole number, true or false")
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Lenient<T>, E> {
        text.trim().parse().map(Lenient).map_err(E::custom)
    }

    fn visit_u64<E: Error>(self, number: u64) -> Result<Lenient<T>, E> {
        self.visit_str(&number.to_string())
    }

    fn visit_bool<E: Error>(self, flag: bool) -> Result<Lenient<T>, E> {
        self.visit_str(&flag.to_string())
    }
}

/// Counts the items past the limit and keeps none of them: millions fit in one request.
pub(super) struct Batch<T> {
    pub(super) items: Vec<T>,
    pub(super) len: usize,
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Batch<T> {
    fn deserialize<D: Deserializer<'de>>(json: D) -> Result<Self, D::Error> {
        let (items, len) = (Vec::new(), 0);
        json.deserialize_seq(Self { items, len })
    }
}

impl<'de, T: Deserialize<'de>> Visitor<'de> for Batch<T> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list of items")
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut list: A) -> Result<Self, A::Error> {
        while self.len < MAX_BATCH_ITEMS {
            let Some(item) = list.next_element()? else {
                return Ok(self);
            };
            self.items.push(item);
            self.len += 1;
        }
        while let Some(IgnoredAny) = list.next_element()? {
            self.len += 1;
        }
        Ok(self)
    }
}
