use std::sync::Arc;
use std::time::{Duration, Instant};
use std::{fs, thread};

use cryptoki::object::{Attribute, AttributeType, ObjectClass};
use kemd_core::{Algorithm, Backend, EncapsulationKey, SystemRandom};
use kemd_hsm_driver::pkcs11::Pkcs11Driver;
use kemd_hsm_driver::{
    Driver, Error, Handle, Item, KeyId, Keyring, SoftwareDriver, WrappedKey, conformance,
};

use crate::fixture::{Fixture, PIN, configuration_error};

#[test]
#[ignore = "needs NSS"]
fn conforms_and_leaves_nothing_on_the_token() {
    let mut fixture = Fixture::nss();
    // Fewer sessions than the suite has threads.
    fixture.config.sessions = 1;
    let driver = driver(&fixture, &keyring());
    assert_eq!(
        driver.capabilities().algorithms,
        [Algorithm::MlKem768, Algorithm::MlKem1024]
    );
    conformance::run(&driver).unwrap();
    for class in [
        ObjectClass::PRIVATE_KEY,
        ObjectClass::PUBLIC_KEY,
        ObjectClass::SECRET_KEY,
    ] {
        assert_eq!(fixture.objects(class), [], "{class}");
    }
}

#[test]
#[ignore = "needs NSS"]
fn a_key_outlives_the_driver_and_cannot_be_read() {
    let (fixture, keyring) = (Fixture::nss(), keyring());
    let key = generate(&driver(&fixture, &keyring));

    let driver = driver(&fixture, &keyring);
    round_trip(&driver, &key, driver.load(&key).unwrap().handle).unwrap();
    let [object] = fixture.objects(ObjectClass::PRIVATE_KEY)[..] else {
        panic!("not one key")
    };
    let read = |kind| fixture.session().get_attributes(object, &[kind]).unwrap();
    assert_eq!(
        read(AttributeType::Label),
        [Attribute::Label("kemd/orders/1".into())]
    );
    assert_eq!(
        read(AttributeType::Extractable),
        [Attribute::Extractable(false)]
    );
    assert_eq!(read(AttributeType::Value), []);
    assert_eq!(read(AttributeType::Seed), []);

    let software = SoftwareDriver::new(keyring, Backend::detect());
    assert!(matches!(software.load(&key), Err(Error::Damaged(_))));
    driver.erase(&key).unwrap();
    assert!(configuration_error(driver.load(&key)).contains("no private key with CKA_ID"));
}

#[test]
#[ignore = "needs NSS"]
fn another_key_under_the_same_identifier_does_not_load() {
    let fixture = Fixture::nss();
    let driver = driver(&fixture, &keyring());
    let (key, session) = (generate(&driver), fixture.session());
    let only_key = || fixture.objects(ObjectClass::PRIVATE_KEY)[0];
    let id = session
        .get_attributes(only_key(), &[AttributeType::Id])
        .unwrap();
    driver.erase(&key).unwrap();
    generate(&driver);
    session.update_attributes(only_key(), &id).unwrap();
    assert!(matches!(driver.load(&key), Err(Error::Damaged(_))));
}

#[test]
#[ignore = "needs NSS"]
fn callers_do_not_see_lost_sessions_or_a_logout() {
    for disturb in [Fixture::drop_sessions, |fixture: &Fixture| {
        fixture.session().logout().unwrap()
    }] {
        let fixture = Fixture::nss();
        let driver = driver(&fixture, &keyring());
        let key = generate(&driver);
        let handle = driver.load(&key).unwrap().handle;
        disturb(&fixture);
        thread::scope(|scope| {
            for _ in 0..4 {
                scope.spawn(|| round_trip(&driver, &key, handle).unwrap());
            }
        });
        let health = &driver.health()[0];
        assert_eq!((health.healthy, health.faults, health.resets), (true, 1, 1));
    }
}

#[test]
#[ignore = "needs NSS"]
fn an_absent_token_is_a_device_error_until_it_returns() {
    let fixture = Fixture::nss();
    let driver = driver(&fixture, &keyring());
    let key = generate(&driver);
    let handle = driver.load(&key).unwrap().handle;

    let elsewhere = fixture.directory.path().join("unplugged");
    fs::rename(fixture.storage(), &elsewhere).unwrap();
    fixture.drop_sessions();
    eventually(|| !driver.health()[0].healthy);
    assert!(matches!(
        round_trip(&driver, &key, handle),
        Err(Error::Device(_))
    ));
    assert!(matches!(driver.erase(&key), Err(Error::Device(_))));

    fs::rename(elsewhere, fixture.storage()).unwrap();
    eventually(|| driver.health()[0].healthy);
    round_trip(&driver, &key, handle).unwrap();
}

#[test]
#[ignore = "needs SoftHSM2"]
fn a_refused_pin_is_not_offered_again() {
    let fixture = Fixture::softhsm("changed-pin");
    let driver = driver(&fixture, &keyring());
    fixture.set_pin("second pin");
    fixture.drop_sessions();
    eventually(|| driver.health()[0].detail.contains("refused the PIN"));

    // The token takes the first PIN again, so a driver that retried would get in.
    fixture.set_pin(PIN);
    thread::sleep(Duration::from_millis(1600));
    assert!(!driver.health()[0].healthy);

    fixture.set_pin("third pin");
    fs::write(fixture.pin_file(), "third pin").unwrap();
    eventually(|| driver.health()[0].healthy);
}

#[test]
#[ignore = "needs SoftHSM2"]
fn a_token_without_ml_kem_gives_a_driver_without_algorithms() {
    let fixture = Fixture::softhsm("no-ml-kem");
    let driver = driver(&fixture, &keyring());
    assert_eq!(driver.capabilities().algorithms, []);
    assert!(matches!(
        driver.generate(&key_id(), Algorithm::MlKem768),
        Err(Error::Unsupported { .. })
    ));
}

pub(crate) fn keyring() -> Arc<Keyring> {
    Arc::new(Keyring::ephemeral().unwrap())
}

pub(crate) fn driver(fixture: &Fixture, keyring: &Arc<Keyring>) -> Pkcs11Driver {
    Pkcs11Driver::new(fixture.open().unwrap(), keyring.clone()).unwrap()
}

pub(crate) fn key_id() -> KeyId {
    KeyId {
        name: "orders".parse().unwrap(),
        version: 1,
    }
}

fn generate(driver: &Pkcs11Driver) -> WrappedKey {
    driver.generate(&key_id(), Algorithm::MlKem768).unwrap()
}

fn round_trip(driver: &Pkcs11Driver, key: &WrappedKey, handle: Handle) -> Result<(), Error> {
    let public = EncapsulationKey::from_bytes(key.algorithm, Backend::PORTABLE, &key.public_key)?;
    let (ciphertext, sent) = public.encapsulate(&mut SystemRandom)?;
    let received = driver
        .decapsulate(&[Item {
            handle,
            ciphertext: &ciphertext,
        }])
        .remove(0)?;
    assert_eq!(sent.as_bytes(), received.as_bytes());
    Ok(())
}

fn eventually(condition: impl Fn() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(30);
    while !condition() {
        assert!(Instant::now() < deadline, "it did not happen in time");
        thread::sleep(Duration::from_millis(20));
    }
}
