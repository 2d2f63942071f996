use std::fs;
use std::path::Path;
use std::sync::Arc;

use cryptoki::object::{Attribute, KeyType, ObjectClass};
use kemd_hsm_driver::pkcs11::TokenProtector;
use kemd_hsm_driver::{KeyProtector, MasterKeyFile};

use crate::fixture::{Fixture, configuration_error};

#[test]
#[ignore = "needs SoftHSM2 and NSS"]
fn a_master_key_file_opens_only_with_its_token_key() {
    for fixture in [Fixture::nss, || Fixture::softhsm("master-keys")] {
        let fixture = fixture();
        let path = fixture.directory.path().join("master.key");
        let file = |token, label| {
            MasterKeyFile::new(
                path.clone(),
                Some(Arc::new(TokenProtector::new(token, label).unwrap())),
            )
        };
        let token = fixture.open().unwrap();
        fixture.add_aes_key("right", true);
        fixture.add_aes_key("wrong", true);
        let id = file(token, "right").add_key().unwrap();
        assert!(fs::read_to_string(&path).unwrap().contains("\npkcs11-v1:"));

        let token = fixture.open().unwrap();
        assert_eq!(file(token.clone(), "right").read().unwrap()[0].id(), id);
        assert!(configuration_error(file(token, "wrong").read()).contains("does not decrypt"));
        assert!(MasterKeyFile::new(path, None).read().is_err());
    }
}

#[test]
#[ignore = "needs SoftHSM2 and NSS"]
fn a_stored_master_key_opens_in_each_mode() {
    opens_stored(&Fixture::nss(), "master-by-key-wrap.key", 1);
    // With a nonce of each length.
    opens_stored(&Fixture::softhsm("stored"), "master-by-gcm.key", 2);
}

fn opens_stored(fixture: &Fixture, file: &str, lines: usize) {
    let token = fixture.open().unwrap();
    let key = [
        Attribute::Class(ObjectClass::SECRET_KEY),
        Attribute::KeyType(KeyType::AES),
        Attribute::Token(true),
        Attribute::Label("kek".into()),
        Attribute::Encrypt(true),
        Attribute::Decrypt(true),
        Attribute::Value(vec![7; 32]),
    ];
    fixture.session().create_object(&key).unwrap();
    let protector = Arc::new(TokenProtector::new(token, "kek").unwrap());
    let ids = |name| {
        let stored = Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/fixtures/v2");
        let file = MasterKeyFile::new(stored.join(name), Some(protector.clone()));
        Vec::from_iter(file.read().unwrap().iter().map(|key| key.id()))
    };
    assert_eq!(ids(file), ids("master.key").repeat(lines));
}

#[test]
#[ignore = "needs SoftHSM2 and NSS"]
fn every_change_to_a_protected_key_is_noticed() {
    changes_are_noticed(&Fixture::nss());
    changes_are_noticed(&Fixture::softhsm("changes"));
}

pub(crate) fn changes_are_noticed(fixture: &Fixture) {
    let token = fixture.open().unwrap();
    fixture.add_aes_key("kek", true);
    let protector = TokenProtector::new(token, "kek").unwrap();
    let secret = [7; 32];
    let protected = protector.protect(&secret).unwrap();
    for index in 0..protected.len() {
        let mut altered = protected.clone();
        altered[index] ^= 1;
        assert!(protector.recover(&altered).is_err());
        assert!(protector.recover(&protected[..index]).is_err());
    }
    fixture.drop_sessions();
    assert_eq!(*protector.recover(&protected).unwrap(), secret);
}

#[test]
#[ignore = "needs SoftHSM2"]
fn an_unusable_aes_key_is_refused_at_once() {
    let fixture = Fixture::softhsm("unusable");
    let token = fixture.open().unwrap();
    for (label, may_decrypt) in [("twin", true), ("twin", true), ("one-way", false)] {
        fixture.add_aes_key(label, may_decrypt);
    }
    for (label, cause) in [
        ("absent", "no AES key labelled \"absent\""),
        ("twin", "more than one AES key"),
        ("one-way", "does not decrypt"),
    ] {
        let message = configuration_error(TokenProtector::new(token.clone(), label));
        assert!(message.contains(cause), "{message}");
    }
}
