//! A failing card never gives a wrong secret or a hang, and comes back by itself.

use std::thread;
use std::time::Duration;

use kemd_hsm_driver::{Driver, Error};

use crate::rig::Rig;

#[test]
#[ignore = "needs the simulated card"]
fn a_reset_in_mid_batch_is_survived() {
    survives("USR1", "it was reset");
}

#[test]
#[ignore = "needs the simulated card"]
fn a_hung_card_is_survived() {
    survives("STOP", "stopped answering");
}

#[test]
#[ignore = "needs the simulated card"]
fn a_killed_simulator_is_survived() {
    survives("KILL", "has exited");
}

fn survives(signal: &str, cause: &str) {
    let rig = Rig::with_timeout(1, Duration::from_secs(3));
    let key = rig.small_key();
    let batch = key.batch(500);
    thread::scope(|scope| {
        let failures = scope.spawn(|| rig.failures(&batch));
        rig.await_health(0, |health| health.decapsulations > 1);
        rig.signal(0, signal);
        let down = rig.await_health(0, |health| !health.healthy);
        assert!(down.detail.contains(cause), "{down:?}");
        assert!(matches!(failures.join(), Ok(1..500)));
    });
    let back = rig.await_health(0, |health| health.healthy);
    assert_eq!((back.faults, back.resets, back.slots_used), (1, 1, 0));
    assert_eq!(rig.failures(&batch[..4]), 0);
}

#[test]
#[ignore = "needs the simulated card"]
fn an_idle_card_is_watched_and_keys_load_while_it_is_down() {
    let rig = Rig::new(1);
    rig.set_unplugged(0, true);
    rig.signal(0, "KILL");
    rig.await_health(0, |health| health.faults > 1);

    let key = rig.small_key();
    assert_eq!(rig.failures(&key.batch(2)), 2);
    assert!(matches!(rig.driver.self_test(), Err(Error::Device(_))));

    rig.set_unplugged(0, false);
    rig.await_health(0, |health| health.healthy);
    assert_eq!(rig.failures(&key.batch(2)), 0);
}

#[test]
#[ignore = "needs the simulated card"]
fn another_card_finishes_a_failed_cards_jobs() {
    let rig = Rig::new(2);
    let key = rig.small_key();
    let batch = key.batch(150);
    rig.set_unplugged(0, true);
    thread::scope(|scope| {
        let failures = scope.spawn(|| rig.failures(&batch));
        rig.await_health(0, |health| health.decapsulations > 1);
        rig.signal(0, "KILL");
        assert_eq!(failures.join().unwrap(), 0);
    });
    rig.await_health(0, |health| !health.healthy);
    assert_eq!(rig.driver.health()[1].faults, 0);
}
