//! The policy: every call is guarded, and nobody reaches another team's keys.

use std::collections::HashMap;

use kemd_proto::v1::stream_decapsulate_response::Outcome;
use kemd_proto::{DESCRIPTOR, ROUTES, v1};
use prost::Message;
use serde_json::json;
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;

use crate::harness::{DAY, Http, Kemd, Sample, create, eventually, reason};
use crate::identity::TokenIssuer;

/// The right that each call needs; "" if any known caller may.
const RIGHTS: &[(&str, &[&str])] = &[
    ("", &["ListAlgorithms", "WhoAmI"]),
    (
        "read",
        &[
            "GetKey",
            "ListKeys",
            "GetVersion",
            "ListVersions",
            "ListKeyEvents",
            "GetReport",
        ],
    ),
    ("read-policy", &["GetKeyAccess"]),
    ("public-key", &["GetPublicKey"]),
    ("encapsulate", &["Encapsulate"]),
    (
        "decapsulate",
        &["Decapsulate", "BatchDecapsulate", "StreamDecapsulate"],
    ),
    ("open", &["Open", "BatchOpen"]),
    ("seal", &["Seal", "BatchSeal", "GenerateDataKey"]),
    ("rewrap", &["Rewrap", "BatchRewrap"]),
    ("rescue", &["Rescue"]),
    ("session", &["ExportSecret"]),
    ("create", &["CreateKey"]),
    ("import", &["ImportKey"]),
    ("rotate", &["RotateKey", "PromoteVersion", "UpdateKey"]),
    (
        "change-state",
        &[
            "SetKeyState",
            "DisableVersion",
            "EnableVersion",
            "RestoreVersion",
        ],
    ),
    ("destroy", &["DestroyVersion"]),
    ("status", &["GetStatus"]),
    ("backup", &["CreateBackup"]),
    (
        "master-key",
        &["GetMasterKeyStatus", "RotateMasterKey", "RewrapRecords"],
    ),
];

/// Vault's transit routes, and the right that each needs.
const TRANSIT: &[(&str, &str, &str)] = &[
    ("PUT", "encrypt/k", "seal"),
    ("PUT", "decrypt/k", "open"),
    ("PUT", "rewrap/k", "rewrap"),
    ("POST", "datakey/plaintext/k", "seal"),
    ("POST", "datakey/wrapped/k", "seal"),
    ("GET", "keys/k", "read"),
    ("POST", "keys/k/rotate", "rotate"),
];

pub fn grant(caller: &str, keys: &str, rights: &[&str]) -> String {
    format!("[[grant]]\ncallers = [{caller:?}]\nkeys = [{keys}]\nrights = {rights:?}\n")
}

/// A policy file in which the operator keeps every right.
pub fn with_policy(kemd: Kemd, policy: &str) -> Kemd {
    let file = kemd.write(
        "policy.toml",
        grant("cert:kemd-admin", "'*'", &["all"]) + policy,
    );
    kemd.with("policy.file", file)
}

#[tokio::test]
async fn every_rpc_and_route_needs_an_identity_and_its_own_right() {
    let rights: Vec<_> = RIGHTS
        .iter()
        .map(|(right, _)| *right)
        .filter(|right| !right.is_empty())
        .collect();
    let policy = rights.iter().map(|right| {
        let others: Vec<_> = rights
            .iter()
            .copied()
            .filter(|other| other != right)
            .collect();
        grant(&format!("cert:only-{right}"), "'*'", &[right])
            + &grant(&format!("cert:without-{right}"), "'*'", &others)
    });
    // Tokens are accepted, so that a caller with no identity gets past the handshake.
    let kemd = TokenIssuer::new()
        .trusted_by(with_policy(Kemd::new(), &policy.collect::<String>()))
        .with("transit.enabled", "true")
        .started();
    create(&kemd.client().await, "k", "ml-kem-512").await;
    let mut callers = HashMap::new();
    let mut caller = |name: String| {
        callers
            .entry(name)
            .or_insert_with_key(|name| Http::new(kemd.api, &kemd.issue(name, DAY)))
            .clone()
    };

    let descriptor = prost_types::FileDescriptorSet::decode(DESCRIPTOR).unwrap();
    let file = descriptor
        .file
        .iter()
        .find(|file| file.package() == "kem.v1")
        .unwrap();
    let mut walked = 0;
    for method in file.service.iter().flat_map(|service| &service.method) {
        let rpc = method.name();
        let (right, _) = RIGHTS
            .iter()
            .find(|(_, rpcs)| rpcs.contains(&rpc))
            .unwrap_or_else(|| panic!("{rpc} has no right"));
        let request = file
            .message_type
            .iter()
            .find(|message| {
                method
                    .input_type()
                    .ends_with(&format!(".{}", message.name()))
            })
            .unwrap();
        let name_field = request.field.iter().find(|field| field.name() == "name");
        let message = name_field.map_or(Vec::new(), |field| {
            vec![(field.number() as u8) << 3 | 2, 1, b'k']
        });
        let routes: Vec<_> = ROUTES.iter().filter(|route| route.rpc == rpc).collect();
        assert!(
            !routes.is_empty() || method.client_streaming(),
            "{rpc} has no route"
        );

        let mut cases = vec![(kemd.anonymous(), Some("UNAUTHENTICATED"))];
        if right.is_empty() {
            cases.push((caller("stranger".into()), None));
        } else {
            let denied = ["stranger".into(), format!("without-{right}")]
                .map(|name| (caller(name), Some("PERMISSION_DENIED")));
            cases.extend(
                denied
                    .into_iter()
                    .chain([(caller(format!("only-{right}")), None)]),
            );
        }
        for (http, refusal) in cases {
            let mut reasons = vec![http.grpc(rpc, &message).await.unwrap().reason()];
            for route in &routes {
                let path = route.path.replace("{name}", "k").replace("{version}", "1");
                let body = if name_field.is_some() && route.method == "POST" {
                    r#"{"name": "k"}"#
                } else {
                    ""
                };
                reasons.push(http.send(route.method, &path, body).await.unwrap().reason());
            }
            for reason in reasons {
                let refused = Some(reason.as_str()).filter(|reason| {
                    ["UNAUTHENTICATED", "PERMISSION_DENIED", "ROUTE_NOT_FOUND"].contains(reason)
                });
                assert_eq!(refused, refusal, "{rpc} gave {reason}");
            }
        }
        walked += routes.len();
    }
    assert_eq!(walked, ROUTES.len());

    for (method, path, right) in TRANSIT {
        let path = format!("/v1/transit/{path}");
        let status = async |http: Http| http.send(method, &path, "").await.unwrap().status;
        assert_eq!(status(kemd.anonymous()).await, 403, "{path}");
        assert_eq!(status(caller("stranger".into())).await, 403, "{path}");
        assert_eq!(
            status(caller(format!("without-{right}"))).await,
            403,
            "{path}"
        );
        let allowed = status(caller(format!("only-{right}"))).await;
        assert!([200, 400].contains(&allowed), "{path} gave {allowed}");
    }
    assert_eq!(
        kemd.anonymous().get("/v1/openapi.json").await.reason(),
        "UNAUTHENTICATED"
    );
}

#[tokio::test]
async fn a_team_sees_and_uses_only_its_own_keys() {
    let policy = grant(
        "cert:spiffe://example.org/red/*",
        "'red.*', 'red.a', 'shared'",
        &["all"],
    ) + &grant("cert:*.blue.svc", "'blue.*'", &["all"]);
    let kemd = with_policy(Kemd::new(), &policy).started();
    let admin = kemd.client().await;
    for name in ["blue.a", "red.a", "red.b", "redder", "shared", "shared-not"] {
        create(&admin, name, "ml-kem-512").await;
    }
    let credentials = kemd.issue("spiffe://example.org/red/api.blue.svc", DAY);
    let (red, client) = (
        Http::new(kemd.api, &credentials),
        kemd.client_as(&credentials).await,
    );

    let first = red.get("/v1/keys?pageSize=2").await.json();
    let second = red
        .get(&format!(
            "/v1/keys?pageToken={}",
            first["nextPageToken"].as_str().unwrap()
        ))
        .await
        .json();
    let names: Vec<_> = [first, second]
        .iter()
        .flat_map(|page| page["keys"].as_array().unwrap().clone())
        .map(|key| key["name"].clone())
        .collect();
    assert_eq!(names, ["red.a", "red.b", "shared"]);
    assert_eq!(
        red.get("/v1/keys?prefix=blue").await.json()["keys"],
        json!([])
    );

    let (present, absent) = (
        red.get("/v1/keys/blue.a").await,
        red.get("/v1/keys/blue.z").await,
    );
    assert_eq!(
        (
            present.status,
            present.message().replace("blue.a", "blue.z")
        ),
        (403, absent.message())
    );
    assert_eq!(absent.status, 403);
    // "all" on some keys does not reach the service as a whole.
    assert_eq!(
        red.post("/v1/backup", json!({})).await.reason(),
        "PERMISSION_DENIED"
    );

    // An envelope names its own key, and that is the one that is checked.
    let envelope: bytes::Bytes = admin
        .seal("blue.a", b"", b"blue's secret")
        .await
        .unwrap()
        .to_bytes()
        .into();
    let open = |name: &str| v1::OpenRequest {
        name: name.into(),
        envelope: envelope.clone(),
        ..Default::default()
    };
    assert_eq!(reason(client.call(open("")).await), "PERMISSION_DENIED");
    assert_eq!(reason(client.call(open("red.a")).await), "OPEN_FAILED");
    assert_eq!(
        reason(
            client
                .call(v1::RewrapRequest {
                    envelope,
                    ..Default::default()
                })
                .await
        ),
        "PERMISSION_DENIED"
    );
}

#[tokio::test]
async fn an_open_stream_obeys_the_policy_as_it_changes() {
    let kemd = with_policy(Kemd::new(), &grant("cert:app", "'mine'", &["decapsulate"])).started();
    let admin = kemd.client().await;
    create(&admin, "mine", "ml-kem-512").await;
    create(&admin, "theirs", "ml-kem-512").await;
    let (mine, theirs) = (
        Sample::of(&admin, "mine").await,
        Sample::of(&admin, "theirs").await,
    );

    let credentials = kemd.issue("app", DAY);
    let (sender, requests) = mpsc::channel(1);
    let mut replies = kemd
        .client_as(&credentials)
        .await
        .raw()
        .stream_decapsulate(ReceiverStream::new(requests))
        .await
        .unwrap()
        .into_inner();
    let mut outcome = async |sample: &Sample| {
        sender.send(sample.stream_item(1)).await.unwrap();
        match replies
            .message()
            .await
            .map(|reply| reply.unwrap().outcome.unwrap())
        {
            Ok(Outcome::Error(error)) => error.reason,
            result => reason(result),
        }
    };
    assert_eq!(
        [outcome(&mine).await, outcome(&theirs).await],
        ["OK", "PERMISSION_DENIED"]
    );

    kemd.write(
        "policy.toml",
        grant("cert:app", "'theirs'", &["decapsulate"]),
    );
    eventually("the right is withdrawn", async || {
        outcome(&mine).await == "PERMISSION_DENIED"
    })
    .await;
    assert_eq!(outcome(&theirs).await, "OK");

    kemd.ctl(&format!(
        "--yes credentials revoke {}",
        credentials.join("cert.pem").display()
    ));
    eventually("the revoked caller's stream ends", async || {
        outcome(&theirs).await == "UNAUTHENTICATED"
    })
    .await;
}

#[test]
fn a_policy_that_cannot_mean_what_it_says_is_refused() {
    for (policy, cause) in [
        (grant("billing", "'*'", &["all"]), "\"cert:NAME\""),
        (grant("cert:a", "'*-prod'", &["all"]), "followed by *"),
        (
            grant("cert:a", "'*'", &["decapsualte"]),
            "did you mean decapsulate?",
        ),
        (grant("cert:a", "'a.*'", &["backup"]), "whole service"),
        (grant("cert:a", "", &["read"]), "at least one"),
        ("[[limit]]\ncallers = ['*']\nmax_key = 1".into(), "max_keys"),
    ] {
        let output = with_policy(Kemd::new(), &policy)
            .command()
            .arg("check")
            .output()
            .unwrap();
        let said = String::from_utf8(output.stderr).unwrap();
        assert!(
            !output.status.success() && said.contains(cause),
            "{policy}: {said}"
        );
    }
}
