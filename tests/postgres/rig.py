"""PostgreSQL servers and kemd replicas on loopback, which end with the rig that made them."""

import http.client
import json
import os
import random
import shutil
import signal
import socket
import ssl
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from proxy import Proxy

ROOT = Path(__file__).resolve().parents[2]
DEBUG_BUILD = ROOT / os.environ.get("CARGO_TARGET_DIR", "target") / "debug"
TOOLS = max(Path("/usr/lib/postgresql").glob("*/bin"), key=lambda path: float(path.parent.name))
# PostgreSQL and PgBouncer refuse to run as root.
OWNER = "postgres" if os.geteuid() == 0 else None
ENVIRONMENT = {"PATH": os.environ["PATH"], "HOME": "/nonexistent"}
# Only keeps a broken test from hanging.
PATIENCE = 60.0

Json = dict[str, Any]


class Rig(ExitStack):
    def __init__(self, programs: Path = DEBUG_BUILD, parent: str | None = None) -> None:
        super().__init__()
        self.programs = programs.resolve()
        self.home = Path(self.enter_context(tempfile.TemporaryDirectory(dir=parent)))
        self.home.chmod(0o755)
        self.master_key = self.home / "master.key"
        self.kemctl("master-key", "generate")

    def folder(self, owner: str | None = None) -> Path:
        path = Path(tempfile.mkdtemp(dir=self.home))
        if owner:
            shutil.chown(path, owner)
        return path

    def spawn(
        self, *command: object, log: Path, stop: int = signal.SIGKILL, **options: Any
    ) -> subprocess.Popen[bytes]:
        with log.open("ab") as output:
            process = subprocess.Popen(
                [str(word) for word in command], stdout=output, stderr=output, cwd="/", **options
            )
        self.callback(process.wait)
        self.callback(process.send_signal, stop)
        return process

    def proxy(self, target: int) -> Proxy:
        return self.enter_context(Proxy(target))

    def variables(self, **settings: object) -> dict[str, str]:
        """Replicas share a data directory, so that they share a CA."""
        shared = {"data_dir": self.home / "data", "master_key_file": self.master_key}
        settings = shared | {"audit_sink": "off", "workers": 1} | settings
        return ENVIRONMENT | {f"KEMD_{name.upper()}": str(it) for name, it in settings.items()}

    def kemctl(self, *arguments: object, **settings: object) -> str:
        return run(self.programs / "kemctl", "--yes", *arguments, env=self.variables(**settings))


class Postgres:
    """A new server that trusts everyone, or a standby that follows the one at `primary`."""

    def __init__(self, rig: Rig, primary: int | None = None, durable: bool = False) -> None:
        self.port, self.data = free_port(), rig.folder(OWNER)
        if primary is None:
            # Small segments make a standby quick to copy.
            segments = f"--wal-segsize={16 if durable else 1}"
            self.tool("initdb", "--auth=trust", "-Upostgres", "-EUTF8", "--no-sync", segments)
        else:
            source = f"postgres://postgres@127.0.0.1:{primary}"
            self.tool("pg_basebackup", "-d", source, "-R", "--checkpoint=fast", "--no-sync")
        settings = ["-p", self.port, "-h", "127.0.0.1", "-k", self.data, f"--fsync={durable}"]
        command = [TOOLS / "postgres", "-D", self.data, *settings, "--wal_keep_size=64"]
        log = self.data / "log"
        self.process = rig.spawn(*command, log=log, stop=signal.SIGQUIT, user=OWNER)
        wait_for("PostgreSQL", lambda: succeeds(lambda: self.sql("SELECT 1")))

    def tool(self, name: str, *arguments: str) -> None:
        run(TOOLS / name, "-D", self.data, *arguments, user=OWNER)

    def url(self, database: str = "postgres", port: int = 0, user: str = "postgres") -> str:
        return f"postgres://{user}@127.0.0.1:{port or self.port}/{database}?sslmode=disable"

    def sql(self, script: str, database: str = "postgres") -> str:
        return psql(self.url(database), script)

    def crash(self) -> None:
        self.process.send_signal(signal.SIGQUIT)
        self.process.wait()

    def promote(self) -> None:
        self.tool("pg_ctl", "promote", "--wait")


class Refused(Exception):
    """The reason that kemd gave, or NO_ANSWER, and then the message."""

    @property
    def reason(self) -> str:
        return str(self.args[0])


class Replica:
    def __init__(self, rig: Rig, url: str, **settings: object) -> None:
        self.rig, self.port, self.probes = rig, free_port(), free_port()
        addresses = {
            "listen": f"127.0.0.1:{self.port}",
            "metrics_listen": f"127.0.0.1:{self.probes}",
        }
        settings = {"store_url": url, "store_timeout": "20s"} | addresses | settings
        self.variables = rig.variables(**settings)
        self.log = rig.home / f"kemd-{self.port}.log"
        self.patience = PATIENCE
        self._thread = threading.local()

    def start(self) -> bool:
        """Whether it came up, rather than exit."""
        self.process = self.rig.spawn(self.rig.programs / "kemd", log=self.log, env=self.variables)
        wait_for("kemd", lambda: self.process.poll() is not None or self.probe("/healthz"))
        return self.process.poll() is None

    def started(self) -> "Replica":
        if not self.start():
            raise RuntimeError(self.log.read_text())
        return self

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()

    def probe(self, path: str) -> str:
        """The body of a 200 from the metrics port; otherwise nothing."""
        connection = http.client.HTTPConnection("127.0.0.1", self.probes, timeout=self.patience)
        try:
            connection.request("GET", path)
            reply = connection.getresponse()
            return reply.read().decode() if reply.status == 200 else ""
        except (OSError, http.client.HTTPException):
            return ""
        finally:
            connection.close()

    def metric(self, name: str) -> float:
        lines = self.probe("/metrics").splitlines()
        return next(float(line.split()[1]) for line in lines if line.startswith(f"kemd_{name} "))

    def call(self, path: str, body: Json | None = None) -> Json:
        """A GET, or with a body a POST. Each thread keeps a connection."""
        try:
            if not hasattr(self._thread, "connection"):
                self._thread.connection = self._connect()
            method, data = ("GET", None) if body is None else ("POST", json.dumps(body))
            self._thread.connection.request(method, f"/v1/{path}", data)
            answer: Json = json.load(self._thread.connection.getresponse())
        except (OSError, http.client.HTTPException) as error:
            vars(self._thread).clear()
            raise Refused("NO_ANSWER", str(error)) from None
        if "error" in answer:
            raise Refused(answer["error"]["reason"], answer["error"]["message"])
        return answer

    def outcome(self, path: str, body: Json | None = None) -> str:
        try:
            self.call(path, body)
        except Refused as refusal:
            return refusal.reason
        return "OK"

    def decapsulate(self, name: str, sample: Json) -> str:
        """OK, WRONG_SECRET, or the reason for the refusal."""
        request = {field: sample[field] for field in ("version", "fingerprint", "ciphertext")}
        try:
            secret = self.call(f"keys/{name}/decapsulate", request)["sharedSecret"]
        except Refused as refusal:
            return refusal.reason
        return "OK" if secret == sample["sharedSecret"] else "WRONG_SECRET"

    def _connect(self) -> http.client.HTTPSConnection:
        admin = self.rig.home / "data/admin"
        tls = ssl.create_default_context(cafile=admin / "ca.pem")
        tls.load_cert_chain(admin / "cert.pem", admin / "key.pem")
        return http.client.HTTPSConnection(
            "127.0.0.1", self.port, context=tls, timeout=self.patience
        )


def run(*command: object, **options: Any) -> str:
    options = {"env": ENVIRONMENT, "cwd": "/", "timeout": 10 * PATIENCE, **options}
    words = [str(word) for word in command]
    done = subprocess.run(words, capture_output=True, text=True, check=False, **options)
    if done.returncode:
        raise RuntimeError(f"{words[0]} failed: {done.stderr}")
    return str(done.stdout.strip())


def psql(url: str, script: str) -> str:
    return run(TOOLS / "psql", "-XAtqw", "--set=ON_ERROR_STOP=1", url, input=script)


def succeeds(action: Callable[[], object]) -> bool:
    try:
        action()
    except RuntimeError:
        return False
    return True


def wait_for(what: str, condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + PATIENCE
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited in vain for {what}")
        time.sleep(0.05)


def _free_ports() -> Iterator[int]:
    """Below the range that the system hands out, so that one stays free while its server is down."""
    for port in random.sample(range(2000, 10000), 8000):
        with socket.socket() as probe:
            try:
                probe.bind(("127.0.0.1", port))
            except OSError:
                continue
        yield port


free_port = _free_ports().__next__
