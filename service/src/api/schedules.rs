//! Scheduled rotations and destructions, and the use counts that can trigger a rotation.
//!
//! Every replica does all of it. A task checks again that it is due and commits by compare-and-swap,
//! so it happens once however many replicas try.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use kemd_formats::KeyName;
use tokio::time::sleep;

use super::App;
use super::call::outcome_of;
use super::change::Author;
use super::new_versions::{Addition, Source};
use crate::engine::{Placement, Ticket};
use crate::keys::{Edit, KeyRecord, State};
use crate::model::error::{Reason, Result};
use crate::model::identity::Identity;
use crate::model::time::{Time, jittered};
use crate::store::Holdings;
use crate::telemetry::{Report, Subject, Tally, TraceParent};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Task {
    RotateOnSchedule,
    /// The use budget of this version is spent.
    RotateFrom(u32),
    Destroy(u32),
}

/// When each task that failed may be tried again.
type Postponed = HashMap<(KeyName, Task), Instant>;

impl App {
    pub(super) async fn save_usage(self: Arc<Self>) {
        let mut postponed = Postponed::new();
        loop {
            sleep(jittered(TICK)).await;
            self.sample_throughput();
            let spent = self.usage.flush(&self.vault.store).await;
            self.run_all(
                spent
                    .into_iter()
                    .map(|(name, version)| (name, Task::RotateFrom(version)))
                    .collect(),
                &mut postponed,
            )
            .await;
        }
    }

    pub(super) async fn keep_schedules(self: Arc<Self>) {
        let mut postponed = Postponed::new();
        loop {
            let (now, limit) = (Time::now(), TASKS_PER_ROUND + postponed.len() as u32);
            // While the store is down, `follow_store` says so.
            let due = self
                .vault
                .store
                .read()
                .due(now, limit)
                .await
                .unwrap_or_default();
            let overdue = due
                .first()
                .map_or(0, |(time, ..)| now.0.saturating_sub(time.0));
            self.telemetry
                .metrics
                .schedule_overdue_seconds
                .set(overdue as f64 / 1000.0);

            let task = |version| {
                if version == 0 {
                    Task::RotateOnSchedule
                } else {
                    Task::Destroy(version)
                }
            };
            let tasks = due
                .iter()
                .filter_map(|(_, name, version)| Some((name.parse().ok()?, task(*version))));
            let done = self.run_all(tasks.collect(), &mut postponed).await;

            if self.scrub_due.swap(false, Ordering::Relaxed)
                && !self.vault.store.scrub().await.unwrap_or(false)
            {
                self.scrub_due.store(true, Ordering::Relaxed);
            }
            if done < TASKS_PER_ROUND as usize / 2 {
                sleep(jittered(TICK)).await;
            }
        }
    }

    /// Returns how many tasks changed something.
    async fn run_all(&self, tasks: Vec<(KeyName, Task)>, postponed: &mut Postponed) -> usize {
        postponed.retain(|_, until| Instant::now() < *until);
        let mut done = 0;
        for id in tasks {
            if postponed.contains_key(&id) || self.telemetry.audit.admit().is_err() {
                continue;
            }
            match self.run(&id.0, id.1).await {
                Ok(changed) => done += usize::from(changed),
                Err(error) => {
                    tracing::error!(key = %id.0, %error, "a scheduled rotation or destruction failed");
                    let wait = if error.reason.is_retryable() {
                        5 * TICK
                    } else {
                        60 * TICK
                    };
                    postponed.insert(id, Instant::now() + wait);
                }
            }
        }
        done
    }

    async fn run(&self, name: &KeyName, task: Task) -> Result<bool> {
        let started = Instant::now();
        let ticket = Ticket {
            caller: Identity::service(),
            deadline: started + self.settings.timeouts.request.0,
        };
        let author = Author {
            ticket,
            request_id: "",
            dry_run: false,
        };
        let (operation, result) = match task {
            Task::Destroy(version) => (
                "scheduled_destruction",
                self.change(name, &author, || {
                    self.destroy_if_due(name, version, &author)
                })
                .await,
            ),
            _ => (
                "scheduled_rotation",
                self.change(name, &author, || self.rotate_if_due(name, task, &author))
                    .await,
            ),
        };
        // `Ok(None)` means that nothing was due after all.
        if !matches!(result, Ok(None)) {
            let subject = Subject {
                key: Some(name.clone()),
                version: result.clone().ok().flatten(),
                ..Subject::default()
            };
            let outcome = outcome_of(&result);
            self.telemetry.report(&Report {
                operation,
                protocol: "internal",
                request_id: "",
                peer: None,
                caller: Some(&author.ticket.caller),
                trace_parent: &TraceParent::default(),
                duration: started.elapsed(),
                outcome,
                dry_run: false,
                tallies: &[Tally {
                    subject,
                    outcome,
                    items: 0,
                }],
            });
        }
        Ok(result?.is_some())
    }

    async fn rotate_if_due(
        &self,
        name: &KeyName,
        task: Task,
        author: &Author<'_>,
    ) -> Result<Option<u32>> {
        let mut key = self.vault.existing_key(name).await?;
        let KeyRecord {
            primary_version,
            next_rotation,
            use_budget,
            ..
        } = key.record;
        let cause = match task {
            Task::RotateOnSchedule if next_rotation.is_some_and(|time| time <= Time::now()) => {
                "on schedule"
            }
            Task::RotateFrom(version) if version == primary_version && use_budget > 0 => {
                "use budget spent"
            }
            _ => return Ok(None),
        };
        // Someone retired this key on purpose. A fresh version would bring it back.
        if self
            .vault
            .version(&key.record, primary_version)
            .await?
            .record
            .state
            != State::Enabled
        {
            key.record.restart_schedule();
            self.commit(Edit::silent(key, None), author).await?;
            return Ok(None);
        }
        let addition = Addition {
            source: Source::Generate(None),
            promote: true,
            action: "rotate",
            cause: Some(cause),
        };
        Ok(Some(
            self.add_version(key, &addition, author)
                .await?
                .latest_version,
        ))
    }

    /// First the state, then the key pair: once a token has erased it, no restore may succeed.
    async fn destroy_if_due(
        &self,
        name: &KeyName,
        number: u32,
        author: &Author<'_>,
    ) -> Result<Option<u32>> {
        let mut key = self.vault.existing_key(name).await?;
        let mut version = self.vault.version(&key.record, number).await?;
        if version.due().is_none_or(|time| Time::now() < time) {
            return Ok(None);
        }
        if version.record.state == State::DestructionScheduled {
            version.record.state = State::Destroyed;
            self.commit(
                Edit {
                    version: Some(version.clone()),
                    ..author.edit(key, "destroy", number, String::new())
                },
                author,
            )
            .await?;
            key = self.vault.existing_key(name).await?;
            version = self.vault.version(&key.record, number).await?;
        }

        let freed = version.holdings();
        let Some(key_pair) = version.key_pair.take() else {
            return Ok(Some(number));
        };
        match self.engine.home(key.record.placement, key_pair.algorithm) {
            Ok(lane) => {
                let driver = lane.driver.clone();
                lane.run(&author.ticket, 1, move || driver.erase(&key_pair))
                    .await??;
            }
            // A card keeps nothing that lasts, so a replica without one can finish the job.
            Err(error)
                if error.reason == Reason::PlacementUnavailable
                    && key.record.placement == Placement::Card => {}
            Err(error) => return Err(error),
        }
        let gain = Holdings {
            keys: 0,
            versions: -freed.versions,
            bytes: -freed.bytes,
        };
        self.commit(
            Edit {
                gain,
                ..Edit::silent(key, Some(version))
            },
            author,
        )
        .await?;
        self.scrub_due.store(true, Ordering::Relaxed);
        Ok(Some(number))
    }
}

const TICK: Duration = Duration::from_secs(1);
const TASKS_PER_ROUND: u32 = 100;
