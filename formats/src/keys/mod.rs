//! Key files: raw bytes for every algorithm; SubjectPublicKeyInfo, certificates, PKCS#8 and JWK for
//! ML-KEM (RFC 9935) and X-Wing; age's recipients and identities for X-Wing.

mod age;
mod jwk;

use std::fmt;
use std::str::FromStr;

use aws_lc_rs::constant_time::verify_slices_are_equal;
use kemd_core::{Algorithm, Backend, DecapsulationKey, EncapsulationKey, SystemRandom};
use pkcs8::der::asn1::{AnyRef, BitStringRef, OctetStringRef};
use pkcs8::der::{self, Decode, Encode, Reader, Tag, TagNumber, Tagged};
use pkcs8::{AlgorithmIdentifierRef, ObjectIdentifier, PrivateKeyInfoRef, SubjectPublicKeyInfoRef};
use x509_parser::parse_x509_certificate;
use zeroize::Zeroizing;

use self::jwk::Jwk;
use crate::error::{Error, choose};
use crate::text;

/// How a public key is written.
#[derive(Clone, Copy, Debug, Default, Eq, Hash, PartialEq)]
#[non_exhaustive]
pub enum PublicKeyFormat {
    /// The scheme's own encoding.
    #[default]
    Raw,
    /// SubjectPublicKeyInfo.
    Der,
    /// SubjectPublicKeyInfo in a `PUBLIC KEY` block.
    Pem,
    /// A JSON Web Key, as WebCrypto imports it.
    Jwk,
    /// An `age1pq1…` recipient, for X-Wing alone.
    Age,
}

impl PublicKeyFormat {
    /// The name used in the API.
    pub fn name(self) -> &'static str {
        match self {
            Self::Raw => "raw",
            Self::Der => "der",
            Self::Pem => "pem",
            Self::Jwk => "jwk",
            Self::Age => "age",
        }
    }
}

impl FromStr for PublicKeyFormat {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let all = [Self::Raw, Self::Der, Self::Pem, Self::Jwk, Self::Age];
        choose("public key format", name, &all, Self::name)
    }
}

impl fmt::Display for PublicKeyFormat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// Writes a raw public key in `format`.
pub fn encode_public_key(
    algorithm: Algorithm,
    public_key: &[u8],
    format: PublicKeyFormat,
) -> Result<Vec<u8>, Error> {
    let (expected, found) = (algorithm.info().public_key_len, public_key.len());
    if found != expected {
        return Err(key_file(format!(
            "a public key of {algorithm} has {expected} bytes, not {found}"
        )));
    }
    let der = || -> Result<Vec<u8>, Error> {
        let mut oids = OIDS.iter();
        let known = oids.find(|(known, _)| *known == algorithm);
        let info = SubjectPublicKeyInfoRef {
            algorithm: AlgorithmIdentifierRef {
                oid: known.ok_or(Error::RawOnly(algorithm))?.1,
                parameters: None,
            },
            subject_public_key: BitStringRef::from_bytes(public_key).map_err(malformed)?,
        };
        info.to_der().map_err(malformed)
    };
    Ok(match format {
        PublicKeyFormat::Raw => public_key.to_vec(),
        PublicKeyFormat::Der => der()?,
        PublicKeyFormat::Pem => text::encode_pem(PUBLIC_KEY, &der()?).as_bytes().to_vec(),
        PublicKeyFormat::Jwk => Jwk::encode(algorithm, public_key)?,
        PublicKeyFormat::Age if algorithm == Algorithm::XWing => age::encode_recipient(public_key),
        PublicKeyFormat::Age => {
            return Err(key_file(format!(
                "age needs an x-wing key, and this is {algorithm}"
            )));
        }
    })
}

/// Reads a JWK, an age recipient, SubjectPublicKeyInfo or a certificate as PEM or DER or, if `algorithm` is named, a
/// key in raw bytes, hex or base64. A certificate only carries the key: nothing in it is verified.
pub fn decode_public_key(
    input: &[u8],
    algorithm: Option<Algorithm>,
    backend: Backend,
) -> Result<EncapsulationKey, Error> {
    let (algorithm, raw) = match Contents::of(input, PUBLIC_KEY)? {
        Contents::Der(der) => {
            let info = SubjectPublicKeyInfoRef::from_der(certified_key(&der).unwrap_or(&der));
            let info = info.or(Err(key_file(
                "its DER is neither a public key (SubjectPublicKeyInfo) nor a certificate",
            )))?;
            let raw = info.subject_public_key.as_bytes().unwrap_or_default();
            (identify(&info.algorithm, algorithm)?, raw.to_vec().into())
        }
        Contents::Jwk(jwk) => (agree(jwk.algorithm()?, algorithm)?, jwk.public_key()?),
        Contents::Age(key) => (agree(Algorithm::XWing, algorithm)?, key),
        Contents::Raw => {
            let algorithm = algorithm.ok_or_else(|| unnamed("SubjectPublicKeyInfo"))?;
            let len = algorithm.info().public_key_len;
            (algorithm, text::decode_binary(input, &[len])?)
        }
    };
    Ok(EncapsulationKey::from_bytes(algorithm, backend, &raw)?)
}

/// Reads a JWK, an age identity, PKCS#8 as PEM or DER or, if `algorithm` is named, a key in raw bytes, hex or
/// base64. An ML-KEM key may be a seed, expanded, or both. Every part must agree with the others.
pub fn decode_private_key(
    input: &[u8],
    algorithm: Option<Algorithm>,
    backend: Backend,
) -> Result<DecapsulationKey, Error> {
    let key = match Contents::of(input, PRIVATE_KEY)? {
        Contents::Der(der) => decode_pkcs8(&der, algorithm, backend)?,
        Contents::Jwk(jwk) => {
            let algorithm = agree(jwk.algorithm()?, algorithm)?;
            let key = DecapsulationKey::from_bytes(algorithm, backend, &jwk.private_key()?)?;
            paired(key, &jwk.public_key()?)?
        }
        Contents::Age(seed) => {
            DecapsulationKey::from_bytes(agree(Algorithm::XWing, algorithm)?, backend, &seed)?
        }
        Contents::Raw => {
            let algorithm = algorithm.ok_or_else(|| unnamed("PKCS#8"))?;
            let mut lens = vec![algorithm.info().private_key_len];
            lens.extend(algorithm.expanded_key_len());
            DecapsulationKey::from_bytes(algorithm, backend, &text::decode_binary(input, &lens)?)?
        }
    };
    key.check_consistency(&mut SystemRandom)?;
    Ok(key)
}

fn decode_pkcs8(
    der: &[u8],
    named: Option<Algorithm>,
    backend: Backend,
) -> Result<DecapsulationKey, Error> {
    let info = PrivateKeyInfoRef::from_der(der).or(Err(key_file(
        "its DER is not an unencrypted PKCS#8 private key; `openssl pkey` decrypts one, and \
         `openssl pkcs12 -nodes` takes one out of a .p12 or .pfx file",
    )))?;
    let algorithm = identify(&info.algorithm, named)?;
    let contents = info.private_key.as_bytes();
    let key = match algorithm.expanded_key_len() {
        Some(len) => decode_ml_kem(contents, len, algorithm, backend)?,
        None => DecapsulationKey::from_bytes(algorithm, backend, contents)?,
    };
    match info.public_key {
        Some(public) => paired(key, public.as_bytes().unwrap_or_default()),
        None => Ok(key),
    }
}

/// The `CHOICE` of RFC 9935 (`seed [0]`, `expandedKey`, or a `SEQUENCE` of both), and what tools
/// wrote before it: a seed, an expanded key, or that and the public key, bare or as an octet string.
fn decode_ml_kem(
    contents: &[u8],
    expanded_len: usize,
    algorithm: Algorithm,
    backend: Backend,
) -> Result<DecapsulationKey, Error> {
    let pair_len = expanded_len + algorithm.info().public_key_len;
    let load = |bytes: &[u8]| {
        if bytes.len() != pair_len {
            return Ok(DecapsulationKey::from_bytes(algorithm, backend, bytes)?);
        }
        let (private, public) = bytes.split_at(expanded_len);
        paired(
            DecapsulationKey::from_bytes(algorithm, backend, private)?,
            public,
        )
    };
    if [ML_KEM_SEED_LEN, expanded_len, pair_len].contains(&contents.len()) {
        return load(contents);
    }
    let choice = AnyRef::from_der(contents).map_err(malformed)?;
    match (choice.tag(), choice.value().len()) {
        (SEED_TAG, ML_KEM_SEED_LEN) | (Tag::OctetString, _) => load(choice.value()),
        (Tag::Sequence, _) => {
            let (seed, expanded): (&OctetStringRef, &OctetStringRef) = choice
                .sequence(|fields| Ok((fields.decode()?, fields.decode()?)))
                .map_err(malformed)?;
            let key = load(seed.as_bytes())?;
            let derived = key.expanded_bytes().unwrap_or_default();
            verify_slices_are_equal(&derived, expanded.as_bytes())
                .or(Err(key_file("its seed and its expanded key disagree")))?;
            Ok(key)
        }
        _ => Err(key_file("it holds neither a seed nor an expanded key")),
    }
}

fn paired(key: DecapsulationKey, public_key: &[u8]) -> Result<DecapsulationKey, Error> {
    if key.public_key() != public_key {
        return Err(kemd_core::Error::InconsistentKey.into());
    }
    Ok(key)
}

/// What a key file holds.
enum Contents {
    /// Written as PEM, binary, hex or base64.
    Der(Zeroizing<Vec<u8>>),
    Jwk(Jwk),
    Age(Zeroizing<Vec<u8>>),
    Raw,
}

impl Contents {
    /// `label` is that of the PEM block to look for.
    fn of(input: &[u8], label: &str) -> Result<Self, Error> {
        if let Ok(text) = text::decode_text(input) {
            let blocks = text::pem_blocks(input)?;
            if !blocks.is_empty() {
                return only_block(blocks, label).map(Self::Der);
            }
            // A raw key can start with a brace, but hardly goes on as a JSON object does.
            let members = text.trim_start().strip_prefix('{');
            if members.is_some_and(|members| members.trim_start().starts_with('"')) {
                return Jwk::parse(&text).map(Self::Jwk);
            }
            let from_age = match label {
                PUBLIC_KEY => age::decode_recipient(&text),
                _ => age::decode_identity(&text),
            };
            if let Some(key) = from_age {
                return key.map(Self::Age);
            }
        }
        let mut bytes = text::decode_binary(input, &[]).or(Err(key_file(
            "it is text, but not PEM, hex or base64, nor a JWK",
        )))?;
        if bytes.is_empty() {
            return Err(key_file("it is empty"));
        }
        let len = match AnyRef::from_der_partial(&bytes) {
            Ok((value, rest)) if is_key_structure(value) && rest.trim_ascii().is_empty() => {
                bytes.len() - rest.len()
            }
            _ => return Ok(Self::Raw),
        };
        bytes.truncate(len);
        Ok(Self::Der(bytes))
    }
}

/// The block with `label`. For a public key, a chain's certificate of a KEM key will do instead.
fn only_block(mut blocks: Vec<text::PemBlock>, label: &str) -> Result<Zeroizing<Vec<u8>>, Error> {
    let first = blocks[0].label.clone();
    if label == PUBLIC_KEY && blocks.iter().all(|block| block.label != label) {
        let is_kem = |info: SubjectPublicKeyInfoRef<'_>| identify(&info.algorithm, None).is_ok();
        blocks.retain(|block| {
            let info = certified_key(&block.contents).map(SubjectPublicKeyInfoRef::from_der);
            info.is_some_and(|info| info.is_ok_and(is_kem))
        });
    } else {
        blocks.retain(|block| block.label == label);
    }
    match (blocks.pop(), blocks.is_empty()) {
        (Some(block), true) => Ok(block.contents),
        (Some(block), false) => Err(key_file(format!(
            "it holds more than one {} block",
            block.label
        ))),
        (None, _) if first.starts_with("ENCRYPTED") => Err(key_file(
            "it is encrypted; pipe it through `openssl pkey` to decrypt it",
        )),
        (None, _) if label == PUBLIC_KEY && first.ends_with("CERTIFICATE") => Err(key_file(
            "it holds no certificate for an ML-KEM or X-Wing key",
        )),
        (None, _) => Err(key_file(format!("expected a {label} block, found {first}"))),
    }
}

/// The SubjectPublicKeyInfo in `der`, if that is a certificate.
fn certified_key(der: &[u8]) -> Option<&[u8]> {
    let (_, certificate) = parse_x509_certificate(der).ok()?;
    Some(certificate.tbs_certificate.subject_pki.raw)
}

/// A raw seed can read as one DER value by chance, so an algorithm identifier must be inside.
fn is_key_structure(value: AnyRef<'_>) -> bool {
    let fields = value.decode_as::<Vec<AnyRef<'_>>>().unwrap_or_default();
    (fields.iter()).any(|field| field.decode_as::<AlgorithmIdentifierRef<'_>>().is_ok())
}

fn identify(
    identifier: &AlgorithmIdentifierRef<'_>,
    named: Option<Algorithm>,
) -> Result<Algorithm, Error> {
    let oid = identifier.oid;
    let Some(&(found, _)) = OIDS.iter().find(|(_, known)| *known == oid) else {
        return Err(key_file(format!(
            "its algorithm, OID {oid}, is neither ML-KEM nor X-Wing"
        )));
    };
    if identifier.parameters.is_some() {
        return Err(key_file(format!("{found} takes no algorithm parameters")));
    }
    agree(found, named)
}

fn agree(found: Algorithm, named: Option<Algorithm>) -> Result<Algorithm, Error> {
    match named {
        Some(named) if named != found => Err(key_file(format!(
            "it holds a key for {found}, but {named} was named"
        ))),
        _ => Ok(found),
    }
}

fn key_file(cause: impl Into<String>) -> Error {
    Error::KeyFile(cause.into())
}

fn unnamed(structure: &str) -> Error {
    key_file(format!(
        "it is not {structure} in PEM or DER, nor a JWK; if it is a raw key, name its algorithm"
    ))
}

/// The library's own message may quote bytes of the key.
fn malformed(_: der::Error) -> Error {
    key_file("its DER is malformed")
}

const PUBLIC_KEY: &str = "PUBLIC KEY";
const PRIVATE_KEY: &str = "PRIVATE KEY";
const ML_KEM_SEED_LEN: usize = 64;
const SEED_TAG: Tag = Tag::ContextSpecific {
    constructed: false,
    number: TagNumber(0),
};
const OIDS: [(Algorithm, ObjectIdentifier); 4] = [
    (Algorithm::MlKem512, oid("2.16.840.1.101.3.4.4.1")),
    (Algorithm::MlKem768, oid("2.16.840.1.101.3.4.4.2")),
    (Algorithm::MlKem1024, oid("2.16.840.1.101.3.4.4.3")),
    (Algorithm::XWing, oid("1.3.6.1.4.1.62253.25722")),
];

const fn oid(dotted: &str) -> ObjectIdentifier {
    ObjectIdentifier::new_unwrap(dotted)
}
