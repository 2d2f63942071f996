//! Blobs that only someone with the master key could alter, through the driver.

use std::sync::Arc;
use std::time::Duration;

use kemd_core::{Algorithm, Backend, EncapsulationKey, SystemRandom};

use super::host::board;
use crate::card::{CardDriver, Domain, Ticket, read_identity};
use crate::master_key::Contents;
use crate::{Driver, Error, Item, KeyId, Keyring};

#[test]
#[ignore = "needs the simulated card"]
fn an_altered_blob_is_damage_to_its_key_alone() {
    let ((_files, device), timeout) = (board(1, None), Duration::from_secs(60));
    let identity = read_identity(&device, timeout).unwrap();
    let domains = [Domain::generate().unwrap()];
    let ticket = Ticket::from_pem(domains[0].ticket(&identity).unwrap().as_bytes()).unwrap();
    let (keyring, backend) = (Arc::new(Keyring::ephemeral().unwrap()), Backend::detect());
    let cards = CardDriver::start(
        keyring.clone(),
        backend,
        &[device],
        &[ticket],
        timeout,
        false,
    );
    let cards = cards.unwrap();
    let driver = cards.sealed().unwrap();

    let (name, algorithm) = ("k".parse().unwrap(), Algorithm::MlKem512);
    let key = driver
        .generate(&KeyId { name, version: 1 }, algorithm)
        .unwrap();
    let altered = |index: usize| {
        let mut blob = keyring.unwrap(&key, Contents::Sealed).unwrap();
        blob[index] ^= 2;
        let public_key = key.public_key.clone();
        (keyring.wrap(&key.id, algorithm, public_key, Contents::Sealed, &blob)).unwrap()
    };
    // The host can judge the magic, the format, the set, the domain, the label and H(ek).
    for index in [0, 7, 24, 56] {
        assert!(matches!(
            driver.load(&altered(index)),
            Err(Error::Damaged(_))
        ));
    }
    assert!(matches!(
        driver.load(&altered(6)),
        Err(Error::NewerFormat { .. })
    ));
    assert!(matches!(driver.load(&altered(8)), Err(Error::Refused(_))));
    assert!(matches!(cards.load(&key), Err(Error::Damaged(_))));

    // The tag and the body are for the domain key to judge.
    let keys = [altered(88), key.clone(), altered(183)];
    let sender = EncapsulationKey::from_bytes(algorithm, backend, &key.public_key).unwrap();
    let (ciphertext, secret) = sender.encapsulate(&mut SystemRandom).unwrap();
    let items = keys.each_ref().map(|key| Item {
        handle: driver.load(key).unwrap().handle,
        ciphertext: &ciphertext,
    });
    let results = driver.decapsulate(&items);
    assert_eq!(results[1].as_ref().unwrap().as_bytes(), secret.as_bytes());
    for index in [0, 2] {
        assert!(matches!(results[index], Err(Error::Damaged(_))));
        let offline = Domain::unseal(&domains, &keyring, &keys[index]);
        assert!(matches!(offline, Err(Error::Damaged(_))));
    }
    assert_eq!(cards.health()[0].faults, 0);
}
