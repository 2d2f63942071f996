//! Finding the tables, creating them, and bringing them up to date.

use std::time::Duration;

use tokio::time::{Instant, sleep};

use super::database::{Access, Dialect, Kind, Outcome, Patience, Session, values};
use super::handle::Store;
use super::rows::{self, Head};
use super::sightings;
use crate::model::error::Result;

/// What differs between the databases.
struct Schema {
    /// Released, so never edited.
    version_1: &'static str,
    additions: &'static str,
    find_head: &'static str,
    find_additions: &'static str,
}

const SQLITE: Schema = Schema {
    version_1: include_str!("migrations/sqlite/1.sql"),
    additions: include_str!("migrations/sqlite/additions.sql"),
    find_head: "SELECT name FROM sqlite_schema WHERE name = 'head'",
    find_additions: "SELECT name FROM sqlite_schema WHERE name = 'kemd_log_commit'",
};

/// A table is looked for as a query would look: along the whole search path.
const POSTGRES: Schema = Schema {
    version_1: include_str!("migrations/postgres/1.sql"),
    additions: include_str!("migrations/postgres/additions.sql"),
    find_head: "SELECT relname FROM pg_class WHERE relname = 'head' AND pg_table_is_visible(oid)",
    find_additions: "SELECT tgname FROM pg_trigger
                     WHERE tgname = 'kemd_log_commit' AND pg_table_is_visible(tgrelid)",
};

impl Store {
    /// The head, or `None` if the store has no tables yet. Writes nothing.
    pub(crate) async fn inspect(&self) -> Result<Option<Head>> {
        Ok(stored_head(&mut self.pool.session().await?).await?)
    }

    /// Brings the schema up to date. A new store is tied to `master_key`; an old one keeps its own.
    pub(crate) async fn migrate(&self, master_key: &str) -> Result<()> {
        let deadline = Instant::now() + self.pool.timeout.max(UPGRADE_TIME);
        loop {
            match self.upgrade(Some(master_key)).await {
                Err(failure) if failure.kind == Kind::Locked && Instant::now() < deadline => {
                    tracing::warn!(%failure, "waiting to upgrade the store; a backup may be in the way");
                    sleep(LOCK_TIME).await;
                }
                outcome => break outcome?,
            }
        }
        // This is where the first poll starts from.
        self.read().head().await.map(drop)
    }

    /// Adds whatever the store lacks. Only given a `master_key` does it create a new one.
    pub(super) async fn upgrade(&self, master_key: Option<&str>) -> Outcome<()> {
        let mut session = self.pool.urgent_session().await?;
        if stored_head(&mut session).await?.is_some() && is_complete(&mut session).await? {
            return Ok(());
        }
        session.patience = Patience {
            answer: self.pool.timeout.max(UPGRADE_TIME),
            lock: LOCK_TIME,
        };
        session.begin(Access::Write).await?;
        let outcome = upgrade(&mut session, master_key).await;
        self.space.watch(outcome).map_err(|failure| match failure.kind {
            Kind::Denied => Kind::Denied.because(format!(
                "its role may not set up the tables ({failure}); for a new store, run \
                 GRANT CREATE ON SCHEMA public TO the role; for an existing one, start kemd once as the tables' owner"
            )),
            _ => failure,
        })
    }
}

async fn upgrade(session: &mut Session, master_key: Option<&str>) -> Outcome<()> {
    let (schema, is_postgres) = (schema(session), session.dialect() == Dialect::Postgres);
    if is_postgres {
        // Replicas that start together take turns. The number is "kemd" in ASCII.
        session
            .script("SELECT pg_advisory_xact_lock(1801809252)")
            .await?;
    }
    if stored_head(session).await?.is_none() {
        let master_key = master_key.ok_or_else(|| Kind::Other.because("its tables are gone"))?;
        if is_postgres {
            refuse_a_second_store(session).await?;
        }
        session.script(schema.version_1).await?;
        let sql =
            "INSERT INTO head (id, schema_version, revision, master_key) VALUES (1, $1, 0, $2)";
        session
            .query(sql, values![rows::SCHEMA_VERSION, master_key])
            .await?;
    }
    if is_postgres {
        // The additions go beside the tables, even if another schema comes first on the path.
        let sql = "SELECT set_config('search_path', relnamespace::regnamespace::text, true)
                   FROM pg_class WHERE oid = 'head'::regclass";
        session.script(sql).await?;
    }
    if !session.finds(schema.find_additions, Vec::new()).await? {
        session.script(schema.additions).await?;
        session.script(COUNT_LONG_HISTORIES).await?;
    }
    if !is_complete(session).await? {
        // A log that has missed commits proves nothing, so it starts again.
        let sql = "UPDATE head SET id = id; DELETE FROM kemd_commits; UPDATE head SET revision = revision + 1";
        session.script(sql).await?;
    }
    if !is_complete(session).await? {
        return Err(Kind::Other.because("the trigger kemd_log_commit does not run; enable it"));
    }
    session.commit().await
}

async fn stored_head(session: &mut Session) -> Outcome<Option<Head>> {
    if !session.finds(schema(session).find_head, Vec::new()).await? {
        return Ok(None);
    }
    let sql = format!("SELECT {} FROM head", rows::HEAD);
    rows::head(&mut session.one(&sql, Vec::new()).await?).map(Some)
}

async fn is_complete(session: &mut Session) -> Outcome<bool> {
    if !session
        .finds(schema(session).find_additions, Vec::new())
        .await?
    {
        return Ok(false);
    }
    let (_, position) = sightings::current(session).await?;
    sightings::are_logged(session, &[position]).await
}

/// A store off the search path is most likely ours, hidden by a change of role or of settings. Only
/// a path in the URL itself says that another is meant.
async fn refuse_a_second_store(session: &mut Session) -> Outcome<()> {
    let sql = "SELECT relnamespace::regnamespace::text FROM pg_class JOIN pg_attribute ON attrelid = pg_class.oid
               WHERE relname = 'head' AND attname = 'master_key'
                   AND (SELECT source FROM pg_settings WHERE name = 'search_path') <> 'client'";
    let Some(mut row) = session.query(sql, Vec::new()).await?.pop() else {
        return Ok(());
    };
    Err(Kind::Other.because(format!(
        "this database has a store in the schema {}, which the role does not see; grant it USAGE there and \
         put that schema on its search_path, or for a separate store add options=-csearch_path%3DSCHEMA to the URL",
        row.text()?
    )))
}

fn schema(session: &Session) -> &'static Schema {
    match session.dialect() {
        Dialect::Sqlite => &SQLITE,
        Dialect::Postgres => &POSTGRES,
    }
}

/// A change counts the events since the last one. This keeps those few after an upgrade or a restore.
pub(super) const COUNT_LONG_HISTORIES: &str = "
    UPDATE keys SET event_count = histories.total, counted_to = histories.latest
    FROM (SELECT name, COUNT(*) AS total, MAX(revision) AS latest FROM events GROUP BY name HAVING COUNT(*) > 100) AS histories
    WHERE keys.name = histories.name";

const UPGRADE_TIME: Duration = Duration::from_secs(60);
/// Short, because other replicas' queries queue behind an `ALTER TABLE` that waits.
const LOCK_TIME: Duration = Duration::from_secs(1);
