//! `kemctl` with the key files of other tools. `formats/tests` reads every one of them.

use std::fs;

use serde_json::Value;

use crate::cli::output;
use crate::harness::Kemd;

#[test]
fn their_private_keys_import_and_their_public_files_encapsulate() {
    let kemd = Kemd::new().started();
    let fixture = |name: &str| fs::read(format!("../tests/fixtures/keys/{name}")).unwrap();
    for (name, public) in [
        ("bouncy-castle-1.79", "pub"),
        ("openssl-oqskeypair", "pub"),
        ("openssl-seed-only", "crt"),
        ("webcrypto-mlkem768-x25519", "pub"),
    ] {
        output(
            &kemd,
            &format!("key import {name}"),
            &fixture(&format!("{name}.key")),
        );
        let ours = output(&kemd, &format!("key public {name} --format jwk"), b"");
        assert_eq!(
            serde_json::from_slice::<Value>(&ours).unwrap()["kty"],
            "AKP"
        );
        for file in [fixture(&format!("{name}.{public}")), ours] {
            kemd.write("public", file);
            let sent = "--yes encapsulate --public-key public --out ciphertext --secret-out -";
            let received = format!("decapsulate {name} --version 1 --in ciphertext --secret-out -");
            assert_eq!(output(&kemd, sent, b""), output(&kemd, &received, b""));
        }
    }
}
