"""The manual's recipes, and a folder with a default kemd to follow them in."""

import json
import os
import re
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from harness import PROGRAMS, ROOT, attempt, background, get, wait_for, wait_until_ready


def recipe(heading: str) -> str:
    """The first block of code under a heading of docs/integrations.md."""
    page = (ROOT / "docs/integrations.md").read_text()
    found = re.search(
        rf"^#+ {re.escape(heading)}\n.*?^```\w+\n(.*?)^```", page, re.MULTILINE | re.DOTALL
    )
    assert found, f"no recipe under {heading}"
    return found[1]


class Desk:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.env = {
            "PATH": f"{PROGRAMS}:{os.environ['PATH']}",
            "HOME": str(folder),
            "KEMCTL_CREDENTIALS": f"{folder}/kemd-data/admin",
        }

    def attempt(self, script: str, **env: str) -> subprocess.CompletedProcess[str]:
        shell = ["env", "-C", str(self.folder), "bash", "-euo", "pipefail", "-c", script]
        return attempt(*shell, **self.env | env)

    def run(self, script: str, **env: str) -> str:
        result = self.attempt(script, **env)
        assert result.returncode == 0, f"{script}\nfailed:\n{result.stdout}{result.stderr}"
        return result.stdout

    def refusal(self, script: str, **env: str) -> str:
        """What a script that must fail says, on one line."""
        result = self.attempt(script, **env)
        assert result.returncode != 0, f"{script}\nsucceeded:\n{result.stdout}"
        return " ".join(result.stderr.replace("|", " ").split())

    @contextmanager
    def running(self, command: str, port: int, path: str, **env: str) -> Iterator[None]:
        """Runs a server, from when it answers `path`."""
        shell = ["env", "-C", str(self.folder), "bash", "-c", f"exec {command}"]
        with background(*shell, **self.env | env) as process:
            wait_until_ready(process, port, path)
            yield

    @contextmanager
    def kemd(self) -> Iterator[None]:
        with self.running("kemd", 9464, "/readyz", KEMD_TRANSIT_ENABLED="true"):
            yield

    def onboard(self, heading: str, credentials: str) -> None:
        """Follows a recipe that adds a caller to the policy, and waits for that to be loaded."""
        self.run(recipe(heading))
        whoami = f"kemctl --credentials {credentials} whoami"
        wait_for("the policy", lambda: "open" in self.run(whoami))

    def audit(self, **wanted: object) -> list[dict[str, Any]]:
        """The records with these fields, of all calls so far."""
        path = self.folder / "kemd-data/audit.jsonl"
        before = path.read_text().count('"who_am_i"')
        self.run("kemctl whoami")
        wait_for("the audit log", lambda: path.read_text().count('"who_am_i"') > before)
        records = map(json.loads, path.read_text().split("\n")[:-1])
        return [record for record in records if wanted.items() <= record.items()]


def metric(port: int, start: str) -> float:
    """The sum of the series whose lines start so."""
    lines = get(port, "/metrics")[1].splitlines()
    return sum(float(line.split()[-1]) for line in lines if line.startswith(start))
