//! A driver on simulators that a test can signal, and keys to use with it.

#![allow(clippy::unwrap_used, reason = "test support")]

use std::os::unix::fs::PermissionsExt;
use std::process::Command;
use std::sync::Arc;
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use kemd_core::{Algorithm, Backend, DecapsulationKey, EncapsulationKey, Random, SystemRandom};
use kemd_hsm_driver::card::CardDriver;
use kemd_hsm_driver::{DeviceHealth, Driver, Error, Handle, Item, KeyId, Keyring};
use tempfile::TempDir;

pub(crate) struct Rig {
    pub(crate) driver: CardDriver,
    directory: TempDir,
}

impl Rig {
    pub(crate) fn new(cards: usize) -> Self {
        Self::with_timeout(cards, Duration::from_secs(60))
    }

    pub(crate) fn with_timeout(cards: usize, timeout: Duration) -> Self {
        Self::of(&vec![simulator(); cards], timeout)
    }

    /// One card for each program.
    pub(crate) fn of(simulators: &[String], timeout: Duration) -> Self {
        let directory = TempDir::new().unwrap();
        let launcher = directory.path().join("launcher");
        let devices: Vec<_> = (simulators.iter().enumerate())
            .map(|(card, simulator)| {
                let script = format!(
                    "#!/bin/sh\n[ -e \"$0.unplugged\" ] && exit\necho $$ >\"$0.pid\"\nexec '{simulator}'\n"
                );
                fs::write(&launcher, script).unwrap();
                // Copied by another process: a file that this one has had open for writing may
                // still be open in a child that another test is starting, and would not run.
                let path = directory.path().join(format!("card{card}"));
                let copy = Command::new("cp").arg(&launcher).arg(&path).status();
                assert!(copy.unwrap().success());
                fs::set_permissions(&path, fs::Permissions::from_mode(0o700)).unwrap();
                format!("sim:{}", path.display())
            })
            .collect();
        Self {
            driver: open(&devices, timeout).unwrap(),
            directory,
        }
    }

    pub(crate) fn signal(&self, card: usize, signal: &str) {
        let pid = fs::read_to_string(self.directory.path().join(format!("card{card}.pid")));
        let kill = format!("kill -{signal} {}", pid.unwrap());
        assert!(
            Command::new("sh")
                .args(["-c", &kill])
                .status()
                .unwrap()
                .success()
        );
    }

    /// While a card is unplugged, its simulator exits as soon as it is started.
    pub(crate) fn set_unplugged(&self, card: usize, unplugged: bool) {
        let marker = self.directory.path().join(format!("card{card}.unplugged"));
        match unplugged {
            true => fs::write(marker, "").unwrap(),
            false => fs::remove_file(marker).unwrap(),
        }
    }

    pub(crate) fn await_health(
        &self,
        card: usize,
        wanted: impl Fn(&DeviceHealth) -> bool,
    ) -> DeviceHealth {
        let deadline = Instant::now() + Duration::from_secs(120);
        loop {
            let health = self.driver.health().remove(card);
            if wanted(&health) {
                return health;
            }
            assert!(Instant::now() < deadline, "still {health:?}");
            thread::sleep(Duration::from_millis(2));
        }
    }

    pub(crate) fn load(&self, oracle: DecapsulationKey) -> Key {
        let id = KeyId {
            name: "test".parse().unwrap(),
            version: 1,
        };
        let wrapped = self.driver.import(&id, &oracle).unwrap();
        let handle = self.driver.load(&wrapped).unwrap().handle;
        Key { handle, oracle }
    }

    pub(crate) fn generate(&self, algorithm: Algorithm, random: &mut dyn Random) -> Key {
        self.load(DecapsulationKey::generate(algorithm, Backend::detect(), random).unwrap())
    }

    pub(crate) fn small_key(&self) -> Key {
        self.generate("rlizard-cat1".parse().unwrap(), &mut SystemRandom)
    }

    /// Checks that each answer is the software's secret or a retryable error, and counts the errors.
    pub(crate) fn failures(&self, batch: &[(&Key, Vec<u8>)]) -> usize {
        let items: Vec<_> = (batch.iter())
            .map(|(key, ciphertext)| Item {
                handle: key.handle,
                ciphertext,
            })
            .collect();
        let results = self.driver.decapsulate(&items);
        assert_eq!(results.len(), batch.len());
        let mut failures = 0;
        for (index, ((key, ciphertext), result)) in batch.iter().zip(results).enumerate() {
            let expected = key.oracle.decapsulate(ciphertext).unwrap();
            match result {
                Ok(secret) => assert_eq!(secret.as_bytes(), expected.as_bytes(), "item {index}"),
                Err(Error::Device(_)) => failures += 1,
                Err(other) => panic!("item {index}: {other}"),
            }
        }
        failures
    }
}

pub(crate) struct Key {
    pub(crate) handle: Handle,
    oracle: DecapsulationKey,
}

impl Key {
    pub(crate) fn encapsulate(&self, random: &mut dyn Random) -> Vec<u8> {
        let (algorithm, bytes) = (self.oracle.algorithm(), self.oracle.public_key());
        let public_key = EncapsulationKey::from_bytes(algorithm, Backend::detect(), bytes).unwrap();
        public_key.encapsulate(random).unwrap().0
    }

    pub(crate) fn batch(&self, len: usize) -> Vec<(&Self, Vec<u8>)> {
        (0..len)
            .map(|_| (self, self.encapsulate(&mut SystemRandom)))
            .collect()
    }
}

pub(crate) fn simulator() -> String {
    env::var("KEM_CARD_SIMULATOR").expect("set by hsm-driver/rtl/check")
}

pub(crate) fn open(devices: &[String], timeout: Duration) -> Result<CardDriver, Error> {
    let devices: Vec<_> = devices.iter().map(|text| text.parse().unwrap()).collect();
    CardDriver::open(Arc::new(Keyring::ephemeral().unwrap()), &devices, timeout)
}
