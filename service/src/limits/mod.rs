//! Budgets, rates and permits: how much of a shared resource one caller may take. They belong to
//! identities, not to the policy, so they outlive its reloads.

mod account;
mod budget;
mod locks;
mod permits;
mod rate;
mod strangers;

pub(crate) use self::account::{Account, Limits, SharedMemory};
pub(crate) use self::budget::{Budget, Reservation};
pub(crate) use self::locks::{Held, Locks};
pub(crate) use self::permits::LoadPermits;
pub(crate) use self::strangers::Strangers;
