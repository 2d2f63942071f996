//! Noticing jumps of the wall clock, and mending the schedules that they spoil.
//!
//! A key that rotates while the clock is ahead is next due in the far future. No honest schedule is
//! more than one period away, so such a key's term is started afresh.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::Instant;

use super::worker::{Worker, tick};
use crate::model::error::Result;
use crate::model::record::KeyRecord;
use crate::store::Names;

pub(super) async fn watch(worker: Arc<Worker>) {
    let clock = &worker.keys.lifecycle.clock;
    let (mut known, mut next_scan, mut settled) = (0.0, Instant::now(), Instant::now());
    loop {
        tick().await;
        let (jumped, now) = (clock.jumped(), Instant::now());
        (worker.telemetry.metrics.clock_jump_seconds).set(jumped);
        if (jumped - known).abs() > TOLERANCE.as_secs_f64() {
            tracing::warn!(
                seconds = (jumped - known).round(),
                "the clock has jumped; until kemd restarts, a destruction waits for the old time \
                 as well as the new"
            );
            // A rotation that began before the jump can commit until its deadline.
            (known, next_scan, settled) = (jumped, now, now + worker.patience);
        }
        if next_scan <= now {
            next_scan = match mend_schedules(&worker).await {
                Ok(()) if now < settled => settled,
                Ok(()) => now + SCAN_INTERVAL,
                Err(_) => now + RETRY_INTERVAL,
            };
        }
    }
}

async fn mend_schedules(worker: &Worker) -> Result<()> {
    let (lifecycle, mut view) = (&worker.keys.lifecycle, worker.keys.repository.latest());
    let is_too_far = |key: &KeyRecord| {
        let furthest = |period| lifecycle.clock.now().after(period + TOLERANCE);
        key.next_rotation > key.rotation_period.map(furthest)
    };
    let mut after = String::new();
    loop {
        let mut names = view.due_after(lifecycle.clock.now(), &after, PAGE).await?;
        let page: Vec<_> = names.iter().map(|name| Names::Exact(name)).collect();
        for (_, key) in view.keys(&page, "", PAGE).await? {
            let Some(key) = key.ok().filter(|key| is_too_far(&key.record)) else {
                continue;
            };
            let (name, author) = (&key.record.name, worker.author());
            (lifecycle.restart_schedule_if(name, is_too_far, &author)).await?;
            tracing::warn!(key = %name, "restarted a rotation schedule that a wrong clock had set");
        }
        match names.pop() {
            Some(last) => after = last,
            None => return Ok(()),
        }
    }
}

/// Smaller differences are the ordinary skew between machines.
const TOLERANCE: Duration = Duration::from_secs(5);
/// For the jumps of other replicas' clocks.
const SCAN_INTERVAL: Duration = Duration::from_hours(1);
const RETRY_INTERVAL: Duration = Duration::from_secs(10);
const PAGE: u32 = 200;
