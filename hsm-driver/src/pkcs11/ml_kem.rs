//! ML-KEM objects and calls, as PKCS#11 v3.2 defines them.

use aws_lc_rs::constant_time::verify_slices_are_equal;
use cryptoki::mechanism::Mechanism;
use cryptoki::object::{
    Attribute, AttributeType, KeyType, MlKemParameterSetType, ObjectClass, ObjectHandle,
};
use cryptoki::session::Session;
use kemd_core::{
    Algorithm, Backend, DecapsulationKey, EncapsulationKey, SharedSecret, SystemRandom,
};
use zeroize::{Zeroize, Zeroizing};

use super::fault::Fault;
use crate::Error;

pub(super) const PARAMETER_SETS: [(Algorithm, MlKemParameterSetType); 3] = [
    (Algorithm::MlKem512, MlKemParameterSetType::ML_KEM_512),
    (Algorithm::MlKem768, MlKemParameterSetType::ML_KEM_768),
    (Algorithm::MlKem1024, MlKemParameterSetType::ML_KEM_1024),
];

/// A private key on the token, with its public key.
pub(super) struct KeyPair {
    pub(super) algorithm: Algorithm,
    pub(super) private: ObjectHandle,
    pub(super) public: Vec<u8>,
}

impl KeyPair {
    /// Generates a key pair whose private half has the attributes `storage`.
    pub(super) fn generate(
        session: &Session,
        algorithm: Algorithm,
        storage: &[Attribute],
    ) -> Result<Self, Fault> {
        // The store keeps the public key, so it need not take up room on the token.
        let public = [
            Attribute::Token(false),
            Attribute::Encapsulate(true),
            parameter_set(algorithm),
        ];
        let private = [&PRIVATE_KEY, storage].concat();
        let (public, private) =
            session.generate_key_pair(&Mechanism::MlKemKeyPairGen, &public, &private)?;
        let public = take_value(session, public).and_then(|value| {
            let value = value.filter(|value| value.len() == algorithm.info().public_key_len);
            value.ok_or_else(|| Fault::Refused(format!("it gave no {algorithm} public key")))
        });
        let public = discard_on_error(session, private, public)?.to_vec();
        Ok(Self {
            algorithm,
            private,
            public,
        })
    }

    /// Copies a key to the token.
    pub(super) fn import(
        session: &Session,
        key: &DecapsulationKey,
        storage: &[Attribute],
    ) -> Result<Self, Fault> {
        let algorithm = key.algorithm();
        let expanded = key.expanded_bytes().expect("only ML-KEM keys get here");
        let mut template = [&PRIVATE_KEY, storage].concat();
        template.extend([
            parameter_set(algorithm),
            Attribute::Value(expanded.to_vec()),
        ]);
        // The standard lets a token insist on either form.
        let seed = key.to_bytes();
        if seed.len() == algorithm.info().private_key_len {
            template.push(Attribute::Seed(seed.to_vec()));
        }
        let private = session.create_object(&template);
        for attribute in &mut template {
            if let Attribute::Value(secret) | Attribute::Seed(secret) = attribute {
                secret.zeroize();
            }
        }
        Ok(Self {
            algorithm,
            private: private?,
            public: key.public_key().to_vec(),
        })
    }

    /// Checks that the key cannot leave the token, that it agrees with the host's ML-KEM, and that
    /// the token rejects a bad ciphertext implicitly.
    pub(super) fn check(&self, session: &Session) -> Result<(), Fault> {
        let protection = session.get_attributes(
            self.private,
            &[AttributeType::Sensitive, AttributeType::Extractable],
        )?;
        if protection != [Attribute::Sensitive(true), Attribute::Extractable(false)] {
            return Err(Fault::configuration(
                "the PKCS#11 token would let the private key be extracted",
            ));
        }

        let public = EncapsulationKey::from_bytes(self.algorithm, Backend::detect(), &self.public)?;
        let (mut ciphertext, sent) = public.encapsulate(&mut SystemRandom)?;
        let agrees = |received: SharedSecret| {
            verify_slices_are_equal(sent.as_bytes(), received.as_bytes()).is_ok()
        };
        let received = decapsulate(session, self.private, &ciphertext)
            .map_err(|fault| fault.explain(WITHHOLDS_SECRETS))?;
        if !agrees(received) {
            return Err(Fault::Final(Error::Damaged(
                "the private key on the token does not match its public key",
            )));
        }
        ciphertext[0] ^= 1;
        let received = decapsulate(session, self.private, &ciphertext).map_err(|fault| {
            fault.explain("the PKCS#11 token reveals that a ciphertext is invalid")
        })?;
        if agrees(received) {
            return Err(kemd_core::Error::SelfTest(self.algorithm).into());
        }
        Ok(())
    }
}

pub(super) fn decapsulate(
    session: &Session,
    key: ObjectHandle,
    ciphertext: &[u8],
) -> Result<SharedSecret, Fault> {
    let object = session.decapsulate_key(&Mechanism::MlKem, key, &SHARED_SECRET, ciphertext)?;
    let value = take_value(session, object)?.filter(|value| value.len() == SECRET_LEN);
    value
        .and_then(|value| SharedSecret::from_bytes(&value))
        .ok_or_else(|| Fault::Refused("the secret's value cannot be read".into()))
}

/// Destroys a new object that turned out to be of no use.
pub(super) fn discard_on_error<T>(
    session: &Session,
    object: ObjectHandle,
    result: Result<T, Fault>,
) -> Result<T, Fault> {
    // The first fault is the one to report.
    result.inspect_err(|_| drop(session.destroy_object(object)))
}

/// Reads an object's value, if the token shows it, and destroys the object.
fn take_value(
    session: &Session,
    object: ObjectHandle,
) -> Result<Option<Zeroizing<Vec<u8>>>, Fault> {
    let value =
        session
            .get_attributes(object, &[AttributeType::Value])
            .map(|mut found| match found.pop() {
                Some(Attribute::Value(value)) => Some(Zeroizing::new(value)),
                _ => None,
            });
    session.destroy_object(object)?;
    Ok(value?)
}

fn parameter_set(algorithm: Algorithm) -> Attribute {
    let known = PARAMETER_SETS.iter().find(|(known, _)| *known == algorithm);
    Attribute::ParameterSet(known.expect("only ML-KEM keys get here").1.into())
}

const PRIVATE_KEY: [Attribute; 6] = [
    Attribute::Class(ObjectClass::PRIVATE_KEY),
    Attribute::KeyType(KeyType::ML_KEM),
    Attribute::Private(true),
    Attribute::Sensitive(true),
    Attribute::Extractable(false),
    Attribute::Decapsulate(true),
];

const SHARED_SECRET: [Attribute; 5] = [
    Attribute::Class(ObjectClass::SECRET_KEY),
    Attribute::KeyType(KeyType::GENERIC_SECRET),
    Attribute::Token(false),
    Attribute::Sensitive(false),
    Attribute::Extractable(true),
];

const SECRET_LEN: usize = 32;
const WITHHOLDS_SECRETS: &str = "the PKCS#11 token will not release shared secrets, as is usual in \
    FIPS mode; let it derive extractable secret keys, or use it for the master key only";
