//! A server's secrets, read from its files as docs/formats.md describes them.

use std::fs;

use aws_lc_rs::aead::{AES_256_GCM, Aad, LessSafeKey, Nonce, UnboundKey};
use aws_lc_rs::{digest, hkdf};
use base64::prelude::*;
use serde_json::Value;

use super::Kemd;

pub struct MasterSecret {
    pub line: String,
    pub secret: Vec<u8>,
    pub wrapping: [u8; 32],
}

pub struct OpenedKey {
    pub name: String,
    pub public_key: Vec<u8>,
    pub private_key: Vec<u8>,
}

type Row = (String, i64, Vec<u8>, Vec<u8>, Vec<u8>);

impl Kemd {
    /// Oldest first.
    pub fn master_secrets(&self) -> Vec<MasterSecret> {
        let file = fs::read_to_string(self.path("data/master.key")).unwrap();
        let open = |line: &str| {
            let (secret, mut wrapping) = (BASE64_STANDARD.decode(line).unwrap(), [0; 32]);
            let key = hkdf::Salt::new(hkdf::HKDF_SHA256, b"kemd v1").extract(&secret);
            let derived = key.expand(&[b"wrapping"], hkdf::HKDF_SHA256).unwrap();
            derived.fill(&mut wrapping).unwrap();
            MasterSecret {
                line: line.into(),
                secret,
                wrapping,
            }
        };
        let lines = file.lines().filter_map(|line| line.strip_prefix("v1:"));
        lines.map(open).collect()
    }

    /// Every version in the store, all of which must be under the newest master key.
    pub fn opened_keys(&self) -> Vec<OpenedKey> {
        let wrapping = self.master_secrets().pop().unwrap().wrapping;
        let newest = LessSafeKey::new(UnboundKey::new(&AES_256_GCM, &wrapping).unwrap());
        let query = "SELECT name, version, public_key, wrapped_key, record FROM versions";
        let store = self.sqlite();
        let mut query = store.prepare(query).unwrap();
        let rows = query.query_map([], |row| row.try_into()).unwrap();
        let opened = rows.map(|row| {
            let (name, version, public_key, mut blob, record): Row = row.unwrap();
            let record: Value = serde_json::from_slice(&record).unwrap();
            let algorithm = record["record"]["algorithm"].as_str().unwrap();
            let (header, body) = blob.split_at_mut(22);
            let binding = [
                header,
                digest::digest(&digest::SHA256, &public_key).as_ref(),
                &(version as u32).to_be_bytes(),
                format!("{name}\0{algorithm}").as_bytes(),
            ]
            .concat();
            let nonce = Nonce::try_assume_unique_for_key(&header[10..]).unwrap();
            let private_key = newest.open_in_place(nonce, Aad::from(binding), body);
            OpenedKey {
                private_key: private_key.unwrap().to_vec(),
                name,
                public_key,
            }
        });
        opened.collect()
    }
}
