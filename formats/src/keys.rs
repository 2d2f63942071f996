//! Key files: raw bytes for every algorithm; SubjectPublicKeyInfo and PKCS#8 for ML-KEM (RFC 9935)
//! and X-Wing.

use std::fmt;
use std::str::FromStr;

use aws_lc_rs::constant_time::verify_slices_are_equal;
use kemd_core::{Algorithm, Backend, DecapsulationKey, EncapsulationKey, SystemRandom};
use pkcs8::der::asn1::{AnyRef, BitStringRef, OctetStringRef};
use pkcs8::der::{self, Decode, Encode, Reader, Tag, TagNumber, Tagged};
use pkcs8::{AlgorithmIdentifierRef, ObjectIdentifier, PrivateKeyInfoRef, SubjectPublicKeyInfoRef};
use zeroize::Zeroizing;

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
}

impl PublicKeyFormat {
    /// The name used in the API.
    pub fn name(self) -> &'static str {
        match self {
            Self::Raw => "raw",
            Self::Der => "der",
            Self::Pem => "pem",
        }
    }
}

impl FromStr for PublicKeyFormat {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let all = [Self::Raw, Self::Der, Self::Pem];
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
    })
}

/// Reads SubjectPublicKeyInfo as PEM or DER or, if `algorithm` is named, a key in raw bytes, hex
/// or base64.
pub fn decode_public_key(
    input: &[u8],
    algorithm: Option<Algorithm>,
    backend: Backend,
) -> Result<EncapsulationKey, Error> {
    let Some(der) = find_der(input, PUBLIC_KEY)? else {
        let algorithm = algorithm.ok_or_else(|| unnamed("SubjectPublicKeyInfo"))?;
        let raw = text::decode_binary(input, &[algorithm.info().public_key_len])?;
        return Ok(EncapsulationKey::from_bytes(algorithm, backend, &raw)?);
    };
    let info = SubjectPublicKeyInfoRef::from_der(&der).or(Err(key_file(
        "its DER is not a public key (SubjectPublicKeyInfo)",
    )))?;
    let algorithm = identify(&info.algorithm, algorithm)?;
    let raw = info.subject_public_key.as_bytes().unwrap_or_default();
    Ok(EncapsulationKey::from_bytes(algorithm, backend, raw)?)
}

/// Reads PKCS#8 as PEM or DER or, if `algorithm` is named, a key in raw bytes, hex or base64.
/// An ML-KEM key may be a seed, expanded, or both. Every part must agree with the others.
pub fn decode_private_key(
    input: &[u8],
    algorithm: Option<Algorithm>,
    backend: Backend,
) -> Result<DecapsulationKey, Error> {
    let key = match find_der(input, PRIVATE_KEY)? {
        Some(der) => decode_pkcs8(&der, algorithm, backend)?,
        None => {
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
    let info = PrivateKeyInfoRef::from_der(der)
        .or(Err(key_file("its DER is not an unencrypted PKCS#8 key")))?;
    let algorithm = identify(&info.algorithm, named)?;
    let contents = info.private_key.as_bytes();
    let key = match algorithm.expanded_key_len() {
        Some(len) if contents.len() != len && contents.len() != ML_KEM_SEED_LEN => {
            decode_ml_kem_choice(contents, algorithm, backend)?
        }
        // X-Wing's form, and the bare one that ML-KEM tools wrote before the RFC.
        _ => DecapsulationKey::from_bytes(algorithm, backend, contents)?,
    };
    match info.public_key {
        Some(public) if public.as_bytes() != Some(key.public_key()) => {
            Err(kemd_core::Error::InconsistentKey.into())
        }
        _ => Ok(key),
    }
}

/// The `CHOICE` of RFC 9935: `seed [0]`, `expandedKey`, or a `SEQUENCE` of both.
fn decode_ml_kem_choice(
    der: &[u8],
    algorithm: Algorithm,
    backend: Backend,
) -> Result<DecapsulationKey, Error> {
    let load = |bytes: &[u8]| DecapsulationKey::from_bytes(algorithm, backend, bytes);
    let choice = AnyRef::from_der(der).map_err(malformed)?;
    match (choice.tag(), choice.value().len() == ML_KEM_SEED_LEN) {
        (SEED_TAG, true) | (Tag::OctetString, false) => Ok(load(choice.value())?),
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

/// The DER that `input` holds as PEM, binary, hex or base64, if it holds any.
fn find_der(input: &[u8], label: &str) -> Result<Option<Zeroizing<Vec<u8>>>, Error> {
    let mut blocks = match text::pem_blocks(input) {
        Err(Error::NotText) => Vec::new(),
        blocks => blocks?,
    };
    if let Some(first) = blocks.first().map(|block| block.label.clone()) {
        blocks.retain(|block| block.label == label);
        return match (blocks.pop(), blocks.is_empty()) {
            (Some(block), true) => Ok(Some(block.contents)),
            (Some(_), false) => Err(key_file(format!("it holds more than one {label} block"))),
            (None, _) if first.starts_with("ENCRYPTED") => Err(key_file(
                "it is encrypted; pipe it through `openssl pkey` to decrypt it",
            )),
            (None, _) => Err(key_file(format!("expected a {label} block, found {first}"))),
        };
    }
    let mut bytes = text::decode_binary(input, &[])
        .or(Err(key_file("it is text, but not PEM, hex or base64")))?;
    if bytes.is_empty() {
        return Err(key_file("it is empty"));
    }
    let len = match AnyRef::from_der_partial(&bytes) {
        Ok((value, rest)) if is_key_structure(value) && rest.trim_ascii().is_empty() => {
            bytes.len() - rest.len()
        }
        _ => return Ok(None),
    };
    bytes.truncate(len);
    Ok(Some(bytes))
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
    match named {
        _ if identifier.parameters.is_some() => {
            Err(key_file(format!("{found} takes no algorithm parameters")))
        }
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
        "it is not {structure} in PEM or DER; if it is a raw key, name its algorithm"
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
