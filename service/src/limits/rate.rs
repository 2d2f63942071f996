//! A rate limit that lets a caller run into debt, so that no request is too large for it.

use std::time::{Duration, Instant};

use parking_lot::Mutex;

pub(crate) struct RateLimit {
    per_second: u32,
    /// When everything spent so far will have been earned.
    paid_until: Mutex<Instant>,
}

impl RateLimit {
    /// `per_second` is not zero.
    pub(crate) fn new(per_second: u32) -> Self {
        Self {
            per_second,
            paid_until: Mutex::new(Instant::now()),
        }
    }

    pub(crate) fn per_second(&self) -> u32 {
        self.per_second
    }

    /// Spends `amount` unless a second's worth is already owed; then it says how long to wait.
    pub(crate) fn spend(&self, amount: u64, now: Instant) -> Result<(), Duration> {
        let mut paid_until = self.paid_until.lock();
        let owed = paid_until.saturating_duration_since(now);
        if owed >= BURST {
            return Err(owed - BURST + Duration::from_millis(1));
        }
        *paid_until = now + owed + Duration::from_secs(amount) / self.per_second;
        Ok(())
    }
}

const BURST: Duration = Duration::from_secs(1);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_large_request_passes_and_is_paid_for_afterwards() {
        let limit = RateLimit::new(100);
        let start = Instant::now();
        assert_eq!(
            (0..50).filter(|_| limit.spend(10, start).is_ok()).count(),
            10
        );

        let later = start + Duration::from_secs(5);
        limit.spend(400, later).unwrap();
        let wait = limit.spend(1, later).unwrap_err();
        assert_eq!(wait.as_secs(), 3);
        limit.spend(1, later + wait).unwrap();
    }
}
