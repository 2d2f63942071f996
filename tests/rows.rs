//! The Rust client's row cipher.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::time::Duration;

use kemd_proto::client::{DataKeyId, DataKeyStore, Error, RowCipher};
use serde_json::json;

use crate::harness::{Kemd, act, create, reason, rotate};

#[derive(Default)]
pub struct Table {
    pub keys: Mutex<BTreeMap<DataKeyId, Vec<u8>>>,
    is_full: bool,
}

impl DataKeyStore for &Table {
    type Error = &'static str;

    async fn get(&self, id: DataKeyId) -> Result<Option<Vec<u8>>, Self::Error> {
        Ok(self.keys.lock().unwrap().get(&id).cloned())
    }

    async fn put(&self, id: DataKeyId, envelope: Vec<u8>) -> Result<(), Self::Error> {
        if self.is_full {
            return Err("it is full");
        }
        self.keys.lock().unwrap().insert(id, envelope);
        Ok(())
    }

    async fn all(&self) -> Result<Vec<(DataKeyId, Vec<u8>)>, Self::Error> {
        Ok(Vec::from_iter(self.keys.lock().unwrap().clone()))
    }
}

#[tokio::test]
async fn rows_outlive_the_version_that_their_data_keys_were_sealed_to() {
    let (kemd, table) = (Kemd::new().started(), Table::default());
    let client = kemd.client().await;
    create(&client, "k", "ml-kem-768").await;
    let cipher = || RowCipher::new(&client, "k", &table, b"cards").max_uses(40);
    let (writer, mut values) = (cipher(), Vec::new());
    for row in 0..100u8 {
        values.push(writer.encrypt(&[row], &[row; 16]).await.unwrap());
    }
    assert_eq!(
        (values[0].len(), table.keys.lock().unwrap().len()),
        (16 + 45, 3)
    );

    rotate(&client, "k").await;
    assert_eq!(cipher().rewrap().await.unwrap(), 3);
    act(&kemd, "k", 1, "disable", json!({})).await;
    let reader = cipher();
    for (row, value) in (0..).zip(&values) {
        assert_eq!(*reader.decrypt(&[row], value).await.unwrap(), [row; 16]);
    }

    let refused = async |cipher: &RowCipher<_>, row: u8, value: &[u8]| {
        let error = cipher.decrypt(&[row], value).await.unwrap_err();
        assert!(
            error.reason() == Some("OPEN_FAILED") && !error.is_retryable(),
            "{error}"
        );
    };
    refused(&reader, 1, &values[0]).await;
    refused(
        &RowCipher::new(&client, "k", &table, b"names"),
        0,
        &values[0],
    )
    .await;
    create(&client, "other", "ml-kem-768").await;
    refused(
        &RowCipher::new(&client, "other", &table, b"cards"),
        0,
        &values[0],
    )
    .await;
    for at in 0..values[0].len() {
        let mut altered = values[0].clone();
        altered[at] ^= 1;
        refused(&reader, 0, &altered).await;
        refused(&reader, 0, &values[0][..at]).await;
    }
}

#[tokio::test]
async fn an_old_data_key_is_neither_used_nor_remembered() {
    let (kemd, table) = (Kemd::new().started(), Table::default());
    let client = kemd.client().await;
    create(&client, "k", "ml-kem-768").await;
    let cipher = RowCipher::new(&client, "k", &table, b"");
    let patient = RowCipher::new(&client, "k", &table, b"").max_age(Duration::from_hours(2));
    let value = cipher.encrypt(b"", b"old").await.unwrap();
    assert_eq!(reason(patient.decrypt(b"", &value).await), "OK");
    rotate(&client, "k").await;
    act(&kemd, "k", 1, "disable", json!({})).await;
    assert_eq!(reason(cipher.decrypt(b"", &value).await), "OK");

    tokio::time::pause();
    tokio::time::advance(Duration::from_hours(1)).await;
    tokio::time::resume();
    assert_eq!(
        reason(cipher.decrypt(b"", &value).await),
        "VERSION_NOT_ENABLED"
    );
    assert_eq!(reason(patient.decrypt(b"", &value).await), "OK");
    cipher.encrypt(b"", b"new").await.unwrap();
    assert_eq!(table.keys.lock().unwrap().len(), 2);
}

#[tokio::test]
async fn nothing_is_encrypted_under_a_key_that_was_not_stored() {
    let kemd = Kemd::new().started();
    let client = kemd.client().await;
    create(&client, "k", "ml-kem-768").await;
    let table = Table {
        is_full: true,
        ..Table::default()
    };
    let cipher = RowCipher::new(&client, "k", &table, b"");
    for _ in 0..2 {
        assert!(matches!(
            cipher.encrypt(b"", b"").await,
            Err(Error::DataKeyStore(_))
        ));
    }
}
