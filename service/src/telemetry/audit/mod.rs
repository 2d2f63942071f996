//! The audit log, in JSON lines. Calls append to a bounded buffer and one thread writes it out, so
//! a stalled sink can make calls fail but never wait.

mod sink;

use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::{Duration, Instant, SystemTime};
use std::{io, mem, thread};

use parking_lot::{Condvar, Mutex};
use serde::{Serialize, Serializer};

use self::sink::Sink;
use super::report::{Report, outcome_name};
use crate::install::settings::{Settings, WhenStalled};
use crate::model::error::{Reason, Result};
use crate::model::identity::Credential;

pub(crate) struct Audit(Option<Arc<Log>>);

struct Log {
    capacity: usize,
    when_stalled: WhenStalled,
    buffer: Mutex<Buffer>,
    changed: Condvar,
    full: AtomicBool,
    failing: AtomicBool,
    dropped: AtomicU64,
}

#[derive(Default)]
struct Buffer {
    waiting: Vec<u8>,
    /// How many bytes the writer has taken and not yet written.
    writing: usize,
    /// When its being full was last logged.
    warned: Option<Instant>,
}

impl Audit {
    pub(super) fn start(settings: &Settings) -> anyhow::Result<Self> {
        let Some(sink) = Sink::open(settings)? else {
            return Ok(Self(None));
        };
        let log = Arc::new(Log {
            capacity: settings.audit.buffer_size.0.try_into()?,
            when_stalled: settings.audit.when_stalled,
            buffer: Mutex::default(),
            changed: Condvar::new(),
            full: AtomicBool::new(false),
            failing: AtomicBool::new(false),
            dropped: AtomicU64::new(0),
        });
        let writer = log.clone();
        thread::Builder::new()
            .name("audit".into())
            .spawn(move || writer.write_out(sink))?;
        Ok(Self(Some(log)))
    }

    /// Refuses a call that could not be recorded. Once admitted, a call is always recorded, so the
    /// buffer can pass its size by the records of the calls in flight.
    pub(crate) fn admit(&self) -> Result<()> {
        match &self.0 {
            Some(log) if log.when_stalled == WhenStalled::Refuse && self.is_stalled() => {
                let error = Reason::AuditUnavailable
                    .because("the audit log cannot be written, so calls are refused");
                Err(error.retry_after(Duration::from_secs(1)))
            }
            _ => Ok(()),
        }
    }

    pub(crate) fn is_stalled(&self) -> bool {
        self.0.as_ref().is_some_and(|log| {
            log.full.load(Ordering::Relaxed) || log.failing.load(Ordering::Relaxed)
        })
    }

    /// How many records were not kept.
    pub(crate) fn dropped(&self) -> u64 {
        self.0
            .as_ref()
            .map_or(0, |log| log.dropped.load(Ordering::Relaxed))
    }

    pub(super) fn record(&self, report: &Report<'_>) {
        let Some(log) = &self.0 else { return };
        let is_dropping = log.when_stalled == WhenStalled::Drop && log.full.load(Ordering::Relaxed);
        if is_dropping || report.outcome == Err(Reason::AuditUnavailable) {
            log.dropped
                .fetch_add(report.tallies.len() as u64, Ordering::Relaxed);
            return;
        }

        let mut lines = Vec::with_capacity(LINE_LEN * report.tallies.len());
        format(report, &mut lines).expect("writing to memory cannot fail");
        let mut buffer = log.buffer.lock();
        if buffer.waiting.is_empty() {
            log.changed.notify_all();
        }
        buffer.waiting.extend_from_slice(&lines);
        if buffer.waiting.len() + buffer.writing < log.capacity {
            return;
        }
        log.full.store(true, Ordering::Relaxed);
        if (buffer.warned).is_none_or(|time| time.elapsed() >= WARNING_INTERVAL) {
            buffer.warned = Some(Instant::now());
            drop(buffer);
            tracing::error!("the audit buffer is full, because its sink is slow or stalled");
        }
    }

    pub(super) fn flush(&self, patience: Duration) {
        let Some(log) = &self.0 else { return };
        let unwritten = |buffer: &mut Buffer| !buffer.waiting.is_empty() || buffer.writing > 0;
        let waited = log.changed.wait_while_until(
            &mut log.buffer.lock(),
            unwritten,
            Instant::now() + patience,
        );
        if waited.timed_out() {
            tracing::error!("stopping with audit records unwritten");
        }
    }
}

impl Log {
    fn write_out(&self, mut sink: Sink) -> ! {
        let mut lines = Vec::new();
        loop {
            let mut buffer = self.buffer.lock();
            self.changed
                .wait_while(&mut buffer, |buffer| buffer.waiting.is_empty());
            mem::swap(&mut lines, &mut buffer.waiting);
            buffer.writing = lines.len();
            drop(buffer);

            while let Err(error) = sink.drain(&mut lines) {
                if !self.failing.swap(true, Ordering::Relaxed) {
                    tracing::error!(%error, "cannot write the audit log");
                }
                thread::sleep(RETRY_INTERVAL);
            }
            if self.failing.swap(false, Ordering::Relaxed) {
                tracing::info!("the audit log can be written again");
            }

            let mut buffer = self.buffer.lock();
            buffer.writing = 0;
            self.full
                .store(buffer.waiting.len() >= self.capacity, Ordering::Relaxed);
            self.changed.notify_all();
            drop(buffer);
            // Under load, this makes one write and one wake-up serve many calls.
            thread::sleep(WRITE_INTERVAL);
        }
    }
}

fn format(report: &Report<'_>, out: &mut Vec<u8>) -> io::Result<()> {
    let time = SystemTime::now();
    for tally in report.tallies {
        let line = Line {
            format: 1,
            time,
            request_id: report.request_id,
            caller: report.caller.map(|caller| caller.as_str()),
            credential: report.credential,
            peer: report.peer,
            protocol: report.protocol,
            operation: report.operation,
            key: tally.subject.key.as_ref().map(|key| key.as_str()),
            version: tally.subject.version,
            items: tally.items,
            outcome: outcome_name(tally.outcome),
            dry_run: report.dry_run,
        };
        serde_json::to_writer(&mut *out, &line)?;
        out.push(b'\n');
    }
    Ok(())
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Line<'a> {
    format: u8,
    #[serde(serialize_with = "rfc3339")]
    time: SystemTime,
    request_id: &'a str,
    caller: Option<&'a str>,
    #[serde(flatten)]
    credential: Option<&'a Credential>,
    peer: Option<SocketAddr>,
    protocol: &'a str,
    operation: &'a str,
    key: Option<&'a str>,
    version: Option<u32>,
    items: u64,
    outcome: &'a str,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    dry_run: bool,
}

/// Milliseconds only: a finer clock would help a reader of the log to time decapsulations.
fn rfc3339<S: Serializer>(time: &SystemTime, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(&humantime::format_rfc3339_millis(*time))
}

const LINE_LEN: usize = 320;
const WRITE_INTERVAL: Duration = Duration::from_millis(5);
const WARNING_INTERVAL: Duration = Duration::from_secs(60);
const RETRY_INTERVAL: Duration = Duration::from_millis(250);
