//! Ties the master key file to the store, at start-up and as the file changes.

use std::sync::Arc;

use anyhow::{Context, bail, ensure};
use kemd_hsm_driver::{KeyProtector, Keyring, MasterKeyFile, MasterKeyId};

use crate::install::data_dir::DataDir;
use crate::install::files;
use crate::install::reload::{Reload, Watched};
use crate::install::settings::Settings;
use crate::keys::Vault;
use crate::model::error::{Reason, Result};
use crate::store::{Location, Store};

pub(crate) struct MasterKeys {
    file: MasterKeyFile,
    watched: Arc<Watched<()>>,
    /// Whether the file is this server's alone, so that it may add keys to it.
    is_own: bool,
}

impl MasterKeys {
    /// Opens the store with its master key, creating both if they are new. With a wrong or missing
    /// master key it fails before it has written anything.
    pub(crate) async fn open(
        settings: &Settings,
        protector: Option<Arc<dyn KeyProtector>>,
    ) -> anyhow::Result<(Self, Vault)> {
        let (data_dir, location) = (DataDir::new(settings), Location::from_settings(settings)?);
        let file = MasterKeyFile::new(data_dir.master_key(), protector);
        let is_own = is_own(settings, &location);
        if is_own && location.is_new_file() {
            files::create_private_dir(&settings.data_dir)?;
            if let Some(id) = file.create()? {
                tracing::info!(%id, file = %file.path().display(), "created a master key");
            }
        }
        let keyring = Arc::new(Self::check(settings, &file, &location).await?);

        let store = Store::open(location, &settings.store)?;
        store.migrate(&keyring.active().id().to_string()).await?;
        // Another replica may have created the store since the check.
        activate(&keyring, &store.read().head().await?.master_key, &file)?;

        let (source, target) = (file.clone(), keyring.clone());
        let watched = Watched::new("master_key", vec![file.path().into()], move || {
            Ok(target.replace(source.read()?)?)
        })?;
        Ok((
            Self {
                file,
                watched,
                is_own,
            },
            Vault { store, keyring },
        ))
    }

    /// What can be checked without a token or a database server.
    pub(crate) async fn check_offline(
        settings: &Settings,
        location: &Location,
    ) -> anyhow::Result<()> {
        let file = MasterKeyFile::new(DataDir::new(settings).master_key(), None);
        let will_be_created = is_own(settings, location)
            && location.is_new_file()
            && file.path().symlink_metadata().is_err();
        let needs_token = settings.master_key.pkcs11_label.is_some() && file.path().exists();
        match location {
            _ if will_be_created || needs_token => Ok(()),
            Location::Postgres(_) if file.path().exists() => Ok(file.read().map(drop)?),
            _ if location.is_torn() => Ok(file.read().map(drop)?),
            _ => Self::check(settings, &file, location).await.map(drop),
        }
    }

    /// Reads the file and, if there is a store, makes sure that they belong together.
    async fn check(
        settings: &Settings,
        file: &MasterKeyFile,
        location: &Location,
    ) -> anyhow::Result<Keyring> {
        if !file.path().exists() {
            let path = file.path().display();
            if let Ok(target) = file.path().read_link() {
                bail!(
                    "the master key {path} links to {}, which is missing",
                    target.display()
                );
            }
            match location {
                Location::Sqlite(store) if store.exists() => bail!(
                    "the master key {path} is missing, and the store {} cannot be read without it; \
                     put it back, or restore a backup into an empty directory",
                    store.display()
                ),
                _ => bail!(
                    "the master key {path} is missing; it is never generated for PostgreSQL or when master_key.file is set, \
                     so supply it (`kemctl master-key generate` makes one)"
                ),
            }
        }
        let keyring = Keyring::new(file.read()?)?;
        if !location.is_new_file() {
            let store = Store::open_to_inspect(location.clone(), &settings.store)?;
            let head = store.inspect().await;
            store.close().await;
            if let Some(head) = head? {
                activate(&keyring, &head.master_key, file)?;
            }
        }
        Ok(keyring)
    }

    pub(crate) fn watched(&self) -> Arc<dyn Reload> {
        self.watched.clone()
    }

    pub(crate) async fn reload(&self) -> Result<()> {
        let watched = self.watched.clone();
        Ok(tokio::task::spawn_blocking(move || watched.reload()).await?)
    }

    /// Records must not move to a key that is only in memory: it would be gone after a restart.
    pub(crate) async fn require_saved(&self) -> Result<()> {
        self.reload().await?;
        if self.watched.is_failing() {
            return Err(Reason::NotConfigured.because(
                "the master key file is broken or lacks the active key; see the server's log",
            ));
        }
        Ok(())
    }

    pub(crate) async fn add_key(&self) -> Result<MasterKeyId> {
        if !self.is_own {
            return Err(Reason::NotConfigured.because(
                "the newest master key is already active; add one with `kemctl master-key generate`, \
                 give the file to every replica, then rotate",
            ));
        }
        let file = self.file.clone();
        let id = tokio::task::spawn_blocking(move || file.add_key()).await??;
        self.reload().await?;
        Ok(id)
    }
}

fn is_own(settings: &Settings, location: &Location) -> bool {
    settings.master_key.file.is_none() && matches!(location, Location::Sqlite(_))
}

fn activate(keyring: &Keyring, stored_id: &str, file: &MasterKeyFile) -> anyhow::Result<()> {
    let id: MasterKeyId = stored_id
        .parse()
        .context("the store's head row is damaged")?;
    let held: Vec<_> = keyring.ids().iter().map(ToString::to_string).collect();
    ensure!(
        keyring.activate(id).is_ok(),
        "wrong master key: the store needs master key {id}, but {} holds {}; nothing was changed",
        file.path().display(),
        held.join(", ")
    );
    Ok(())
}
