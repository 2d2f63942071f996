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

use kemd_core::{Algorithm, SharedSecret};
use kemd_hsm_driver::custody::{Custody, DriverKind};
use kemd_hsm_driver::{Capabilities, DeviceHealth};
use parking_lot::{Condvar, Mutex};
use tokio::sync::oneshot;

use super::fair_queue::FairQueue;
use super::job::{self, BATCH_ITEMS, JOB_NANOS, Pending, Task, Ticket, Work};
use crate::limits::{Budget, Reservation};
use crate::model::error::{Error, Reason, Result};
use crate::model::identity::Identity;
use crate::telemetry::LaneMetrics;

pub(crate) struct Lane {
    pub(crate) driver: DriverKind,
    pub(crate) capabilities: Capabilities,
    pub(super) custody: Arc<dyn Custody>,
    budget: Arc<Budget<Flow>>,
    queue: Mutex<Queue>,
    work_arrived: Condvar,
    metrics: LaneMetrics,
}

struct Queue {
    jobs: FairQueue<Flow, Job>,
    items: usize,
    /// Tidying up that may wait for a device, and that nobody waits for.
    chores: Vec<Chore>,
}

type Chore = Box<dyn FnOnce(&dyn Custody) + Send>;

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

/// One item's secret. `Err(None)` means that the driver no longer has the item's key.
pub(super) type Outcome = Result<SharedSecret, Option<Error>>;

impl Lane {
    pub(super) fn start(
        custody: Arc<dyn Custody>,
        (driver, capabilities): (DriverKind, Capabilities),
        capacity: u64,
        metrics: LaneMetrics,
    ) -> std::io::Result<Arc<Self>> {
        let lane = Arc::new(Self {
            driver,
            capabilities,
            custody,
            budget: Budget::new(capacity),
            queue: Mutex::new(Queue {
                jobs: FairQueue::new(JOB_NANOS),
                items: 0,
                chores: Vec::new(),
            }),
            work_arrived: Condvar::new(),
            metrics,
        });
        for number in 0..lane.capabilities.workers {
            let lane = lane.clone();
            thread::Builder::new()
                .name(format!("{}-{number}", driver.name()))
                .spawn(move || lane.work())?;
        }
        Ok(lane)
    }

    pub(crate) fn queued_items(&self) -> usize {
        self.queue.lock().items
    }

    pub(crate) fn health(&self) -> Vec<DeviceHealth> {
        self.custody.health(self.driver)
    }

    /// Runs other costly work in the caller's turn. The wait ends at the deadline, even if the
    /// driver hangs; a late result is dropped.
    pub(crate) async fn run<T: Send + 'static>(
        &self,
        ticket: &Ticket,
        work: Work,
        errand: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T> {
        let (reply, result) = oneshot::channel();
        let task = Task::Run(Box::new((errand, reply)));
        self.submit(ticket, vec![(work, task)]).await?;
        match tokio::time::timeout_at(ticket.deadline.into(), result).await {
            Ok(result) => result.map_err(|_| unanswered(ticket)),
            Err(_) => Err(Reason::DeadlineExceeded.because(format!(
                "the deadline passed before the {} driver answered",
                self.driver.name()
            ))),
        }
    }

    pub(super) async fn decapsulate(
        &self,
        ticket: &Ticket,
        items: impl Iterator<Item = (Work, Pending)>,
    ) -> Vec<Outcome> {
        let (mut tasks, mut replies, mut count) = (Vec::new(), Vec::new(), 0);
        for (work, job) in job::cut_into_jobs(items) {
            let (reply, result) = oneshot::channel();
            count += job.len();
            replies.push((job.len(), result));
            tasks.push((work, Task::Decapsulate(job, reply)));
        }
        if let Err(error) = self.submit(ticket, tasks).await {
            return vec![Err(Some(error)); count];
        }

        let mut outcomes = Vec::with_capacity(count);
        for (len, result) in replies {
            match result.await {
                // Copied, not moved, so that dropping `part` wipes the originals.
                Ok(part) => outcomes.extend(part.iter().map(|secret| match secret {
                    Ok(secret) => Ok(secret.clone()),
                    Err(kemd_hsm_driver::Error::UnknownHandle) => Err(None),
                    Err(error) => Err(Some(error.clone().into())),
                })),
                Err(_) => outcomes.resize(outcomes.len() + len, Err(Some(unanswered(ticket)))),
            }
        }
        outcomes
    }

    pub(super) fn later(&self, chore: impl FnOnce(&dyn Custody) + Send + 'static) {
        self.queue.lock().chores.push(Box::new(chore));
        self.work_arrived.notify_one();
    }

    pub(super) fn supports(&self, algorithm: Algorithm) -> bool {
        self.capabilities.algorithms.contains(&algorithm)
    }

    /// How many more items it takes to keep every worker busy.
    pub(super) fn room(&self) -> usize {
        (self.capabilities.workers * BATCH_ITEMS).saturating_sub(self.queued_items())
    }

    /// Queues all the tasks of a request, or none.
    async fn submit(&self, ticket: &Ticket, tasks: Vec<(Work, Task)>) -> Result<()> {
        if tasks.is_empty() {
            return Ok(());
        }
        let mut total = Work::default();
        tasks.iter().for_each(|(work, _)| total.add(*work));
        let flow = Flow {
            caller: ticket.caller.clone(),
            bulk: total.price > BULK_PRICE,
        };
        let share = self.budget.reserve(&flow, total.price);
        let share = Arc::new(share.ok_or_else(|| self.overloaded())?);
        let queued = Instant::now();
        {
            let mut queue = self.queue.lock();
            // The budget assumes the speed of the AVX2 core. This catches a slower driver.
            let oldest = queue.jobs.oldest(&flow);
            if oldest.is_some_and(|job| queued.saturating_duration_since(job.queued) > MAX_WAIT) {
                return Err(self.overloaded());
            }
            for (work, task) in tasks {
                let job = Job {
                    task,
                    queued,
                    deadline: ticket.deadline,
                    _share: share.clone(),
                };
                queue.push(&flow, work.nanos, job);
            }
        }

        // Requests that have already arrived get to join in before a worker is woken, which then
        // costs them one wake-up in all. The guard wakes it even if this call is dropped here.
        let _wake = WakeOnDrop(self);
        if total.nanos < JOB_NANOS / 4 {
            tokio::task::yield_now().await;
        }
        if self.driver == DriverKind::Software && total.nanos <= INLINE_NANOS {
            contain_panic(|| self.serve_if_lone(&flow));
        }
        Ok(())
    }

    fn serve_if_lone(&self, flow: &Flow) {
        let Some((nanos, job)) = self.queue.lock().pop_lone(flow) else {
            return;
        };
        let now = Instant::now();
        let secrets = match &job.task {
            Task::Decapsulate(items, _) if job.is_wanted(now) => self
                .custody
                .try_decapsulate(&job::joined([&items[..]].into_iter())),
            _ => None,
        };
        match (secrets, job.task) {
            (Some(secrets), Task::Decapsulate(_, reply)) => {
                self.observe_wait(job.queued, now);
                self.observe_batch(secrets.len(), now);
                drop(reply.send(secrets));
            }
            (_, task) => self.queue.lock().push(flow, nanos, Job { task, ..job }),
        }
    }

    fn overloaded(&self) -> Error {
        Reason::Overloaded.because(format!(
            "your share of the {} driver's queue is full; retry shortly",
            self.driver.name()
        ))
    }

    fn work(&self) -> ! {
        loop {
            let (jobs, chores) = self.take();
            contain_panic(|| self.serve(jobs));
            for chore in chores {
                contain_panic(|| chore(&*self.custody));
            }
        }
    }

    fn take(&self) -> (Vec<Job>, Vec<Chore>) {
        let mut queue = self.queue.lock();
        self.work_arrived.wait_while(&mut queue, |queue| {
            queue.jobs.is_empty() && queue.chores.is_empty()
        });
        let (mut jobs, mut items, mut nanos) = (Vec::new(), 0, 0);
        while items < BATCH_ITEMS
            && nanos < JOB_NANOS
            && let Some((more, job)) = queue.jobs.pop()
        {
            items += job.task.len();
            nanos += more;
            jobs.push(job);
        }
        queue.items -= items;
        if !queue.jobs.is_empty() {
            self.work_arrived.notify_one();
        }
        (jobs, mem::take(&mut queue.chores))
    }

    fn serve(&self, jobs: Vec<Job>) {
        let now = Instant::now();
        let (mut batch, mut errands) = (Vec::with_capacity(jobs.len()), Vec::new());
        for job in jobs {
            self.observe_wait(job.queued, now);
            let is_wanted = job.is_wanted(now);
            match job.task {
                task if !is_wanted => _ = self.metrics.abandoned.inc_by(task.len() as u64),
                Task::Decapsulate(items, reply) => batch.push((items, reply)),
                Task::Run(errand) => errands.push(errand),
            }
        }

        if !batch.is_empty() {
            let items = job::joined(batch.iter().map(|(items, _)| &items[..]));
            let secrets = self.custody.decapsulate(self.driver, &items);
            assert_eq!(secrets.len(), items.len(), "a driver answers each item");
            self.observe_batch(items.len(), now);
            job::answer(batch, secrets);
        }
        errands.into_iter().for_each(|errand| errand.run());
    }

    fn observe_wait(&self, queued: Instant, now: Instant) {
        let wait = now.saturating_duration_since(queued);
        self.metrics.wait.observe(wait.as_secs_f64());
    }

    fn observe_batch(&self, items: usize, started: Instant) {
        let metrics = &self.metrics;
        metrics.duration.observe(started.elapsed().as_secs_f64());
        metrics.batch_size.observe(items as f64);
    }
}

impl Queue {
    fn push(&mut self, flow: &Flow, nanos: u64, job: Job) {
        self.items += job.task.len();
        self.jobs.push(flow, nanos, job);
    }

    /// The only job in the queue, if it is a cheap decapsulation of `flow`.
    fn pop_lone(&mut self, flow: &Flow) -> Option<(u64, Job)> {
        let (nanos, job) = self.jobs.pop_lone(flow, |nanos, job| {
            nanos <= INLINE_NANOS && matches!(job.task, Task::Decapsulate(..))
        })?;
        self.items -= job.task.len();
        Some((nanos, job))
    }
}

impl Job {
    fn is_wanted(&self, now: Instant) -> bool {
        now < self.deadline && !self.task.is_abandoned()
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

const BULK_PRICE: u64 = 1000;
/// The most that may be done on an async thread.
pub(super) const INLINE_NANOS: u64 = 100_000;
const MAX_WAIT: Duration = Duration::from_secs(2);
