//! The cap on a key's history.

use super::*;

on_both!(
    a_full_history_refuses_all_but_a_retirement,
    pruning_keeps_every_request_id,
    a_restored_history_counts_and_shrinks_to_the_cap
);

async fn a_full_history_refuses_all_but_a_retirement(location: Location) {
    let store = open(location).await;
    assert_eq!(add(&store, "", KEEP).await, Ok(()));
    commit_as_released(&store, "k").await;
    assert_eq!(add(&store, "", KEEP).await, Ok(()));
    assert_eq!(add(&store, "", KEEP).await, Err(Reason::QuotaExceeded));
    assert_eq!(
        add(
            &store,
            "",
            History {
                exempt: true,
                ..KEEP
            }
        )
        .await,
        Ok(())
    );
    assert_eq!(request_ids(&store).await.len(), 4);
}

async fn pruning_keeps_every_request_id(location: Location) {
    let store = open(location).await;
    for id in ["a", "", "", "", "b", ""] {
        assert_eq!(add(&store, id, PRUNE).await, Ok(()));
    }
    assert_eq!(request_ids(&store).await, ["a", "b", ""]);
    assert_eq!(add(&store, "c", PRUNE).await, Ok(()));
    assert_eq!(add(&store, "", PRUNE).await, Err(Reason::QuotaExceeded));
    assert_eq!(
        add(
            &store,
            "",
            History {
                exempt: true,
                ..PRUNE
            }
        )
        .await,
        Ok(())
    );
    assert_eq!(request_ids(&store).await, ["a", "b", "c", ""]);
}

async fn a_restored_history_counts_and_shrinks_to_the_cap(location: Location) {
    let store = open(location).await;
    let Change { key, event, .. } = change("k", 0);
    let event = Event {
        request_id: String::new(),
        ..event.unwrap()
    };
    let mut loader = store.load(MASTER).await.unwrap();
    loader.add_key(&key, None).await.unwrap();
    for _ in 0..150 {
        loader.add_event("k", &event).await.unwrap();
    }
    loader.commit().await.unwrap();

    assert_eq!(
        add(&store, "", History { max: 150, ..KEEP }).await,
        Err(Reason::QuotaExceeded)
    );
    assert_eq!(add(&store, "", History { max: 151, ..KEEP }).await, Ok(()));
    for length in [52, 3, 3] {
        assert_eq!(add(&store, "", PRUNE).await, Ok(()));
        assert_eq!(request_ids(&store).await.len(), length);
    }
}

async fn add(store: &Store, request_id: &str, history: History) -> Result<(), Reason> {
    let revision = store
        .read()
        .key("k")
        .await
        .unwrap()
        .map_or(0, |key| key.revision);
    let mut change = Change {
        history,
        ..change("k", revision)
    };
    change.event.as_mut().unwrap().request_id = request_id.into();
    commit(store, &change).await.map_err(|error| error.reason)
}

async fn request_ids(store: &Store) -> Vec<String> {
    let events = store.read().events("k", 0, 1000).await.unwrap();
    events
        .into_iter()
        .map(|(_, event)| event.request_id)
        .collect()
}

const KEEP: History = History {
    max: 3,
    prune: false,
    exempt: false,
};
const PRUNE: History = History {
    prune: true,
    ..KEEP
};
