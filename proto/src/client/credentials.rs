//! Certificates and bearer tokens, read from files as people save them.

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};
use std::{fmt, fs};

use kemd_formats::text;
use tonic::metadata::AsciiMetadataValue;
use tonic::service::Interceptor;
use tonic::transport::{Certificate, Identity};
use tonic::{Request, Status};
use zeroize::Zeroizing;

use super::Error;

pub(super) fn read_ca(path: &Path) -> Result<Certificate, Error> {
    Ok(Certificate::from_pem(&*read_pem(path, "CERTIFICATE")?))
}

pub(super) fn read_identity(certificate: &Path, key: &Path) -> Result<Identity, Error> {
    let certificate = read_pem(certificate, "CERTIFICATE")?;
    Ok(Identity::from_pem(
        &*certificate,
        &*read_pem(key, "PRIVATE KEY")?,
    ))
}

/// The blocks whose label ends with `kind`, in the strict form that the TLS library reads.
fn read_pem(path: &Path, kind: &str) -> Result<Zeroizing<String>, Error> {
    let blocks = text::pem_blocks_of(&read(path)?, kind).map_err(|cause| unusable(path, cause))?;
    let wanted: Vec<_> = (blocks.iter())
        .map(|block| text::encode_pem(&block.label, &block.contents))
        .collect();
    if wanted.is_empty() {
        return Err(unusable(path, format!("it holds no plain {kind} in PEM")));
    }
    let wanted: Vec<&str> = wanted.iter().map(|pem| pem.as_str()).collect();
    Ok(Zeroizing::new(wanted.concat()))
}

fn read(path: &Path) -> Result<Zeroizing<Vec<u8>>, Error> {
    let contents = fs::read(path).map_err(|cause| unusable(path, cause))?;
    Ok(Zeroizing::new(contents))
}

fn unusable(path: &Path, cause: impl Display) -> Error {
    Error::Configuration(format!("cannot use {}: {cause}", path.display()))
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
            Self::File(path) => text::decode_text(&read(path)?).map_err(|e| unusable(path, e))?,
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

/// Kubernetes replaces a service-account token minutes before it expires.
const REREAD_AFTER: Duration = Duration::from_secs(10);
