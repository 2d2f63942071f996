//! Shares a limited resource (connections, buffered bytes, queued work) among callers.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::Arc;

use parking_lot::Mutex;

/// No holder may have more than is left free. One greedy holder so gets half of the capacity, two
/// get a third each, and there is always room for a modest newcomer.
pub(crate) struct Budget<K> {
    capacity: u64,
    ledger: Mutex<Ledger<K>>,
}

struct Ledger<K> {
    used: u64,
    held: HashMap<K, u64>,
}

impl<K: Clone + Eq + Hash> Budget<K> {
    pub(crate) fn new(capacity: u64) -> Arc<Self> {
        Arc::new(Self {
            capacity,
            ledger: Mutex::new(Ledger {
                used: 0,
                held: HashMap::new(),
            }),
        })
    }

    /// Takes `amount` until the reservation is dropped. An amount above a quarter of the capacity
    /// counts as a quarter, so that an idle budget refuses nothing.
    pub(crate) fn reserve(self: &Arc<Self>, holder: &K, amount: u64) -> Option<Reservation<K>> {
        let amount = amount.min(self.capacity / 4);
        self.take(holder, amount).then(|| Reservation {
            budget: self.clone(),
            holder: holder.clone(),
            amount,
        })
    }

    pub(crate) fn used(&self) -> u64 {
        self.ledger.lock().used
    }

    fn take(&self, holder: &K, amount: u64) -> bool {
        let mut ledger = self.ledger.lock();
        let held = ledger.held.get(holder).copied().unwrap_or(0) + amount;
        let fits = ledger.used + amount + held <= self.capacity;
        if fits && held > 0 {
            ledger.used += amount;
            ledger.held.insert(holder.clone(), held);
        }
        fits
    }
}

pub(crate) struct Reservation<K: Eq + Hash> {
    budget: Arc<Budget<K>>,
    holder: K,
    amount: u64,
}

impl<K: Clone + Eq + Hash> Reservation<K> {
    #[must_use]
    pub(crate) fn grow(&mut self, amount: u64) -> bool {
        let taken = self.budget.take(&self.holder, amount);
        self.amount += if taken { amount } else { 0 };
        taken
    }
}

impl<K: Eq + Hash> Drop for Reservation<K> {
    fn drop(&mut self) {
        let mut ledger = self.budget.ledger.lock();
        ledger.used -= self.amount;
        if let Some(held) = ledger.held.get_mut(&self.holder) {
            *held -= self.amount;
            if *held == 0 {
                ledger.held.remove(&self.holder);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn greedy_holders_leave_room_and_give_everything_back() {
        let budget = Budget::new(1000);
        let grab = |holder| std::iter::from_fn(|| budget.reserve(&holder, 10)).collect::<Vec<_>>();
        let (first, second) = (grab("first"), grab("second"));
        assert_eq!((first.len(), second.len()), (50, 25));
        assert!(budget.reserve(&"quiet", 10).is_some());

        drop((first, second));
        assert_eq!(budget.used(), 0);
        assert!(budget.ledger.lock().held.is_empty());
        assert!(budget.reserve(&"huge", 1_000_000).is_some());
    }
}
