#!/usr/bin/env python3
"""Upgrades three replicas on PostgreSQL one at a time, under decapsulations, creates and rotations.

It exits with 0 only if no secret was wrong, nothing was lost, and the old release refused what it
could not obey.
"""

import argparse
import random
import sys
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from rig import Json, Postgres, Refused, Replica, Rig, wait_for


class Load:
    def __init__(self, replicas: list[Replica]) -> None:
        self.replicas, self.stop = replicas, threading.Event()
        self.outcomes: Counter[str] = Counter()
        self.samples = [self.add("key-0", create=True)]

    def add(self, name: str, create: bool) -> tuple[str, Json]:
        replica = random.choice(self.replicas)
        path, body = ("keys", {"name": name}) if create else (f"keys/{name}/rotate", {})
        version = replica.call(path, body)["latestVersion"]
        return name, replica.call(f"keys/{name}/encapsulate", {"version": version})

    def write(self) -> None:
        for number in range(1, sys.maxsize):
            if self.stop.wait(0.02):
                return
            create = number % 3 == 0
            name = f"key-{number}" if create else random.choice(self.samples)[0]
            try:
                self.samples.append(self.add(name, create))
            except Refused as refusal:
                self.outcomes[refusal.reason] += 1

    def read(self) -> None:
        while not self.stop.is_set():
            outcome = random.choice(self.replicas).decapsulate(*random.choice(self.samples))
            self.outcomes[outcome] += 1
            time.sleep(0.001)


def reconnect(replicas: list[Replica]) -> None:
    """This thread's connections may be to old processes, or closed for being idle."""
    for replica in replicas:
        replica.outcome("whoami")


def overlap(new: Replica, old: Replica) -> None:
    """What the old release does with the new one's fields."""
    old.call("keys", {"name": "marked"})
    sample = old.call("keys/marked/encapsulate", {})
    changes: list[tuple[str, Json, Json]] = [
        ("state", {"disabled": True}, {"disabled": False}),
        ("update", {"setLabels": ["team=red"]}, {"removeLabels": ["team"]}),
    ]
    for path, change, undo in changes:
        wait_for("the old replica to serve", lambda: old.decapsulate("marked", sample) == "OK")
        key = new.call(f"keys/marked/{path}", change)
        wait_for("its refusal", lambda: old.decapsulate("marked", sample) == "RECORD_TOO_NEW")
        rewritten = old.outcome("keys/marked/rotate", {})
        if rewritten != "RECORD_TOO_NEW" or new.call("keys/marked") != key:
            raise RuntimeError(f"the old release rewrote a record: {rewritten}")
        new.call(f"keys/marked/{path}", undo)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("old", type=Path, help="holds the earlier release's kemd and kemctl")
    parser.add_argument("new", type=Path, help="holds this one's")
    arguments = parser.parse_args()
    with Rig(arguments.old) as rig, ThreadPoolExecutor() as pool:
        url = Postgres(rig).url()
        replicas = [Replica(rig, url).started() for _ in range(3)]
        load = Load(replicas)
        work = [pool.submit(job) for job in (load.write, load.read, load.read)]
        try:
            rig.programs = arguments.new.resolve()
            for replica in replicas:
                time.sleep(5)
                if replica is replicas[-1]:
                    reconnect(replicas)
                    overlap(replicas[0], replica)
                replica.process.terminate()
                replica.process.wait()
                replica.started()
            time.sleep(5)
        finally:
            load.stop.set()
        for job in work:
            job.result()
        reconnect(replicas)
        kept = Counter(it.decapsulate(*sample) for it in replicas for sample in load.samples)
    print(f"under load: {dict(load.outcomes)}; each version on each replica after: {dict(kept)}")
    is_sound = load.outcomes.keys() <= {"OK", "NO_ANSWER", "DRAINING"} and kept.keys() == {"OK"}
    return 0 if is_sound else 1


if __name__ == "__main__":
    sys.exit(main())
