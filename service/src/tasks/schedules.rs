//! Scheduled rotations and destructions, and the use counts that can trigger a rotation.
//!
//! Every replica does all of it. A job checks again that it is due and commits by compare-and-swap,
//! so it happens once however many replicas try. Each placement has a queue of its own, so a device
//! that hangs delays only its own keys.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use kemd_formats::KeyName;
use parking_lot::Mutex;
use strum::VariantArray;
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};
use tokio::task::JoinSet;
use tokio::time::Instant;

use super::worker::{Worker, tick};
use crate::keys::Trigger;
use crate::model::error::Result;
use crate::model::placement::Placement;
use crate::telemetry::{Report, Subject, Tally, TraceParent};

pub(super) struct Scheduler {
    worker: Arc<Worker>,
    /// A job is in one at most once, which bounds them.
    queues: HashMap<Placement, UnboundedSender<Job>>,
    /// The jobs that are queued or running, and those that failed with when to try them again.
    taken: Mutex<HashMap<Job, Option<Instant>>>,
}

type Job = (KeyName, Task);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Task {
    Rotate(Trigger),
    Destroy(u32),
}

impl Scheduler {
    pub(super) fn start(worker: Arc<Worker>, tasks: &mut JoinSet<()>) -> Arc<Self> {
        let channels = Placement::VARIANTS.iter().map(|&placement| {
            let (sender, receiver) = unbounded_channel();
            ((placement, sender), receiver)
        });
        let (queues, receivers): (_, Vec<_>) = channels.unzip();
        let scheduler = Arc::new(Self {
            worker,
            queues,
            taken: Mutex::default(),
        });
        for queue in receivers {
            tasks.spawn(scheduler.clone().serve(queue));
        }
        scheduler
    }

    pub(super) async fn keep_schedules(self: Arc<Self>) {
        let (keys, mut found) = (&self.worker.keys, 0u32);
        let clock = &keys.lifecycle.clock;
        loop {
            // It grows with the backlog, so that jobs which are stuck hide none behind them.
            let limit = found.saturating_mul(2).saturating_add(FIRST_ROUND);
            // While the store is down, its follower says so.
            let due = keys.repository.latest().due(clock.now(), limit).await;
            let due = due.unwrap_or_default();
            found = due.len() as u32;
            for (time, name, version) in due {
                let task = match version {
                    0 => Task::Rotate(Trigger::Schedule),
                    _ if time <= clock.earliest() => Task::Destroy(version),
                    _ => continue,
                };
                if let Ok(name) = name.parse() {
                    self.offer((name, task)).await;
                }
            }
            tick().await;
            let is_waiting = |until: &Option<Instant>| until.is_none_or(|at| Instant::now() < at);
            self.taken.lock().retain(|_, until| is_waiting(until));
        }
    }

    pub(super) async fn keep_use_budgets(self: Arc<Self>) {
        loop {
            tick().await;
            for (name, version) in self.worker.keys.usage.flush().await {
                let task = Task::Rotate(Trigger::Budget(version));
                self.offer((name, task)).await;
            }
        }
    }

    async fn offer(&self, job: Job) {
        {
            let mut taken = self.taken.lock();
            if taken.contains_key(&job) || !self.may_run() {
                return;
            }
            taken.insert(job.clone(), None);
        }
        let (started, mut view) = (Instant::now(), self.worker.keys.repository.latest());
        match view.existing_key(&job.0).await {
            Ok(key) => drop(self.queues[&key.record.placement].send(job)),
            Err(error) => self.finish(job, started, Err(error)),
        }
    }

    async fn serve(self: Arc<Self>, mut queue: UnboundedReceiver<Job>) {
        let lifecycle = &self.worker.keys.lifecycle;
        while let Some(job) = queue.recv().await {
            let (started, author) = (Instant::now(), self.worker.author());
            let changed = match job {
                _ if !self.may_run() => Ok(None),
                (ref name, Task::Rotate(trigger)) => {
                    lifecycle.rotate_if_due(name, trigger, &author).await
                }
                (ref name, Task::Destroy(version)) => {
                    let destroyed = lifecycle.destroy_if_due(name, version, &author).await;
                    destroyed.map(|destroyed| destroyed.then_some(version))
                }
            };
            self.finish(job, started, changed);
        }
    }

    /// Nothing is done that could not be recorded.
    fn may_run(&self) -> bool {
        self.worker.telemetry.audit.admit().is_ok()
    }

    /// `changed` is the version that was made or destroyed, unless nothing was due after all.
    fn finish(&self, job: Job, started: Instant, changed: Result<Option<u32>>) {
        if !matches!(changed, Ok(None)) {
            self.report(&job, started, &changed);
        }
        let Err(error) = changed else {
            self.taken.lock().remove(&job);
            return;
        };
        tracing::error!(key = %job.0, %error, "a scheduled rotation or destruction failed");
        let wait = Duration::from_secs(if error.reason.is_retryable() { 5 } else { 60 });
        self.taken.lock().insert(job, Some(Instant::now() + wait));
    }

    fn report(&self, (name, task): &Job, started: Instant, changed: &Result<Option<u32>>) {
        let outcome = changed.as_ref().map(drop).map_err(|error| error.reason);
        let subject = Subject {
            key: Some(name.clone()),
            version: changed.as_ref().ok().copied().flatten(),
            ..Subject::default()
        };
        self.worker.telemetry.report(&Report {
            operation: match task {
                Task::Rotate(_) => "scheduled_rotation",
                Task::Destroy(_) => "scheduled_destruction",
            },
            protocol: "internal",
            request_id: "",
            peer: None,
            caller: Some(self.worker.account.identity()),
            credential: None,
            trace_parent: &TraceParent::default(),
            duration: started.elapsed(),
            outcome,
            dry_run: false,
            tallies: &[Tally {
                subject,
                outcome,
                items: 0,
            }],
        });
    }
}

/// Waits for no job, so the gauge rises while they hang.
pub(super) async fn measure_lateness(worker: Arc<Worker>) {
    let (keys, mut oldest) = (&worker.keys, None);
    loop {
        let now = keys.lifecycle.clock.now();
        if let Ok(due) = keys.repository.latest().due(now, 1).await {
            oldest = due.first().map(|(time, ..)| *time);
        }
        let late = oldest.map_or(0, |time| now.0.saturating_sub(time.0).max(0));
        (worker.telemetry.metrics.schedule_overdue_seconds).set(late as f64 / 1000.0);
        tick().await;
    }
}

const FIRST_ROUND: u32 = 100;
