//! A poll reports every change, and notices every history but the one that was seen.

use super::*;

on_both!(
    changes_are_reported_whoever_makes_them,
    a_fork_is_noticed_after_it_has_caught_up,
    a_fork_among_released_writers_is_noticed,
    a_lost_read_is_a_fork,
    a_lost_write_is_a_fork,
    losing_what_was_never_seen_is_no_fork,
    a_read_from_the_past_is_reported_again,
    a_store_without_the_log_is_a_fork_and_gets_one,
    a_log_that_missed_commits_proves_nothing,
    too_many_sightings_make_everything_suspect
);

async fn changes_are_reported_whoever_makes_them(location: Location) {
    let (follower, writer) = pair(location).await;
    create(&writer, "a").await;
    assert_eq!(changed(&follower).await, keys(&["a"]));
    commit_as_released(&writer, "a").await;
    create(&follower, "b").await;
    assert_eq!(changed(&follower).await, keys(&["a", "b"]));
    assert_eq!(changed(&follower).await, keys(&[]));
}

async fn a_fork_is_noticed_after_it_has_caught_up(location: Location) {
    let (follower, writer) = pair(location).await;
    // Behind the lost commit, level with it, and ahead.
    for commits in 0..3 {
        save(&writer).await;
        create(&writer, "lost").await;
        assert_eq!(changed(&follower).await, keys(&["lost"]));
        rewind(&writer).await;
        for index in 0..commits {
            create(&writer, &format!("k{commits}-{index}")).await;
        }
        assert_eq!(changed(&follower).await, Changed::Forked);
        assert_eq!(changed(&follower).await, keys(&[]));
    }
}

async fn a_fork_among_released_writers_is_noticed(location: Location) {
    let (follower, writer) = pair(location).await;
    create(&writer, "k").await;
    save(&writer).await;
    commit_as_released(&writer, "k").await;
    assert_eq!(changed(&follower).await, keys(&["k"]));
    rewind(&writer).await;
    commit_as_released(&writer, "k").await;
    assert_eq!(changed(&follower).await, Changed::Forked);
}

async fn a_lost_read_is_a_fork(location: Location) {
    let (follower, writer) = pair(location).await;
    for reads_version in [false, true] {
        save(&writer).await;
        create(&writer, "lost").await;
        assert!(match reads_version {
            false => follower.read().key("lost").await.unwrap().is_some(),
            true => follower.read().wrapped("lost", 1).await.unwrap().is_some(),
        });
        rewind(&writer).await;
        // A later read, on the new branch, must not hide it.
        for index in 0..2 {
            create(&writer, &format!("{reads_version}{index}")).await;
        }
        assert_eq!(follower.read().key("lost").await.unwrap(), None);
        assert_eq!(changed(&follower).await, Changed::Forked);
    }
}

async fn a_lost_write_is_a_fork(location: Location) {
    let (follower, writer) = pair(location).await;
    save(&writer).await;
    create(&follower, "lost").await;
    rewind(&writer).await;
    assert_eq!(changed(&follower).await, Changed::Forked);
}

async fn losing_what_was_never_seen_is_no_fork(location: Location) {
    let (follower, writer) = pair(location).await;
    save(&writer).await;
    create(&writer, "lost").await;
    rewind(&writer).await;
    create(&writer, "k").await;
    assert_eq!(changed(&follower).await, keys(&["k"]));
}

async fn a_read_from_the_past_is_reported_again(location: Location) {
    let (follower, writer) = pair(location).await;
    let mut past = follower.snapshot().await.unwrap();
    create(&writer, "k").await;
    assert_eq!(changed(&follower).await, keys(&["k"]));
    assert_eq!(past.key("k").await.unwrap(), None);
    assert_eq!(changed(&follower).await, keys(&["k"]));
}

async fn a_store_without_the_log_is_a_fork_and_gets_one(location: Location) {
    let (follower, writer) = pair(location).await;
    // What restoring a dump of the first release leaves.
    let script = match writer.pool.dialect() {
        Dialect::Sqlite => "DROP TRIGGER kemd_log_commit; DROP TABLE kemd_commits;",
        Dialect::Postgres => "DROP TRIGGER kemd_log_commit ON head;",
    };
    let script = format!(
        "{script} DROP INDEX events_to_prune; ALTER TABLE head DROP COLUMN token;
         ALTER TABLE keys DROP COLUMN event_count; ALTER TABLE keys DROP COLUMN counted_to"
    );
    run(&writer, &script).await;
    assert_eq!(changed(&follower).await, Changed::Forked);
    create(&writer, "k").await;
    assert_eq!(changed(&follower).await, keys(&["k"]));
}

async fn a_log_that_missed_commits_proves_nothing(location: Location) {
    let (follower, writer) = pair(location).await;
    create(&writer, "k").await;
    let script = "DELETE FROM kemd_commits WHERE revision = (SELECT revision FROM head)";
    run(&writer, script).await;
    assert_eq!(changed(&follower).await, Changed::Forked);
    assert_eq!(changed(&follower).await, keys(&[]));
}

async fn too_many_sightings_make_everything_suspect(location: Location) {
    let (follower, writer) = pair(location).await;
    let script = "UPDATE head SET revision = revision + 1;".repeat(1200);
    run(&writer, &format!("BEGIN; {script} COMMIT")).await;
    let mut session = writer.pool.session().await.unwrap();
    let log = session.query("SELECT revision, token FROM kemd_commits", Vec::new());
    for mut row in log.await.unwrap() {
        let [revision, token] = [(); 2].map(|()| row.integer().unwrap());
        follower
            .sightings
            .note(sightings::Position { revision, token });
    }
    assert_eq!(changed(&follower).await, Changed::Many);
    assert_eq!(changed(&follower).await, keys(&[]));
}

async fn pair(location: Location) -> (Store, Store) {
    (open(location.clone()).await, open(location).await)
}

async fn create(store: &Store, name: &str) {
    commit(store, &change(name, 0)).await.unwrap();
}

async fn changed(store: &Store) -> Changed {
    store.poll().await.unwrap().changed
}

fn keys(names: &[&str]) -> Changed {
    Changed::Keys(names.iter().map(|name| name.to_string()).collect())
}

async fn save(store: &Store) {
    let copy = |table| format!("CREATE TABLE saved_{table} AS SELECT * FROM {table};");
    run(store, &TABLES.map(copy).concat()).await;
}

/// Goes back to what was saved, as a failover that loses commits does.
async fn rewind(store: &Store) {
    let copy = |table| {
        format!(
            "DELETE FROM {table}; INSERT INTO {table} SELECT * FROM saved_{table}; DROP TABLE saved_{table};"
        )
    };
    run(store, &TABLES.map(copy).concat()).await;
}

const TABLES: [&str; 6] = [
    "head",
    "keys",
    "versions",
    "events",
    "owners",
    "kemd_commits",
];
