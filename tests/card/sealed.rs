//! Sealed keys, through the running service.

use std::fs;
use std::process::Command;

use kemd_core::{Algorithm, Backend, DecapsulationKey, SystemRandom};
use kemd_formats::keys::{PublicKeyFormat, encode_public_key};
use kemd_formats::{Fingerprint, text};
use rustix::process::Signal;
use serde_json::json;

use super::board::{Board, fitted};
use super::status;
use crate::cli::output;
use crate::harness::{Kemd, Process, Sample, eventually};

#[tokio::test]
#[ignore = "needs the simulated card and OpenSSL 3.5"]
async fn what_openssl_encapsulated_opens_on_a_second_card_and_after_a_restore() {
    let office = Kemd::new();
    let [first, second] =
        ["first", "second"].map(|it| Board::new(&office, it).enrolled(&office, "domain"));
    let maker = fitted(office.replica(), &[&first]).started();
    let names = ["ml-kem-512", "ml-kem-768", "ml-kem-1024"];
    for name in names {
        maker.ctl(&format!(
            "key create {name} --algorithm {name} --placement sealed"
        ));
        maker.ctl(&format!("key public {name} --format pem --out {name}.pem"));
        let line =
            format!("pkeyutl -encap -pubin -inkey {name}.pem -out {name}.ct -secret {name}.ss");
        let mut openssl = Command::new("openssl");
        openssl.args(line.split(' ')).current_dir(office.path(""));
        assert!(openssl.status().unwrap().success());
    }
    let serves = |kemd: &Kemd| {
        for name in names {
            let [ciphertext, sent] =
                ["ct", "ss"].map(|it| fs::read(office.path(&format!("{name}.{it}"))).unwrap());
            let line = format!("decapsulate {name} --version 1 --secret-out -");
            assert_eq!(output(kemd, &line, &ciphertext), sent);
        }
    };
    let serves_on_its_card = async |kemd: &Kemd| {
        serves(kemd);
        assert_eq!(status(&kemd.client().await).await.decapsulations, 3);
    };
    serves_on_its_card(&maker).await;
    maker.ctl("backup recovery-key --out recovery.pem");
    maker.ctl("master-key rotate --yes");
    maker.ctl("backup create --out backup");
    drop(maker);
    serves_on_its_card(&fitted(office.replica(), &[&second]).started()).await;

    let path = |name| office.path(name).display().to_string();
    let backup = format!("{} --recovery-key {}", path("backup"), path("recovery.pem"));
    let mut restored = fitted(Kemd::new(), &[&second]);
    restored.ctl(&format!("--yes backup restore {backup}"));
    restored.start();
    serves_on_its_card(&restored).await;

    // Offline, the domain key vouches for the keys, and frees them if every card is lost.
    let vouched = office.ctl(&format!("backup verify {backup} --domain domain"))["sealed"].take();
    assert_eq!(vouched.as_array().unwrap().len(), names.len());
    let served = restored.ctl(&format!(
        "key public {}",
        vouched[0]["name"].as_str().unwrap()
    ));
    assert_eq!(vouched[0]["fingerprint"], served["fingerprint"]);
    office.ctl("card domain --out other");
    let doubt = refusal(&office, &format!("backup verify {backup} --domain other"));
    assert!(doubt.contains("sealed in another domain"), "{doubt}");
    let mut cardless = Kemd::new();
    cardless.ctl(&format!(
        "--yes backup restore {backup} --unseal {}",
        path("domain")
    ));
    cardless.start();
    serves(&cardless);
    cardless.ctl("backup recovery-key --out recovery.pem");
    cardless.ctl("backup create --out backup");
    let line = format!(
        "backup verify backup --recovery-key recovery.pem --domain {}",
        path("domain")
    );
    assert!(refusal(&cardless, &line).contains("no sealed key"));
}

#[tokio::test]
#[ignore = "needs the simulated card"]
async fn a_sealed_key_works_only_on_a_card_of_its_domain() {
    let office = Kemd::new();
    let old = Board::new(&office, "old").enrolled(&office, "old-domain");
    let new = Board::new(&office, "new").enrolled(&office, "new-domain");
    let maker = fitted(office.replica(), &[&old]).started();
    maker.ctl(CREATE);
    let first = Sample::of(&maker.client().await, "k").await;
    for (line, cause) in [
        (
            "key create x --algorithm x-wing --placement sealed",
            "does not support x-wing",
        ),
        (
            "key import x --algorithm ml-kem-768 --in seed --placement sealed",
            "born on a card",
        ),
        (
            "key import k --algorithm ml-kem-768 --in seed --new-version",
            "born on a card",
        ),
    ] {
        maker.write("seed", "ab".repeat(64));
        let message = refusal(&maker, line);
        assert!(message.contains(cause), "{message}");
    }
    drop(maker);

    // With a card of each domain, old versions go to the one and new ones come from the other.
    let both = fitted(office.replica(), &[&new, &old]).started();
    both.ctl("key rotate k");
    let client = both.client().await;
    let second = Sample::of(&client, "k").await;
    for _ in 0..3 {
        assert_eq!(
            [first.outcome(&client).await, second.outcome(&client).await],
            ["OK"; 2]
        );
    }
    drop(both);

    let only_new = fitted(office.replica(), &[&new]).started();
    let client = only_new.client().await;
    assert_eq!(second.outcome(&client).await, "OK");
    let error = client.call(first.request.clone()).await.unwrap_err();
    assert!(error.to_string().contains("no ticket for that"), "{error}");

    // It never falls back, but can be destroyed without a card.
    let cardless = office.replica().started();
    assert_eq!(
        second.outcome(&cardless.client().await).await,
        "PLACEMENT_UNAVAILABLE"
    );
    cardless.ctl("--yes key destroy k --version 1 --delay 0s");
    eventually("it is destroyed", async || {
        cardless
            .ctl("key show k --version 1")
            .to_string()
            .contains("destroyed")
    })
    .await;
}

#[tokio::test]
#[ignore = "needs the simulated card"]
async fn a_card_that_cannot_seal_says_why_and_serves_other_keys() {
    let office = Kemd::new();
    let boards = ["altered", "replaced", "blank", "stuck"]
        .map(|it| Board::new(&office, it).enrolled(&office, "domain"));
    let [altered, replaced, blank, stuck] = &boards;
    let mut ticket = text::pem_blocks(&fs::read(altered.ticket()).unwrap())
        .unwrap()
        .remove(0);
    ticket.contents[100] ^= 1;
    fs::write(
        altered.ticket(),
        text::encode_pem(&ticket.label, &ticket.contents),
    )
    .unwrap();
    fs::write(replaced.file("kemd-card-sim.secret"), [1; 32]).unwrap();
    fs::remove_file(blank.file("kemd-card-sim.secret")).unwrap();
    fs::write(stuck.file("kemd-card-sim.entropy"), [0]).unwrap();

    let kemd = fitted(office.replica(), &boards.each_ref()).started();
    let message = refusal(&kemd, CREATE);
    for cause in [
        "card0: the ticket was altered",
        "card1: no ticket is for its identity",
        "card2: it has no device secret",
        "card3: the entropy source has failed",
    ] {
        assert!(message.contains(cause), "{message}");
    }
    kemd.ctl("key create held --algorithm ml-kem-768 --placement card");
    let client = kemd.client().await;
    assert_eq!(
        Sample::of(&client, "held").await.outcome(&client).await,
        "OK"
    );
    drop(kemd);

    // Another card makes the keys, and the one without entropy still uses them.
    let sound = Board::new(&office, "sound").enrolled(&office, "domain");
    fitted(office.replica(), &[stuck, &sound])
        .started()
        .ctl(CREATE);
    let kemd = fitted(office.replica(), &[stuck]).started();
    let client = kemd.client().await;
    assert_eq!(Sample::of(&client, "k").await.outcome(&client).await, "OK");
}

#[tokio::test]
#[ignore = "needs the simulated card"]
async fn a_reset_fails_the_command_by_name_and_the_card_is_enrolled_again() {
    let office = Kemd::new();
    let board = Board::new(&office, "card").enrolled(&office, "domain");
    let kemd = fitted(office.replica(), &[&board]).started();
    kemd.ctl(CREATE);
    let client = kemd.client().await;
    let sample = Sample::of(&client, "k").await;
    assert_eq!(sample.outcome(&client).await, "OK");

    // The reset takes effect at the next transfer, which is nearly always the command's.
    eventually("a new key is refused for the reset", async || {
        if let Some(simulator) = Process(kemd.pid()).find("kemd-card-sim") {
            simulator.signal(Signal::USR1);
        }
        let reply = kemd.http().post("/v1/keys/k/rotate", json!({})).await;
        reply.json().to_string().contains("card0: it was reset")
    })
    .await;
    eventually("the card is back", async || {
        let card = status(&client).await;
        card.resets > 0 && card.healthy
    })
    .await;
    assert_eq!(sample.outcome(&client).await, "OK");
    kemd.ctl("key rotate k");
}

#[test]
fn a_stored_sealed_key_opens_with_its_domain_key() {
    let mut kemd = restored_fixture("--unseal domain.pem");
    serves_fixture(&mut kemd);
}

#[test]
#[ignore = "needs the simulated card"]
fn a_stored_sealed_key_and_ticket_open_on_their_card() {
    let kemd = restored_fixture("");
    let board = Board::new(&kemd, "card");
    fs::copy(
        format!("{FIXTURE}/device-secret"),
        board.file("kemd-card-sim.secret"),
    )
    .unwrap();
    fs::copy(format!("{FIXTURE}/ticket.pem"), board.ticket()).unwrap();
    serves_fixture(&mut fitted(kemd, &[&board]));
}

#[test]
fn tickets_and_domain_keys_are_checked_before_any_card_is_touched() {
    let mut kemd = Kemd::new();
    let identity =
        DecapsulationKey::generate(Algorithm::MlKem1024, Backend::detect(), &mut SystemRandom);
    let identity = identity.unwrap().public_key().to_vec();
    let pem = encode_public_key(Algorithm::MlKem1024, &identity, PublicKeyFormat::Pem);
    kemd.write("identity", pem.unwrap());
    let (right, wrong) = (Fingerprint::of(&identity), Fingerprint::of(b""));
    let ticket = |domain: &str, fingerprint: Fingerprint, out: &str| {
        format!(
            "card ticket --domain {domain} --identity identity --fingerprint {fingerprint} --out {out}"
        )
    };
    let from_windows = |name| {
        let text = fs::read_to_string(kemd.path(name)).unwrap();
        kemd.write(name, format!("\u{feff}{}", text.replace('\n', " \r\n")));
    };

    let id = kemd.ctl("card domain --out one")["domain"].clone();
    kemd.ctl("card domain --out two");
    let mut block = text::pem_blocks(&fs::read(kemd.path("one")).unwrap())
        .unwrap()
        .remove(0);
    block.contents[5] ^= 1;
    kemd.write("damaged", text::encode_pem(&block.label, &block.contents));
    from_windows("one");
    assert_eq!(kemd.ctl(&ticket("one", right, "first"))["domain"], id);
    kemd.ctl(&ticket("two", right, "second"));
    from_windows("first");
    for (line, cause) in [
        ("card domain --out one".into(), "already exists"),
        (ticket("one", wrong, "t"), "the fingerprint of identity is"),
        (ticket("one", right, "two"), "is a domain key"),
        (ticket("first", right, "t"), "no KEMD DOMAIN KEY block"),
        (ticket("damaged", right, "t"), "damaged"),
        (
            "card identity sim:missing --out t".into(),
            "cannot be opened",
        ),
    ] {
        let message = refusal(&kemd, &line);
        assert!(message.contains(cause), "{message}");
    }

    let [first, second, domain] =
        ["first", "second", "one"].map(|it| kemd.path(it).display().to_string());
    for (devices, tickets, cause) in [
        ("", first.clone(), "needs the cards"),
        ("sim:missing", domain, "no KEMD CARD TICKET block"),
        (
            "sim:missing",
            format!("{first},{second}"),
            "one card in two domains",
        ),
        ("sim:missing", format!("{first}.gone"), "cannot use ticket"),
        ("sim:missing", first, ""),
    ] {
        kemd.set("card.devices", devices);
        kemd.set("card.tickets", tickets);
        let check = kemd.command().arg("check").output().unwrap();
        assert_eq!(check.status.success(), cause.is_empty(), "{check:?}");
        assert!(
            String::from_utf8_lossy(&check.stderr).contains(cause),
            "{check:?}"
        );
    }
}

fn restored_fixture(options: &str) -> Kemd {
    let kemd = Kemd::new();
    for name in ["backup", "recovery.pem", "domain.pem"] {
        kemd.write(name, fs::read(format!("{FIXTURE}/{name}")).unwrap());
    }
    kemd.ctl(&format!(
        "--yes backup restore backup --recovery-key recovery.pem {options}"
    ));
    kemd
}

fn serves_fixture(kemd: &mut Kemd) {
    kemd.start();
    let [ciphertext, sent] =
        ["ciphertext", "secret"].map(|it| fs::read(format!("{FIXTURE}/{it}")).unwrap());
    let line = "decapsulate demo --version 1 --secret-out -";
    assert_eq!(output(kemd, line, &ciphertext), sent);
}

#[track_caller]
fn refusal(kemd: &Kemd, line: &str) -> String {
    let output = kemd.run(line, b"");
    assert!(!output.status.success(), "{line}");
    String::from_utf8(output.stderr).unwrap()
}

const FIXTURE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/fixtures/v1-sealed");
const CREATE: &str = "key create k --algorithm ml-kem-768 --placement sealed";
