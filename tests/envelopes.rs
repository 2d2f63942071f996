//! Envelopes and sealed files, through the service.

use std::fs;
use std::io::Write;
use std::process::Stdio;

use base64::prelude::*;
use kemd_core::Algorithm;
use kemd_formats::hpke::{self, Aead, Kdf};
use kemd_formats::sealed_file;
use kemd_formats::stream::CHUNK_LEN;
use kemd_proto::client::Error;
use kemd_proto::v1::{self, open_result::Outcome};
use rustix::process::{Pid, Signal, kill_process};

use crate::cli::{fails, mode, output};
use crate::harness::{Kemd, create, eventually, reason};

fn three_chunks() -> Vec<u8> {
    (0..2 * CHUNK_LEN + 99)
        .map(|index| (index % 251) as u8)
        .collect()
}

fn body(mut file: &[u8]) -> &[u8] {
    sealed_file::read_header(&mut file).unwrap();
    file
}

fn files_in(kemd: &Kemd, folder: &str) -> Vec<fs::DirEntry> {
    fs::read_dir(kemd.path(folder))
        .unwrap()
        .map(Result::unwrap)
        .collect()
}

#[tokio::test]
async fn a_rewrapped_file_outlives_its_first_version_and_algorithm() {
    let kemd = Kemd::new().started();
    kemd.ctl("key create archive --algorithm rlizard-cat1");
    let old = output(&kemd, "seal archive --context photos", &three_chunks());
    let path = kemd.write("sealed", &old);
    kemd.write("old", &old);

    kemd.ctl("key rotate archive --algorithm ml-kem-768");
    kemd.ctl("rewrap --context photos --in sealed --out sealed --dry-run");
    assert!(fs::read(&path).unwrap() == old);
    kemd.ctl("rewrap --context photos --in sealed --out sealed");
    assert!(body(&fs::read(&path).unwrap()) == body(&old));

    kemd.ctl("key destroy archive --version 1 --delay 0s --yes");
    let is_destroyed = async || kemd.ctl("key show archive --version 1")["state"] == "destroyed";
    eventually("version 1 is destroyed", is_destroyed).await;
    fails(&kemd, "open --context photos --in old", 5, "destroyed");

    kemd.ctl("open --context photos --in sealed --out opened");
    assert!(fs::read(kemd.path("opened")).unwrap() == three_chunks());
    assert_eq!(mode(&kemd.path("opened")), 0o600);
}

#[tokio::test]
async fn one_envelope_is_rewrapped_through_every_algorithm() {
    let kemd = Kemd::new().started();
    let client = kemd.client().await;
    create(&client, "chain", "ml-kem-512").await;
    let mut envelope = client.seal("chain", b"aad", b"text").await.unwrap();
    for &algorithm in Algorithm::ALL {
        kemd.ctl(&format!(
            "key rotate chain --algorithm {algorithm} --allow-weak"
        ));
        let moved = output(
            &kemd,
            "rewrap --context aad --allow-weaker",
            &envelope.to_bytes(),
        );
        envelope = kemd_formats::Envelope::parse(&moved).unwrap();
        assert_eq!(envelope.suite().algorithm(), algorithm);
    }
    assert_eq!(*client.open(&envelope, b"aad").await.unwrap(), b"text");
}

#[test]
fn rewrap_needs_consent_to_a_weaker_or_imported_version() {
    let kemd = Kemd::new().started();
    kemd.ctl("key create archive --algorithm ml-kem-768");
    kemd.write("sealed", output(&kemd, "seal archive", b"text"));
    let moves_only_with = |flag: &str| {
        fails(&kemd, "rewrap --in sealed --out moved", 5, flag);
        let moved = output(&kemd, &format!("rewrap --in sealed {flag}"), b"");
        assert_eq!(output(&kemd, "open", &moved), b"text");
    };

    for weaker in ["ml-kem-512", "rlizard-cat5"] {
        kemd.ctl(&format!("key rotate archive --algorithm {weaker}"));
        moves_only_with("--allow-weaker");
    }
    output(
        &kemd,
        "key import archive --new-version --algorithm ml-kem-768",
        &[0xa5; 64],
    );
    kemd.ctl("key promote archive --version 4");
    moves_only_with("--allow-imported");
    assert!(!kemd.path("moved").exists());
}

#[tokio::test]
async fn a_wrong_key_context_or_byte_is_one_and_the_same_error() {
    let kemd = Kemd::new().started();
    let client = kemd.client().await;
    // Flipping the last bit of one name gives the other.
    create(&client, "key0", "ml-kem-512").await;
    create(&client, "key1", "ml-kem-512").await;
    let envelope = client
        .seal("key0", b"aad", b"text")
        .await
        .unwrap()
        .to_bytes();
    let open = async |envelope: Vec<u8>, aad: &'static str| {
        let request = v1::OpenRequest {
            envelope: envelope.into(),
            aad: aad.into(),
            ..Default::default()
        };
        match client.call(request).await {
            Err(Error::Refused(refusal)) => format!("{refusal:?}"),
            other => panic!("{other:?}"),
        }
    };

    let wrong_context = open(envelope.clone(), "other").await;
    assert!(wrong_context.contains("OPEN_FAILED") && wrong_context.contains("retry_delay: None"));
    for at in (0..60).chain(envelope.len() - 24..envelope.len()) {
        let mut altered = envelope.clone();
        altered[at] ^= 1;
        assert_eq!(open(altered, "aad").await, wrong_context, "byte {at}");
        assert_eq!(
            open(envelope[..at.max(1)].to_vec(), "aad").await,
            wrong_context,
            "length {at}"
        );
    }
}

#[tokio::test]
async fn a_batch_opens_messages_of_every_suite_beside_a_bad_one() {
    let kemd = Kemd::new().started();
    let client = kemd.client().await;
    create(&client, "orders", "x-wing").await;
    let recipient = client.recipient("orders").await.unwrap();
    let mut items = Vec::new();
    for (&kdf, &aead) in Kdf::ALL
        .iter()
        .flat_map(|kdf| Aead::ALL.iter().map(move |aead| (kdf, aead)))
    {
        let message = hpke::seal(
            recipient.key(),
            kdf,
            aead,
            b"info",
            b"",
            &[items.len() as u8],
        )
        .unwrap();
        items.push(v1::OpenItem {
            version: 1,
            enc: message.enc.into(),
            ciphertext: message.ciphertext.into(),
            info: "info".into(),
            kdf: kdf.to_string(),
            aead: aead.to_string(),
            ..Default::default()
        });
        let envelope = recipient
            .seal_with(kdf, aead, b"", &[items.len() as u8])
            .unwrap();
        items.push(v1::OpenItem {
            envelope: envelope.to_bytes().into(),
            ..Default::default()
        });
    }
    items[4].info = "other".into();

    let reply = client
        .call(v1::BatchOpenRequest {
            name: "orders".into(),
            items,
        })
        .await
        .unwrap();
    assert_eq!(reply.results.len(), 2 * Kdf::ALL.len() * Aead::ALL.len());
    for (index, result) in (0..).zip(reply.results) {
        match result.outcome.unwrap() {
            Outcome::Plaintext(plaintext) => assert!(index != 4 && plaintext == [index][..]),
            Outcome::Error(error) => assert_eq!(
                (index, reason(Err::<(), _>(error))),
                (4, "OPEN_FAILED".into())
            ),
        }
    }
}

#[test]
fn empty_input_and_bare_envelopes_round_trip() {
    let kemd = Kemd::new().started();
    kemd.ctl("key create orders");
    assert_eq!(
        output(&kemd, "open", &output(&kemd, "seal orders", b"")),
        b""
    );

    let envelope = output(
        &kemd,
        "seal orders --envelope --aead ChaCha20Poly1305",
        b"text",
    );
    let pasted = format!("{}\r\n", BASE64_STANDARD.encode(envelope));
    assert_eq!(output(&kemd, "open", pasted.as_bytes()), b"text");
    kemd.write("large", vec![0; (4 << 20) + 1]);
    fails(
        &kemd,
        "seal orders --envelope --in large",
        2,
        "leave out --envelope",
    );
}

#[test]
fn a_failed_open_leaves_the_output_as_it_was() {
    let kemd = Kemd::new().started();
    kemd.ctl("key create archive");
    let sealed = output(&kemd, "seal archive", &three_chunks());
    let (front, chunks) = sealed.split_at(sealed.len() - body(&sealed).len() + 16);
    let chunks: Vec<_> = chunks.chunks(CHUNK_LEN + 16).collect();
    fs::create_dir(kemd.path("out")).unwrap();
    kemd.write("out/kept", "as it was");

    for (damaged, context) in [
        ([front, chunks[0], chunks[1]].concat(), ""),
        ([front, chunks[1], chunks[0], chunks[2]].concat(), ""),
        ([&sealed[..], b"\n"].concat(), ""),
        (sealed[..100].to_vec(), ""),
        (sealed.clone(), "--context other"),
    ] {
        kemd.write("damaged", damaged);
        for out in ["out/new", "out/kept"] {
            fails(
                &kemd,
                &format!("open --in damaged --out {out} {context}"),
                6,
                "error",
            );
        }
    }
    assert_eq!(files_in(&kemd, "out").len(), 1);
    assert_eq!(fs::read(kemd.path("out/kept")).unwrap(), b"as it was");
}

#[tokio::test]
async fn an_interrupted_open_leaves_no_plaintext() {
    let kemd = Kemd::new().started();
    kemd.ctl("key create archive");
    let sealed = output(&kemd, "seal archive", &three_chunks());
    fs::create_dir(kemd.path("out")).unwrap();

    let mut open = kemd.kemctl();
    let mut open = open
        .args(["open", "--out", "out/plain"])
        .stdin(Stdio::piped())
        .spawn()
        .unwrap();
    let mut stdin = open.stdin.take().unwrap();
    stdin.write_all(&sealed[..sealed.len() - 1]).unwrap();
    let has_begun = async || {
        files_in(&kemd, "out")
            .iter()
            .any(|file| file.metadata().unwrap().len() > 0)
    };
    eventually("some plaintext is written", has_begun).await;

    kill_process(Pid::from_child(&open), Signal::INT).unwrap();
    assert_eq!(open.wait().unwrap().code(), Some(130));
    assert!(files_in(&kemd, "out").is_empty());
}

#[tokio::test]
async fn an_hpke_message_opens_whether_its_parts_are_joined_or_not() {
    let kemd = Kemd::new().started();
    let client = kemd.client().await;
    create(&client, "k", "ml-kem-512").await;
    let first = client.recipient("k").await.unwrap();
    kemd.ctl("key rotate k --algorithm x-wing");
    let second = kemd.client().await.recipient("k").await.unwrap();

    let mut items = Vec::new();
    for recipient in [first, second] {
        let (kdf, aead) = (Kdf::TurboShake128, Aead::default());
        let sealed = hpke::seal(recipient.key(), kdf, aead, b"", b"", b"text").unwrap();
        let (joined, enc_len) = (
            [&sealed.enc[..], &sealed.ciphertext].concat(),
            sealed.enc.len(),
        );
        for (enc, ciphertext) in [
            joined.split_at(enc_len),
            joined.split_at(0),
            joined[..enc_len].split_at(0),
            joined[..enc_len - 1].split_at(0),
        ] {
            items.push(v1::OpenItem {
                version: recipient.version(),
                enc: enc.to_vec().into(),
                ciphertext: ciphertext.to_vec().into(),
                kdf: kdf.to_string(),
                ..Default::default()
            });
        }
    }
    let name = "k".into();
    let reply = client.call(v1::BatchOpenRequest { name, items }).await;
    let outcome = |result: v1::OpenResult| match result.outcome.unwrap() {
        Outcome::Plaintext(text) => String::from_utf8(text.into()).unwrap(),
        Outcome::Error(error) => error.reason,
    };
    let outcomes: Vec<_> = reply.unwrap().results.into_iter().map(outcome).collect();
    assert_eq!(
        outcomes,
        ["text", "text", "OPEN_FAILED", "WRONG_CIPHERTEXT_LENGTH"].repeat(2)
    );
}
