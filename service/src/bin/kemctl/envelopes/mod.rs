//! The commands that make, open and move envelopes. Of a sealed file, only the envelope goes to the
//! service.

mod data_key;
mod input;
mod open;
mod rewrap;
mod seal;

pub(crate) use self::data_key::DataKey;
pub(crate) use self::open::Open;
pub(crate) use self::rewrap::Rewrap;
pub(crate) use self::seal::Seal;
