//! The cluster's key in kemd: which version to seal to, and under what id.

use std::sync::Arc;

use bytes::Bytes;
use kemd_proto::client::{Call, Error, KeyName, Recipient};
use kemd_proto::{Client, v1};
use tokio::sync::Mutex;

pub(crate) struct Key {
    client: Client,
    name: KeyName,
    /// Held across a refresh, so that a slow answer cannot replace a newer one.
    current: Mutex<Option<Arc<Primary>>>,
}

pub(crate) struct Primary {
    /// `NAME/VERSION/FINGERPRINT/TIME`. With the time of the key's last change it is the same on
    /// every node, and new even when a promotion brings an old version back.
    pub(crate) id: String,
    pub(crate) recipient: Recipient,
}

impl Key {
    pub(crate) fn new(client: Client, name: KeyName) -> Self {
        Self {
            client,
            name,
            current: Mutex::default(),
        }
    }

    /// Asks the service. GetKey reads the store, so no replica gives an older answer than another.
    pub(crate) async fn refresh(&self) -> Result<Arc<Primary>, Error> {
        let mut current = self.current.lock().await;
        let name = self.name.to_string();
        let key = call(&self.client, v1::GetKeyRequest { name: name.clone() }).await?;
        let version = key.primary_version;
        let request = v1::GetPublicKeyRequest {
            name,
            version,
            ..Default::default()
        };
        let recipient = Recipient::try_from(call(&self.client, request).await?)?;
        let changed = key.update_time.unwrap_or_default();
        let id = format!(
            "{}/{version}/{:.16}/{}.{:09}",
            self.name,
            recipient.fingerprint().to_string(),
            changed.seconds,
            changed.nanos
        );
        let primary = Arc::new(Primary { id, recipient });
        if current
            .as_ref()
            .is_none_or(|current| current.id != primary.id)
        {
            // Sealing needs no right, so without this we could write what we may never read.
            self.open(&primary.id, primary.seal(b"")?.into(), "")
                .await?;
            tracing::info!(key_id = primary.id, "sealing to this version from now on");
        }
        Ok(current.insert(primary).clone())
    }

    /// What the last refresh found.
    pub(crate) async fn primary(&self) -> Result<Arc<Primary>, Error> {
        let current = self.current.lock().await.clone();
        match current {
            Some(primary) => Ok(primary),
            None => self.refresh().await,
        }
    }

    pub(crate) fn owns(&self, id: &str) -> bool {
        id.split('/').next() == Some(self.name.as_str())
    }

    pub(crate) async fn open(
        &self,
        id: &str,
        envelope: Bytes,
        request_id: &str,
    ) -> Result<Bytes, Error> {
        let request = v1::OpenRequest {
            name: self.name.to_string(),
            envelope,
            aad: aad(id).into(),
            ..Default::default()
        };
        Ok(call(&self.client.with_request_id(request_id), request)
            .await?
            .plaintext)
    }
}

impl Primary {
    pub(crate) fn seal(&self, plaintext: &[u8]) -> Result<Vec<u8>, Error> {
        Ok(self
            .recipient
            .seal(aad(&self.id).as_bytes(), plaintext)?
            .to_bytes())
    }
}

/// A silent replica uses up a call's time. The client avoids it afterwards, so ask once more.
async fn call<C: Call>(client: &Client, request: C) -> Result<C::Reply, Error> {
    match client.call(request.clone()).await {
        Err(Error::DeadlineExceeded) => client.call(request).await,
        result => result,
    }
}

/// Binds the id, and keeps the socket from opening the key's other envelopes.
fn aad(id: &str) -> String {
    format!("kemd-kms-plugin/1/{id}")
}
