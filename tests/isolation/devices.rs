//! A token or a card takes its own process down, and nothing else.

use std::env;
use std::fs::{self, File};

use kemd_proto::v1;
use rustix::process::Signal;
use serde_json::json;

use super::{UNAVAILABLE, isolated, process, recovers};
use crate::harness::{Kemd, Sample, act, create, eventually, rotate};

#[tokio::test]
async fn a_card_whose_mapping_vanishes_is_tried_again_and_harms_nothing_else() {
    let kemd = with_mapped_card(&[]);
    let keys = process(&kemd, "kemd-keys");
    kemd.ctl("key create pinned --algorithm rlizard-cat1 --placement card");
    kemd.ctl("key create either --algorithm rlizard-cat1 --placement auto");
    let client = kemd.client().await;
    let pinned = Sample::of(&client, "pinned").await;
    let either = Sample::of(&client, "either").await;

    take_the_mapping_away(&kemd).await;
    assert_eq!(pinned.outcome(&client).await, UNAVAILABLE);
    assert_eq!(either.outcome(&client).await, "OK");
    all_else_works(&kemd, "pinned").await;
    assert_eq!(process(&kemd, "kemd-keys"), keys);

    kemd.write("card", [0xff; 4096]);
    eventually("the card is found again", async || {
        (device(&kemd, "card").await.detail).contains("does not answer on the bus")
    })
    .await;
}

mod card {
    use super::*;

    #[tokio::test]
    #[ignore = "needs the simulated card"]
    async fn another_card_serves_again_after_a_mapping_vanishes() {
        let simulator = format!("sim:{}", env::var("KEM_CARD_SIMULATOR").unwrap());
        let kemd = with_mapped_card(&[&simulator]);
        kemd.ctl("key create pinned --algorithm rlizard-cat1 --placement card");
        let client = kemd.client().await;
        let sample = Sample::of(&client, "pinned").await;
        assert_eq!(sample.outcome(&client).await, "OK");
        take_the_mapping_away(&kemd).await;
        recovers(&kemd, &sample).await;
    }
}

mod pkcs11 {
    use super::*;
    use crate::harness::reason;
    use crate::pkcs11::{set_quirk, with_quirky_module};

    #[tokio::test]
    #[ignore = "needs NSS, and quirky_module.c built"]
    async fn a_token_that_hangs_for_good_harms_nothing_else() {
        // So long that nothing below can owe its success to the end of the hang.
        let (kemd, sample) = start("1h").await;
        let client = kemd.client().await;
        set_quirk(&kemd, "hangs", true);
        let schedule = json!({"rotationPeriod": "1s"});
        let scheduled = kemd.http().post("/v1/keys/on-token/update", schedule).await;
        assert_eq!(scheduled.reason(), "OK");
        for _ in 0..64 {
            let (client, request) = (client.clone(), sample.request.clone());
            tokio::spawn(async move { client.call(request).await });
        }
        eventually("a call hangs", async || {
            kemd.path("module.so.hung").exists()
        })
        .await;
        all_else_works(&kemd, "on-token").await;
    }

    #[tokio::test]
    #[ignore = "needs NSS, and quirky_module.c built"]
    async fn a_token_that_hangs_or_crashes_is_restarted_until_it_works() {
        let (kemd, sample) = start("5s").await;
        let (client, keys) = (kemd.client().await, process(&kemd, "kemd-keys"));
        for (quirk, cause) in [("hangs", "pkcs11.timeout"), ("crashes", "SIGABRT")] {
            set_quirk(&kemd, quirk, true);
            assert_eq!(sample.outcome(&client).await, UNAVAILABLE);
            // The second time, it was the new process's start that failed.
            eventually("it fails twice, and shows", async || {
                kemd.log().matches(cause).count() >= 2 && !device(&kemd, "pkcs11").await.healthy
            })
            .await;
            assert!(kemd.is_ready());
            set_quirk(&kemd, quirk, false);
            recovers(&kemd, &sample).await;
        }
        assert_eq!(process(&kemd, "kemd-keys"), keys);
    }

    #[tokio::test]
    #[ignore = "needs NSS, and quirky_module.c built"]
    async fn a_new_process_does_not_offer_a_refused_pin_again() {
        let (kemd, sample) = start("1m").await;
        let logins = || fs::read(kemd.path("module.so.logins")).unwrap().len();
        let (right, before) = (fs::read(kemd.path("pin")).unwrap(), logins());
        kemd.write("pin", "wrong");
        process(&kemd, "kemd-token").signal(Signal::KILL);
        eventually("it is started three times", async || {
            kemd.log().matches("refused the PIN").count() >= 3
        })
        .await;
        assert_eq!(logins(), before + 1);
        kemd.write("pin", right);
        recovers(&kemd, &sample).await;
    }

    #[tokio::test]
    #[ignore = "needs NSS, and quirky_module.c built"]
    async fn a_lasting_refusal_is_not_retryable() {
        let (kemd, _) = start("1m").await;
        let client = kemd.client().await;
        for (quirk, expected) in [("fails", UNAVAILABLE), ("forbids", "PLACEMENT_UNAVAILABLE")] {
            set_quirk(&kemd, quirk, true);
            let request = v1::RotateKeyRequest {
                name: "on-token".into(),
                ..Default::default()
            };
            assert_eq!(reason(client.call(request).await), expected);
            let import = "key import other --algorithm ml-kem-768 --placement pkcs11";
            let refusal = kemd.run(import, "07".repeat(64).as_bytes()).stderr;
            let refusal = String::from_utf8(refusal).unwrap();
            assert!(refusal.contains(expected), "{refusal}");
        }
    }

    /// A server with a key on the token, which has been used.
    async fn start(timeout: &str) -> (Kemd, Sample) {
        let kemd = isolated(with_quirky_module()).with("pkcs11.timeout", timeout);
        let kemd = kemd.started();
        kemd.ctl("key create on-token --placement pkcs11");
        let sample = Sample::of(&kemd.client().await, "on-token").await;
        recovers(&kemd, &sample).await;
        (kemd, sample)
    }
}

/// Software keys are made, loaded, rotated and destroyed on schedule, and a device's key is public.
async fn all_else_works(kemd: &Kemd, on_device: &str) {
    let (client, http) = (kemd.client().await, kemd.http());
    // A change takes the key out of the cache.
    let change = json!({"useBudget": 1000});
    let update = format!("/v1/keys/{on_device}/update");
    assert_eq!(http.post(&update, change).await.reason(), "OK");
    let public_key = format!("/v1/keys/{on_device}/public-key");
    assert_eq!(http.get(&public_key).await.reason(), "OK");

    create(&client, "soft", "ml-kem-768").await;
    let doomed = Sample::of(&client, "soft").await;
    assert_eq!(doomed.outcome(&client).await, "OK");
    rotate(&client, "soft").await;
    let destroyed = act(kemd, "soft", 1, "destroy", json!({"delay": "1s"})).await;
    assert_eq!(destroyed.reason(), "OK");
    let schedule = json!({"rotationPeriod": "1s"});
    http.post("/v1/keys/soft/update", schedule).await;
    eventually("both schedules are kept", async || {
        let newest = Sample::of(&client, "soft").await;
        assert_eq!(newest.outcome(&client).await, "OK");
        let first = client.call(v1::GetVersionRequest {
            name: "soft".into(),
            version: 1,
        });
        newest.request.version > 2 && first.await.unwrap().state == "destroyed"
    })
    .await;
    assert!(kemd.is_ready());
}

/// A file stands in for the card's registers. All ones is a card that does not answer.
fn with_mapped_card(others: &[&str]) -> Kemd {
    let kemd = isolated(Kemd::new()).with("card.timeout", "1m");
    let mapped = format!("mmap:{}", kemd.write("card", [0xff; 4096]).display());
    let devices = [&[&*mapped], others].concat().join(",");
    kemd.with("card.devices", devices).started()
}

/// Cuts the file short while the driver polls it, which faults as the removal of a PCIe device does.
async fn take_the_mapping_away(kemd: &Kemd) {
    // A card of eight slots, forever busy wiping them.
    let registers = [u32::from_be_bytes(*b"KEMD"), 1, 0x0308, !0, 1].map(u32::to_le_bytes);
    let window = [registers.as_flattened(), &[0xff; 4096]].concat();
    let path = kemd.write("card", &window);
    eventually("the driver resets the card", async || {
        fs::read(&path).unwrap() != window
    })
    .await;
    File::create(&path).unwrap();
    eventually("its process dies", async || kemd.log().contains("SIGBUS")).await;
}

async fn device(kemd: &Kemd, driver: &str) -> v1::Device {
    let status = kemd.client().await.call(v1::GetStatusRequest {}).await;
    let mut devices = status.unwrap().devices.into_iter();
    devices.find(|device| device.driver == driver).unwrap()
}
