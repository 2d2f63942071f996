//! Every setting and its default. `docs/configuration.md` describes them, and a test keeps it true.

use std::collections::HashSet;
use std::net::SocketAddr;
use std::num::NonZero;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::choices::{
    AuditSink, BackendChoice, Isolation, LogFormat, LogLevel, Required, WhenStalled,
};
use super::issuer::Issuer;
use super::units::{ConfinedCa, Origin, Period, Size};
use crate::model::key_pattern::KeyPattern;
use crate::model::{labels, words};

/// Defines a table of settings, with each default beside its name.
macro_rules! tables {
    ($($table:ident { $($(#[$read:meta])* $name:ident: $type:ty $(= $default:expr)?),* $(,)? })*) => {$(
        #[derive(Clone, Deserialize, Serialize)]
        #[serde(default)]
        pub(crate) struct $table { $($(#[$read])* pub(crate) $name: $type),* }

        impl Default for $table {
            fn default() -> Self {
                Self { $($name: tables!(@or_default $($default)?)),* }
            }
        }
    )*};
    (@or_default) => { Default::default() };
    (@or_default $default:expr) => { $default };
}

tables! {
    Settings {
        data_dir: PathBuf = "kemd-data".into(),
        listen: SocketAddr = ([127, 0, 0, 1], 8443).into(),
        metrics_listen: SocketAddr = ([127, 0, 0, 1], 9464).into(),
        #[serde(deserialize_with = "words::deserialize")]
        backend: BackendChoice = BackendChoice::Auto,
        workers: Option<usize>,
        #[serde(deserialize_with = "words::deserialize")]
        isolation: Isolation = if cfg!(target_os = "linux") { Isolation::Process } else { Isolation::None },
        #[serde(deserialize_with = "words::deserialize_list")]
        required_protections: Vec<Required>,
        reload_interval: Period = Period::seconds(1),
        key_process: KeyProcess,
        store: Store,
        master_key: MasterKey,
        keys: Keys,
        backup: Backup,
        tls: Tls,
        jwt: Jwt,
        policy: Policy,
        public: Public,
        transit: Transit,
        audit: Audit,
        limits: Limits,
        timeouts: Timeouts,
        log: Log,
        metrics: Metrics,
        traces: Traces,
        card: Card,
        pkcs11: Pkcs11,
    }
    KeyProcess {
        socket: Option<PathBuf>,
    }
    Store {
        url: Option<String>,
        url_file: Option<PathBuf>,
        connections: u32 = 8,
        timeout: Period = Period::seconds(5),
        poll_interval: Period = Period::millis(500),
        max_staleness: Period = Period::seconds(300),
    }
    MasterKey {
        file: Option<PathBuf>,
        pkcs11_label: Option<String>,
    }
    Keys {
        cache_size: Size = Size::mebibytes(256),
        public_key_lifetime: Period = Period::seconds(300),
        min_destroy_delay: Period = Period::seconds(24 * 3600),
        max_history: u64 = 100_000,
        prune_history: bool = false,
    }
    Backup {
        recipient: Option<PathBuf>,
    }
    Tls {
        cert: Option<PathBuf>,
        key: Option<PathBuf>,
        client_ca: Option<PathBuf>,
        crl: Option<PathBuf>,
        confined_cas: Vec<ConfinedCa>,
    }
    Jwt {
        jwks: Option<PathBuf>,
        issuer: Option<String>,
        audience: Option<String>,
        issuers: Vec<Issuer>,
        leeway: Period = Period::seconds(30),
    }
    Policy {
        file: Option<PathBuf>,
    }
    Public {
        listen: SocketAddr = ([127, 0, 0, 1], 8444).into(),
        keys: Vec<KeyPattern>,
        origins: Vec<Origin>,
        requests_per_second: NonZero<u32> = NonZero::new(100).expect("it is not zero"),
    }
    Transit {
        enabled: bool = false,
    }
    Audit {
        #[serde(deserialize_with = "words::deserialize")]
        sink: AuditSink = AuditSink::File,
        file: Option<PathBuf>,
        file_size: Size = Size::mebibytes(128),
        files: u32 = 8,
        buffer_size: Size = Size::mebibytes(8),
        #[serde(deserialize_with = "words::deserialize")]
        when_stalled: WhenStalled = WhenStalled::Refuse,
    }
    Limits {
        connections: u64 = 2048,
        streams: u32 = 256,
        buffer_size: Size = Size::mebibytes(256),
        queued_work: u64 = 1_000_000,
    }
    Timeouts {
        handshake: Period = Period::seconds(10),
        header: Period = Period::seconds(10),
        body: Period = Period::seconds(30),
        request: Period = Period::seconds(30),
        idle: Period = Period::seconds(300),
        connection_age: Period = Period::seconds(1800),
        drain_delay: Period = Period::seconds(0),
        drain: Period = Period::seconds(10),
    }
    Log {
        #[serde(deserialize_with = "words::deserialize")]
        level: LogLevel = LogLevel::Info,
        #[serde(deserialize_with = "words::deserialize")]
        format: LogFormat = LogFormat::Text,
    }
    Metrics {
        team_label: Option<String>,
        max_teams: usize = 100,
    }
    Traces {
        endpoint: Option<String>,
        ca: Option<PathBuf>,
        sample_ratio: f64 = 0.01,
    }
    Card {
        devices: Vec<String>,
        tickets: Vec<PathBuf>,
        timeout: Period = Period::seconds(2),
    }
    Pkcs11 {
        module: Option<PathBuf>,
        module_parameters: Option<String>,
        token: Option<String>,
        pin_file: Option<PathBuf>,
        sessions: usize = 4,
        timeout: Period = Period::seconds(10),
        host_keys: bool = true,
    }
}

impl Jwt {
    /// With the one that `jwt.jwks`, `jwt.issuer` and `jwt.audience` give.
    pub(crate) fn all_issuers(&self) -> Vec<Issuer> {
        let first =
            (self.issuer.clone().zip(self.audience.clone())).map(|(issuer, audience)| Issuer {
                issuer,
                audience,
                jwks: self.jwks.clone(),
                ..Issuer::default()
            });
        first.into_iter().chain(self.issuers.clone()).collect()
    }
}

impl Settings {
    /// Refuses values that cannot work, alone or together.
    pub(super) fn validate(&self) -> Result<()> {
        let Self {
            store,
            tls,
            jwt,
            limits,
            timeouts,
            audit,
            ..
        } = self;
        let counts = [
            ("workers", self.workers.unwrap_or(1) as u64, 1..=1024),
            ("keys.max_history", self.keys.max_history, 1..=1 << 40),
            ("store.connections", store.connections.into(), 2..=1024),
            ("audit.files", audit.files.into(), 1..=10_000),
            ("audit.file_size", audit.file_size.0, 1 << 10..=1 << 50),
            ("audit.buffer_size", audit.buffer_size.0, 1 << 10..=1 << 32),
            ("keys.cache_size", self.keys.cache_size.0, 1 << 20..=1 << 50),
            ("limits.connections", limits.connections, 4..=1 << 24),
            ("limits.streams", limits.streams.into(), 1..=1 << 16),
            (
                "limits.buffer_size",
                limits.buffer_size.0,
                48 << 20..=1 << 50,
            ),
            ("limits.queued_work", limits.queued_work, 4..=1 << 50),
            (
                "metrics.max_teams",
                self.metrics.max_teams as u64,
                1..=10_000,
            ),
            ("pkcs11.sessions", self.pkcs11.sessions as u64, 1..=1024),
        ];
        for (name, value, range) in counts {
            ensure!(
                range.contains(&value),
                "{name} is {value}, and must be from {} to {}",
                range.start(),
                range.end()
            );
        }
        let periods = [
            ("reload_interval", self.reload_interval),
            ("store.timeout", store.timeout),
            ("store.poll_interval", store.poll_interval),
            ("timeouts.handshake", timeouts.handshake),
            ("timeouts.header", timeouts.header),
            ("timeouts.body", timeouts.body),
            ("timeouts.request", timeouts.request),
            ("timeouts.idle", timeouts.idle),
            ("timeouts.connection_age", timeouts.connection_age),
            ("card.timeout", self.card.timeout),
            ("pkcs11.timeout", self.pkcs11.timeout),
        ];
        for (name, period) in periods {
            ensure!(!period.0.is_zero(), "{name} must be longer than zero");
        }

        self.backend.get()?;
        if let Some(label) = &self.metrics.team_label {
            labels::word(label).map_err(|error| error.about("metrics.team_label"))?;
        }
        ensure!(
            self.card.tickets.is_empty() || !self.card.devices.is_empty(),
            "card.tickets needs the cards that they are for, in card.devices"
        );
        ensure!(
            store.max_staleness.0 >= 2 * store.poll_interval.0,
            "store.max_staleness must be at least twice store.poll_interval"
        );
        ensure!(
            store.url.is_none() || store.url_file.is_none(),
            "set store.url or store.url_file, not both"
        );
        ensure!(
            tls.cert.is_some() == tls.key.is_some(),
            "set tls.cert and tls.key together"
        );
        ensure!(
            jwt.jwks.is_some() == jwt.issuer.is_some()
                && jwt.jwks.is_some() == jwt.audience.is_some(),
            "set jwt.jwks, jwt.issuer and jwt.audience together"
        );
        ensure!(
            tls.cert.is_none()
                || tls.client_ca.is_some()
                || !tls.confined_cas.is_empty()
                || !jwt.all_issuers().is_empty(),
            "with tls.cert set, nobody can connect unless tls.client_ca, jwt.jwks or jwt.issuers is set too"
        );
        let mut names = HashSet::new();
        for issuer in jwt.all_issuers() {
            issuer
                .validate()
                .with_context(|| format!("in the issuer {}", issuer.issuer))?;
            ensure!(
                names.insert(issuer.name),
                "each of jwt.issuers needs a name of its own; one issuer in all may have none"
            );
        }
        ensure!(
            self.isolation == Isolation::None || cfg!(target_os = "linux"),
            "isolation = \"process\" needs Linux"
        );
        ensure!(
            self.isolation == Isolation::Process || self.key_process.socket.is_none(),
            "key_process.socket needs isolation = \"process\""
        );
        ensure!(
            self.master_key.pkcs11_label.is_none() || self.pkcs11.module.is_some(),
            "master_key.pkcs11_label needs pkcs11.module"
        );
        ensure!(
            (0.0..=1.0).contains(&self.traces.sample_ratio),
            "traces.sample_ratio must be from 0 to 1"
        );
        Ok(())
    }
}
