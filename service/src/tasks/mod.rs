//! The work that nobody calls for. Each task runs apart, so one that waits holds up no other.

mod clock;
mod files;
mod schedules;
mod store;
#[cfg(test)]
mod tests;
mod worker;

use std::sync::Arc;

use tokio::task::JoinSet;

use self::schedules::Scheduler;
use self::worker::{Worker, tick};
use crate::engine::Engine;
use crate::install::reload::Reload;
use crate::install::settings::Settings;
use crate::keys::Keys;
use crate::limits::Account;
use crate::telemetry::Telemetry;

/// Runs every task, as `account`, until the set is dropped. None ends unless it panics.
pub(crate) fn start(
    settings: &Settings,
    (keys, engine): (Arc<Keys>, Arc<Engine>),
    telemetry: Arc<Telemetry>,
    account: Account,
    watched: Vec<Arc<dyn Reload>>,
) -> JoinSet<()> {
    let (poll_interval, reload_interval) =
        (settings.store.poll_interval.0, settings.reload_interval.0);
    let worker = Arc::new(Worker {
        keys: keys.clone(),
        telemetry,
        account,
        patience: settings.timeouts.request.0,
    });
    let mut tasks = JoinSet::new();
    let scheduler = Scheduler::start(worker.clone(), &mut tasks);
    tasks.spawn(scheduler.clone().keep_schedules());
    tasks.spawn(scheduler.keep_use_budgets());
    tasks.spawn(schedules::measure_lateness(worker.clone()));
    tasks.spawn(clock::watch(worker.clone()));
    tasks.spawn(store::follow_backups(worker.clone()));
    tasks.spawn(store::follow(worker, poll_interval));
    tasks.spawn(store::scrub(keys.clone()));
    tasks.spawn(files::follow(watched, reload_interval));
    tasks.spawn(files::follow_master_keys(keys, reload_interval));
    tasks.spawn(async move {
        loop {
            tick().await;
            engine.throughput.sample(engine.devices());
        }
    });
    tasks
}
