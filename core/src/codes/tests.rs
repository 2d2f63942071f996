use super::bch;
use super::xef::Xef;
use crate::testing::{Seeded, backends, bytes, cases, vectors};

/// Flips `errors` distinct bits among the first `span`; `order` is 7 for high bit first, else 0.
fn damage(random: &mut Seeded, word: &[u8], span: usize, order: usize, errors: usize) -> Vec<u8> {
    let (mut received, mut places) = (word.to_vec(), (0..span).collect::<Vec<_>>());
    // Every other pattern is a burst, as the schemes' errors tend to be.
    if random.below(2) == 0 {
        places.rotate_left(random.below(span));
        places.truncate(2 * errors);
    }
    for _ in 0..errors {
        let bit = places.swap_remove(random.below(places.len())) ^ order;
        received[bit / 8] ^= 1 << (bit % 8);
    }
    received
}

#[test]
fn xef_corrects_every_tried_pattern_up_to_its_capacity() {
    let mut random = Seeded(1);
    for code in [Xef::Xe3, Xef::Xe5] {
        let len = code.message_len();
        for trial in 0..20_000 {
            let (message, mut word, mut decoded) =
                (random.bytes(len), vec![0; 2 * len], vec![0; len]);
            code.encode(&message, &mut word);
            code.decode(
                &damage(
                    &mut random,
                    &word,
                    16 * len,
                    0,
                    trial % (code.capacity() + 1),
                ),
                &mut decoded,
            );
            assert_eq!(decoded, message, "trial {trial}");
        }
    }
}

#[test]
fn bch_corrects_every_tried_pattern_up_to_its_capacity() {
    let mut random = Seeded(2);
    for backend in backends() {
        for trial in 0..4_200 {
            let (mut word, mut decoded) = (random.bytes(bch::WORD_LEN), [0; 32]);
            bch::encode(backend, &mut word);
            bch::decode(
                backend,
                &damage(&mut random, &word, 435, 7, trial % (bch::T + 1)),
                &mut decoded,
            );
            assert_eq!(
                decoded,
                word[1..bch::DATA_LEN],
                "trial {trial} on {backend}"
            );
        }
    }
}

#[test]
#[ignore = "needs the vector files in KEM_VECTORS"]
fn xef_matches_its_vectors() {
    for (code, file) in [
        (Xef::Xe3, "tiger/xe3.json"),
        (Xef::Xe5, "tiger/xe5.json"),
        (Xef::Xe5, "lizarmong/xe5.json"),
    ] {
        for case in cases(&vectors(file), "cases") {
            let (mut word, mut decoded) =
                (vec![0; 2 * code.message_len()], vec![0; code.message_len()]);
            code.encode(&bytes(case, "message"), &mut word);
            assert_eq!(word, bytes(case, "codeword"));
            code.decode(&bytes(case, "received"), &mut decoded);
            assert_eq!(decoded, bytes(case, "decoded"));
        }
    }
}

#[test]
#[ignore = "needs the vector files in KEM_VECTORS"]
fn bch_matches_its_vectors() {
    let file = vectors("lac/bch.json");
    let v2: Vec<_> = cases(&file, "cases")
        .iter()
        .filter(|case| case["set"].as_str().unwrap().ends_with("v2"))
        .collect();
    assert!(v2.iter().any(|case| case["zero_discrepancy"] == true));
    for backend in backends() {
        for case in &v2 {
            let data = bytes(case, "data");
            let (mut word, mut decoded) = (data.clone(), [0; 32]);
            word.resize(bch::WORD_LEN, 0);
            bch::encode(backend, &mut word);
            assert_eq!(word, bytes(case, "word"));
            bch::decode(backend, &bytes(case, "received"), &mut decoded);
            assert_eq!(decoded, data[1..]);
        }
    }
}
