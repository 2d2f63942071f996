//! TLS files and failures, for the client and the server alike. Not a stable interface.

mod explain;

use std::fmt::Display;
use std::path::Path;

use kemd_formats::{files, text};
use rustls::crypto::aws_lc_rs::sign::any_supported_type;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::sign::CertifiedKey;
use x509_parser::asn1_rs::{Any, FromDer};
use x509_parser::parse_x509_certificate;
use zeroize::Zeroizing;

pub use self::explain::{explain, explain_alert};

/// Why a file is of no use.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Unusable(String);

impl Unusable {
    /// Names the file and the cause.
    pub fn new(path: &Path, cause: impl Display) -> Self {
        Self(format!("cannot use {}: {cause}", path.display()))
    }
}

/// The file's PEM blocks whose label ends in `label` or, if it is not PEM, its DER values. There is
/// at least one.
pub fn read_der(path: &Path, label: &str) -> Result<Vec<Zeroizing<Vec<u8>>>, Unusable> {
    let bytes = files::read(path, MAX_FILE_LEN).map_err(|cause| Unusable::new(path, cause))?;
    decode_der(&bytes, label).map_err(|cause| Unusable::new(path, cause))
}

/// [`read_der`], for a file's contents.
pub fn decode_der(file: &[u8], label: &str) -> Result<Vec<Zeroizing<Vec<u8>>>, String> {
    let blocks = match text::pem_blocks(file) {
        Err(kemd_formats::Error::NotText) => Vec::new(),
        blocks => blocks.map_err(|error| error.to_string())?,
    };
    let Some(first) = blocks.first() else {
        let bytes = text::decode_binary(file, &[]).unwrap_or_default();
        let values: Vec<_> = der_values(&bytes).map(|der| der.to_vec().into()).collect();
        let len: usize = values
            .iter()
            .map(|der: &Zeroizing<Vec<u8>>| der.len())
            .sum();
        if values.is_empty() || !bytes[len..].trim_ascii().is_empty() {
            return Err(format!(
                "it is neither PEM with a {label} block nor whole DER"
            ));
        }
        return Ok(values);
    };
    let mut values = Vec::new();
    for block in blocks.iter().filter(|block| block.label.ends_with(label)) {
        if block.label.starts_with("ENCRYPTED") {
            continue;
        }
        // OpenSSL puts its trust settings after a TRUSTED CERTIFICATE.
        let der = der_values(&block.contents).next();
        let der = der.ok_or_else(|| format!("a {label} block is damaged or cut short"))?;
        values.push(der.to_vec().into());
    }
    if values.is_empty() {
        let is_encrypted = |block: &text::PemBlock| block.label == format!("ENCRYPTED {label}");
        return Err(match first.label.as_str() {
            _ if blocks.iter().any(is_encrypted) => {
                "it is encrypted; decrypt it with `openssl pkey`".into()
            }
            "PKCS7" => format!("it has no {label} block; {UNPACK}"),
            found => format!("it has no {label} block, and starts with a {found} block"),
        });
    }
    Ok(values)
}

/// The certificates in a file. There is at least one.
pub fn read_certificates(path: &Path) -> Result<Vec<CertificateDer<'static>>, Unusable> {
    let values = read_der(path, "CERTIFICATE")?;
    if !values.iter().any(|der| parse_x509_certificate(der).is_ok()) {
        let cause = format!("it holds no X.509 certificate; {UNPACK}");
        return Err(Unusable::new(path, cause));
    }
    Ok(values.iter().map(|der| der.to_vec().into()).collect())
}

/// A private key, and its chain in the order that TLS sends: the key's own certificate, then each
/// one's issuer.
pub fn read_identity(
    certificates: &Path,
    key: &Path,
) -> Result<(CertifiedKey, Zeroizing<PrivateKeyDer<'static>>), Unusable> {
    let mut chain = read_certificates(certificates)?;
    let values = read_der(key, "PRIVATE KEY")?;
    let der = PrivateKeyDer::try_from(values[0].as_slice()).ok();
    let signer = der.as_ref().and_then(|der| any_supported_type(der).ok());
    let (der, signer) = der
        .zip(signer)
        .ok_or_else(|| Unusable::new(key, KEY_KINDS))?;

    let public_key = signer.public_key();
    let own = chain.iter().position(|der| {
        let certified = parse_x509_certificate(der).map(|(_, parsed)| parsed.tbs_certificate);
        certified.is_ok_and(|certified| Some(certified.subject_pki.raw) == public_key.as_deref())
    });
    let own = own.ok_or_else(|| {
        let certificates = certificates.display();
        Unusable::new(
            key,
            format!("it is not the key of any certificate in {certificates}"),
        )
    })?;
    if chain.len() > MAX_CHAIN_LEN {
        let cause = format!("a chain has at most {MAX_CHAIN_LEN} certificates; is it a CA bundle?");
        return Err(Unusable::new(certificates, cause));
    }
    chain[..=own].rotate_right(1);
    put_issuers_next(&mut chain);

    let certified = CertifiedKey::new(chain, signer);
    (certified.keys_match())
        .map_err(|error| Unusable::new(certificates, explain(&error, "its holder")))?;
    Ok((certified, Zeroizing::new(der.clone_key())))
}

/// Whatever does not continue the chain stays behind it.
fn put_issuers_next(chain: &mut [CertificateDer<'_>]) {
    for next in 1..chain.len() {
        let Ok((_, last)) = parse_x509_certificate(&chain[next - 1]) else {
            return;
        };
        let is_issuer = |der: &CertificateDer<'_>| {
            parse_x509_certificate(der)
                .is_ok_and(|(_, other)| other.subject().as_raw() == last.issuer().as_raw())
        };
        let Some(issuer) = chain[next..].iter().position(is_issuer) else {
            return;
        };
        chain[next..=next + issuer].rotate_right(1);
    }
}

fn der_values(mut bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        let (rest, _) = Any::from_der(bytes).ok()?;
        bytes.split_off(..bytes.len() - rest.len())
    })
}

const MAX_FILE_LEN: usize = 16 << 20;
/// More than fits in a TLS handshake.
const MAX_CHAIN_LEN: usize = 256;
const UNPACK: &str = "unpack a .p7b file with `openssl pkcs7 -print_certs`, and a .pfx or .p12 \
    file with `openssl pkcs12 -nodes`";
const KEY_KINDS: &str = "it is not an unencrypted key for RSA of 2048 to 8192 bits, P-256, P-384, \
    P-521 or Ed25519; `openssl pkey` decrypts one, and `openssl pkcs12 -nodes` takes one out of a \
    .pfx or .p12 file";
