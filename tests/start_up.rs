//! Settings, the first start, and the starts that must be refused.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use crate::harness::{Kemd, Sample, create};

/// Every file below a directory, but for SQLite's index of its log, which any reader rebuilds.
fn files(directory: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let paths = fs::read_dir(directory)
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .filter(|path| !path.ends_with("kemd.db-shm"));
    paths
        .flat_map(|path| {
            if path.is_dir() {
                files(&path)
            } else {
                [(path.clone(), fs::read(path).unwrap())].into()
            }
        })
        .collect()
}

/// Whether `kemd check` passed, and what it said.
pub fn check(kemd: &Kemd) -> (bool, String) {
    let output = kemd.command().arg("check").output().unwrap();
    (
        output.status.success(),
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap(),
    )
}

#[tokio::test]
async fn the_first_start_makes_private_files_and_says_what_to_type() {
    let kemd = Kemd::new();
    assert!(check(&kemd).0 && !kemd.path("data").exists());
    assert!(
        !kemd
            .command()
            .arg("probe")
            .output()
            .unwrap()
            .status
            .success()
    );

    let kemd = kemd.started();
    create(&kemd.client().await, "k", "x-wing").await;
    for path in files(&kemd.path("data")).keys() {
        assert_eq!(
            fs::metadata(path).unwrap().permissions().mode() & 0o777,
            0o600,
            "{path:?}"
        );
    }
    assert!(kemd.log().contains("kemctl key create") && kemd.log().contains("KEMCTL_SERVER"));
    assert!(check(&kemd).0 && kemd.command().arg("probe").status().unwrap().success());

    if cfg!(target_os = "linux") {
        let limits = fs::read_to_string(format!("/proc/{}/limits", kemd.pid())).unwrap();
        let core = limits
            .lines()
            .find_map(|line| line.strip_prefix("Max core file size"))
            .unwrap();
        assert_eq!(
            core.split_whitespace().collect::<Vec<_>>(),
            ["0", "0", "bytes"]
        );
    }
}

#[tokio::test]
async fn a_wrong_or_missing_master_key_stops_the_start_and_changes_nothing() {
    let mut kemd = Kemd::new().started();
    let client = kemd.client().await;
    create(&client, "k", "ml-kem-768").await;
    let sample = Sample::of(&client, "k").await;
    kemd.kill();
    let right = fs::read(kemd.path("data/master.key")).unwrap();

    for (contents, message) in [
        (Some("ab".repeat(32)), "wrong master key"),
        (Some("short".into()), "32 random bytes"),
        (None, "is missing"),
    ] {
        match contents {
            Some(contents) => drop(kemd.write("data/master.key", contents)),
            None => fs::remove_file(kemd.path("data/master.key")).unwrap(),
        }
        let before = files(&kemd.path("data"));
        assert!(
            kemd.try_start()
                .unwrap_err()
                .lines()
                .last()
                .unwrap()
                .contains(message)
        );
        assert!(matches!(check(&kemd), (false, said) if said.contains(message)));
        assert!(files(&kemd.path("data")) == before);
    }

    kemd.write("data/master.key", right);
    kemd.start();
    assert_eq!(sample.outcome(&kemd.client().await).await, "OK");
}

#[tokio::test]
async fn a_journal_left_by_a_crash_does_not_stop_the_start() {
    let mut kemd = Kemd::new().started();
    create(&kemd.client().await, "k", "ml-kem-768").await;
    let sample = Sample::of(&kemd.client().await, "k").await;
    kemd.kill();
    kemd.write("data/kemd.db-journal", [0xd9; 512]);
    kemd.start();
    assert_eq!(sample.outcome(&kemd.client().await).await, "OK");
}

#[test]
fn bad_settings_are_named_with_a_cure() {
    for (file, message) in [
        (
            "[store]\nmax_stalenes = '1m'",
            "did you mean store.max_staleness?",
        ),
        ("[log]\nlisten = '127.0.0.1:1'", "above the first [table]"),
        ("[timeouts]\nidle = 30", "with a unit"),
        ("[audit]\nsink = 'stdoot'", "did you mean stdout?"),
        ("workers = 0", "workers is 0"),
        ("[tls]\ncert = 'x'", "together"),
        ("[policy]\nfile = 'absent.toml'", "absent.toml"),
        ("[store]\nurl = 'mysql://user:hunter2@host'", "postgres://"),
        ("\n[store]\nurl = 'postgres://user:hunter2@host", "line 3"),
        (
            "[store]\nurl = 'postgres://user:hunter2@localhost/db'",
            "never generated",
        ),
    ] {
        let mut kemd = Kemd::new();
        kemd.set("config", kemd.write("kemd.toml", file));
        let (passed, said) = check(&kemd);
        assert!(
            !passed && said.contains(message) && !said.contains("hunter2"),
            "{file}: {said}"
        );
    }
    assert!(
        check(&Kemd::new().with("limits.conections", "5"))
            .1
            .contains("did you mean KEMD_LIMITS_CONNECTIONS?")
    );
}

#[test]
fn what_kubernetes_sets_for_services_is_not_taken_for_a_setting() {
    let mut kemd = Kemd::new().with("service_host", "127.0.0.1");
    for protocol in ["tcp", "udp", "sctp"] {
        kemd.set(&format!("statsd_port_1_{protocol}_addr"), "127.0.0.1");
        kemd.set("statsd_port", format!("{protocol}://127.0.0.1:1"));
        assert!(check(&kemd).0, "{protocol}");
    }
}

#[test]
fn the_check_fails_where_a_first_start_would() {
    // Below a file, nothing can be made or found, even by root.
    for (setting, value, message) in [
        ("data_dir", "/dev/null/data", "data_dir"),
        ("audit.file", "/dev/null/audit.jsonl", "audit log"),
        ("audit.file", "/", "is a directory"),
        ("tls.client_ca", "/dev/null/ca.pem", "ca.pem"),
        ("tls.crl", "/dev/null", "neither PEM"),
        ("traces.endpoint", "https://127.0.0.1 :1", "traces.endpoint"),
        ("pkcs11.module", "/dev/null/module.so", "module.so"),
    ] {
        let mut kemd = Kemd::new().with(setting, value);
        let (passed, said) = check(&kemd);
        assert!(!passed && said.contains(message), "{setting}: {said}");
        assert!(
            !kemd.path("data").exists() && kemd.try_start().is_err(),
            "{setting}"
        );
    }
    let mut kemd = Kemd::new();
    kemd.probes = kemd.api;
    assert!(matches!(check(&kemd), (false, said) if said.contains("different ports")));
}

#[tokio::test]
async fn a_flag_beats_a_variable_which_beats_the_file() {
    let mut kemd = Kemd::new().with("backend", "portable").with("workers", "5");
    let file = "\u{feff}workers = 7\r\nbackend = 'auto'\r\n[keys]\r\npublic_key_lifetime = ' 2 Min '\r\n[log]\r\nformat = 'JSON'\r\n";
    let mut command = kemd.command();
    command
        .arg("--config")
        .arg(kemd.write("kemd.toml", file))
        .args(["--workers", "3"]);
    kemd.spawn(command);
    kemd.wait_until_live().unwrap();

    let status = kemd.http().get("/v1/status").await.json();
    assert_eq!(
        (status["workers"].as_u64(), status["backend"].as_str()),
        (Some(3), Some("portable"))
    );
    create(&kemd.client().await, "k", "ml-kem-512").await;
    assert_eq!(
        kemd.http().get("/v1/keys/k/public-key").await.json()["cacheLifetime"],
        "120s"
    );
    assert!(
        kemd.log()
            .lines()
            .all(|line| serde_json::from_str::<serde_json::Value>(line).is_ok()),
        "{}",
        kemd.log()
    );
}

#[tokio::test]
async fn a_store_from_a_later_release_is_refused() {
    let mut kemd = Kemd::new().started();
    kemd.stop().await;
    kemd.sql("UPDATE head SET schema_version = 2").await;
    assert!(kemd.try_start().unwrap_err().contains("upgrade kemd"));
}

#[test]
fn a_revocation_list_for_the_database_that_goes_unused_is_warned_of() {
    for (query, is_warned) in [
        ("sslmode=require", false),
        ("sslmode=require&sslcrl=list.pem", true),
        ("sslmode=disable&sslrootcert=ca.pem&sslcrl=list.pem", true),
    ] {
        let kemd = Kemd::new().with("store.timeout", "100ms");
        let sockets = kemd.path("no-server");
        let url = format!("postgres://u@/d?host={}&{query}", sockets.display());
        let mut kemd = kemd.with("store.url", url);
        kemd.ctl("master-key generate");
        let log = kemd.try_start().unwrap_err();
        assert!(log.contains("error connecting"), "{log}");
        assert_eq!(log.contains("ignoring sslcrl"), is_warned, "{log}");
    }
}
