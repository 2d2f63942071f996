"""Programs, waiting and HTTP, as every test here needs them."""

import json
import os
import subprocess
import time
import urllib.error
import urllib.request
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

ROOT = Path(__file__).resolve().parents[2]
CHART = ROOT / "deploy/helm"
PROGRAMS = ROOT / os.environ.get("CARGO_TARGET_DIR", "target") / "debug"
PATIENCE = 240
"""Seconds. Only a failing test waits this long, so it can suit the busiest machine."""

T = TypeVar("T")
Word = str | Path


def attempt(*command: Word, stdin: str = "", **env: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        command,
        input=stdin,
        env=os.environ | env,
        capture_output=True,
        text=True,
        timeout=PATIENCE,
        check=False,
    )


def run(*command: Word, stdin: str = "", **env: str) -> str:
    result = attempt(*command, stdin=stdin, **env)
    assert result.returncode == 0, f"{command} failed:\n{result.stdout}{result.stderr}"
    return result.stdout


@contextmanager
def background(*command: Word, **env: str) -> Iterator[subprocess.Popen[bytes]]:
    """Its output goes to pytest, which shows it if the test fails."""
    with subprocess.Popen(command, env=os.environ | env, stdin=subprocess.DEVNULL) as process:
        try:
            yield process
        finally:
            process.terminate()
            try:
                process.wait(60)
            finally:
                process.kill()


def wait_for(what: str, condition: Callable[[], T]) -> T:
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.1)
    return result


def get(port: int, path: str) -> tuple[int, str]:
    """The status and body from a loopback port; status 0 if nothing answers."""
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        with direct.open(f"http://127.0.0.1:{port}{path}", timeout=30) as response:
            return response.status, response.read().decode()
    except urllib.error.HTTPError as error:
        return error.code, error.read().decode()
    except OSError:
        return 0, ""


def wait_until_ready(process: subprocess.Popen[bytes], port: int, path: str = "/readyz") -> None:
    wait_for(path, lambda: process.poll() is not None or get(port, path)[0] == 200)
    assert process.poll() is None, f"it ended with {process.returncode}"


def kemctl(credentials: Path, *arguments: Word) -> Any:
    """Calls the server on the default port."""
    options: list[Word] = ["--credentials", credentials, "--output", "json", "--timeout", "2m"]
    return json.loads(run(PROGRAMS / "kemctl", *options, *arguments))


def assert_decapsulates(credentials: Path, key: str, sample: dict[str, Any]) -> None:
    """`sample` is what `kemctl encapsulate` printed."""
    reply = run(
        *(PROGRAMS / "kemctl", "--credentials", credentials, "--output", "json"),
        *("decapsulate", key, "--version", str(sample["version"])),
        stdin=sample["ciphertext"],
    )
    assert json.loads(reply)["sharedSecret"] == sample["sharedSecret"]
