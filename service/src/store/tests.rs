//! One suite for both databases.

use std::sync::atomic::{AtomicU32, Ordering};

use futures_util::future::join_all;
use sqlx::{AssertSqlSafe, Connection, PgConnection};

use super::*;
use crate::install::settings;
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

on_both!(
    stores_that_start_together_agree,
    a_newer_schema_is_refused,
    rows_come_back_as_written,
    one_of_two_racing_writes_wins,
    a_refused_change_leaves_nothing,
    a_write_under_a_retired_master_key_is_a_conflict,
    a_snapshot_does_not_move,
    text_is_only_text
);

async fn stores_that_start_together_agree(location: Location) {
    let stores: Vec<_> = (0..4)
        .map(|_| Store::open(location.clone(), &settings::Store::default()).unwrap())
        .collect();
    assert_eq!(stores[0].inspect().await.unwrap(), None);
    let keys = ["a", "b", "c", "d"];
    for result in join_all(
        stores
            .iter()
            .zip(keys)
            .map(|(store, key)| store.migrate(key)),
    )
    .await
    {
        result.unwrap();
    }
    let head = stores[0].read().head().await.unwrap();
    stores[1].migrate("later").await.unwrap();
    assert!(keys.contains(&head.master_key.as_str()));
    assert_eq!(stores[3].inspect().await.unwrap(), Some(head));
}

async fn a_newer_schema_is_refused(location: Location) {
    let store = open(location).await;
    sqlx::query("UPDATE head SET schema_version = 99")
        .execute(&store.pool)
        .await
        .unwrap();
    for error in [
        store.inspect().await.err(),
        store.migrate(MASTER).await.err(),
        store.write(MASTER, "me").await.err(),
        store.read().head().await.err(),
    ] {
        assert!(error.unwrap().to_string().contains("schema is version 99"));
    }
}

async fn rows_come_back_as_written(location: Location) {
    let store = open(location).await;
    let mut large = change("large", 0);
    large.key_due = Some(Time(7));
    large.version.as_mut().unwrap().0.public_key = vec![7; 5 << 20];
    commit(&store, &change("small", 0)).await.unwrap();
    let before = store.read().head().await.unwrap().revision;
    commit(&store, &large).await.unwrap();

    let mut reader = store.read();
    assert_eq!(
        reader.key("large").await.unwrap().unwrap().signed,
        large.key.signed
    );
    assert!(reader.wrapped("large", 1).await.unwrap() == large.version.map(|(row, _)| row));
    assert_eq!(
        reader.event_of_request("large", "request").await.unwrap(),
        large.event
    );
    assert_eq!(reader.changed_since(before, 10).await.unwrap(), ["large"]);
    assert_eq!(reader.due(Time(6), 10).await.unwrap(), []);
    assert_eq!(
        reader.due(Time(7), 10).await.unwrap(),
        [(Time(7), "large".into(), 0)]
    );
    assert_eq!(reader.key_count().await.unwrap(), 2);
    assert_eq!(
        reader.not_under("other", ("large", 1), 10).await.unwrap(),
        [("small".into(), 1)]
    );

    let usage = |count, last| {
        (
            "small",
            1,
            Usage {
                count,
                last: Some(Time(last)),
            },
        )
    };
    assert_eq!(
        store.add_usage(&[usage(2, 9), usage(3, 5)]).await.unwrap(),
        [2, 5]
    );
    assert_eq!(
        reader.versions("small", 0, 10).await.unwrap()[0].usage,
        usage(5, 9).2
    );
}

async fn one_of_two_racing_writes_wins(location: Location) {
    let stores = [open(location.clone()).await, open(location).await];
    let mut revision = 0;
    for _ in 0..10 {
        let change = change("k", revision);
        let results = join_all(stores.iter().map(|store| commit(store, &change))).await;
        let refusals: Vec<_> = results
            .into_iter()
            .filter_map(Result::err)
            .map(|error| error.reason)
            .collect();
        assert_eq!(refusals, [Reason::Conflict]);
        revision = stores[0].read().key("k").await.unwrap().unwrap().revision;
    }
    assert_eq!(
        stores[1].read().events("k", 0, 100).await.unwrap().len(),
        10
    );
}

async fn a_refused_change_leaves_nothing(location: Location) {
    let store = open(location).await;
    let limited = |name| Change {
        quota: Holdings {
            keys: 1,
            ..Holdings::UNLIMITED
        },
        ..change(name, 0)
    };
    commit(&store, &limited("first")).await.unwrap();
    let head = store.read().head().await.unwrap();

    assert_eq!(
        commit(&store, &limited("second")).await.unwrap_err().reason,
        Reason::QuotaExceeded
    );
    assert_eq!(store.read().key("second").await.unwrap(), None);
    assert_eq!(store.read().head().await.unwrap(), head);
}

async fn a_write_under_a_retired_master_key_is_a_conflict(location: Location) {
    let store = open(location).await;
    let mut writer = store.write(MASTER, "me").await.unwrap();
    writer.set_master_key("next").await.unwrap();
    writer.commit().await.unwrap();
    assert_eq!(
        commit(&store, &change("k", 0)).await.unwrap_err().reason,
        Reason::Conflict
    );
}

async fn a_snapshot_does_not_move(location: Location) {
    let store = open(location).await;
    commit(&store, &change("before", 0)).await.unwrap();
    let mut snapshot = store.snapshot().await.unwrap();
    assert_eq!(snapshot.key_count().await.unwrap(), 1);
    commit(&store, &change("after", 0)).await.unwrap();
    assert_eq!(snapshot.keys("", "", 10).await.unwrap().len(), 1);
    assert_eq!(store.read().keys("", "", 10).await.unwrap().len(), 2);
}

async fn text_is_only_text(location: Location) {
    let store = open(location).await;
    for name in ["a_b", "a-b", "a.b", "ab", "a0"] {
        commit(
            &store,
            &Change {
                owner: "'); DROP TABLE keys; --".into(),
                ..change(name, 0)
            },
        )
        .await
        .unwrap();
    }
    let names = async |prefix, after| {
        store
            .read()
            .keys(prefix, after, 10)
            .await
            .unwrap()
            .into_iter()
            .map(|row| row.name)
            .collect::<Vec<_>>()
    };
    assert_eq!(names("", "").await, ["a-b", "a.b", "a0", "a_b", "ab"]);
    assert_eq!(names("a", "a.b").await, ["a0", "a_b", "ab"]);
    assert_eq!(names("a_", "").await, ["a_b"]);
    assert!(names("%", "").await.is_empty());
}

async fn open(location: Location) -> Store {
    let store = Store::open(location, &settings::Store::default()).unwrap();
    store.migrate(MASTER).await.unwrap();
    store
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
    let mut connection = PgConnection::connect(&url).await.unwrap();
    sqlx::raw_sql(AssertSqlSafe(format!("CREATE DATABASE {name}")))
        .execute(&mut connection)
        .await
        .unwrap();
    Location::Postgres(format!("{url}&dbname={name}"))
}

const MASTER: &str = "master";
