#!/usr/bin/env python3
"""Times `kemctl backup restore` into PostgreSQL, for a backup and for one ten times as large.

It exits with 0 only if the larger takes at most 12 times as long.
"""

import argparse
import statistics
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
        ratio = restore(rig, server, backups[1], key, large) / base
    print(f"10 times the keys took {ratio:.1f} times as long as the median; the target is 12")
    return 0 if ratio <= 12 else 1


if __name__ == "__main__":
    sys.exit(main())
