use std::fs;

use kemd_hsm_driver::pkcs11::{Token, TokenConfig};

use crate::fixture::{Fixture, PIN, configuration_error};

#[test]
fn a_missing_module_is_named() {
    let message = configuration_error(Token::open(TokenConfig::new("/no/such/module.so".into())));
    assert!(
        message.starts_with("PKCS#11 module /no/such/module.so: "),
        "{message}"
    );
}

#[test]
#[ignore = "needs SoftHSM2"]
fn pin_files_are_read_as_people_save_them() {
    let fixture = Fixture::softhsm("pin-files");
    let utf16 = format!("\u{feff}{PIN}\r\n")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    for contents in [
        PIN.into(),
        format!("\u{feff} {PIN} \r\n\r\n").into_bytes(),
        utf16,
    ] {
        fs::write(fixture.pin_file(), contents).unwrap();
        fixture.open().unwrap();
    }
}

#[test]
#[ignore = "needs SoftHSM2"]
fn a_bad_pin_file_is_explained_without_showing_it() {
    let mut fixture = Fixture::softhsm("bad-pins");
    for (contents, cause) in [
        ("hunter2".into(), "refused the PIN in"),
        ("hunter2\nhunter2".into(), "more than one line"),
        ("hunter2".repeat(200), "larger than 1 KiB"),
        ("\n".into(), "it is empty"),
    ] {
        fs::write(fixture.pin_file(), contents).unwrap();
        let message = fixture.refusal();
        assert!(
            message.contains(cause) && !message.contains("hunter2"),
            "{message}"
        );
    }
    fixture.config.pin_file = None;
    assert!(fixture.refusal().contains("needs a PIN file"));
}

#[test]
#[ignore = "needs NSS"]
fn an_unclear_choice_of_token_lists_the_labels() {
    let mut fixture = Fixture::nss();
    for (label, cause) in [
        (None, "several tokens"),
        (Some("typo"), "no token labelled \"typo\""),
    ] {
        fixture.config.token = label.map(String::from);
        let message = fixture.refusal();
        assert!(
            message.contains(cause) && message.contains("NSS Certificate DB"),
            "{message}"
        );
    }
}
