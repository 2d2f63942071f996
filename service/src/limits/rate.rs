//! A rate limit that lets a caller run into debt, so that no request is too large for it.

use std::num::NonZero;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::time::Instant;

/// Debt is kept in units, not in seconds, so a new rate applies to what is already owed.
pub(super) struct RateLimit(Mutex<Debt>);

struct Debt {
    owed: f64,
    per_second: f64,
    as_of: Instant,
}

impl RateLimit {
    pub(super) fn new() -> Self {
        Self(Mutex::new(Debt {
            owed: 0.0,
            per_second: 0.0,
            as_of: Instant::now(),
        }))
    }

    /// Spends `amount` unless a second's worth is already owed; then it says how long to wait.
    pub(super) fn spend(&self, amount: u64, per_second: NonZero<u32>) -> Result<(), Duration> {
        let mut debt = self.0.lock();
        debt.settle_at(per_second);
        let excess = debt.owed / debt.per_second - 1.0;
        if excess >= 0.0 {
            return Err(Duration::from_secs_f64(excess) + Duration::from_millis(1));
        }
        debt.owed += amount as f64;
        Ok(())
    }

    /// Adds work that has been done already.
    pub(super) fn owe(&self, amount: u64, per_second: NonZero<u32>) {
        let mut debt = self.0.lock();
        debt.settle_at(per_second);
        debt.owed += amount as f64;
    }

    pub(super) fn is_paid(&self) -> bool {
        self.0.lock().left(Instant::now()) == 0.0
    }
}

impl Debt {
    fn settle_at(&mut self, per_second: NonZero<u32>) {
        let as_of = Instant::now();
        *self = Self {
            owed: self.left(as_of),
            per_second: per_second.get().into(),
            as_of,
        };
    }

    fn left(&self, now: Instant) -> f64 {
        (self.owed - (now - self.as_of).as_secs_f64() * self.per_second).max(0.0)
    }
}

#[cfg(test)]
mod tests {
    use tokio::time::advance;

    use super::*;

    const HUNDRED: NonZero<u32> = NonZero::new(100).unwrap();

    #[tokio::test(start_paused = true)]
    async fn a_large_request_passes_and_is_paid_for_afterwards() {
        let limit = RateLimit::new();
        let passed = (0..50).filter(|_| limit.spend(10, HUNDRED).is_ok());
        assert_eq!(passed.count(), 10);

        advance(Duration::from_secs(5)).await;
        limit.spend(400, HUNDRED).unwrap();
        let wait = limit.spend(1, HUNDRED).unwrap_err();
        assert_eq!(wait.as_secs(), 3);
        advance(wait).await;
        limit.spend(1, HUNDRED).unwrap();
    }

    #[tokio::test(start_paused = true)]
    async fn a_new_rate_applies_to_the_old_debt() {
        let limit = RateLimit::new();
        limit.spend(1000, HUNDRED).unwrap();
        let doubled = NonZero::new(200).unwrap();
        assert_eq!(limit.spend(1, doubled).unwrap_err().as_secs(), 4);
    }
}
