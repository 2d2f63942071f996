//! What the self-test expects, worked out from vector files and never from this crate's output.
//!
//! ML-KEM uses the vectors of draft-ietf-hpke-pq and X-Wing the first of its draft; their rejection
//! secrets follow from the seed by the standards' formulas. The other sets use count 0.

use hex_literal::hex;

use crate::Algorithm::{self, *};

pub(super) struct Pinned {
    /// The random bytes of a published vector, or `None` for NIST's generator with its first seed.
    pub(super) coins: Option<&'static [u8]>,
    /// The bits to flip in the first byte of the ciphertext.
    pub(super) damage: u8,
    /// SHA-256(ciphertext ‖ secret ‖ secret of the damaged ciphertext).
    pub(super) digest: [u8; 32],
}

#[rustfmt::skip]
pub(super) fn answer(algorithm: Algorithm) -> Pinned {
    let standard = |coins, digest| Pinned { coins: Some(coins), damage: 0x01, digest };
    match algorithm {
        MlKem512 => standard(&hex!(
            "fcc790d47249f00165299da5ea7e8fc878913ad9487ea6f437039dd605cb032e"
            "4ed9054818b70b38fa139651fa80187a0f390d71af83d0661c76fb182c9fbd0c"
            "f98936e15de97b6ac920c54f4009166401f882220b8ef2df485f9c077d728ced"
        )[..], hex!("c58ee42c1adc05ec5e880dd703692ae74c000a5ddc16d3473b2ff240662391e6")),
        MlKem768 => standard(&hex!(
            "e3408aae322a3628a4d641c2690d4eb212fd66f369782f2dd22fa293476c6995"
            "7716be20e83920cd26a7710110a34ac3d5da7d90efdc9759812f5cf1a47e85bf"
            "4b3d28ac17e3aadfe767671928e6c0d26c346d4c7dfcf1db0994d131fd76aaba"
        )[..], hex!("cab040e0fd1a5024c9c74885de11d3acd04e9db2ba2c182e766b363663722acf")),
        MlKem1024 => standard(&hex!(
            "c58f733ea1245a7a54723c30dbf0837acdd7e93c188692523b53b132b993a25a"
            "f933368a76bbcbf1212e1d34d7128e32c387dc9b04a7ceb0e2b40e1e5769c57d"
            "0152bf3799ed0803b9ac3e62695c51065fe2cd4a18ff655fb3efe7399c404e19"
        )[..], hex!("4b2ae9cdc72b62704e3960680e659983ee60920310f3c638977c0db7a09ea6cd")),
        XWing => standard(&hex!(
            "7f9c2ba4e88f827d616045507605853ed73b8093f6efbc88eb1a6eacfa66ef26"
            "3cb1eea988004b93103cfb0aeefd2a686e01fa4a58e8a3639ca8a1e3f9ae57e2"
            "35b8cc873c23dc62b8d260169afa2f75ab916a58d974918835d25e6a435085b2"
        )[..], hex!("7e1a7930dcc69591500ce667ec1a9bfac176dc40e192e47402fc5149bb2a6e76")),
    }
}
