//! Puts the parts of a running replica together.

use std::sync::Arc;

use anyhow::Result;
use kemd_hsm_driver::custody::Custody;
use tokio::task::JoinSet;

use crate::access::Access;
use crate::api::App;
use crate::engine::Engine;
use crate::install::settings::Settings;
use crate::keys::{Keys, Repository};
use crate::limits::Limits;
use crate::model::clock::Clock;
use crate::model::identity::Identity;
use crate::model::time::Time;
use crate::store::Store;
use crate::tasks;
use crate::telemetry::Telemetry;

pub(super) struct Replica {
    pub(super) app: Arc<App>,
    pub(super) keys: Arc<Keys>,
    /// None ends unless it panics.
    pub(super) tasks: JoinSet<()>,
}

impl Replica {
    pub(super) fn start(
        settings: Settings,
        access: Access,
        custody: Arc<dyn Custody>,
        store: Store,
    ) -> Result<Self> {
        let (access, telemetry) = (Arc::new(access), Arc::new(Telemetry::start(&settings)?));
        let (workers, queued_work) = (settings.workers, settings.limits.queued_work);
        let engine = Engine::start(&custody, workers, queued_work, &telemetry.metrics)?;
        let (engine, policy) = (Arc::new(engine), access.clone());
        let keys = Arc::new(Keys::new(
            Repository::new(store, custody),
            engine.clone(),
            Clock::new(Time::now),
            Box::new(move |owner| policy.policy().permissions(owner, None).quota),
            &settings,
        ));

        let limits = Limits::new(settings.limits.buffer_size.0);
        let mut tasks = tasks::start(
            &settings,
            (keys.clone(), engine.clone()),
            telemetry.clone(),
            limits.account(&Identity::service(), None)?,
            access.watched(),
        );
        for issuer in access.fetched_issuers() {
            tasks.spawn(issuer.clone().keep_fresh());
        }
        let app = App::new(
            settings,
            (access, limits),
            (keys.clone(), engine),
            telemetry,
        );
        Ok(Self {
            app: Arc::new(app),
            keys,
            tasks,
        })
    }
}
