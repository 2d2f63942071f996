#!/usr/bin/env python3
"""Three replicas on PostgreSQL with a standby, under rotations, disables, traffic and faults.

It exits with 0 only if no secret was wrong, every disable that the store held was obeyed within
store.max_staleness, and after each fault every replica recovered unaided and agreed with the store.
The seed fixes the faults and their order, but not the timing of threads.
"""

import argparse
import random
import signal
import sys
import threading
import time
from collections import Counter, deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from checker import STALENESS, Decapsulation, Disables, State, disagreements, judge, version_of
from rig import DEBUG_BUILD, PATIENCE, Json, Postgres, Refused, Replica, Rig, wait_for

KEYS = [f"key-{number}" for number in range(12)]
SETTINGS = {
    "store_timeout": "2s",
    "store_poll_interval": "250ms",
    "store_max_staleness": f"{STALENESS:.0f}s",
    "store_connections": 4,
}


class Cluster:
    def __init__(self, rig: Rig, seed: int) -> None:
        self.rig, self.seed, self.random = rig, seed, random.Random(seed)
        self.primary = Postgres(rig)
        self.proxies = [rig.proxy(self.primary.port) for _ in range(3)]
        urls = [self.primary.url(port=proxy.port) for proxy in self.proxies]
        self.replicas = [Replica(rig, url, **SETTINGS) for url in urls]
        for replica in self.replicas:
            wait_for("a replica to start", replica.start)
            replica.patience = 10
        for name in KEYS:
            self.create(name)
        self.add_standby()

        # For each key, ciphertexts for the versions that replicas have handed out last.
        self.samples: dict[str, deque[Json]] = {name: deque(maxlen=3) for name in KEYS}
        self.last_changed = KEYS[0]
        self.calls: list[Decapsulation] = []
        self.disables = Disables()
        self.counts: Counter[str] = Counter()
        self.violations: list[str] = []
        self.changing, self.finished = threading.Event(), threading.Event()

    def run(self, seconds: float) -> None:
        """Deals each fault once, in a random order, and again until the time is up."""
        deadline = time.monotonic() + seconds
        faults = [self.delay, self.silence, self.cut, self.black_hole, self.kill, self.fail_over]
        with ThreadPoolExecutor(6) as pool:
            work = [self.send_traffic, self.change_keys]
            loops = [pool.submit(self.repeat, step, index) for step in work for index in range(3)]
            try:
                while not self.violations and (
                    not self.counts["delay"] or time.monotonic() < deadline
                ):
                    for fault in self.random.sample(faults, len(faults)):
                        self.changing.set()
                        self.watch(0.5)
                        fault(self.random.randrange(3))
                        self.changing.clear()
                        self.counts[fault.__name__] += 1
                        self.settle(fault.__name__)
            finally:
                self.finished.set()
        for loop in loops:
            loop.result()
        self.disables.observe(self.primary)
        self.violations += judge(self.calls, self.disables)

    def delay(self, victim: int) -> None:
        self.proxies[victim].delay = self.random.uniform(0.02, 0.3)
        self.watch(1.5)
        self.proxies[victim].delay = 0

    def silence(self, victim: int) -> None:
        self.proxies[victim].silence()
        self.watch(1)

    def cut(self, victim: int) -> None:
        for _ in range(3):
            self.proxies[victim].cut()
            self.watch(self.random.uniform(0.1, 0.4))

    def black_hole(self, victim: int) -> None:
        """For longer than a replica may go on serving."""
        self.proxies[victim].black_hole = True
        self.proxies[victim].silence()
        self.watch(STALENESS + 2)
        self.proxies[victim].black_hole = False

    def kill(self, victim: int) -> None:
        self.replicas[victim].kill()
        self.watch(self.random.uniform(0, 0.5))
        wait_for("a killed replica to start", self.replicas[victim].start)

    def fail_over(self, victim: int) -> None:
        """Loses commits. The victim finds the new primary only once that has made up for them."""
        self.replication.black_hole = True
        self.replication.silence()
        lost_after = self.advance_to(State.read(self.primary).revision + 16)
        self.primary.crash()
        self.replication.cut()
        self.standby.promote()
        self.primary = self.standby
        self.counts["lost revisions"] += lost_after - self.disables.observe(self.primary).revision
        for proxy in self.proxies:
            if proxy is not self.proxies[victim]:
                proxy.target = self.primary.port
                proxy.cut()
        self.advance_to(lost_after + 4)
        self.changing.clear()
        self.proxies[victim].target = self.primary.port
        self.proxies[victim].cut()
        self.add_standby()

    def settle(self, fault: str) -> None:
        """With changes stopped, each replica must come to serve, to agree, and to write."""
        deadline = time.monotonic() + PATIENCE / 2
        state, since = self.disables.observe(self.primary), time.monotonic()
        for index, replica in enumerate(self.replicas):
            while True:
                began, trouble, found = time.monotonic(), "", []
                try:
                    found = self.examine(replica, state)
                except Refused as refusal:
                    trouble = f"no recovery after {fault}: replica {index}: {refusal}"
                # A change that was on its way may have landed since.
                if (latest := self.disables.observe(self.primary)) != state:
                    state, since = latest, time.monotonic()
                elif found and began > since + STALENESS:
                    self.violations += [
                        f"disagrees after {fault}: replica {index} {it}" for it in found
                    ]
                    break
                elif trouble and began > deadline:
                    self.violations.append(trouble)
                    break
                elif not found and not trouble:
                    break
                time.sleep(0.2)

    def examine(self, replica: Replica, state: State) -> list[str]:
        if not replica.probe("/readyz"):
            raise Refused("NOT_READY", "")
        # A dry run takes the same locks as a change.
        replica.call(f"keys/{KEYS[0]}/rotate", {"dryRun": True})
        samples = [(name, sample) for name in KEYS for sample in self.samples[name].copy()]
        return disagreements(replica, state, samples)

    def send_traffic(self, index: int, dice: random.Random) -> None:
        name = dice.choice([self.last_changed, dice.choice(KEYS)])
        replica, samples = self.replicas[index], self.samples[name]
        fresh = replica.call(f"keys/{name}/encapsulate", {}) if dice.random() < 0.4 else None
        if fresh and all(it["fingerprint"] != fresh["fingerprint"] for it in samples.copy()):
            samples.append(fresh)
        for sample in samples.copy():
            began = time.monotonic()
            outcome = replica.decapsulate(name, sample)
            version = version_of(name, sample)
            self.calls.append(Decapsulation(index, version, began, time.monotonic(), outcome))

    def change_keys(self, index: int, dice: random.Random) -> None:
        time.sleep(dice.uniform(0, 0.4))
        if not self.changing.is_set():
            return
        name = dice.choice(KEYS)
        older = list(self.samples[name].copy())[:-1]
        if older and dice.random() < 0.5:
            action, path = "disables", f"keys/{name}/versions/{older[-1]['version']}/disable"
        else:
            action, path = "rotations", f"keys/{name}/rotate"
        self.replicas[index].call(path, {})
        self.last_changed = name
        self.counts[action] += 1

    def repeat(self, step: Callable[[int, random.Random], None], index: int) -> None:
        dice = random.Random(f"{self.seed} {step.__name__} {index}")
        while not self.finished.wait(0.1):
            with suppress(Refused):
                step(index, dice)

    def create(self, name: str) -> None:
        request = {"name": name, "requestId": name}
        wait_for("a key", lambda: self.replicas[0].outcome("keys", request) == "OK")

    def add_standby(self) -> None:
        self.replication = self.rig.proxy(self.primary.port)
        self.standby = Postgres(self.rig, primary=self.replication.port)

    def advance_to(self, revision: int) -> int:
        deadline = time.monotonic() + PATIENCE
        while (reached := self.watch(0.2).revision) < revision:
            if time.monotonic() > deadline:
                self.violations.append("no recovery: the replicas no longer write")
                break
        return reached

    def watch(self, seconds: float) -> State:
        deadline = time.monotonic() + seconds
        while True:
            time.sleep(max(0, min(0.4, deadline - time.monotonic())))
            state = self.disables.observe(self.primary)
            if time.monotonic() >= deadline:
                return state


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--programs", type=Path, default=DEBUG_BUILD, help="holds kemd and kemctl")
    parser.add_argument("--seconds", type=float, default=0, help="by default, each fault once")
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))

    with Rig(arguments.programs) as rig:
        cluster = Cluster(rig, arguments.seed)
        cluster.run(arguments.seconds)
    counts, violations = cluster.counts, cluster.violations
    counts["served"] = sum(call.outcome == "OK" for call in cluster.calls)
    counts["calls bound by a disable"] = sum(map(cluster.disables.bind, cluster.calls))
    for needed in "served", "calls bound by a disable", "lost revisions":
        if not counts[needed]:
            violations.append(f"the run proves nothing: it had no {needed}")
    print(f"seed {arguments.seed}:", ", ".join(f"{n} {what}" for what, n in sorted(counts.items())))
    print("\n".join(violations) or "every demand was met")
    return 1 if violations else 0


if __name__ == "__main__":
    sys.exit(main())
