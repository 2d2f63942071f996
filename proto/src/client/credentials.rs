//! Certificates and bearer tokens, read from files as people save them.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use kemd_formats::{files, text};
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use tonic::metadata::AsciiMetadataValue;
use tonic::service::Interceptor;
use tonic::transport::{Certificate, ClientTlsConfig, Identity};
use tonic::{Request, Status};
use zeroize::Zeroizing;

use super::Error;
use crate::tls::{self, Unusable};

/// Where the client's TLS files are.
#[derive(Debug)]
pub(super) struct TlsFiles {
    pub(super) ca: PathBuf,
    /// The certificate chain and its key.
    pub(super) identity: Option<(PathBuf, PathBuf)>,
}

/// What those files held at one time.
#[derive(Debug)]
pub(super) struct TlsSetup {
    pub(super) config: ClientTlsConfig,
    /// The CAs, and the client's own chain. A key never changes without its certificate.
    pub(super) certificates: [Vec<CertificateDer<'static>>; 2],
}

impl TlsFiles {
    pub(super) fn read(&self) -> Result<TlsSetup, Error> {
        let (authorities, mut chain) = (tls::read_certificates(&self.ca)?, Vec::new());
        let mut config =
            ClientTlsConfig::new().ca_certificate(Certificate::from_pem(to_pem(&authorities)));
        if let Some((certificates, key)) = &self.identity {
            let (certified, key) = tls::read_identity(certificates, key)?;
            let label = match *key {
                PrivateKeyDer::Pkcs1(_) => "RSA PRIVATE KEY",
                PrivateKeyDer::Sec1(_) => "EC PRIVATE KEY",
                _ => "PRIVATE KEY",
            };
            let key = text::encode_pem(label, key.secret_der());
            chain = certified.cert;
            config = config.identity(Identity::from_pem(to_pem(&chain), &*key));
        }
        Ok(TlsSetup {
            config,
            certificates: [authorities, chain],
        })
    }
}

/// The file called `own` or, if only that exists, the one with its name in a Kubernetes Secret.
pub(super) fn in_folder(folder: &Path, own: &str, in_secret: &str) -> PathBuf {
    let mut paths = [own, in_secret].map(|name| folder.join(name)).into_iter();
    (paths.find(|path| path.exists())).unwrap_or_else(|| folder.join(own))
}

/// The only form that tonic takes.
fn to_pem(certificates: &[CertificateDer<'_>]) -> String {
    let block = |der: &CertificateDer<'_>| text::encode_pem("CERTIFICATE", der).to_string();
    certificates.iter().map(block).collect()
}

impl From<Unusable> for Error {
    fn from(error: Unusable) -> Self {
        Self::Configuration(error.to_string())
    }
}

/// Where a bearer token comes from.
#[derive(Clone)]
pub(super) enum TokenSource {
    Text(Zeroizing<String>),
    File(PathBuf),
}

impl TokenSource {
    fn header(&self) -> Result<AsciiMetadataValue, Error> {
        let text = match self {
            Self::Text(text) => text.clone(),
            Self::File(path) => {
                let bytes = files::read(path, MAX_TOKEN_LEN).map_err(|e| Unusable::new(path, e))?;
                text::decode_text(&bytes).map_err(|e| Unusable::new(path, e))?
            }
        };
        // A token has no white space, so any is a line break that an editor added.
        let words = text.split_whitespace();
        let token = words.skip_while(|word| word.eq_ignore_ascii_case("bearer"));
        let header: Zeroizing<String> =
            Zeroizing::new(["Bearer "].into_iter().chain(token).collect());
        match header.parse::<AsciiMetadataValue>() {
            Ok(mut value) if header.is_ascii() && !header.ends_with(' ') => {
                value.set_sensitive(true);
                Ok(value)
            }
            _ => Err(Error::Configuration(
                "the bearer token is empty or not ASCII".to_owned(),
            )),
        }
    }
}

impl fmt::Debug for TokenSource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("TokenSource").finish_non_exhaustive()
    }
}

/// Adds the bearer token, if there is one, to each request.
#[derive(Clone, Debug)]
pub struct Bearer(Option<Arc<Mutex<Token>>>);

#[derive(Debug)]
struct Token {
    source: TokenSource,
    header: AsciiMetadataValue,
    read_at: Instant,
}

impl Bearer {
    pub(super) fn new(source: Option<TokenSource>) -> Result<Self, Error> {
        let Some(source) = source else {
            return Ok(Self(None));
        };
        Ok(Self(Some(Arc::new(Mutex::new(Token {
            header: source.header()?,
            source,
            read_at: Instant::now(),
        })))))
    }
}

impl Interceptor for Bearer {
    fn call(&mut self, mut request: Request<()>) -> Result<Request<()>, Status> {
        if let Some(token) = &self.0 {
            let mut token = token.lock().unwrap_or_else(PoisonError::into_inner);
            if token.read_at.elapsed() >= REREAD_AFTER {
                token.read_at = Instant::now();
                // While the file is being replaced, the last token is still good.
                if let Ok(header) = token.source.header() {
                    token.header = header;
                }
            }
            (request.metadata_mut()).insert("authorization", token.header.clone());
        }
        Ok(request)
    }
}

/// More than the headers of a request may hold, even as UTF-16.
const MAX_TOKEN_LEN: usize = 256 << 10;
/// Kubernetes replaces a service-account token minutes before it expires.
const REREAD_AFTER: Duration = Duration::from_secs(10);
