//! The card gives the right secrets.

use std::{env, fs};

use kemd_core::kat::NistRandom;
use kemd_core::{Backend, DecapsulationKey, Random};
use kemd_hsm_driver::{Driver, Item, conformance};
use serde_json::Value;

use crate::rig::Rig;

#[test]
#[ignore = "needs the simulated card"]
fn one_card_conforms() {
    conformance::run(&Rig::new(1).driver).unwrap();
}

#[test]
#[ignore = "needs the simulated card"]
fn two_cards_conform() {
    conformance::run(&Rig::new(2).driver).unwrap();
}

#[test]
#[ignore = "needs the simulated card and the vector folder"]
fn the_submitters_vectors_pass_with_their_rejections() {
    let folder = env::var("KEM_VECTORS").expect("the vector folder");
    let cases = |name: String| {
        let file: Value = serde_json::from_slice(&fs::read(name).unwrap()).unwrap();
        file["cases"].as_array().unwrap().clone()
    };
    let bytes = |value: &Value| hex::decode(value.as_str().unwrap()).unwrap();

    let rig = Rig::new(1);
    let algorithms = &rig.driver.capabilities().algorithms;
    assert_eq!(algorithms.len(), 7);
    for &algorithm in algorithms.iter().filter(|it| it.name().contains("lizard")) {
        let valid = cases(format!("{folder}/lizard/{algorithm}.json"));
        let rejected = cases(format!("{folder}/lizard/reject/{algorithm}.json"));
        let mut checked = 0;
        for case in &valid {
            let mut expected = vec![(bytes(&case["ct"]), bytes(&case["ss"]))];
            for entry in rejected
                .iter()
                .filter(|entry| entry["seed"] == case["seed"])
            {
                for rejection in entry["rejections"].as_array().unwrap() {
                    let mut ciphertext = bytes(&case["ct"]);
                    let offset = rejection["offset"].as_u64().unwrap() as usize;
                    ciphertext[offset] ^= rejection["xor"].as_u64().unwrap() as u8;
                    expected.push((ciphertext, bytes(&rejection["ss"])));
                }
            }

            let stored = [bytes(&case["sk"]), bytes(&case["pk"])].concat();
            let key = DecapsulationKey::from_bytes(algorithm, Backend::PORTABLE, &stored);
            let handle = rig.load(key.unwrap()).handle;
            for (ciphertext, secret) in &expected {
                let result = rig
                    .driver
                    .decapsulate(&[Item { handle, ciphertext }])
                    .remove(0);
                assert_eq!(result.unwrap().as_bytes(), secret, "{algorithm}");
                checked += 1;
            }
        }
        assert!(checked > valid.len(), "{algorithm} has no rejections");
        println!(
            "{algorithm}: {} vectors, {} rejections",
            valid.len(),
            checked - valid.len()
        );
    }
}

#[test]
#[ignore = "needs the simulated card"]
fn random_keys_and_ciphertexts_agree_with_the_software() {
    let rig = Rig::new(1);
    let mut random = NistRandom::new(&[7; 48]);
    for &algorithm in &rig.driver.capabilities().algorithms {
        for _ in 0..8 {
            let key = rig.generate(algorithm, &mut random);
            let mut batch: Vec<_> = (0..10)
                .map(|_| (&key, key.encapsulate(&mut random)))
                .collect();
            random.fill(&mut batch[0].1).unwrap();
            for (_, ciphertext) in &mut batch[1..5] {
                let mut choice = [0; 4];
                random.fill(&mut choice).unwrap();
                let bit = u32::from_le_bytes(choice) as usize % (8 * ciphertext.len());
                ciphertext[bit / 8] ^= 1 << (bit % 8);
            }
            assert_eq!(rig.failures(&batch), 0, "{algorithm}");
        }
    }
    println!("agrees with the {} back end", Backend::detect().name());
}
