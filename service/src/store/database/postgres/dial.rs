//! Finds the primary among a URL's hosts, and logs in to it.

use std::future::poll_fn;
use std::net::IpAddr;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use tokio::sync::{Notify, oneshot};
use tokio::task::{JoinHandle, spawn_blocking};
use tokio::time::{sleep, timeout};
use tokio_postgres::config::SslMode;
use tokio_postgres::error::SqlState;
use tokio_postgres::{AsyncMessage, Client, Config};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::cluster::{Cluster, Host};
use super::password_file;
use crate::store::database::failure::{Failure, Kind, Outcome};

/// A client, and the task that works its socket.
pub(super) struct Link {
    pub(super) client: Client,
    pub(super) tls: MakeRustlsConnect,
    /// Signalled by a notification, and when the socket closes.
    pub(super) news: Arc<Notify>,
    pub(super) task: JoinHandle<()>,
    /// Once this is dropped, the task has `FAREWELL` to end.
    _held: oneshot::Sender<()>,
}

/// Tries each host for its share of `limit`, so that a silent one cannot hide the rest.
pub(super) async fn dial(cluster: &Arc<Cluster>, limit: Duration) -> Outcome<Link> {
    let count = cluster.hosts.len();
    let first = match cluster.is_balanced {
        true => fastrand::usize(..count),
        false => cluster.first.load(Ordering::Relaxed),
    };
    let share = (limit / count as u32).min(cluster.connect_timeout.unwrap_or(limit));
    let mut failures = Vec::new();
    for index in (first..count).chain(0..first) {
        let failure = match within(share, dial_host(cluster, index, share)).await {
            Ok(link) => {
                cluster.first.store(index, Ordering::Relaxed);
                return Ok(link);
            }
            Err(failure) if count == 1 => return Err(failure),
            Err(failure) => failure,
        };
        failures.push((failure.kind, format!("host {}: {failure}", index + 1)));
    }
    let (kinds, messages): (Vec<_>, Vec<_>) = failures.into_iter().unzip();
    let kind = if kinds.contains(&Kind::Down) {
        Kind::Down
    } else {
        Kind::Other
    };
    Err(kind.because(messages.join("; ")))
}

pub(super) async fn within<T>(
    limit: Duration,
    work: impl Future<Output = Outcome<T>>,
) -> Outcome<T> {
    timeout(limit, work)
        .await
        .map_err(|_| Failure::silence(limit))?
}

async fn dial_host(cluster: &Arc<Cluster>, index: usize, limit: Duration) -> Outcome<Link> {
    let shared = cluster.clone();
    let prepared = spawn_blocking(move || read_files(&shared, &shared.hosts[index])).await;
    let (mut config, tls) = prepared.map_err(|error| Kind::Other.because(error))??;
    let host = &cluster.hosts[index];
    config.host(&host.name).port(host.port);
    if host.is_socket() {
        // As in libpq: the system guards a socket, and the server offers no TLS on it.
        return log_in(cluster, config, (SslMode::Disable, None), &tls).await;
    }
    let addresses = addresses(host).await?;
    let mut last = Kind::Down.because("the host's name has no address");
    for &address in &addresses {
        let mut config = config.clone();
        config
            .hostaddr(address)
            .ssl_negotiation(cluster.tls.negotiation);
        let attempt = log_in(cluster, config, cluster.tls.attempts(), &tls);
        match within(limit / addresses.len() as u32, attempt).await {
            Ok(link) => return Ok(link),
            // A server's refusal says more than an address where nothing listens.
            Err(failure) if last.kind == Kind::Down => last = failure,
            Err(_) => {}
        }
    }
    Err(last)
}

fn read_files(cluster: &Cluster, host: &Host) -> Outcome<(Config, MakeRustlsConnect)> {
    let mut config = cluster.login.clone();
    if let (None, Some(path)) = (config.get_password(), &cluster.password_file) {
        let login = &cluster.login;
        let (database, user) = (
            login.get_dbname().unwrap_or(""),
            login.get_user().unwrap_or(""),
        );
        let port = host.port.to_string();
        let look_up = |name| password_file::look_up(path, [name, &port, database, user]);
        let local = || host.is_socket().then(|| look_up("localhost"))?;
        if let Some(password) = look_up(&host.name).or_else(local) {
            config.password(password.as_bytes());
        }
    }
    let tls = cluster.tls.load();
    Ok((
        config,
        tls.map_err(|error| Kind::Other.because(format!("{error:#}")))?,
    ))
}

async fn addresses(host: &Host) -> Outcome<Vec<IpAddr>> {
    if let Some(address) = host.address {
        return Ok(vec![address]);
    }
    let found = tokio::net::lookup_host((host.name.as_str(), host.port)).await;
    let found =
        found.map_err(|error| Kind::Down.because(format!("cannot find the host: {error}")))?;
    Ok(found.map(|address| address.ip()).collect())
}

async fn log_in(
    cluster: &Cluster,
    mut config: Config,
    (first, second): (SslMode, Option<SslMode>),
    tls: &MakeRustlsConnect,
) -> Outcome<Link> {
    let link = match (connect(config.ssl_mode(first), tls).await, second) {
        (Err(refusal), Some(second))
            if refusal.code() == Some(&SqlState::INVALID_AUTHORIZATION_SPECIFICATION) =>
        {
            connect(config.ssl_mode(second), tls)
                .await
                .or(Err(refusal))?
        }
        (link, _) => link?,
    };
    let sql = "SELECT pg_is_in_recovery(), current_setting('transaction_read_only') = 'on'";
    let state = link.client.query_typed_one(sql, &[]).await?;
    if state.try_get(0)? {
        return Err(Failure::standby());
    }
    if cluster.must_write && state.try_get(1)? {
        return Err(Kind::Standby.because("the server is read-only, against target_session_attrs"));
    }
    Ok(link)
}

async fn connect(config: &Config, tls: &MakeRustlsConnect) -> Result<Link, tokio_postgres::Error> {
    let (client, mut socket) = config.connect(tls.clone()).await?;
    let (_held, dropped) = oneshot::channel();
    let news = Arc::new(Notify::new());
    let signal = news.clone();
    let task = tokio::spawn(async move {
        let work = async {
            while let Some(Ok(message)) = poll_fn(|context| socket.poll_message(context)).await {
                if let AsyncMessage::Notification(_) = message {
                    signal.notify_one();
                }
            }
        };
        // Left alone, it would wait for ever for the answers that a silent server owes.
        let overdue = async {
            let _ = dropped.await;
            sleep(FAREWELL).await;
        };
        tokio::select! { () = work => {}, () = overdue => {} }
        signal.notify_one();
    });
    Ok(Link {
        client,
        tls: tls.clone(),
        news,
        task,
        _held,
    })
}

const FAREWELL: Duration = Duration::from_millis(250);
