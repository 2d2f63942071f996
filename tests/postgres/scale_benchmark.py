#!/usr/bin/env python3
"""Times `kemctl backup restore` and `kemctl report` on PostgreSQL, for some keys and for ten times
as many.

It exits with 0 only if the larger takes at most 12 times as long, and its report at most 1.25 times
the memory.
"""

import argparse
import statistics
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from rig import Postgres, Replica, Rig


def back_up(rig: Rig, recovery_key: Path, sizes: list[int]) -> list[Path]:
    rig.kemctl("backup", "recovery-key", "--out", recovery_key)
    source = Replica(rig, f"sqlite:{rig.home}/source.db").started()
    server = ["--server", f"https://localhost:{source.port}"]
    server += ["--credentials", f"{rig.home}/data/admin"]
    backups = [rig.home / f"{size}.backup" for size in sizes]
    for made, size, backup in zip([0, *sizes], sizes, backups):
        with ThreadPoolExecutor(3) as pool:
            requests = ({"name": f"key-{number}"} for number in range(made, size))
            for _ in pool.map(lambda request: source.call("keys", request), requests):
                pass
        rig.kemctl(*server, "backup", "create", "--out", backup)
    source.kill()
    return backups


def restore(rig: Rig, server: Postgres, backup: Path, recovery_key: Path, size: int) -> float:
    server.sql("DROP DATABASE IF EXISTS restored; CREATE DATABASE restored; CHECKPOINT")
    began = time.monotonic()
    url = server.url("restored")
    rig.kemctl("backup", "restore", backup, "--recovery-key", recovery_key, store_url=url)
    seconds = time.monotonic() - began
    if server.sql("SELECT COUNT(*) FROM versions", "restored") != str(size):
        raise RuntimeError("the restored store lacks keys")
    print(f"{size} keys: {seconds:.2f} s", flush=True)
    return seconds


def report(rig: Rig, server: Postgres) -> tuple[float, int]:
    """The median seconds, and the peak kB of kemctl and kemd together. Each key has two findings."""
    replica = Replica(rig, server.url("restored")).started()
    command = [str(rig.programs / "kemctl"), "report", "--idle-for=0"]
    command += [
        f"--server=https://localhost:{replica.port}",
        f"--credentials={rig.home}/data/admin",
    ]
    times, client = [], 0
    for _ in range(5):
        began = time.monotonic()
        measured = ["/usr/bin/time", "--format=%M", *command]
        done = subprocess.run(
            measured, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=True
        )
        times.append(time.monotonic() - began)
        client = max(client, int(done.stderr.split()[-1]))
    status = Path(f"/proc/{replica.process.pid}/status").read_text()
    daemon, seconds = int(status.split("VmHWM:")[1].split()[0]), statistics.median(times)
    replica.kill()
    print(f"its report: {seconds:.2f} s, {client} kB in kemctl, {daemon} kB in kemd", flush=True)
    return seconds, client + daemon


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", type=Path, help="holds kemd and kemctl")
    parser.add_argument("--keys", type=int, default=10_000, help="in the smaller backup")
    arguments = parser.parse_args()
    small, large = arguments.keys, 10 * arguments.keys

    # The keys are made in memory, where a commit for each is quick. PostgreSQL is on the disk.
    with Rig(arguments.programs, "/dev/shm") as source, Rig(arguments.programs) as rig:
        key = source.home / "recovery.pem"
        backups = back_up(source, key, [small, large])
        server = Postgres(rig, durable=True)
        base = statistics.median(restore(rig, server, backups[0], key, small) for _ in range(3))
        fewer = report(rig, server)
        ratio = restore(rig, server, backups[1], key, large) / base
        slower, larger = (more / less for more, less in zip(report(rig, server), fewer))
    print(f"10 times the keys took {ratio:.1f} times as long to restore, and {slower:.1f} times")
    print(f"as long to report, with {larger:.2f} times the memory")
    return 0 if max(ratio, slower) <= 12 and larger <= 1.25 else 1


if __name__ == "__main__":
    sys.exit(main())
