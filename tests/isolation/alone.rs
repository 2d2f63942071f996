//! `kemd key-process`, which serves a `kemd` that did not start it.

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, chown};
use std::os::unix::process::CommandExt;
use std::process::Command;

use serde_json::Value;

use super::{UNAVAILABLE, in_force, isolated, recovers};
use crate::harness::{Kemd, Process, Sample, create, eventually};

#[tokio::test]
async fn kemd_waits_for_it_and_is_unready_while_it_is_away() {
    let (mut kemd, mut keys) = pair();
    kemd.spawn(kemd.command());
    eventually("kemd waits", async || kemd.log().contains("waiting")).await;
    keys.spawn(key_process(&keys));
    kemd.wait_until_live().unwrap();
    assert_eq!(Process(kemd.pid()).family().len(), 1);
    let mode = fs::metadata(kemd.path("run/socket")).unwrap().permissions();
    assert_eq!(mode.mode() & 0o777, 0o660);
    let second = key_process(&keys).output().unwrap();
    assert!(String::from_utf8_lossy(&second.stderr).contains("another process is listening"));

    let client = kemd.client().await;
    create(&client, "k", "ml-kem-768").await;
    let sample = Sample::of(&client, "k").await;
    // A new key process would take this one, were it not told which is active.
    keys.ctl("master-key generate");
    keys.kill();
    eventually("kemd is unready", async || !kemd.is_ready()).await;
    assert_eq!(sample.outcome(&client).await, UNAVAILABLE);

    keys.spawn(key_process(&keys));
    recovers(&kemd, &sample).await;
    eventually("kemd is ready", async || kemd.is_ready()).await;
    create(&client, "other", "x-wing").await;
    kemd.ctl("master-key rotate --yes");
    assert!(keys.stop().await.success() && !kemd.path("run/socket").exists());
}

#[tokio::test]
async fn a_master_key_rotation_that_is_lost_while_it_is_away_stops_no_change() {
    let (mut kemd, mut keys) = pair();
    let other = keys.ctl("master-key generate")["id"].clone();
    let stored = keys.ctl("master-key generate")["id"].clone();
    keys.spawn(key_process(&keys));
    kemd.start();
    let name_as_active = async |id: &Value| {
        let id = id.as_str().unwrap();
        let commit = format!("UPDATE head SET master_key = '{id}', revision = revision + 1");
        kemd.sql(&commit).await;
    };

    keys.kill();
    name_as_active(&other).await;
    let has_tried = async || (kemd.log()).contains("cannot follow the store's active master key");
    eventually("kemd tries to follow", has_tried).await;
    name_as_active(&stored).await;

    keys.spawn(key_process(&keys));
    eventually("kemd is ready", async || kemd.is_ready()).await;
    let client = kemd.client().await;
    eventually("a key can be made", async || {
        kemd.run("key create k", b"").status.success()
    })
    .await;
    assert_eq!(Sample::of(&client, "k").await.outcome(&client).await, "OK");
}

#[tokio::test]
#[ignore = "needs root, to act as two other users"]
async fn under_another_user_it_alone_can_read_the_master_key() {
    let (kemd, mut keys) = pair();
    let mut kemd = kemd.with("required_protections", "master-key-file,backup-recipient");
    keys.ctl("backup recovery-key --out recovery.pem");
    fs::create_dir(kemd.path("data")).unwrap();
    for (name, user, mode) in [
        ("", 0, 0o755),
        ("data", NETWORK_USER, 0o700),
        ("run", KEY_USER, 0o750),
        ("keys", KEY_USER, 0o700),
        ("keys/master.key", KEY_USER, 0o600),
        ("keys/backup.pem", KEY_USER, 0o600),
    ] {
        chown(kemd.path(name), Some(user), Some(GROUP)).unwrap();
        fs::set_permissions(kemd.path(name), Permissions::from_mode(mode)).unwrap();
    }
    // The build directory may be closed to them.
    let (built, program) = (env!("CARGO_BIN_EXE_kemd"), kemd.path("kemd"));
    let copy = Command::new("install").arg(built).arg(&program).status();
    assert!(copy.unwrap().success());
    let as_user = |user, original: Command| {
        let mut command = Command::new(&program);
        let variables = original.get_envs().map(|(name, it)| (name, it.unwrap()));
        command.args(original.get_args()).envs(variables);
        command.current_dir("/").uid(user).gid(GROUP);
        command
    };
    keys.spawn(as_user(KEY_USER, key_process(&keys)));
    kemd.spawn(as_user(NETWORK_USER, kemd.command()));
    kemd.wait_until_live().unwrap();

    assert!(in_force(&kemd).await.contains(&"seccomp".into()));
    let client = kemd.client().await;
    create(&client, "k", "ml-kem-768").await;
    assert_eq!(Sample::of(&client, "k").await.outcome(&client).await, "OK");
    kemd.ctl("backup create --out backup");
}

/// A server and its key process, neither started. Only the second is told where the keys are.
fn pair() -> (Kemd, Kemd) {
    let kemd = isolated(Kemd::new());
    fs::create_dir(kemd.path("run")).unwrap();
    let socket = kemd.path("run/socket");
    let kemd = kemd.with("key_process.socket", socket);
    let keys = (kemd.replica())
        .with("master_key.file", kemd.path("keys/master.key"))
        .with("backup.recipient", kemd.path("keys/backup.pem"));
    keys.ctl("master-key generate");
    (kemd, keys)
}

fn key_process(keys: &Kemd) -> Command {
    let mut command = keys.command();
    command.arg("key-process");
    command
}

const NETWORK_USER: u32 = 65532;
const KEY_USER: u32 = 65533;
const GROUP: u32 = 65532;
