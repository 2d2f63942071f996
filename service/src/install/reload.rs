//! Values that follow the files they were read from.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, Result};
use arc_swap::{ArcSwap, Guard};
use aws_lc_rs::digest;
use parking_lot::Mutex;

use crate::install::files;

/// The last good value made from some files.
pub(crate) struct Watched<T> {
    name: &'static str,
    paths: Vec<PathBuf>,
    load: Box<dyn Fn() -> Result<T> + Send + Sync>,
    value: ArcSwap<T>,
    /// The digest of the contents that gave `value`.
    loaded: Mutex<Vec<u8>>,
    failing: AtomicBool,
}

impl<T> Watched<T> {
    pub(crate) fn new(
        name: &'static str,
        paths: Vec<PathBuf>,
        load: impl Fn() -> Result<T> + Send + Sync + 'static,
    ) -> Result<Arc<Self>> {
        let loaded = Mutex::new(digest_of(&paths));
        let value = ArcSwap::from_pointee(
            load().with_context(|| format!("cannot load the {}", name.replace('_', " ")))?,
        );
        Ok(Arc::new(Self {
            name,
            paths,
            load: Box::new(load),
            value,
            loaded,
            failing: AtomicBool::new(false),
        }))
    }

    pub(crate) fn get(&self) -> Guard<Arc<T>> {
        self.value.load()
    }
}

/// A [`Watched`] value of any type.
pub(crate) trait Reload: Send + Sync {
    fn name(&self) -> &'static str;

    /// Loads the files again if they have changed. Blocks.
    fn reload(&self);

    /// Whether the files are broken, so that an older value is in use.
    fn is_failing(&self) -> bool;
}

impl<T: Send + Sync> Reload for Watched<T> {
    fn name(&self) -> &'static str {
        self.name
    }

    fn reload(&self) {
        // Comparing contents, not times or inodes, also catches Kubernetes' swap of a linked folder.
        let mut loaded = self.loaded.lock();
        let current = digest_of(&self.paths);
        if current == *loaded {
            return self.failing.store(false, Ordering::Relaxed);
        }
        match (self.load)() {
            Ok(value) => {
                self.value.store(Arc::new(value));
                self.failing.store(false, Ordering::Relaxed);
                *loaded = current;
                tracing::info!(file = self.name, "reloaded");
            }
            Err(error) if !self.failing.swap(true, Ordering::Relaxed) => {
                tracing::error!(
                    file = self.name,
                    error = format!("{error:#}"),
                    "cannot reload; keeping the last good one"
                );
            }
            Err(_) => {}
        }
    }

    fn is_failing(&self) -> bool {
        self.failing.load(Ordering::Relaxed)
    }
}

fn digest_of(paths: &[PathBuf]) -> Vec<u8> {
    let digest =
        |path: &PathBuf| digest::digest(&digest::SHA256, &files::read(path).unwrap_or_default());
    paths
        .iter()
        .flat_map(|path| digest(path).as_ref().to_vec())
        .collect()
}
