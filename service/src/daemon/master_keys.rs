//! Ties the master key file to the store at start-up. With a wrong or missing master key, it fails
//! before it has written anything.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use kemd_hsm_driver::MasterKeyId;
use kemd_hsm_driver::custody::{Config, Custody};

use super::custody;
use crate::install::data_dir::DataDir;
use crate::install::files;
use crate::install::settings::Settings;
use crate::store::{Location, Store};

/// Opens custody by `open_custody`, and the store with it, creating both if they are new.
pub(crate) async fn open<C: Custody>(
    settings: &Settings,
    open_custody: impl FnOnce(Config) -> Result<C, kemd_hsm_driver::Error>,
) -> Result<(C, Store)> {
    let location = Location::from_settings(settings)?;
    let custody = open_custody(prepare(settings, &location)?)?;
    let store = open_store(settings, location, &custody).await?;
    Ok((custody, store))
}

/// What to open custody with, once the master key file is there or can be created.
pub(super) fn prepare(settings: &Settings, location: &Location) -> Result<Config> {
    let config = config_for(settings, location)?;
    if config.creates_master_key {
        files::create_private_dir(&settings.data_dir)?;
    } else {
        require_file(&config.master_key_file, location)?;
    }
    Ok(config)
}

/// Opens or creates the store, and activates its master key.
pub(super) async fn open_store(
    settings: &Settings,
    location: Location,
    custody: &dyn Custody,
) -> Result<Store> {
    let (held, file) = (custody.master_keys(), DataDir::new(settings).master_key());
    let active = stored_active(settings, &location, &held.ids, &file).await?;
    let store = Store::open(location, &settings.store)?;
    store
        .migrate(&active.unwrap_or(held.active).to_string())
        .await?;
    // Another replica may have created the store since the check.
    let head = store.read().head().await?;
    custody.activate(require_held(&head.master_key, &held.ids, &file)?)?;
    Ok(store)
}

/// What can be checked without a token or a database server.
pub(super) async fn check_offline(settings: &Settings) -> Result<()> {
    let location = Location::from_settings(settings)?;
    let config = config_for(settings, &location)?;
    config.check_cards()?;
    let file = config.master_key_file;
    if config.creates_master_key && file.symlink_metadata().is_err() {
        return Ok(());
    }
    require_file(&file, &location)?;
    if settings.master_key.pkcs11_label.is_some() {
        return Ok(());
    }
    #[expect(clippy::disallowed_types, reason = "`kemd check` serves nobody")]
    let held = kemd_hsm_driver::MasterKeyFile::new(file.clone(), None).read()?;
    if matches!(location, Location::Sqlite(_)) && !location.is_torn() {
        let held: Vec<_> = held.iter().map(|key| key.id()).collect();
        stored_active(settings, &location, &held, &file).await?;
    }
    Ok(())
}

/// The file is this server's alone if the store is, and no setting places it elsewhere.
fn config_for(settings: &Settings, location: &Location) -> Result<Config> {
    let config = custody::config(settings)?;
    let is_own = settings.master_key.file.is_none() && matches!(location, Location::Sqlite(_));
    Ok(Config {
        owns_master_key: is_own,
        creates_master_key: is_own
            && location.is_new_file()
            && config.master_key_file.symlink_metadata().is_err(),
        ..config
    })
}

fn require_file(file: &Path, location: &Location) -> Result<()> {
    let path = file.display();
    match (file.read_link(), location) {
        _ if file.exists() => Ok(()),
        (Ok(target), _) => bail!(
            "the master key {path} links to {}, which is missing",
            target.display()
        ),
        (_, Location::Sqlite(store)) if store.exists() => bail!(
            "the master key {path} is missing, and the store {} cannot be read without it; \
             put it back, or restore a backup into an empty directory",
            store.display()
        ),
        _ => bail!(
            "the master key {path} is missing; it is never generated for PostgreSQL or when \
             master_key.file is set, so supply it (`kemctl master-key generate` makes one)"
        ),
    }
}

/// The active master key of the store, if there is one. It must be among those `held`.
async fn stored_active(
    settings: &Settings,
    location: &Location,
    held: &[MasterKeyId],
    file: &Path,
) -> Result<Option<MasterKeyId>> {
    if location.is_new_file() {
        return Ok(None);
    }
    let store = Store::open_to_inspect(location.clone(), &settings.store)?;
    let head = store.inspect().await;
    store.close().await;
    let active = head?.map(|head| require_held(&head.master_key, held, file));
    active.transpose()
}

fn require_held(stored: &str, held: &[MasterKeyId], file: &Path) -> Result<MasterKeyId> {
    let id = stored.parse().context("the store's head row is damaged")?;
    let names: Vec<_> = held.iter().map(ToString::to_string).collect();
    ensure!(
        held.contains(&id),
        "wrong master key: the store needs master key {id}, but {} holds {}; nothing was changed",
        file.display(),
        names.join(", ")
    );
    Ok(id)
}
