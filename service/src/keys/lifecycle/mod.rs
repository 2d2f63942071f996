//! The changes that a key goes through, whether a caller or a schedule asks for them.

mod amend;
mod destruction;
mod new_versions;
mod states;
mod upkeep;
mod whole_key;

pub(crate) use self::amend::{Author, Lifecycle, Quotas};
pub(crate) use self::new_versions::{Added, Source, Trigger};
pub(crate) use self::states::Step;
pub(crate) use self::whole_key::Update;
