use std::process::Command;
use std::sync::atomic::{AtomicU32, Ordering};

use sqlx::{AnyConnection, AssertSqlSafe, Connection};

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
        sqlx::raw_sql(AssertSqlSafe(format!("CREATE DATABASE {name}")))
            .execute(&mut connect(&url).await)
            .await
            .unwrap();

        let master_key = self.path(&format!("{name}.key"));
        let kemd = self
            .with("store.url", format!("{url}&dbname={name}"))
            .with("master_key.file", master_key);
        kemd.ctl("master-key generate");
        kemd
    }

    /// A connection to the store, behind the server's back.
    pub async fn database(&self) -> AnyConnection {
        let sqlite = format!("sqlite:{}", self.path("data/kemd.db").display());
        connect(self.setting("store.url").unwrap_or(&sqlite)).await
    }

    pub async fn sql(&self, statement: &str) {
        let mut connection = self.database().await;
        sqlx::raw_sql(AssertSqlSafe(statement))
            .execute(&mut connection)
            .await
            .unwrap();
        connection.close().await.unwrap();
    }
}

/// Runs `pg_ctl` on that server.
pub async fn pg_ctl(arguments: &str) {
    let command = format!("{} {arguments}", std::env::var("KEM_POSTGRES_CTL").unwrap());
    let run = move || Command::new("sh").args(["-c", &command]).status().unwrap();
    assert!(tokio::task::spawn_blocking(run).await.unwrap().success());
}

async fn connect(url: &str) -> AnyConnection {
    sqlx::any::install_default_drivers();
    AnyConnection::connect(url).await.unwrap()
}
