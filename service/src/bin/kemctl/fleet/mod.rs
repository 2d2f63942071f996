//! The commands that act on many keys at once.

mod apply;
mod bulk;
mod journal;
mod plan;
mod report;
mod selection;

pub(crate) use self::apply::{Apply, Export};
pub(crate) use self::bulk::Bulk;
pub(crate) use self::report::Report;
pub(crate) use self::selection::{PAGE_SIZE, Selection, report_damaged};
