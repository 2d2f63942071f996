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
    let research = |damage, digest| Pinned { coins: None, damage, digest };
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
        RLizardCat1 => research(0x80, hex!("a585b5c2c85da38549e1e01224a87e05fddcb5279effed1718c8c9b97ece526e")),
        RLizardCat3N1024 => research(0x80, hex!("c9032417978d5cf81512115f5f9a36446f9b890e60c36250043c0c157a23f09b")),
        RLizardCat3N2048 => research(0x80, hex!("767d52b026db8ef1fbef7748d67fd2da9bbd116dd91846ab1455b11e022cabc4")),
        RLizardCat5 => research(0x80, hex!("a3ddf201d46f9e4f4aeddf48ff89fe165b2daf0545a38fe2b400f653d4d5a886")),
        LizardCat1N536 => research(0x80, hex!("29389d2ae7e0af5592709c78d960ef38e50e7ffaa71057c643567f9d1349873e")),
        LizardCat1N663 => research(0x80, hex!("26c0fcb48de9530ed549cac697406d83898ff9130f2f73bb5e9ac4a984451cbf")),
        LizardCat3N816 => research(0x80, hex!("a778e452c60ebe824d8df3b701fbf0578cf29442ec611e7473306861c0d89b46")),
        LizardCat3N952 => research(0x80, hex!("4926295e13881f79ca98fecb6928bee58cd63d469fd87d868d4054e1d643172c")),
        LizardCat5N1088 => research(0x80, hex!("78bef739bec238ff01dcf567427235db1f2cc0161721d487a9645d0bfb947374")),
        LizardCat5N1300 => research(0x80, hex!("c604181ba1d64c0f66f7600a74d84584f5387f860059f18405d7ce61da183406")),
        Lac128V2 => research(0x01, hex!("b6be0b83d8326398fefe24d29d4821b7cb6704c1c240d20f2a2ee7e9e415a8e5")),
        Lac192V2 => research(0x01, hex!("7b6c6994b0588b9ae8f6a8a2b3ec87c833ef3442759231ae2bb3ca7d7df0faef")),
        Lac256V2 => research(0x01, hex!("2a97417278f184e89019ca6c2f8b914ea51829a39024597c7dc3b8cfe0cf6100")),
        Tiger128 => research(0x02, hex!("8c7fb6969b75a74196fc722cda8e93fe82bddc68d1ffa207dae7bff316f96ed5")),
        Tiger192 => research(0x02, hex!("589a5a116c3c7d7ddc324c7bc94c6a49893f504a2dfede87e6f4456e85301f6d")),
        Tiger256 => research(0x02, hex!("0bea192a4d9e4e1392e32f68b90d92a7ac425bc622058c5a27ce419a1e96f212")),
        LizarMongComfort => research(0x04, hex!("95a2e0a6ca696d26878ce0f37431daca9e7d4aba1d43458ab3b4d4b649fa596d")),
        LizarMongStrong => research(0x04, hex!("1aff571673e81f735706eb06d94f8f4169d570963e917c0dc37c53d4184cc484")),
    }
}
