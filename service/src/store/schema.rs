//! The tables, and the migrations that lead to them.

use sqlx::{AssertSqlSafe, Row};

use super::{Head, Location, Store, rows, within};
use crate::model::error::Result;

/// Migration `n` leads from schema version `n` to `n + 1`. A released one is never edited.
const MIGRATIONS: &[&str] = &[include_str!("migrations/1.sql")];

impl Store {
    /// The head, or `None` if the store has no tables yet. Writes nothing.
    pub(crate) async fn inspect(&self) -> Result<Option<Head>> {
        within(self.timeout, async {
            Ok(self
                .stored_head(&mut *self.pool.acquire().await?)
                .await?
                .map(|(_, head)| head))
        })
        .await
    }

    /// Brings the schema up to date. A new store is tied to `master_key`; an old one keeps its own.
    pub(crate) async fn migrate(&self, master_key: &str) -> Result<()> {
        let migration = async {
            let mut transaction = self.pool.begin_with(self.location.begin_write()).await?;
            if let Location::Postgres(_) = self.location {
                // Replicas that start together take turns. The number is "kemd" in ASCII.
                sqlx::query("SELECT 1 FROM pg_advisory_xact_lock(1801809252)")
                    .execute(&mut *transaction)
                    .await?;
            }
            let applied = self
                .stored_head(&mut transaction)
                .await?
                .map_or(0, |(version, _)| version);
            if applied == MIGRATIONS.len() {
                return transaction.rollback().await;
            }
            for migration in &MIGRATIONS[applied..] {
                sqlx::raw_sql(AssertSqlSafe(self.location.translate(migration)))
                    .execute(&mut *transaction)
                    .await?;
            }
            sqlx::query(
                "INSERT INTO head (id, schema_version, revision, master_key) VALUES (1, $1, 0, $2)
                 ON CONFLICT (id) DO UPDATE SET schema_version = $1",
            )
            .bind(MIGRATIONS.len() as i64)
            .bind(master_key)
            .execute(&mut *transaction)
            .await?;
            transaction.commit().await
        };
        within(self.timeout.max(MIGRATION_TIMEOUT), migration).await?;
        let head = self.read().head().await?;
        *self.seen.lock() = head.revision;
        Ok(())
    }

    async fn stored_head(
        &self,
        connection: &mut sqlx::AnyConnection,
    ) -> sqlx::Result<Option<(usize, Head)>> {
        let table = match self.location {
            Location::Sqlite(_) => "SELECT 1 FROM sqlite_schema WHERE name = 'head'",
            Location::Postgres(_) => {
                "SELECT 1 FROM pg_tables WHERE schemaname = current_schema() AND tablename = 'head'"
            }
        };
        if sqlx::query(table)
            .fetch_optional(&mut *connection)
            .await?
            .is_none()
        {
            return Ok(None);
        }
        let row = sqlx::query(super::read::HEAD).fetch_one(connection).await?;
        let version: i64 = row.try_get("schema_version")?;
        Ok(Some((version.try_into().unwrap_or(0), rows::head(&row)?)))
    }
}

impl Location {
    pub(super) fn begin_write(&self) -> &'static str {
        match self {
            Self::Sqlite(_) => "BEGIN IMMEDIATE",
            Self::Postgres(_) => "BEGIN ISOLATION LEVEL READ COMMITTED",
        }
    }

    /// Migrations are written for SQLite.
    fn translate(&self, migration: &str) -> String {
        match self {
            Self::Sqlite(_) => migration.into(),
            Self::Postgres(_) => migration
                .replace(" INTEGER", " BIGINT")
                .replace(" BLOB", " BYTEA")
                .replace(" TEXT", " TEXT COLLATE \"C\"")
                .replace(") STRICT;", ");"),
        }
    }
}

pub(super) fn refuse_newer(version: i64) -> sqlx::Result<()> {
    let known = MIGRATIONS.len() as i64;
    if version > known {
        let message = format!(
            "its schema is version {version}, and this release knows only up to {known}; upgrade kemd"
        );
        return Err(sqlx::Error::InvalidArgument(message));
    }
    Ok(())
}

const MIGRATION_TIMEOUT: std::time::Duration = std::time::Duration::from_secs(60);
