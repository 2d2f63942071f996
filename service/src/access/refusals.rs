//! The log of failed handshakes. Anyone can cause one, so it keeps to a few lines a minute.

use std::io;
use std::net::SocketAddr;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::time::Instant;

#[derive(Default)]
pub(crate) struct RefusalLog(Mutex<Minute>);

#[derive(Default)]
struct Minute {
    ends: Option<Instant>,
    causes: Vec<String>,
    /// Since the last line.
    unlogged: u64,
}

impl RefusalLog {
    pub(crate) fn record(&self, peer: SocketAddr, error: &io::Error) {
        // A peer that merely hangs up is a port scan or a balancer's health check.
        let Some(error) = error.get_ref().and_then(|error| error.downcast_ref()) else {
            return tracing::debug!(%peer, %error, "a TLS handshake was cut off");
        };
        let cause = kemd_proto::tls::explain(error, "the client");
        match self.admit(&cause) {
            Some(unlogged) => tracing::warn!(%peer, cause, unlogged, "a TLS handshake failed"),
            None => tracing::debug!(%peer, cause, "a TLS handshake failed"),
        }
    }

    /// Whether `cause` gets a line, and if so how many before it got none. One client that keeps
    /// trying does not hide the causes of others.
    fn admit(&self, cause: &str) -> Option<u64> {
        let (mut minute, now) = (self.0.lock(), Instant::now());
        if minute.ends.is_none_or(|ends| ends <= now) {
            minute.ends = Some(now + Duration::from_mins(1));
            minute.causes.clear();
        }
        if minute.causes.len() == LINES_A_MINUTE || minute.causes.iter().any(|seen| seen == cause) {
            minute.unlogged += 1;
            return None;
        }
        minute.causes.push(cause.into());
        Some(std::mem::take(&mut minute.unlogged))
    }
}

const LINES_A_MINUTE: usize = 20;

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test(start_paused = true)]
    async fn each_cause_gets_a_line_a_minute_up_to_a_limit() {
        let log = RefusalLog::default();
        let lines = ["a", "a", "a", "b"].map(|cause| log.admit(cause));
        assert_eq!(lines, [Some(0), None, None, Some(2)]);
        let more = (0..100).filter_map(|cause| log.admit(&cause.to_string()));
        assert_eq!(more.count(), 18);
        tokio::time::advance(Duration::from_mins(1)).await;
        assert_eq!(log.admit("a"), Some(82));
    }
}
