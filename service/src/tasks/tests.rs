use std::sync::atomic::Ordering;
use std::time::Duration;

use kemd_formats::KeyName;
use tokio::time::advance;

use super::*;
use crate::keys::testing::{DISABLE, HOUR, Rig};
use crate::keys::{Source, Step};
use crate::model::error::Reason;
use crate::model::identity::Identity;
use crate::model::placement::Placement::{self, Pkcs11, Software};
use crate::model::record::{KeyRecord, State};

#[tokio::test(start_paused = true)]
async fn a_hung_token_delays_only_its_own_schedules_and_shows_as_lateness() {
    let rig = Rig::new().await;
    let stuck = rotating(&rig, "stuck", Pkcs11, SECOND).await;
    let (free, doomed) = (
        rotating(&rig, "free", Software, 2 * SECOND).await,
        rig.create("doomed", Software).await,
    );
    rig.take(&doomed, destroy_in(3 * SECOND)).await;
    rig.custody.hang_token(true);
    let _tasks = run(&rig);

    rig.until(STEP, async || versions(&rig, &free).await > 3)
        .await;
    rig.until(STEP, async || rig.read(&doomed).await.1 == State::Destroyed)
        .await;
    let metrics = &rig.telemetry.metrics;
    rig.until(STEP, async || metrics.schedule_overdue_seconds.get() > 30.0)
        .await;
    assert_eq!(versions(&rig, &stuck).await, 1);

    // The rotation ends at its deadline, and the key pair that comes too late is erased.
    advance(HOUR).await;
    let late = [("reason", Reason::DeadlineExceeded.name())];
    rig.until(STEP, async || {
        metrics.refusals.get_or_create(&late).get() > 0
    })
    .await;
    rig.custody.hang_token(false);
    rig.until(STEP, async || versions(&rig, &stuck).await > 1)
        .await;
    rig.until(STEP, async || !rig.custody.state.lock().erased.is_empty())
        .await;
}

#[tokio::test(start_paused = true)]
async fn a_disable_passes_a_rotation_that_hangs() {
    let rig = Rig::new().await;
    let name = rotating(&rig, "k", Pkcs11, SECOND).await;
    rig.custody.hang_token(true);
    let _tasks = run(&rig);
    rig.until(STEP, async || rig.custody.state.lock().stuck > 0)
        .await;

    rig.take(&name, DISABLE).await;
    let due = rig.read(&name).await.0.next_rotation;
    rig.custody.hang_token(false);
    rig.until(STEP, async || rig.read(&name).await.0.next_rotation > due)
        .await;
    rig.until(STEP, async || !rig.custody.state.lock().erased.is_empty())
        .await;
    assert_eq!(versions(&rig, &name).await, 1);
}

#[tokio::test(start_paused = true)]
async fn a_leap_forward_and_back_destroys_nothing_early_and_stops_no_rotation() {
    let rig = Rig::new().await;
    let name = rotating(&rig, "r", Software, 2 * SECOND).await;
    let doomed = rig.create("d", Software).await;
    rig.take(&doomed, destroy_in(24 * HOUR)).await;
    let _tasks = run(&rig);

    rig.clock_error.store(YEAR_MILLIS, Ordering::Relaxed);
    rig.until(STEP, async || versions(&rig, &name).await > 3)
        .await;
    let jump = &rig.telemetry.metrics.clock_jump_seconds;
    rig.until(STEP, async || jump.get() == (YEAR_MILLIS / 1000) as f64)
        .await;

    rig.clock_error.store(0, Ordering::Relaxed);
    let before = versions(&rig, &name).await;
    rig.until(10 * SECOND, async || {
        versions(&rig, &name).await > before + 2
    })
    .await;
    assert_eq!(rig.read(&doomed).await.1, State::DestructionScheduled);

    advance(24 * HOUR).await;
    rig.until(STEP, async || rig.read(&doomed).await.1 == State::Destroyed)
        .await;
}

#[tokio::test(start_paused = true)]
async fn a_destruction_scheduled_while_the_clock_is_behind_keeps_its_delay() {
    let rig = Rig::new().await;
    let (doomed, marker) = (
        rig.create("d", Software).await,
        rig.create("m", Software).await,
    );
    rig.clock_error.store(-YEAR_MILLIS, Ordering::Relaxed);
    rig.take(&doomed, destroy_in(24 * HOUR)).await;
    rig.clock_error.store(0, Ordering::Relaxed);
    rig.take(&marker, destroy_in(SECOND)).await;

    let _tasks = run(&rig);
    rig.until(STEP, async || rig.read(&marker).await.1 == State::Destroyed)
        .await;
    assert_eq!(rig.read(&doomed).await.1, State::DestructionScheduled);
}

#[tokio::test(start_paused = true)]
async fn a_key_pair_that_the_store_refuses_is_erased_from_its_token() {
    let rig = Rig::new().await;
    let key = KeyRecord {
        owner: "pauper".into(),
        ..rig.blank("k", Pkcs11)
    };
    let author = rig.author();
    let created = (rig.keys.lifecycle).create(&key, &Source::Generate(None), &author);
    let refusal = created.await.err().map(|error| error.reason);
    assert_eq!(refusal, Some(Reason::QuotaExceeded));
    rig.until(STEP, async || rig.custody.state.lock().erased.len() == 1)
        .await;
}

fn run(rig: &Rig) -> JoinSet<()> {
    start(
        &rig.settings,
        (rig.keys.clone(), rig.engine.clone()),
        rig.telemetry.clone(),
        rig.limits.account(&Identity::service(), None).unwrap(),
        Vec::new(),
    )
}

async fn rotating(rig: &Rig, name: &str, placement: Placement, period: Duration) -> KeyName {
    let (name, author) = (rig.create(name, placement).await, rig.author());
    let update = crate::keys::Update {
        rotation_period: Some(Some(period)),
        ..Default::default()
    };
    let updated = rig.keys.lifecycle.update(&name, &update, &author);
    updated.await.unwrap().name
}

async fn versions(rig: &Rig, name: &KeyName) -> u32 {
    rig.read(name).await.0.latest_version
}

fn destroy_in(delay: Duration) -> Step {
    Step::Destroy {
        allow_primary: true,
        delay,
    }
}

const SECOND: Duration = Duration::from_secs(1);
const STEP: Duration = Duration::from_millis(100);
const YEAR_MILLIS: i64 = 365 * 24 * 3600 * 1000;
