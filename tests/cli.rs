//! `kemctl`, as operators and their scripts use it.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use base64::prelude::*;
use kemd_core::{Algorithm, Backend, DecapsulationKey, SystemRandom};
use kemd_formats::Fingerprint;
use serde_json::{Value, json};

use crate::harness::{Kemd, eventually};

/// What a successful command prints.
#[track_caller]
pub fn output(kemd: &Kemd, arguments: &str, input: &[u8]) -> Vec<u8> {
    let output = kemd.run(arguments, input);
    assert!(
        output.status.success(),
        "{arguments}: {}",
        String::from_utf8_lossy(&output.stderr)
    );
    output.stdout
}

#[track_caller]
pub fn fails(kemd: &Kemd, arguments: &str, code: i32, cause: &str) {
    let output = kemd.run(arguments, b"");
    let message = String::from_utf8_lossy(&output.stderr);
    assert_eq!(output.status.code(), Some(code), "{arguments}: {message}");
    assert!(message.contains(cause), "{arguments}: {message}");
}

pub fn mode(path: &Path) -> u32 {
    fs::metadata(path).unwrap().permissions().mode() & 0o777
}

#[track_caller]
fn text(kemd: &Kemd, arguments: &str) -> String {
    String::from_utf8(output(kemd, arguments, b"")).unwrap()
}

fn column(rows: &Value, name: &str) -> Value {
    rows.as_array()
        .unwrap()
        .iter()
        .map(|row| row[name].clone())
        .collect()
}

#[test]
fn a_key_goes_through_its_whole_life() {
    let kemd = Kemd::new().started();
    kemd.ctl("key create orders --algorithm RING_CATEGORY1 --rotation-period 90d");
    assert_eq!(
        kemd.ctl("key rotate orders --algorithm ML_KEM_768 --staged")["primaryVersion"],
        1
    );
    assert_eq!(
        kemd.ctl("key promote orders --version 2")["algorithm"],
        "ml-kem-768"
    );
    for (step, state) in [
        ("disable", "disabled"),
        ("enable", "enabled"),
        ("destroy --yes", "destruction-scheduled"),
        ("restore", "disabled"),
    ] {
        assert_eq!(
            kemd.ctl(&format!("key {step} orders --version 1"))["state"],
            state
        );
    }
    assert_eq!(
        kemd.ctl("key update orders --use-budget 1000")["rotationPeriod"],
        "7776000s"
    );

    assert_eq!(
        column(&kemd.ctl("key show orders")["versions"], "state"),
        json!(["disabled", "enabled"])
    );
    assert_eq!(
        kemd.ctl("key show orders --version 1")["algorithm"],
        "rlizard-cat1"
    );
    assert_eq!(
        column(&kemd.ctl("key history orders")["events"], "action"),
        json!([
            "create",
            "stage",
            "promote",
            "disable",
            "enable",
            "schedule-destruction",
            "restore",
            "update"
        ]),
    );
    let shown = text(&kemd, "key show orders");
    assert!(
        shown.contains("90d") && shown.contains("enabled, primary"),
        "{shown}"
    );

    kemd.ctl("key create other");
    let listed = text(&kemd, "key list --prefix or");
    let rows: Vec<Vec<_>> = listed
        .lines()
        .map(|line| line.split_whitespace().take(3).collect())
        .collect();
    assert_eq!(
        rows,
        [
            ["NAME", "ALGORITHM", "PRIMARY"],
            ["orders", "ml-kem-768", "2"]
        ]
    );
}

#[test]
fn dry_runs_unconfirmed_steps_and_repeats_change_nothing() {
    let kemd = Kemd::new().started();
    kemd.ctl("key create orders");
    kemd.ctl("key rotate orders --request-id deploy-7");
    let state = || {
        [
            kemd.ctl("key list"),
            kemd.ctl("key history orders"),
            kemd.ctl("master-key status"),
        ]
    };
    let before = state();

    kemd.ctl("key rotate orders --request-id deploy-7");
    for step in [
        "key create other",
        "key rotate orders",
        "key update orders --use-budget 5",
        "key promote orders --version 1",
        "key disable orders --version 1",
        "key destroy orders --version 1",
        "master-key rotate",
    ] {
        kemd.ctl(&format!("{step} --dry-run"));
    }
    fails(&kemd, "key destroy orders --version 1", 2, "pass --yes");
    assert_eq!(state(), before);
}

#[test]
fn exit_codes_tell_failures_apart() {
    let mut kemd = Kemd::new().started();
    kemd.ctl("key create orders");
    kemd.ctl("credentials issue guest --out guest");
    kemd.write("short", [0xa5; 100]);
    for (arguments, code, cause) in [
        (
            "decapsulate orders --version 1 --in missing",
            1,
            "cannot read missing",
        ),
        ("decapsulate orders --in short", 2, "--version"),
        ("decapsulate orders --version 1 --in short", 2, "1088"),
        ("key create weak --algorithm tiger-256", 2, "--allow-weak"),
        (
            "key create typo --algorithm ml-kem-786",
            2,
            "did you mean ml-kem-768",
        ),
        ("status --credentials nowhere", 2, "nowhere/ca.pem"),
        ("key show missing", 3, "KEY_NOT_FOUND"),
        (
            "key show orders --credentials guest",
            4,
            "PERMISSION_DENIED",
        ),
        ("key create orders", 5, "KEY_EXISTS"),
        ("key destroy orders --version 1 --yes", 5, "primary"),
        ("open --in short", 6, "not a sealed file"),
    ] {
        fails(&kemd, arguments, code, cause);
    }

    let refusal: Value =
        serde_json::from_slice(&kemd.run("key show missing --output json", b"").stderr).unwrap();
    assert_eq!(refusal["error"]["reason"], "KEY_NOT_FOUND");
    kemd.kill();
    fails(&kemd, "status --timeout 2s", 7, "cannot reach");
}

#[test]
fn encapsulate_never_drops_half_of_its_result() {
    let offline = Kemd::new();
    for outputs in ["--out -", "--secret-out -"] {
        fails(
            &offline,
            &format!("encapsulate k {outputs}"),
            2,
            "must name a file",
        );
    }
    fails(
        &offline,
        "encapsulate k --out f --secret-out f",
        2,
        "must differ",
    );
}

#[test]
fn a_ciphertext_decapsulates_however_it_was_saved() {
    let kemd = Kemd::new().started();
    kemd.ctl("key create orders");
    let printed = kemd.ctl("encapsulate orders --out ciphertext --secret-out sent");
    assert!(printed.get("sharedSecret").is_none());
    let [ciphertext, sent] = ["ciphertext", "sent"].map(|name| fs::read(kemd.path(name)).unwrap());

    for saved in [
        [&ciphertext[..], b"\n"].concat(),
        format!("\u{feff}{}\r\n", hex::encode_upper(&ciphertext)).into(),
        BASE64_URL_SAFE_NO_PAD.encode(&ciphertext).into(),
        json!({"ciphertext": BASE64_STANDARD.encode(&ciphertext)})
            .to_string()
            .into(),
        ciphertext,
    ] {
        assert_eq!(
            output(
                &kemd,
                "decapsulate orders --version 1 --secret-out -",
                &saved
            ),
            sent
        );
    }
    kemd.ctl("decapsulate orders --version 1 --in ciphertext --secret-out received");
    assert_eq!(
        ["sent", "received"].map(|name| mode(&kemd.path(name))),
        [0o600; 2]
    );
}

#[test]
fn senders_work_offline_from_any_public_key_file() {
    let mut kemd = Kemd::new().started();
    kemd.ctl("key create orders --algorithm x-wing");
    let other = kemd.ctl("key public orders")["fingerprint"]
        .as_str()
        .unwrap()
        .to_owned();
    kemd.ctl("key rotate orders");
    let mut saved = kemd.ctl("key public orders");
    saved["addedByALaterRelease"] = true.into();
    kemd.write("key.json", saved.to_string());
    for format in ["pem", "der", "raw"] {
        kemd.ctl(&format!(
            "key public orders --format {format} --out key.{format}"
        ));
    }

    kemd.kill();
    let senders = [
        "key.json",
        "key.pem orders --version 2",
        "key.der orders --version 2",
        "key.raw orders --version 2 -a x-wing",
    ];
    let sent = senders.map(|key| {
        let sealed = output(&kemd, &format!("seal --public-key {key}"), b"text");
        (kemd.ctl(&format!("encapsulate --public-key {key}")), sealed)
    });
    fails(&kemd, "seal --public-key key.pem", 2, "NAME and --version");
    fails(
        &kemd,
        "seal --public-key key.raw orders --version 2",
        2,
        "name its algorithm",
    );
    fails(
        &kemd,
        "seal --public-key key.json --version 1",
        2,
        "expected the version 1, found 2",
    );
    fails(
        &kemd,
        &format!("encapsulate --public-key key.pem --fingerprint {other}"),
        2,
        "fingerprint",
    );

    kemd.start();
    for (message, sealed) in sent {
        kemd.write("message.json", message.to_string());
        assert_eq!(
            kemd.ctl("decapsulate --in message.json")["sharedSecret"],
            message["sharedSecret"]
        );
        assert_eq!(output(&kemd, "open", &sealed), b"text");
    }
}

#[test]
fn private_keys_are_imported_from_files_and_pipes() {
    let kemd = Kemd::new().started();
    // The last is larger than a request when written in hex.
    for (version, name) in [
        (1, "ml-kem-768"),
        (2, "lac-128-v2"),
        (3, "lizard-cat5-n1088"),
    ] {
        let key =
            DecapsulationKey::generate(name.parse().unwrap(), Backend::detect(), &mut SystemRandom)
                .unwrap();
        let how = if version == 1 { "" } else { "--new-version" };
        let saved = format!("{}\n", hex::encode(key.to_bytes()));
        output(
            &kemd,
            &format!("key import moved --algorithm {name} {how}"),
            saved.as_bytes(),
        );
        let stored = kemd.ctl(&format!("key show moved --version {version}"));
        assert_eq!(
            stored["fingerprint"],
            Fingerprint::of(key.public_key()).to_string()
        );
    }
    kemd.write("seed", [0xa5; 63]);
    fails(
        &kemd,
        "key import short --algorithm ml-kem-768 --in seed",
        2,
        "found 63",
    );
}

#[test]
fn a_backup_brings_keys_back_after_everything_is_lost() {
    let mut kemd = Kemd::new().started();
    kemd.ctl("key create orders");
    let sealed = output(&kemd, "seal orders", b"text");
    fails(&kemd, "backup create --out backup", 5, "NOT_CONFIGURED");
    assert!(!kemd.path("backup").exists());
    kemd.ctl("backup recovery-key --out recovery.pem");
    fails(
        &kemd,
        "backup recovery-key --out recovery.pem",
        1,
        "already exists",
    );
    fails(
        &kemd,
        "backup recovery-key --out second.pem",
        2,
        "pass --yes",
    );
    assert_eq!(kemd.ctl("backup create --out backup")["keys"], 1);
    assert_eq!(
        ["backup", "recovery.pem"].map(|name| mode(&kemd.path(name))),
        [0o600; 2]
    );

    kemd.kill();
    fs::remove_dir_all(kemd.path("data")).unwrap();
    let backup = fs::read(kemd.path("backup")).unwrap();
    kemd.write("cut", &backup[..backup.len() - 1]);
    fails(
        &kemd,
        "backup verify cut --recovery-key recovery.pem",
        6,
        "damaged",
    );
    fails(
        &kemd,
        "backup verify missing --recovery-key recovery.pem",
        1,
        "missing",
    );
    fails(
        &kemd,
        "backup restore backup --recovery-key recovery.pem",
        2,
        "revives",
    );
    assert_eq!(
        kemd.ctl("backup restore backup --recovery-key recovery.pem --dry-run")["versions"],
        1
    );
    assert!(!kemd.path("data").exists());

    kemd.ctl("backup restore backup --recovery-key recovery.pem --yes");
    kemd.start();
    assert_eq!(output(&kemd, "open", &sealed), b"text");
}

#[test]
fn an_old_master_key_can_be_removed_only_after_rotation() {
    let mut kemd = Kemd::new();
    let old = kemd.ctl("master-key generate")["id"]
        .as_str()
        .unwrap()
        .to_owned();
    assert_eq!(mode(&kemd.path("data/master.key")), 0o600);
    kemd.start();
    kemd.ctl("key create orders");
    let sealed = output(&kemd, "seal orders", b"text");

    fails(
        &kemd,
        &format!("master-key remove {old} --yes"),
        5,
        "in use",
    );
    assert_eq!(kemd.ctl("master-key rotate")["pendingRecords"], "0");
    fails(&kemd, &format!("master-key remove {old}"), 2, "pass --yes");
    kemd.ctl(&format!("master-key remove {old} --yes"));

    kemd.kill();
    kemd.start();
    assert!(!text(&kemd, "master-key status").contains(&old));
    assert_eq!(output(&kemd, "open", &sealed), b"text");
}

#[tokio::test]
async fn credentials_are_issued_renewed_and_revoked() {
    let kemd = Kemd::new().started();
    let issued =
        kemd.ctl("credentials issue spiffe://example.org/billing --out billing --lifetime 1d");
    assert_eq!(mode(&kemd.path("billing/key.pem")), 0o600);
    assert_eq!(
        kemd.ctl("whoami --credentials billing")["identity"],
        issued["identity"]
    );
    assert!(text(&kemd, "whoami --credentials billing").contains("grants this identity nothing"));
    fails(
        &kemd,
        "credentials issue other --out billing",
        2,
        "pass --yes",
    );

    let expiry = kemd.ctl("whoami")["expireTime"].clone();
    kemd.ctl("credentials renew --lifetime 2d");
    assert_ne!(kemd.ctl("whoami")["expireTime"], expiry);

    kemd.ctl("credentials revoke billing/cert.pem --yes");
    let is_refused =
        async || kemd.run("whoami --credentials billing", b"").status.code() == Some(4);
    eventually("the certificate is refused", is_refused).await;
}

#[test]
fn status_and_algorithms_describe_the_service() {
    let kemd = Kemd::new().with("backend", "portable").started();
    let status = text(&kemd, "status");
    let device = status
        .lines()
        .find(|line| line.starts_with("software"))
        .unwrap();
    assert!(
        device.contains(" yes ") && device.ends_with("portable"),
        "{status}"
    );

    let listed = text(&kemd, "algorithms");
    for algorithm in Algorithm::ALL {
        let row = listed
            .lines()
            .find(|line| line.starts_with(algorithm.name()))
            .unwrap();
        let info = algorithm.info();
        assert!(row.contains(info.status.name()) && row.contains(&info.public_key_len.to_string()));
        assert!(listed.contains(info.known_attacks) && listed.contains(info.compatibility));
    }
}

#[test]
fn known_answers_are_the_same_in_both_formats_and_on_both_back_ends() {
    let offline = Kemd::new();
    let cases = offline.ctl("kat --algorithm rlizard-cat1 --count 2")["cases"].clone();
    assert_eq!(column(&cases, "count"), json!([0, 1]));
    // The first seed of every NIST response file.
    assert!(
        cases[0]["seed"]
            .as_str()
            .unwrap()
            .starts_with("061550234d158c5e")
    );
    let response_file = text(
        &offline,
        "kat --algorithm rlizard-cat1 --count 2 --backend portable",
    );
    for field in ["seed", "pk", "sk", "ct", "ss"] {
        let value = cases[1][field].as_str().unwrap().to_uppercase();
        assert!(
            response_file.contains(&format!("\n{field} = {value}\n")),
            "{field}"
        );
    }
    assert_eq!(
        offline.ctl("kat --algorithm x-wing --count 0"),
        json!({"cases": []})
    );
}

#[test]
fn bench_reports_every_figure() {
    let results =
        Kemd::new().ctl("bench --algorithm ml-kem-512 --algorithm tiger-128")["results"].clone();
    assert_eq!(
        column(&results, "algorithm"),
        json!(["ml-kem-512", "tiger-128"])
    );
    assert_eq!(results[0]["backend"], Backend::detect().name());
    for figure in [
        "keygenNs",
        "encapsulateNs",
        "decapsulateNs",
        "batchDecapsulateNs",
    ] {
        assert!(
            (1..u64::from(u32::MAX)).contains(&results[1][figure].as_u64().unwrap()),
            "{figure}"
        );
    }
}

/// Building the script also has clap check the definition of every command.
#[test]
fn completions_cover_nested_commands() {
    assert!(text(&Kemd::new(), "completions bash").contains("--allow-primary"));
}
