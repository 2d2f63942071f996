//! Budgets and rates: how much of a shared resource one caller may take.

mod budget;
mod rate;

pub(crate) use self::budget::{Budget, Reservation};
pub(crate) use self::rate::RateLimit;
