"""Runs the image that images.sh built, under runc.

A container has a read-only root, no capabilities and no way to gain any. It shares the tests'
network, which has only loopback.
"""

import json
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from harness import PATIENCE, Word, attempt, background, run


@dataclass
class Mount:
    source: Path
    target: str
    writable: bool = False


@dataclass
class Launch:
    """What a Dockerfile leaves to whoever runs the image."""

    command: list[str] | None = None
    env: dict[str, str] = field(default_factory=dict)
    mounts: list[Mount] = field(default_factory=list)
    user: str | None = None
    cpus: int | None = None


@dataclass
class Container:
    runc: list[Word]
    name: str
    process: subprocess.Popen[bytes]

    def execute(self, *command: str) -> subprocess.CompletedProcess[str]:
        return attempt(*self.runc, "exec", self.name, *command)

    def terminate(self) -> None:
        run(*self.runc, "kill", self.name, "TERM")


class Image:
    def __init__(self, name: str) -> None:
        self.root = Path(run("buildah", "mount", run("buildah", "from", name).strip()).strip())
        self.config = json.loads(run("buildah", "inspect", "--type=image", name))["Docker"][
            "config"
        ]

    def new_volume(self, folder: Path, target: str) -> Mount:
        """As Docker makes one: a copy of the image's directory, with its owner."""
        run("cp", "-a", self.root / target.lstrip("/"), folder)
        return Mount(folder, target, writable=True)

    @contextmanager
    def start(self, launch: Launch) -> Iterator[Container]:
        with tempfile.TemporaryDirectory(prefix="kemd-test-") as bundle:
            Path(bundle, "config.json").write_text(json.dumps(self._specification(launch)))
            runc: list[Word] = ["runc", "--root", Path(bundle, "state")]
            name = Path(bundle).name
            with background(*runc, "run", "--bundle", bundle, name) as process:
                try:
                    yield Container(runc, name, process)
                finally:
                    attempt(*runc, "delete", "--force", name)

    def complete(self, launch: Launch) -> int:
        with self.start(launch) as container:
            return container.process.wait(PATIENCE)

    def _specification(self, launch: Launch) -> dict[str, Any]:
        uid, gid = (launch.user or self.config["User"]).split(":")
        env = dict(entry.split("=", 1) for entry in self.config["Env"]) | launch.env
        binds: list[dict[str, Any]] = [
            {
                "destination": mount.target,
                "source": str(mount.source),
                "options": ["bind", "rw" if mount.writable else "ro"],
            }
            for mount in launch.mounts
        ]
        linux: dict[str, Any] = {
            "namespaces": [{"type": kind} for kind in ("pid", "ipc", "uts", "mount")]
        }
        if launch.cpus:
            linux["resources"] = {"cpu": {"quota": 100_000 * launch.cpus, "period": 100_000}}
            binds.append({"destination": "/sys/fs/cgroup", "type": "cgroup", "options": ["ro"]})
        return {
            "ociVersion": "1.0.2",
            "root": {"path": str(self.root), "readonly": True},
            "process": {
                "args": launch.command or self.config["Entrypoint"],
                "env": [f"{name}={value}" for name, value in env.items()],
                "cwd": "/",
                "user": {"uid": int(uid), "gid": int(gid)},
                "capabilities": {},
                "noNewPrivileges": True,
            },
            "mounts": [
                {"destination": "/proc", "type": "proc", "source": "proc"},
                {
                    "destination": "/dev",
                    "type": "tmpfs",
                    "source": "tmpfs",
                    "options": ["mode=755"],
                },
                *binds,
            ],
            "linux": linux,
        }


def hosts_file(folder: Path, *names: str) -> Mount:
    """Stands in for a cluster's DNS: every name is loopback."""
    (folder / "hosts").write_text(f"127.0.0.1 localhost {' '.join(names)}\n")
    return Mount(folder / "hosts", "/etc/hosts")
