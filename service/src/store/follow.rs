//! Learning what other replicas have written, and that nothing already seen has been undone.

use tokio::sync::Notify;

use super::database::{Access, Kind, Outcome, Session, values};
use super::handle::Store;
use super::rows::Head;
use super::sightings::{self, Position, Unproven};
use crate::model::error::Result;

/// The store's state, and how it differs from all that this process saw before the poll began.
#[derive(Debug)]
pub(crate) struct Progress {
    pub(crate) head: Head,
    pub(crate) changed: Changed,
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Changed {
    Keys(Vec<String>),
    /// Too many to list.
    Many,
    /// The store's history does not include what this process has seen, so anything may differ.
    Forked,
}

impl Store {
    /// A change may be reported only once, so the caller must act on it. Polls must not overlap. One
    /// that fails or is cancelled loses nothing.
    pub(crate) async fn poll(&self) -> Result<Progress> {
        let unproven = self.sightings.unproven();
        let (progress, reached) = match self.compare(&unproven).await {
            // A dump or a standby from before the commit log was added.
            Err(failure) if failure.kind == Kind::Missing => {
                self.upgrade(None).await?;
                self.compare(&unproven).await?
            }
            outcome => outcome?,
        };
        if progress.changed == Changed::Forked {
            // Some may lead to the old primary.
            self.pool.drop_idle_connections();
        }
        self.sightings.settle(&unproven, reached);
        Ok(progress)
    }

    /// Signals `changed` whenever any replica commits. Notifications can be lost, so they only
    /// hasten the next poll. Never returns.
    pub(crate) async fn listen(&self, changed: &Notify) {
        self.pool.listen("kemd", changed).await;
    }

    async fn compare(&self, unproven: &Unproven) -> Outcome<(Progress, Position)> {
        let mut session = self.pool.urgent_session().await?;
        let (head, now) = sightings::current(&mut session).await?;
        if unproven.dropped == 0 && unproven.positions.iter().eq([&now]) {
            let changed = Changed::Keys(Vec::new());
            return Ok((Progress { head, changed }, now));
        }

        session.begin(Access::Snapshot).await?;
        let (head, now) = sightings::current(&mut session).await?;
        let positions: Vec<_> = unproven.positions.iter().copied().chain([now]).collect();
        let is_behind = positions.iter().any(|seen| seen.revision > now.revision);
        let changed = if !is_behind && sightings::are_logged(&mut session, &positions).await? {
            match unproven.dropped {
                // From the earliest: a read through an old primary can be behind the last poll.
                0 => changed_since(&mut session, positions[0].revision).await?,
                _ => Changed::Many,
            }
        } else if sightings::are_logged(&mut session, &[now]).await? {
            Changed::Forked
        } else {
            return Err(Kind::Missing.because("its last commit is not in the table kemd_commits"));
        };
        session.commit().await?;
        Ok((Progress { head, changed }, now))
    }
}

async fn changed_since(session: &mut Session, revision: i64) -> Outcome<Changed> {
    let sql = "SELECT name FROM keys WHERE revision > $1 ORDER BY revision LIMIT $2";
    let rows = session.query(sql, values![revision, MAX_CHANGES]).await?;
    if rows.len() == MAX_CHANGES as usize {
        return Ok(Changed::Many);
    }
    let names = rows.into_iter().map(|mut row| row.text());
    names.collect::<Outcome<_>>().map(Changed::Keys)
}

const MAX_CHANGES: u32 = 1000;
