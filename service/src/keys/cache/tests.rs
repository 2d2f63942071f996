use std::pin::pin;

use bytes::Bytes;
use futures_util::future::join_all;
use tokio::time::advance;

use super::*;
use crate::engine::Ticket;
use crate::keys::testing::{DISABLE, HOUR, Rig};
use crate::keys::{Source, Step, Update};
use crate::model::placement::Placement::{Pkcs11, Software};

#[tokio::test(start_paused = true)]
async fn calls_share_one_load_which_outlives_those_that_give_up() {
    let rig = Rig::new().await;
    let name = rig.create("k", Pkcs11).await;
    rig.custody.hang_token(true);
    let calls = join_all((0..10).map(|_| private(&rig, &name)));
    until_stuck(&rig, 1, calls).await;

    rig.custody.hang_token(false);
    let is_cached = async || {
        rig.keys
            .cache
            .shelf
            .get(&(name.clone(), Part::Private(1)))
            .is_some()
    };
    rig.until(Duration::ZERO, is_cached).await;
    assert_eq!(private(&rig, &name).await, Ok(()));
    assert_eq!(rig.custody.state.lock().loaded.len(), 1);
}

#[tokio::test(start_paused = true)]
async fn a_hung_token_holds_up_only_its_own_private_keys() {
    let rig = Rig::new().await;
    let software = rig.create("software", Software).await;
    let names = ["a", "b", "c", "d", "e", "f"];
    let on_token = join_all(names.map(|name| rig.create(name, Pkcs11))).await;
    rig.custody.hang_token(true);
    let others = names.map(|name| {
        rig.limits
            .account(&Identity::from_record(name), None)
            .unwrap()
    });
    let calls = on_token.iter().flat_map(|name| {
        others.iter().map(|account| {
            let since = Instant::now();
            rig.keys.cache.private(name, 1, Lookup { since, account })
        })
    });
    until_stuck(&rig, LOADS_AT_ONCE, join_all(calls)).await;

    assert_eq!(private(&rig, &software).await, Ok(()));
    for name in &on_token {
        let public = rig.keys.cache.public(name, None, rig.lookup()).await;
        assert_eq!(public.map(|half| half.record.version).ok(), Some(1));
    }
    assert_eq!(rig.custody.state.lock().stuck, LOADS_AT_ONCE);
}

#[tokio::test(start_paused = true)]
async fn a_disable_neither_waits_for_a_load_nor_is_undone_by_it() {
    let rig = Rig::new().await;
    let name = rig.create("k", Pkcs11).await;
    rig.custody.hang_token(true);
    let mut early = pin!(private(&rig, &name));
    until_stuck(&rig, 1, &mut early).await;

    rig.take(&name, DISABLE).await;
    assert_eq!(private(&rig, &name).await, Err(Reason::VersionNotEnabled));
    advance(OVERTAKEN_GRACE).await;
    rig.custody.hang_token(false);
    assert_eq!(early.await, Err(Reason::VersionNotEnabled));
    assert_eq!(private(&rig, &name).await, Err(Reason::VersionNotEnabled));

    rig.take(&name, Step::Enable).await;
    assert_eq!(private(&rig, &name).await, Ok(()));
}

#[tokio::test(start_paused = true)]
async fn nothing_is_served_once_the_store_has_been_silent_too_long() {
    let rig = Rig::new().await;
    let (warm, slow) = (
        rig.create("w", Software).await,
        rig.create("s", Pkcs11).await,
    );
    assert_eq!(private(&rig, &warm).await, Ok(()));
    rig.custody.hang_token(true);
    let mut loading = pin!(private(&rig, &slow));
    until_stuck(&rig, 1, &mut loading).await;

    advance(rig.settings.store.max_staleness.0).await;
    assert_eq!(private(&rig, &warm).await, Ok(()));
    advance(Duration::from_millis(1)).await;
    rig.custody.hang_token(false);
    assert_eq!(private(&rig, &warm).await, Err(Reason::StoreUnavailable));
    assert_eq!(loading.await, Err(Reason::StoreUnavailable));

    (rig.keys.cache).catch_up(&Changed::Keys(Vec::new()), Instant::now());
    assert_eq!(private(&rig, &warm).await, Ok(()));
    assert_eq!(rig.custody.state.lock().loaded.len(), 2);
    rig.keys.cache.catch_up(&Changed::Forked, Instant::now());
    assert_eq!(rig.keys.cache.memory_size(), 0);
}

#[tokio::test(start_paused = true)]
async fn a_key_that_died_with_its_process_is_loaded_again() {
    let rig = Rig::new().await;
    let name = rig.create("k", Software).await;
    let decapsulate = async || {
        let version = rig
            .keys
            .cache
            .private(&name, 1, rig.lookup())
            .await
            .unwrap();
        let ciphertext = Bytes::from(vec![0; version.record.algorithm.info().ciphertext_len]);
        let ticket = Ticket {
            caller: Identity::service(),
            deadline: (Instant::now() + HOUR).into(),
        };
        let items = [(&version.half, &ciphertext)];
        let secret = rig
            .engine
            .decapsulate(&ticket, &items)
            .await
            .remove(0)
            .secret;
        (secret.map(|secret| secret.as_bytes().to_vec())).map_err(|error| error.reason)
    };
    let secret = decapsulate().await.unwrap();
    rig.custody.restart();
    assert_eq!(decapsulate().await, Err(Reason::DeviceUnavailable));
    assert_eq!(decapsulate().await, Ok(secret));
}

#[tokio::test(start_paused = true)]
async fn a_version_in_use_is_charged_to_its_caller() {
    let rig = Rig::new().await;
    let name = rig.create("k", Software).await;
    let pinned = rig
        .keys
        .cache
        .private(&name, 1, rig.lookup())
        .await
        .unwrap();
    rig.keys.cache.forget(&name);
    assert_eq!(rig.limits.memory_used(), pinned.half.memory_size() as u64);
    drop(pinned);
    assert_eq!(rig.limits.memory_used(), 0);
}

#[tokio::test(start_paused = true)]
async fn a_key_that_another_replica_has_switched_on_is_not_refused() {
    let rig = Rig::new().await;
    let name = rig.create("k", Software).await;
    let switch = async |disabled| {
        let update = Update {
            disabled: Some(disabled),
            ..Update::default()
        };
        let author = rig.author();
        let updated = rig.keys.lifecycle.update(&name, &update, &author);
        updated.await.unwrap();
    };
    switch(true).await;
    assert_eq!(private(&rig, &name).await, Err(Reason::KeyDisabled));

    elsewhere(&rig, &name, switch(false)).await;
    assert_eq!(private(&rig, &name).await, Ok(()));
    assert_eq!(primary(&rig, &name).await, Ok(1));
}

#[tokio::test(start_paused = true)]
async fn a_primary_that_another_replica_has_replaced_and_disabled_costs_no_refusal() {
    let rig = Rig::new().await;
    let name = rig.create("k", Software).await;
    assert_eq!(private(&rig, &name).await, Ok(()));
    let replace = async {
        let (source, author) = (Source::Generate(None), rig.author());
        let rotated = rig.keys.lifecycle.extend(&name, &source, true, &author);
        rotated.await.unwrap();
        rig.take(&name, DISABLE).await;
    };
    elsewhere(&rig, &name, replace).await;
    assert_eq!(primary(&rig, &name).await, Ok(2));

    let retired = rig.create("retired", Software).await;
    rig.take(&retired, DISABLE).await;
    assert_eq!(
        primary(&rig, &retired).await,
        Err(Reason::VersionNotEnabled)
    );
}

#[tokio::test(start_paused = true)]
async fn a_miss_while_the_store_is_down_costs_nothing_that_is_cached() {
    let rig = Rig::new().await;
    let name = rig.create("k", Software).await;
    assert_eq!(primary(&rig, &name).await, Ok(1));
    rig.keys.close().await;
    advance(Duration::from_millis(1)).await;

    let unknown = rig.keys.cache.private(&name, 2, rig.lookup()).await;
    let refusal = unknown.err().map(|error| error.reason);
    assert_eq!(refusal, Some(Reason::StoreUnavailable));
    assert_eq!(primary(&rig, &name).await, Ok(1));
}

/// Makes a change as another replica would: until its next poll, this one has the key's old record.
async fn elsewhere(rig: &Rig, name: &KeyName, change: impl Future) {
    let (shelf, id) = (&rig.keys.cache.shelf, (name.clone(), Part::Key));
    let (read, record) = shelf.get(&id).unwrap();
    change.await;
    shelf.land(shelf.board(&id).1.unwrap(), read, Ok(record));
    advance(Duration::from_millis(1)).await;
}

async fn primary(rig: &Rig, name: &KeyName) -> Result<u32, Reason> {
    let version = rig.keys.cache.public(name, None, rig.lookup()).await;
    (version.map(|half| half.record.version)).map_err(|error| error.reason)
}

async fn private(rig: &Rig, name: &KeyName) -> Result<(), Reason> {
    let version = rig.keys.cache.private(name, 1, rig.lookup()).await;
    version.map(drop).map_err(|error| error.reason)
}

/// Drives `calls` until `count` loads are stuck in the token.
async fn until_stuck(rig: &Rig, count: usize, calls: impl Future) {
    let are_stuck = async || rig.custody.state.lock().stuck >= count;
    tokio::select! {
        () = rig.until(Duration::ZERO, are_stuck) => {}
        _ = calls => panic!("a hung token answered"),
    }
}
