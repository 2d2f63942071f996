//! What each caller has taken, and may still take.

use std::collections::HashMap;
use std::num::NonZero;
use std::sync::{Arc, Weak};
use std::time::Duration;

use kemd_hsm_driver::custody::DriverKind;
use parking_lot::Mutex;
use tokio::sync::{OwnedSemaphorePermit, Semaphore, SemaphorePermit};
use tokio::time::Instant;

use super::budget::{Budget, Reservation};
use super::permits::LoadPermits;
use super::rate::RateLimit;
use crate::model::error::{Error, Reason, Result};
use crate::model::identity::Identity;

/// Every caller's account.
pub(crate) struct Limits {
    /// The bytes that calls in flight keep in memory.
    memory: Arc<Budget<Identity>>,
    callers: Mutex<Callers>,
}

struct Callers {
    ledgers: HashMap<Identity, Arc<Ledger>>,
    next_sweep: Instant,
}

/// One caller's ledger, under the policy of the moment.
pub(crate) struct Account {
    ledger: Arc<Ledger>,
    work_per_second: Option<NonZero<u32>>,
}

struct Ledger {
    identity: Identity,
    memory: Arc<Budget<Identity>>,
    work: RateLimit,
    lookups: RateLimit,
    loading: LoadPermits,
    amending: Semaphore,
}

/// Memory that many calls may keep alive at once, as they do a loaded key. It counts once for each
/// caller.
pub(crate) struct SharedMemory {
    bytes: usize,
    holders: Mutex<HashMap<Identity, Weak<Reservation<Identity>>>>,
}

impl Limits {
    pub(crate) fn new(memory: u64) -> Self {
        Self {
            memory: Budget::new(memory),
            callers: Mutex::new(Callers {
                ledgers: HashMap::new(),
                next_sweep: Instant::now(),
            }),
        }
    }

    pub(crate) fn account(
        &self,
        identity: &Identity,
        work_per_second: Option<NonZero<u32>>,
    ) -> Result<Account> {
        let mut callers = self.callers.lock();
        let ledger = match callers.ledgers.get(identity) {
            Some(ledger) => ledger.clone(),
            None => callers.open(identity, &self.memory)?,
        };
        Ok(Account {
            ledger,
            work_per_second,
        })
    }

    pub(crate) fn memory_used(&self) -> u64 {
        self.memory.used()
    }
}

impl Callers {
    fn open(&mut self, identity: &Identity, memory: &Arc<Budget<Identity>>) -> Result<Arc<Ledger>> {
        // Only a ledger that is as good as new is dropped, so no debt is ever forgiven.
        if self.ledgers.len() >= FEW_CALLERS && self.next_sweep <= Instant::now() {
            self.ledgers.retain(|_, ledger| {
                Arc::strong_count(ledger) > 1 || !ledger.work.is_paid() || !ledger.lookups.is_paid()
            });
            self.next_sweep = Instant::now() + SWEEP_INTERVAL;
        }
        if self.ledgers.len() >= MAX_CALLERS {
            let error = Reason::Overloaded.because("too many callers are active; retry shortly");
            return Err(error.retry_after(SWEEP_INTERVAL));
        }
        let ledger = Arc::new(Ledger {
            identity: identity.clone(),
            memory: memory.clone(),
            work: RateLimit::new(),
            lookups: RateLimit::new(),
            loading: LoadPermits::new(LOADS_AT_ONCE),
            amending: Semaphore::new(AMENDMENTS_AT_ONCE),
        });
        self.ledgers.insert(identity.clone(), ledger.clone());
        Ok(ledger)
    }
}

impl Account {
    pub(crate) fn identity(&self) -> &Identity {
        &self.ledger.identity
    }

    /// Counts work that is about to be done, or refuses it.
    pub(crate) fn spend(&self, work: u64) -> Result<()> {
        let Some(rate) = self.work_per_second else {
            return Ok(());
        };
        self.ledger.work.spend(work, rate).map_err(|wait| {
            let message = format!(
                "{} is past its limit of {rate} units of work a second; slow down",
                self.identity()
            );
            Reason::RateLimited.because(message).retry_after(wait)
        })
    }

    /// Counts work that has been done, as in refusing something.
    pub(crate) fn owe(&self, work: u64) {
        if let Some(rate) = self.work_per_second {
            self.ledger.work.owe(work, rate);
        }
    }

    /// Counts memory against the caller's share, until the reservation is dropped.
    pub(crate) fn reserve(&self, bytes: usize) -> Result<Reservation<Identity>> {
        let reserved = self.ledger.memory.reserve(self.identity(), bytes as u64);
        reserved.ok_or_else(out_of_memory)
    }

    pub(crate) fn grow(&self, reservation: &mut Reservation<Identity>, bytes: usize) -> Result<()> {
        let grown = reservation.grow(bytes as u64);
        grown.then_some(()).ok_or_else(out_of_memory)
    }

    /// As [`reserve`](Self::reserve), but free if another of this caller's calls has paid.
    pub(crate) fn share(&self, memory: &SharedMemory) -> Result<Arc<Reservation<Identity>>> {
        let mut holders = memory.holders.lock();
        if let Some(paid) = holders.get(self.identity()).and_then(Weak::upgrade) {
            return Ok(paid);
        }
        let reservation = Arc::new(self.reserve(memory.bytes)?);
        if holders.len() == holders.capacity() {
            holders.retain(|_, paid| paid.strong_count() > 0);
        }
        holders.insert(self.identity().clone(), Arc::downgrade(&reservation));
        Ok(reservation)
    }

    /// Counts a cache miss that is about to become a query.
    pub(crate) fn spend_lookup(&self) -> Result<()> {
        let spent = self.ledger.lookups.spend(1, LOOKUPS_PER_SECOND);
        spent.map_err(|wait| {
            Reason::RateLimited
                .because("you have asked for too many uncached keys; retry shortly")
                .retry_after(wait)
        })
    }

    /// So few at a time that one caller cannot take all the loading.
    pub(crate) async fn turn_to_load(&self, driver: Option<DriverKind>) -> OwnedSemaphorePermit {
        self.ledger.loading.take(driver).await
    }

    /// Bounds the stored key pairs that a caller has in memory. It is a wait and not a reservation,
    /// because a disable must not be refused.
    pub(crate) async fn turn_to_amend(&self) -> SemaphorePermit<'_> {
        let permit = self.ledger.amending.acquire().await;
        permit.expect("the semaphore is never closed")
    }
}

impl SharedMemory {
    pub(crate) fn new(bytes: usize) -> Self {
        Self {
            bytes,
            holders: Mutex::default(),
        }
    }

    pub(crate) fn bytes(&self) -> usize {
        self.bytes
    }
}

fn out_of_memory() -> Error {
    Reason::Overloaded.because("you have too many bytes in flight; retry shortly")
}

const FEW_CALLERS: usize = 4096;
const MAX_CALLERS: usize = 65_536;
const SWEEP_INTERVAL: Duration = Duration::from_secs(1);
const LOOKUPS_PER_SECOND: NonZero<u32> = NonZero::new(10_000).unwrap();
const LOADS_AT_ONCE: usize = 2;
const AMENDMENTS_AT_ONCE: usize = 2;

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test(start_paused = true)]
    async fn a_crowd_of_newcomers_forgives_no_debt() {
        let (limits, rate) = (Limits::new(1 << 20), NonZero::new(1));
        let account = |name: &str| limits.account(&Identity::from_record(name), rate);
        account("debtor").unwrap().spend(100).unwrap();
        for number in 0..3 * FEW_CALLERS {
            account(&number.to_string()).unwrap();
        }
        tokio::time::advance(SWEEP_INTERVAL).await;
        account("one more").unwrap();

        assert_eq!(limits.callers.lock().ledgers.len(), 2);
        let refusal = account("debtor").unwrap().spend(1).unwrap_err();
        assert_eq!(refusal.reason, Reason::RateLimited);
    }

    #[tokio::test]
    async fn shared_memory_counts_once_for_each_caller() {
        let (limits, key) = (Limits::new(1 << 20), SharedMemory::new(1000));
        let share = |name| {
            let account = limits.account(&Identity::from_record(name), None);
            account.unwrap().share(&key).unwrap()
        };
        let held = [share("a"), share("a"), share("b")];
        assert_eq!(limits.memory_used(), 2000);
        drop(held);
        assert_eq!(limits.memory_used(), 0);
    }
}
