use std::io::Write;
use std::process::{Command, Stdio};

use base64::prelude::*;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Error, Message, read_request, read_saved};
use crate::{DESCRIPTOR, MAX_BATCH_ITEMS, v1};

#[test]
fn null_is_unset_and_a_whole_number_has_many_spellings() {
    for version in ["1000", "1000.0", "1e3", "\"1000\"", "\"1e3\"", "\"+1000\""] {
        let text = format!(r#"{{"version": {version}, "info": null, "kdf": null}}"#);
        let expected = v1::OpenRequest {
            version: 1000,
            ..Default::default()
        };
        assert_eq!(read_request::<v1::OpenRequest>(&text).unwrap(), expected);
    }
    let update = |text| read_request::<v1::UpdateKeyRequest>(text).unwrap();
    assert_eq!(update(r#"{"useBudget": null}"#).use_budget, None);
    assert_eq!(update(r#"{"use_budget": 0}"#).use_budget, Some(0));
}

#[test]
fn a_private_key_may_be_wrapped_like_any_other_bytes() {
    for base64 in ["+/8A", "-_8A", "+/\n 8A\r\n", "+/\\r\\n8A", "+\\/\t8A"] {
        let text = format!(r#"{{"privateKey": "{base64}"}}"#);
        let request: v1::ImportKeyRequest = read_request(&text).unwrap();
        assert_eq!(request.private_key[..], [0xfb, 0xff, 0]);
    }
}

#[test]
fn an_error_names_the_place_and_never_repeats_a_value() {
    let secret = BASE64_STANDARD.encode([0x5e; 32]);
    for (text, expected) in [
        (r#""SECRET""#, "the message must be an object"),
        (
            r#"{"SECRET": 1}"#,
            "has an unknown field (it has name, items)",
        ),
        (r#"{"item": 1}"#, r#"has no field "item""#),
        (r#"{"items": "SECRET"}"#, "items must be a list"),
        (r#"{"items": [null]}"#, "items[0] must be an object"),
        (
            r#"{"items": [{}, {"version": "SECRET"}]}"#,
            "items[1].version must be a whole",
        ),
        (
            r#"{"items": [{"version": 1.5}]}"#,
            "version must be a whole",
        ),
        (
            r#"{"items": [{"aad": "SECRET*"}]}"#,
            "items[0].aad is not base64",
        ),
        (
            r#"{"items": [{"aad": ["SECRET"]}]}"#,
            "aad must be a string of base64",
        ),
        (
            r#"{"items": [{"aad": {"SECRET": 1}}]}"#,
            "aad to be a string of base64",
        ),
        (r#"{"name": "a", "name": "SECRET"}"#, "name is given twice"),
        (r#"{} "SECRET""#, "trailing characters"),
    ] {
        let error = read_request::<v1::BatchOpenRequest>(&text.replace("SECRET", &secret));
        let error = error.unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
        assert!(!error.contains(&secret[..8]), "{error}");
    }
}

#[test]
fn only_a_request_limits_its_lists_and_only_a_saved_message_may_have_more_fields() {
    let batch = |items| json!({"items": vec![json!({}); items]}).to_string();
    let read = read_request::<v1::BatchOpenRequest>;
    assert_eq!(
        read(&batch(MAX_BATCH_ITEMS)).unwrap().items.len(),
        MAX_BATCH_ITEMS
    );
    assert!(matches!(read(&batch(5000)), Err(Error::TooManyItems(5000))));
    let whole: v1::BatchOpenRequest = serde_json::from_str(&batch(5000)).unwrap();
    assert_eq!(whole.items.len(), 5000);

    let later = r#"{"labels": {"a": [1]}, "version": 2}"#;
    assert_eq!(read_saved::<v1::PublicKey>(later).unwrap().version, 2);
    assert!(serde_json::from_str::<v1::PublicKey>(later).is_err());
}

#[test]
fn times_end_in_z() {
    let event = v1::KeyEvent {
        time: Some(pbjson_types::Timestamp {
            seconds: 86_400,
            nanos: 5_000_000,
        }),
        ..Default::default()
    };
    assert_eq!(json!(event)["time"], "1970-01-02T00:00:00.005Z");
}

/// A text, and what Python's protobuf library makes of it.
#[derive(Debug, Deserialize)]
struct Case {
    message: String,
    text: String,
    /// The message as Python encodes it and as it writes it, unless it refuses the text.
    read_as: Option<(String, Value)>,
}

#[test]
#[ignore = "needs Python's protobuf"]
fn the_mapping_agrees_with_pythons() {
    let mut python = Command::new("python3")
        .arg(concat!(
            env!("CARGO_MANIFEST_DIR"),
            "/../tests/python/json_cases.py"
        ))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    python.stdin.take().unwrap().write_all(DESCRIPTOR).unwrap();
    let output = python.wait_with_output().unwrap();
    assert!(output.status.success());
    let cases: Vec<Case> = serde_json::from_slice(&output.stdout).unwrap();

    macro_rules! compare_each {
        ($($message:ident $_secret:literal $_fields:tt $($_oneof:ident $_module:ident::$_kind:ident $_members:tt)*;)*) => {
            $(compare::<v1::$message>(stringify!($message), &cases);)*
        };
    }
    with_messages!(compare_each);
    println!("{} cases agree", cases.len());
}

fn compare<M>(name: &str, cases: &[Case])
where
    M: Message + prost::Message + Serialize + DeserializeOwned,
{
    let cases: Vec<_> = cases.iter().filter(|case| case.message == name).collect();
    for is_read in [true, false] {
        assert!(
            cases.iter().any(|case| case.read_as.is_some() == is_read),
            "{name}"
        );
    }
    for case in cases {
        // Python orders fields by number and prost does not always, so prost encodes both.
        let expected = case.read_as.as_ref().map(|(encoded, written)| {
            let message = M::decode(&BASE64_STANDARD.decode(encoded).unwrap()[..]).unwrap();
            assert_eq!(&json!(message), written, "{case:?}");
            message.encode_to_vec()
        });
        let ours = [
            read_request::<M>(&case.text).ok(),
            serde_json::from_str(&case.text).ok(),
        ];
        for message in ours {
            assert_eq!(
                message.map(|message| message.encode_to_vec()),
                expected,
                "{case:?}"
            );
        }
    }
}
