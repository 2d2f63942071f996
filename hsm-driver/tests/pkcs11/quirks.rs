//! Tokens that refuse, or that have their own ways, simulated by quirky_module.c.

use cryptoki::object::ObjectClass;
use kemd_core::{Algorithm, Backend, DecapsulationKey, SystemRandom};
use kemd_hsm_driver::pkcs11::TokenProtector;
use kemd_hsm_driver::{Driver, Error};

use crate::driver::{driver, key_id, keyring};
use crate::fixture::{Fixture, configuration_error};
use crate::protector::changes_are_noticed;

#[test]
#[ignore = "needs NSS, and quirky_module.c built"]
fn a_token_that_withholds_secrets_fails_the_self_test_and_keeps_no_key() {
    let fixture = Fixture::quirky();
    fixture.turn_on("strict");
    let driver = driver(&fixture, &keyring());
    assert!(configuration_error(driver.self_test()).contains("will not release shared secrets"));
    assert!(driver.generate(&key_id(), Algorithm::MlKem768).is_err());
    assert_eq!(fixture.objects(ObjectClass::PRIVATE_KEY), []);
}

#[test]
#[ignore = "needs NSS, and quirky_module.c built"]
fn a_failure_to_make_a_key_may_be_retried_and_a_refusal_may_not() {
    let (fixture, algorithm) = (Fixture::quirky(), Algorithm::MlKem768);
    let driver = driver(&fixture, &keyring());
    let key = DecapsulationKey::generate(algorithm, Backend::detect(), &mut SystemRandom).unwrap();
    let errors = || {
        let generated = driver.generate(&key_id(), algorithm);
        [generated.err(), driver.import(&key_id(), &key).err()].map(Option::unwrap)
    };
    fixture.turn_on("fails");
    assert!(matches!(errors(), [Error::Device(_), Error::Device(_)]));
    fixture.turn_on("forbids");
    assert!(matches!(errors(), [Error::Refused(_), Error::Refused(_)]));
}

#[test]
#[ignore = "needs NSS, and quirky_module.c built"]
fn the_last_try_of_a_pin_is_left_to_the_operator() {
    let fixture = Fixture::quirky();
    fixture.turn_on("final-try");
    assert!(fixture.refusal().contains("so none was offered"));
}

#[test]
#[ignore = "needs NSS, and quirky_module.c built"]
fn a_token_may_choose_the_nonce_but_not_leave_it_zero() {
    for quirk in ["fills-nonce", "appends-nonce"] {
        let fixture = Fixture::quirky();
        fixture.turn_on(quirk);
        changes_are_noticed(&fixture);
    }
    let fixture = Fixture::quirky();
    fixture.turn_on("keeps-zeros");
    let token = fixture.open().unwrap();
    fixture.add_aes_key("kek", true);
    let refusal = configuration_error(TokenProtector::new(token, "kek"));
    assert!(refusal.contains("neither key wrap nor GCM"), "{refusal}");
}
