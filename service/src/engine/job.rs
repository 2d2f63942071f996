//! The pieces that requests are cut into, and how a handful of them become one batch.

use std::time::Instant;

use bytes::Bytes;
use kemd_core::SharedSecret;
use kemd_hsm_driver::{self as driver, Handle, Item};
use tokio::sync::oneshot;

use crate::model::identity::Identity;

/// Whose work this is, and when it stops being wanted.
#[derive(Clone)]
pub(crate) struct Ticket {
    pub(crate) caller: Identity,
    pub(crate) deadline: Instant,
}

/// What a piece of work weighs.
#[derive(Clone, Copy, Default)]
pub(crate) struct Work {
    /// In the units of `limits.queued_work` and of policies, which never change.
    pub(super) price: u64,
    /// About how long it takes on this machine's cores. Turns and batches go by this.
    pub(super) nanos: u64,
}

impl Work {
    pub(crate) fn price(self) -> u64 {
        self.price
    }

    /// That of sealing or opening so many bytes.
    pub(crate) fn of_aead(bytes: usize) -> Self {
        Self {
            price: bytes as u64 / AEAD_BYTES_PER_UNIT,
            nanos: bytes as u64 / 2,
        }
    }

    pub(crate) fn fills_a_job(self) -> bool {
        self.nanos >= JOB_NANOS
    }

    pub(crate) fn add(&mut self, other: Self) {
        self.price += other.price;
        self.nanos += other.nanos;
    }
}

pub(super) struct Pending {
    pub(super) handle: Handle,
    pub(super) ciphertext: Bytes,
}

pub(super) type Secrets = Vec<Result<SharedSecret, driver::Error>>;

pub(super) enum Task {
    Decapsulate(Vec<Pending>, oneshot::Sender<Secrets>),
    Run(Box<dyn Errand>),
}

/// Costly work other than decapsulation, such as making a key pair.
pub(super) trait Errand: Send {
    fn is_abandoned(&self) -> bool;
    fn run(self: Box<Self>);
}

impl<T: Send, F: FnOnce() -> T + Send> Errand for (F, oneshot::Sender<T>) {
    fn is_abandoned(&self) -> bool {
        self.1.is_closed()
    }

    fn run(self: Box<Self>) {
        let (errand, reply) = *self;
        drop(reply.send(errand()));
    }
}

impl Task {
    pub(super) fn len(&self) -> usize {
        match self {
            Self::Decapsulate(items, _) => items.len(),
            Self::Run(_) => 1,
        }
    }

    pub(super) fn is_abandoned(&self) -> bool {
        match self {
            Self::Decapsulate(_, reply) => reply.is_closed(),
            Self::Run(errand) => errand.is_abandoned(),
        }
    }
}

/// Each job but the last has a multiple of `VECTOR_LANES` items.
pub(super) fn cut_into_jobs(
    mut items: impl Iterator<Item = (Work, Pending)>,
) -> impl Iterator<Item = (Work, Vec<Pending>)> {
    std::iter::from_fn(move || {
        let capacity = items.size_hint().1.unwrap_or(0).min(BATCH_ITEMS);
        let (mut total, mut job) = (Work::default(), Vec::with_capacity(capacity));
        for (work, item) in items.by_ref() {
            total.add(work);
            job.push(item);
            let is_long = total.fills_a_job() && job.len() % VECTOR_LANES == 0;
            if is_long || job.len() == BATCH_ITEMS {
                break;
            }
        }
        (!job.is_empty()).then_some((total, job))
    })
}

/// The items of some jobs, as a driver takes them.
pub(super) fn joined<'a>(jobs: impl Iterator<Item = &'a [Pending]> + Clone) -> Vec<Item<'a>> {
    let mut items = Vec::with_capacity(jobs.clone().map(<[_]>::len).sum());
    items.extend(jobs.flatten().map(|item| Item {
        handle: item.handle,
        ciphertext: &item.ciphertext,
    }));
    items
}

/// Gives each job its part of a batch's secrets.
pub(super) fn answer(mut jobs: Vec<(Vec<Pending>, oneshot::Sender<Secrets>)>, secrets: Secrets) {
    if let Some((_, reply)) = jobs.pop_if(|(items, _)| items.len() == secrets.len()) {
        return drop(reply.send(secrets));
    }
    // Copied, not moved, so that dropping `secrets` wipes the originals.
    let mut copies = secrets.iter().cloned();
    for (items, reply) in jobs {
        drop(reply.send(copies.by_ref().take(items.len()).collect()));
    }
}

pub(super) const BATCH_ITEMS: usize = 64;
pub(super) const JOB_NANOS: u64 = 1_000_000;
const AEAD_BYTES_PER_UNIT: u64 = 2048;
const VECTOR_LANES: usize = 16;
