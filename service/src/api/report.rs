//! What needs attention among many keys.

use std::time::Duration;

use kemd_core::Status;
use kemd_proto::v1;

use super::app::App;
use super::call::{Call, parse_key_name};
use super::fields;
use super::listing::bad_page_token;
use super::selection::{KEY_MEMORY, Selection, is_name_like};
use crate::keys::Listed;
use crate::model::error::Result;
use crate::model::record::{KeyRecord, State};
use crate::model::time::Time;

impl App {
    /// A page token is the last key that was finished, or `KEY/VERSION` inside a long one.
    pub(crate) async fn get_report(
        &self,
        call: &Call,
        request: v1::GetReportRequest,
    ) -> Result<v1::GetReportResponse> {
        let selection = Selection::new(call, &request.prefix, &request.labels, &request.archived)?;
        let idle_for = request
            .idle_for
            .map(|time| fields::duration("idleFor", time));
        let mut report = Report {
            now: self.keys.lifecycle.clock.now(),
            idle_for: idle_for.transpose()?.unwrap_or(DEFAULT_IDLE_TIME),
            page: v1::GetReportResponse::default(),
        };
        call.hold(KEYS as usize * KEY_MEMORY + VERSIONS as usize * VERSION_MEMORY)?;
        let mut view = self.keys.repository.latest();

        let (versions, end) = match request.page_token.split_once('/') {
            Some((name, after)) => {
                let after = after.parse().map_err(|_| bad_page_token())?;
                let key = parse_key_name(name).map_err(|_| bad_page_token())?;
                call.authorize(&key)?;
                let versions = view.versions(&key, after, VERSIONS).await?;
                (
                    Vec::from_iter(versions.into_iter().map(|it| (key.clone(), it))),
                    name.into(),
                )
            }
            None if is_name_like(&request.page_token) => {
                let page = selection.page(&mut view, &request.page_token, KEYS).await?;
                let versions = view.versions_of(&page.keys, VERSIONS).await?;
                let cut = versions
                    .get(VERSIONS as usize - 1)
                    .map(|(name, _)| name.as_str());
                let is_reached = |name: &str| cut.is_none_or(|cut| name <= cut);
                (page.keys.iter().filter(|key| is_reached(key.name.as_str())))
                    .for_each(|key| report.key(key));
                (page.damaged.iter().filter(|name| is_reached(name)))
                    .for_each(|name| report.add("damaged", name, 0, None));
                (versions, page.next)
            }
            None => return Err(bad_page_token()),
        };
        versions
            .iter()
            .for_each(|(name, version)| report.version(name.as_str(), version));
        report
            .page
            .findings
            .sort_by(|a, b| (&a.name, a.version).cmp(&(&b.name, b.version)));
        report.page.next_page_token = match versions.get(VERSIONS as usize - 1) {
            Some((name, last)) => format!("{name}/{}", last.version),
            None => end,
        };
        Ok(report.page)
    }
}

struct Report {
    now: Time,
    idle_for: Duration,
    page: v1::GetReportResponse,
}

impl Report {
    fn key(&mut self, key: &KeyRecord) {
        self.page.keys += 1;
        match key.next_rotation {
            _ if key.disabled => {}
            Some(due) if due.after(GRACE) < self.now => {
                self.add("overdue", key.name.as_str(), 0, Some(due))
            }
            None if key.use_budget == 0 => self.add("no-schedule", key.name.as_str(), 0, None),
            _ => {}
        }
    }

    fn version(
        &mut self,
        name: &str,
        Listed {
            version,
            record,
            usage,
        }: &Listed,
    ) {
        let record = match record {
            Ok(record) if record.state == State::Destroyed => return,
            Ok(record) => record,
            Err(_) => return self.add("damaged", name, *version, None),
        };
        let since = usage.last.unwrap_or(record.created);
        if record.state == State::Enabled && since.after(self.idle_for) <= self.now {
            self.add("idle", name, *version, Some(since));
        }
        if let status @ (Status::Research | Status::Weak) = record.algorithm.info().status {
            self.add(status.name(), name, *version, None);
        }
    }

    fn add(&mut self, kind: &str, name: &str, version: u32, since: Option<Time>) {
        let (kind, name, since) = (kind.into(), name.into(), since.map(Into::into));
        self.page.findings.push(v1::Finding {
            kind,
            name,
            version,
            since,
        });
    }
}

const KEYS: u32 = 1000;
const VERSIONS: u32 = 2000;
/// Its row, its record and two findings.
const VERSION_MEMORY: usize = 2048;
const DEFAULT_IDLE_TIME: Duration = Duration::from_hours(90 * 24);
/// A rotation that has only just fallen due is no finding.
const GRACE: Duration = Duration::from_secs(10);
