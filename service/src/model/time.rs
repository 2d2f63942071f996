//! Wall-clock time as the store keeps it: milliseconds since the Unix epoch.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
pub(crate) struct Time(pub(crate) i64);

impl Time {
    pub(crate) fn now() -> Self {
        Self(0).after(
            SystemTime::now()
                .duration_since(UNIX_EPOCH)
                .unwrap_or_default(),
        )
    }

    pub(crate) fn from_seconds(seconds: i64) -> Self {
        Self::clamped(seconds.saturating_mul(1000))
    }

    /// The nearest time that RFC 3339 can write.
    pub(crate) fn clamped(millis: i64) -> Self {
        Self(millis.clamp(0, 253_402_300_799_000))
    }

    pub(crate) fn after(self, duration: Duration) -> Self {
        Self(
            self.0
                .saturating_add(duration.as_millis().try_into().unwrap_or(i64::MAX)),
        )
    }

    pub(crate) fn seconds(self) -> i64 {
        self.0.div_euclid(1000)
    }
}

impl std::fmt::Display for Time {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let since_epoch = Duration::from_millis(Self::clamped(self.0).0.unsigned_abs());
        humantime::format_rfc3339_seconds(UNIX_EPOCH + since_epoch).fmt(f)
    }
}

impl From<Time> for pbjson_types::Timestamp {
    fn from(time: Time) -> Self {
        Self {
            seconds: time.seconds(),
            nanos: time.0.rem_euclid(1000) as i32 * 1_000_000,
        }
    }
}

/// From 90% to 110% of `duration`, so that things which start together do not stay together.
pub(crate) fn jittered(duration: Duration) -> Duration {
    duration.mul_f64(0.9 + fastrand::f64() / 5.0)
}

/// Reads "90d" or "30 Days". A lone "M" stays as it is: it means months.
pub(crate) fn parse_duration(text: &str) -> Option<Duration> {
    let parse = |text: &str| humantime::parse_duration(text.trim()).ok();
    parse(text).or_else(|| parse(&text.to_lowercase()))
}

/// Such as "90d" or "1d 12h". Months and years would not come out even.
pub fn in_days(duration: Duration) -> String {
    const DAY: u64 = 24 * 60 * 60;
    let days = duration.as_secs() / DAY;
    let rest = duration - Duration::from_secs(days * DAY);
    match (days, rest.is_zero()) {
        (0, _) => humantime::format_duration(rest).to_string(),
        (_, true) => format!("{days}d"),
        (_, false) => format!("{days}d {}", humantime::format_duration(rest)),
    }
}
