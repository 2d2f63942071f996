//! Custody that is in another process.

use std::io;
use std::os::unix::net::UnixStream;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Weak};
use std::thread;
use std::time::Duration;

use kemd_core::{Algorithm, Backend, SharedSecret};
use parking_lot::Mutex;
use serde_bytes::{ByteBuf, Bytes};

use super::fault::Fault;
use super::key_files::GivenUp;
use super::link::{Connection, GREETING_TIME, Link};
use super::monitor::Devices;
use super::protocol::{Description, Hello, MasterKeys, NewBackup, Request, Secrets, Tags, VERSION};
use super::wire::{Id, Key, List, Named};
use crate::custody::{
    Backup, BackupSession, Custody, DriverKind, MasterKeyStatus, Protection, Target,
};
use crate::handles::random_number;
use crate::{
    Capabilities, DeviceHealth, Error, Handle, Item, KeyId, LoadedKey, MasterKeyId, WrappedKey,
};

/// The way to a server.
pub(super) trait Door: Send + Sync + 'static {
    fn open(&self) -> io::Result<UnixStream>;

    /// Ends the server, if it was started for this client.
    fn close(&self);
}

/// Sends each call to a key process, as one frame.
pub struct RemoteCustody {
    door: Arc<dyn Door>,
    link: Link,
    backend: Backend,
    capabilities: Vec<(DriverKind, Capabilities)>,
    protections: Mutex<Vec<Protection>>,
    /// Those that hold in this process, not in the server.
    own_protections: Vec<Protection>,
    devices: Mutex<Devices>,
    /// Secrets received, by the owner of the devices.
    received: [AtomicU64; 3],
    /// Cleared when a quick call is late, and set when the server next answers a poll.
    is_prompt: AtomicBool,
    master_keys: Mutex<MasterKeyStatus>,
    /// What a new life of the server must activate. It is set before the server is told.
    wanted: Arc<Mutex<Option<MasterKeyId>>>,
    activating: Mutex<()>,
    reloading: Mutex<()>,
}

impl RemoteCustody {
    /// `peer` names the server in errors. It need not be up, if its description is known. The
    /// `obstacle` is what kept this process from giving up the key files.
    pub(super) fn new(
        peer: &'static str,
        door: Arc<dyn Door>,
        known: Option<Description>,
        given_up: Option<GivenUp>,
    ) -> Result<Arc<Self>, Error> {
        let wanted = Arc::new(Mutex::new(None));
        let (client, way, active) = (random_number(), door.clone(), wanted.clone());
        let link = Link::new(peer, Arc::new(move || greet(way.open()?, client, &active)));
        // Its connection outlasts any that a late reply costs, and so keeps the keys loaded.
        let polling = link.another();
        let description = known.map_or_else(|| polling.call(&Request::Describe), Ok)?;
        let key_files = description.key_files.iter();
        let own_protections = key_files.flat_map(|files| files.protections(given_up.as_ref()));

        let capabilities = description.drivers.0.iter().map(|driver| {
            let capabilities = Capabilities {
                name: driver.kind.name(),
                algorithms: driver.algorithms.0.iter().map(|named| named.0).collect(),
                workers: driver.workers.max(1).into(),
            };
            (driver.kind, capabilities)
        });
        let custody = Arc::new(Self {
            door,
            link,
            backend: description.backend,
            capabilities: capabilities.collect(),
            own_protections: own_protections.collect(),
            devices: Mutex::new(Devices::new(&description)),
            received: Default::default(),
            protections: Mutex::new(description.protections.0),
            is_prompt: AtomicBool::new(true),
            master_keys: Mutex::new(description.master_keys.into()),
            wanted,
            activating: Mutex::default(),
            reloading: Mutex::default(),
        });
        let polled = Arc::downgrade(&custody);
        let poller = thread::Builder::new().name("custody-poll".into());
        (poller.spawn(move || poll(&polled, &polling)))
            .map_err(|error| Error::Device(format!("cannot start a thread: {error}")))?;
        Ok(custody)
    }

    fn refresh(&self, link: &Link) {
        let reply = link.call_within::<Description>(GREETING_TIME, &Request::Describe);
        self.is_prompt.store(reply.is_ok(), Ordering::Relaxed);
        match reply {
            Ok(description) => {
                self.devices.lock().update(&description);
                *self.protections.lock() = description.protections.0;
            }
            Err(error) => self.devices.lock().lose(&error),
        }
    }

    fn secrets(
        &self,
        driver: DriverKind,
        len: usize,
        reply: Result<Secrets, Error>,
    ) -> Vec<Result<SharedSecret, Error>> {
        let secrets = one_each(len, reply, |secret| secret.0.clone());
        let count = secrets.iter().flatten().count() as u64;
        self.received(driver).fetch_add(count, Ordering::Relaxed);
        secrets
    }

    fn received(&self, driver: DriverKind) -> &AtomicU64 {
        &self.received[driver.device_owner() as usize]
    }
}

impl Custody for RemoteCustody {
    fn drivers(&self) -> &[(DriverKind, Capabilities)] {
        &self.capabilities
    }

    fn backend(&self) -> Backend {
        self.backend
    }

    fn health(&self, driver: DriverKind) -> Vec<DeviceHealth> {
        let mut devices = self.devices.lock().of(driver);
        // The server's own count is a poll old, and loses what it did just before it died.
        if let [only] = &mut devices[..] {
            only.decapsulations = self.received(driver).load(Ordering::Relaxed);
        }
        devices
    }

    fn protections(&self) -> Vec<Protection> {
        [&self.protections.lock()[..], &self.own_protections].concat()
    }

    fn generate(
        &self,
        driver: DriverKind,
        id: &KeyId,
        algorithm: Algorithm,
    ) -> Result<WrappedKey, Error> {
        let request = Request::Generate(driver, Id(id.clone()), Named(algorithm));
        self.link.call(&request).map(|Key(key)| key)
    }

    fn inspect_import(
        &self,
        encoded: &[u8],
        algorithm: Option<Algorithm>,
    ) -> Result<(Algorithm, Vec<u8>), Error> {
        let request = Request::InspectImport(Bytes::new(encoded), algorithm.map(Named));
        let (Named(algorithm), public_key): (_, ByteBuf) = self.link.call(&request)?;
        Ok((algorithm, public_key.into_vec()))
    }

    fn import(
        &self,
        driver: DriverKind,
        id: &KeyId,
        encoded: &[u8],
        algorithm: Option<Algorithm>,
    ) -> Result<WrappedKey, Error> {
        let (id, encoded) = (Id(id.clone()), Bytes::new(encoded));
        let request = Request::Import(driver, id, encoded, algorithm.map(Named));
        self.link.call(&request).map(|Key(key)| key)
    }

    fn load(&self, driver: DriverKind, key: &WrappedKey) -> Result<LoadedKey, Error> {
        let (handle, memory_size) = self.link.call(&Request::Load(driver, Key(key.clone())))?;
        Ok(LoadedKey {
            handle: Handle(handle),
            memory_size,
        })
    }

    fn unload(&self, driver: DriverKind, handle: Handle) {
        // If the process has gone, so has the key.
        let _ = self.link.call::<()>(&Request::Unload(driver, handle.0));
    }

    fn erase(&self, driver: DriverKind, key: &WrappedKey) -> Result<(), Error> {
        self.link.call(&Request::Erase(driver, Key(key.clone())))
    }

    fn decapsulate(
        &self,
        driver: DriverKind,
        items: &[Item<'_>],
    ) -> Vec<Result<SharedSecret, Error>> {
        self.secrets(driver, items.len(), self.link.call(&batch(driver, items)))
    }

    fn try_decapsulate(&self, items: &[Item<'_>]) -> Option<Vec<Result<SharedSecret, Error>>> {
        if self.backend == Backend::PORTABLE || !self.is_prompt.load(Ordering::Relaxed) {
            return None;
        }
        let request = batch(DriverKind::Software, items);
        let reply = self.link.try_call(QUICK, &request).unwrap_or_else(|_| {
            self.is_prompt.store(false, Ordering::Relaxed);
            None
        });
        Some(self.secrets(DriverKind::Software, items.len(), reply?))
    }

    fn sign(
        &self,
        target: Target,
        records: &[&[u8]],
    ) -> Result<(MasterKeyId, Vec<Vec<u8>>), Error> {
        let request = Request::Sign(target, records.iter().copied().map(Bytes::new).collect());
        let (Named(id), List(tags)): Tags = self.link.call(&request)?;
        if tags.len() != records.len() {
            return Err(misfit());
        }
        Ok((id, tags.into_iter().map(ByteBuf::into_vec).collect()))
    }

    fn verify(&self, signed: &[(&[u8], &[u8])]) -> Vec<Result<(), Error>> {
        let pairs = (signed.iter()).map(|(record, tag)| (Bytes::new(record), Bytes::new(tag)));
        let reply = self.link.call(&Request::Verify(pairs.collect()));
        one_each(signed.len(), reply, |&()| ())
    }

    fn rewrap(&self, target: Target, key: &WrappedKey) -> Result<(MasterKeyId, Vec<u8>), Error> {
        let request = Request::Rewrap(target, Key(key.clone()));
        let (Named(id), blob): (_, ByteBuf) = self.link.call(&request)?;
        Ok((id, blob.into_vec()))
    }

    fn begin_backup(&self) -> Result<Backup, Error> {
        let (session, header, stream_key): NewBackup = self.link.call(&Request::BeginBackup)?;
        Ok(Backup {
            session,
            header: header.into_vec(),
            stream_key: stream_key.to_key().ok_or_else(misfit)?,
        })
    }

    fn end_backup(&self, session: BackupSession) {
        // If the process has gone, so has the session.
        let _ = self.link.call::<()>(&Request::EndBackup(session));
    }

    fn master_keys(&self) -> MasterKeyStatus {
        self.master_keys.lock().clone()
    }

    fn reload_master_keys(&self) -> Result<MasterKeyStatus, Error> {
        let _one_at_a_time = self.reloading.lock();
        let reply = MasterKeyStatus::from(self.link.call::<MasterKeys>(&Request::Reload)?);
        // The reply's active key may be older than an activation made meanwhile.
        let mut status = self.master_keys.lock();
        (status.ids, status.is_failing) = (reply.ids, reply.is_failing);
        Ok(status.clone())
    }

    fn activate(&self, id: MasterKeyId) -> Result<(), Error> {
        let status = self.master_keys();
        if status.active == id && *self.wanted.lock() == Some(id) {
            return Ok(());
        }
        if !status.ids.contains(&id) {
            return Err(Error::UnknownMasterKey(id));
        }
        let _one_at_a_time = self.activating.lock();
        let before = self.wanted.lock().replace(id);
        let outcome = self.link.call(&Request::Activate(Named(id)));
        match outcome {
            Ok(()) => self.master_keys.lock().active = id,
            // It is unknown whether the server heard.
            Err(Error::Device(_)) => {}
            Err(_) => *self.wanted.lock() = before,
        }
        outcome
    }

    fn add_master_key(&self) -> Result<MasterKeyId, Error> {
        let Named(id) = self.link.call(&Request::AddMasterKey)?;
        self.reload_master_keys()?;
        Ok(id)
    }

    fn close(&self) {
        self.door.close();
    }
}

impl Drop for RemoteCustody {
    fn drop(&mut self) {
        self.close();
    }
}

fn greet(
    socket: UnixStream,
    client: u64,
    wanted: &Mutex<Option<MasterKeyId>>,
) -> io::Result<Connection> {
    let mut connection = Connection::new(socket)?;
    let version: String = connection.receive()?;
    if version != VERSION {
        let problem = format!("it is version {version:.40?}, and this kemd is {VERSION:?}");
        return Err(io::Error::other(problem));
    }
    // Read only now that this life of the server has spoken: whatever an earlier one was told is here.
    let active = wanted.lock().map(Named);
    let mut connection = connection.send(GREETING_TIME, &Hello { client, active })?;
    let admitted: Result<(), Fault> = connection.receive()?;
    admitted.map_err(|fault| io::Error::other(Error::from(&fault)))?;
    Ok(connection)
}

fn poll(custody: &Weak<RemoteCustody>, link: &Link) {
    while let Some(custody) = custody.upgrade() {
        custody.refresh(link);
        drop(custody);
        thread::sleep(POLL_INTERVAL);
    }
}

fn batch<'a>(driver: DriverKind, items: &[Item<'a>]) -> Request<'a> {
    let items = items
        .iter()
        .map(|item| (item.handle.0, Bytes::new(item.ciphertext)));
    Request::Decapsulate(driver, items.collect())
}

/// One result for each of `len` items. Values are copied, so that dropping the reply wipes them.
fn one_each<T, U: Clone>(
    len: usize,
    reply: Result<List<Result<T, Fault>>, Error>,
    copy: impl Fn(&T) -> U,
) -> Vec<Result<U, Error>> {
    match reply {
        Ok(List(results)) if results.len() == len => (results.iter())
            .map(|result| result.as_ref().map(&copy).map_err(Error::from))
            .collect(),
        Ok(_) => vec![Err(misfit()); len],
        Err(error) => vec![Err(error); len],
    }
}

fn misfit() -> Error {
    Error::Device("a key process gave a reply that does not fit its request".into())
}

const POLL_INTERVAL: Duration = Duration::from_millis(200);
/// What a hung key process can cost an async thread, once.
const QUICK: Duration = Duration::from_millis(20);

#[cfg(test)]
mod tests {
    use super::super::server::Server;
    use super::*;
    use crate::custody::LocalCustody;

    struct Shut;

    impl Door for Shut {
        fn open(&self) -> io::Result<UnixStream> {
            Err(io::ErrorKind::BrokenPipe.into())
        }

        fn close(&self) {}
    }

    #[test]
    fn a_process_may_list_a_device_under_any_driver() {
        let custody = LocalCustody::ephemeral(Backend::PORTABLE).unwrap();
        let mut description = Server::new(custody, Vec::new(), None).describe();
        description.drivers.0[0].kind = DriverKind::Sealed;
        let remote = RemoteCustody::new("process", Arc::new(Shut), Some(description), None);
        assert_eq!(remote.unwrap().health(DriverKind::Sealed).len(), 1);
    }
}
