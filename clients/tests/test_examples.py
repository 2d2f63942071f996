"""The examples that use the packages or a browser, and k6's scenario for envelopes."""

import hashlib
import json
import os
import socket
import sqlite3
import subprocess
import sys
from base64 import b64decode, b64encode
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from queue import Queue
from threading import Thread

import pytest
from cryptography import x509
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

import kemd
from rig import PATIENCE, PROGRAMS, ROOT, Service, attempt, background, free_port, run, serving

EXAMPLES = ROOT / "examples"


def test_a_sqlite_column_outlives_its_version(service, client, key, tmp_path):
    script, file = EXAMPLES / "sqlite/column.py", tmp_path / "shop.db"
    assert len(script.read_text().splitlines()) <= 20
    output = run(sys.executable, script, key, file, **service.env)
    assert output == "b'card 00000000007'\n1 data key rewrapped\n"
    assert client.call(f"/v1/keys/{key}/versions/1")["state"] == "disabled"
    assert b"card 0" not in file.read_bytes()
    cards = kemd.RowCipher(client, key, kemd.SqliteKeyStore(file, "cards"), b"cards")
    rows = sqlite3.connect(file).execute("SELECT * FROM cards ORDER BY id")
    opened = [cards.decrypt(b"%d" % n, value) for n, value in rows]
    assert opened == [b"card %011d" % n for n in range(20_000)]


def test_two_go_programs_agree_on_keys_and_a_replay_fails(service, key, tmp_path):
    run("go", "build", "-o", tmp_path, "./exchange/...", cwd=EXAMPLES / "go")
    (tmp_path / "key.json").write_text(service.ctl("key", "public", key))
    options = {"env": os.environ | service.env, "stdout": subprocess.PIPE}
    with (
        background(tmp_path / "server", key, "127.0.0.1:0", **options) as server,
        socket.create_server(("127.0.0.1", 0)) as tap,
    ):
        address = "127.0.0.1", int(server.stdout.readline().split(":")[1])
        recorded = bytearray()

        def copy(source, target, record):
            with suppress(OSError):
                while data := source.recv(4096):
                    record += data
                    target.sendall(data)

        def relay():
            with tap.accept()[0] as near, socket.create_connection(address) as far:
                Thread(target=copy, args=(far, near, bytearray()), daemon=True).start()
                copy(near, far, recorded)

        Thread(target=relay, daemon=True).start()
        output = run(
            tmp_path / "client", "key.json", f"127.0.0.1:{tap.getsockname()[1]}", cwd=tmp_path
        )
        assert output == 'received "hello from the server"\n'
        assert server.stdout.readline() == 'received "hello from the client"\n'
        with socket.create_connection(address) as replay:
            replay.sendall(recorded)
            assert server.stdout.readline() == "refused: cipher: message authentication failed\n"


VISITOR = b"""<!doctype html><body><script type="module">
  for (const query of location.search.slice(1).split(",")) {
    const frame = document.body.appendChild(document.createElement("iframe"));
    await new Promise((loaded) => { frame.onload = loaded; frame.src = `/page/${query}`; });
    const find = (tag) => frame.contentDocument.querySelector(tag);
    find("button").click();
    while (!find("output").value) await new Promise((later) => setTimeout(later, 20));
    await fetch("/", { method: "POST", body: find("output").value });
  }
</script>"""


def site(public_port, results):
    """Serves the example's page for any key, and a visitor who presses its button."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            kind, body, name = "text/html", VISITOR, self.path.rpartition("/")[2]
            if name == "bundle.js":
                kind, body = "text/javascript", (EXAMPLES / "javascript/bundle.js").read_bytes()
            elif self.path.startswith("/page/"):
                page = (EXAMPLES / "javascript/index.html").read_text()
                url = f"127.0.0.1:{public_port}/v1/keys/{name}"
                body = page.replace("localhost:8444/v1/keys/demo", url).encode()
            self.send_response(200)
            self.send_header("Content-Type", kind)
            self.end_headers()
            self.wfile.write(body)

        def do_POST(self):
            results.put(self.rfile.read(int(self.headers["Content-Length"])).decode())
            self.send_response(204)
            self.end_headers()

    return serving(ThreadingHTTPServer(("127.0.0.1", 0), Handler))


def chromium(service, profile, url):
    certificate = x509.load_pem_x509_certificate((service.data / "server.pem").read_bytes())
    spki = certificate.public_key().public_bytes(Encoding.DER, PublicFormat.SubjectPublicKeyInfo)
    return background(
        *("chromium", "--headless", "--disable-gpu", "--disable-dev-shm-usage", "--no-first-run"),
        *("--disable-background-networking", "--disable-component-update", "--no-proxy-server"),
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        # Chromium has no sandbox for root.
        *(["--no-sandbox"] if os.geteuid() == 0 else []),
        f"--ignore-certificate-errors-spki-list={b64encode(hashlib.sha256(spki).digest()).decode()}",
        f"--user-data-dir={profile}",
        url,
    )


def test_a_browser_seals_to_published_keys(tmp_path):
    port, results = free_port(), Queue()
    algorithms = ["ml-kem-512", "ml-kem-768", "ml-kem-1024", "x-wing"]
    with site(port, results) as pages:
        origin = f"http://127.0.0.1:{pages.server_port}"
        settings = {
            "KEMD_PUBLIC_LISTEN": f"127.0.0.1:{port}",
            "KEMD_PUBLIC_KEYS": "web.*",
            "KEMD_PUBLIC_ORIGINS": origin,
        }
        with Service(tmp_path, **settings) as service, service.client() as client:
            names = [client.create_key(f"web.{each}", each).name for each in algorithms]
            visits = ",".join([*names, client.create_key("private").name])
            with chromium(service, tmp_path / "profile", f"{origin}/?{visits}"):
                *envelopes, refusal = (results.get(timeout=PATIENCE) for _ in range(5))
            for name, envelope in zip(names, envelopes, strict=True):
                plaintext = client.open(b64decode(envelope), b"contact form", name=name)
                assert plaintext == b"hello from JavaScript"
            assert refusal == "Error: no key private is published"


@pytest.mark.parametrize(("tamper", "seconds", "code"), [("false", "10", 0), ("true", "2", 99)])
def test_k6_seals_rewraps_and_opens(tmp_path, tamper, seconds, code):
    env = {"KEM_KEMD": str(PROGRAMS / "kemd"), "KEM_REPORT": str(tmp_path), "K6_QUIET": "true"}
    env |= {"KEM_RATE": "10", "KEM_SECONDS": seconds, "KEM_JUDGE_SPEED": "false"}
    result = attempt(ROOT / "loadtest/k6/run", "envelope", KEM_TAMPER=tamper, **env)
    assert result.returncode == code, result.stdout + result.stderr
    metrics = json.loads((tmp_path / "envelope.json").read_text())
    for protocol in ("grpc", "http"):
        counter = "wrong_secrets" if code else "right_secrets"
        assert metrics[f"{counter}{{scenario:envelope-{protocol}}}"]["values"]["count"] > 0
