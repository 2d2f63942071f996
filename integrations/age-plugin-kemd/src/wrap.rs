//! Encrypting to a short recipient. The stanza is age's own, so the file does not depend on us.

use std::collections::HashSet;
use std::io;

use age_core::format::{FileKey, Stanza};
use age_plugin::Callbacks;
use age_plugin::recipient::{Error, RecipientPluginV1};
use anyhow::{Result, ensure};
use kemd_proto::client::{Algorithm, Recipient};
use kemd_proto::{Client, v1};

use crate::address::Address;
use crate::service::Service;
use crate::stanza;

pub(crate) struct Wrapper {
    service: Service,
    keys: Vec<Address>,
}

impl Wrapper {
    pub(crate) fn new(service: Service) -> Self {
        Self {
            service,
            keys: Vec::new(),
        }
    }
}

impl RecipientPluginV1 for Wrapper {
    fn add_recipient(&mut self, index: usize, _: &str, bytes: &[u8]) -> Result<(), Error> {
        self.keys
            .push(Address::parse(bytes).map_err(|message| Error::Recipient { index, message })?);
        Ok(())
    }

    fn add_identity(&mut self, index: usize, _: &str, bytes: &[u8]) -> Result<(), Error> {
        self.keys
            .push(Address::parse(bytes).map_err(|message| Error::Identity { index, message })?);
        Ok(())
    }

    /// With this, age refuses to add a recipient that a quantum computer could break.
    fn labels(&mut self) -> HashSet<String> {
        ["postquantum".into()].into()
    }

    fn wrap_file_keys(
        &mut self,
        file_keys: Vec<FileKey>,
        _: impl Callbacks<Error>,
    ) -> io::Result<Result<Vec<Vec<Stanza>>, Vec<Error>>> {
        let files = self.service.run(async |client| {
            let mut files: Vec<_> = file_keys.iter().map(|_| Vec::new()).collect();
            for key in &self.keys {
                let recipient = fetch(client, key).await?;
                for (stanzas, file_key) in files.iter_mut().zip(&file_keys) {
                    stanzas.push(stanza::seal(&recipient, file_key)?);
                }
            }
            Ok(files)
        });
        Ok(files.map_err(|message| vec![Error::Internal { message }]))
    }
}

async fn fetch(client: &Client, Address { name, version }: &Address) -> Result<Recipient> {
    let request = v1::GetPublicKeyRequest {
        name: name.to_string(),
        version: version.unwrap_or_default(),
        ..Default::default()
    };
    let recipient = Recipient::try_from(client.call(request).await?)?;
    let algorithm = recipient.key().algorithm();
    ensure!(
        algorithm == Algorithm::XWing,
        "age needs an x-wing key, and {name} is {algorithm}"
    );
    Ok(recipient)
}
