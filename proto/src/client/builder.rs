//! The settings of a client.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use zeroize::Zeroizing;

use super::credentials::{Bearer, TlsFiles, TokenSource, in_folder};
use super::recipient::Recipients;
use super::replicas::Replicas;
use super::{Client, Error, Shared};

/// The settings of a [`Client`]; start with [`Client::builder`].
#[derive(Clone, Debug)]
#[must_use]
pub struct Builder {
    urls: Vec<String>,
    resolve_every: Option<Duration>,
    ca_file: Option<PathBuf>,
    identity_files: Option<(PathBuf, PathBuf)>,
    token: Option<TokenSource>,
    timeout: Duration,
    max_attempts: u32,
    cache_bytes: u64,
}

impl Builder {
    pub(super) fn new(url: String) -> Self {
        Self {
            urls: vec![url],
            resolve_every: None,
            ca_file: None,
            identity_files: None,
            token: None,
            timeout: Duration::from_secs(30),
            max_attempts: 6,
            cache_bytes: 64 << 20,
        }
    }

    /// Adds a replica. Calls take turns among the replicas, and avoid one that has just failed.
    pub fn replica(mut self, url: impl Into<String>) -> Self {
        self.urls.push(url.into());
        self
    }

    /// Treats each address of a host name as a replica, looking the name up this often. This
    /// suits a headless Kubernetes Service.
    pub fn resolve_every(mut self, interval: Duration) -> Self {
        self.resolve_every = Some(interval);
        self
    }

    /// Uses `ca.pem`, `cert.pem` and `key.pem` in `dir`, as kemd and `kemctl credentials` write
    /// them, or else `ca.crt`, `tls.crt` and `tls.key`, as a mounted Kubernetes Secret has them.
    /// With a bearer token, only the CA is read.
    pub fn credentials_dir(self, dir: impl Into<PathBuf>) -> Self {
        let dir = dir.into();
        self.ca_file(in_folder(&dir, "ca.pem", "ca.crt"))
            .identity_files(
                in_folder(&dir, "cert.pem", "tls.crt"),
                in_folder(&dir, "key.pem", "tls.key"),
            )
    }

    /// Trusts the certificate authorities in this PEM or DER file, and no others. The client
    /// follows changes to it.
    pub fn ca_file(mut self, path: impl Into<PathBuf>) -> Self {
        self.ca_file = Some(path.into());
        self
    }

    /// Presents this certificate chain and private key, in PEM or DER. The client follows changes
    /// to them, and connects afresh.
    pub fn identity_files(
        mut self,
        certificate: impl Into<PathBuf>,
        key: impl Into<PathBuf>,
    ) -> Self {
        self.identity_files = Some((certificate.into(), key.into()));
        self
    }

    /// Sends this JWT in place of a client certificate.
    pub fn bearer_token(mut self, token: impl Into<String>) -> Self {
        self.token = Some(TokenSource::Text(Zeroizing::new(token.into())));
        self
    }

    /// Sends the JWT in this file in place of a client certificate, and follows changes to it.
    pub fn token_file(mut self, path: impl Into<PathBuf>) -> Self {
        self.token = Some(TokenSource::File(path.into()));
        self
    }

    /// The time a call may take, retries included. The default is 30 s.
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.timeout = timeout;
        self
    }

    /// How often a call may be sent; 1 turns retries off. The default is 6.
    pub fn max_attempts(mut self, attempts: u32) -> Self {
        self.max_attempts = attempts;
        self
    }

    /// The memory for cached public keys; 0 turns the cache off. The default is 64 MiB.
    pub fn cache_bytes(mut self, bytes: u64) -> Self {
        self.cache_bytes = bytes;
        self
    }

    /// Reads the credentials and connects to the first replica that answers. Lost connections are
    /// made again as calls need them.
    pub async fn connect(self) -> Result<Client, Error> {
        let client = self.connect_lazy()?;
        let connected = client.shared.replicas.connect_any();
        (tokio::time::timeout(client.timeout, connected).await)
            .or(Err(Error::DeadlineExceeded))??;
        Ok(client)
    }

    /// Reads the credentials and leaves connecting to the first call. Needs a Tokio runtime.
    pub fn connect_lazy(self) -> Result<Client, Error> {
        let ca_file = self.ca_file.ok_or_else(|| {
            Error::Configuration("no CA is trusted; set credentials_dir or ca_file".to_owned())
        })?;
        let tls = TlsFiles {
            ca: ca_file,
            identity: self.identity_files.filter(|_| self.token.is_none()),
        };
        Ok(Client {
            shared: Arc::new(Shared {
                replicas: Replicas::new(&self.urls, tls, self.resolve_every)?,
                bearer: Bearer::new(self.token)?,
                recipients: Recipients::new(self.cache_bytes),
                max_attempts: self.max_attempts,
            }),
            timeout: self.timeout,
            request_id: None,
        })
    }
}
