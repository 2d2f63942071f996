//! Holds the request id of a bulk rotation until the run is finished.
//!
//! The file is `kemctl/rotation-1-HASH` in the user's state directory, and has only the id. `HASH`
//! is the SHA-256 of the server, the selection and the rotation, each as length-delimited protobuf.
//! A field that a later release adds leaves it as it is, so an upgrade does not lose a run.

use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, fs, io};

use anyhow::{Context, Result};
use kemd_formats::Fingerprint;
use kemd_proto::v1;
use prost::Message;

use super::selection::Selection;
use crate::files::{Access, Output};

pub(super) struct Journal(PathBuf);

impl Journal {
    pub(super) fn of(
        server: &str,
        selection: &Selection,
        wanted: &v1::RotateKeyRequest,
    ) -> Result<Self> {
        let state = env::var_os("XDG_STATE_HOME").filter(|it| !it.is_empty());
        let state =
            (state.map(PathBuf::from)).or_else(|| Some(env::home_dir()?.join(".local/state")));
        Ok(Self::under(
            &state.context(NO_JOURNAL)?,
            server,
            selection,
            wanted,
        ))
    }

    /// After a day it is a new rotation that is meant, and no key may be passed over.
    pub(super) fn unfinished(&self) -> Option<String> {
        let age = fs::metadata(&self.0)
            .ok()?
            .modified()
            .ok()?
            .elapsed()
            .unwrap_or_default();
        fs::read_to_string(&self.0)
            .ok()
            .filter(|_| age < Duration::from_hours(24))
    }

    pub(super) fn end(&self) -> io::Result<()> {
        match fs::remove_file(&self.0) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
            removed => removed,
        }
    }

    pub(super) fn begin(&self, id: &str) -> Result<()> {
        let write = || {
            self.0.parent().map(fs::create_dir_all).transpose()?;
            Output::create(&self.0, Access::Private)?.finish_with(id.as_bytes())
        };
        match self.unfinished() {
            Some(_) => Ok(()),
            None => write().context(NO_JOURNAL),
        }
    }

    fn under(
        state: &Path,
        server: &str,
        selection: &Selection,
        wanted: &v1::RotateKeyRequest,
    ) -> Self {
        let selected = v1::ListKeysRequest {
            page_size: 0,
            ..selection.request()
        };
        let run = [
            server.to_owned().encode_length_delimited_to_vec(),
            selected.encode_length_delimited_to_vec(),
            wanted.encode_length_delimited_to_vec(),
        ];
        Self(state.join(format!(
            "kemctl/rotation-1-{}",
            Fingerprint::of(&run.concat())
        )))
    }
}

const NO_JOURNAL: &str = "there is nowhere to note this run; give --request-id";

#[cfg(test)]
mod tests {
    use std::time::SystemTime;

    use super::*;

    #[test]
    fn a_stored_journal_is_found_by_its_own_run_for_a_day() {
        let state = tempfile::tempdir().unwrap();
        let stored = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/fixtures/v2/kemctl");
        let stored = fs::read_dir(stored).unwrap().next().unwrap().unwrap();
        let copy = state.path().join("kemctl").join(stored.file_name());
        fs::create_dir(state.path().join("kemctl")).unwrap();
        fs::write(&copy, fs::read(stored.path()).unwrap()).unwrap();

        let unfinished = |server, label: &str, staged| {
            let selection = Selection {
                labels: vec![label.into()],
                ..Selection::default()
            };
            let wanted = v1::RotateKeyRequest {
                staged,
                ..Default::default()
            };
            Journal::under(state.path(), server, &selection, &wanted).unfinished()
        };
        let server = "https://localhost:8443";
        let id = unfinished(server, "team=shop", true);
        assert_eq!(id.as_deref(), Some("5e0c1f6a9b7d4e28a3c6f0d192b84e77"));
        assert_eq!(unfinished(server, "team=shop", false), None);
        assert_eq!(unfinished(server, "team=zoo", true), None);
        assert_eq!(unfinished("https://other", "team=shop", true), None);

        let yesterday = SystemTime::now() - Duration::from_hours(24);
        fs::File::open(copy)
            .unwrap()
            .set_modified(yesterday)
            .unwrap();
        assert_eq!(unfinished(server, "team=shop", true), None);
    }
}
