//! JSON Web Keys of type `AKP`, as WebCrypto writes them for ML-KEM and X-Wing.

use base64ct::{Base64UrlUnpadded, Encoding};
use kemd_core::Algorithm;
use miniserde::Deserialize;
use zeroize::{ZeroizeOnDrop, Zeroizing};

use super::key_file;
use crate::{Error, text};

#[derive(Deserialize, ZeroizeOnDrop)]
pub(super) struct Jwk {
    kty: String,
    alg: Option<String>,
    #[serde(rename = "pub")]
    public: Option<String>,
    #[serde(rename = "priv")]
    private: Option<String>,
}

impl Jwk {
    pub(super) fn encode(algorithm: Algorithm, public_key: &[u8]) -> Result<Vec<u8>, Error> {
        let known = NAMES.iter().find(|(known, _)| *known == algorithm);
        let (_, name) = known.ok_or(Error::RawOnly(algorithm))?;
        let public_key = Base64UrlUnpadded::encode_string(public_key);
        Ok(format!("{{\"kty\":\"AKP\",\"alg\":\"{name}\",\"pub\":\"{public_key}\"}}\n").into())
    }

    pub(super) fn parse(json: &str) -> Result<Self, Error> {
        let jwk: Self = miniserde::json::from_str(json).or(Err(key_file(
            "it starts like JSON, but is cut short, or is not a single JWK with a \"kty\"",
        )))?;
        if !text::is_same_name(&jwk.kty, "AKP") {
            return Err(key_file(
                "it is a JWK for another kind of key; ML-KEM and X-Wing have the \"kty\" AKP",
            ));
        }
        Ok(jwk)
    }

    pub(super) fn algorithm(&self) -> Result<Algorithm, Error> {
        // JOSE adds the key wrap to the name, as in ML-KEM-768+A192KW.
        let kem = self.alg.as_deref().and_then(|alg| alg.split('+').next());
        let is_named = |name| kem.is_some_and(|kem| text::is_same_name(kem, name));
        let known = (NAMES.iter()).find(|(known, name)| is_named(name) || is_named(known.name()));
        known.map(|&(algorithm, _)| algorithm).ok_or_else(|| {
            let names = NAMES.map(|(_, name)| name).join(", ");
            key_file(format!("the JWK's \"alg\" must be one of {names}"))
        })
    }

    pub(super) fn public_key(&self) -> Result<Zeroizing<Vec<u8>>, Error> {
        member("pub", self.public.as_deref())
    }

    pub(super) fn private_key(&self) -> Result<Zeroizing<Vec<u8>>, Error> {
        member("priv", self.private.as_deref())
    }
}

fn member(name: &str, value: Option<&str>) -> Result<Zeroizing<Vec<u8>>, Error> {
    let value = value.ok_or_else(|| key_file(format!("the JWK has no \"{name}\"")))?;
    text::decode_base64(value).map_err(|_| key_file(format!("the JWK's \"{name}\" is not base64")))
}

const NAMES: [(Algorithm, &str); 4] = [
    (Algorithm::MlKem512, "ML-KEM-512"),
    (Algorithm::MlKem768, "ML-KEM-768"),
    (Algorithm::MlKem1024, "ML-KEM-1024"),
    (Algorithm::XWing, "MLKEM768-X25519"),
];
