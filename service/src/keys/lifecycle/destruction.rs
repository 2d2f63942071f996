//! Carrying out a scheduled destruction.

use kemd_formats::KeyName;

use super::amend::{Author, Lifecycle};
use crate::keys::stored::Edit;
use crate::model::error::Result;
use crate::model::holdings::Holdings;
use crate::model::record::State;

impl Lifecycle {
    /// False if it was not due after all, by both clocks.
    ///
    /// First the state, then the key pair: once a token has erased it, no restore may succeed.
    pub(crate) async fn destroy_if_due(
        &self,
        name: &KeyName,
        number: u32,
        author: &Author<'_>,
    ) -> Result<bool> {
        let read = || async {
            let mut view = self.repository.latest();
            let key = view.existing_key(name).await?;
            let version = view.version(&key.record, number).await?;
            Result::<_>::Ok((key, version))
        };

        let mark = || async {
            let (key, mut version) = read().await?;
            let is_due = (version.due()).is_some_and(|time| time <= self.clock.earliest());
            let placement = key.record.placement;
            let doomed = version.key_pair.clone().filter(|_| is_due);
            let edit = (is_due && version.record.state != State::Destroyed).then(|| {
                version.record.state = State::Destroyed;
                Edit {
                    version: Some(version),
                    retires: true,
                    ..self.edit(key, author, ("destroy", number), String::new())
                }
            });
            Ok((edit, doomed.map(|key_pair| (placement, key_pair))))
        };
        let Some((placement, key_pair)) = self.amend(author, mark).await? else {
            return Ok(false);
        };
        (self.engine.erase(&author.ticket(), placement, key_pair)).await?;

        let release = || async {
            let (key, mut version) = read().await?;
            let freed = version.holdings();
            // A store that has lost the first commit must go through it again.
            let is_marked = version.record.state == State::Destroyed;
            let edit = version.key_pair.take_if(|_| is_marked).map(|_| Edit {
                gain: Holdings {
                    keys: 0,
                    versions: -freed.versions,
                    bytes: -freed.bytes,
                },
                ..Edit::silent(key, Some(version))
            });
            Ok((edit, ()))
        };
        self.amend(author, release).await?;
        self.repository.scrub_soon();
        Ok(true)
    }
}
