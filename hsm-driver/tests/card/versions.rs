//! The released card, whose register map is version 1, alone and beside today's.

use std::env;
use std::time::Duration;

use kemd_core::{Algorithm, SystemRandom};
use kemd_hsm_driver::{Driver, conformance};

use crate::rig::{self, Rig};

#[test]
#[ignore = "needs the simulated cards"]
fn a_version_1_card_conforms_for_rlizard_alone() {
    let driver = rig::open(&[format!("sim:{}", version_1())], Duration::from_secs(60)).unwrap();
    let algorithms = &driver.capabilities().algorithms;
    assert_eq!(algorithms.len(), 4);
    assert!(algorithms.iter().all(|it| it.name().starts_with("rlizard")));
    conformance::run(&driver).unwrap();
}

#[test]
#[ignore = "needs the simulated cards"]
fn a_job_goes_only_to_a_card_that_can_do_it() {
    let rig = Rig::of(&[version_1(), rig::simulator()], Duration::from_secs(60));
    let (old, new) = (
        rig.small_key(),
        rig.generate(Algorithm::MlKem512, &mut SystemRandom),
    );
    assert_eq!(rig.failures(&new.batch(12)), 0);
    let health = rig.driver.health();
    assert_eq!(
        [health[0].decapsulations, health[1].decapsulations],
        [0, 12]
    );

    rig.set_unplugged(1, true);
    rig.signal(1, "KILL");
    assert_eq!(rig.failures(&[new.batch(3), old.batch(5)].concat()), 3);
    assert_eq!(rig.driver.health()[0].faults, 0);
}

fn version_1() -> String {
    env::var("KEM_CARD_VERSION_1").expect("set by hsm-driver/rtl/check")
}
