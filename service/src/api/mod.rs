//! Every call, written once for all protocols: admission, and thin handlers between the messages
//! and the keys.
//!
//! Every key that a caller names passes [`Call::authorize`] before it is looked up.

mod app;
mod backup;
mod batch;
mod call;
mod changes;
mod decapsulate;
mod fields;
mod gauges;
mod information;
mod listing;
mod master_key;
mod message;
mod open;
mod operation;
mod published;
mod recover;
mod report;
mod rewrap;
mod seal;
mod selection;
mod senders;
mod sessions;
mod stream;
mod tally;

pub(crate) use self::app::App;
pub(crate) use self::batch::refuse_large_batch;
pub(crate) use self::call::{Arrival, Call};
pub(crate) use self::operation::{Kind, Operation};
