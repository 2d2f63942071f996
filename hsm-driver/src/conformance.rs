//! The behaviour that the service relies on, checked the same way for every driver.
//!
//! The oracle is `kemd-core`'s portable back end.

use std::thread;

use kemd_core::{
    Algorithm, Backend, DecapsulationKey, EncapsulationKey, SharedSecret, SystemRandom,
};

use crate::{Driver, Error, Handle, Item, KeyId, WrappedKey};

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// Runs the whole suite, for every algorithm that the driver claims.
///
/// # Panics
///
/// If the driver breaks the contract of [`Driver`]. An unexpected error is returned instead.
pub fn run(driver: &dyn Driver) -> Outcome {
    driver.self_test()?;
    let supported = &driver.capabilities().algorithms;
    assert!(!supported.is_empty() && driver.capabilities().workers > 0);

    let mut keys = Vec::new();
    for &algorithm in Algorithm::ALL {
        if supported.contains(&algorithm) {
            let key = driver.generate(&key_id(1)?, algorithm)?;
            blobs_are_bound_to_their_key(driver, &key)?;
            imported_keys_match_the_oracle(driver, algorithm)?;
            keys.push(key);
        } else {
            let refusal = driver.generate(&key_id(1)?, algorithm);
            assert!(
                matches!(refusal, Err(Error::Unsupported { .. })),
                "{algorithm} is not refused"
            );
        }
    }

    let handles = keys
        .iter()
        .map(|key| Ok(driver.load(key)?.handle))
        .collect::<Outcome<Vec<_>>>()?;
    assert!(driver.decapsulate(&[]).is_empty());
    thread::scope(|scope| {
        let other = scope.spawn(|| mixed_batches_keep_their_order(driver, &keys, &handles));
        mixed_batches_keep_their_order(driver, &keys, &handles)?;
        other.join().map_err(|_| "a concurrent batch went wrong")?
    })?;
    bad_items_fail_alone(driver, &keys[0], handles[0])?;

    let devices = driver.health();
    assert!(
        devices
            .iter()
            .all(|device| device.healthy && device.faults == 0),
        "{devices:?}"
    );
    assert!(
        devices.iter().any(|device| device.decapsulations > 0),
        "{devices:?}"
    );
    for (key, handle) in keys.iter().zip(handles) {
        driver.unload(handle);
        driver.erase(key)?;
        driver.erase(key)?;
    }
    Ok(())
}

fn blobs_are_bound_to_their_key(driver: &dyn Driver, key: &WrappedKey) -> Outcome {
    let mut forgeries = vec![key.clone(); 6];
    forgeries[0].id.name = "another".parse()?;
    forgeries[1].id.version += 1;
    forgeries[2].public_key[0] ^= 1;
    forgeries[3].blob.pop();
    forgeries[4].blob[key.blob.len() / 2] ^= 1;
    let algorithms = &driver.capabilities().algorithms;
    match algorithms
        .iter()
        .find(|&&algorithm| algorithm != key.algorithm)
    {
        Some(&algorithm) => forgeries[5].algorithm = algorithm,
        None => forgeries[5].blob.clear(),
    }
    for (index, forgery) in forgeries.iter().enumerate() {
        let refusal = driver.load(forgery);
        assert!(
            matches!(refusal, Err(Error::Damaged(_))),
            "{}: forgery {index} loads",
            key.algorithm
        );
    }
    Ok(())
}

/// Valid and altered ciphertexts both give exactly the oracle's secrets.
fn imported_keys_match_the_oracle(driver: &dyn Driver, algorithm: Algorithm) -> Outcome {
    let oracle = DecapsulationKey::generate(algorithm, Backend::PORTABLE, &mut SystemRandom)?;
    let key = driver.import(&key_id(2)?, &oracle)?;
    assert!(
        key.public_key == oracle.public_key(),
        "{algorithm}: import changed the public key"
    );
    let private_key = oracle.to_bytes();
    let exposed = key
        .blob
        .windows(32)
        .any(|window| window == &private_key[..32]);
    assert!(!exposed, "{algorithm}: the blob shows the private key");

    let (valid, _) = encapsulate(&key)?;
    let mut altered = valid.clone();
    altered[0] ^= 0x80;
    let handle = driver.load(&key)?.handle;
    let items = [&valid, &altered].map(|ciphertext| Item { handle, ciphertext });
    let secrets = driver.decapsulate(&items);
    assert_eq!(secrets.len(), items.len());
    for (item, secret) in items.iter().zip(secrets) {
        let expected = oracle.decapsulate(item.ciphertext)?;
        assert!(
            secret?.as_bytes() == expected.as_bytes(),
            "{algorithm} differs from the oracle"
        );
    }
    driver.unload(handle);
    Ok(driver.erase(&key)?)
}

fn mixed_batches_keep_their_order(
    driver: &dyn Driver,
    keys: &[WrappedKey],
    handles: &[Handle],
) -> Outcome {
    let keys = keys.iter().chain(keys);
    let sent = keys.map(encapsulate).collect::<Outcome<Vec<_>>>()?;
    let items: Vec<_> = (sent.iter().zip(handles.iter().cycle()))
        .map(|((ciphertext, _), &handle)| Item { handle, ciphertext })
        .collect();
    let secrets = driver.decapsulate(&items);
    assert_eq!(secrets.len(), sent.len());
    for (index, (secret, (_, expected))) in secrets.into_iter().zip(&sent).enumerate() {
        assert!(
            secret?.as_bytes() == expected.as_bytes(),
            "item {index} has the wrong secret"
        );
    }
    Ok(())
}

fn bad_items_fail_alone(driver: &dyn Driver, key: &WrappedKey, handle: Handle) -> Outcome {
    let unloaded = driver.load(key)?.handle;
    driver.unload(unloaded);
    let (ciphertext, expected) = encapsulate(key)?;
    let results = driver.decapsulate(&[
        Item {
            handle,
            ciphertext: &ciphertext[1..],
        },
        Item {
            handle: unloaded,
            ciphertext: &ciphertext,
        },
        Item {
            handle,
            ciphertext: &ciphertext,
        },
    ]);
    assert!(
        matches!(results[0], Err(Error::Scheme(_))),
        "a short ciphertext is not refused"
    );
    assert!(
        matches!(results[1], Err(Error::UnknownHandle)),
        "an unloaded key is not refused"
    );
    assert!(matches!(&results[2], Ok(secret) if secret.as_bytes() == expected.as_bytes()));
    Ok(())
}

fn encapsulate(key: &WrappedKey) -> Outcome<(Vec<u8>, SharedSecret)> {
    let public_key =
        EncapsulationKey::from_bytes(key.algorithm, Backend::PORTABLE, &key.public_key)?;
    Ok(public_key.encapsulate(&mut SystemRandom)?)
}

fn key_id(version: u32) -> Outcome<KeyId> {
    Ok(KeyId {
        name: "conformance".parse()?,
        version,
    })
}
