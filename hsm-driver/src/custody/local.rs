//! Custody in this process.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use kemd_core::{Algorithm, Backend, DecapsulationKey, SharedSecret};
use parking_lot::Mutex;

use super::config::Config;
use super::files::{DiskFiles, Files};
use super::interface::{
    Backup, BackupSession, Custody, DriverKind, MasterKeyStatus, Protection, Target,
};
use crate::card::CardDriver;
use crate::handles::random_number;
use crate::pkcs11::{Pkcs11Driver, Token};
use crate::{
    BackupRecipient, Capabilities, DeviceHealth, Driver, Error, Handle, Item, KeyId, Keyring,
    LoadedKey, MasterKey, MasterKeyId, SoftwareDriver, WrappedKey,
};

/// Holds the master keys and the drivers in this process's memory.
pub struct LocalCustody {
    keyring: Arc<Keyring>,
    backend: Backend,
    capabilities: Vec<(DriverKind, Capabilities)>,
    drivers: Vec<(DriverKind, Arc<dyn Driver>)>,
    card: Option<Arc<CardDriver>>,
    files: Option<Box<dyn Files>>,
    /// Or a slow reload could undo a later one.
    reloading: Mutex<()>,
    is_failing: AtomicBool,
    /// Oldest first.
    backups: Mutex<VecDeque<(BackupSession, Arc<MasterKey>)>>,
}

impl LocalCustody {
    /// Reads the master keys, of which the newest is active, and opens and tests every driver.
    pub fn open(config: &Config) -> Result<Self, Error> {
        let cards = config.card_devices()?;
        let (mut token, mut protector) = (None, None);
        if let Some(settings) = &config.token {
            let opened = settings.open()?;
            protector = settings.protector(&opened)?;
            token = settings.hosts_keys.then_some(opened);
        }
        let files = DiskFiles::open(config, protector)?;
        let mut custody = Self::with_files(Box::new(files), config.backend)?;
        if !cards.is_empty() {
            custody.add_cards(config.open_cards(custody.keyring.clone(), false)?);
        }
        if let Some(token) = token {
            custody.add_token(token)?;
        }
        Ok(custody)
    }

    /// The software driver alone, under the given keys. It has no files, so it makes no backups.
    pub fn with_keyring(keyring: Arc<Keyring>, backend: Backend) -> Self {
        let mut custody = Self {
            keyring: keyring.clone(),
            backend,
            capabilities: Vec::new(),
            drivers: Vec::new(),
            card: None,
            files: None,
            reloading: Mutex::default(),
            is_failing: AtomicBool::new(false),
            backups: Mutex::default(),
        };
        let software = SoftwareDriver::new(keyring, backend);
        custody.add(DriverKind::Software, Arc::new(software));
        custody
    }

    /// As [`with_keyring`](Self::with_keyring), under one random key that is stored nowhere.
    pub fn ephemeral(backend: Backend) -> Result<Self, Error> {
        Ok(Self::with_keyring(Arc::new(Keyring::ephemeral()?), backend))
    }

    /// The master keys themselves, for offline commands.
    pub fn keyring(&self) -> &Arc<Keyring> {
        &self.keyring
    }

    /// The software driver, tested, under the keys that `files` holds.
    pub(super) fn with_files(files: Box<dyn Files>, backend: Backend) -> Result<Self, Error> {
        let keyring = Keyring::new(files.master_keys(None)?.keys())?;
        let mut custody = Self::with_keyring(Arc::new(keyring), backend);
        custody.files = Some(files);
        self_test(custody.driver(DriverKind::Software)?)?;
        Ok(custody)
    }

    pub(super) fn add_cards(&mut self, driver: CardDriver) {
        let driver = self.card.insert(Arc::new(driver)).clone();
        self.add(DriverKind::Card, driver.clone());
        if let Some(sealed) = driver.sealed() {
            self.add(DriverKind::Sealed, Arc::new(sealed));
        }
    }

    /// Adds the token's driver, if the token has any ML-KEM.
    pub(super) fn add_token(&mut self, token: Arc<Token>) -> Result<(), Error> {
        let driver = Pkcs11Driver::new(token, self.keyring.clone())?;
        if !driver.capabilities().algorithms.is_empty() {
            self_test(&driver)?;
            self.add(DriverKind::Pkcs11, Arc::new(driver));
        }
        Ok(())
    }

    pub(super) fn add(&mut self, kind: DriverKind, driver: Arc<dyn Driver>) {
        (self.capabilities).push((kind, driver.capabilities().clone()));
        self.drivers.push((kind, driver));
    }

    fn driver(&self, kind: DriverKind) -> Result<&dyn Driver, Error> {
        let found = self.drivers.iter().find(|(present, _)| *present == kind);
        let absent = || Error::NotConfigured(format!("this server has no {} driver", kind.name()));
        found.map(|(_, driver)| &**driver).ok_or_else(absent)
    }

    fn files(&self) -> Result<&dyn Files, Error> {
        let absent = || Error::NotConfigured("the master key is not kept in a file".into());
        self.files.as_deref().ok_or_else(absent)
    }

    fn master_key(&self, target: Target) -> Result<Arc<MasterKey>, Error> {
        let Target::Backup(session) = target else {
            return Ok(self.keyring.active());
        };
        let backups = self.backups.lock();
        let open = backups.iter().find(|(open, _)| *open == session);
        open.map(|(_, key)| key.clone())
            .ok_or_else(|| Error::Device("the backup was interrupted; start another".into()))
    }

    fn decode(
        &self,
        encoded: &[u8],
        algorithm: Option<Algorithm>,
    ) -> Result<DecapsulationKey, Error> {
        kemd_formats::keys::decode_private_key(encoded, algorithm, self.backend)
            .map_err(|error| Error::InvalidKey(error.to_string()))
    }

    fn with_blob<T>(
        &self,
        key: &WrappedKey,
        call: impl FnOnce(&WrappedKey) -> Result<T, Error>,
    ) -> Result<T, Error> {
        call(key).map_err(|error| doubt_header(error, || self.keyring.made_blob(key)))
    }
}

impl Custody for LocalCustody {
    fn drivers(&self) -> &[(DriverKind, Capabilities)] {
        &self.capabilities
    }

    fn backend(&self) -> Backend {
        self.backend
    }

    fn health(&self, driver: DriverKind) -> Vec<DeviceHealth> {
        self.driver(driver).map(Driver::health).unwrap_or_default()
    }

    fn protections(&self) -> Vec<Protection> {
        let reason = "the keys are in the process that serves the network";
        vec![Protection::new("key-process", Err(reason.into()))]
    }

    fn generate(
        &self,
        driver: DriverKind,
        id: &KeyId,
        algorithm: Algorithm,
    ) -> Result<WrappedKey, Error> {
        self.driver(driver)?.generate(id, algorithm)
    }

    fn inspect_import(
        &self,
        encoded: &[u8],
        algorithm: Option<Algorithm>,
    ) -> Result<(Algorithm, Vec<u8>), Error> {
        let key = self.decode(encoded, algorithm)?;
        Ok((key.algorithm(), key.public_key().to_vec()))
    }

    fn import(
        &self,
        driver: DriverKind,
        id: &KeyId,
        encoded: &[u8],
        algorithm: Option<Algorithm>,
    ) -> Result<WrappedKey, Error> {
        (self.driver(driver)?).import(id, &self.decode(encoded, algorithm)?)
    }

    fn load(&self, driver: DriverKind, key: &WrappedKey) -> Result<LoadedKey, Error> {
        self.with_blob(key, |key| self.driver(driver)?.load(key))
    }

    fn unload(&self, driver: DriverKind, handle: Handle) {
        if let Ok(driver) = self.driver(driver) {
            driver.unload(handle);
        }
    }

    fn erase(&self, driver: DriverKind, key: &WrappedKey) -> Result<(), Error> {
        self.with_blob(key, |key| self.driver(driver)?.erase(key))
    }

    fn decapsulate(
        &self,
        driver: DriverKind,
        items: &[Item<'_>],
    ) -> Vec<Result<SharedSecret, Error>> {
        match self.driver(driver) {
            Ok(driver) => driver.decapsulate(items),
            Err(error) => vec![Err(error); items.len()],
        }
    }

    fn try_decapsulate(&self, items: &[Item<'_>]) -> Option<Vec<Result<SharedSecret, Error>>> {
        (self.backend != Backend::PORTABLE).then(|| self.decapsulate(DriverKind::Software, items))
    }

    fn sign(
        &self,
        target: Target,
        records: &[&[u8]],
    ) -> Result<(MasterKeyId, Vec<Vec<u8>>), Error> {
        let key = self.master_key(target)?;
        let tags = records.iter().map(|record| key.authenticate(record));
        Ok((key.id(), tags.collect()))
    }

    fn verify(&self, signed: &[(&[u8], &[u8])]) -> Vec<Result<(), Error>> {
        let verify = |&(record, tag): &(&[u8], &[u8])| {
            (self.keyring.verify(record, tag))
                .map_err(|error| doubt_header(error, || self.keyring.made_tag(record, tag)))
        };
        signed.iter().map(verify).collect()
    }

    fn rewrap(&self, target: Target, key: &WrappedKey) -> Result<(MasterKeyId, Vec<u8>), Error> {
        let target = self.master_key(target)?;
        let blob = self.with_blob(key, |key| self.keyring.rewrap(key, &target))?;
        Ok((target.id(), blob))
    }

    fn begin_backup(&self) -> Result<Backup, Error> {
        let recipient = self.files()?.backup_recipient();
        let recipient = recipient.and_then(|pem| BackupRecipient::from_pem(&pem));
        let recipient = recipient.map_err(|error| match error {
            Error::Device(_) => error,
            _ => Error::NotConfigured(format!(
                "there is no backup recipient ({error}); `kemctl backup recovery-key` makes one; \
                 it goes in the data directory, or where backup.recipient says"
            )),
        })?;
        let (header, keys) = recipient.begin_backup()?;
        // Random, so that a session from an earlier life of the process finds nothing.
        let session = BackupSession(random_number());

        let mut backups = self.backups.lock();
        if backups.len() == MAX_BACKUPS {
            backups.pop_front();
        }
        backups.push_back((session, Arc::new(keys.wrapping)));
        Ok(Backup {
            session,
            header,
            stream_key: keys.stream,
        })
    }

    fn end_backup(&self, session: BackupSession) {
        self.backups.lock().retain(|(open, _)| *open != session);
    }

    fn master_keys(&self) -> MasterKeyStatus {
        MasterKeyStatus {
            ids: self.keyring.ids(),
            active: self.keyring.active().id(),
            is_failing: self.is_failing.load(Ordering::Relaxed),
        }
    }

    fn reload_master_keys(&self) -> Result<MasterKeyStatus, Error> {
        if let Some(files) = &self.files {
            let _one_at_a_time = self.reloading.lock();
            let secrets = files.master_keys(Some(self.keyring.active().id()))?;
            // Another key may have been activated meanwhile.
            let lacks_active = self.keyring.replace(secrets.keys()).is_err();
            (self.is_failing).store(secrets.is_failing || lacks_active, Ordering::Relaxed);
        }
        Ok(self.master_keys())
    }

    fn activate(&self, id: MasterKeyId) -> Result<(), Error> {
        self.keyring.activate(id)
    }

    fn add_master_key(&self) -> Result<MasterKeyId, Error> {
        let id = self.files()?.add_master_key()?;
        self.reload_master_keys()?;
        Ok(id)
    }

    fn close(&self) {
        if let Some(card) = &self.card {
            card.close();
        }
    }
}

/// A header is believed only if no held key made what follows it.
fn doubt_header(error: Error, is_ours: impl Fn() -> bool) -> Error {
    match error {
        Error::UnknownMasterKey(_)
        | Error::NewerFormat {
            what: "record tag" | "wrapped key",
            ..
        } if is_ours() => Error::Damaged("its header has been altered"),
        other => other,
    }
}

fn self_test(driver: &dyn Driver) -> Result<(), Error> {
    driver.self_test().map_err(|error| {
        let name = driver.capabilities().name;
        Error::Configuration(format!("the {name} driver failed its self-test: {error}"))
    })
}

const MAX_BACKUPS: usize = 4;
