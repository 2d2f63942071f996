//! Answers a client's frames from a [`Custody`]. Nothing in a frame is trusted.

use std::collections::{HashMap, HashSet};
use std::io;
use std::os::unix::net::UnixStream;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use serde::Serialize;
use serde_bytes::ByteBuf;

use super::fault::{Fault, sendable};
use super::frame::{Frame, answer_each};
use super::key_files::KeyFiles;
use super::protocol::{
    Description, DriverState, Hello, MasterKeys, NewBackup, Request, Secrets, Tags, VERSION,
};
use super::wire::{Key, List, Named, Shared, Wiped};
use crate::custody::{Custody, DriverKind, Protection};
use crate::handles::random_number;
use crate::{Error, Handle, Item, MasterKeyId};

pub(super) struct Server {
    pub(super) custody: Box<dyn Custody>,
    life: u64,
    protections: Vec<Protection>,
    key_files: Option<KeyFiles>,
    clients: Mutex<HashMap<u64, Weak<Client>>>,
}

impl Server {
    pub(super) fn new(
        custody: impl Custody,
        protections: Vec<Protection>,
        key_files: Option<KeyFiles>,
    ) -> Arc<Self> {
        Arc::new(Self {
            custody: Box::new(custody),
            life: random_number(),
            protections,
            key_files,
            clients: Mutex::default(),
        })
    }

    pub(super) fn serve(self: &Arc<Self>, socket: &UnixStream) -> io::Result<()> {
        let mut frame = Frame::default();
        frame.encode(&VERSION)?;
        frame.send(socket)?;
        frame.receive(socket)?;
        let client = self.admit(&frame.decode()?);
        frame.encode(&client.as_ref().map(drop).map_err(Fault::from))?;
        frame.send(socket)?;
        drop(frame);
        client.map_or(Ok(()), |client| {
            answer_each(socket, |request, reply| client.answer(request, reply))
        })
    }

    pub(super) fn describe(&self) -> Description {
        Description {
            life: self.life,
            backend: self.custody.backend(),
            drivers: DriverState::of_each(&*self.custody),
            protections: List(self.protections.clone()),
            master_keys: self.custody.master_keys().into(),
            key_files: self.key_files.clone(),
        }
    }

    pub(super) fn admit(self: &Arc<Self>, hello: &Hello) -> Result<Arc<Client>, Error> {
        let mut clients = self.clients.lock();
        if let Some(client) = clients.get(&hello.client).and_then(Weak::upgrade) {
            return Ok(client);
        }
        if let Some(Named(active)) = hello.active {
            self.resume(active)?;
        }
        let client = Arc::new(Client {
            server: self.clone(),
            loaded: Mutex::default(),
        });
        clients.retain(|_, client| client.strong_count() > 0);
        clients.insert(hello.client, Arc::downgrade(&client));
        Ok(client)
    }

    fn resume(&self, active: MasterKeyId) -> Result<(), Error> {
        self.custody.activate(active).or_else(|_| {
            self.custody.reload_master_keys()?;
            self.custody.activate(active)
        })
    }
}

pub(super) struct Client {
    server: Arc<Server>,
    loaded: Mutex<HashSet<(DriverKind, Handle)>>,
}

impl Client {
    pub(super) fn answer(&self, request: &Frame, reply: &mut Frame) -> io::Result<()> {
        fn give(reply: &mut Frame, result: Result<impl Serialize, Error>) -> io::Result<()> {
            reply.encode(&sendable(result))
        }
        let custody = &*self.server.custody;
        match request.decode()? {
            Request::Decapsulate(driver, List(items)) => {
                let items = items.into_iter().map(|(handle, ciphertext)| Item {
                    handle: Handle(handle),
                    ciphertext,
                });
                // Secrets are copied, not moved, so that dropping each vector wipes them.
                let results = custody.decapsulate(driver, &items.collect::<Vec<_>>());
                let secrets = (results.iter())
                    .map(|result| result.as_ref().cloned().map(Shared).map_err(Fault::from));
                give(reply, Ok(secrets.collect::<Secrets>()))
            }
            Request::Describe => give(reply, Ok(self.server.describe())),
            Request::Generate(driver, id, algorithm) => {
                give(reply, custody.generate(driver, &id.0, algorithm.0).map(Key))
            }
            Request::InspectImport(encoded, algorithm) => {
                let found = custody.inspect_import(encoded, algorithm.map(|named| named.0));
                give(
                    reply,
                    found.map(|(algorithm, key)| (Named(algorithm), ByteBuf::from(key))),
                )
            }
            Request::Import(driver, id, encoded, algorithm) => {
                let algorithm = algorithm.map(|named| named.0);
                give(
                    reply,
                    custody.import(driver, &id.0, encoded, algorithm).map(Key),
                )
            }
            Request::Load(driver, key) => {
                let loaded = custody.load(driver, &key.0).map(|loaded| {
                    self.loaded.lock().insert((driver, loaded.handle));
                    (loaded.handle.0, loaded.memory_size)
                });
                give(reply, loaded)
            }
            Request::Unload(driver, handle) => {
                if self.loaded.lock().remove(&(driver, Handle(handle))) {
                    custody.unload(driver, Handle(handle));
                }
                give(reply, Ok(()))
            }
            Request::Erase(driver, key) => give(reply, custody.erase(driver, &key.0)),
            Request::Sign(target, List(records)) => {
                let records: Vec<&[u8]> = records.into_iter().map(AsRef::as_ref).collect();
                let tags = custody.sign(target, &records).map(|(id, tags)| -> Tags {
                    (Named(id), tags.into_iter().map(ByteBuf::from).collect())
                });
                give(reply, tags)
            }
            Request::Verify(List(signed)) => {
                let signed = signed
                    .into_iter()
                    .map(|(record, tag)| (&record[..], &tag[..]));
                let results = custody.verify(&signed.collect::<Vec<_>>());
                give(
                    reply,
                    Ok(List::from_iter(results.into_iter().map(sendable))),
                )
            }
            Request::Rewrap(target, key) => {
                let moved = custody.rewrap(target, &key.0);
                give(
                    reply,
                    moved.map(|(id, blob)| (Named(id), ByteBuf::from(blob))),
                )
            }
            Request::BeginBackup => {
                let backup = custody.begin_backup().map(|backup| -> NewBackup {
                    let stream_key = Wiped::new(&*backup.stream_key);
                    (backup.session, backup.header.into(), stream_key)
                });
                give(reply, backup)
            }
            Request::EndBackup(session) => {
                custody.end_backup(session);
                give(reply, Ok(()))
            }
            Request::Reload => give(reply, custody.reload_master_keys().map(MasterKeys::from)),
            Request::Activate(id) => give(reply, custody.activate(id.0)),
            Request::AddMasterKey => give(reply, custody.add_master_key().map(Named)),
        }
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        for (driver, handle) in self.loaded.get_mut().drain() {
            self.server.custody.unload(driver, handle);
        }
    }
}
