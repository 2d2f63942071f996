//! Real custody in software, with a make-believe card, a token that can hang and a process that can restart.

use std::sync::Arc;

use kemd_core::{Algorithm, Backend, SharedSecret};
use kemd_hsm_driver::custody::DriverKind::{self, Card, Pkcs11, Software};
use kemd_hsm_driver::custody::{
    Backup, BackupSession, Custody, LocalCustody, MasterKeyStatus, Protection, Target,
};
use kemd_hsm_driver::{
    Capabilities, DeviceHealth, Error, Handle, Item, KeyId, LoadedKey, MasterKeyId, WrappedKey,
};
use parking_lot::{Condvar, Mutex};

pub(crate) struct TestCustody {
    inner: LocalCustody,
    drivers: Vec<(DriverKind, Capabilities)>,
    before_batch: Box<dyn Fn(usize) + Send + Sync>,
    pub(crate) state: Mutex<State>,
    released: Condvar,
}

#[derive(Default)]
pub(crate) struct State {
    is_hung: bool,
    /// How many calls are stuck in the token.
    pub(crate) stuck: usize,
    /// Every handle that was ever given out.
    pub(crate) loaded: Vec<Handle>,
    /// What the token was told to erase.
    pub(crate) erased: Vec<KeyId>,
}

impl TestCustody {
    /// `before_batch` is told the size of each batch.
    pub(crate) fn new(
        backend: Backend,
        before_batch: impl Fn(usize) + Send + Sync + 'static,
    ) -> Arc<Self> {
        let inner = LocalCustody::ephemeral(backend).unwrap();
        let mut capabilities = inner.drivers()[0].1.clone();
        capabilities.workers = 1;
        Arc::new(Self {
            drivers: [Software, Card, Pkcs11]
                .map(|kind| (kind, capabilities.clone()))
                .into(),
            inner,
            before_batch: Box::new(before_batch),
            state: Mutex::default(),
            released: Condvar::new(),
        })
    }

    pub(crate) fn hang_token(&self, is_hung: bool) {
        self.state.lock().is_hung = is_hung;
        self.released.notify_all();
    }

    /// Kills every handle, as the end of the key process does.
    pub(crate) fn restart(&self) {
        for &handle in &self.state.lock().loaded {
            self.inner.unload(Software, handle);
        }
    }

    fn enter(&self, driver: DriverKind) -> &LocalCustody {
        let mut state = self.state.lock();
        state.stuck += 1;
        (self.released).wait_while(&mut state, |state| state.is_hung && driver == Pkcs11);
        state.stuck -= 1;
        &self.inner
    }
}

impl Custody for TestCustody {
    fn drivers(&self) -> &[(DriverKind, Capabilities)] {
        &self.drivers
    }

    fn generate(&self, on: DriverKind, id: &KeyId, kind: Algorithm) -> Result<WrappedKey, Error> {
        self.enter(on).generate(Software, id, kind)
    }

    fn import(
        &self,
        on: DriverKind,
        id: &KeyId,
        encoded: &[u8],
        algorithm: Option<Algorithm>,
    ) -> Result<WrappedKey, Error> {
        self.enter(on).import(Software, id, encoded, algorithm)
    }

    fn load(&self, on: DriverKind, key: &WrappedKey) -> Result<LoadedKey, Error> {
        let loaded = self.enter(on).load(Software, key)?;
        self.state.lock().loaded.push(loaded.handle);
        Ok(loaded)
    }

    fn unload(&self, _: DriverKind, handle: Handle) {
        self.inner.unload(Software, handle);
    }

    fn erase(&self, on: DriverKind, key: &WrappedKey) -> Result<(), Error> {
        self.enter(on).erase(Software, key)?;
        let on_token = (on == Pkcs11).then(|| key.id.clone());
        self.state.lock().erased.extend(on_token);
        Ok(())
    }

    fn decapsulate(&self, on: DriverKind, items: &[Item<'_>]) -> Vec<Result<SharedSecret, Error>> {
        (self.before_batch)(items.len());
        self.enter(on).decapsulate(Software, items)
    }

    fn try_decapsulate(&self, items: &[Item<'_>]) -> Option<Vec<Result<SharedSecret, Error>>> {
        let secrets = self.inner.try_decapsulate(items);
        secrets.inspect(|_| (self.before_batch)(items.len()))
    }

    fn backend(&self) -> Backend {
        self.inner.backend()
    }

    fn health(&self, driver: DriverKind) -> Vec<DeviceHealth> {
        self.inner.health(driver)
    }

    fn protections(&self) -> Vec<Protection> {
        self.inner.protections()
    }

    fn inspect_import(
        &self,
        encoded: &[u8],
        algorithm: Option<Algorithm>,
    ) -> Result<(Algorithm, Vec<u8>), Error> {
        self.inner.inspect_import(encoded, algorithm)
    }

    fn sign(&self, to: Target, records: &[&[u8]]) -> Result<(MasterKeyId, Vec<Vec<u8>>), Error> {
        self.inner.sign(to, records)
    }

    fn verify(&self, signed: &[(&[u8], &[u8])]) -> Vec<Result<(), Error>> {
        self.inner.verify(signed)
    }

    fn rewrap(&self, to: Target, key: &WrappedKey) -> Result<(MasterKeyId, Vec<u8>), Error> {
        self.inner.rewrap(to, key)
    }

    fn begin_backup(&self) -> Result<Backup, Error> {
        self.inner.begin_backup()
    }

    fn end_backup(&self, session: BackupSession) {
        self.inner.end_backup(session);
    }

    fn master_keys(&self) -> MasterKeyStatus {
        self.inner.master_keys()
    }

    fn reload_master_keys(&self) -> Result<MasterKeyStatus, Error> {
        self.inner.reload_master_keys()
    }

    fn activate(&self, id: MasterKeyId) -> Result<(), Error> {
        self.inner.activate(id)
    }

    fn add_master_key(&self) -> Result<MasterKeyId, Error> {
        self.inner.add_master_key()
    }

    fn close(&self) {
        self.inner.close();
    }
}
