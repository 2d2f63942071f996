//! What a URL asks for: the servers to try, and how to log in to them.

use std::net::IpAddr;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicUsize;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use tokio_postgres::Config;
use tokio_postgres::config::ChannelBinding;

use super::parameters::Parameters;
use super::tls::Tls;

pub(crate) struct Cluster {
    pub(super) hosts: Vec<Host>,
    /// The host to try first: the last that worked.
    pub(super) first: AtomicUsize,
    pub(super) is_balanced: bool,
    /// Whether a primary that refuses writes is passed over too.
    pub(super) must_write: bool,
    pub(super) connect_timeout: Option<Duration>,
    /// All but the host and the TLS mode.
    pub(super) login: Config,
    pub(super) password_file: Option<PathBuf>,
    pub(super) tls: Tls,
    ignored: Vec<String>,
}

pub(super) struct Host {
    /// A name, an address, or the directory of a socket.
    pub(super) name: String,
    pub(super) address: Option<IpAddr>,
    pub(super) port: u16,
}

impl Cluster {
    /// Reads what follows `postgres://`, and checks the files that it names.
    pub(crate) fn new(url: &str, variable: impl Fn(&str) -> Option<String>) -> Result<Self> {
        let home = variable("HOME")
            .map(PathBuf::from)
            .or_else(std::env::home_dir);
        let parameters = &mut Parameters::parse(url, variable)?;
        refuse_unsupported(parameters)?;
        let sessions = [
            ("any", false),
            ("primary", false),
            ("prefer-standby", false),
            ("read-write", true),
        ];
        let balance = [("disable", false), ("random", true)];
        let password_file = parameters.take("passfile").map(PathBuf::from);
        let cluster = Self {
            hosts: hosts(parameters)?,
            first: AtomicUsize::new(0),
            is_balanced: parameters.choice("load_balance_hosts", &balance)? == Some(true),
            must_write: parameters.choice("target_session_attrs", &sessions)? == Some(true),
            connect_timeout: period(parameters, "connect_timeout", Duration::from_secs)?,
            login: login(parameters)?,
            password_file: password_file.or_else(|| Some(home.as_ref()?.join(".pgpass"))),
            tls: Tls::new(parameters, home.as_deref())?,
            ignored: parameters.take_unknown()?,
        };
        cluster.tls.load()?;
        Ok(cluster)
    }

    /// The names of the parameters that mean nothing here.
    pub(crate) fn ignored(&self) -> &[String] {
        &self.ignored
    }
}

impl Host {
    pub(super) fn is_socket(&self) -> bool {
        self.address.is_none() && self.name.starts_with('/')
    }
}

fn refuse_unsupported(parameters: &mut Parameters) -> Result<()> {
    for name in ["requirepeer", "service", "sslcrldir"] {
        ensure!(
            parameters.take(name).is_none(),
            "kemd does not support {name}"
        );
    }
    parameters.choice("gssencmode", &[("disable", ()), ("prefer", ())])?;
    parameters.choice(
        "replication",
        &["0", "false", "no", "off"].map(|no| (no, ())),
    )?;
    // These change nothing that the server, or anyone on the way, could use.
    for name in [
        "client_encoding",
        "sslcompression",
        "sslkeylogfile",
        "statement-cache-capacity",
    ] {
        parameters.take(name);
    }
    Ok(())
}

fn hosts(parameters: &mut Parameters) -> Result<Vec<Host>> {
    let [names, addresses, ports] = ["host", "hostaddr", "port"].map(|name| parameters.list(name));
    let count = names.len().max(addresses.len()).max(1);
    ensure!(
        names.is_empty() || addresses.is_empty() || names.len() == addresses.len(),
        "give one hostaddr for each host"
    );
    ensure!(
        ports.len() <= 1 || ports.len() == count,
        "give one port, or one for each host"
    );
    let host = |index: usize| {
        let item = |list: &[String]| list.get(index).filter(|item| !item.is_empty()).cloned();
        let port = if ports.len() == 1 {
            Some(ports[0].clone())
        } else {
            item(&ports)
        };
        let port = port.map_or(Some(5432), |port| port.parse().ok()).context(
            "a port is not a number up to 65535; percent-encode any / in the password, as %2F",
        )?;
        let address = item(&addresses).map(|address| address.parse::<IpAddr>());
        let address = address
            .transpose()
            .context("hostaddr must be an IP address")?;
        let name = item(&names).or_else(|| Some(address?.to_string()));
        Ok(Host {
            name: name.unwrap_or_else(|| default_host(port)),
            address,
            port,
        })
    };
    (0..count).map(host).collect()
}

/// libpq's directory for sockets is chosen when it is built.
fn default_host(port: u16) -> String {
    let has_socket = |directory: &&str| Path::new(&format!("{directory}/.s.PGSQL.{port}")).exists();
    let directory = ["/var/run/postgresql", "/tmp"].into_iter().find(has_socket);
    directory.unwrap_or("localhost").into()
}

/// Only what the URL sets is sent at start-up, because poolers refuse what they do not know.
fn login(parameters: &mut Parameters) -> Result<Config> {
    let mut login = Config::new();
    let user = parameters.take("user").or_else(|| whoami::username().ok());
    let user = user.context("it names no user")?;
    login.dbname(parameters.take("dbname").as_ref().unwrap_or(&user));
    login.user(user);
    if let Some(password) = parameters.take("password") {
        login.password(password);
    }
    if let Some(options) = parameters.take("options") {
        login.options(options);
    }
    let fallback = parameters.take("fallback_application_name");
    let application = parameters.take("application_name").or(fallback);
    login.application_name(application.as_deref().unwrap_or("kemd"));
    login.channel_binding(channel_binding(parameters)?);

    login.keepalives(parameters.number::<i64>("keepalives")? != Some(0));
    if let Some(idle) = period(parameters, "keepalives_idle", Duration::from_secs)? {
        login.keepalives_idle(idle);
    }
    if let Some(interval) = period(parameters, "keepalives_interval", Duration::from_secs)? {
        login.keepalives_interval(interval);
    }
    if let Some(count @ 1..) = parameters.number("keepalives_count")? {
        login.keepalives_retries(count);
    }
    if let Some(limit) = period(parameters, "tcp_user_timeout", Duration::from_millis)? {
        login.tcp_user_timeout(limit);
    }
    Ok(login)
}

fn channel_binding(parameters: &mut Parameters) -> Result<ChannelBinding> {
    let choices = [
        ("disable", ChannelBinding::Disable),
        ("prefer", ChannelBinding::Prefer),
        ("require", ChannelBinding::Require),
    ];
    let binding = parameters.choice("channel_binding", &choices)?;
    let methods = parameters.list("require_auth");
    if methods.is_empty() {
        return Ok(binding.unwrap_or(ChannelBinding::Prefer));
    }
    // Only SCRAM binds the channel, so to require the one is to require the other.
    ensure!(
        methods.iter().any(|method| method == "scram-sha-256")
            && binding != Some(ChannelBinding::Disable),
        "kemd supports require_auth only for scram-sha-256, with channel binding"
    );
    Ok(ChannelBinding::Require)
}

/// Zero or less means that there is none.
fn period(
    parameters: &mut Parameters,
    name: &str,
    unit: fn(u64) -> Duration,
) -> Result<Option<Duration>> {
    let count = parameters.number::<i32>(name)?.filter(|count| *count > 0);
    Ok(count.map(|count| unit(count as u64)))
}
