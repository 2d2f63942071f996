"""A real kemd, and stand-ins that misbehave."""

import json
import os
import re
import socket
import ssl
import subprocess
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import kemd

ROOT = Path(__file__).resolve().parents[2]
PROGRAMS = Path(os.environ.get("KEM_PROGRAMS", ROOT / "target/debug"))
PATIENCE = 240
"""Seconds. Only a failing test waits this long."""


def attempt(*command, cwd=None, **env):
    options = {"capture_output": True, "text": True, "timeout": PATIENCE}
    return subprocess.run(command, cwd=cwd, env=os.environ | env, check=False, **options)


def run(*command, **options):
    result = attempt(*command, **options)
    assert result.returncode == 0, f"{command} failed:\n{result.stdout}{result.stderr}"
    return result.stdout


@contextmanager
def background(*command, **options):
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, text=True, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


def wait_for(condition):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.05)
    return result


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Service:
    def __init__(self, folder, **settings):
        self.data, self.admin, self._log = folder / "data", folder / "data/admin", folder / "log"
        self._settings = {"KEMD_LOG_FORMAT": "json", "KEMD_LOG_LEVEL": "info", **settings}

    def __enter__(self):
        ports = ("--listen", "127.0.0.1:0", "--metrics-listen", "127.0.0.1:0")
        with self._log.open("w") as log:
            command = (PROGRAMS / "kemd", "--data-dir", self.data, *ports)
            self._process = subprocess.Popen(command, env=os.environ | self._settings, stderr=log)
        self.url = "https://" + wait_for(self._address)[1]
        self.env = {"KEMCTL_SERVER": self.url, "KEMCTL_CREDENTIALS": str(self.admin)}
        return self

    def __exit__(self, *_):
        self._process.terminate()
        self._process.wait(PATIENCE)

    def client(self):
        return kemd.Client(self.url, self.admin, timeout=PATIENCE)

    def ctl(self, *arguments):
        return run(PROGRAMS / "kemctl", "--output", "json", *arguments, **self.env)

    def issue(self, name, folder):
        self.ctl("credentials", "issue", name, "--data-dir", self.data, "--out", folder)
        return folder

    def _address(self):
        assert self._process.poll() is None, self._log.read_text()
        return re.search('"api":"([^"]+)"', self._log.read_text())


@contextmanager
def serving(server):
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    with server:
        try:
            yield server
        finally:
            server.shutdown()


def stand_in(service, *script):
    """Takes each step for one call, and the last for the rest: a reply, or a function."""

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"

        def do_POST(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            self.request_json = json.loads(body or "null")
            step = script[min(len(server.calls), len(script) - 1)]
            server.calls.append((self.headers, self.request_json, self.client_address))
            if callable(step):
                self.close_connection = True
                with suppress(OSError):
                    step(self)
                return
            status, reply = step
            data = reply if isinstance(reply, bytes) else json.dumps(reply).encode()
            self.send_response(status)
            self.send_header("Content-Length", str(len(data)))
            self.end_headers()
            self.wfile.write(data)

        do_GET = do_POST

    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(service.data / "server.pem")
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.socket = tls.wrap_socket(server.socket, server_side=True)
    server.calls, server.url = [], f"https://127.0.0.1:{server.server_port}"
    return serving(server)
