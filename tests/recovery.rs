//! Backups, master key rotation, tampering and a full disk.

use std::fs;

use kemd_proto::v1;
use serde_json::json;

use crate::harness::{Kemd, Sample, act, create, reason, rotate};

/// Gives a server a few keys, in several states, and backs it up. The last sample is disabled.
async fn backed_up(kemd: &Kemd) -> Vec<Sample> {
    let client = kemd.client().await;
    let mut samples = Vec::new();
    for (name, algorithm) in [("large", "lizard-cat1-n536"), ("small", "x-wing")] {
        create(&client, name, algorithm).await;
        samples.push(Sample::of(&client, name).await);
    }
    rotate(&client, "small").await;
    samples.insert(0, Sample::of(&client, "small").await);
    act(kemd, "small", 1, "disable", json!({})).await;

    assert_eq!(
        kemd.http().post("/v1/backup", json!({})).await.reason(),
        "NOT_CONFIGURED"
    );
    kemd.ctl("backup recovery-key --out recovery.pem");
    kemd.ctl("backup create --out backup");
    samples
}

async fn restores(mut target: Kemd, source: &Kemd, samples: &[Sample]) {
    let restore = format!(
        "--yes backup restore {} --recovery-key {}",
        source.path("backup").display(),
        source.path("recovery.pem").display()
    );
    target.ctl(&restore);
    target.start();
    let client = target.client().await;
    let outcomes =
        futures_util::future::join_all(samples.iter().map(|sample| sample.outcome(&client))).await;
    assert_eq!(outcomes, ["OK", "OK", "VERSION_NOT_ENABLED"]);
    assert_eq!(
        target.http().get("/v1/keys/small/events").await.json()["events"]
            .as_array()
            .unwrap()
            .len(),
        3
    );
    assert_eq!(rotate(&client, "small").await.primary_version, 3);
    assert!(
        String::from_utf8(target.run(&restore, b"").stderr)
            .unwrap()
            .contains("already holds keys")
    );
}

#[tokio::test]
async fn a_backup_outlives_the_store_and_the_master_key() {
    let mut kemd = Kemd::new().started();
    let samples = backed_up(&kemd).await;
    kemd.kill();
    fs::remove_dir_all(kemd.path("data")).unwrap();
    restores(kemd.replica(), &kemd, &samples).await;
}

#[tokio::test]
#[ignore = "needs the PostgreSQL server of .ci/run"]
async fn a_backup_moves_keys_between_sqlite_and_postgres() {
    for (source, target) in [
        (Kemd::new(), Kemd::new().on_postgres().await),
        (Kemd::new().on_postgres().await, Kemd::new()),
    ] {
        let source = source.started();
        restores(target, &source, &backed_up(&source).await).await;
    }
}

#[tokio::test]
async fn a_damaged_or_foreign_backup_is_named_and_restores_nothing() {
    let kemd = Kemd::new().started();
    backed_up(&kemd).await;
    let good = kemd
        .http()
        .post("/v1/backup", json!({}))
        .await
        .body
        .to_vec();
    let flipped = |index: usize| {
        good.iter()
            .enumerate()
            .map(|(i, byte)| byte ^ u8::from(i == index))
            .collect::<Vec<_>>()
    };
    kemd.write("backup", &good);
    assert_eq!(
        kemd.ctl("backup verify backup --recovery-key recovery.pem")["keys"],
        2
    );

    for (file, cause) in [
        (flipped(0), "not a kemd backup"),
        (flipped(10), "another recovery key"),
        (flipped(100), "forged at its start"),
        (flipped(good.len() / 2), "after key large"),
        (good[..good.len() - 1].to_vec(), "cut short"),
        ([&good[..], b"x"].concat(), "damaged"),
        (Vec::new(), "too short"),
    ] {
        kemd.write("backup", file);
        let output = kemd.run(
            "--yes backup restore backup --recovery-key recovery.pem --data-dir fresh",
            b"",
        );
        let said = String::from_utf8(output.stderr).unwrap();
        assert!(
            !output.status.success() && said.contains(cause),
            "{cause}: {said}"
        );
        assert!(!kemd.path("fresh").exists());
    }
}

#[tokio::test]
async fn the_old_master_key_can_go_after_a_rotation() {
    let mut kemd = Kemd::new().started();
    let client = kemd.client().await;
    let mut samples = Vec::new();
    for name in ["a", "b"] {
        create(&client, name, "ml-kem-512").await;
        samples.push(Sample::of(&client, name).await);
        rotate(&client, name).await;
    }
    let old_file = fs::read(kemd.path("data/master.key")).unwrap();
    assert_eq!(
        client
            .call(v1::RotateMasterKeyRequest {})
            .await
            .unwrap()
            .pending_records,
        6
    );
    assert_eq!(samples[0].outcome(&client).await, "OK");

    // Run again, it takes up the unfinished rotation and does not start another.
    kemd.ctl("master-key rotate");
    let status = client.call(v1::GetMasterKeyStatusRequest {}).await.unwrap();
    assert_eq!(
        status
            .master_keys
            .iter()
            .map(|key| (key.active, key.records))
            .collect::<Vec<_>>(),
        [(false, 0), (true, 6)]
    );
    kemd.ctl(&format!(
        "--yes master-key remove {}",
        status.master_keys[0].id
    ));

    kemd.kill();
    kemd.start();
    let client = kemd.client().await;
    assert_eq!(
        [
            samples[0].outcome(&client).await,
            samples[1].outcome(&client).await
        ],
        ["OK", "OK"]
    );
    kemd.kill();
    kemd.write("data/master.key", old_file);
    assert!(kemd.try_start().unwrap_err().contains("wrong master key"));
}

#[tokio::test]
async fn a_tampered_row_is_named_and_other_keys_keep_working() {
    let mut kemd = Kemd::new().started();
    let client = kemd.client().await;
    let from_honest = |table, columns| {
        format!(
            "UPDATE {table} SET ({columns}) = (SELECT {columns} FROM {table} WHERE name = 'honest')"
        )
    };
    let edit = |table, from, to| {
        format!(
            "UPDATE {table} SET record = CAST(replace(CAST(record AS TEXT), '{from}', '{to}') AS BLOB)"
        )
    };
    // The format byte stays, and the rest names a master key that never was.
    let other_header = |column| format!("UPDATE versions SET {column} = x'01{}'", "ab".repeat(60));
    let attacks = [
        ("public-key", from_honest("versions", "public_key")),
        (
            "key-pair",
            from_honest("versions", "public_key, wrapped_key, record, tag"),
        ),
        ("blob", from_honest("versions", "wrapped_key")),
        ("state", edit("versions", "enabled", "disabled")),
        ("tag-header", other_header("tag")),
        ("blob-header", other_header("wrapped_key")),
        ("missing", "DELETE FROM versions".into()),
        ("key-purpose", edit("keys", "both", "decapsulate")),
        ("key-record", from_honest("keys", "record, tag")),
    ];
    create(&client, "honest", "ml-kem-512").await;
    for (name, _) in &attacks {
        create(&client, name, "ml-kem-512").await;
    }
    let honest = Sample::of(&client, "honest").await;
    kemd.ctl("backup recovery-key --out recovery.pem");
    kemd.stop().await;
    for (name, statement) in &attacks {
        kemd.sql(&format!("{statement} WHERE name = '{name}'"))
            .await;
    }

    kemd.start();
    for (name, _) in &attacks {
        let reply = kemd
            .http()
            .get(&format!("/v1/keys/{name}/public-key"))
            .await;
        assert!(
            reply.reason() == "RECORD_DAMAGED" && reply.message().contains(name),
            "{name}: {}",
            reply.json()
        );
    }
    assert_eq!(honest.outcome(&kemd.client().await).await, "OK");
    assert_eq!(
        kemd.http().get("/v1/keys").await.json()["damagedKeys"],
        json!(["key-purpose", "key-record"])
    );
    kemd.write(
        "backup",
        kemd.http().post("/v1/backup", json!({})).await.body,
    );
    assert_eq!(
        kemd.ctl("backup verify backup --recovery-key recovery.pem")["warnings"]
            .as_array()
            .unwrap()
            .len(),
        attacks.len()
    );

    // Only the damaged rows stay behind: six versions, and two keys with a version each.
    assert!(!kemd.run("master-key rotate", b"").stderr.is_empty());
    assert_eq!(
        kemd.http().get("/v1/master-key").await.json()["pendingRecords"],
        "10"
    );
}

#[tokio::test]
async fn a_replica_that_lacks_a_master_key_calls_nothing_damaged_and_writes_no_backup() {
    let kemd = Kemd::new().started();
    create(&kemd.client().await, "k", "ml-kem-512").await;
    kemd.ctl("backup recovery-key --out recovery.pem");
    let old_file = kemd.write("old.key", fs::read(kemd.path("data/master.key")).unwrap());
    let behind = kemd.replica().with("master_key.file", old_file).started();
    kemd.ctl("master-key rotate");

    for path in ["/v1/keys", "/v1/keys/k", "/v1/keys/k/versions"] {
        let reply = behind.http().get(path).await;
        assert_eq!(reply.reason(), "MASTER_KEY_UNAVAILABLE");
    }
    let output = behind.run("--timeout 5s backup create --out backup", b"");
    assert!(
        !output.status.success()
            && String::from_utf8(output.stderr)
                .unwrap()
                .contains("master key")
    );
    assert!(!kemd.path("backup").exists());
}

/// The disk is simulated by a limit on the size of files, at which writes fail likewise.
#[tokio::test]
async fn a_full_disk_fails_the_write_and_loses_nothing() {
    let mut kemd = Kemd::new();
    kemd.start_with_file_limit(600);

    let (client, mut samples) = (kemd.client().await, Vec::new());
    loop {
        let name = format!("k{}", samples.len());
        match reason(
            client
                .call(v1::CreateKeyRequest {
                    name: name.clone(),
                    algorithm: "rlizard-cat5".into(),
                    ..Default::default()
                })
                .await,
        )
        .as_str()
        {
            "OK" => samples.push(Sample::of(&client, &name).await),
            refusal => break assert_eq!(refusal, "STORE_UNAVAILABLE"),
        }
        assert!(samples.len() < 200, "the disk never filled");
    }
    assert_eq!(samples[0].outcome(&client).await, "OK");

    kemd.kill();
    kemd.start();
    let client = kemd.client().await;
    for sample in &samples {
        assert_eq!(sample.outcome(&client).await, "OK");
    }
    create(&client, &format!("k{}", samples.len()), "rlizard-cat5").await;
}
