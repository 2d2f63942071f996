//! Searches the bus and the server's memory for a sealed key, and for host-held keys as controls.

use std::collections::BTreeSet;

use kemd_core::{Algorithm, Backend, DecapsulationKey};
use kemd_formats::text;
use memchr::memmem;

use super::board::{Board, fitted};
use crate::harness::{Kemd, Process, Sample};

#[tokio::test]
#[ignore = "needs the simulated card, and root to read a process that is not dumpable"]
async fn neither_the_bus_nor_the_server_ever_holds_a_sealed_key() {
    let office = Kemd::new();
    let board = Board::new(&office, "card")
        .enrolled(&office, "domain")
        .tapped();
    // A poll would unload the keys that have just changed.
    let kemd = office.replica().with("store.poll_interval", "100s");
    let kemd = fitted(kemd, &[&board]).started();
    let client = kemd.client().await;
    for placement in ["sealed", "card", "software"] {
        kemd.ctl(&format!(
            "key create {placement} --algorithm ml-kem-768 --placement {placement}"
        ));
    }
    kemd.ctl("backup recovery-key --out recovery.pem");
    kemd.ctl("master-key rotate --yes");
    kemd.ctl("backup create --out backup");
    let keys = secrets_in_backup(&office);
    for placement in ["sealed", "card", "software"] {
        assert_eq!(
            Sample::of(&client, placement).await.outcome(&client).await,
            "OK"
        );
    }

    let (mut server, mut simulator) = (Vec::new(), Vec::new());
    for process in Process(kemd.pid()).family() {
        match process.field("Name").unwrap().as_str() {
            "kemd-card-sim" => simulator = process.memory(),
            _ => server.extend(process.memory()),
        }
    }
    let bus = board.transcript();
    let found = |name: &str, place: &[u8]| {
        let (_, key) = keys.iter().find(|(its, _)| its == name).unwrap();
        (holds_seed(place, key), holds_polynomial(place, key))
    };
    assert_eq!(found("sealed", &bus), (false, false));
    assert_eq!(found("sealed", &server), (false, false));
    let domain = text::pem_blocks(&std::fs::read(office.path("domain")).unwrap()).unwrap();
    let domain_key = &domain[0].contents[1..33];
    assert!(!holds(&bus, domain_key) && !holds(&server, domain_key));

    assert!(found("card", &bus).0 && found("card", &server).0);
    assert_eq!(found("software", &server), (true, true));
    // The simulator stands for the card, and isolates nothing.
    assert_eq!(found("sealed", &simulator), (true, true));
    assert!(holds(&simulator, domain_key));
}

/// Unseals a copy, as only the holder of the domain key can.
fn secrets_in_backup(office: &Kemd) -> Vec<(String, DecapsulationKey)> {
    let [backup, key, domain] =
        ["backup", "recovery.pem", "domain"].map(|it| office.path(it).display().to_string());
    let copy = Kemd::new();
    copy.ctl(&format!(
        "--yes backup restore {backup} --recovery-key {key} --unseal {domain}"
    ));
    let keys = copy.opened_keys().into_iter().map(|opened| {
        let key = DecapsulationKey::from_bytes(
            Algorithm::MlKem768,
            Backend::detect(),
            &opened.private_key,
        );
        (opened.name, key.unwrap())
    });
    keys.collect()
}

fn holds(place: &[u8], piece: &[u8]) -> bool {
    memmem::find(place, piece).is_some()
}

/// Any eight bytes of d or z.
fn holds_seed(place: &[u8], key: &DecapsulationKey) -> bool {
    key.to_bytes().chunks(8).any(|piece| holds(place, piece))
}

/// Part of ŝ: as FIPS 203 encodes it, as the card's rows, or as 16-bit integers in any order.
fn holds_polynomial(place: &[u8], key: &DecapsulationKey) -> bool {
    let expanded = key.expanded_bytes().unwrap();
    expanded[..3 * 384].chunks(384).any(|encoded| {
        let rows = [&encoded[..6], &[0; 2], &encoded[6..12]].concat();
        holds(place, &encoded[..12]) || holds(place, &rows) || holds_coefficients(place, encoded)
    })
}

/// Sixteen in a row, most of them different. By chance that is below 2^-50 at each place.
fn holds_coefficients(place: &[u8], encoded: &[u8]) -> bool {
    let mut is_coefficient = [false; Q as usize];
    for &[a, b, c] in encoded.as_chunks().0 {
        let pair = u32::from_le_bytes([a, b, c, 0]) as usize;
        (is_coefficient[pair & 0xfff], is_coefficient[pair >> 12]) = (true, true);
    }
    let matches = |word: &[u8; 2]| is_coefficient[i16::from_le_bytes(*word).rem_euclid(Q) as usize];
    let mut runs = place.as_chunks().0.split(|word| !matches(word));
    runs.any(|run| run.len() >= 16 && BTreeSet::from_iter(run).len() >= 14)
}

const Q: i16 = 3329;
