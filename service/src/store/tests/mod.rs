//! One suite for both databases.

use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use super::database::Dialect;
use super::*;
use crate::install::settings;
use crate::model::error::Reason;
use crate::model::error::Result;
use crate::model::holdings::Holdings;
use crate::model::time::Time;

macro_rules! on_both {
    ($($case:ident),*) => {
        mod sqlite {
            $(#[tokio::test]
            async fn $case() {
                let directory = tempfile::tempdir().unwrap();
                super::$case(super::Location::Sqlite(directory.path().join("odd name?#%41.db"))).await;
            })*
        }
        mod postgres {
            $(#[tokio::test]
            #[ignore = "needs the PostgreSQL server of .ci/run"]
            async fn $case() {
                super::$case(super::new_database().await).await;
            })*
        }
    };
}

mod following;
mod histories;
mod queries;

async fn open(location: Location) -> Store {
    let store = Store::open(location, &patient()).unwrap();
    store.migrate(MASTER).await.unwrap();
    store
}

/// A busy test machine must not look like a failed database.
fn patient() -> settings::Store {
    settings::Store {
        timeout: settings::Period(Duration::from_secs(60)),
        ..Default::default()
    }
}

/// Behind the store's back.
async fn run(store: &Store, script: &str) {
    store
        .pool
        .session()
        .await
        .unwrap()
        .script(script)
        .await
        .unwrap();
}

/// Writes an event as the first release does, which knows nothing of tokens and counts.
async fn commit_as_released(store: &Store, name: &str) {
    let script = format!(
        "BEGIN;
         UPDATE head SET revision = revision + 1;
         UPDATE keys SET revision = (SELECT revision FROM head) WHERE name = '{name}';
         INSERT INTO events (name, revision, time, actor, action, version, request_id, detail)
             SELECT '{name}', revision + 1, 1, 'old', 'update', 0, '', '' FROM head;
         UPDATE head SET revision = revision + 1;
         COMMIT"
    );
    run(store, &script).await;
}

async fn load(store: &Store, names: impl Iterator<Item = impl AsRef<str>>) {
    let mut loader = store.load(MASTER).await.unwrap();
    for name in names {
        let (name, change) = (name.as_ref(), change(name.as_ref(), 0));
        let (version, due) = change.version.unwrap();
        loader.add_key(&change.key, None).await.unwrap();
        loader
            .add_version(name, &version, due, Usage::default())
            .await
            .unwrap();
        loader
            .add_event(name, &change.event.unwrap())
            .await
            .unwrap();
        loader.charge(&change.owner, change.gain);
    }
    loader.commit().await.unwrap();
}

async fn commit(store: &Store, change: &Change) -> Result<()> {
    let mut writer = store.write(MASTER, "me").await?;
    writer.apply(change).await?;
    writer.commit().await
}

fn change(name: &str, revision: i64) -> Change {
    let signed = Signed {
        record: name.into(),
        tag: vec![0, 255],
    };
    let text = |text: &str| text.to_owned();
    Change {
        key: KeyRow {
            name: name.into(),
            revision,
            master_key: MASTER.into(),
            signed: signed.clone(),
        },
        replaces: if revision == 0 {
            Vec::new()
        } else {
            signed.tag.clone()
        },
        history: History::capped(&Default::default()),
        key_due: None,
        version: Some((
            WrappedRow {
                version: 1,
                master_key: MASTER.into(),
                signed,
                public_key: vec![1],
                blob: Vec::new(),
            },
            None,
        )),
        event: Some(Event {
            time: Time(1),
            actor: text("me"),
            action: text("create"),
            version: 1,
            request_id: text("request"),
            detail: text(""),
        }),
        owner: text("me"),
        gain: Holdings {
            keys: 1,
            versions: 1,
            bytes: 1,
        },
        quota: Holdings::UNLIMITED,
    }
}

async fn new_database() -> Location {
    static COUNT: AtomicU32 = AtomicU32::new(0);
    let url = std::env::var("KEM_POSTGRES_URL").unwrap();
    let name = format!(
        "store_{}_{}",
        std::process::id(),
        COUNT.fetch_add(1, Ordering::Relaxed)
    );
    let server = Store::open(Location::from_url(&url).unwrap(), &patient()).unwrap();
    run(&server, &format!("CREATE DATABASE {name}")).await;
    Location::from_url(&format!("{url}&dbname={name}")).unwrap()
}

const MASTER: &str = "master";
