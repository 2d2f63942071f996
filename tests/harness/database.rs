use std::io::Write;
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicU32, Ordering};

use super::Kemd;

impl Kemd {
    /// Moves the store to a new database on the PostgreSQL server of `.ci/run`, with a new master key.
    pub async fn on_postgres(self) -> Self {
        static COUNT: AtomicU32 = AtomicU32::new(0);
        let url = std::env::var("KEM_POSTGRES_URL").unwrap();
        let name = format!(
            "kemd_{}_{}",
            std::process::id(),
            COUNT.fetch_add(1, Ordering::Relaxed)
        );
        psql(url.clone(), format!("CREATE DATABASE {name}")).await;

        let master_key = self.path(&format!("{name}.key"));
        let kemd = self
            .with("store.url", format!("{url}&dbname={name}"))
            .with("master_key.file", master_key);
        kemd.ctl("master-key generate");
        kemd
    }

    /// A connection to the SQLite store, behind the server's back.
    pub fn sqlite(&self) -> rusqlite::Connection {
        let connection = rusqlite::Connection::open(self.path("data/kemd.db")).unwrap();
        connection.busy_timeout(super::PATIENCE).unwrap();
        connection
    }

    /// Runs statements on the store, whichever kind it is.
    pub async fn sql(&self, script: &str) {
        match self.setting("store.url") {
            Some(url) => psql(url.into(), script.into()).await,
            None => self.sqlite().execute_batch(script).unwrap(),
        }
    }
}

/// Runs `pg_ctl` on that server.
pub async fn pg_ctl(arguments: &str) {
    let command = format!("{} {arguments}", std::env::var("KEM_POSTGRES_CTL").unwrap());
    let run = move || Command::new("sh").args(["-c", &command]).status().unwrap();
    assert!(tokio::task::spawn_blocking(run).await.unwrap().success());
}

async fn psql(url: String, script: String) {
    let run = move || {
        let mut psql = Command::new("psql")
            .args(["--no-psqlrc", "--set=ON_ERROR_STOP=1", &url])
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .spawn()
            .unwrap();
        psql.stdin
            .take()
            .unwrap()
            .write_all(script.as_bytes())
            .unwrap();
        psql.wait().unwrap()
    };
    assert!(tokio::task::spawn_blocking(run).await.unwrap().success());
}
