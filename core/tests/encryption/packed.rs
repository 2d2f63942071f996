//! Keys with a seed for A, and packed ciphertexts.

use kemd_core::encryption::danger_cpa::{self, additive};
use kemd_core::encryption::{DecryptionKey, EncryptionKey, Parameters};
use kemd_core::{Backend, Error};

use crate::{header, pair, random, round_trip};

#[test]
fn sizes_are_the_submissions() {
    /// Of S, the public key and a ciphertext.
    fn sizes<Kind>(parameters: Parameters<Kind>) -> [usize; 3] {
        let (private, ciphertext) = round_trip(parameters);
        let public_len = private.public_key().len();
        [
            private.to_bytes().len() - public_len,
            public_len - header(parameters).len(),
            ciphertext.len(),
        ]
    }
    // Tables 12 and 14.
    assert_eq!(sizes(danger_cpa::lizard_32_packed()), [3_840, 46_368, 576]);
    assert_eq!(
        sizes(additive::parameters_packed()),
        [52_224, 524_320, 1 + 1_876]
    );

    for (parameters, m, n) in [
        (danger_cpa::lizard_classical(), 840, 544),
        (danger_cpa::lizard_recommended(), 940, 608),
        (danger_cpa::lizard_paranoid(), 1450, 736),
        (danger_cpa::lizard_smartphone(), 960, 608),
    ] {
        assert_eq!(parameters.message_len(), 32);
        assert_eq!(sizes(parameters), [64 * n, 32 + 512 * m, n + 256]);
    }
}

/// Follows `docs/library.md` from a packed key to a released one, with another SHAKE.
#[test]
fn a_packed_key_is_the_released_scheme_in_fewer_bytes() {
    let (packed, released) = (danger_cpa::lizard_32_packed(), danger_cpa::lizard_32());
    let (private, public) = pair(packed);
    let stored = private.to_bytes();
    let (s, rest) = stored[header(packed).len()..].split_at(3_840);
    let (seed, b) = rest.split_at(32);

    let mut full = header(released);
    full.extend(fields(s, 2).map(|entry| [0, 1, 2, 0xff][usize::from(entry)]));
    full.extend([0; 4]);
    for row in 0..724u16 {
        let words = libcrux_sha3::shake128::<{ 2 * 480 }>(&[seed, &row.to_le_bytes()].concat());
        let words = words.as_chunks().0.iter();
        full.extend(words.flat_map(|&word| (u16::from_le_bytes(word) << 5).to_be_bytes()));
    }
    full.extend(b);
    let full = DecryptionKey::from_bytes(released, Backend::detect(), &full).unwrap();
    let full_public = EncryptionKey::from_bytes(released, Backend::detect(), &full.public_key());

    let ciphertext = public.encrypt(b"four", &mut random()).unwrap();
    let unpacked =
        Vec::from_iter(fields(&ciphertext, 9).flat_map(|entry| (entry << 7).to_be_bytes()));
    assert_eq!(
        full_public
            .unwrap()
            .encrypt(b"four", &mut random())
            .unwrap(),
        unpacked
    );
    assert_eq!(*full.decrypt(&unpacked).unwrap(), b"four");
}

#[test]
fn malformed_keys_are_refused_with_the_cause() {
    let (parameters, backend) = (danger_cpa::lizard_32_packed(), Backend::detect());
    let key = pair(parameters).0;
    let private = |bytes: &[u8]| refusal(DecryptionKey::from_bytes(parameters, backend, bytes));
    let public = |bytes: &[u8]| refusal(EncryptionKey::from_bytes(parameters, backend, bytes));

    for (at, byte) in [(0, 0b1000_0000), (1_000, 0b0010_0000), (3_839, 0b10)] {
        let mut bytes = key.to_bytes();
        bytes[header(parameters).len() + at] = byte;
        assert_eq!(
            private(&bytes),
            "malformed private key: an entry of S is not 0, 1 or -1"
        );
    }
    for at in [33, 46_367] {
        let mut bytes = key.public_key();
        bytes[header(parameters).len() + at] |= 0x10;
        assert_eq!(
            public(&bytes),
            "malformed public key: an unused low bit is set"
        );
    }
    assert_eq!(
        public(&key.public_key()[..header(parameters).len() + 31]),
        "wrong public key length for lizard-32-packed: expected 46368 bytes, got 31"
    );
    assert_eq!(
        private(&key.public_key()),
        "wrong private key length for lizard-32-packed: expected 50208 bytes, got 46368"
    );
    let released = pair(danger_cpa::lizard_32()).0;
    for bytes in [&[][..], &released.public_key()] {
        assert!(public(bytes).contains("its first line does not name"));
        assert!(private(bytes).contains("its first line does not name"));
    }
}

#[test]
fn ciphertexts_of_the_two_forms_do_not_mix() {
    let (private, public) = pair(additive::parameters_packed());
    let packed = public.encrypt(&[1; 32], &mut random()).unwrap();
    let unpacked = vec![0; additive::parameters().ciphertext_len()];
    let packed_but = |got| {
        format!(
            "wrong ciphertext length for lizard-additive-packed: expected 1877 bytes, got {got}"
        )
    };
    assert_eq!(refusal(private.decrypt(&unpacked)), packed_but(2145));
    assert_eq!(refusal(additive::add(&packed, &unpacked)), packed_but(2145));
    assert_eq!(
        refusal(additive::add(&packed[1..], &packed)),
        packed_but(1876)
    );
    assert_eq!(refusal(additive::add(&packed, &[])), packed_but(0));
    assert_eq!(refusal(additive::additions(&[])), packed_but(0));
    assert_eq!(
        refusal(additive::add(&unpacked, &packed)),
        "wrong ciphertext length for lizard-additive: expected 2145 bytes, got 1877"
    );
}

fn refusal<T>(outcome: Result<T, Error>) -> String {
    outcome.err().unwrap().to_string()
}

/// Cuts bytes into fields of `width` bits, high bit first.
fn fields(bytes: &[u8], width: usize) -> impl Iterator<Item = u16> {
    let bit = |at: usize| u16::from(bytes[at / 8] >> (7 - at % 8) & 1);
    (0..8 * bytes.len())
        .step_by(width)
        .map(move |start| (start..start + width).fold(0, |field, at| field << 1 | bit(at)))
}
