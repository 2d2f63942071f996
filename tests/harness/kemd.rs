use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Output, Stdio};
use std::sync::atomic::{AtomicU16, Ordering};
use std::sync::{Arc, LazyLock};
use std::thread;
use std::time::{Duration, Instant};

use kemd_proto::Client;
use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;
use tempfile::TempDir;

use super::{Http, PATIENCE};

/// One server, running or not. It keeps its ports across restarts, and is killed when dropped.
pub struct Kemd {
    pub api: SocketAddr,
    pub probes: SocketAddr,
    scratch: Arc<TempDir>,
    variables: BTreeMap<String, String>,
    child: Option<Child>,
}

impl Kemd {
    /// A server with an empty data directory, not yet started.
    pub fn new() -> Self {
        let (api, probes) = (free_address(), free_address());
        let server = Self {
            api,
            probes,
            scratch: Arc::new(TempDir::new().unwrap()),
            variables: BTreeMap::new(),
            child: None,
        };
        let data_dir = server.path("data");
        server
            .with("data_dir", data_dir)
            .with("reload_interval", "50ms")
            .with("keys.min_destroy_delay", "0s")
            // A busy test machine must not look like a failed database.
            .with("store.timeout", "30s")
    }

    /// Another server with the same settings and files, not yet started.
    pub fn replica(&self) -> Self {
        Self {
            api: free_address(),
            probes: free_address(),
            scratch: self.scratch.clone(),
            variables: self.variables.clone(),
            child: None,
        }
    }

    /// Sets a setting, by its dotted name, for the next start.
    pub fn set(&mut self, name: &str, value: impl AsRef<Path>) {
        self.set_variable(&variable_of(name), value);
    }

    pub fn setting(&self, name: &str) -> Option<&str> {
        self.variables.get(&variable_of(name)).map(String::as_str)
    }

    pub fn set_variable(&mut self, name: &str, value: impl AsRef<Path>) {
        self.variables
            .insert(name.into(), value.as_ref().to_str().unwrap().into());
    }

    pub fn with(mut self, name: &str, value: impl AsRef<Path>) -> Self {
        self.set(name, value);
        self
    }

    pub fn started(mut self) -> Self {
        self.start();
        self
    }

    pub fn start(&mut self) {
        self.try_start()
            .unwrap_or_else(|log| panic!("kemd did not start:\n{log}"));
    }

    /// Waits until the server is live, or returns what it printed before it exited.
    pub fn try_start(&mut self) -> Result<(), String> {
        self.spawn(self.command());
        self.wait_until_live()
    }

    /// Simulates a disk that is full once a file has `blocks` of 512 bytes.
    pub fn start_with_file_limit(&mut self, blocks: u32) {
        let (plain, mut limited) = (self.command(), Command::new("sh"));
        let script = format!(r#"trap "" XFSZ; ulimit -f {blocks}; exec "$@""#);
        limited.args(["-c", &script, "sh"]);
        limited.arg(plain.get_program()).args(plain.get_args());
        limited.envs(plain.get_envs().map(|(name, value)| (name, value.unwrap())));
        self.spawn(limited);
        self.wait_until_live().unwrap();
    }

    pub fn spawn(&mut self, mut command: Command) {
        assert!(self.child.is_none(), "already running");
        let log = File::options()
            .create(true)
            .append(true)
            .open(self.log_file())
            .unwrap();
        self.child = Some(
            command
                .stdin(Stdio::null())
                .stdout(log.try_clone().unwrap())
                .stderr(log)
                .spawn()
                .unwrap(),
        );
    }

    pub fn wait_until_live(&mut self) -> Result<(), String> {
        let deadline = Instant::now() + PATIENCE;
        while self.probe("/healthz").is_none() {
            if self.child.as_mut().unwrap().try_wait().unwrap().is_some() {
                self.child = None;
                return Err(self.log());
            }
            assert!(
                Instant::now() < deadline,
                "kemd hangs at start-up:\n{}",
                self.log()
            );
            thread::sleep(Duration::from_millis(10));
        }
        Ok(())
    }

    /// `kemd` with this server's settings.
    pub fn command(&self) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_kemd"));
        command.envs(&self.variables).args([
            "--listen",
            &self.api.to_string(),
            "--metrics-listen",
            &self.probes.to_string(),
        ]);
        command
    }

    pub fn pid(&self) -> u32 {
        self.child.as_ref().unwrap().id()
    }

    /// kill -9.
    pub fn kill(&mut self) {
        if let Some(mut child) = self.child.take() {
            child.kill().unwrap();
            child.wait().unwrap();
        }
    }

    pub fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(self.child.as_ref().unwrap()), signal).unwrap();
    }

    /// SIGTERM, then [`wait`](Self::wait).
    pub async fn stop(&mut self) -> ExitStatus {
        self.signal(Signal::TERM);
        self.wait().await
    }

    pub async fn wait(&mut self) -> ExitStatus {
        super::eventually("kemd exits", async || {
            self.child.as_mut().unwrap().try_wait().unwrap().is_some()
        })
        .await;
        self.child.take().unwrap().wait().unwrap()
    }

    pub fn url(&self) -> String {
        format!("https://localhost:{}", self.api.port())
    }

    /// A path in the scratch directory, whose `data` is the data directory.
    pub fn path(&self, name: &str) -> PathBuf {
        self.scratch.path().join(name)
    }

    /// Replaces a file in the scratch directory, all at once.
    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        let (path, draft) = (self.path(name), self.path("draft"));
        fs::write(&draft, contents).unwrap();
        fs::rename(draft, &path).unwrap();
        path
    }

    /// The operator's credentials.
    pub fn admin(&self) -> PathBuf {
        Path::new(&self.variables["KEMD_DATA_DIR"]).join("admin")
    }

    /// Credentials from the local CA, for the identity `cert:NAME`.
    pub fn issue(&self, name: &str, lifetime: Duration) -> PathBuf {
        let folder = TempDir::new_in(self.scratch.path()).unwrap().keep();
        ::kemd::offline::LocalCa::at(&self.path("data"))
            .issue(name, lifetime, &folder)
            .unwrap();
        folder
    }

    /// The operator's client. It does not retry, so every refusal shows.
    pub async fn client(&self) -> Client {
        self.client_as(&self.admin()).await
    }

    pub async fn client_as(&self, credentials: &Path) -> Client {
        Client::builder(self.url())
            .credentials_dir(credentials)
            .max_attempts(1)
            .connect()
            .await
            .unwrap()
    }

    /// The operator's JSON client.
    pub fn http(&self) -> Http {
        Http::new(self.api, &self.admin())
    }

    /// A JSON client with no certificate.
    pub fn anonymous(&self) -> Http {
        Http::new(self.api, &self.path("data/ca"))
    }

    /// `kemctl` as the operator, in the scratch directory, with this server's settings.
    pub fn kemctl(&self) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_kemctl"));
        command
            .envs(&self.variables)
            .env("KEMCTL_SERVER", self.url())
            .env("KEMCTL_CREDENTIALS", self.admin());
        command.current_dir(self.scratch.path());
        command
    }

    /// Runs `kemctl` with arguments that hold no spaces.
    pub fn run(&self, arguments: &str, input: &[u8]) -> Output {
        let mut command = self.kemctl();
        command
            .args(arguments.split_whitespace())
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        let mut stdin = child.stdin.take().unwrap();
        thread::scope(|scope| {
            // It may exit without reading.
            scope.spawn(move || stdin.write_all(input).ok());
            child.wait_with_output().unwrap()
        })
    }

    /// Runs `kemctl --output json`, which must succeed.
    pub fn ctl(&self, arguments: &str) -> Value {
        let output = self.run(&format!("--output json {arguments}"), b"");
        assert!(
            output.status.success(),
            "kemctl {arguments}: {}",
            String::from_utf8_lossy(&output.stderr)
        );
        serde_json::from_slice(&output.stdout).unwrap_or(Value::Null)
    }

    /// The status and body of a path on the metrics port; `None` if nothing answers.
    pub fn probe(&self, path: &str) -> Option<(u16, String)> {
        let mut socket = TcpStream::connect(self.probes).ok()?;
        socket.set_read_timeout(Some(PATIENCE)).unwrap();
        write!(socket, "GET {path} HTTP/1.0\r\n\r\n").ok()?;
        let mut reply = String::new();
        socket.read_to_string(&mut reply).ok()?;
        Some((
            reply.get(9..12)?.parse().ok()?,
            reply.split_once("\r\n\r\n")?.1.into(),
        ))
    }

    pub fn is_ready(&self) -> bool {
        self.probe("/readyz")
            .is_some_and(|(status, _)| status == 200)
    }

    pub fn metrics(&self) -> String {
        self.probe("/metrics").unwrap().1
    }

    /// The sum of the series of a metric that have all of `labels`, each as in `driver="card"`.
    pub fn metric(&self, name: &str, labels: &[&str]) -> f64 {
        let is_series = |line: &&str| {
            line.strip_prefix(name)
                .is_some_and(|rest| rest.starts_with(['{', ' ']))
        };
        let metrics = self.metrics();
        let series = metrics
            .lines()
            .filter(is_series)
            .filter(|line| labels.iter().all(|label| line.contains(label)));
        series
            .map(|line| line.rsplit(' ').next().unwrap().parse::<f64>().unwrap())
            .sum()
    }

    /// Everything that it has printed, over all its runs.
    pub fn log(&self) -> String {
        fs::read_to_string(self.log_file()).unwrap_or_default()
    }

    /// The audit records written so far. All are there once the server has stopped.
    pub fn audit(&self) -> Vec<Value> {
        let text = fs::read_to_string(self.path("data/audit.jsonl")).unwrap();
        text.split_inclusive('\n')
            .filter(|line| line.ends_with('\n'))
            .map(|line| serde_json::from_str(line).unwrap())
            .collect()
    }

    fn log_file(&self) -> PathBuf {
        self.path(&format!("kemd-{}.log", self.api.port()))
    }
}

impl Drop for Kemd {
    fn drop(&mut self) {
        self.kill();
        if thread::panicking() {
            let log = self.log();
            eprintln!(
                "the end of the server's log:\n{}",
                &log[log.floor_char_boundary(log.len().saturating_sub(3000))..]
            );
        }
    }
}

fn variable_of(setting: &str) -> String {
    format!("KEMD_{}", setting.replace('.', "_").to_uppercase())
}

/// Below the range that the system hands out, so that a port stays free while its server is down.
pub fn free_address() -> SocketAddr {
    static NEXT: LazyLock<AtomicU16> =
        LazyLock::new(|| AtomicU16::new(fastrand::u16(10_000..30_000)));
    let next = || SocketAddr::from(([127, 0, 0, 1], NEXT.fetch_add(1, Ordering::Relaxed)));
    std::iter::repeat_with(next)
        .find(|&address| TcpListener::bind(address).is_ok())
        .unwrap()
}
