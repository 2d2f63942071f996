//! Throwaway certificates, so that kemd and the floor speak the same mutual TLS.

use std::fs;
use std::net::SocketAddr;
use std::path::PathBuf;

use anyhow::Result;
use kemd_proto::Client;
use kemd_proto::client::Builder;
use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};

/// A directory with one directory of credentials for each party.
pub struct Pki {
    root: PathBuf,
}

impl Pki {
    /// The caller that most loads come from.
    pub const CALLER: &str = "caller";
    pub(crate) const OTHER_CALLER: &str = "other-caller";
    const SERVER: &str = "127.0.0.1";

    /// Issues everything afresh under `root`, which should be private.
    pub fn create(root: PathBuf) -> Result<Self> {
        let mut params = CertificateParams::default();
        params.is_ca = IsCa::Ca(BasicConstraints::Constrained(0));
        params
            .distinguished_name
            .push(DnType::CommonName, "kemd-loadtest");
        let ca = CertifiedIssuer::self_signed(params, KeyPair::generate()?)?;

        for name in [Self::SERVER, Self::CALLER, Self::OTHER_CALLER] {
            let (directory, key) = (root.join(name), KeyPair::generate()?);
            let certificate = CertificateParams::new([name.into()])?.signed_by(&key, &ca)?;
            fs::create_dir_all(&directory)?;
            fs::write(directory.join("ca.pem"), ca.pem())?;
            fs::write(directory.join("cert.pem"), certificate.pem())?;
            fs::write(directory.join("key.pem"), key.serialize_pem())?;
        }
        Ok(Self { root })
    }

    /// What [`create`](Self::create) left in `root`.
    pub fn at(root: PathBuf) -> Self {
        Self { root }
    }

    /// How `caller` reaches the server at `address`.
    pub fn target(&self, caller: &str, address: SocketAddr) -> Builder {
        Client::builder(format!("https://{address}")).credentials_dir(self.root.join(caller))
    }

    pub(crate) fn server_file(&self, name: &str) -> PathBuf {
        self.root.join(Self::SERVER).join(name)
    }
}
