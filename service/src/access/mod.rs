//! Who is calling, and what they may do.

mod authorities;
pub(crate) mod explain;
mod fetch;
mod fetched;
#[cfg(any(test, feature = "fuzzing"))]
pub(crate) mod fuzzing;
mod identity;
mod issuers;
mod jwks;
mod jwt;
mod policy;
mod refusals;
mod revocation;
mod signature;
mod tls;

use std::net::SocketAddr;
use std::sync::Arc;

use arc_swap::Guard;
use parking_lot::Mutex;
use rustls::pki_types::CertificateDer;

use self::authorities::Authorities;
use self::fetched::Fetched;
pub(crate) use self::identity::Caller;
use self::issuers::Issuers;
pub(crate) use self::policy::{Applied, Permissions, Policy, Right};
use self::refusals::RefusalLog;
use self::tls::{ClientTrust, ServerCertificate};
use crate::install::data_dir::{DataDir, TlsFiles};
use crate::install::files;
use crate::install::reload::{Reload, Watched};
use crate::install::settings::Settings;
use crate::model::error::{Reason, Result};
use crate::model::time::Time;

/// The certificates, token keys and policy in force. Each follows its files.
pub(crate) struct Access {
    certificate: Arc<Watched<ServerCertificate>>,
    public_tls: Arc<rustls::ServerConfig>,
    trust: Arc<Watched<ClientTrust>>,
    issuers: Issuers,
    policy: Arc<Watched<Policy>>,
    pub(crate) refusals: RefusalLog,
}

/// What one connection's handshake showed.
pub(crate) struct Session {
    pub(crate) peer: SocketAddr,
    chain: Vec<CertificateDer<'static>>,
    /// The caller, and the trust that vouched for it. Once that is replaced, it is checked again.
    verified: Mutex<Option<(Arc<ClientTrust>, Arc<Caller>)>>,
}

impl Session {
    pub(crate) fn new(peer: SocketAddr, chain: &[CertificateDer<'static>]) -> Self {
        Self {
            peer,
            chain: chain.to_vec(),
            verified: Mutex::new(None),
        }
    }
}

impl Access {
    pub(crate) fn load(settings: &Settings) -> anyhow::Result<Self> {
        let paths = DataDir::new(settings).tls_files();
        let certificate = ServerCertificate::watch(&paths)?;
        let issuers = Issuers::load(&settings.jwt)?;
        let trust = ClientTrust::watch(&paths, certificate.clone(), !issuers.is_empty())?;
        Ok(Self {
            public_tls: ServerCertificate::without_client_auth(&certificate)?,
            certificate,
            trust,
            issuers,
            policy: watch_policy(settings)?,
            refusals: RefusalLog::default(),
        })
    }

    /// Checks every file that is configured or already there, and creates none.
    pub(crate) fn check(settings: &Settings) -> anyhow::Result<()> {
        let paths = DataDir::new(settings).tls_files();
        if settings.tls.cert.is_some() || paths.cert.exists() {
            let flaw = Self::load(settings)?.certificate.get().flaw.clone();
            return flaw.map_or(Ok(()), |flaw| Err(anyhow::Error::msg(flaw)));
        }
        // The first start will make the local CA's files.
        Authorities::load(&TlsFiles {
            client_ca: settings.tls.client_ca.clone(),
            crl: settings.tls.crl.clone(),
            ..paths
        })?;
        Issuers::load(&settings.jwt)?;
        watch_policy(settings).map(drop)
    }

    pub(crate) fn tls_config(&self) -> Arc<rustls::ServerConfig> {
        self.trust.get().config.clone()
    }

    pub(crate) fn public_tls_config(&self) -> Arc<rustls::ServerConfig> {
        self.public_tls.clone()
    }

    /// Identifies the caller by its bearer token if it sent one, and otherwise by its certificate.
    /// This runs for every call, so expiry and revocation reach connections that are already open.
    pub(crate) fn authenticate(
        &self,
        session: &Session,
        authorization: Option<&[u8]>,
    ) -> Result<Arc<Caller>> {
        if let Some(authorization) = authorization.filter(|_| !self.issuers.is_empty()) {
            return self.issuers.verify(authorization);
        }
        let trust = self.trust.get();
        let mut verified = session.verified.lock();
        if let Some((vouched_by, caller)) = &*verified
            && Arc::ptr_eq(vouched_by, &trust)
            && Time::now() < caller.expires
        {
            return Ok(caller.clone());
        }
        let Some((leaf, intermediates)) = session.chain.split_first() else {
            return Err(Reason::Unauthenticated
                .because("send a client certificate or an Authorization: Bearer token"));
        };
        let caller = Arc::new(trust.authorities.identify(leaf, intermediates)?);
        *verified = Some((trust.clone(), caller.clone()));
        Ok(caller)
    }

    pub(crate) fn policy(&self) -> Guard<Arc<Policy>> {
        self.policy.get()
    }

    /// The issuers whose keys are fetched. Each needs a task.
    pub(crate) fn fetched_issuers(&self) -> &[Arc<Fetched>] {
        &self.issuers.fetched
    }

    pub(crate) fn awaits_token_keys(&self) -> bool {
        self.issuers.are_awaited()
    }

    pub(crate) fn failing_issuers(&self) -> usize {
        (self.issuers.fetched.iter())
            .filter(|it| it.is_failing())
            .count()
    }

    /// Call it before [`authenticate`](Self::authenticate), so that an issuer's new key works at once.
    pub(crate) async fn await_key_of(&self, authorization: &[u8]) {
        let token = authorization
            .trim_ascii()
            .rsplit(|&byte| byte == b' ')
            .next();
        self.issuers.await_key_of(token.unwrap_or_default()).await;
    }

    /// When the server's certificate, and the next of the client CAs, expire.
    pub(crate) fn expiries(&self) -> impl Iterator<Item = (&'static str, Time)> {
        let client_ca = self.trust.get().authorities.next_expiry(Time::now());
        [("server", self.certificate.get().expires)]
            .into_iter()
            .chain(client_ca.map(|time| ("client_ca", time)))
    }

    pub(crate) fn watched(&self) -> Vec<Arc<dyn Reload>> {
        let mut watched: Vec<Arc<dyn Reload>> = vec![
            self.certificate.clone(),
            self.trust.clone(),
            self.policy.clone(),
        ];
        watched
            .extend((self.issuers.from_files.iter()).map(|file| file.clone() as Arc<dyn Reload>));
        watched
    }
}

fn watch_policy(settings: &Settings) -> anyhow::Result<Arc<Watched<Policy>>> {
    use anyhow::Context;

    let path = DataDir::new(settings).policy();
    if settings.policy.file.is_none() && !path.exists() {
        return Watched::new("policy", Vec::new(), || Policy::parse(Policy::INITIAL));
    }
    Watched::new("policy", vec![path.clone()], move || {
        Policy::parse(&files::read_text(&path)?).with_context(|| format!("in {}", path.display()))
    })
}
