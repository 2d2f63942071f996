"""Prints the names that users of kemd's programs depend on, one a line.

Usage: names.py FOLDER, in a checkout, where FOLDER holds the kemd and kemctl built from it.
"""

import json
import os
import re
import socket
import ssl
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Iterator
from pathlib import Path
from typing import Any

ENVIRONMENT = {name: value for name, value in os.environ.items() if not name.startswith("KEM")}
PATIENCE = 60


def main() -> None:
    programs = Path(sys.argv[1]).resolve()
    with tempfile.TemporaryDirectory() as scratch:
        names = {
            *flags(programs, ["kemd"]),
            *flags(programs, ["kemctl"]),
            *settings(programs / "kemd", Path(scratch)),
            *served(programs / "kemd", Path(scratch)),
        }
    print(*sorted(names), sep="\n")


def flags(programs: Path, words: list[str]) -> Iterator[str]:
    """A command's arguments, flags, variables and choices, and those of its subcommands."""
    command = [str(programs / words[0]), *words[1:], "-h"]
    text = subprocess.check_output(command, text=True, env=ENVIRONMENT)
    prefix = "command " + " ".join(words)
    yield prefix
    for title, body in re.findall(r"^(\S.*):\n((?:  .*\n)+)", text, re.MULTILINE):
        entries = re.split(r"^(?= {2,6}\S)", body, flags=re.MULTILINE)[1:]
        for position, entry in enumerate(entries, 1):
            head = re.split(r"\s{2,}", entry.strip())[0]
            if title == "Commands":
                if head != "help":
                    yield from flags(programs, [*words, head])
                continue
            value = " VALUE" if "<" in head else ""
            entry = " ".join(entry.split())
            written = " ".join([*re.findall(r"\[alias\w*: (.*?)\]", entry), head])
            spellings = [flag + value for flag in re.findall(r"(?:^| )(--?[\w-]+)", written)]
            spellings = spellings or [f"argument {position}"]
            yield from (f"{prefix} {spelling}" for spelling in spellings)
            for variable in re.findall(r"\[env: (\w+)", entry):
                yield f"{prefix} {spellings[-1]} from ${variable}"
            for choices in re.findall(r"\[possible values: (.*?)\]", entry):
                yield from (f"{prefix} {spellings[-1]} = {one}" for one in choices.split(", "))


def settings(kemd: Path, scratch: Path) -> Iterator[str]:
    """The names in the manual that kemd knows. A unit test keeps the manual's list whole."""

    def is_known(name: str) -> bool:
        (scratch / "kemd.toml").write_text(f"{name} = 1\n")
        command = [str(kemd), "check", "--config", "kemd.toml"]
        check = subprocess.run(
            command, cwd=scratch, env=ENVIRONMENT, capture_output=True, text=True, check=False
        )
        return "unknown setting" not in check.stderr

    if is_known("no_such_setting"):
        sys.exit("cannot tell a known setting from an unknown one")
    manual = Path("docs/configuration.md").read_text()
    rows = re.findall(r"^\| `([a-z0-9_.]+)` \|", manual, re.MULTILINE)
    yield from (f"setting {name}" for name in rows if is_known(name))


def served(kemd: Path, scratch: Path) -> Iterator[str]:
    """Routes, prices and metrics, as a running server shows them."""
    api, probes = free_address(), free_address()
    command = [str(kemd), "--listen", api, "--metrics-listen", probes]
    environment = ENVIRONMENT | {"KEMD_LOG_LEVEL": "error"}
    server = subprocess.Popen(command, cwd=scratch, env=environment, stdout=subprocess.DEVNULL)
    try:
        wait_until_ready(server, f"http://{probes}/readyz")
        admin = scratch / "kemd-data/admin"
        tls = ssl.create_default_context(cafile=admin / "ca.pem")
        tls.load_cert_chain(admin / "cert.pem", admin / "key.pem")

        def call(path: str, body: bytes | None = None) -> Any:
            return json.loads(fetch(f"https://{api}{path}", body, tls))

        for path, methods in call("/v1/openapi.json")["paths"].items():
            yield from (f"route {method.upper()} {path}" for method in methods)
        for algorithm in call("/v1/algorithms")["algorithms"]:
            yield f"cost {algorithm['name']} = {algorithm['cost']}"
        for path in ["/healthz", "/readyz", "/metrics"]:
            fetch(f"http://{probes}{path}")
            yield f"route GET {path}"

        # A metric with labels shows only once it has a series.
        call("/v1/keys", b'{"name": "sample"}')
        call("/v1/keys/sample/encapsulate", b"{}")
        yield from metrics(fetch(f"http://{probes}/metrics"))
    finally:
        server.kill()
        server.wait()


def metrics(scrape: str) -> Iterator[str]:
    for name, kind in re.findall(r"^# TYPE (\w+) (\w+)", scrape, re.MULTILINE):
        yield f"metric {name} {kind}"
        for labels in re.findall(rf"^{name}(?:_count)?\{{(.*)\}}", scrape, re.MULTILINE):
            yield from (f"metric {name} by {label}" for label in re.findall(r'(\w+)="', labels))


def wait_until_ready(server: subprocess.Popen[bytes], url: str) -> None:
    deadline = time.monotonic() + PATIENCE
    while server.poll() is None and time.monotonic() < deadline:
        try:
            fetch(url)
            return
        except OSError:
            time.sleep(0.05)
    sys.exit("kemd did not become ready")


def fetch(url: str, body: bytes | None = None, tls: ssl.SSLContext | None = None) -> str:
    handlers = [urllib.request.ProxyHandler({}), urllib.request.HTTPSHandler(context=tls)]
    headers = {"Content-Type": "application/json"} if body else {}
    request = urllib.request.Request(url, body, headers)
    with urllib.request.build_opener(*handlers).open(request, timeout=PATIENCE) as reply:
        return str(reply.read(), "utf-8")


def free_address() -> str:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return f"127.0.0.1:{listener.getsockname()[1]}"


if __name__ == "__main__":
    main()
