//! What each process gives up, and what kemd says of it.

use std::fs;

use rustix::process::Signal;

use super::{in_force, isolated, process};
use crate::harness::{Kemd, Process, Sample, create, eventually};

#[tokio::test]
async fn the_status_and_the_log_say_what_is_not_in_force() {
    let kemd = isolated(Kemd::new()).started();
    let names = in_force(&kemd).await;
    assert!(names.starts_with(&["key-process".into(), "no-dumps".into()]));
    // In the data directory, the master key is beside files that come and go.
    assert!(!names.contains(&"master-key-file".into()));
    let status = String::from_utf8(kemd.run("status", b"").stdout).unwrap();
    for text in [status, kemd.log()] {
        assert!(text.contains("no-dumps") && text.contains("a directory of its own"));
    }

    let kemd = Kemd::new().with("isolation", "none").started();
    assert_eq!(in_force(&kemd).await, [""; 0]);
    assert_eq!(Process(kemd.pid()).family().len(), 1);
}

#[test]
fn a_required_protection_that_is_missing_stops_the_start() {
    for (isolation, required, cause) in [
        ("process", "key-process, Master_Key_File", "can read"),
        ("process", "all", "master-key-file"),
        ("none", "all", "key-process"),
        ("none", "seccomp", "seccomp"),
        ("process", "secomp", "did you mean seccomp?"),
    ] {
        let kemd = Kemd::new().with("isolation", isolation);
        let mut kemd = kemd.with("required_protections", required);
        let log = kemd.try_start().unwrap_err();
        assert!(log.lines().last().unwrap().contains(cause), "{log}");
        assert!(!kemd.path("data/kemd.db").exists());
    }
}

#[tokio::test]
#[ignore = "needs root, and a kernel with Landlock"]
async fn every_thread_of_the_key_process_is_confined_and_it_holds_only_sockets() {
    let mut kemd = isolated(Kemd::new()).with("required_protections", "seccomp,landlock");
    kemd.set_variable("PGPASSWORD", "hunter2");
    kemd.start();
    create(&kemd.client().await, "k", "ml-kem-768").await;

    let keys = process(&kemd, "kemd-keys").0;
    let entries = |folder| fs::read_dir(format!("/proc/{keys}/{folder}")).unwrap();
    let filters = |process: Process| process.field("Seccomp_filters").map(|it| it.parse::<u32>());
    let inherited = filters(Process(kemd.pid())).unwrap().unwrap();
    for thread in entries("task").flatten() {
        let thread = Process(thread.file_name().to_str().unwrap().parse().unwrap());
        assert!(filters(thread).is_none_or(|count| count == Ok(inherited + 1)));
    }
    let log = fs::read_link(format!("/proc/{keys}/fd/2")).unwrap();
    for target in entries("fd").flat_map(|entry| fs::read_link(entry.unwrap().path())) {
        let inode = target.to_str().unwrap().strip_prefix("socket:[");
        assert!(inode.is_some() || target == log, "{target:?}");
    }
    let environment = fs::read_to_string(format!("/proc/{keys}/environ")).unwrap();
    assert!(!environment.contains("hunter2"));
}

#[tokio::test]
#[ignore = "needs a kernel with Landlock"]
async fn key_files_in_a_directory_of_their_own_are_given_up_and_still_followed() {
    let kemd = isolated(Kemd::new());
    let (file, recipient) = (kemd.path("keys/master.key"), kemd.path("keys/backup.pem"));
    let mut kemd = (kemd.with("master_key.file", file))
        .with("backup.recipient", recipient)
        .with("required_protections", "master-key-file,backup-recipient");
    kemd.ctl("master-key generate");
    kemd.start();
    let client = kemd.client().await;
    create(&client, "k", "ml-kem-768").await;
    let sample = Sample::of(&client, "k").await;

    kemd.ctl("master-key generate");
    kemd.ctl("master-key rotate --yes");
    kemd.ctl("backup recovery-key --out recovery.pem");
    kemd.ctl("backup create --out backup");
    let policy = fs::read_to_string(kemd.path("data/policy.toml")).unwrap();
    let grant = "[[grant]]\ncallers = ['cert:kemd-admin']\nkeys = ['marker']\nrights = ['open']";
    kemd.write("data/policy.toml", format!("{policy}\n{grant}"));
    eventually("the policy is reloaded", async || {
        kemd.ctl("whoami").to_string().contains("marker")
    })
    .await;

    process(&kemd, "kemd-keys").signal(Signal::KILL);
    super::recovers(&kemd, &sample).await;

    // A new supervisor inherits the loss of the files, so only a new kemd can help.
    process(&kemd, "kemd-supervisor").signal(Signal::KILL);
    assert!(!kemd.wait().await.success());
    assert!(kemd.log().contains("start kemd again"), "{}", kemd.log());
}
