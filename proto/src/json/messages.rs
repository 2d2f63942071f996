//! Reading and writing for each message, from the table that build.rs makes of their fields.

use serde::de::MapAccess;
use serde::ser::SerializeStruct;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::place::{Place, Rules};
use super::read::{self, Message, Readable};
use super::write::{self, Writable, written_by_serde};
use crate::v1;

macro_rules! messages {
    ($(
        $message:ident $holds_secrets:literal { $($field:ident $name:literal,)* }
        $($oneof:ident $module:ident::$kind:ident { $($variant:ident $member:ident $member_name:literal,)* })*;
    )*) => {$(
        #[allow(unused_variables, reason = "some messages have no fields")]
        impl Message for v1::$message {
            const FIELDS: &[(&str, &str)] = &[
                $(($name, stringify!($field)),)*
                $($(($member_name, stringify!($member)),)*)*
            ];
            const HOLDS_SECRETS: bool = $holds_secrets;

            fn read_field<'de, A: MapAccess<'de>>(&mut self, name: &str, map: &mut A, place: Place<'_>) -> Result<(), A::Error> {
                match name {
                    $($name => read::field(map, place).map(|value| self.$field = Field::from_json(value)),)*
                    $($($member_name => choose(&mut self.$oneof, read::field(map, place)?.map(v1::$module::$kind::$variant), place),)*)*
                    _ => Err(place.error("is not a field")),
                }
            }
        }

        impl<'de> Deserialize<'de> for v1::$message {
            fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
                read::message(source, Place::root(&Rules::new()))
            }
        }

        #[allow(unused_mut, reason = "some messages have no fields")]
        impl Serialize for v1::$message {
            fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
                let len = 0 $(+ usize::from(self.$field.is_present()))* $(+ usize::from(self.$oneof.is_some()))*;
                let mut object = out.serialize_struct(concat!("kem.v1.", stringify!($message)), len)?;
                $(write::field(&mut object, $name, &self.$field)?;)*
                $(match &self.$oneof {
                    $(Some(v1::$module::$kind::$variant(value)) => write::field(&mut object, $member_name, value)?,)*
                    None => {}
                })*
                object.end()
            }
        }

        written_by_serde!(v1::$message);
    )*};
}
with_messages!(messages);

/// A field of a message, which may or may not tell whether it was given.
trait Field: Default {
    type Value: Readable;

    fn from_json(value: Option<Self::Value>) -> Self;
}

impl<T: Readable + Default> Field for T {
    type Value = T;

    fn from_json(value: Option<T>) -> Self {
        value.unwrap_or_default()
    }
}

impl<T: Readable> Field for Option<T> {
    type Value = T;

    fn from_json(value: Option<T>) -> Self {
        value
    }
}

fn choose<T, E: serde::de::Error>(
    oneof: &mut Option<T>,
    member: Option<T>,
    place: Place<'_>,
) -> Result<(), E> {
    match (&oneof, member) {
        (Some(_), Some(_)) => return Err(place.error("is given beside its alternative")),
        (None, member) => *oneof = member,
        (Some(_), None) => {}
    }
    Ok(())
}
