//! Many keys at once: as code, by label, and in reports.

use std::process::Stdio;

use kemd_proto::v1;
use serde_json::{Value, json};

use crate::cli::{fails, output};
use crate::harness::{Kemd, Sample, create, eventually, reason};

const TEAMS: [&str; 3] = ["red", "green", "blue"];

fn fleet(count: usize) -> String {
    let key = |number: usize| {
        let team = TEAMS[number % 3];
        format!(
            "[[key]]\nname = '{team}.{number}'\nalgorithm = 'ml-kem-512'\nrotation_period = '90d'\n\
             labels = {{team = '{team}'}}\n"
        )
    };
    (0..count).map(key).collect()
}

fn keys(kemd: &Kemd, selection: &str) -> Vec<Value> {
    serde_json::from_value(kemd.ctl(&format!("key list {selection}"))["keys"].take()).unwrap()
}

fn names(kemd: &Kemd, selection: &str) -> Vec<String> {
    let name = |key: Value| key["name"].as_str().unwrap().into();
    keys(kemd, selection).into_iter().map(name).collect()
}

fn server() -> Kemd {
    let mut kemd = Kemd::new();
    kemd.set_variable("XDG_STATE_HOME", kemd.path("state"));
    kemd.started()
}

#[tokio::test]
async fn two_hundred_keys_are_applied_once_and_a_killed_rotation_acts_once_on_each() {
    let kemd = server();
    kemd.write("keys.toml", fleet(200));
    fails(&kemd, "apply keys.toml --dry-run", 8, "needed: 200");
    assert!(keys(&kemd, "").is_empty());
    assert_eq!(
        kemd.ctl("apply keys.toml")["changes"]
            .as_array()
            .unwrap()
            .len(),
        200
    );
    let applied = keys(&kemd, "");
    assert_eq!(applied.len(), 200);
    kemd.ctl("export --out exported.toml");
    for line in [
        "apply keys.toml",
        "apply keys.toml --dry-run",
        "apply exported.toml",
    ] {
        assert_eq!(kemd.ctl(line)["changes"], json!([]));
    }
    assert_eq!(keys(&kemd, ""), applied);

    let rotate = "key rotate --label team=red";
    fails(&kemd, rotate, 2, "67 in all");
    let mut command = kemd.kemctl();
    command
        .args(rotate.split(' '))
        .arg("--yes")
        .stdout(Stdio::null());
    let mut run = command.spawn().unwrap();
    let first = v1::GetKeyRequest {
        name: "red.0".into(),
    };
    let client = kemd.client().await;
    while client.call(first.clone()).await.unwrap().latest_version == 1 {
        assert!(run.try_wait().unwrap().is_none());
    }
    run.kill().unwrap();
    run.wait().unwrap();
    let rotated = |times: u32| {
        let keys = keys(&kemd, "").into_iter();
        Vec::from_iter(keys.filter(|key| key["latestVersion"] == 1 + times))
    };
    assert!((1..67).contains(&rotated(1).len()), "it was not half way");

    output(&kemd, &format!("{rotate} --yes"), b"");
    assert_eq!([0, 1, 2].map(|times| rotated(times).len()), [133, 67, 0]);
    assert!(
        rotated(1)
            .iter()
            .all(|key| key["labels"] == json!(["team=red"]))
    );
    // That run is finished, so this is another.
    output(&kemd, &format!("{rotate} --yes"), b"");
    assert_eq!(rotated(2).len(), 67);
}

#[test]
fn apply_changes_only_what_differs_and_leaves_the_rest() {
    let kemd = server();
    kemd.ctl("key create other");
    kemd.ctl("key create k --rotation-period 30d --use-budget 9 --label a=1,b=2 --description old");
    let before = kemd.ctl("key show k");
    let file = "\u{feff}[[key]]\r\nname = 'k'\r\nrotation_period = '30 Days'\r\nlabels = {B = '3', c = '4'}\r\n";
    kemd.write("keys.toml", file);
    assert_eq!(
        kemd.ctl("apply keys.toml")["changes"][0]["detail"],
        "b=3, c=4, no label a"
    );
    let after = kemd.ctl("key show k");
    for field in [
        "nextRotationTime",
        "useBudget",
        "description",
        "latestVersion",
    ] {
        assert_eq!(after[field], before[field], "{field}");
    }
    assert_eq!(after["labels"], json!(["b=3", "c=4"]));

    kemd.write(
        "keys.toml",
        "[[key]]\nname = 'k'\nalgorithm = 'X-Wing'\nrotation_period = '0'",
    );
    kemd.ctl("apply keys.toml");
    let after = kemd.ctl("key show k");
    assert_eq!(
        (&after["algorithm"], &after["rotationPeriod"]),
        (&json!("x-wing"), &Value::Null)
    );
    assert_eq!(after["versions"][0]["state"], "enabled");
    assert_eq!(names(&kemd, ""), ["k", "other"]);
}

#[test]
fn a_mistake_in_the_file_gives_its_line_and_changes_nothing() {
    let kemd = server();
    kemd.ctl("key create old");
    for (mistake, code, line, hint) in [
        (
            "name = 'b'\nrotation_periode = '1d'",
            2,
            5,
            "did you mean rotation_period?",
        ),
        ("name = 'b'\nalgorithm = 'ml-kem-786'", 2, 5, "ml-kem-768"),
        (
            "name = 'b'\npurpose = 'envelop'",
            2,
            5,
            "did you mean envelope?",
        ),
        ("name = 'b'\nrotation_period = '90'", 2, 5, "\"90d\""),
        ("name = 'b'\nlabels = {team = 'a b'}", 2, 5, "a-z"),
        ("name = 'new'", 2, 4, "on line 2 too"),
        (
            "name = 'old'\npurpose = 'envelope'",
            5,
            4,
            "is both for good",
        ),
        (
            "name = 'b'\nalgorithm = 'tiger-128'\nplacement = 'card'",
            5,
            4,
            "nothing was changed",
        ),
    ] {
        kemd.write(
            "keys.toml",
            format!("[[key]]\nname = 'new'\n[[key]]\n{mistake}"),
        );
        fails(&kemd, "apply keys.toml", code, &format!("line {line}:"));
        fails(&kemd, "apply keys.toml", code, hint);
    }
    assert_eq!(names(&kemd, ""), ["old"]);
}

#[test]
fn a_bulk_update_passes_over_the_keys_that_have_it() {
    let kemd = server();
    kemd.write("keys.toml", fleet(6));
    kemd.ctl("apply keys.toml");
    let done = kemd.ctl("key update red.0 --rotation-period 7d");
    let update = "key update --prefix red. --rotation-period 7d --yes";
    assert_eq!(
        kemd.ctl(update)["changes"],
        json!([{"action": "update", "name": "red.3", "detail": "rotation period 7d"}])
    );
    assert_eq!(kemd.ctl(update)["changes"], json!([]));
    assert_eq!(keys(&kemd, "--prefix red.")[0], done);
    fails(&kemd, "key rotate --label team=none --yes", 3, "no key");
    fails(&kemd, "key rotate --label , --yes", 2, "label");
    fails(&kemd, "key rotate --prefix= --yes", 2, "empty");

    kemd.ctl("key disable red.0 --version 1 --allow-primary");
    let rotated = kemd.ctl("key rotate --prefix red. --yes")["changes"].take();
    assert_eq!(
        (&rotated[0]["name"], &rotated[1]),
        (&json!("red.3"), &Value::Null)
    );
    kemd.write("keys.toml", "[[key]]\nname = 'red.0'\nalgorithm = 'x-wing'");
    fails(&kemd, "apply keys.toml", 5, "retired");
}

#[tokio::test]
async fn a_key_that_is_off_serves_nothing_and_an_archived_one_is_only_unlisted() {
    let kemd = server();
    let client = kemd.client().await;
    create(&client, "k", "ml-kem-512").await;
    let sample = Sample::of(&client, "k").await;
    let replica = kemd.replica().started();
    let other = replica.client().await;
    assert_eq!(sample.outcome(&other).await, "OK");

    kemd.ctl("key off k");
    eventually("the other replica obeys", async || {
        sample.outcome(&other).await == "KEY_DISABLED"
    })
    .await;
    assert_eq!(reason(other.recipient("k").await), "KEY_DISABLED");
    kemd.ctl("key update k --rotation-period 1s");
    let due = kemd.ctl("key show k")["nextRotationTime"].take();
    eventually("its turn is skipped", async || {
        kemd.ctl("key show k")["nextRotationTime"] != due
    })
    .await;
    assert_eq!(
        kemd.ctl("key update k --rotation-period 0")["latestVersion"],
        1
    );

    kemd.ctl("key on k");
    kemd.ctl("key archive k");
    assert_eq!(sample.outcome(&client).await, "OK");
    assert_eq!(
        (names(&kemd, ""), names(&kemd, "--archived")),
        (vec![], vec!["k".into()])
    );
    fails(&kemd, "key create k", 5, "already exists");
    assert_eq!(
        kemd.ctl("key history k")["events"][1]["detail"],
        "switched off"
    );
}

#[tokio::test]
async fn a_report_names_what_needs_attention_however_many_versions_a_key_has() {
    let kemd = server();
    let client = kemd.client().await;
    kemd.ctl("key create a --rotation-period 90d --label team=red");
    kemd.ctl("key create b --algorithm ml-kem-512 --use-budget 5");
    kemd.ctl("key create c --algorithm rlizard-cat1 --label team=red");
    let findings = |options: &str| {
        let report = kemd.ctl(&format!("report {options}"));
        let describe = |it: &Value| {
            format!("{} {} {}", it["kind"], it["name"], it["version"]).replace('"', "")
        };
        (
            Vec::from_iter(report["findings"].as_array().unwrap().iter().map(describe)),
            report,
        )
    };
    let (found, report) = findings("");
    assert_eq!(
        (found, &report["warning"]),
        (
            vec!["no-schedule c 0".into(), "research c 1".into()],
            &Value::Null
        )
    );
    assert_eq!(
        findings("--prefix a").1,
        json!({"findings": [], "keys": 1, "warning": null})
    );

    for _ in 0..2050 {
        client.rotate_key("b").await.unwrap();
    }
    kemd.ctl("key disable b --version 1");
    let (found, report) = findings("--idle-for 0");
    let idle = (2..=2051).map(|version| format!("idle b {version}"));
    let rest = ["no-schedule c 0", "idle c 1", "research c 1"].map(String::from);
    assert_eq!(
        found,
        Vec::from_iter(["idle a 1".to_owned()].into_iter().chain(idle).chain(rest))
    );
    assert_eq!(report["keys"], 3);
    assert!(report["warning"].as_str().unwrap().contains("seldom read"));
    assert_eq!(findings("--idle-for 0 --label team=red").0.len(), 4);
}

#[tokio::test]
async fn teams_are_counted_up_to_a_bound() {
    let kemd = (Kemd::new().with("metrics.team_label", "team"))
        .with("metrics.max_teams", "2")
        .started();
    kemd.write("keys.toml", fleet(3) + "[[key]]\nname = 'plain'");
    kemd.ctl("apply keys.toml");
    let client = kemd.client().await;
    for name in ["red.0", "green.1", "blue.2", "plain", "red.0"] {
        Sample::of(&client, name).await.outcome(&client).await;
    }
    let count = |team: &str| kemd.metric("kemd_team_items_total", &[team, "\"decapsulate\""]);
    assert_eq!(
        ["red", "green", "blue", "_other", "_none"].map(count),
        [2.0, 1.0, 0.0, 1.0, 1.0]
    );
}

#[tokio::test]
async fn the_last_backup_and_the_labels_outlive_the_server() {
    let mut kemd = server();
    let time = |kemd: &Kemd| kemd.metric("kemd_last_backup_timestamp_seconds", &[]);
    kemd.ctl("key create k --label team=red --description Cards");
    let key = kemd.ctl("key off k");
    kemd.ctl("backup recovery-key --out recovery.pem");
    assert_eq!(time(&kemd), 0.0);
    kemd.ctl("backup create --out backup");
    let made = time(&kemd);
    assert!(made > 1.7e9);
    kemd.kill();
    kemd.start();
    eventually("the time is read back", async || time(&kemd) == made).await;

    let restored = Kemd::new();
    let [backup, recovery] =
        ["backup", "recovery.pem"].map(|it| kemd.path(it).display().to_string());
    restored.ctl(&format!(
        "--yes backup restore {backup} --recovery-key {recovery}"
    ));
    assert_eq!(keys(&restored.started(), ""), [key]);
}
