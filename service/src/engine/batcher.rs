//! One driver's bounded queue and worker threads.
//!
//! A request is cut into jobs of about a millisecond. A worker takes whatever jobs are queued, from
//! any callers and for any keys, and gives them to the driver as one batch. Nothing waits for more.
//! A cheap job that is alone in the queue is done by the thread that brought it, because handing it
//! to a worker and back would take longer.

use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;
use std::time::{Duration, Instant};
use std::{mem, thread};

use bytes::Bytes;
use kemd_core::{Algorithm, SharedSecret};
use kemd_hsm_driver::{Driver, Handle, Item, WrappedKey};
use parking_lot::{Condvar, Mutex};
use tokio::sync::oneshot;

use super::fair_queue::FairQueue;
use crate::limits::{Budget, Reservation};
use crate::model::error::{Error, Reason, Result};
use crate::model::identity::Identity;
use crate::telemetry::LaneMetrics;

pub(crate) struct Lane {
    pub(crate) driver: Arc<dyn Driver>,
    pub(crate) workers: usize,
    /// Whether the driver never blocks and takes about as long as the work says.
    is_quick: bool,
    budget: Arc<Budget<Flow>>,
    queue: Mutex<Queue>,
    work_arrived: Condvar,
    metrics: LaneMetrics,
}

/// Whose work this is, and when it stops being wanted.
#[derive(Clone)]
pub(crate) struct Ticket {
    pub(crate) caller: Identity,
    pub(crate) deadline: Instant,
}

/// A key that a driver has loaded. It is unloaded when the last user lets go of it.
pub(super) struct Resident {
    pub(super) lane: Arc<Lane>,
    pub(super) memory_size: usize,
    handle: Handle,
    cost: u64,
}

pub(super) struct Pending {
    pub(super) key: Arc<Resident>,
    pub(super) ciphertext: Bytes,
}

struct Queue {
    jobs: FairQueue<Flow, Job>,
    unloads: Vec<Handle>,
}

/// A caller's large requests queue apart, so that they cannot hold up its own small ones.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Flow {
    caller: Identity,
    bulk: bool,
}

struct Job {
    task: Task,
    queued: Instant,
    deadline: Instant,
    _share: Arc<Reservation<Flow>>,
}

enum Task {
    Decapsulate(Vec<Pending>, oneshot::Sender<Vec<Result<SharedSecret>>>),
    Run(Box<dyn FnOnce() + Send>),
}

impl Lane {
    pub(super) fn start(
        driver: Arc<dyn Driver>,
        workers: usize,
        is_quick: bool,
        capacity: u64,
        metrics: LaneMetrics,
    ) -> std::io::Result<Arc<Self>> {
        let queue = Mutex::new(Queue {
            jobs: FairQueue::new(JOB_WORK),
            unloads: Vec::new(),
        });
        let budget = Budget::new(capacity);
        let lane = Arc::new(Self {
            driver,
            workers,
            is_quick,
            budget,
            queue,
            work_arrived: Condvar::new(),
            metrics,
        });
        for number in 0..workers {
            let lane = lane.clone();
            thread::Builder::new()
                .name(format!("{}-{number}", lane.name()))
                .spawn(move || lane.work())?;
        }
        Ok(lane)
    }

    pub(crate) fn name(&self) -> &'static str {
        self.driver.capabilities().name
    }

    pub(crate) fn queued_items(&self) -> u64 {
        self.metrics.depth.get().try_into().unwrap_or(0)
    }

    /// Runs other costly work, such as key generation, in the caller's turn.
    pub(crate) async fn run<T: Send + 'static>(
        &self,
        ticket: &Ticket,
        work: u64,
        task: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T> {
        let (reply, result) = oneshot::channel();
        self.submit(
            ticket,
            vec![(work, Task::Run(Box::new(move || drop(reply.send(task())))))],
        )
        .await?;
        result.await.map_err(|_| unanswered(ticket))
    }

    pub(super) async fn decapsulate(
        &self,
        ticket: &Ticket,
        items: Vec<Pending>,
    ) -> Vec<Result<SharedSecret>> {
        let count = items.len();
        let (mut tasks, mut replies) = (Vec::new(), Vec::new());
        for (work, job) in cut_into_jobs(items) {
            let (reply, result) = oneshot::channel();
            replies.push((job.len(), result));
            tasks.push((work, Task::Decapsulate(job, reply)));
        }
        if let Err(error) = self.submit(ticket, tasks).await {
            return vec![Err(error); count];
        }

        let mut secrets = Vec::with_capacity(count);
        for (len, result) in replies {
            match result.await {
                Ok(part) => secrets.extend_from_slice(&part),
                Err(_) => secrets.resize(secrets.len() + len, Err(unanswered(ticket))),
            }
        }
        secrets
    }

    pub(super) fn supports(&self, algorithm: Algorithm) -> bool {
        self.driver.capabilities().algorithms.contains(&algorithm)
    }

    pub(super) fn is_healthy(&self) -> bool {
        self.driver.health().iter().any(|device| device.healthy)
    }

    /// How many more items it takes to keep every worker busy.
    pub(super) fn room(&self) -> usize {
        (self.workers * BATCH_ITEMS).saturating_sub(self.queued_items() as usize)
    }

    /// Blocks.
    pub(super) fn load(self: &Arc<Self>, key: &WrappedKey) -> Result<Arc<Resident>> {
        let loaded = self.driver.load(key)?;
        let cost = key.algorithm.info().cost.into();
        Ok(Arc::new(Resident {
            lane: self.clone(),
            memory_size: loaded.memory_size,
            handle: loaded.handle,
            cost,
        }))
    }

    /// Queues all the tasks of a request, or none.
    async fn submit(&self, ticket: &Ticket, tasks: Vec<(u64, Task)>) -> Result<()> {
        if tasks.is_empty() {
            return Ok(());
        }
        let work = tasks.iter().map(|(work, _)| work).sum();
        let flow = Flow {
            caller: ticket.caller.clone(),
            bulk: work > JOB_WORK,
        };
        let share = Arc::new(
            self.budget
                .reserve(&flow, work)
                .ok_or_else(|| self.overloaded())?,
        );
        let queued = Instant::now();
        {
            let mut queue = self.queue.lock();
            // The budget assumes the speed of the AVX2 core. This catches a slower driver.
            if queue
                .jobs
                .oldest(&flow)
                .is_some_and(|job| queued.saturating_duration_since(job.queued) > MAX_WAIT)
            {
                return Err(self.overloaded());
            }
            for (work, task) in tasks {
                self.metrics.depth.inc_by(task.len() as i64);
                queue.jobs.push(
                    &flow,
                    work,
                    Job {
                        task,
                        queued,
                        deadline: ticket.deadline,
                        _share: share.clone(),
                    },
                );
            }
        }

        // Requests that have already arrived get to join in before a worker is woken, which then
        // costs them one wake-up in all. The guard wakes it even if this call is dropped here.
        let _wake = WakeOnDrop(self);
        if work < JOB_WORK / 4 {
            tokio::task::yield_now().await;
        }
        if self.is_quick && work <= INLINE_WORK {
            self.serve_if_lone();
        }
        Ok(())
    }

    fn serve_if_lone(&self) {
        let is_cheap =
            |work, job: &Job| work <= INLINE_WORK && matches!(job.task, Task::Decapsulate(..));
        let job = self.queue.lock().jobs.pop_lone(is_cheap);
        if let Some(job) = job {
            self.metrics.depth.dec_by(job.task.len() as i64);
            contain_panic(|| self.serve(vec![job]));
        }
    }

    fn overloaded(&self) -> Error {
        Reason::Overloaded.because(format!(
            "your share of the {} driver's queue is full; retry shortly",
            self.name()
        ))
    }

    fn work(&self) -> ! {
        loop {
            let (jobs, unloads) = self.take();
            contain_panic(|| {
                unloads
                    .into_iter()
                    .for_each(|handle| self.driver.unload(handle));
                self.serve(jobs);
            });
        }
    }

    fn take(&self) -> (Vec<Job>, Vec<Handle>) {
        let mut queue = self.queue.lock();
        self.work_arrived.wait_while(&mut queue, |queue| {
            queue.jobs.is_empty() && queue.unloads.is_empty()
        });
        let (mut jobs, mut items, mut work) = (Vec::new(), 0, 0);
        while items < BATCH_ITEMS
            && work < JOB_WORK
            && let Some((more, job)) = queue.jobs.pop()
        {
            items += job.task.len();
            work += more;
            jobs.push(job);
        }
        self.metrics.depth.dec_by(items as i64);
        if !queue.jobs.is_empty() {
            self.work_arrived.notify_one();
        }
        (jobs, mem::take(&mut queue.unloads))
    }

    fn serve(&self, jobs: Vec<Job>) {
        let now = Instant::now();
        let (mut batch, mut others) = (Vec::with_capacity(jobs.len()), Vec::new());
        for job in jobs {
            self.metrics
                .wait
                .observe(now.saturating_duration_since(job.queued).as_secs_f64());
            let gone = matches!(&job.task, Task::Decapsulate(_, reply) if reply.is_closed());
            match job.task {
                task if gone || job.deadline <= now => {
                    _ = self.metrics.abandoned.inc_by(task.len() as u64)
                }
                Task::Decapsulate(items, reply) => batch.push((items, reply)),
                Task::Run(task) => others.push(task),
            }
        }

        if !batch.is_empty() {
            let pending = batch.iter().flat_map(|(items, _)| items);
            let mut items = Vec::with_capacity(batch.iter().map(|(items, _)| items.len()).sum());
            items.extend(pending.map(|item| Item {
                handle: item.key.handle,
                ciphertext: &item.ciphertext,
            }));
            let secrets = self.driver.decapsulate(&items);
            assert_eq!(secrets.len(), items.len(), "a driver answers each item");
            self.metrics.duration.observe(now.elapsed().as_secs_f64());
            self.metrics.batch_size.observe(items.len() as f64);

            // Copied, not moved, so that dropping `secrets` wipes the originals.
            let mut copies = secrets.iter().map(|secret| Ok(secret.clone()?));
            for (items, reply) in batch {
                drop(reply.send(copies.by_ref().take(items.len()).collect()));
            }
        }
        others.into_iter().for_each(|task| task());
    }
}

impl Task {
    fn len(&self) -> usize {
        match self {
            Self::Decapsulate(items, _) => items.len(),
            Self::Run(_) => 1,
        }
    }
}

impl Drop for Resident {
    fn drop(&mut self) {
        // Unloading may wait for a device, and this may be an async thread.
        self.lane.queue.lock().unloads.push(self.handle);
        self.lane.work_arrived.notify_one();
    }
}

struct WakeOnDrop<'a>(&'a Lane);

impl Drop for WakeOnDrop<'_> {
    fn drop(&mut self) {
        // Once a worker has taken this request's jobs, waking another would be wasted.
        if self.0.queued_items() > 0 {
            self.0.work_arrived.notify_one();
        }
    }
}

/// Each job but the last has a multiple of `VECTOR_LANES` items.
fn cut_into_jobs(items: Vec<Pending>) -> Vec<(u64, Vec<Pending>)> {
    let mut jobs: Vec<(u64, Vec<Pending>)> = Vec::new();
    let capacity = items.len().min(BATCH_ITEMS);
    for item in items {
        let is_full = |(work, job): &(u64, Vec<Pending>)| {
            job.len() == BATCH_ITEMS || (*work >= JOB_WORK && job.len() % VECTOR_LANES == 0)
        };
        if jobs.last().is_none_or(is_full) {
            jobs.push((0, Vec::with_capacity(capacity)));
        }
        if let Some((work, job)) = jobs.last_mut() {
            *work += item.key.cost;
            job.push(item);
        }
    }
    jobs
}

/// A panic drops the replies, which fails those calls alone.
fn contain_panic(work: impl FnOnce()) {
    let _ = panic::catch_unwind(AssertUnwindSafe(work));
}

fn unanswered(ticket: &Ticket) -> Error {
    if ticket.deadline <= Instant::now() {
        Reason::DeadlineExceeded.because("the deadline passed while the request was queued")
    } else {
        Reason::Internal.because("the driver failed; see the server's log")
    }
}

const BATCH_ITEMS: usize = 64;
const VECTOR_LANES: usize = 16;
/// Work is counted in microseconds of the AVX2 core.
const JOB_WORK: u64 = 1000;
/// The most that may be done on an async thread.
const INLINE_WORK: u64 = 100;
const MAX_WAIT: Duration = Duration::from_secs(2);
