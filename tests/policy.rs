//! Denials, groups, claims and templates, in the server and offline.

use serde_json::{Value, json};

use crate::access::{grant, with_policy};
use crate::cli::fails;
use crate::harness::{DAY, Http, Kemd, create};
use crate::identity::{TokenIssuer, bearer};

const POLICY: &str = r#"
[groups]
auditors = ["cert:alice", "cert:bob"]

[[grant]]
callers = ["group:auditors"]
keys = ["*"]
rights = ["read", "status"]

[[grant]]
callers = ["jwt:system:serviceaccount:{ns}:*", "cert:*.{ns}.svc"]
keys = ["{ns}.*"]
rights = ["read"]

[[grant]]
callers = ["jwt:user-*"]
claims = { groups = "team-{team}", "/mfa/done" = "true" }
keys = ["{team}.*"]
rights = ["read"]

[[grant]]
callers = ["jwt:{1234}:*"]
keys = ["shop"]
rights = ["read"]

[[deny]]
callers = ["cert:bob"]
keys = ["shop.*", "zoo.a"]
"#;

/// What a caller can list, a key at a time. No page token may name another key.
async fn visible(http: &Http) -> Vec<String> {
    let (mut names, mut token) = (Vec::new(), String::new());
    loop {
        let page = http
            .get(&format!("/v1/keys?pageSize=1&pageToken={token}"))
            .await
            .json();
        let keys = page["keys"].as_array().into_iter().flatten();
        names.extend(keys.map(|key| key["name"].as_str().unwrap().to_owned()));
        token = page["nextPageToken"].as_str().unwrap_or_default().into();
        if token.is_empty() {
            return names;
        }
        assert!(names.contains(&token));
    }
}

#[tokio::test]
async fn each_caller_reads_and_lists_just_what_the_rules_come_to() {
    let issuer = TokenIssuer::new();
    let kemd = issuer
        .trusted_by(with_policy(Kemd::new(), POLICY))
        .started();
    let all = ["shop", "shop-two.a", "shop.a", "shop.b", "zoo.a", "zoo.b"];
    for name in all {
        create(&kemd.client().await, name, "ml-kem-512").await;
    }
    let certified = |name| Http::new(kemd.api, &kemd.issue(name, DAY));
    let account = |rest: &str| {
        bearer(
            &kemd,
            &issuer.token(json!({"sub": format!("system:serviceaccount:{rest}")})),
        )
    };
    let user = |groups: Value, done: bool| {
        bearer(
            &kemd,
            &issuer.token(json!({"sub": "user-1", "groups": groups, "mfa": {"done": done}})),
        )
    };
    let cases: [(Http, &[&str]); 14] = [
        (certified("alice"), &all),
        (certified("bob"), &["shop", "shop-two.a", "zoo.b"]),
        (certified("api.zoo.svc"), &["zoo.a", "zoo.b"]),
        (certified("spiffe://a/api.zoo.svc"), &[]),
        (account("shop:api"), &["shop.a", "shop.b"]),
        (account("shop-two:api"), &["shop-two.a"]),
        (account("*:api"), &[]),
        (account(":api"), &[]),
        (account("shop.a:api"), &[]),
        (account("SHOP:api"), &[]),
        (
            user(
                json!(["team-zoo", "team-shop-two", "team-s*", "shop"]),
                true,
            ),
            &["shop-two.a", "zoo.a", "zoo.b"],
        ),
        (user(json!("team-shop"), true), &["shop.a", "shop.b"]),
        (user(json!("team-shop"), false), &[]),
        (
            bearer(&kemd, &issuer.token(json!({"sub": "{1234}:step"}))),
            &["shop"],
        ),
    ];
    for (number, (http, expected)) in cases.iter().enumerate() {
        assert_eq!(visible(http).await, *expected, "case {number}");
        for name in all {
            let status = http.get(&format!("/v1/keys/{name}")).await.status;
            assert_eq!(
                status == 200,
                expected.contains(&name),
                "case {number}: {name}"
            );
        }
    }
    let bob = &cases[1].0;
    assert_eq!(bob.get("/v1/report").await.json()["keys"], 3);
    assert_eq!(bob.get("/v1/report?pageToken=shop.a/0").await.status, 403);
    assert_eq!(bob.get("/v1/status").await.status, 403);
    assert_eq!(
        bob.get("/v1/whoami").await.json()["denials"][0]["rights"],
        json!(["all"])
    );

    let rules = kemd.ctl("report --key shop.a")["rules"].take();
    assert_eq!(rules[1]["callers"], json!(["cert:alice", "cert:bob"]));
    assert_eq!(
        rules[2]["callers"],
        json!(["jwt:system:serviceaccount:shop:*", "cert:*.shop.svc"])
    );
    assert_eq!(
        rules[3]["claims"],
        json!(["/mfa/done=true", "groups=team-shop"])
    );
    assert_eq!(
        (&rules[4]["effect"], &rules[5]),
        (&json!("deny"), &Value::Null)
    );
}

#[test]
fn explain_names_the_deciding_line_with_no_server() {
    let office = Kemd::new();
    office.write("policy.toml", POLICY);
    office.write(
        "claims.json",
        r#"{"groups": ["team-zoo"], "mfa": {"done": true}}"#,
    );
    office.ctl("policy check policy.toml");
    let read = |question: &str| {
        office.ctl(&format!("policy explain policy.toml {question}"))["rights"][0].take()
    };
    let verdict =
        |allowed: bool, line: Value| json!({"right": "read", "allowed": allowed, "line": line});
    assert_eq!(
        read("--caller cert:BOB --key zoo.b"),
        verdict(true, 5.into())
    );
    assert_eq!(
        read("--caller cert:bob --key zoo.a"),
        verdict(false, 26.into())
    );
    assert_eq!(
        read("--caller jwt:user-1 --key zoo.a"),
        verdict(false, Value::Null)
    );
    assert_eq!(
        read("--caller jwt:user-1 --key zoo.a --claims claims.json"),
        verdict(true, 15.into())
    );
    fails(
        &office,
        "policy explain policy.toml --caller cert:bob --right destroy",
        4,
        "not allowed",
    );
}

#[test]
fn a_star_among_issuers_stays_out_of_the_subject() {
    let office = Kemd::new();
    office.write("policy.toml", grant("jwt@*:admin", "'*'", &["read"]));
    let explain = "policy explain policy.toml --right read --caller";
    office.ctl(&format!("{explain} jwt@east:admin"));
    fails(
        &office,
        &format!("{explain} jwt@east:not:admin"),
        4,
        "not allowed",
    );
}

#[test]
fn a_mistake_gives_its_line_and_the_cure() {
    let office = Kemd::new();
    let grant = |callers: &str, keys: &str| {
        format!("[[grant]]\ncallers = [{callers}]\nkeys = [{keys}]\nrights = ['read']")
    };
    for (rule, line, cure) in [
        (grant("'group:auditor'", "'*'"), 2, "did you mean auditors?"),
        (grant("'jwt:{ns}:*'", "'{ns}*'"), 3, "followed by a dot"),
        (grant("'jwt:{ns}:*'", "'{ns}-*'"), 3, "followed by a dot"),
        (grant("'jwt:{ns}*'", "'{ns}.*'"), 3, "set off by a mark"),
        (
            grant("'jwt:{ns}:*', 'cert:a'", "'{ns}.*'"),
            3,
            "every one of the callers",
        ),
        (
            grant("'jwt:{a}:{b}'", "'{a}.*', '{b}.*'"),
            3,
            "only one variable",
        ),
        (
            grant("'jwt:{ns}'", "'{ns}.*'").replace("grant", "deny"),
            3,
            "only a grant",
        ),
        (
            grant("'*'", "'*'").replace("rights", "right"),
            4,
            "did you mean rights?",
        ),
        (
            grant("'*'", "'*'").replace("read", "raed"),
            4,
            "did you mean read?",
        ),
        (
            "[[deny]]\ncallers = ['jwt:{ns}:default']".into(),
            1,
            "only a grant",
        ),
        ("[[denny]]\ncallers = ['*']".into(), 1, "did you mean deny?"),
        (
            "[[deny]]\ncallers = ['*']\nkeys = []".into(),
            1,
            "at least one",
        ),
    ] {
        office.write("policy.toml", format!("{rule}\n{POLICY}"));
        fails(
            &office,
            "policy check policy.toml",
            2,
            &format!("line {line}:"),
        );
        fails(&office, "policy check policy.toml", 2, cure);
    }
}
