//! Other people's programs and libraries against the service, and the examples.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use kemd_formats::hpke::{Aead, Kdf, Suite};
use kemd_proto::v1;
use serde_json::{Value, json};

use crate::cli::output;
use crate::harness::Kemd;

/// Runs an outside program in the scratch directory, with the settings that the examples read.
#[track_caller]
fn run(kemd: &Kemd, program: impl AsRef<Path>, arguments: &[&str]) -> String {
    let mut command = Command::new(program.as_ref());
    command.args(arguments).current_dir(kemd.path(""));
    command
        .env("KEMCTL_SERVER", kemd.url())
        .env("KEMCTL_CREDENTIALS", kemd.admin());
    let output = command.output().unwrap();
    assert!(
        output.status.success(),
        "{command:?}: {}",
        String::from_utf8_lossy(&output.stderr)
    );
    String::from_utf8(output.stdout).unwrap().trim().into()
}

fn example(path: &str) -> String {
    format!("{}/../examples/{path}", env!("CARGO_MANIFEST_DIR"))
}

/// Has `send` greet a key of each KEM that Go and Python know, under every KDF that they know and every
/// AEAD.
fn greets_in_every_suite(kemd: &Kemd, greeting: &str, send: impl Fn(&str, &str, &str) -> String) {
    for key in ["ml-kem-768", "ml-kem-1024", "x-wing"] {
        kemd.ctl(&format!("key create {key} --algorithm {key}"));
        for kdf in Kdf::ALL
            .iter()
            .filter(|kdf| !kdf.name().starts_with("turbo"))
        {
            for aead in Aead::ALL {
                assert_eq!(send(key, kdf.name(), aead.name()), greeting);
            }
        }
    }
}

/// `call` takes a method, a key name and the other fields of the request.
fn gives_the_same_secret_after_a_crash(call: impl Fn(&Kemd, &str, &str, Value) -> Value) {
    let mut kemd = Kemd::new().started();
    for name in ["rlizard-cat1", "ml-kem-768"] {
        call(&kemd, "CreateKey", name, json!({"algorithm": name}));
        let sent = call(&kemd, "Encapsulate", name, json!({}));
        assert!(sent["sharedSecret"].is_string());
        for _ in 0..2 {
            let request = json!({"version": sent["version"], "ciphertext": sent["ciphertext"]});
            assert_eq!(
                call(&kemd, "Decapsulate", name, request)["sharedSecret"],
                sent["sharedSecret"]
            );
            kemd.kill();
            kemd.start();
        }
    }
}

fn curl(kemd: &Kemd, path: &str, options: &[&str]) -> String {
    let tls = "-sS --fail-with-body --cacert data/admin/ca.pem --cert data/admin/cert.pem --key data/admin/key.pem";
    let url = kemd.url() + path;
    let arguments: Vec<_> = tls
        .split(' ')
        .chain([url.as_str()])
        .chain(options.iter().copied())
        .collect();
    run(kemd, "curl", &arguments)
}

#[test]
#[ignore = "needs curl"]
fn curl_gets_the_same_secret_after_a_crash() {
    gives_the_same_secret_after_a_crash(|kemd, method, name, mut request| {
        let mut path = format!("/v1/keys/{name}/{}", method.to_lowercase());
        if method == "CreateKey" {
            (path, request["name"]) = ("/v1/keys".into(), name.into());
        }
        serde_json::from_str(&curl(kemd, &path, &["-d", &request.to_string()])).unwrap()
    });
}

#[test]
#[ignore = "needs grpcurl"]
fn grpcurl_gets_the_same_secret_after_a_crash() {
    gives_the_same_secret_after_a_crash(|kemd, method, name, mut request| {
        request["name"] = name.into();
        let line = format!(
            "-cacert data/admin/ca.pem -cert data/admin/cert.pem -key data/admin/key.pem \
             -d {request} {} kem.v1.KemService/{method}",
            kemd.api,
        );
        serde_json::from_str(&run(kemd, "grpcurl", &line.split(' ').collect::<Vec<_>>())).unwrap()
    });
}

#[test]
#[ignore = "needs OpenSSL 3.5 or later"]
fn openssl_encapsulates_to_served_keys_and_its_own_keys_import() {
    let kemd = Kemd::new().started();
    let openssl = |line: &str| run(&kemd, "openssl", &line.split(' ').collect::<Vec<_>>());
    let decapsulates = |name: &str| {
        openssl("pkeyutl -encap -pubin -inkey public.pem -out ciphertext -secret sent");
        let received = output(
            &kemd,
            &format!("decapsulate {name} --version 1 --in ciphertext --secret-out -"),
            b"",
        );
        assert_eq!(received, fs::read(kemd.path("sent")).unwrap());
    };
    for algorithm in ["ml-kem-512", "ml-kem-768", "ml-kem-1024"] {
        kemd.ctl(&format!("key create {algorithm} --algorithm {algorithm}"));
        kemd.ctl(&format!(
            "key public {algorithm} --format pem --out public.pem"
        ));
        decapsulates(algorithm);

        for form in ["seed-only", "priv-only", "seed-priv", "bare-seed"] {
            openssl(&format!(
                "genpkey -algorithm {algorithm} -provparam ml-kem.output_formats={form} -out key.pem -outpubkey public.pem"
            ));
            kemd.ctl(&format!("key import {algorithm}.{form} --in key.pem"));
            decapsulates(&format!("{algorithm}.{form}"));
        }
    }
}

#[tokio::test]
#[ignore = "needs KEM_VECTORS"]
async fn the_hpke_drafts_vectors_open_on_the_service() {
    let path = PathBuf::from(env::var("KEM_VECTORS").unwrap()).join("standards/hpke-pq.json");
    let vectors: Value = serde_json::from_slice(&fs::read(path).unwrap()).unwrap();
    let unhex = |value: &Value| hex::decode(value.as_str().unwrap()).unwrap();
    let kemd = Kemd::new().started();
    let client = kemd.client().await;
    let mut opened = 0;
    for case in vectors["tests"].as_array().unwrap() {
        let [kem, kdf, aead] =
            ["kem_id", "kdf_id", "aead_id"].map(|id| case[id].as_u64().unwrap() as u16);
        let suite = Suite::from_ids(kem, kdf, aead).unwrap();
        let (name, message) = (format!("case-{opened}"), &case["encryptions"][0]);
        output(
            &kemd,
            &format!("key import {name} --algorithm {}", suite.algorithm()),
            &unhex(&case["skRm"]),
        );
        let request = v1::OpenRequest {
            name,
            version: 1,
            enc: unhex(&case["enc"]).into(),
            ciphertext: unhex(&message["ct"]).into(),
            info: unhex(&case["info"]).into(),
            aad: unhex(&message["aad"]).into(),
            kdf: suite.kdf().to_string(),
            aead: suite.aead().to_string(),
            ..Default::default()
        };
        assert_eq!(
            client.call(request).await.unwrap().plaintext,
            unhex(&message["pt"])
        );
        opened += 1;
    }
    assert_eq!(opened, 6);
}

#[test]
#[ignore = "needs Go 1.26"]
fn messages_sealed_by_the_go_example_open() {
    let kemd = Kemd::new().started();
    run(
        &kemd,
        "go",
        &["build", "-o", "example", &example("go/main.go")],
    );
    greets_in_every_suite(&kemd, "hello from Go", |key, kdf, aead| {
        run(
            &kemd,
            kemd.path("example"),
            &["-kdf", kdf, "-aead", aead, key],
        )
    });
}

#[test]
#[ignore = "needs Python's cryptography"]
fn envelopes_sealed_by_the_python_example_open() {
    let kemd = Kemd::new().started();
    greets_in_every_suite(&kemd, "hello from Python", |key, kdf, aead| {
        run(
            &kemd,
            "python",
            &[&example("python/envelope.py"), key, kdf, aead],
        )
    });
}

#[tokio::test]
#[ignore = "needs Python's cryptography"]
async fn a_message_opens_just_as_python_returns_it() {
    let kemd = Kemd::new().started();
    kemd.ctl("key create k");
    kemd.ctl("key public k --format raw --out public");
    let script = "import base64\n\
        from cryptography.hazmat.primitives import hpke\n\
        from cryptography.hazmat.primitives.asymmetric import mlkem\n\
        key = mlkem.MLKEM768PublicKey.from_public_bytes(open('public', 'rb').read())\n\
        suite = hpke.Suite(hpke.KEM.MLKEM768, hpke.KDF.HKDF_SHA256, hpke.AEAD.AES_256_GCM)\n\
        print(base64.b64encode(suite.encrypt(b'hi!', key)).decode())";
    let request = json!({"version": 1, "ciphertext": run(&kemd, "python", &["-c", script])});
    let reply = kemd.http().post("/v1/keys/k/open", request).await;
    assert_eq!(reply.json()["plaintext"], "aGkh");
}

#[test]
#[ignore = "needs curl, jq and the built Rust example"]
fn the_rust_and_curl_examples_run() {
    let kemd = Kemd::new().started();
    kemd.ctl("key create demo");
    let quickstart = Path::new(env!("CARGO_BIN_EXE_kemd")).with_file_name("examples/quickstart");
    assert_eq!(run(&kemd, quickstart, &["demo"]), "hello from Rust");
    assert_eq!(
        run(&kemd, example("curl/decapsulate.sh"), &["demo"]),
        "both sides hold the same secret"
    );
}

#[test]
#[ignore = "needs curl and openapi-spec-validator"]
fn the_served_openapi_document_is_valid() {
    let kemd = Kemd::new().started();
    let document = curl(&kemd, "/v1/openapi.json", &[]);
    assert_eq!(document, kemd_proto::openapi());
    kemd.write("openapi.json", document);
    run(&kemd, "openapi-spec-validator", &["openapi.json"]);
}
