import shutil
import socket
import tempfile
from collections.abc import Iterator
from pathlib import Path

import pytest

from cluster import control_plane
from containers import Image
from harness import ROOT, attempt, background, run, wait_for


def pytest_sessionstart() -> None:
    # The tests use fixed ports, and the image listens on every address.
    if [name for _, name in socket.if_nameindex() if name.startswith(("eth", "en", "wl"))]:
        pytest.exit("run these through .ci/run, which gives them a network of their own")


@pytest.fixture(scope="session")
def image() -> Image:
    return Image("localhost/kemd")


@pytest.fixture(scope="module")
def kubeconfig(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Path]:
    with control_plane(tmp_path_factory.mktemp("cluster")) as config:
        yield config


@pytest.fixture
def secrets(tmp_path: Path) -> Path:
    run(ROOT / "deploy/new-secrets", tmp_path / "secrets", "kemd", "kemd")
    return tmp_path / "secrets"


@pytest.fixture
def postgres() -> Iterator[str]:
    """The URL of an empty database. Its user is kemd, and its password test-password."""
    programs = max(Path("/usr/lib/postgresql").glob("*/bin"))
    unprivileged = ["setpriv", "--reuid=postgres", "--regid=postgres", "--clear-groups"]
    with tempfile.TemporaryDirectory() as folder:
        shutil.chown(folder, "postgres")
        data, password = f"{folder}/data", Path(folder, "password")
        password.write_text("test-password")
        options = ["--no-sync", "--auth=scram-sha-256", "--username=kemd", f"--pwfile={password}"]
        run(*unprivileged, programs / "initdb", *options, data)
        with background(*unprivileged, programs / "postgres", "-D", data, "-k", folder):
            client = ["--host=127.0.0.1", "--username=kemd"]
            wait_for("PostgreSQL", lambda: not attempt(programs / "pg_isready", *client).returncode)
            run(programs / "createdb", *client, "kemd", PGPASSWORD="test-password")
            yield "postgres://kemd:test-password@127.0.0.1/kemd"
