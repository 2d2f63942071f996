//! The custody interface, straight through the socket of a real key process.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use kemd_core::{Algorithm, Backend, DecapsulationKey, SharedSecret};
use kemd_hsm_driver::custody::process::{KeyProcess, Launcher};
use kemd_hsm_driver::custody::{Config, Custody, DriverKind, Target, TokenSettings};
use kemd_hsm_driver::{
    Capabilities, DeviceHealth, Driver, Error, Handle, Item, KeyId, LoadedKey, WrappedKey,
    conformance,
};
use rustix::process::Signal;
use tempfile::TempDir;

use crate::harness::{PATIENCE, Process};
use crate::pkcs11::with_nss;

#[test]
fn the_software_driver_conforms() {
    let directory = TempDir::new().unwrap();
    let custody = start(config(directory.path()));
    conformance::run(&Through(custody, DriverKind::Software)).unwrap();
}

mod card {
    use super::*;

    #[test]
    #[ignore = "needs the simulated card"]
    fn conforms() {
        let directory = TempDir::new().unwrap();
        let custody = start(Config {
            cards: vec![format!("sim:{}", env::var("KEM_CARD_SIMULATOR").unwrap())],
            ..config(directory.path())
        });
        conformance::run(&Through(custody, DriverKind::Card)).unwrap();
    }
}

mod pkcs11 {
    use super::*;

    #[test]
    #[ignore = "needs NSS"]
    fn conforms() {
        let kemd = with_nss();
        let setting = |name| kemd.setting(name).map(String::from);
        let token = TokenSettings {
            module: setting("pkcs11.module").unwrap().into(),
            module_parameters: setting("pkcs11.module_parameters"),
            token: setting("pkcs11.token"),
            pin_file: setting("pkcs11.pin_file").map(Into::into),
            sessions: 2,
            timeout: PATIENCE,
            hosts_keys: true,
            master_key_label: None,
        };
        let custody = start(Config {
            token: Some(token),
            ..config(&kemd.path(""))
        });
        conformance::run(&Through(custody, DriverKind::Pkcs11)).unwrap();
    }
}

#[test]
fn a_new_life_knows_the_active_master_key_and_no_old_handle() {
    const SOFTWARE: DriverKind = DriverKind::Software;
    let directory = TempDir::new().unwrap();
    let custody = start(config(directory.path()));
    // Left to itself, a key process takes the newest.
    let older = custody.master_keys().active;
    custody.add_master_key().unwrap();
    custody.activate(older).unwrap();
    let id = KeyId {
        name: "key".parse().unwrap(),
        version: 1,
    };
    let key = (custody.generate(SOFTWARE, &id, Algorithm::MlKem768)).unwrap();
    let decapsulate = |loaded: LoadedKey| {
        let (handle, ciphertext) = (loaded.handle, &[0; 1088]);
        let secret = custody.decapsulate(SOFTWARE, &[Item { handle, ciphertext }]);
        secret[0].clone().map(|secret| secret.as_bytes().to_vec())
    };

    let old = custody.load(SOFTWARE, &key).unwrap();
    let expected = decapsulate(old).unwrap();

    // Other tests have children too, but not from this thread.
    let child = fs::read_to_string("/proc/thread-self/children").unwrap();
    let keys = Process(child.trim().parse().unwrap()).find("kemd-keys");
    keys.unwrap().signal(Signal::KILL);
    wait_for(|| keys.unwrap().has_ended().then_some(()));
    let new = wait_for(|| custody.load(SOFTWARE, &key).ok());
    assert!(matches!(decapsulate(old), Err(Error::UnknownHandle)));
    assert_eq!(decapsulate(new).unwrap(), expected);
    assert_eq!(custody.sign(Target::Active, &[]).unwrap().0, older);
}

fn config(directory: &Path) -> Config {
    Config {
        master_key_file: directory.join("master.key"),
        owns_master_key: true,
        creates_master_key: true,
        backup_recipient: directory.join("recipient.pem"),
        backend: Backend::detect(),
        cards: Vec::new(),
        card_tickets: Vec::new(),
        card_timeout: PATIENCE,
        token: None,
    }
}

fn start(config: Config) -> Arc<dyn Custody> {
    let launcher = Launcher {
        program: env!("CARGO_BIN_EXE_kemd").into(),
        arguments: ["child", "error", "text"].map(Into::into).into(),
    };
    let process = KeyProcess::start(launcher, config).unwrap();
    process.into_custody(|cause| panic!("{cause}")).unwrap()
}

fn wait_for<T>(mut outcome: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + PATIENCE;
    loop {
        if let Some(outcome) = outcome() {
            return outcome;
        }
        assert!(Instant::now() < deadline, "it never happened");
        thread::sleep(Duration::from_millis(20));
    }
}

/// One driver of a custody.
struct Through(Arc<dyn Custody>, DriverKind);

impl Driver for Through {
    fn capabilities(&self) -> &Capabilities {
        let mut drivers = self.0.drivers().iter();
        &drivers.find(|(kind, _)| *kind == self.1).unwrap().1
    }

    fn generate(&self, id: &KeyId, algorithm: Algorithm) -> Result<WrappedKey, Error> {
        self.0.generate(self.1, id, algorithm)
    }

    fn import(&self, id: &KeyId, key: &DecapsulationKey) -> Result<WrappedKey, Error> {
        (self.0).import(self.1, id, &key.to_bytes(), Some(key.algorithm()))
    }

    fn load(&self, key: &WrappedKey) -> Result<LoadedKey, Error> {
        self.0.load(self.1, key)
    }

    fn unload(&self, handle: Handle) {
        self.0.unload(self.1, handle);
    }

    fn erase(&self, key: &WrappedKey) -> Result<(), Error> {
        self.0.erase(self.1, key)
    }

    fn decapsulate(&self, items: &[Item<'_>]) -> Vec<Result<SharedSecret, Error>> {
        self.0.decapsulate(self.1, items)
    }

    /// Each process tests its driver as it starts, and its health tells the outcome.
    fn self_test(&self) -> Result<(), Error> {
        let broken = self.health().into_iter().find(|device| !device.healthy);
        broken.map_or(Ok(()), |device| Err(Error::Device(device.detail)))
    }

    fn health(&self) -> Vec<DeviceHealth> {
        self.0.health(self.1)
    }
}
