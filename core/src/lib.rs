//! Constant-time post-quantum key encapsulation: ML-KEM, X-Wing, Lizard, RLizard, LAC, LizarMong
//! and TiGER behind one interface. Nothing here is certified or audited.
//!
//! ```
//! use kemd_core::{Algorithm, Backend, DecapsulationKey, EncapsulationKey, SystemRandom};
//!
//! let (algorithm, backend) = (Algorithm::MlKem768, Backend::detect());
//! let private = DecapsulationKey::generate(algorithm, backend, &mut SystemRandom)?;
//!
//! let public = EncapsulationKey::from_bytes(algorithm, backend, private.public_key())?;
//! let (ciphertext, sent) = public.encapsulate(&mut SystemRandom)?;
//!
//! let received = private.decapsulate(&ciphertext)?;
//! assert_eq!(sent.as_bytes(), received.as_bytes());
//! # Ok::<(), kemd_core::Error>(())
//! ```

#![forbid(unsafe_code)]

mod algorithm;
mod backend;
mod buffer;
mod catalog;
mod codes;
mod ct;
#[cfg(feature = "encryption")]
pub mod encryption;
mod error;
mod guard;
pub mod kat;
mod kem;
mod kernels;
mod keys;
pub mod lizarmong;
mod random;
mod schemes;
mod secret;
#[cfg(test)]
mod testing;

pub use algorithm::{Algorithm, AlgorithmInfo, Status};
pub use backend::Backend;
pub use error::Error;
pub use keys::{DecapsulationKey, EncapsulationKey, decapsulate_mixed};
pub use random::{Random, SystemRandom};
pub use secret::SharedSecret;
pub use zeroize::Zeroizing;
