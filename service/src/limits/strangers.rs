//! Rates for callers that have no identity, and are known by their address alone.

use std::hash::{BuildHasher, RandomState};
use std::net::IpAddr;
use std::num::NonZero;

use super::rate::RateLimit;
use crate::model::error::{Reason, Result};

/// Addresses share a fixed number of buckets, so a crowd of them takes no memory.
pub(crate) struct Strangers {
    buckets: Box<[RateLimit]>,
    hasher: RandomState,
    together: RateLimit,
}

impl Strangers {
    pub(crate) fn new() -> Self {
        Self {
            buckets: (0..BUCKETS).map(|_| RateLimit::new()).collect(),
            hasher: RandomState::new(),
            together: RateLimit::new(),
        }
    }

    /// Counts one request, against its address and then against all addresses.
    pub(crate) fn admit(&self, address: IpAddr, per_second: NonZero<u32>) -> Result<()> {
        // One IPv6 subscriber has a whole /64.
        let network = match address.to_canonical() {
            IpAddr::V4(address) => u128::from(address.to_bits()),
            IpAddr::V6(address) => address.to_bits() >> 64 << 64,
        };
        let bucket = &self.buckets[self.hasher.hash_one(network) as usize % BUCKETS];
        let spent = (bucket.spend(1, per_second))
            .and_then(|()| self.together.spend(1, per_second.saturating_mul(CROWD)));
        spent.map_err(|wait| {
            (Reason::RateLimited.because("too many requests; slow down")).retry_after(wait)
        })
    }
}

const BUCKETS: usize = 1024;
/// How many addresses may be at their limit at once.
const CROWD: NonZero<u32> = NonZero::new(10).unwrap();

#[cfg(test)]
mod tests {
    use std::net::Ipv4Addr;
    use std::time::Duration;

    use super::*;

    #[tokio::test(start_paused = true)]
    async fn neither_one_network_nor_a_crowd_gets_past_its_rate() {
        let (strangers, rate) = (Strangers::new(), NonZero::new(5).unwrap());
        let admitted = |address: fn(u32) -> IpAddr| {
            (0..1000)
                .filter(|&n| strangers.admit(address(n), rate).is_ok())
                .count()
        };
        assert_eq!(admitted(|n| [1, 2, 3, 4, 0, 0, 0, n as u16].into()), 5);
        tokio::time::advance(Duration::from_secs(1)).await;
        assert_eq!(admitted(|n| Ipv4Addr::from_bits(n).into()), 50);
    }
}
