//! Keys come and go from slots, and work spreads over cards.

use kemd_hsm_driver::Driver;

use crate::rig::Rig;

#[test]
#[ignore = "needs the simulated card"]
fn keys_may_outnumber_slots() {
    let rig = Rig::new(1);
    let slots = rig.driver.health()[0].slots;
    let keys: Vec<_> = (0..slots + 3).map(|_| rig.small_key()).collect();
    assert_eq!(rig.driver.health()[0].slots_used, 0);
    for _ in 0..2 {
        let batch: Vec<_> = keys
            .iter()
            .chain(&keys)
            .flat_map(|key| key.batch(1))
            .collect();
        assert_eq!(rig.failures(&batch), 0);
    }
    let health = &rig.driver.health()[0];
    assert_eq!((health.slots_used, health.faults), (slots, 0));
    assert_eq!(health.decapsulations, 4 * keys.len() as u64);
}

#[test]
#[ignore = "needs the simulated card"]
fn an_unloaded_key_leaves_its_slot_and_spares_the_others() {
    let rig = Rig::new(1);
    let (unloaded, kept) = (rig.small_key(), rig.small_key());
    assert_eq!(
        rig.failures(&[unloaded.batch(1), kept.batch(1)].concat()),
        0
    );
    assert_eq!(rig.driver.health()[0].slots_used, 2);
    rig.driver.unload(unloaded.handle);
    rig.await_health(0, |health| health.slots_used == 1);
    assert_eq!(rig.failures(&kept.batch(1)), 0);
}

#[test]
#[ignore = "needs the simulated card"]
fn closing_empties_the_slots_and_fails_later_work() {
    let rig = Rig::new(1);
    let key = rig.small_key();
    assert_eq!(rig.failures(&key.batch(1)), 0);
    rig.driver.close();
    let health = &rig.driver.health()[0];
    assert_eq!(
        (health.healthy, health.slots_used, health.faults),
        (false, 0, 0)
    );
    assert_eq!(rig.failures(&key.batch(2)), 2);
    assert!(rig.driver.self_test().is_err());
}

#[test]
#[ignore = "needs the simulated card"]
fn one_batch_spreads_over_the_cards() {
    let rig = Rig::new(2);
    assert_eq!(rig.failures(&rig.small_key().batch(60)), 0);
    let counts: Vec<_> = rig
        .driver
        .health()
        .iter()
        .map(|card| card.decapsulations)
        .collect();
    assert!(
        counts.iter().sum::<u64>() == 60 && !counts.contains(&0),
        "{counts:?}"
    );
}
