//! The batcher over the real software driver, held at a gate so that the queue fills on cue.

use std::sync::mpsc;
use std::thread::{self, ThreadId};
use std::time::Instant;

use futures_util::future::join_all;
use futures_util::poll;
use kemd_core::{EncapsulationKey, SharedSecret, SystemRandom};
use parking_lot::Mutex;
use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};

use super::lane::INLINE_NANOS;
use super::testing::TestCustody;
use super::*;
use crate::model::identity::Identity;

#[tokio::test]
async fn a_lone_item_goes_at_once_and_those_behind_it_are_merged() {
    let mut bench = Bench::new(1_000_000);
    let first = bench.hold_worker().await;
    let others = [
        bench.submit("a", 1).await,
        bench.submit("b", 2).await,
        bench.submit("c", 4).await,
    ];
    bench.release(2);
    assert_eq!(bench.batches.recv().await, Some(7));
    for result in join_all([first].into_iter().chain(others)).await {
        assert_eq!(result, Ok(()));
    }
}

#[tokio::test]
async fn expired_and_abandoned_items_never_reach_the_driver() {
    let mut bench = Bench::new(1_000_000);
    let _first = bench.hold_worker().await;
    let expired = bench.submit_until("a", 2, Instant::now()).await;
    drop(bench.submit("a", 4).await);
    let wanted = bench.submit("a", 1).await;
    bench.release(2);
    assert_eq!(bench.batches.recv().await, Some(1));
    assert_eq!(
        (expired.await, wanted.await),
        (Err(Reason::DeadlineExceeded), Ok(()))
    );
}

#[tokio::test]
async fn a_full_queue_refuses_the_flooder_and_serves_a_quiet_caller_early() {
    let mut bench = Bench::new(2048 * u64::from(ALGORITHM.info().cost));
    let _first = bench.hold_worker().await;
    let flood = [
        bench.submit("flood", 512).await,
        bench.submit("flood", 511).await,
    ];
    assert_eq!(
        bench.submit("flood", 512).await.await,
        Err(Reason::Overloaded)
    );

    let quiet = bench.submit("quiet", 1).await;
    // The held batch, and at most one turn of the flood.
    let turn = job::JOB_NANOS / bench.engine.work(ALGORITHM).nanos;
    bench.release(2 + turn as usize / job::BATCH_ITEMS);
    assert_eq!(quiet.await, Ok(()));
    assert!(bench.engine.software().queued_items() > 512);
    bench.release(100);
    assert_eq!(join_all(flood).await, [Ok(()), Ok(())]);
}

#[tokio::test]
async fn only_a_cheap_request_that_is_alone_skips_the_workers() {
    let backend = Backend::detect();
    let mut bench = Bench::on(backend, 1_000_000);
    let costly = (INLINE_NANOS / bench.engine.work(ALGORITHM).nanos + 1) as usize;
    bench.release(10);
    let mut ran_here = async |counts: &[usize]| {
        let deadline = Instant::now() + Duration::from_secs(600);
        let requests = counts
            .iter()
            .map(|&count| bench.request("a", count, deadline));
        assert!(join_all(requests).await.iter().all(Result::is_ok));
        while bench.batches.try_recv().is_ok() {}
        *bench.last_thread.lock() == Some(thread::current().id())
    };
    assert_eq!(ran_here(&[1]).await, backend != Backend::PORTABLE);
    assert!(!ran_here(&[1, 1]).await);
    assert!(!ran_here(&[costly]).await);
}

#[tokio::test]
async fn an_auto_ml_kem_key_uses_the_card_only_while_the_cores_are_busy() {
    let mut bench = Bench::placed(Backend::PORTABLE, 1_000_000, Placement::Auto);
    let first = bench.hold_worker().await;
    let almost = bench.submit("a", job::BATCH_ITEMS - 1).await;
    let full = bench.submit("a", 1).await;
    assert_eq!(bench.engine.software().queued_items(), job::BATCH_ITEMS);

    // The only core is still held, so it is the card that takes these.
    let spare = bench.submit("a", 3).await;
    assert_eq!(bench.batches.recv().await, Some(3));
    bench.release(100);
    assert_eq!(join_all([first, almost, full, spare]).await, [Ok(()); 4]);
}

struct Bench {
    last_thread: Arc<Mutex<Option<ThreadId>>>,
    engine: Arc<Engine>,
    key: Arc<Placed>,
    sample: (Bytes, SharedSecret),
    gate: mpsc::Sender<()>,
    /// The size of each batch, as the driver is given it.
    batches: UnboundedReceiver<usize>,
}

type Submitted = futures_util::future::BoxFuture<'static, std::result::Result<(), Reason>>;

impl Bench {
    /// On the portable back end, where every job goes to a worker.
    fn new(queued_work: u64) -> Self {
        Self::on(Backend::PORTABLE, queued_work)
    }

    fn on(backend: Backend, queued_work: u64) -> Self {
        Self::placed(backend, queued_work, Placement::Software)
    }

    fn placed(backend: Backend, queued_work: u64, placement: Placement) -> Self {
        let ((gate, permits), (sizes, batches)) = (mpsc::channel(), unbounded_channel());
        let (permits, last_thread) = (Mutex::new(permits), Arc::<Mutex<_>>::default());
        let ran_on = last_thread.clone();
        let custody: Arc<dyn Custody> = TestCustody::new(backend, move |items| {
            *ran_on.lock() = Some(thread::current().id());
            // Either end may be gone once the test is over.
            let _ = (sizes.send(items), permits.lock().recv());
        });
        let id = KeyId {
            name: "k".parse().unwrap(),
            version: 1,
        };
        let wrapped = custody.generate(DriverKind::Software, &id, ALGORITHM);
        let wrapped = wrapped.unwrap();
        let engine = Engine::start(&custody, Some(1), queued_work, &Metrics::new()).unwrap();
        let sender = EncapsulationKey::from_bytes(ALGORITHM, backend, &wrapped.public_key).unwrap();
        let (ciphertext, secret) = sender.encapsulate(&mut SystemRandom).unwrap();
        let key = Arc::new(engine.load(engine.software(), placement, &wrapped).unwrap());
        Self {
            last_thread,
            engine: Arc::new(engine),
            key,
            sample: (ciphertext.into(), secret),
            gate,
            batches,
        }
    }

    /// Leaves the only worker at the gate with one item.
    async fn hold_worker(&mut self) -> Submitted {
        let submitted = self.submit("first", 1).await;
        assert_eq!(self.batches.recv().await, Some(1));
        submitted
    }

    async fn submit(&self, caller: &str, count: usize) -> Submitted {
        self.submit_until(caller, count, Instant::now() + Duration::from_secs(600))
            .await
    }

    /// Returns once the items are queued or refused.
    async fn submit_until(&self, caller: &str, count: usize, deadline: Instant) -> Submitted {
        let mut submitted = self.request(caller, count, deadline);
        // The first poll queues the items, and the second wakes a worker.
        for _ in 0..2 {
            if let std::task::Poll::Ready(result) = poll!(&mut submitted) {
                return Box::pin(std::future::ready(result));
            }
        }
        submitted
    }

    fn request(&self, caller: &str, count: usize, deadline: Instant) -> Submitted {
        let ticket = Ticket {
            caller: Identity::from_record(caller),
            deadline,
        };
        let (engine, key, (ciphertext, secret)) =
            (self.engine.clone(), self.key.clone(), self.sample.clone());
        Box::pin(async move {
            let answers = engine
                .decapsulate(&ticket, &vec![(&*key, &ciphertext); count])
                .await;
            assert_eq!(answers.len(), count);
            answers.into_iter().try_for_each(|answer| {
                assert_eq!(
                    answer.secret.map_err(|error| error.reason)?.as_bytes(),
                    secret.as_bytes()
                );
                Ok(())
            })
        })
    }

    fn release(&self, batches: usize) {
        (0..batches).for_each(|_| self.gate.send(()).unwrap());
    }
}

const ALGORITHM: Algorithm = Algorithm::MlKem768;
