//! The servers of a benchmark: kemd with TLS, policy, audit and metrics on, and the floor.

use std::fs::{self, File};
use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, io};

use anyhow::{Context, Result, bail, ensure};
use kemd_core::{Algorithm, Random, SystemRandom};
use kemd_proto::client::Builder;
use kemd_proto::{Client, v1};
use tempfile::TempDir;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

use super::json::JsonChannel;
use crate::load::Workload;
use crate::{Pki, Process};

pub(super) struct Rig {
    kemd: PathBuf,
    /// Whether kemd keeps its default, a key process.
    pub(super) is_isolated: bool,
    pki: Pki,
    directory: TempDir,
}

impl Rig {
    pub(super) fn new(kemd: Option<PathBuf>, is_isolated: bool) -> Result<Self> {
        let directory = TempDir::with_prefix("kemd-loadtest-")?;
        let mut master_key = [0; 32];
        SystemRandom.fill(&mut master_key)?;
        fs::write(directory.path().join("master.key"), master_key)?;
        fs::write(directory.path().join("policy.toml"), POLICY)?;
        Ok(Self {
            kemd: kemd.unwrap_or(env::current_exe()?.with_file_name("kemd")),
            is_isolated,
            pki: Pki::create(directory.path().into())?,
            directory,
        })
    }

    /// Starts kemd in the data directory `name`, with `KEMD_*` variables on top of its defaults.
    pub(super) async fn kemd(&self, name: &str, settings: &[(&str, &str)]) -> Result<Server> {
        self.kemd_with_files(name, settings, None).await
    }

    /// As [`kemd`](Self::kemd), under a limit on open files.
    pub(super) async fn kemd_with_files(
        &self,
        name: &str,
        settings: &[(&str, &str)],
        open_files: Option<u32>,
    ) -> Result<Server> {
        let [address, metrics] = free_addresses()?;
        let mut command = Command::new(&self.kemd);
        if let Some(limit) = open_files {
            command = Command::new("prlimit");
            command.arg(format!("--nofile={limit}")).arg(&self.kemd);
        }
        // The user's own settings could point a benchmark at a store that matters.
        for (variable, _) in env::vars_os() {
            if variable.as_encoded_bytes().starts_with(b"KEMD_") {
                command.env_remove(variable);
            }
        }
        command
            .env("KEMD_DATA_DIR", self.file(name))
            .env("KEMD_LISTEN", address.to_string())
            .env("KEMD_METRICS_LISTEN", metrics.to_string())
            .env("KEMD_MASTER_KEY_FILE", self.file("master.key"))
            .env("KEMD_POLICY_FILE", self.file("policy.toml"))
            .env("KEMD_TLS_CERT", self.pki.server_file("cert.pem"))
            .env("KEMD_TLS_KEY", self.pki.server_file("key.pem"))
            .env("KEMD_TLS_CLIENT_CA", self.pki.server_file("ca.pem"))
            .envs((!self.is_isolated).then_some(("KEMD_ISOLATION", "none")))
            .envs(settings.iter().copied());
        self.start(name, command, address, async || {
            is_ready(metrics).await.unwrap_or(false)
        })
        .await
    }

    pub(super) async fn floor(&self) -> Result<Server> {
        let [address] = free_addresses()?;
        let mut command = Command::new(env::current_exe()?);
        command
            .arg("floor")
            .arg(self.directory.path())
            .arg(address.to_string());
        self.start("floor", command, address, async || {
            TcpStream::connect(address).await.is_ok()
        })
        .await
    }

    async fn start(
        &self,
        name: &str,
        mut command: Command,
        address: SocketAddr,
        ready: impl AsyncFn() -> bool,
    ) -> Result<Server> {
        let log_path = self.file(&format!("{name}.log"));
        let log = File::create(&log_path)?;
        command
            .stdin(Stdio::null())
            .stdout(log.try_clone()?)
            .stderr(log);
        let started = Instant::now();
        let child = command
            .spawn()
            .with_context(|| format!("cannot run {}", command.get_program().display()))?;
        let mut server = Server {
            target: self.pki.target(Pki::CALLER, address),
            other_callers_target: self.pki.target(Pki::OTHER_CALLER, address),
            process: Process::new(child.id()),
            time_to_ready: Duration::ZERO,
            address,
            credentials: self.file(Pki::CALLER),
            child,
        };
        while !ready().await {
            if let Some(status) = server.child.try_wait()? {
                bail!(
                    "{name} ended with {status}:\n{}",
                    fs::read_to_string(log_path)?
                );
            }
            ensure!(
                started.elapsed() < START_LIMIT,
                "{name} is not ready:\n{}",
                fs::read_to_string(log_path)?
            );
            tokio::time::sleep(Duration::from_millis(5)).await;
        }
        server.time_to_ready = started.elapsed();
        Ok(server)
    }

    pub(super) fn audit_log(&self, name: &str) -> io::Result<String> {
        fs::read_to_string(self.file(name).join("audit.jsonl"))
    }

    fn file(&self, name: &str) -> PathBuf {
        self.directory.path().join(name)
    }
}

/// A running server, which is killed when this is dropped.
pub(super) struct Server {
    pub(super) target: Builder,
    pub(super) other_callers_target: Builder,
    pub(super) process: Process,
    pub(super) time_to_ready: Duration,
    address: SocketAddr,
    credentials: PathBuf,
    child: Child,
}

impl Server {
    pub(super) async fn client(&self) -> Result<Client> {
        Ok(self.target.clone().connect().await?)
    }

    pub(super) fn json_channel(&self) -> Result<JsonChannel> {
        JsonChannel::new(self.address, &self.credentials)
    }

    /// Creates `count` keys, and a workload for them.
    pub(super) async fn workload(&self, algorithm: Algorithm, count: usize) -> Result<Workload> {
        let client = self.client().await?;
        let names: Vec<_> = (0..count)
            .map(|number| format!("{algorithm}.{number}"))
            .collect();
        for name in &names {
            let request = v1::CreateKeyRequest {
                name: name.clone(),
                algorithm: algorithm.to_string(),
                allow_weak: true,
                ..Default::default()
            };
            client.call(request).await?;
        }
        Workload::for_keys(&client, &names).await
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        // These fail only if it has ended already.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// Encapsulates here, decapsulates on the server and compares.
pub(super) async fn round_trip(client: &Client, key: &str) -> Result<()> {
    let (ciphertext, sent) = client.encapsulate(key).await?;
    let received = client.decapsulate(&ciphertext).await?;
    ensure!(
        sent.as_bytes() == received.as_bytes(),
        "the server returned a wrong secret"
    );
    Ok(())
}

async fn is_ready(metrics: SocketAddr) -> io::Result<bool> {
    let mut stream = TcpStream::connect(metrics).await?;
    stream
        .write_all(b"GET /readyz HTTP/1.1\r\nHost: localhost\r\n\r\n")
        .await?;
    let mut status_line = [0; 12];
    tokio::time::timeout(START_LIMIT, stream.read_exact(&mut status_line)).await??;
    Ok(&status_line == b"HTTP/1.1 200")
}

fn free_addresses<const N: usize>() -> io::Result<[SocketAddr; N]> {
    let mut addresses = [SocketAddr::from((Ipv4Addr::LOCALHOST, 0)); N];
    // Each is held until all are chosen, so that they differ.
    let mut held = Vec::new();
    for address in &mut addresses {
        let listener = TcpListener::bind(*address)?;
        *address = listener.local_addr()?;
        held.push(listener);
    }
    Ok(addresses)
}

const START_LIMIT: Duration = Duration::from_secs(60);
const POLICY: &str = r#"
[[grant]]
callers = ["cert:caller", "cert:other-caller"]
keys = ["*"]
rights = ["all"]
"#;
