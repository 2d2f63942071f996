//! Sealed RLizard and Lizard keys, through the running service.

use kemd_core::{Algorithm, Backend, DecapsulationKey, EncapsulationKey, SystemRandom};
use memchr::memmem;

use super::board::{Board, fitted};
use crate::cli::output;
use crate::harness::Kemd;

#[test]
#[ignore = "needs the simulated card"]
fn sealed_ring_keys_answer_as_the_software_does() {
    let office = Kemd::new();
    let board = Board::new(&office, "card").enrolled(&office, "domain");
    let sets = [
        "rlizard-cat1",
        "rlizard-cat3-n1024",
        "rlizard-cat3-n2048",
        "rlizard-cat5",
    ];
    let kemd = compare_with_software(&office, board, &sets);

    let refused = kemd.run(&create(MATRIX), b"");
    let message = String::from_utf8(refused.stderr).unwrap();
    assert!(
        message.contains(&format!("does not support {MATRIX}")),
        "{message}"
    );
}

#[test]
#[ignore = "needs the simulated card"]
fn a_sealed_matrix_key_answers_as_the_software_does() {
    let office = Kemd::new();
    let board = Board::with_matrix(&office, "card").enrolled(&office, "domain");
    let kemd = compare_with_software(&office, board, &[MATRIX]);

    // Only a key that was born on a card has a seed for A.
    let line = format!("key create held --algorithm {MATRIX} --placement card");
    let message = String::from_utf8(kemd.run(&line, b"").stderr).unwrap();
    assert!(
        message.contains(&format!("does not support {MATRIX}")),
        "{message}"
    );
}

/// Makes a sealed key of each set. The software's copy comes from a backup, with the domain key.
fn compare_with_software(office: &Kemd, board: Board, sets: &[&str]) -> Kemd {
    let board = board.tapped();
    let kemd = fitted(office.replica(), &[&board]).started();
    for set in sets {
        kemd.ctl(&create(set));
    }
    kemd.ctl("backup recovery-key --out recovery.pem");
    kemd.ctl("master-key rotate --yes");
    kemd.ctl("backup create --out backup");
    let [backup, key, domain] =
        ["backup", "recovery.pem", "domain"].map(|it| office.path(it).display().to_string());
    let copy = Kemd::new();
    copy.ctl(&format!(
        "--yes backup restore {backup} --recovery-key {key} --unseal {domain}"
    ));

    let keys = copy.opened_keys();
    assert_eq!(keys.len(), sets.len());
    for key in keys {
        let (algorithm, backend): (Algorithm, _) = (key.name.parse().unwrap(), Backend::detect());
        let software = DecapsulationKey::from_bytes(algorithm, backend, &key.private_key).unwrap();
        let served = output(
            &kemd,
            &format!("key public {algorithm} --format raw --out -"),
            b"",
        );
        let sender = EncapsulationKey::from_bytes(algorithm, backend, &served).unwrap();
        let (mut ciphertext, sent) = sender.encapsulate(&mut SystemRandom).unwrap();
        let line = format!("decapsulate {algorithm} --version 1 --secret-out -");
        assert_eq!(output(&kemd, &line, &ciphertext), sent.as_bytes());

        ciphertext[2] ^= 1;
        let rejection = software.decapsulate(&ciphertext).unwrap();
        assert_ne!(rejection.as_bytes(), sent.as_bytes());
        assert_eq!(output(&kemd, &line, &ciphertext), rejection.as_bytes());

        // A stored key ends with t, for a ring one more byte, and the public key. Of those, the
        // bus must have seen only the last.
        let (secret, public) = key
            .private_key
            .split_at(key.private_key.len() - served.len());
        let bus = board.transcript();
        let crossed = |piece: &[u8]| memmem::find(&bus, piece).is_some();
        assert!(!crossed(&secret[secret.len() - 17..][..16]));
        assert!(crossed(&public[public.len() - 16..]));
    }
    kemd
}

fn create(set: &str) -> String {
    format!("key create {set} --algorithm {set} --placement sealed")
}

const MATRIX: &str = "lizard-cat1-n536";
