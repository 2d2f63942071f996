//! What is written comes back, and writers keep out of each other's way.

use futures_util::FutureExt;
use futures_util::future::join_all;

use super::*;

on_both!(
    stores_that_start_together_agree,
    a_newer_schema_is_refused,
    rows_come_back_as_written,
    one_of_two_racing_writes_wins,
    a_refused_change_leaves_nothing,
    a_write_under_a_retired_master_key_is_a_conflict,
    a_snapshot_does_not_move,
    text_is_only_text,
    many_patterns_are_listed_in_order,
    a_load_is_whole_and_charges_its_owners,
    readers_who_give_up_leave_the_pool_whole
);

async fn stores_that_start_together_agree(location: Location) {
    let stores: Vec<_> = (0..4)
        .map(|_| Store::open(location.clone(), &patient()).unwrap())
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
    run(&store, "UPDATE head SET schema_version = 99").await;
    for error in [
        store.inspect().await.err(),
        store.migrate(MASTER).await.err(),
        store.write(MASTER, "me").await.err(),
        store.read().head().await.err(),
        store.poll().await.err(),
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
    assert_eq!(store.add_usage(&[usage(2, 9)]).await.unwrap(), [2]);
    let mut many: Vec<_> = (1..=120)
        .map(|version| ("other", version, usage(version.into(), 1).2))
        .collect();
    many.push(usage(3, 5));
    let totals: Vec<_> = (1..=120).chain([5]).collect();
    assert_eq!(store.add_usage(&many).await.unwrap(), totals);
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
    assert_eq!(
        snapshot
            .keys_matching(&[Names::Prefix("")], "", 10)
            .await
            .unwrap()
            .len(),
        1
    );
    assert_eq!(
        store
            .read()
            .keys_matching(&[Names::Prefix("")], "", 10)
            .await
            .unwrap()
            .len(),
        2
    );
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
            .keys_matching(&[Names::Prefix(prefix)], after, 10)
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

async fn many_patterns_are_listed_in_order(location: Location) {
    let store = open(location).await;
    let names: Vec<_> = (0..600)
        .map(|index| format!("k{:04}.{}", index / 3 * 23, index % 3))
        .collect();
    load(&store, names.iter().rev()).await;
    let patterns: Vec<_> = (0..5000)
        .map(|index| format!("k{index:04}.{}", ["", "1"][index % 2]))
        .collect();
    let ranges: Vec<_> = patterns
        .iter()
        .map(|pattern| match pattern.ends_with('.') {
            true => Names::Prefix(pattern),
            false => Names::Exact(pattern),
        })
        .collect();

    let mut listed: Vec<String> = Vec::new();
    loop {
        let after = listed.last().map_or("", |name| name);
        let page = store
            .read()
            .keys_matching(&ranges, after, 70)
            .await
            .unwrap();
        assert!(page.len() <= 70);
        if page.is_empty() {
            break;
        }
        listed.extend(page.into_iter().map(|row| row.name));
    }
    let is_matched = |name: &&String| patterns.iter().any(|pattern| name.starts_with(pattern));
    assert_eq!(listed.len(), 400);
    assert!(listed.iter().eq(names.iter().filter(is_matched)));
    assert_eq!(store.read().keys_matching(&[], "", 70).await.unwrap(), []);
}

async fn a_load_is_whole_and_charges_its_owners(location: Location) {
    let store = open(location).await;
    let mut abandoned = store.load(MASTER).await.unwrap();
    for index in 0..120 {
        abandoned
            .add_key(&change(&format!("gone{index}"), 0).key, None)
            .await
            .unwrap();
    }
    drop(abandoned);

    load(&store, (0..123).map(|index| format!("k{index}"))).await;
    assert_eq!(store.read().key_count().await.unwrap(), 123);
    assert!(store.read().wrapped("k122", 1).await.unwrap().is_some());
    assert_eq!(store.read().events("k122", 0, 9).await.unwrap().len(), 1);
    let limited = |keys| Change {
        quota: Holdings {
            keys,
            ..Holdings::UNLIMITED
        },
        ..change("more", 0)
    };
    assert_eq!(
        commit(&store, &limited(123)).await.unwrap_err().reason,
        Reason::QuotaExceeded
    );
    commit(&store, &limited(124)).await.unwrap();
    let refusal = store.load(MASTER).await.err().unwrap();
    assert!(refusal.to_string().contains("already holds keys"));
}

async fn readers_who_give_up_leave_the_pool_whole(location: Location) {
    let store = open(location).await;
    for _ in 0..30 {
        store.read().key_count().now_or_never();
        store.snapshot().now_or_never();
        store.write(MASTER, "me").now_or_never();
        store.read().head().await.unwrap();
    }
    commit(&store, &change("k", 0)).await.unwrap();
    let snapshots = join_all((0..8).map(|_| store.snapshot())).await;
    for snapshot in snapshots {
        assert_eq!(snapshot.unwrap().key_count().await.unwrap(), 1);
    }
}

#[tokio::test]
async fn a_full_disk_shows_until_a_key_is_written() {
    let directory = tempfile::tempdir().unwrap();
    let store = open(Location::Sqlite(directory.path().join("db"))).await;
    let mut large = change("large", 0);
    large.version.as_mut().unwrap().0.public_key = vec![7; 1 << 20];
    // The limit is the connection's, and there is only one so far.
    run(&store, "PRAGMA max_page_count = 200").await;

    let refusal = commit(&store, &large).await.unwrap_err();
    assert!(refusal.to_string().contains("disk is full"), "{refusal}");
    store
        .add_usage(&[("k", 1, Usage::default())])
        .await
        .unwrap();
    assert!(store.is_full());
    commit(&store, &change("small", 0)).await.unwrap();
    assert!(!store.is_full());
}

#[test]
fn a_sqlite_url_never_names_a_second_file() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("db");
    let locate =
        |query: &str| match Location::from_url(&format!("sqlite://{}{query}", path.display())) {
            Ok(Location::Sqlite(path)) => path.file_name().unwrap().display().to_string(),
            Ok(Location::Postgres(_)) => unreachable!(),
            Err(error) => error.to_string(),
        };
    assert_eq!(locate("?mode=rwc"), "db");
    assert!(locate("?mode=rw").contains("must exist"));
    assert!(locate("?mode=rwc&cache=shared").contains("\"cache\""));
    std::fs::write(directory.path().join("db?mode=rwc"), "").unwrap();
    assert_eq!(locate("?mode=rwc"), "db?mode=rwc");

    std::os::unix::fs::symlink("unmounted", &path).unwrap();
    let refusal = Store::open(Location::Sqlite(path), &patient())
        .err()
        .unwrap();
    assert!(refusal.to_string().contains("which is missing"));
}
