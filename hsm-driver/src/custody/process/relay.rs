//! The two small services beside custody: the supervisor's files, and the token's wrapping key.

use std::io;
use std::os::unix::net::UnixStream;

use serde::{Deserialize, Serialize};
use serde_bytes::{ByteBuf, Bytes};
use zeroize::Zeroizing;

use super::fault::sendable;
use super::frame::answer_each;
use super::link::Link;
use super::wire::{List, Named, Wiped};
use crate::custody::files::{Files, Secrets};
use crate::{Error, KeyProtector, MasterKeyId};

#[derive(Serialize, Deserialize)]
pub(super) enum FileRequest {
    MasterKeys(Option<Named<MasterKeyId>>),
    AddMasterKey,
    BackupRecipient,
}

pub(super) struct RemoteFiles(pub(super) Link);

impl Files for RemoteFiles {
    fn master_keys(&self, active: Option<MasterKeyId>) -> Result<Secrets, Error> {
        let request = FileRequest::MasterKeys(active.map(Named));
        let (List(secrets), is_failing): (List<Wiped>, _) = self.0.call(&request)?;
        let all = secrets
            .iter()
            .filter_map(Wiped::to_key)
            .map(Box::new)
            .collect();
        Ok(Secrets { all, is_failing })
    }

    fn add_master_key(&self) -> Result<MasterKeyId, Error> {
        self.0.call(&FileRequest::AddMasterKey).map(|Named(id)| id)
    }

    fn backup_recipient(&self) -> Result<Zeroizing<Vec<u8>>, Error> {
        self.0
            .call(&FileRequest::BackupRecipient)
            .map(|Wiped(pem)| pem)
    }
}

pub(super) fn serve_files(socket: &UnixStream, files: &dyn Files) -> io::Result<()> {
    answer_each(socket, |request, reply| match request.decode()? {
        FileRequest::MasterKeys(active) => {
            let secrets = files
                .master_keys(active.map(|named| named.0))
                .map(|secrets| {
                    let all = secrets.all.iter().map(|secret| Wiped::new(&secret[..]));
                    (List::from_iter(all), secrets.is_failing)
                });
            reply.encode(&sendable(secrets))
        }
        FileRequest::AddMasterKey => reply.encode(&sendable(files.add_master_key().map(Named))),
        FileRequest::BackupRecipient => {
            reply.encode(&sendable(files.backup_recipient().map(Wiped)))
        }
    })
}

#[derive(Serialize, Deserialize)]
pub(super) enum ProtectorRequest<'a> {
    Protect(#[serde(borrow)] &'a Bytes),
    Recover(&'a Bytes),
}

pub(super) struct RemoteProtector(pub(super) Link);

impl KeyProtector for RemoteProtector {
    fn protect(&self, secret: &[u8]) -> Result<Vec<u8>, Error> {
        let request = ProtectorRequest::Protect(Bytes::new(secret));
        self.0.call(&request).map(ByteBuf::into_vec)
    }

    fn recover(&self, protected: &[u8]) -> Result<Zeroizing<Vec<u8>>, Error> {
        let request = ProtectorRequest::Recover(Bytes::new(protected));
        self.0.call(&request).map(|Wiped(secret)| secret)
    }
}

pub(super) fn serve_protector(socket: &UnixStream, protector: &dyn KeyProtector) -> io::Result<()> {
    answer_each(socket, |request, reply| match request.decode()? {
        ProtectorRequest::Protect(secret) => {
            reply.encode(&sendable(protector.protect(secret).map(ByteBuf::from)))
        }
        ProtectorRequest::Recover(protected) => {
            reply.encode(&sendable(protector.recover(protected).map(Wiped)))
        }
    })
}
