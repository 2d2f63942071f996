//! The Rust, Python and Go clients against each other, and against their shared vectors.
//!
//! Each client is driven by the same requests, which `clients/vectors/README.md` describes.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::{fs, io};

use bytes::Bytes;
use kemd_formats::Envelope;
use kemd_formats::sealed_file::{self, DataKey};
use kemd_formats::session::{Offer, SessionKeys};
use kemd_proto::client::{Client, Error, RowCipher};
use kemd_proto::v1;
use serde_json::{Value, json};

use crate::cli::output;
use crate::harness::Kemd;
use crate::rows::Table;

const CLIENTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../clients");
const STANDARD: [&str; 3] = ["ml-kem-768", "ml-kem-1024", "x-wing"];
const OPEN_FAILED: &str = "!OPEN_FAILED";

#[tokio::test]
async fn the_rust_client_opens_the_shared_vectors() {
    let kemd = with_the_vectors_keys();
    Peer::Rust.replay(&kemd, &stored_vectors()).await;
}

/// A debug build keeps several copies of each on the caller's stack.
#[tokio::test]
async fn the_rust_clients_futures_are_small() {
    let kemd = Kemd::new().started();
    let (client, table) = (kemd.client().await, Table::default());
    let cipher = RowCipher::new(&client, "key", &table, b"");
    let sizes = [
        size_of_val(&client.rotate_key("key")),
        size_of_val(&client.seal("key", b"", b"")),
        size_of_val(&client.seal_all("key", &[])),
        size_of_val(&cipher.encrypt(b"", b"")),
        size_of_val(&cipher.rewrap()),
    ];
    assert!(sizes.iter().all(|&size| size <= 8192), "{sizes:?}");
}

#[tokio::test]
#[ignore = "needs Go, and Python with the kemd package"]
async fn what_any_client_seals_the_others_open() {
    let kemd = with_the_vectors_keys();
    let mut peers = Peer::all(&kemd);
    let mut fresh = Vec::new();
    for peer in &mut peers {
        for key in STANDARD {
            fresh.extend(peer.record(&kemd, key, &[b"", b"hello"]).await);
        }
    }
    // A source of vectors for a new format.
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join("client-vectors.json");
    fs::write(path, serde_json::to_string_pretty(&fresh).unwrap() + "\n").unwrap();

    // Around the edges of a file's chunks, and with KEMs that only the service and Rust have.
    let long = Vec::from_iter((0..2 * 65_536 + 1).map(|n| (n % 251) as u8));
    let edges = [65_535, 65_536, 65_537, 131_072, 131_073].map(|len| &long[..len]);
    kemd.ctl("key create ml-kem-512 --algorithm ml-kem-512");
    kemd.ctl("key create tiger --algorithm tiger-128");
    for peer in &mut peers {
        fresh.extend(peer.record(&kemd, "x-wing", &edges).await);
        fresh.extend(peer.record(&kemd, "ml-kem-512", &[b"hello"]).await);
        fresh.extend(peer.record(&kemd, "tiger", &[b"hello"]).await);
    }
    for peer in &mut peers {
        peer.replay(&kemd, &fresh).await;
        peer.replay(&kemd, &stored_vectors()).await;
    }
}

#[tokio::test]
#[ignore = "needs Go, and Python with the kemd package"]
async fn one_scenario_passes_with_each_client() {
    let kemd = Kemd::new().started();
    kemd.ctl("key create other");
    for mut peer in Peer::all(&kemd) {
        let key = peer.name();
        let mut ask = async |op: &str, context: &[u8], items: &[String], store: &Value| {
            let request = request(op, key, context, items, store);
            let reply = peer.ask(&kemd, &request).await;
            (strings(&reply["items"]), reply["store"].clone())
        };
        let none = &json!({});
        let one = &[hex::encode("hello")];
        assert_eq!(ask("seal", b"", one, none).await.0, ["!KEY_NOT_FOUND"]);
        ask("create", b"", &[], none).await;

        // More than one batch holds.
        let values = Vec::from_iter((0..1100u32).map(|n| hex::encode(n.to_be_bytes())));
        let mut envelopes = ask("seal-all", b"c", &values, none).await.0;
        let (rows, store) = ask("encrypt-rows", b"c", &values, none).await;
        let file = ask("seal-file", b"c", one, none).await.0;
        let data_key = ask("data-key", b"c", &[], none).await.0;
        assert_eq!((rows[0].len(), data_key[1].len()), (2 * (4 + 45), 2 * 32));
        assert_eq!(
            ask("open", b"c", &data_key[..1], none).await.0,
            data_key[1..]
        );

        for (op, good) in [
            ("open", &envelopes[0]),
            ("decrypt-rows", &rows[0]),
            ("open-file", &file[0]),
        ] {
            let cut = good[..good.len() - 2].to_owned();
            let altered = cut.clone() + if good.ends_with("00") { "01" } else { "00" };
            for (context, bad) in [
                (b"d", good.clone()),
                (b"c", altered),
                (b"c", cut),
                (b"c", format!("{good}00")),
            ] {
                let reply = ask(op, context, &[bad], &store).await.0;
                assert_eq!(reply, [OPEN_FAILED], "{key}: {op}");
            }
        }
        let swapped = [rows[1].clone(), rows[0].clone()];
        let reply = ask("decrypt-rows", b"c", &swapped, &store).await.0;
        assert_eq!(reply, [OPEN_FAILED; 2], "{key}");

        // Bad items fail alone, and stay in their places.
        let mut expected = values.clone();
        envelopes[1030].push_str("00");
        expected[1030] = OPEN_FAILED.into();
        ask("rotate", b"", &[], none).await;
        let mut moved = ask("rewrap-all", b"c", &envelopes, none).await.0;
        assert_eq!(moved[1030], OPEN_FAILED, "{key}");
        moved[1030] = hex::encode(output(&kemd, "seal other --envelope --context c", b"?"));
        let new_store = ask("rewrap-rows", b"c", &[], &store).await.1;
        ask("disable", b"", &[], none).await;

        assert_eq!(ask("open-all", b"c", &moved, none).await.0, expected);
        assert_eq!(ask("decrypt-rows", b"c", &rows, &new_store).await.0, values);
        for (op, old) in [
            ("open", &envelopes[..1]),
            ("rewrap-all", &envelopes[..1]),
            ("decrypt-rows", &rows[..1]),
            ("open-file", &file),
        ] {
            let reply = ask(op, b"c", old, &store).await.0;
            assert_eq!(reply, ["!VERSION_NOT_ENABLED"], "{key}: {op}");
        }
        let rescued = ask("rescue-all", b"c", &envelopes[..2], none).await.0;
        assert_eq!(ask("open", b"c", &rescued, none).await.0, values[..2]);
        let rescued = ask("rescue-rows", b"c", &[], &store).await.1;
        assert_eq!(ask("decrypt-rows", b"c", &rows, &rescued).await.0, values);

        let offer = ask("offer", b"c", &[], none).await.0;
        assert_eq!(ask("accept", b"c", &offer[..1], none).await.0, offer[1..]);
        let other = ask("accept", b"d", &offer[..1], none).await.0;
        assert!(other[0].len() == 128 && other != offer[1..], "{key}");
    }
}

fn with_the_vectors_keys() -> Kemd {
    let kemd = Kemd::new().started();
    for (key, len) in STANDARD.into_iter().zip([64, 64, 32]) {
        let seed = Vec::from_iter(0..len);
        output(&kemd, &format!("key import {key} --algorithm {key}"), &seed);
    }
    kemd
}

fn stored_vectors() -> Vec<Value> {
    let file = fs::read(format!("{CLIENTS}/vectors/v1.json")).unwrap();
    let vectors: Vec<Value> = serde_json::from_slice(&file).unwrap();
    assert_eq!(vectors.len(), 3 * STANDARD.len() * 4);
    vectors
}

fn request(op: &str, key: &str, context: &[u8], items: &[String], store: &Value) -> Value {
    json!({"op": op, "key": key, "context": hex::encode(context), "items": items, "store": store})
}

fn strings(list: &Value) -> Vec<String> {
    serde_json::from_value(list.clone()).unwrap()
}

enum Peer {
    Rust,
    Program(&'static str, Child),
}

impl Peer {
    fn all(kemd: &Kemd) -> [Self; 3] {
        let start = |name, command: &mut Command| {
            command.stdin(Stdio::piped()).stdout(Stdio::piped());
            command.env("KEMCTL_SERVER", kemd.url());
            command.env("KEMCTL_CREDENTIALS", kemd.admin());
            Self::Program(name, command.current_dir(CLIENTS).spawn().unwrap())
        };
        let go = ["-C", "go", "run", "./internal/driver"];
        [
            Self::Rust,
            start("python", Command::new("python").arg("tests/driver.py")),
            start("go", Command::new("go").args(go)),
        ]
    }

    fn name(&self) -> &'static str {
        match self {
            Self::Rust => "rust",
            Self::Program(name, _) => name,
        }
    }

    async fn ask(&mut self, kemd: &Kemd, request: &Value) -> Value {
        let Self::Program(_, child) = self else {
            return answer_in_rust(&kemd.client().await, request).await;
        };
        let line = format!("{request}\n");
        let input = child.stdin.as_mut().unwrap();
        input.write_all(line.as_bytes()).unwrap();
        let reply = BufReader::new(child.stdout.as_mut().unwrap())
            .lines()
            .next();
        serde_json::from_str(&reply.expect("the driver has ended").unwrap()).unwrap()
    }

    /// Seals in every format. Each case is the request that opens it, and the expected items.
    async fn record(&mut self, kemd: &Kemd, key: &str, plaintexts: &[&[u8]]) -> Vec<Value> {
        let plaintexts = Vec::from_iter(plaintexts.iter().map(hex::encode));
        let (context, mut cases) = (b"context \xff\0", Vec::new());
        let mut formats = vec![
            ("seal", "open"),
            ("seal-file", "open-file"),
            ("encrypt-rows", "decrypt-rows"),
        ];
        if STANDARD.contains(&key) || matches!(self, Self::Rust) {
            formats.push(("offer", "accept"));
        }
        for (seal, open) in formats {
            let sealing = request(seal, key, context, &plaintexts, &json!({}));
            let reply = self.ask(kemd, &sealing).await;
            let (mut items, mut expected) = (strings(&reply["items"]), plaintexts.clone());
            assert!(!items[0].starts_with('!'), "{}: {reply}", self.name());
            if seal == "offer" {
                expected = items.split_off(1);
            }
            let request = request(open, key, context, &items, &reply["store"]);
            cases.push(json!({"maker": self.name(), "request": request, "expected": expected}));
        }
        cases
    }

    async fn replay(&mut self, kemd: &Kemd, cases: &[Value]) {
        for case in cases {
            let (maker, request) = (&case["maker"], &case["request"]);
            let reply = self.ask(kemd, request).await;
            let (name, op, key) = (self.name(), &request["op"], &request["key"]);
            assert!(
                reply["items"] == case["expected"],
                "{name} failed to {op} what {maker} made for {key}: {:.100}",
                reply["items"].to_string()
            );
        }
    }
}

impl Drop for Peer {
    fn drop(&mut self) {
        if let Self::Program(_, child) = self {
            // Waiting closes its input, which ends it.
            let _ = child.wait();
        }
    }
}

/// Bytes, or the reason for their absence.
type Outcome = Result<Vec<u8>, String>;

async fn answer_in_rust(client: &Client, request: &Value) -> Value {
    let unhex = |text: &str| hex::decode(text).unwrap();
    let [op, key, context] = ["op", "key", "context"].map(|name| request[name].as_str().unwrap());
    let context = &unhex(context);
    let items = Vec::from_iter(strings(&request["items"]).iter().map(|item| unhex(item)));
    let pair = |item: &Vec<u8>| (Bytes::from(item.clone()), Bytes::from(context.clone()));
    let pairs = &Vec::from_iter(items.iter().map(pair));
    let table = Table::default();
    for (id, envelope) in request["store"].as_object().unwrap() {
        let (id, envelope) = (unhex(id), unhex(envelope.as_str().unwrap()));
        (table.keys.lock().unwrap()).insert(id.try_into().unwrap(), envelope);
    }
    let cipher = RowCipher::new(client, key, &table, context);
    let envelopes = |results: Result<Vec<Result<Envelope, Error>>, Error>| {
        let bytes = |result: Result<Envelope, _>| Ok(result.map_err(reason)?.to_bytes());
        Vec::from_iter(results.unwrap().into_iter().map(bytes))
    };

    let mut outcomes: Vec<Outcome> = Vec::new();
    match op {
        "create" => drop(
            client
                .create_key(key, "ml-kem-768".parse().unwrap())
                .await
                .unwrap(),
        ),
        "rotate" => drop(client.rotate_key(key).await.unwrap()),
        "disable" => {
            let request = v1::DisableVersionRequest {
                name: key.into(),
                version: 1,
                ..Default::default()
            };
            client.call(request).await.unwrap();
        }
        "rewrap-rows" => assert!(cipher.rewrap().await.unwrap() > 0),
        "rescue-rows" => assert!(cipher.rescue().await.unwrap() > 0),
        "seal-all" => outcomes = envelopes(client.seal_all(key, pairs).await),
        "rewrap-all" => outcomes = envelopes(client.rewrap_all(pairs, &Default::default()).await),
        "rescue-all" => outcomes = envelopes(client.rescue_all(pairs, &Default::default()).await),
        "open-all" => {
            let results = client.open_all(key, pairs).await.unwrap().into_iter();
            outcomes.extend(results.map(|result| Ok(result.map_err(reason)?.to_vec())));
        }
        "data-key" => {
            let request = v1::GenerateDataKeyRequest {
                name: key.into(),
                aad: context.clone().into(),
                ..Default::default()
            };
            let made = client.call(request).await.unwrap();
            outcomes = vec![Ok(made.envelope.into()), Ok(made.plaintext.into())];
        }
        "offer" => {
            let (offer, keys) = client.offer_session(key, context).await.unwrap();
            outcomes = vec![Ok(offer.to_bytes()), Ok(joined(&keys))];
        }
        _ => {
            for (index, item) in items.iter().enumerate() {
                let row = index.to_string().into_bytes();
                outcomes.push(match op {
                    "encrypt-rows" => cipher.encrypt(&row, item).await.map_err(reason),
                    "decrypt-rows" => {
                        let opened = cipher.decrypt(&row, item).await;
                        opened.map(|it| it.to_vec()).map_err(reason)
                    }
                    _ => answer_item(client, op, key, context, item).await,
                });
            }
        }
    }
    let text = |it: Outcome| it.map_or_else(|reason| format!("!{reason}"), hex::encode);
    let keys = table.keys.lock().unwrap();
    let store = (keys.iter()).map(|(id, envelope)| (hex::encode(id), hex::encode(envelope)));
    let items = Vec::from_iter(outcomes.into_iter().map(text));
    json!({"items": items, "store": BTreeMap::from_iter(store)})
}

async fn answer_item(
    client: &Client,
    op: &str,
    key: &str,
    context: &[u8],
    mut item: &[u8],
) -> Outcome {
    let (file_aad, mut out) = (sealed_file::envelope_aad(context), Vec::new());
    match op {
        "seal" => out = (client.seal(key, context, item).await.map_err(reason)?).to_bytes(),
        "open" => {
            let envelope = Envelope::parse(item).unwrap();
            out = (client.open(&envelope, context).await.map_err(reason)?).to_vec();
        }
        "accept" => {
            let offer = Offer::parse(item).unwrap();
            out = joined(&client.accept_session(key, &offer, context).await.unwrap());
        }
        "seal-file" => {
            let data_key = DataKey::generate();
            let envelope = client.seal(key, &file_aad, data_key.as_bytes()).await;
            sealed_file::write_header(&envelope.unwrap(), &mut out).unwrap();
            data_key.seal_body(item, &mut out).unwrap();
        }
        "open-file" => {
            let envelope = sealed_file::read_header(&mut item).unwrap();
            let data_key = client.open(&envelope, &file_aad).await.map_err(reason)?;
            let mut body = DataKey::from_plaintext(&data_key).unwrap().open_body(item);
            if let Err(error) = body.read_to_end(&mut out) {
                assert_eq!(error.kind(), io::ErrorKind::InvalidData);
                return Err("OPEN_FAILED".into());
            }
        }
        _ => panic!("unknown operation {op}"),
    }
    Ok(out)
}

fn joined(keys: &SessionKeys) -> Vec<u8> {
    [*keys.to_server(), *keys.to_client()].concat()
}

fn reason(error: Error) -> String {
    assert!(!error.is_retryable(), "{error}");
    error.reason().unwrap().into()
}
