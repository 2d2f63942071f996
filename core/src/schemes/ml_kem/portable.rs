//! ML-KEM for the portable back end: libcrux, with the matrix expanded once for each key.

use zeroize::Zeroizing;

use super::{SEED_LEN, UNREDUCED_KEY, WRONG_HASH};
use crate::buffer::Rows;
use crate::kem::{Kem, Prepared};
use crate::random::draw;
use crate::{Backend, Error, Random, SharedSecret};

pub(crate) struct MlKem {
    expanded_len: usize,
    loaders: Loaders,
}

pub(crate) type PublicKey = Box<dyn Encapsulate>;
pub(crate) type PrivateKey = Box<dyn Decapsulate>;

pub(crate) trait Encapsulate: Send + Sync {
    fn encapsulate(&self, message: &[u8]) -> (Vec<u8>, SharedSecret);
}

pub(crate) trait Decapsulate: Send + Sync {
    fn decapsulate(&self, ciphertext: &[u8]) -> Zeroizing<[u8; 32]>;
    fn public_key(&self) -> Vec<u8>;
    fn expanded(&self) -> Zeroizing<Vec<u8>>;
}

impl Kem for MlKem {
    type Public = PublicKey;
    type Private = PrivateKey;

    fn generate(&self, _: Backend, random: &mut dyn Random) -> Result<Zeroizing<Vec<u8>>, Error> {
        draw(random, SEED_LEN)
    }

    fn load_public(&self, _: Backend, bytes: &[u8]) -> Result<PublicKey, Error> {
        (self.loaders.public)(bytes).ok_or(UNREDUCED_KEY)
    }

    fn load_private(
        &self,
        backend: Backend,
        bytes: &[u8],
    ) -> Result<(PrivateKey, Option<Vec<u8>>), Error> {
        let loaders = &self.loaders;
        let key = match bytes.try_into() {
            Ok(seed) => (loaders.seed)(seed),
            Err(_) => {
                // dk = dk_PKE ‖ ek ‖ H(ek) ‖ z, where ek is 32 bytes longer than dk_PKE.
                let hash_at = bytes.len() - 64;
                self.load_public(backend, &bytes[(hash_at - 32) / 2..hash_at])?;
                (loaders.expanded)(bytes).ok_or(WRONG_HASH)?
            }
        };
        let public_key = key.public_key();
        Ok((key, Some(public_key)))
    }

    fn encapsulate(
        &self,
        _: Backend,
        key: &PublicKey,
        random: &mut dyn Random,
    ) -> Result<(Vec<u8>, SharedSecret), Error> {
        Ok(key.encapsulate(&draw(random, 32)?))
    }

    fn decapsulate(&self, _: Backend, keys: &[&PrivateKey], ciphertexts: &[&[u8]]) -> Rows {
        Rows::build(keys.len(), 32, |i, secret| {
            secret.copy_from_slice(&*keys[i].decapsulate(ciphertexts[i]))
        })
    }

    fn expanded_len(&self) -> Option<usize> {
        Some(self.expanded_len)
    }

    fn expand(&self, key: &PrivateKey) -> Option<Zeroizing<Vec<u8>>> {
        Some(key.expanded())
    }
}

impl Prepared for PublicKey {
    fn memory_size(&self) -> usize {
        size_of_val(&**self)
    }
}

impl Prepared for PrivateKey {
    fn memory_size(&self) -> usize {
        size_of_val(&**self)
    }
}

/// The ways into one of libcrux's parameter sets, which share no trait.
struct Loaders {
    public: fn(&[u8]) -> Option<PublicKey>,
    seed: fn(&[u8; SEED_LEN]) -> PrivateKey,
    expanded: fn(&[u8]) -> Option<PrivateKey>,
}

/// Overwrites a libcrux value on drop; libcrux wipes nothing itself.
#[derive(Default)]
struct Wiped<T: Default>(T);

impl<T: Default> Drop for Wiped<T> {
    fn drop(&mut self) {
        self.0 = T::default();
        zeroize::optimization_barrier(&self.0);
    }
}

macro_rules! loaders {
    ($set:ident, $public:ident, $pair:ident) => {{
        // NEON is part of aarch64, so it needs no detection.
        #[cfg(target_arch = "aarch64")]
        use libcrux_ml_kem::$set::neon::{self as checks, unpacked};
        #[cfg(not(target_arch = "aarch64"))]
        use libcrux_ml_kem::$set::portable::{self as checks, unpacked};

        impl Encapsulate for unpacked::$public {
            fn encapsulate(&self, message: &[u8]) -> (Vec<u8>, SharedSecret) {
                let (ciphertext, secret) =
                    unpacked::encapsulate(self, message.try_into().expect(CHECKED));
                (
                    ciphertext.as_slice().to_vec(),
                    SharedSecret::new(&*Zeroizing::new(secret)),
                )
            }
        }

        impl Decapsulate for Wiped<unpacked::$pair> {
            fn decapsulate(&self, ciphertext: &[u8]) -> Zeroizing<[u8; 32]> {
                Zeroizing::new(unpacked::decapsulate(
                    &self.0,
                    &ciphertext.try_into().expect(CHECKED),
                ))
            }

            fn public_key(&self) -> Vec<u8> {
                unpacked::key_pair_serialized_public_key(&self.0)
                    .as_slice()
                    .to_vec()
            }

            fn expanded(&self) -> Zeroizing<Vec<u8>> {
                let mut expanded = Wiped::default();
                unpacked::key_pair_serialized_private_key_mut(&self.0, &mut expanded.0);
                Zeroizing::new(expanded.0.as_slice().to_vec())
            }
        }

        Loaders {
            public: |bytes| {
                let packed = bytes.try_into().expect(CHECKED);
                let mut key = Box::<unpacked::$public>::default();
                unpacked::unpacked_public_key(&packed, &mut key);
                checks::validate_public_key(&packed).then_some(key)
            },
            seed: |seed| {
                let mut key = Box::<Wiped<unpacked::$pair>>::default();
                unpacked::generate_key_pair_mut(*seed, &mut key.0);
                key
            },
            expanded: |bytes| {
                let packed = Wiped(bytes.try_into().expect(CHECKED));
                let mut key = Box::<Wiped<unpacked::$pair>>::default();
                unpacked::key_pair_from_private_mut(&packed.0, &mut key.0);
                checks::validate_private_key_only(&packed.0).then_some(key)
            },
        }
    }};
}

macro_rules! parameter_set {
    ($name:ident, $set:ident, $public:ident, $pair:ident, $expanded_len:literal) => {
        #[allow(non_local_definitions)]
        pub(crate) static $name: MlKem = MlKem {
            expanded_len: $expanded_len,
            loaders: loaders!($set, $public, $pair),
        };
    };
}

parameter_set!(
    ML_KEM_512,
    mlkem512,
    MlKem512PublicKeyUnpacked,
    MlKem512KeyPairUnpacked,
    1632
);
parameter_set!(
    ML_KEM_768,
    mlkem768,
    MlKem768PublicKeyUnpacked,
    MlKem768KeyPairUnpacked,
    2400
);
parameter_set!(
    ML_KEM_1024,
    mlkem1024,
    MlKem1024PublicKeyUnpacked,
    MlKem1024KeyPairUnpacked,
    3168
);

const CHECKED: &str = "lengths are checked before a scheme is called";
