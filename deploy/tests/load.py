"""Replicas of the debug build, and k6's view of them."""

import json
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from harness import PROGRAMS, ROOT, background, wait_until_ready

RUN = ROOT / "loadtest/k6/run"


@contextmanager
def replica(secrets: Path, number: int = 0, **env: str) -> Iterator[subprocess.Popen[bytes]]:
    with background(
        PROGRAMS / "kemd",
        KEMD_DATA_DIR=f"{secrets.parent}/replica-{number}",
        KEMD_LISTEN=f"127.0.0.1:{8443 + number}",
        KEMD_METRICS_LISTEN=f"127.0.0.1:{9464 + number}",
        KEMD_MASTER_KEY_FILE=f"{secrets}/master.key",
        KEMD_TLS_CERT=f"{secrets}/server/tls.crt",
        KEMD_TLS_KEY=f"{secrets}/server/tls.key",
        KEMD_TLS_CLIENT_CA=f"{secrets}/server/ca.crt",
        **env,
    ) as process:
        wait_until_ready(process, 9464 + number)
        yield process


def k6_environment(report: Path, secrets: Path | None = None, replicas: int = 1) -> dict[str, str]:
    """For running replicas or, without `secrets`, for the server that RUN starts."""
    env = {"KEM_REPORT": str(report), "KEM_JUDGE_SPEED": "false", "K6_QUIET": "true"}
    if not secrets:
        return env | {"KEM_KEMD": str(PROGRAMS / "kemd")}
    targets = ",".join(f"https://127.0.0.1:{8443 + number}" for number in range(replicas))
    return env | {"KEM_TARGET": targets, "KEM_CREDENTIALS": str(secrets / "admin")}


def counts(report: Path, scenario: str, metric: str) -> dict[str, int]:
    """A counter's value in each phase."""
    metrics = json.loads((report / f"{scenario}.json").read_text())
    prefix = f"{metric}{{scenario:"
    found = {
        name[len(prefix) : -1]: each["values"]["count"]
        for name, each in metrics.items()
        if name.startswith(prefix)
    }
    assert found, f"the report has no {metric}"
    return found
