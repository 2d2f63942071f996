//! The replicas of a service, and whose turn it is.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use tokio::runtime::Handle;
use tokio::time::{Instant, timeout};
use tonic::transport::{Channel, ClientTlsConfig, Endpoint, Uri};

use super::Error;
use super::credentials::{TlsFiles, TlsSetup};

#[derive(Debug)]
pub(super) struct Replicas {
    /// The URLs as given.
    origins: Vec<Uri>,
    files: TlsFiles,
    resolve_every: Option<Duration>,
    state: Mutex<State>,
}

#[derive(Debug)]
struct State {
    /// Never empty.
    replicas: Vec<Replica>,
    turn: usize,
    resolved_at: Option<Instant>,
    tls: TlsSetup,
    read_at: Instant,
}

#[derive(Clone, Debug)]
pub(super) struct Replica {
    pub(super) channel: Channel,
    endpoint: Endpoint,
    origin: Uri,
    failed_at: Option<Instant>,
}

impl Replicas {
    pub(super) fn new(
        urls: &[String],
        files: TlsFiles,
        resolve_every: Option<Duration>,
    ) -> Result<Self, Error> {
        let tls = files.read()?;
        let origins: Vec<Uri> = urls
            .iter()
            .map(|url| parse_url(url))
            .collect::<Result<_, _>>()?;
        let replicas = origins
            .iter()
            .map(|uri| Replica::new(uri.clone(), uri, &tls.config));
        let state = Mutex::new(State {
            replicas: replicas.collect::<Result<_, _>>()?,
            turn: 0,
            resolved_at: None,
            tls,
            read_at: Instant::now(),
        });
        Ok(Self {
            origins,
            files,
            resolve_every,
            state,
        })
    }

    /// Connects to the first replica that answers.
    pub(super) async fn connect_any(&self) -> Result<(), Error> {
        self.resolve_if_due().await;
        let mut result = Ok(());
        let replicas = self.state().replicas.clone();
        for replica in replicas {
            match replica.endpoint.connect().await {
                Ok(channel) => {
                    self.update(&replica, |replica| replica.channel = channel);
                    return Ok(());
                }
                Err(error) => result = Err(Error::transport(&error)),
            }
            self.avoid(&replica);
        }
        result
    }

    /// The next replica that has not failed lately or, if all have, simply the next.
    pub(super) fn pick(&self) -> Replica {
        self.reread_if_due();
        let mut state = self.state();
        let count = state.replicas.len();
        let turns = (1..=count).map(|step| (state.turn + step) % count);
        let mut healthy = turns.filter(|&turn| state.replicas[turn].is_rested());
        state.turn = healthy.next().unwrap_or((state.turn + 1) % count);
        state.replicas[state.turn].clone()
    }

    /// Steers calls away from `replica` for a while.
    pub(super) fn avoid(&self, replica: &Replica) {
        self.update(replica, |replica| replica.failed_at = Some(Instant::now()));
    }

    /// Looks the host names up again. Connections to addresses that remain are kept, and so is the
    /// whole list if nothing is found.
    pub(super) async fn resolve_if_due(&self) {
        if !self
            .resolve_every
            .is_some_and(|interval| self.claim_lookup(interval))
        {
            return;
        }
        let mut found = Vec::new();
        for origin in &self.origins {
            let lookup = tokio::net::lookup_host((host(origin), origin.port_u16().unwrap_or(443)));
            let addresses = timeout(CONNECT_TIMEOUT, lookup).await.into_iter().flatten();
            let uris = addresses
                .flatten()
                .flat_map(|address| format!("https://{address}").parse());
            found.extend(uris.map(|uri: Uri| (uri, origin)));
        }
        let mut state = self.state();
        let replicas: Vec<_> = (found.into_iter())
            .filter_map(|(uri, origin)| {
                let known = state
                    .replicas
                    .iter()
                    .find(|known| *known.endpoint.uri() == uri);
                known
                    .cloned()
                    .or_else(|| Replica::new(uri, origin, &state.tls.config).ok())
            })
            .collect();
        if !replicas.is_empty() {
            state.replicas = replicas;
        }
    }

    /// The service judges a certificate at every call, so a renewed one needs new connections.
    /// Calls in flight finish on the old ones. While the files are half replaced, nothing changes.
    fn reread_if_due(&self) {
        {
            let mut state = self.state();
            if state.read_at.elapsed() < REREAD_AFTER {
                return;
            }
            state.read_at = Instant::now();
        }
        let Ok(tls) = self.files.read() else {
            return;
        };
        let mut state = self.state();
        // A new channel starts a task, and `Client::raw` may be called outside a runtime.
        if tls.certificates == state.tls.certificates || Handle::try_current().is_err() {
            return;
        }
        let renewed = (state.replicas.iter())
            .map(|old| Replica::new(old.endpoint.uri().clone(), &old.origin, &tls.config));
        if let Ok(replicas) = renewed.collect() {
            (state.replicas, state.tls) = (replicas, tls);
        }
    }

    /// One caller does each lookup, while the others go on with the old list.
    fn claim_lookup(&self, interval: Duration) -> bool {
        let mut state = self.state();
        let due = state.resolved_at.is_none_or(|at| at.elapsed() >= interval);
        if due {
            state.resolved_at = Some(Instant::now());
        }
        due
    }

    fn update(&self, replica: &Replica, change: impl FnOnce(&mut Replica)) {
        let mut state = self.state();
        let mut known = state.replicas.iter_mut();
        if let Some(known) = known.find(|known| known.endpoint.uri() == replica.endpoint.uri()) {
            change(known);
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Replica {
    /// The replica at `address`, whose certificate must name the host of `origin`.
    fn new(address: Uri, origin: &Uri, tls: &ClientTlsConfig) -> Result<Self, Error> {
        let tls = tls
            .clone()
            .domain_name(host(origin))
            .timeout(CONNECT_TIMEOUT);
        let endpoint = Endpoint::from(address)
            .origin(origin.clone())
            .connect_timeout(CONNECT_TIMEOUT)
            .http2_keep_alive_interval(KEEP_ALIVE)
            .keep_alive_timeout(KEEP_ALIVE)
            .tls_config(tls)
            .map_err(|error| {
                let cause = std::error::Error::source(&error).unwrap_or(&error);
                Error::Configuration(format!("cannot set up TLS to {origin}: {cause}"))
            })?;
        Ok(Self {
            channel: endpoint.connect_lazy(),
            endpoint,
            origin: origin.clone(),
            failed_at: None,
        })
    }

    fn is_rested(&self) -> bool {
        self.failed_at.is_none_or(|at| at.elapsed() >= REST)
    }
}

fn parse_url(url: &str) -> Result<Uri, Error> {
    let url = url.trim();
    let scheme = if url.contains("://") { "" } else { "https://" };
    let is_plain = |uri: &Uri| {
        let port = uri
            .port_u16()
            .map(|port| format!(":{port}"))
            .unwrap_or_default();
        let authority = format!("{}{port}", uri.host().unwrap_or_default());
        // A port out of range reads as no port at all.
        uri.authority().is_some_and(|given| *given == authority)
            && uri.scheme_str() == Some("https")
            && uri.path() == "/"
    };
    let uri = format!("{scheme}{url}").parse().ok();
    uri.filter(is_plain).ok_or_else(|| {
        Error::Configuration(format!(
            "invalid server URL {url:?}; expected https://HOST:PORT"
        ))
    })
}

/// The host, without the brackets of an IPv6 address.
fn host(uri: &Uri) -> &str {
    uri.host().unwrap_or_default().trim_matches(['[', ']'])
}

/// How often a client that is making calls looks at its TLS files.
const REREAD_AFTER: Duration = Duration::from_secs(2);
const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
/// A peer that ignores a ping this long, with calls waiting, is taken for dead.
const KEEP_ALIVE: Duration = Duration::from_secs(10);
/// How long a replica is avoided after a failure.
const REST: Duration = Duration::from_secs(5);
